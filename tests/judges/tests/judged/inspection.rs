//! What lavapipe would not miss if it were lost, looked for in the disassembly.

use std::path::{Path, PathBuf};

use judges::{Listing, Pipeline, own_pipelines, read_words};
use pretty_assertions::assert_eq;
use slotwise::{Options, Strip};

use crate::{Fixture, own_pipeline};

fn own_files() -> impl Iterator<Item = PathBuf> {
    own_pipelines()
        .into_iter()
        .flat_map(|pipeline| pipeline.stages)
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("shaders")
        .join(name)
}

impl Fixture {
    fn optimized_listing(&self, file: &Path, options: &Options) -> Listing {
        self.judges.disassemble(&self.optimize(file, options))
    }

    /// Each stage of the decorated pipeline, after `opt` and after `link`.
    fn decorated(&self, flags: &[&str]) -> [[Listing; 2]; 2] {
        let stages =
            ["decorated.vert", "decorated.frag"].map(|name| self.compile(&source(name), flags));
        let pipeline = Pipeline {
            name: "decorated".to_owned(),
            stages: stages.into(),
        };
        [
            self.optimize_each(&pipeline, &Options::default()),
            self.link(&pipeline),
        ]
        .map(|files| [0, 1].map(|stage| self.judges.disassemble(&files[stage])))
    }
}

#[test]
fn committed_spirv_is_what_its_source_says() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for file in own_files() {
        // Not byte for byte, since that would pin glslang's version.
        let fresh = fixture
            .judges
            .disassemble(&fixture.compile(&file.with_extension(""), &[]));
        let committed = fixture.judges.disassemble(&file);
        assert_eq!(
            committed.reflection(),
            fresh.reflection(),
            "run `cargo xtask shaders`"
        );
    }
}

#[test]
fn reflection_is_unchanged() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for file in own_files() {
        let before = fixture.judges.disassemble(&file).reflection();
        assert!(before.len() > 1, "{}", file.display());
        let after = fixture
            .optimized_listing(&file, &Options::default())
            .reflection();
        assert_eq!(before, after, "{}", file.display());
    }
}

#[test]
fn debug_information_does_not_change_the_code() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for file in own_files() {
        let [plain, with_lines, with_all] = [&[][..], &["-g"], &["-gVS"]].map(|flags| {
            let built = fixture.compile(&file.with_extension(""), flags);
            fixture.optimized_listing(&built, &Options::default())
        });
        assert_eq!(
            plain.code(),
            with_lines.code(),
            "{} with -g",
            file.display()
        );
        assert_eq!(
            plain.code(),
            with_all.code(),
            "{} with -gVS",
            file.display()
        );
    }
}

#[test]
fn non_uniform_reaches_the_operand_that_needs_it() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for [_, fragment] in fixture.decorated(&[]) {
        assert!(fragment.always_takes("OpImageSampleImplicitLod", 1, "NonUniform"));
        // Of the buffer, glslang decorates only the index.
        assert!(fragment.always_takes("OpAccessChain", 2, "NonUniform"));
    }
}

#[test]
fn precision_and_contraction_survive_inlining() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for [vertex, fragment] in fixture.decorated(&[]) {
        assert!(fragment.decorated("RelaxedPrecision").contains(&"OpFDiv"));
        let precise = vertex.decorated("NoContraction");
        assert!(
            precise.contains(&"OpFMul") && precise.contains(&"OpFSub"),
            "{precise:?}"
        );
    }
}

#[test]
fn position_stays_invariant() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for [vertex, _] in fixture.decorated(&[]) {
        let members = vertex.operands("OpMemberDecorate");
        assert!(
            members
                .iter()
                .any(|operands| operands[1..] == ["0", "Invariant"]),
            "{members:?}"
        );
    }
}

#[test]
fn source_lines_survive_inlining() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let text = std::fs::read_to_string(source("decorated.frag")).unwrap();
    let division = text
        .lines()
        .position(|line| line.contains("colour / "))
        .unwrap()
        + 1;
    for [_, fragment] in fixture.decorated(&["-g"]) {
        let lines = fragment.operands("OpLine");
        assert!(
            lines
                .iter()
                .any(|operands| operands[1] == division.to_string()),
            "{lines:?}"
        );
    }
}

#[test]
fn memory_model_operands_survive() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let file = fixture.compile(&source("memory-model.comp"), &[]);
    let operands = |listing: Listing| {
        let tails = [
            ("OpLoad", 2),
            ("OpStore", 2),
            ("OpAtomicStore", 1),
            ("OpControlBarrier", 0),
        ];
        let tails = tails.map(|(op, skipped)| {
            let tails = listing
                .operands(op)
                .into_iter()
                .map(|all| all[skipped..].join(" "));
            tails.filter(|tail| !tail.is_empty()).collect::<Vec<_>>()
        });
        assert!(tails.iter().all(|tails| !tails.is_empty()), "{tails:?}");
        tails
    };
    let after = fixture.optimized_listing(&file, &Options::default());
    assert_eq!(operands(fixture.judges.disassemble(&file)), operands(after));
}

#[test]
fn stripping_leaves_valid_modules_without_the_information() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let file = fixture.compile(&source("printf.comp"), &["-g"]);
    let has = |strip, op| {
        !fixture
            .optimized_listing(&file, &Options::default().strip(strip))
            .operands(op)
            .is_empty()
    };
    assert!(!has(Strip::Debug, "OpName") && !has(Strip::Debug, "OpLine"));
    assert!(
        has(Strip::Debug, "OpExtInst"),
        "debugPrintf is not debug information"
    );
    assert!(!has(Strip::NonSemantic, "OpExtInst") && has(Strip::NonSemantic, "OpName"));

    let hlsl = ["-D", "-e", "main", "-S", "frag", "-fhlsl_functionality1"];
    let file = fixture.compile(&source("semantics.hlsl"), &hlsl);
    let semantics = |options| {
        fixture
            .optimized_listing(&file, &options)
            .operands("OpDecorateString")
            .len()
    };
    assert_eq!(
        [
            Options::default(),
            Options::default().strip(Strip::Reflection)
        ]
        .map(semantics),
        [2, 0]
    );
}

#[test]
fn a_new_default_stays_symbolic_until_frozen() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let blur = &own_pipeline("blur").stages[0];
    let options = Options::default().spec_default(0, 5);
    assert_eq!(
        fixture
            .optimized_listing(blur, &options)
            .operands("OpSpecConstant")[0][1],
        "5"
    );
    let frozen = fixture.optimize(blur, &options.freeze_specs(true));
    let baked = fixture.optimize(blur, &Options::default().specialize("RADIUS", 5));
    assert_eq!(read_words(&frozen), read_words(&baked));
    assert!(
        fixture
            .judges
            .disassemble(&frozen)
            .operands("OpSpecConstant")
            .is_empty()
    );
}
