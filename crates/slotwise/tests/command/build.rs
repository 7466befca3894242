//! `slotwise build`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::{Value as Json, json};

use crate::{Finished, Scratch, holds_name, json, utf16};

const LIT: &str = r#"
[pipeline.lit]
stages = ["examples/lit.frag.spv", "examples/lit.vert.spv"]
"#;

const BLUR: &str = r#"
[shader.blur]
input = "examples/blur.comp.spv"
output = "blur/{RADIUS}.spv"
matrix = { RADIUS = [1, 2] }
"#;

fn project(manifest: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("shaders.toml", manifest);
    scratch
}

/// Builds `manifest`, and gives the results in its index.
fn results_of(scratch: &Scratch, manifest: &str) -> Vec<Json> {
    scratch.write("shaders.toml", manifest);
    scratch.ok("build");
    let index = json(scratch.read("out/shaders.json"));
    index["results"].as_array().unwrap().clone()
}

fn file_of(result: &Json, stage: usize) -> String {
    format!("out/{}", result["stages"][stage]["file"].as_str().unwrap())
}

/// The files that some stage of `results` is in.
fn files_of(results: &[Json], stage: usize) -> BTreeSet<String> {
    results
        .iter()
        .map(|result| file_of(result, stage))
        .collect()
}

/// Builds, and gives the names of the files under `out` that got a new time.
fn touched_by(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let path = |name: &String| scratch.path("out").join(name);
    for name in scratch.names("out") {
        let file = File::options().write(true).open(path(&name)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    scratch.ok(arguments);
    let is_new = |name: &String| {
        fs::metadata(path(name)).unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH
    };
    scratch.names("out").into_iter().filter(is_new).collect()
}

#[test]
fn each_permutation_is_what_its_own_constants_and_flags_give() {
    let scratch = Scratch::new();
    let matrix =
        "flags = ['--strip-debug']\nconstants = { 1 = 8 }\nmatrix = { SPECULAR = [false, true] }";
    let results = results_of(&scratch, &format!("{BLUR}{LIT}{matrix}"));
    let constants: Vec<_> = results.iter().map(|result| &result["constants"]).collect();
    assert_eq!(
        json!(constants),
        json!([{ "RADIUS": 1 }, { "RADIUS": 2 }, { "1": 8, "SPECULAR": false }, { "1": 8, "SPECULAR": true }])
    );

    scratch.ok("opt examples/blur.comp.spv --spec RADIUS=2 -o two.spv");
    scratch.ok("diff two.spv --against out/blur/2.spv --strict");
    assert_eq!(
        scratch.run("diff two.spv --against out/blur/1.spv").status,
        Some(1)
    );
    for (result, specular) in results[2..].iter().zip([false, true]) {
        scratch.ok(&format!(
            "opt examples/lit.frag.spv --spec 1=8 --spec SPECULAR={specular} -o f.spv"
        ));
        let [vertex, fragment] = [0, 1].map(|stage| file_of(result, stage));
        scratch.ok(&format!(
            "diff examples/lit.vert.spv f.spv --against {vertex} {fragment} --strict"
        ));
        assert!(!holds_name(&scratch.read(&fragment), "albedo"));
    }
    assert!(holds_name(
        &scratch.read("out/blur/1.spv"),
        "gl_GlobalInvocationID"
    ));
}

#[test]
fn the_index_says_what_each_result_needs() {
    let scratch = Scratch::new();
    scratch.write(
        "v.sir",
        "shader vertex
        origin version=1.3, addressing=0, memory_model=1, capabilities=(1, 10)
        struct $Draw [block] {
          unread: f32x4 [offset=16]
          scale: f64 [offset=32]
        }
        var push_constant @draw: $Draw
        var input @turn: f32x2x2 [location=3]
        var output @position: f32x4 [builtin=position]
        fn @main() {
          %at: ptr<push_constant, f64> = member @draw, 1
          %wide: f64 = load %at
          %scale: f32 = f2f %wide
          %turn: f32x2x2 = load @turn
          %column: f32x2 = extract %turn, 1
          %position: f32x4 = construct %column, %scale, 1.0
          store @position, %position
        }",
    );
    let results = results_of(&scratch, &format!("{LIT}[shader.v]\ninput = 'v.sir'"));
    let [lit, vertex] = &results[..] else {
        panic!("{results:?}");
    };
    assert_eq!(
        lit["stages"][0],
        json!({ "stage": "vertex", "entry_point": "main", "source": "examples/lit.vert.spv", "file": "lit/lit.vert.spv" })
    );
    let bindings = lit["bindings"].as_array().unwrap().iter();
    let stages: Vec<_> = bindings.map(|binding| &binding["stages"]).collect();
    assert_eq!(
        json!(stages),
        json!([["vertex"], ["fragment"], ["fragment"], ["fragment"]])
    );
    assert_eq!(lit["capabilities"], json!(["Shader"]));

    assert_eq!(file_of(vertex, 0), "out/v.spv");
    assert_eq!(
        vertex["attributes"][1],
        json!({ "location": 4, "component": 0, "type": "f32x2", "name": "turn" })
    );
    assert_eq!(
        vertex["push_constants"],
        json!([{ "stages": ["vertex"], "offset": 16, "size": 24 }])
    );
    assert_eq!(vertex["capabilities"], json!(["Float64", "Shader"]));
}

#[test]
fn equal_results_are_stored_once() {
    let scratch = Scratch::new();
    // Without highlights, their shininess does not matter. It never matters to the vertex shader.
    let matrix =
        "flags = ['--remove-unused']\nmatrix = { SPECULAR = [false, true], SHININESS = [8, 16] }";
    let results = results_of(&scratch, &format!("{LIT}{matrix}"));
    assert_eq!([0, 1].map(|stage| files_of(&results, stage).len()), [2, 3]);
    assert_eq!(scratch.names("out/lit").len(), 5);

    #[cfg(unix)]
    {
        let named = "outputs = ['{SPECULAR}-{SHININESS}.frag', '{SPECULAR}.vert']";
        results_of(&scratch, &format!("{LIT}{matrix}\n{named}"));
        let inode =
            |name| std::os::unix::fs::MetadataExt::ino(&fs::metadata(scratch.path(name)).unwrap());
        assert_eq!(inode("out/false-8.frag"), inode("out/false-16.frag"));
        assert_ne!(inode("out/true-8.frag"), inode("out/true-16.frag"));
    }
}

#[cfg(unix)]
#[test]
fn a_module_is_read_once() {
    let entries = "[shader.a]\ninput = '/dev/stdin'\n[shader.b]\ninput = '/dev/stdin'\nmatrix.RADIUS = [1, 2]";
    let scratch = project(entries);
    let module = scratch.read("examples/blur.comp.spv");
    let result = Finished::with_input(&mut scratch.command("build"), &module);
    assert!(result.stderr.starts_with("3 results"), "{result:?}");
}

#[test]
fn shared_stages_serve_every_permutation_of_the_fragment_shader() {
    let scratch = project(&format!(
        "{LIT}share_stages = true\nmatrix.SPECULAR = [false, true]"
    ));
    let result = scratch.run("build --verify --strict");
    assert!(
        result.stderr.ends_with("verified 2, not checked 0\n"),
        "{result:?}"
    );
    let results = results_of(&scratch, &scratch.read_text("shaders.toml"));
    assert_eq!([0, 1].map(|stage| files_of(&results, stage).len()), [1, 2]);
}

#[test]
fn a_pipeline_with_no_fragment_shader_loses_its_varyings() {
    let input = "'examples/lit.vert.spv'";
    let scratch = project(&format!(
        "[pipeline.depth]\nstages = [{input}]\n[shader.whole]\ninput = {input}"
    ));
    scratch.ok("build --verify --strict");
    assert!(!holds_name(
        &scratch.read("out/depth/lit.vert.spv"),
        "world_normal"
    ));
    assert!(holds_name(&scratch.read("out/whole.spv"), "world_normal"));
}

#[test]
fn excluded_permutations_are_left_out() {
    let matrix = "matrix = { SPECULAR = [false, true], SHININESS = [8, 16] }";
    let exclude = "exclude = [{ SPECULAR = false, SHININESS = 16 }]";
    let results = results_of(&Scratch::new(), &format!("{LIT}{matrix}\n{exclude}"));
    let values: Vec<_> = results
        .iter()
        .map(|result| &result["constants"]["SHININESS"])
        .collect();
    assert_eq!(json!(values), json!([8, 8, 16]));
}

#[test]
fn only_what_changes_is_touched() {
    let scratch = project(&format!("{BLUR}{LIT}"));
    let build = "build --depfile out/d --report out/page.html";
    scratch.ok(build);
    assert_eq!(touched_by(&scratch, build), [""; 0]);
    scratch.write("shaders.toml", format!("{}{LIT}", BLUR.replace("2]", "3]")));
    assert_eq!(
        touched_by(&scratch, build),
        ["blur/3.spv", "page.html", "shaders.json"]
    );
    scratch.write("out/blur/1.spv", "damaged");
    assert_eq!(touched_by(&scratch, build), ["blur/1.spv"]);
}

#[test]
fn stale_files_are_removed_and_no_others() {
    let scratch = project(&BLUR.replace("[1, 2]", "[1, 2, 3, 4, 5]"));
    scratch.ok("build");
    scratch.write("out/blur/mine.spv", "never built");
    scratch.write("out/blur/2.spv", "built, and then replaced");
    scratch.write("other.toml", BLUR.replace("[1, 2]", "[3]"));
    scratch.ok("build other.toml");
    let reads_an_old_result = "[shader.again]\ninput = 'out/blur/4.spv'";
    results_of(
        &scratch,
        &format!("{}{reads_an_old_result}", BLUR.replace("[1, 2]", "[1]")),
    );
    assert_eq!(
        scratch.names("out/blur"),
        ["1.spv", "2.spv", "3.spv", "4.spv", "mine.spv"]
    );
}

#[test]
fn an_entry_that_goes_takes_its_folder_along() {
    let scratch = project(&format!("{BLUR}{LIT}"));
    scratch.ok("build");
    scratch.write("shaders.toml", format!("index = 'new.json'{BLUR}"));
    scratch.ok("build");
    assert_eq!(
        scratch.names("out"),
        ["blur/1.spv", "blur/2.spv", "new.json"]
    );
    assert!(!scratch.path("out/lit").exists());
}

#[test]
fn an_edited_index_removes_nothing_outside_the_folder() {
    let scratch = project(BLUR);
    scratch.ok("build");
    scratch.write("copy.spv", scratch.read("out/blur/1.spv"));
    let index = scratch.read_text("out/shaders.json");
    scratch.write(
        "out/shaders.json",
        index.replace("blur/1.spv", "../copy.spv"),
    );
    scratch.ok("build");
    assert!(scratch.path("copy.spv").exists());
}

#[test]
fn no_output_replaces_what_is_not_its_own() {
    let scratch = project(
        "output_dir = 'examples'\n[shader.blur]\ninput = 'examples/blur.comp.spv'\noutput = 'blur.comp.spv'",
    );
    scratch.refuses("build", 1, &["blur.comp.spv", "also reads"]);
    scratch.write("shaders.toml", BLUR);
    scratch.refuses("build --depfile shaders.toml", 1, &["also reads"]);
    scratch.refuses(
        "build --touch examples/lit.vert",
        1,
        &["lit.vert", "would empty"],
    );
    scratch.write("mine/shaders.json", "{}");
    scratch.refuses("build -o mine", 1, &["shaders.json", "not an index"]);
    scratch.ok("build");
    scratch.write("second/shaders.toml", BLUR);
    scratch.refuses(
        "build second/shaders.toml --input-dir . -o out",
        1,
        &["the index of ../shaders.toml"],
    );
}

#[test]
fn a_mistake_is_shown_in_its_line_and_nothing_is_written() {
    let scratch = Scratch::new();
    let wide = (0..17)
        .map(|id| format!("{id} = [0, 1]"))
        .collect::<Vec<_>>();
    let too_wide = format!("matrix = {{ {} }}", wide.join(", "));
    for (line, marked, phrase) in [
        ("matirx = {}", "matirx", "unknown field"),
        ("flags = [", "", "array"),
        ("flags = ['-O', '--fast']", "'--fast'", "not a flag"),
        ("matrix.GLOSS = [1]", "GLOSS", "no specialisation constant"),
        ("matrix.SPECULAR = [true, 0.5]", "0.5", "lit.frag.spv"),
        ("matrix.SPECULAR = [true, true]", "true]", "twice"),
        ("matrix.SPECULAR = []", "SPECULAR", "no values"),
        ("constants.SPECULAR = [true]", "[true]", "goes in `matrix`"),
        (&too_wide, "16 =", "more than 65536"),
        ("exclude = [{ A = 1 }]", "A", "not in this entry's"),
        ("outputs = ['a']", "['a']", "one output for each"),
        ("outputs = ['a', '{B}']", "'{B}'", "neither"),
        ("outputs = ['é', '../b']", "'../b'", "not inside"),
        ("outputs = ['a', './a']", "'a'", "different results"),
        ("input = 'a.spv'", "'a.spv'", "only a shader"),
        ("layout = 'none.json'", "'none.json'", "none.json: "),
        (
            "layout = { bindings = [{ binding = 0 }] }",
            "{ bindings",
            "`type`",
        ),
        ("shader = 1", "shader", "unknown field"),
    ] {
        scratch.write("shaders.toml", format!("{BLUR}{LIT}{line}"));
        let result = scratch.run("build");
        assert_eq!(result.status, Some(1), "{line}");
        let [message, shown, mark] = result.stderr_lines();
        assert!(message.starts_with("error: shaders.toml:9:"), "{message}");
        assert!(message.contains(phrase), "{message}");
        assert!(
            shown.contains(&line[..line.len().min(8)]) || line == too_wide,
            "{shown}"
        );
        let from_mark: String = shown.chars().skip(mark.len() - 1).collect();
        assert!(from_mark.starts_with(marked), "{}", result.stderr);
    }
    assert!(!scratch.path("out").exists());
}

#[test]
fn every_entry_with_a_bad_module_is_named() {
    let layout = "layout = { bindings = [] }";
    let scratch = project(&format!("[shader.a]\ninput = 'none.spv'{LIT}{layout}"));
    let result = scratch.run("build");
    let [missing, _, _, unfit, _, _] = result.stderr_lines();
    assert!(
        missing.starts_with("error: shaders.toml:2:9: none.spv: "),
        "{missing}"
    );
    assert!(
        unfit.contains(":4:11: examples/lit.frag.spv: set 0, binding"),
        "{unfit}"
    );
}

#[test]
fn a_manifest_gives_the_same_however_it_is_saved_and_on_any_threads() {
    let manifest = format!("{BLUR}{LIT}matrix.SPECULAR = [false, true]\n");
    let scratch = project(&manifest);
    scratch.ok("build -j 1 -o plain");
    let mut saved = BTreeMap::new();
    saved.insert(
        "windows",
        format!("\u{feff}{}", manifest.replace('\n', "\r\n")).into_bytes(),
    );
    saved.insert("wide", utf16(&manifest, u16::to_le_bytes));
    for (folder, bytes) in saved {
        scratch.write("shaders.toml", bytes);
        scratch.ok(&format!("build -j 3 -o {folder}"));
        assert!(scratch.tree(folder) == scratch.tree("plain"), "{folder}");
    }
}

#[test]
fn one_page_covers_the_whole_build() {
    let lit = LIT.replace("pipeline.lit", "pipeline.'a&b'");
    let scratch = project(&format!("{BLUR}{lit}matrix.SPECULAR = [false, true]"));
    scratch.ok("build --report page.html");
    let page = scratch.read_text("page.html");
    for part in [
        "blur/2.spv",
        "SPECULAR=true",
        "a&amp;b: 1 result, slots 7 → 2",
        "<caption>After",
    ] {
        assert!(page.contains(part), "{part}: {page}");
    }
}
