//! What SPIRV-Cross and naga get right in an original, they must get right in our output.

use std::fs;
use std::path::{Path, PathBuf};

use generator::glsl::Source;
use judges::translators::{Compare, Outcome, Rewrite, Road, Tally, Translators, table};
use judges::{Cache, Pipeline, own_pipelines, read_words};
use rayon::prelude::*;
use slotwise::Options;

use crate::Fixture;

/// How many programs of each kind are generated.
const SEEDS: u64 = 24;

/// One of each of the executor's styles of input.
const EXECUTOR_SEEDS: u32 = 8;

/// Compiles to SPIR-V 1.3, since naga refuses much of what glslang writes for later versions.
const PORTABLE: &[&str] = &["--target-env", "vulkan1.1"];

/// What a test of translation needs: the common fixture, and the translators.
struct Translation {
    fixture: Fixture,
    translators: Translators,
}

impl Translation {
    fn open() -> Option<Self> {
        let fixture = Fixture::open()?;
        let translators = Translators::find(&fixture.judges)?;
        Some(Self {
            fixture,
            translators,
        })
    }

    /// The examples and the cases, compiled for the translators.
    fn cases(&self) -> Vec<Pipeline> {
        let compile = |file: &PathBuf| self.fixture.compile(&file.with_extension(""), PORTABLE);
        let recompile = |case: Pipeline| Pipeline {
            stages: case.stages.iter().map(compile).collect(),
            name: case.name,
        };
        own_pipelines().into_par_iter().map(recompile).collect()
    }

    fn compile(&self, name: String, sources: &[Source]) -> Pipeline {
        let compile = |source: &Source| {
            let path = self
                .fixture
                .new_path(&Path::new(&name).with_extension(source.extension));
            fs::write(&path, &source.text).unwrap();
            self.fixture.compile(&path, PORTABLE)
        };
        Pipeline {
            stages: sources.iter().map(compile).collect(),
            name,
        }
    }

    /// Assembles `sum.spvasm`, with a change to its text.
    fn assemble_sum(&self, change: impl FnOnce(&str) -> String) -> PathBuf {
        let source = self.fixture.new_path("sum.spvasm".as_ref());
        fs::write(&source, change(include_str!("../../shaders/sum.spvasm"))).unwrap();
        let module = source.with_extension("spv");
        let mut assembler = self.fixture.judges.tool("spirv-as");
        assembler
            .args(["--target-env", "vulkan1.0"])
            .arg(&source)
            .arg("-o")
            .arg(&module);
        judges::run(&mut assembler).unwrap();
        module
    }

    /// Each pipeline after `opt`, and after `link` too if it has several stages.
    fn rewrites(&self, pipelines: &[Pipeline]) -> Vec<Rewrite> {
        let rewrite = |pipeline: &Pipeline| {
            let mut outputs = vec![(
                "opt",
                self.fixture.optimize_each(pipeline, &Options::default()),
            )];
            if pipeline.stages.len() > 1 {
                outputs.push(("link", self.fixture.link(pipeline)));
            }
            let named = outputs.into_iter().map(|(subcommand, output)| Rewrite {
                name: format!("{} after {subcommand}", pipeline.name),
                original: pipeline.stages.clone(),
                output,
            });
            named.collect::<Vec<_>>()
        };
        pipelines.par_iter().flat_map_iter(rewrite).collect()
    }

    fn judge(&self, road: Road, rewrites: &[Rewrite], compare: Compare<'_>) -> Tally {
        self.translators
            .judge(road, rewrites, compare, &Cache::default())
    }

    /// Nothing may get worse. So that this means something, each road comes with the least number
    /// of originals that must pass all of it.
    fn assert_none_worse(&self, pipelines: &[Pipeline], roads: &[(Road, usize)], compare: Compare) {
        let rewrites = self.rewrites(pipelines);
        let tallies: Vec<_> = roads
            .iter()
            .map(|&(road, _)| self.judge(road, &rewrites, compare))
            .collect();
        let table = table(&tallies);
        println!("{} rewrites\n{table}", rewrites.len());
        for (tally, &(road, least)) in tallies.iter().zip(roads) {
            assert!(
                tally.before.passed >= least,
                "too few originals pass {road}"
            );
        }
        let worse = tallies.iter().flat_map(|tally| &tally.worse);
        let worse: Vec<_> = worse.map(ToString::to_string).collect();
        assert!(worse.is_empty(), "{}", worse.join("\n"));
    }

    /// Where `output` stops on a road that `original` passes.
    fn regression(&self, road: Road, original: Vec<PathBuf>, output: Vec<PathBuf>) -> Outcome {
        let rewrite = Rewrite {
            name: "spoilt".to_owned(),
            original,
            output,
        };
        let mut tally = self.judge(road, &[rewrite], &on_the_executor);
        assert_eq!(tally.before.passed, 1, "{road}");
        tally
            .worse
            .pop()
            .unwrap_or_else(|| panic!("{road} noticed nothing"))
            .outcome
    }
}

fn on_the_executor(first: &[PathBuf], second: &[PathBuf]) -> Outcome {
    let read = |files: &[PathBuf]| -> Result<Vec<_>, _> {
        let shader =
            |file: &PathBuf| ir_spirv::read_words(&read_words(file)).map(|read| read.shader);
        files.iter().map(shader).collect()
    };
    let (first, second) = match (read(first), read(second)) {
        (Ok(first), Ok(second)) => (first, second),
        (Err(error), _) | (_, Err(error)) => return Outcome::NotChecked(error.to_string()),
    };
    let mut options = ir_exec::Options::default();
    options.seeds = EXECUTOR_SEEDS;
    let [first, second] = [&first, &second].map(ir_exec::Pipeline::new);
    Outcome::of_verdict(&ir_exec::compare(&first, &second, &options).to_string())
}

/// The lines of a table that are not blank or comments, numbered as in an editor.
fn numbered_lines(table: &str) -> Vec<(usize, &str)> {
    let lines = (1..).zip(table.lines());
    lines
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .collect()
}

#[test]
fn the_cases_translate_as_well_as_before() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let roads = [
        (Road::Glsl, 42),
        (Road::Essl300, 10),
        (Road::Essl310, 28),
        (Road::Essl320, 30),
        (Road::Hlsl, 25),
        (Road::Msl, 38),
        (Road::Naga, 12),
        (Road::Wgsl, 12),
    ];
    translation.assert_none_worse(&translation.cases(), &roads, &on_the_executor);
}

#[test]
fn lavapipe_agrees_on_the_translated_cases() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let on_lavapipe = |first: &[PathBuf], second: &[PathBuf]| {
        Outcome::of_verdict(&translation.fixture.diff(first, second))
    };
    translation.assert_none_worse(
        &translation.cases(),
        &[(Road::Glsl, 42), (Road::Wgsl, 13)],
        &on_lavapipe,
    );
}

#[test]
fn each_operation_translates_as_well_as_before() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let compile = |(number, line): (usize, &str)| {
        let (declarations, statements) = line.split_once('@').unwrap_or(("", line));
        let text = include_str!("../../shaders/operations.frag")
            .replace("DECLARATIONS", declarations)
            .replace("STATEMENTS", statements);
        translation.compile(
            format!("operations-line-{number}"),
            &[Source {
                extension: "frag",
                text,
            }],
        )
    };
    let lines = numbered_lines(include_str!("../../shaders/operations.txt"));
    let shaders: Vec<_> = lines.into_par_iter().map(compile).collect();
    let roads = [
        (Road::Glsl, 125),
        (Road::Essl300, 80),
        (Road::Essl320, 100),
        (Road::Hlsl, 100),
        (Road::Msl, 125),
        (Road::Naga, 90),
        (Road::Wgsl, 85),
    ];
    translation.assert_none_worse(&shaders, &roads, &on_the_executor);
}

#[test]
fn each_kind_of_interface_translates_as_well_as_before() {
    const SHARED: &str = "#version 450
        #define AT(n) layout(location = n)
        layout(binding = 0) uniform Data { vec4 f; ivec4 i; };";
    let Some(translation) = Translation::open() else {
        return;
    };
    let compile = |(number, line): (usize, &str)| {
        let parts: Vec<_> = line.split('@').collect();
        let [varyings, vertex, fragment] = parts[..] else {
            panic!("line {number}")
        };
        let vertex = format!(
            "{SHARED}\n#define IO out\n{varyings} AT(0) in vec4 p; AT(1) in vec4 q;
            void main() {{ gl_Position = p; {vertex} }}"
        );
        let fragment = format!(
            "{SHARED}\n#define IO in\n{varyings} AT(0) out vec4 o;
            void main() {{ o = vec4(0.5); {fragment} }}"
        );
        let sources = [
            Source {
                extension: "vert",
                text: vertex,
            },
            Source {
                extension: "frag",
                text: fragment,
            },
        ];
        translation.compile(format!("interfaces-line-{number}"), &sources)
    };
    let lines = numbered_lines(include_str!("../../shaders/interfaces.txt"));
    let pipelines: Vec<_> = lines.into_par_iter().map(compile).collect();
    let roads = [
        (Road::Glsl, 60),
        (Road::Essl300, 48),
        (Road::Essl320, 50),
        (Road::Hlsl, 55),
        (Road::Msl, 50),
        (Road::Naga, 36),
        (Road::Wgsl, 35),
    ];
    translation.assert_none_worse(&pipelines, &roads, &on_the_executor);
}

#[test]
fn random_glsl_kernels_translate_as_well_as_before() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let compile =
        |seed| translation.compile(format!("compute-{seed}"), &[generator::glsl::compute(seed)]);
    let kernels: Vec<_> = (0..SEEDS).into_par_iter().map(compile).collect();
    let roads = [
        (Road::Glsl, 22),
        (Road::Essl310, 22),
        (Road::Hlsl, 18),
        (Road::Msl, 22),
        (Road::Naga, 17),
        (Road::Wgsl, 16),
    ];
    translation.assert_none_worse(&kernels, &roads, &on_the_executor);
}

#[test]
fn random_glsl_pipelines_translate_as_well_as_before() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let compile =
        |seed| translation.compile(format!("pipeline-{seed}"), &generator::glsl::pipeline(seed));
    let pipelines: Vec<_> = (0..SEEDS / 2).into_par_iter().map(compile).collect();
    let roads = [
        (Road::Glsl, 22),
        (Road::Essl300, 22),
        (Road::Essl310, 22),
        (Road::Essl320, 22),
        (Road::Hlsl, 15),
        (Road::Msl, 22),
        (Road::Naga, 10),
        (Road::Wgsl, 10),
    ];
    translation.assert_none_worse(&pipelines, &roads, &on_the_executor);
}

/// These have jumps and stages that the GLSL programs lack. Their originals are our writer's too.
#[test]
fn random_ir_translates_as_well_as_before() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let write = |name: String, shaders: &[ir_core::Shader]| {
        let save = |shader| {
            translation
                .fixture
                .save(name.as_ref(), &ir_spirv::write(shader).unwrap())
        };
        Pipeline {
            stages: shaders.iter().map(save).collect(),
            name,
        }
    };
    let programs = (0..SEEDS / 3).flat_map(|seed| {
        [
            write(format!("compute-{seed}.spv"), &[generator::compute(seed)]),
            write(format!("pipeline-{seed}.spv"), &generator::pipeline(seed)),
        ]
    });
    let roads = [
        (Road::Glsl, 22),
        (Road::Essl320, 5),
        (Road::Hlsl, 11),
        (Road::Msl, 17),
        (Road::Naga, 7),
        (Road::Wgsl, 7),
    ];
    translation.assert_none_worse(&programs.collect::<Vec<_>>(), &roads, &on_the_executor);
}

#[test]
fn spirv_cross_is_caught_out_by_a_counter_whose_phi_comes_first() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let right = translation.assemble_sum(str::to_owned);
    let counter_first = translation.assemble_sum(|text| {
        let mut lines: Vec<_> = text.lines().collect();
        let first_phi = lines
            .iter()
            .position(|line| line.contains("OpPhi"))
            .unwrap();
        lines.swap(first_phi, first_phi + 1);
        lines.join("\n")
    });
    for road in [Road::Glsl, Road::Hlsl] {
        let outcome =
            translation.regression(road, vec![right.clone()], vec![counter_first.clone()]);
        assert!(matches!(outcome, Outcome::Differs(_)), "{road}: {outcome}");
    }
}

#[test]
fn the_naga_roads_notice_another_result_and_a_refusal() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let right = translation.assemble_sum(str::to_owned);
    let adds = translation.assemble_sum(|text| text.replace("OpIMul", "OpIAdd"));
    let foreign = translation.assemble_sum(|text| {
        text.replace(
            "OpCapability Shader",
            "OpCapability Shader\nOpExtension \"SPV_KHR_ray_query\"",
        )
    });
    for road in [Road::Naga, Road::Wgsl] {
        let outcome = translation.regression(road, vec![right.clone()], vec![adds.clone()]);
        assert!(matches!(outcome, Outcome::Differs(_)), "{road}: {outcome}");
        let outcome = translation.regression(road, vec![right.clone()], vec![foreign.clone()]);
        assert!(matches!(outcome, Outcome::Refused(_)), "{road}: {outcome}");
    }
}

#[test]
fn essl_notices_varyings_that_do_not_match_by_name_or_do_not_compile() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let stages = |input: &str, body: &str| {
        let vertex = "#version 450\nlayout(location = 0) out vec4 tint;
            void main() { tint = vec4(1); gl_Position = vec4(0); }";
        let fragment = format!(
            "#version 450\nlayout(location = 0) in vec4 {input}; layout(location = 0) out vec4 colour;
            void main() {{ colour = {body}; }}"
        );
        let sources = [
            Source {
                extension: "vert",
                text: vertex.to_owned(),
            },
            Source {
                extension: "frag",
                text: fragment,
            },
        ];
        translation.compile("tinted".to_owned(), &sources).stages
    };
    let right = stages("tint", "tint");
    let renamed = translation.regression(Road::Essl300, right.clone(), stages("shade", "shade"));
    assert!(matches!(renamed, Outcome::NotLinked(_)), "{renamed}");
    let too_new = translation.regression(
        Road::Essl300,
        right,
        stages("tint", "vec4(bitCount(ivec4(tint)))"),
    );
    assert!(matches!(too_new, Outcome::NotCompiled(_)), "{too_new}");
}

#[test]
fn a_negative_index_is_noticed_in_a_real_module() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let broken = |module: PathBuf| {
        translation
            .fixture
            .judges
            .disassemble(&module)
            .broken_rules()
            .len()
    };
    assert_eq!(broken(translation.assemble_sum(str::to_owned)), 0);
    assert_eq!(
        broken(translation.assemble_sum(|text| text.replace("%i %one", "%minus_one %one"))),
        1
    );
}

#[test]
fn a_stricter_executor_is_not_held_against_an_output() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let cache = Cache::open(&translation.fixture.new_path("cache".as_ref())).unwrap();
    let judge = |output: PathBuf, compare: Compare<'_>| {
        let original = vec![translation.assemble_sum(str::to_owned)];
        let rewrite = Rewrite {
            name: "sum".to_owned(),
            original,
            output: vec![output],
        };
        translation
            .translators
            .judge(Road::Naga, &[rewrite], compare, &cache)
    };
    assert_eq!(
        judge(translation.assemble_sum(str::to_owned), &on_the_executor)
            .before
            .passed,
        1
    );
    let commuted = translation.assemble_sum(|text| text.replace("%x %y", "%y %x"));
    let tally = judge(commuted, &|_, _| {
        Outcome::Differs("as the original does".to_owned())
    });
    assert_eq!(tally.before.passed, 0);
    assert!(tally.worse.is_empty());
}

#[test]
fn a_cache_answers_for_the_same_contents_only() {
    let Some(translation) = Translation::open() else {
        return;
    };
    let cache = Cache::open(&translation.fixture.new_path("cache".as_ref())).unwrap();
    let passes = |module: PathBuf, compare: Compare<'_>| {
        let stages = vec![module];
        let rewrite = Rewrite {
            name: "sum".to_owned(),
            original: stages.clone(),
            output: stages,
        };
        translation
            .translators
            .judge(Road::Naga, &[rewrite], compare, &cache)
            .after
            .passed
            == 1
    };
    let never = |_: &[PathBuf], _: &[PathBuf]| Outcome::NotChecked("asked again".to_owned());
    assert!(passes(
        translation.assemble_sum(str::to_owned),
        &on_the_executor
    ));
    assert!(passes(translation.assemble_sum(str::to_owned), &never));
    assert!(!passes(
        translation.assemble_sum(|text| text.replace("OpIMul", "OpIAdd")),
        &never
    ));
}
