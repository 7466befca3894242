//! `--layout` and `--print-layout`, on `link` and `compile`.

use serde_json::json;
use slotwise::Target;

use crate::{LIT, Scratch, json};

const VERTEX: &str = "
shader vertex
struct $Data [block] {
  tint: f32x4 [offset=0]
}
var ubo @data: $Data [set=1, binding=2]
var output @tint: f32x4 [location=0]
fn @main() {
  %at: ptr<ubo, f32x4> = member @data, 0
  %tint: f32x4 = load %at
  store @tint, %tint
}";

const FRAGMENT: &str = "
shader fragment
var input @tint: f32x4 [location=0]
var output @color: f32x4 [location=0]
fn @main() {
  copy @color, @tint
}";

const COMMANDS: [&str; 2] = ["link", "compile -t nak"];

/// Has the two stages, and `layout.json` with this one binding.
fn scratch_with(binding: serde_json::Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("v.sir", VERTEX);
    scratch.write("f.sir", FRAGMENT);
    scratch.write("layout.json", json!({ "bindings": [binding] }).to_string());
    scratch
}

fn buffer_for(stages: &[&str]) -> serde_json::Value {
    json!({ "set": 1, "binding": 2, "type": "uniform_buffer", "stages": stages })
}

#[test]
fn a_uniform_moves_exactly_where_the_layout_shows_it() {
    for command in COMMANDS {
        for (stages, moves) in [(&["vertex"][..], false), (&["vertex", "fragment"], true)] {
            let scratch = scratch_with(buffer_for(stages));
            scratch.ok(&format!(
                "{command} v.sir f.sir --layout layout.json -o out"
            ));
            let has_code = scratch.read_text("out/v.sir").contains('%');
            assert_eq!(has_code, !moves, "{command}, {stages:?}");
        }
    }
}

#[test]
fn a_stage_that_does_not_fit_is_named_with_its_binding() {
    let other_type = json!({ "set": 1, "binding": 2, "type": "storage_buffer" });
    let other_set = json!({ "binding": 2, "type": "uniform_buffer" });
    for (binding, fault) in [
        (buffer_for(&["fragment"]), "hidden from the vertex stage"),
        (other_type, "`storage_buffer`"),
        (other_set, "not in the resource layout"),
    ] {
        let scratch = scratch_with(binding);
        for command in ["link -o out", "link --check", "compile -t nak -o out"] {
            let arguments = format!("{command} f.sir v.sir --layout layout.json");
            scratch.refuses(&arguments, 1, &["v.sir: set 1, binding 2 (`data`)", fault]);
        }
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn a_layout_that_vulkan_would_refuse_is_named() {
    for (binding, fault) in [
        (json!({ "binding": 0, "type": "texture" }), "texture"),
        (
            json!({ "binding": 0, "type": "sampler", "dynamic": true }),
            "binding 0",
        ),
        (
            json!({ "binding": 0, "type": "sampler", "stage": [] }),
            "`stage`",
        ),
        (buffer_for(&["pixel"]), "pixel"),
    ] {
        let arguments = "link v.sir f.sir --layout layout.json -o out";
        scratch_with(binding).refuses(arguments, 1, &["layout.json: ", fault]);
    }
}

#[test]
fn the_printed_layout_gives_what_the_default_does() {
    let scratch = Scratch::new();
    let compilers = Target::NAMES
        .iter()
        .map(|name| format!("compile -t {name}"));
    for command in compilers.chain(["link".to_owned()]) {
        for flag in ["", " --move-uniforms"] {
            let printed = scratch.ok(&format!("{command} {LIT} --print-layout{flag}"));
            scratch.write("printed.json", &printed);
            let given = format!("{command} {LIT} --layout printed.json");
            assert_eq!(scratch.ok(&format!("{given} --print-layout")), printed);

            scratch.ok(&format!("{command} {LIT} -o derived{flag}"));
            scratch.ok(&format!("{given} -o given"));
            assert!(
                scratch.tree("derived") == scratch.tree("given"),
                "{command}{flag}"
            );
        }
    }
}

#[test]
fn a_batch_has_one_layout_for_all_its_lines() {
    let scratch = scratch_with(buffer_for(&["all"]));
    scratch.write("list.txt", format!("v.sir f.sir\n{LIT}\n"));
    for command in COMMANDS {
        let result = scratch.run(&format!(
            "{command} --batch list.txt --layout layout.json -o out"
        ));
        assert_eq!(result.status, Some(1));
        let [error, _] = result.stderr_lines();
        assert!(error.contains("list.txt:2: examples/lit."), "{error}");

        let printed = scratch.ok(&format!("{command} --batch list.txt --print-layout"));
        let first = json(printed.lines().next().unwrap());
        assert_eq!(first["line"], 1);
        assert_eq!(first["layout"]["bindings"][0]["stages"], json!(["vertex"]));
    }
}

#[test]
fn the_layout_is_an_input_that_no_output_replaces() {
    let scratch = scratch_with(buffer_for(&["all"]));
    let arguments = format!("compile -t nak {LIT} --layout layout.json -o .");
    scratch.refuses(&arguments, 1, &["layout.json", "also reads"]);
}
