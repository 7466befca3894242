//! The runner for backends can fail, and hands a test's key and options to the backend.

use backend_nak::Nak;
use filetest::TestFile;

const PIPELINE: &str = "
    shader vertex
    var input @corner: f32x4 [location=0]
    var output @position: f32x4 [builtin=position]
    var output @tint: f32x4 [location=3]
    fn @main() {
      copy @position, @corner
      copy @tint, @corner
    }
    shader fragment [origin_upper_left]
    var input @tint: f32x4 [location=3]
    var output @color: f32x4 [location=0]
    fn @main() {
      copy @color, @tint
    }";

/// Runs `stages` as a test, with a comment line for each of `directives`.
fn run(stages: &str, directives: &[&str]) -> Result<(), String> {
    let text = format!("{stages}\n; {}\n", directives.join("\n; "));
    filetest::backend::test::<Nak>(TestFile::new(&text))
        .map_err(|failure| failure.message().unwrap().to_owned())
}

#[track_caller]
fn assert_fails(stages: &str, directives: &[&str], words: &str) {
    let message = run(stages, directives).expect_err("the test should fail");
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

#[test]
fn options_reach_the_backend() {
    run(PIPELINE, &["options: separate", "check: generic3.xyzw"]).unwrap();
    assert_fails(PIPELINE, &["check: generic3.xyzw"], "Missed");
    assert_fails(PIPELINE, &["options: apart"], "no option `apart`");
}

#[test]
fn the_key_reaches_the_backend() {
    run(PIPELINE, &["key: sm=1", "error: sm"]).unwrap();
    assert_fails(PIPELINE, &["error: sm"], "it should fail");
    assert_fails(PIPELINE, &["key: colour=1"], "colour");
}

#[test]
fn an_excuse_that_is_not_needed_fails() {
    let directives = ["not checked: step limit", "check: ipa_nv"];
    assert_fails(PIPELINE, &directives, "no comparison was left out");
}

#[test]
fn a_comparison_that_is_not_made_fails() {
    let no_output = "shader compute\nfn @main() {\n}";
    assert_fails(no_output, &["check: main"], "was not compared");
}

#[test]
fn a_parse_error_names_the_line_of_the_file() {
    let broken = PIPELINE.replace("copy @color", "nonsense @color");
    assert_fails(&broken, &["check: main"], "line 14");
}
