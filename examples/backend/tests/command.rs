//! The `toy` program, run as a user runs it, and the page of the manual that follows it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

const TOY: &str = env!("CARGO_BIN_EXE_toy");
const TOY_WITH_BUG: &str = env!("CARGO_BIN_EXE_toy-with-bug");
const LIT: [&str; 2] = ["examples/lit.vert.spv", "examples/lit.frag.spv"];

#[derive(Debug)]
struct Finished {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn run(program: &str, stages: &[&str], flags: &[&str]) -> Finished {
    let mut command = Command::new(program);
    command.current_dir(root()).args(stages).args(flags);
    let output = command.output().unwrap();
    Finished {
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Runs `toy`, which must succeed, and gives its standard output.
#[track_caller]
fn toy(stages: &[&str], flags: &[&str]) -> String {
    let finished = run(TOY, stages, flags);
    assert_eq!(finished.status, Some(0), "{finished:?}");
    finished.stdout
}

#[track_caller]
fn assert_fails(finished: Finished, status: i32, message: &str) {
    assert_eq!(finished.status, Some(status), "{finished:?}");
    assert!(finished.stderr.contains(message), "{finished:?}");
}

fn layout(flags: &[&str]) -> Value {
    let text = toy(&LIT, &[flags, &["--json"]].concat());
    let mut result: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(result["target"], "toy");
    result["layout"].take()
}

/// The address of `fog` in each stage.
fn fog_addresses(layout: &Value) -> Vec<&Value> {
    let rows = layout["io"].as_array().unwrap().iter();
    let fog = rows.filter(|row| row["name"] == "fog");
    fog.map(|row| &row["address"]).collect()
}

#[test]
fn the_lowered_code_does_what_its_source_does() {
    for flags in [&[][..], &["--separate"], &["--key", "reserved_slots=3"]] {
        toy(&LIT, &[flags, &["--verify", "--strict"]].concat());
    }
}

#[test]
fn verify_finds_stages_that_disagree_on_an_address() {
    let reserving = ["--key", "reserved_slots=1"];
    let unchecked = run(TOY_WITH_BUG, &LIT, &reserving);
    assert_eq!(unchecked.stdout, toy(&LIT, &reserving));

    let verifying = [&reserving[..], &["--verify"]].concat();
    let checked = run(TOY_WITH_BUG, &LIT, &verifying);
    assert_fails(checked, 1, "verification failed");

    // With no slot reserved, the bug does no harm.
    let harmless = run(TOY_WITH_BUG, &LIT, &["--verify", "--strict"]);
    assert_eq!(harmless.status, Some(0), "{harmless:?}");
}

#[test]
fn the_key_moves_the_varyings() {
    let plain = layout(&[]);
    assert_eq!(fog_addresses(&plain), ["record 2.w"; 2]);
    assert_eq!(plain["record_slots"], 4);
    assert_eq!(plain["color_mask"], 1);

    let reserving = layout(&["--key", "reserved_slots=3"]);
    assert_eq!(fog_addresses(&reserving), ["record 5.w"; 2]);
    assert_eq!(reserving["record_slots"], 7);
}

#[test]
fn the_key_is_printed_and_checked() {
    let printed = toy(&[], &["--print-key", "--key", "reserved_slots=0x2"]);
    let key: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(key, json!({ "reserved_slots": 2 }));

    let with_key = |setting| run(TOY, &LIT, &["--key", setting]);
    assert_fails(with_key("colour=red"), 2, "reserved_slots");
    assert_fails(with_key("reserved_slots=32"), 1, "reserved slots");
    assert_fails(
        with_key("reserved_slots=30"),
        1,
        "slots in a vertex's record",
    );
}

#[test]
fn the_code_the_layout_and_the_page_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().to_str().unwrap();
    let page = format!("{output}/page.html");
    toy(&LIT, &["-o", output, "--report", &page]);

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("lit.vert.sir").contains("store_vertex_toy"));
    assert!(read("lit.frag.sir").contains("load_varying_toy"));
    let saved: Value = serde_json::from_str(&read("layout.json")).unwrap();
    assert_eq!(saved["layout"], layout(&[]));
    let page = read("page.html");
    assert!(page.contains("The layout for toy"), "{page}");
    assert!(page.contains("<tr><th>record 2<td colspan"), "{page}");
}

#[test]
fn what_toy_lacks_is_an_error_that_names_the_file() {
    let compute = run(TOY, &["examples/blur.comp.spv"], &[]);
    assert_fails(compute, 1, "blur.comp.spv: the compute stage on Toy");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("depth.sir");
    let writes_depth = "
        shader fragment
        var output @depth: f32 [builtin=frag_depth]
        fn @main() {
          store @depth, 0.5
        }";
    fs::write(&path, writes_depth).unwrap();
    let depth = run(TOY, &[path.to_str().unwrap()], &[]);
    assert_fails(depth, 1, "depth.sir: `frag_depth");

    let path = folder.path().join("layout.json");
    let storage = json!({ "bindings": [{ "binding": 7, "type": "storage_buffer" }] });
    fs::write(&path, storage.to_string()).unwrap();
    let empty = folder.path().join("empty.sir");
    fs::write(&empty, "shader fragment\nfn @main() {\n}").unwrap();
    let flags = ["--layout", path.to_str().unwrap()];
    let storage = run(TOY, &[empty.to_str().unwrap()], &flags);
    assert_fails(storage, 1, "binding 7 of set 0");
}

/// The contents of the manual page's blocks in one language.
fn manual_blocks(language: &str) -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/writing-a-backend.md")).unwrap();
    let opening = format!("{language}\n");
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks = fenced.filter_map(|block| block.strip_prefix(&opening));
    let blocks: Vec<_> = blocks.map(str::to_owned).collect();
    assert!(!blocks.is_empty(), "the page has no {language} block");
    blocks
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_manual_quotes_this_crate() {
    let mut source = String::new();
    for entry in fs::read_dir(root().join("examples/backend/src")).unwrap() {
        source += &fs::read_to_string(entry.unwrap().path()).unwrap();
    }
    source += &fs::read_to_string(root().join("examples/backend/tests/driver.rs")).unwrap();
    let source = single_spaced(&source);
    for block in manual_blocks("rust") {
        assert!(source.contains(&single_spaced(&block)), "{block}");
    }
}

#[test]
fn the_manual_shows_what_is_printed() {
    let printed = single_spaced(&toy(&LIT, &[]));
    for line in manual_blocks("text")[0].lines() {
        let is_printed = printed.contains(&single_spaced(line));
        assert!(is_printed || line == "...", "{line}\n{printed}");
    }
}
