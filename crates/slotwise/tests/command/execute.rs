//! `run`, `diff` and `--verify`.

use pretty_assertions::assert_eq;

use crate::{Desk, LIT};

#[test]
fn run_prints_outputs_by_name_for_the_inputs_of_a_file() {
    let desk = Desk::new();
    let source = [9.0; 64];
    desk.write("in.json", format!(r#"{{ "workgroups": [1, 1, 1], "variables": {{ "Source": {{ "source": {source:?} }} }} }}"#));
    let text = desk.ok("run examples/blur.comp.spv --inputs in.json");
    assert_eq!(
        text.lines().take(2).collect::<Vec<_>>(),
        ["set 0, binding 1:", "  Blurred.blurred[0] = 9.0"]
    );
    let json: serde_json::Value =
        serde_json::from_str(&desk.ok("run examples/blur.comp.spv --inputs in.json --json"))
            .unwrap();
    assert_eq!(json["outputs"][63]["value"], serde_json::json!([9.0]));
    desk.refuses(
        "run examples/lit.vert.spv --inputs in.json",
        1,
        &["in.json", "`Source`"],
    );
    desk.refuses(
        "diff examples/lit.vert.spv --against examples/lit.vert.spv --inputs in.json",
        1,
        &["in.json"],
    );
}

#[test]
fn diff_accepts_linked_stages_and_shows_a_difference() {
    let desk = Desk::new();
    desk.ok(&format!("link {LIT} -o out"));
    assert!(
        desk.ok(&format!(
            "diff {LIT} --against out/lit.frag.spv out/lit.vert.spv"
        ))
        .starts_with("same")
    );
    desk.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o matte.spv");
    let ran = desk.run(&format!(
        "diff {LIT} --against examples/lit.vert.spv matte.spv"
    ));
    let text = String::from_utf8(ran.stdout).unwrap();
    assert_eq!(ran.status, Some(1));
    assert!(
        text.starts_with("differs: `colour.x`") && text.contains("texcoord = ("),
        "{text}"
    );
}

#[test]
fn what_cannot_be_run_is_not_checked() {
    let desk = Desk::new();
    desk.write("miss.sir", "shader miss\nfn @main() {\n}\n");
    assert_eq!(
        desk.ok("diff miss.sir --against miss.sir"),
        "not checked: the executor does not run miss shaders\n"
    );
    assert_eq!(
        desk.run("diff miss.sir --against miss.sir --strict").status,
        Some(1)
    );
    let ran = desk.run("opt miss.sir -o out.sir --verify");
    assert!(
        ran.status == Some(0) && ran.stderr.contains("miss.sir: not checked"),
        "{ran:?}"
    );
}

#[test]
fn a_batch_ends_with_how_many_were_verified() {
    let desk = Desk::new();
    let ran = desk.run("opt examples -o out --verify --exact");
    assert!(
        ran.stderr.ends_with("verified 3, not checked 0\n"),
        "{ran:?}"
    );
    desk.write("examples/one.txt", "lit.vert.spv lit.frag.spv\n");
    let ran = desk.run("diff --batch examples/one.txt --against out");
    assert!(
        ran.stderr.ends_with("verified 1, not checked 0\n"),
        "{ran:?}"
    );
}
