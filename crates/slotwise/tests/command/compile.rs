//! `compile`, whatever the target.

use serde_json::Value;
use slotwise::Target;

use crate::{Desk, LIT};

fn json(text: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

#[test]
fn the_table_says_where_each_varying_is() {
    let desk = Desk::new();
    let table = desk.ok(&format!("compile --target nak {LIT}"));
    let rows: Vec<_> = table
        .lines()
        .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    let expected = "fragment in world_normal generic0 generic0.xyz 0x080 perspective, pixel";
    assert!(rows.iter().any(|row| row == expected), "{table}");
    assert_eq!(
        desk.ok("compile --target nak examples/lit.frag.spv examples/lit.vert.spv"),
        table
    );
}

#[test]
fn each_target_saves_its_layout_and_ir_that_reads_back() {
    let desk = Desk::new();
    for target in Target::NAMES {
        let printed = json(desk.ok(&format!(
            "compile -t {target} {LIT} --json -o {target} --report a.html"
        )));
        assert_eq!(
            desk.names(target),
            ["layout.json", "lit.frag.sir", "lit.vert.sir"]
        );
        let saved = json(desk.read(&format!("{target}/layout.json")));
        assert!(saved["layout"].is_object() && saved["layout"] == printed["layout"]);

        let lowered = desk.ok(&format!("print {target}/lit.vert.sir"));
        assert_eq!(
            lowered.as_bytes(),
            desk.read(&format!("{target}/lit.vert.sir"))
        );
        let page = String::from_utf8(desk.read("a.html")).unwrap();
        assert!(page.contains("<caption>After") && page.contains(&format!("layout for {target}")));
    }
}

#[test]
fn separate_stages_keep_what_linking_removes() {
    let desk = Desk::new();
    for target in Target::NAMES {
        let has_tangent = |flag| {
            desk.ok(&format!("compile -t {target} {LIT}{flag}"))
                .contains("world_tangent")
        };
        assert_eq!(
            ["", " --separate"].map(has_tangent),
            [false, true],
            "{target}"
        );
    }
}

#[test]
fn a_constant_need_be_in_only_one_stage() {
    let desk = Desk::new();
    let table = desk.ok(&format!("compile -t nak {LIT} --spec SPECULAR=false"));
    assert!(!table.contains("to_eye"), "{table}");
    desk.refuses(
        &format!("compile -t nak {LIT} --spec RADIUS=1"),
        1,
        &["lit.vert.spv", "RADIUS"],
    );
}

#[test]
fn the_key_comes_from_a_file_and_then_from_flags() {
    let desk = Desk::new();
    desk.write("key.json", "\u{feff}{\"sm\": 86, \"task_shader\": true}");
    let key = json(desk.ok("compile -t nak --key-file key.json --key sm=89 --print-key"));
    assert!(
        key["sm"] == 89 && key["task_shader"] == true && key["tess_domain"] == "triangles",
        "{key}"
    );
    desk.refuses(
        &format!("compile -t nak {LIT} --key colour=red"),
        2,
        &["colour", "tess_domain"],
    );
    desk.refuses(
        &format!("compile -t nak {LIT} --key-file examples/lit.vert"),
        1,
        &["examples/lit.vert: "],
    );
}

#[test]
fn stages_can_come_from_one_module() {
    let desk = Desk::new();
    desk.write("all.sir", format!("slotwise-ir 1{}", crate::print::SEVERAL));
    desk.refuses("compile -t nak all.sir", 1, &["all.sir: ", "FILE:ENTRY"]);
    desk.ok("compile -t nak all.sir:other all.sir:main@vertex -o out");
    assert_eq!(
        desk.names("out"),
        ["all.main-vertex.sir", "all.other.sir", "layout.json"]
    );
}

#[test]
fn each_target_verifies_on_its_model() {
    let desk = Desk::new();
    for target in Target::NAMES {
        for flag in ["", " --separate"] {
            let ran = desk.run(&format!(
                "compile -t {target} --batch examples/pipelines.txt --verify{flag}"
            ));
            assert!(
                ran.stderr.ends_with("verified 2, not checked 0\n"),
                "{target}{flag}: {}",
                ran.stderr
            );
        }
    }
}
