//! `compile`, whatever the target.

use slotwise::Target;

use crate::{LIT, Scratch, json, single_spaced};

#[test]
fn the_table_says_where_each_varying_is() {
    let scratch = Scratch::new();
    let table = scratch.ok(&format!("compile --target nak {LIT}"));
    let rows: Vec<_> = table.lines().map(single_spaced).collect();
    let expected = "fragment in world_normal generic0 generic0.xyz 0x080 perspective, pixel";
    assert!(rows.iter().any(|row| row == expected), "{table}");
    assert_eq!(
        scratch.ok("compile --target nak examples/lit.frag.spv examples/lit.vert.spv"),
        table
    );
}

#[test]
fn each_target_saves_its_layout_and_ir_that_reads_back() {
    let scratch = Scratch::new();
    for target in Target::NAMES {
        let printed = json(scratch.ok(&format!(
            "compile -t {target} {LIT} --json -o {target} --report a.html"
        )));
        assert_eq!(
            scratch.names(target),
            ["layout.json", "lit.frag.sir", "lit.vert.sir"]
        );
        let saved = json(scratch.read(&format!("{target}/layout.json")));
        assert!(saved["layout"].is_object());
        assert!(saved["layout"] == printed["layout"]);

        let lowered = scratch.ok(&format!("print {target}/lit.vert.sir"));
        assert_eq!(
            lowered.as_bytes(),
            scratch.read(&format!("{target}/lit.vert.sir"))
        );
        let page = scratch.read_text("a.html");
        assert!(page.contains("<caption>After"));
        assert!(page.contains(&format!("layout for {target}")));
    }
}

#[test]
fn separate_stages_keep_what_linking_removes() {
    let scratch = Scratch::new();
    for target in Target::NAMES {
        let has_tangent = |flag| {
            scratch
                .ok(&format!("compile -t {target} {LIT}{flag}"))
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
    let scratch = Scratch::new();
    let table = scratch.ok(&format!("compile -t nak {LIT} --spec SPECULAR=false"));
    assert!(!table.contains("to_eye"), "{table}");
    scratch.refuses(
        &format!("compile -t nak {LIT} --spec RADIUS=1"),
        1,
        &["lit.vert.spv", "RADIUS"],
    );
}

#[test]
fn the_key_comes_from_a_file_and_then_from_flags() {
    let scratch = Scratch::new();
    scratch.write("key.json", "\u{feff}{\"sm\": 86, \"task_shader\": true}");
    let key = json(scratch.ok("compile -t nak --key-file key.json --key sm=89 --print-key"));
    assert!(key["sm"] == 89, "{key}");
    assert!(key["task_shader"] == true, "{key}");
    assert!(key["tess_domain"] == "triangles", "{key}");
    scratch.refuses(
        &format!("compile -t nak {LIT} --key colour=red"),
        2,
        &["colour", "tess_domain"],
    );
    scratch.refuses(
        &format!("compile -t nak {LIT} --key-file examples/lit.vert"),
        1,
        &["examples/lit.vert: "],
    );
}

#[test]
fn stages_can_come_from_one_module() {
    let scratch = Scratch::new();
    scratch.write("all.sir", format!("slotwise-ir 1{}", crate::print::SEVERAL));
    scratch.refuses("compile -t nak all.sir", 1, &["all.sir: ", "FILE:ENTRY"]);
    scratch.ok("compile -t nak all.sir:other all.sir:main@vertex -o out");
    assert_eq!(
        scratch.names("out"),
        ["all.main-vertex.sir", "all.other.sir", "layout.json"]
    );
}

#[test]
fn stages_that_are_compiled_one_by_one_verify_together() {
    let scratch = Scratch::new();
    scratch.ok(&format!(
        "compile -t nak {LIT} --separate --verify --strict --verify-apart"
    ));
    let cases = crate::root().join("tests/judges/cases");
    for (case, stages) in [
        ("gs-several-emits", &["vert", "geom", "frag"][..]),
        (
            "tcs-reads-other-invocation",
            &["vert", "tesc", "tese", "frag"],
        ),
    ] {
        scratch.copy(&cases.join(case), case);
        let files: Vec<_> = stages
            .iter()
            .map(|stage| format!("{case}/{case}.{stage}.spv"))
            .collect();
        for target in Target::NAMES {
            scratch.ok(&format!(
                "compile -t {target} {} --separate --verify --strict --verify-apart",
                files.join(" ")
            ));
        }
    }
    let linked = scratch.run(&format!("compile -t nak {LIT} --verify --verify-apart"));
    assert!(linked.stderr.contains("--separate"), "{}", linked.stderr);
}

#[test]
fn each_target_verifies_on_its_model() {
    let scratch = Scratch::new();
    for target in Target::NAMES {
        for flag in ["", " --separate"] {
            let result = scratch.run(&format!(
                "compile -t {target} --batch examples/pipelines.txt --verify{flag}"
            ));
            assert!(
                result.stderr.ends_with("verified 2, not checked 0\n"),
                "{target}{flag}: {}",
                result.stderr
            );
        }
    }
}

#[test]
fn each_target_lists_the_operations_that_its_code_has() {
    let scratch = Scratch::new();
    for target in Target::NAMES {
        let table = scratch.ok(&format!("compile -t {target} --list-operations"));
        let listed = json(scratch.ok(&format!("compile -t {target} --list-operations --json")));
        let operations = listed["operations"].as_array().unwrap();
        assert_eq!(operations.len(), table.lines().count());
        let has = |name: &str| operations.iter().any(|operation| operation["name"] == name);
        assert!(has("fadd") && !has("normalize"), "{table}");
    }
}
