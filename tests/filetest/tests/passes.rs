//! The runner can fail: each test here gives it a pass or a file that is wrong in one way.

use filetest::{Suite, TestFile};
use ir_builder::{Pass, Progress, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::LoadShared;
use ir_core::{AluOp, Op, Shader, Type};

ir_core::intrinsics! {
    /// Intrinsics that the suite is not told of.
    pub static UNLISTED: UnlistedOp = "unlisted";

    /// Any value.
    load_unlisted => LoadUnlisted {
        result: U32,
        flags: [CAN_ELIMINATE],
    }
}

/// Replaces each `x + y` with `y - x`, or with `y - -x` if it is to keep the value.
fn replace_sums(shader: &mut Shader, keep_value: bool) -> Progress {
    rewrite_each(shader, |b, inst| {
        if b.op(inst) != Op::Alu(AluOp::IAdd) {
            return Rewrite::Keep;
        }
        let left = b.src(inst, 0);
        let right = b.src(inst, 1);
        let subtracted = if keep_value { b.ineg(left) } else { left };
        Rewrite::Value(b.isub(right, subtracted))
    })
}

const PASSES: &[Pass] = &[
    Pass::new("right", "Keeps each sum's value", |shader, _| {
        Ok(replace_sums(shader, true))
    }),
    Pass::new("wrong", "Makes each sum a difference", |shader, _| {
        Ok(replace_sums(shader, false))
    }),
    Pass::new("silent", "Hides its progress", |shader, _| {
        let _ = replace_sums(shader, true);
        Ok(Progress::Unchanged)
    }),
    Pass::new("boastful", "Only reports progress", |_, _| {
        Ok(Progress::from(true))
    }),
    Pass::new("idle", "Does nothing", |_, _| Ok(Progress::Unchanged)),
    Pass::new("invalid", "Removes loads that are in use", |shader, _| {
        Ok(rewrite(shader, |_, _: LoadShared| Rewrite::Remove))
    }),
    Pass::new("unstorable", "Uses an unknown intrinsic", |shader, _| {
        Ok(rewrite(shader, |b, _: LoadShared| {
            Rewrite::Value(b.emit(Type::U32, LoadUnlisted {}))
        }))
    }),
];

const SUITE: Suite = Suite {
    passes: &[PASSES],
    sets: &[],
};

/// A shader that the executor can compare.
const SUM: &str = "
    shader compute
    fn @main() {
      %x: u32 = load_shared 0
      %y: u32 = load_shared 4
      %sum: u32 = iadd %x, %y
      store_shared %sum, 8
    }";

/// One that it cannot, since it does not run ray-tracing stages.
const SUM_IN_A_MISS_SHADER: &str = "
    shader miss
    fn @main() {
      %x: u32 = load_ssbo 0, 0
      %y: u32 = load_ssbo 0, 4
      %sum: u32 = iadd %x, %y
      store_ssbo %sum, 0, 8
    }";

/// Runs `shader` as a test, with a comment line for each of `directives`.
fn run(shader: &str, directives: &[&str]) -> Result<(), String> {
    let text = format!("{shader}\n; {}\n", directives.join("\n; "));
    SUITE
        .test(TestFile::new(&text))
        .map_err(|failure| failure.message().unwrap().to_owned())
}

#[track_caller]
fn assert_fails(shader: &str, directives: &[&str], words: &str) {
    let message = run(shader, directives).expect_err("the test should fail");
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

#[test]
fn true_claims_pass() {
    run(SUM, &["run: right", "check: isub"]).unwrap();
    run(SUM, &["run: wrong", "changes behaviour", "check: isub"]).unwrap();
    run(SUM, &["run: idle", "unchanged"]).unwrap();
    run("nonsense", &["error: nonsense"]).unwrap();
    let excused = ["run: right", "not checked: miss", "check: isub"];
    run(SUM_IN_A_MISS_SHADER, &excused).unwrap();
}

#[test]
fn a_changed_result_fails() {
    let directives = ["run: wrong", "check: isub"];
    assert_fails(SUM, &directives, "`wrong` changed behaviour");
}

#[test]
fn a_comparison_that_is_not_made_fails() {
    let directives = ["run: right", "check: isub"];
    assert_fails(SUM_IN_A_MISS_SHADER, &directives, "was not compared");
}

#[test]
fn the_reason_for_not_comparing_must_be_the_executors() {
    let wrong = ["run: right", "not checked: step limit", "check: isub"];
    assert_fails(SUM_IN_A_MISS_SHADER, &wrong, "was not compared");
    let empty = ["run: right", "not checked:", "check: isub"];
    assert_fails(SUM_IN_A_MISS_SHADER, &empty, "nothing follows");
}

#[test]
fn an_excuse_that_is_not_needed_fails() {
    let compared = ["run: right", "not checked: miss", "check: isub"];
    assert_fails(SUM, &compared, "no comparison was left out");
    let same = ["run: right", "changes behaviour", "check: isub"];
    assert_fails(SUM, &same, "no comparison found a change");
}

#[test]
fn one_excuse_does_not_stand_for_the_other() {
    let differs = ["run: wrong", "not checked: miss", "check: isub"];
    assert_fails(SUM, &differs, "changed behaviour");
    let not_compared = ["run: wrong", "changes behaviour", "check: isub"];
    assert_fails(SUM_IN_A_MISS_SHADER, &not_compared, "was not compared");
}

#[test]
fn a_shader_that_is_invalid_or_cannot_be_stored_fails() {
    let invalid = ["run: invalid", "check: iadd"];
    assert_fails(SUM, &invalid, "invalid after `invalid`");
    let unstorable = ["run: unstorable", "check: iadd"];
    assert_fails(SUM, &unstorable, "the text form cannot be read back");
    assert_fails(SUM, &unstorable, "the binary form cannot be read back");
}

#[test]
fn false_progress_fails() {
    assert_fails(SUM, &["run: silent", "check: isub"], "reported no progress");
    assert_fails(SUM, &["run: boastful", "unchanged"], "reported progress");
    assert_fails(SUM, &["run: right", "unchanged"], "changed the shader");
}

#[test]
fn checks_must_be_there_and_match() {
    assert_fails(SUM, &["run: right"], "it checks nothing");
    assert_fails(SUM, &["run: right", "check: imul"], "Missed");
    assert_fails(SUM, &["run: idle", "unchanged", "check: imul"], "Missed");
}

#[test]
fn an_expected_error_must_come_with_its_words() {
    assert_fails(SUM, &["run: right", "error: no"], "it should fail with");
    assert_fails("nonsense", &["error: other words"], "it fails with");
    let with_check = ["error: nonsense", "check: iadd"];
    assert_fails("nonsense", &with_check, "other directives check nothing");
}

#[test]
fn a_second_list_of_passes_is_not_passed_over() {
    let directives = ["run: right", "run: wrong", "check: isub"];
    assert_fails(SUM, &directives, "more than once");
}
