//! `slotwise link`.

use crate::{Scratch, holds_name, json};

/// The example pipeline, with its stages the wrong way round.
const LIT: &str = "examples/lit.frag.spv examples/lit.vert.spv";

const VERTEX: &str = "
shader vertex
struct $Data [block] {
  tint: f32x4 [offset=0]
}
var ubo @data: $Data [set=0, binding=0]
var input @p: f32x3 [location=0]
var output @tint: f32x4 [location=1]
var output @normal: f32x3 [location=4]
fn @main() {
  %at: ptr<ubo, f32x4> = member @data, 0
  copy @normal, @p
  %tint: f32x4 = load %at
  store @tint, %tint
}";

const FRAGMENT: &str = "
shader fragment
var input @tint: f32x4 [location=1]
var input @n: f32x3 [location=4]
var output @first: f32x4 [location=0]
var output @second: f32x3 [location=1]
fn @main() {
  copy @first, @tint
  copy @second, @n
}";

fn scratch_with_stages() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("v.sir", VERTEX);
    scratch.write("f.sir", FRAGMENT);
    scratch
}

/// The fate of each varying, and where it is now.
fn fates(scratch: &Scratch, flags: &str) -> Vec<String> {
    let report = json(scratch.ok(&format!("link v.sir f.sir -o out --json{flags}")));
    let mut fates = Vec::new();
    for varying in report["interfaces"][0]["varyings"].as_array().unwrap() {
        let quoted = format!("{} {}", varying["fate"], varying["after"]);
        fates.push(quoted.replace('"', ""));
    }
    fates
}

#[test]
fn stages_in_any_order_keep_their_names_and_still_match() {
    let scratch = Scratch::new();
    let table = scratch.ok(&format!("link {LIT} -o out"));
    assert!(table.starts_with("vertex to fragment: slots "), "{table}");
    assert_eq!(scratch.names("out"), ["lit.frag.spv", "lit.vert.spv"]);
    assert_eq!(
        scratch.ok("link out/lit.vert.spv out/lit.frag.spv --check"),
        ""
    );
}

#[test]
fn flags_decide_what_may_move() {
    let scratch = scratch_with_stages();
    assert_eq!(
        fates(&scratch, ""),
        ["flattened generic0.xyzw", "kept generic1.xyz"]
    );
    assert_eq!(
        fates(&scratch, " --exact"),
        ["kept generic0.xyzw", "kept generic1.xyz"]
    );
    assert_eq!(
        fates(&scratch, " --keep-locations"),
        ["kept generic1.xyzw", "kept generic4.xyz"]
    );
    assert_eq!(
        fates(&scratch, " --move-uniforms"),
        ["uniform null", "kept generic0.xyz"]
    );
}

#[test]
fn a_mismatch_names_both_sides_and_writes_nothing() {
    let scratch = scratch_with_stages();
    scratch.write("f.sir", FRAGMENT.replace("f32x3", "f32x4"));
    let words = [
        "v.sir",
        "f.sir",
        "`normal` (f32x3)",
        "`n` (f32x4)",
        "location 4",
    ];
    scratch.refuses("link f.sir v.sir --check", 1, &words);
    scratch.refuses("link f.sir v.sir -o out", 1, &words);
    assert!(!scratch.path("out").exists());
}

#[test]
fn verify_runs_the_linked_files() {
    let result = Scratch::new().run("link --batch examples/pipelines.txt -o out --verify");
    assert_eq!(result.status, Some(0), "{}", result.stderr);
    assert!(
        result.stderr.contains("verified 2, not checked 0"),
        "{}",
        result.stderr
    );
}

#[test]
fn the_output_is_a_folder() {
    scratch_with_stages().refuses("link v.sir f.sir -o v.sir", 2, &["must be a folder"]);
}

#[test]
fn a_batch_goes_on_past_a_bad_pipeline() {
    let scratch = scratch_with_stages();
    scratch.write("bad.sir", FRAGMENT.replace("location=4", "location=5"));
    scratch.write("list.txt", format!("v.sir bad.sir\n{LIT}\n"));
    let result = scratch.run("link --batch list.txt -o out --json");
    assert_eq!(result.status, Some(1));
    assert!(result.stderr.contains("list.txt:1"), "{}", result.stderr);
    assert!(result.stderr.contains("1 failed"), "{}", result.stderr);
    assert_eq!(json(&result.stdout)["line"], 2);
    assert_eq!(scratch.names("out").len(), 2);
    assert!(scratch.path("out/2/lit.vert.spv").is_file());
}

#[test]
fn linking_strips_freezes_and_removes_as_opt_does() {
    let scratch = Scratch::new();
    scratch.ok(&format!("link {LIT} -o plain"));
    scratch.ok(&format!("link {LIT} -o stripped -O --strip-debug"));
    scratch.ok(&format!(
        "link {LIT} -o frozen --freeze-spec-const --remove-unused"
    ));
    let has = |folder, name| holds_name(&scratch.read(&format!("{folder}/lit.frag.spv")), name);
    assert!(has("plain", "world_normal") && !has("stripped", "world_normal"));
    assert!(has("plain", "SPECULAR") && !has("frozen", "SPECULAR"));
    scratch.ok("link stripped/lit.vert.spv stripped/lit.frag.spv --check");
    scratch.refuses(
        &format!("link {LIT} -o old --target-env=spv1.0"),
        1,
        &["lit.vert.spv", "spv1.0"],
    );
}

#[test]
fn shared_stages_are_verified_beside_each_fragment_shader() {
    let scratch = scratch_with_stages();
    scratch.write("g.sir", FRAGMENT.replace("  copy @first, @tint\n", ""));
    scratch.write("list.txt", "g.sir v.sir f.sir\n");
    let result = scratch.run("link --shared --batch list.txt -o out --verify");
    assert!(
        result.stderr.ends_with("verified 2, not checked 0\n"),
        "{result:?}"
    );
    scratch.ok("link out/1/v.sir out/1/g.sir --check");
    scratch.refuses(
        "link out/1/v.sir g.sir --check",
        1,
        &["not linked with each other"],
    );
    scratch.refuses("link v.sir f.sir g.sir -o out", 1, &["both are fragment"]);
}

#[test]
fn shared_stages_are_replaced_all_together_or_not_at_all() {
    let scratch = scratch_with_stages();
    for name in ["g.sir", "h.sir"] {
        scratch.write(name, FRAGMENT);
    }
    scratch.ok("link --shared v.sir f.sir g.sir h.sir -o out");
    scratch.ok("link --shared v.sir f.sir g.sir h.sir -o out --exact");
    scratch.refuses(
        "link v.sir f.sir -o out",
        1,
        &["g.sir", "would stop working"],
    );
}
