//! `run`, `diff` and `--verify`.

use pretty_assertions::assert_eq;

use crate::{LIT, Scratch, json};

#[test]
fn run_prints_outputs_by_name_for_the_inputs_of_a_file() {
    let scratch = Scratch::new();
    let inputs = serde_json::json!({
        "workgroups": [1, 1, 1],
        "variables": { "Source": { "source": vec![9.0; 64] } },
    });
    scratch.write("in.json", inputs.to_string());
    let text = scratch.ok("run examples/blur.comp.spv --inputs in.json");
    assert_eq!(
        text.lines().take(2).collect::<Vec<_>>(),
        ["set 0, binding 1:", "  Blurred.blurred[0] = 9.0"]
    );
    let report = json(scratch.ok("run examples/blur.comp.spv --inputs in.json --json"));
    assert_eq!(report["outputs"][63]["value"], json("[9.0]"));
    scratch.refuses(
        "run examples/lit.vert.spv --inputs in.json",
        1,
        &["in.json", "`Source`"],
    );
    scratch.refuses(
        "diff examples/lit.vert.spv --against examples/lit.vert.spv --inputs in.json",
        1,
        &["in.json"],
    );
}

#[test]
fn diff_accepts_linked_stages_and_shows_a_difference() {
    let scratch = Scratch::new();
    scratch.ok(&format!("link {LIT} -o out"));
    let linked = "out/lit.frag.spv out/lit.vert.spv";
    let verdict = scratch.ok(&format!("diff {LIT} --against {linked}"));
    assert!(verdict.starts_with("same"), "{verdict}");

    scratch.ok("opt examples/lit.frag.spv --spec SPECULAR=false -o matte.spv");
    let result = scratch.run(&format!(
        "diff {LIT} --against examples/lit.vert.spv matte.spv"
    ));
    let text = String::from_utf8(result.stdout).unwrap();
    assert_eq!(result.status, Some(1));
    assert!(text.starts_with("differs: `colour.x`"), "{text}");
    assert!(text.contains("texcoord = ("), "{text}");
}

#[test]
fn what_cannot_be_run_is_not_checked() {
    let scratch = Scratch::new();
    scratch.write("miss.sir", "shader miss\nfn @main() {\n}\n");
    assert_eq!(
        scratch.ok("diff miss.sir --against miss.sir"),
        "not checked: the executor does not run miss shaders\n"
    );
    assert_eq!(
        scratch
            .run("diff miss.sir --against miss.sir --strict")
            .status,
        Some(1)
    );
    let result = scratch.run("opt miss.sir -o out.sir --verify");
    assert_eq!(result.status, Some(0), "{result:?}");
    assert!(
        result.stderr.contains("miss.sir: not checked"),
        "{result:?}"
    );
}

#[test]
fn a_batch_ends_with_how_many_were_verified() {
    let scratch = Scratch::new();
    let result = scratch.run("opt examples -o out --verify --exact");
    assert!(
        result.stderr.ends_with("verified 3, not checked 0\n"),
        "{result:?}"
    );
    scratch.write("examples/one.txt", "lit.vert.spv lit.frag.spv\n");
    let result = scratch.run("diff --batch examples/one.txt --against out");
    assert!(
        result.stderr.ends_with("verified 1, not checked 0\n"),
        "{result:?}"
    );
}
