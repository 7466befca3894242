//! `slotwise link`.

use serde_json::Value;

use crate::Desk;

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

fn desk_with_stages() -> Desk {
    let desk = Desk::new();
    desk.write("v.sir", VERTEX);
    desk.write("f.sir", FRAGMENT);
    desk
}

/// The fate of each varying, and where it is now.
fn fates(desk: &Desk, flags: &str) -> Vec<String> {
    let report = desk.ok(&format!("link v.sir f.sir -o out --json{flags}"));
    let report: Value = serde_json::from_str(&report).unwrap();
    let varyings = report["interfaces"][0]["varyings"]
        .as_array()
        .unwrap()
        .iter();
    varyings
        .map(|it| format!("{} {}", it["fate"], it["after"]).replace('"', ""))
        .collect()
}

#[test]
fn stages_in_any_order_keep_their_names_and_still_match() {
    let desk = Desk::new();
    let table = desk.ok(&format!("link {LIT} -o out"));
    assert!(table.starts_with("vertex to fragment: slots "), "{table}");
    assert_eq!(desk.names("out"), ["lit.frag.spv", "lit.vert.spv"]);
    assert_eq!(
        desk.ok("link out/lit.vert.spv out/lit.frag.spv --check"),
        ""
    );
}

#[test]
fn flags_decide_what_may_move() {
    let desk = desk_with_stages();
    assert_eq!(
        fates(&desk, ""),
        ["flattened generic0.xyzw", "kept generic1.xyz"]
    );
    assert_eq!(
        fates(&desk, " --exact"),
        ["kept generic0.xyzw", "kept generic1.xyz"]
    );
    assert_eq!(
        fates(&desk, " --keep-locations"),
        ["kept generic1.xyzw", "kept generic4.xyz"]
    );
    assert_eq!(
        fates(&desk, " --move-uniforms"),
        ["uniform null", "kept generic0.xyz"]
    );
}

#[test]
fn a_mismatch_names_both_sides_and_writes_nothing() {
    let desk = desk_with_stages();
    desk.write("f.sir", FRAGMENT.replace("f32x3", "f32x4"));
    let words = [
        "v.sir",
        "f.sir",
        "`normal` (f32x3)",
        "`n` (f32x4)",
        "location 4",
    ];
    desk.refuses("link f.sir v.sir --check", 1, &words);
    desk.refuses("link f.sir v.sir -o out", 1, &words);
    assert!(!desk.path("out").exists());
}

#[test]
fn verify_runs_the_linked_files() {
    let ran = Desk::new().run("link --batch examples/pipelines.txt -o out --verify");
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    assert!(
        ran.stderr.contains("verified 2, not checked 0"),
        "{}",
        ran.stderr
    );
}

#[test]
fn the_output_is_a_folder() {
    desk_with_stages().refuses("link v.sir f.sir -o v.sir", 2, &["must be a folder"]);
}

#[test]
fn a_batch_goes_on_past_a_bad_pipeline() {
    let desk = desk_with_stages();
    desk.write("bad.sir", FRAGMENT.replace("location=4", "location=5"));
    desk.write("list.txt", format!("v.sir bad.sir\n{LIT}\n"));
    let ran = desk.run("link --batch list.txt -o out --json");
    assert_eq!(ran.status, Some(1));
    assert!(
        ran.stderr.contains("list.txt:1") && ran.stderr.contains("1 failed"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&ran.stdout).unwrap()["line"],
        2
    );
    assert_eq!(desk.names("out").len(), 2);
    assert!(desk.path("out/2/lit.vert.spv").is_file());
}
