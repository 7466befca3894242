//! A comparison also checks what the second shader's debug information shows.

use ir_exec::{Options, Verdict};

use crate::{assert_differs, assert_same, verdict};

const HEAD: &str = r#"slotwise-ir 2
shader compute
debug !0 = source (text "a.comp")
debug !1 = function (text "main", gone, !0, #1, #0)
debug !2 = local_variable (text "x", gone, !0, #2, #0, !1)
debug !3 = lexical_block (!0, #9, #0, !1)
debug !4 = local_variable (text "x", gone, !0, #2, #0, !3)
"#;

/// `x` is what was read, and then one more. Line 5 writes it.
const SOURCE: &str = "
    %x: ptr<function, u32> = local @2
    debug declare !2 (%x) @2
    %read: u32 = load_ssbo 0, 0 @3
    store %x, %read @3
    %more: u32 = iadd %read, 1 @4
    store %x, %more @4
    %last: u32 = load %x @5
    store_ssbo %last, 0, 4 @5";

/// A shader of `body`, in which `@N` stands for line N of `main`.
fn shader(body: &str) -> String {
    let mut text = format!("{HEAD}fn @main() {{\n");
    for line in body.lines() {
        text += &match line.rsplit_once('@') {
            Some((code, line)) => format!("{code} at \"a.comp\":{line}:0 in (scope=!1)\n"),
            None => format!("{line}\n"),
        };
    }
    text + "}"
}

/// Compares the source with its optimised form, which has these records on lines 3 and 4.
fn with_records(third: &str, fourth: &str) -> Verdict {
    let optimised = format!(
        "%read: u32 = load_ssbo 0, 0 @3
        {third}
        %more: u32 = iadd %read, 1 @4
        {fourth}
        store_ssbo %more, 0, 4 @5"
    );
    let options = Options::default();
    verdict(&[&shader(SOURCE)], &[&shader(&optimised)], &options)
}

#[test]
fn true_records_pass() {
    assert_same(&with_records(
        "debug assign !2 (%read) @3",
        "debug assign !2 (%more) @4",
    ));
}

#[test]
fn a_variable_may_be_optimised_out() {
    assert_same(&with_records(
        "debug assign !2 (%read) @3",
        "debug assign !2 (gone) @4",
    ));
}

#[test]
fn a_wrong_value_is_a_difference() {
    let verdict = with_records("", "debug assign !2 (123456) @4");
    assert_differs(&verdict, "at a.comp:4 in the compute shader");
    assert_differs(&verdict, "shows `x` as 123456");
}

#[test]
fn a_value_that_outlives_the_next_assignment_is_a_difference() {
    let verdict = with_records("debug assign !2 (%read) @3", "");
    assert_differs(&verdict, "at a.comp:5");
}

#[test]
fn a_variable_that_is_out_of_scope_is_not_shown() {
    assert_same(&with_records("debug assign !4 (123456) @3", ""));
}

#[test]
fn an_invocation_that_the_first_loses_is_not_held_to_it() {
    // Vertex 1 of the first branches on an undefined value, and never gets to line 4 again.
    let with = |guard: &str| {
        let body = format!(
            "%i: u32 = load_system_value which=vertex_index @3
            debug assign !2 (0) @4
            {guard}
            debug assign !2 (1) @4
            store @out, 7.0 @5"
        );
        shader(&body).replace(
            "shader compute",
            "shader vertex\nvar output @out: f32 [location=0]",
        )
    };
    let guard = "%second: bool = ieq %i, 1 @6
        %test: bool = select %second, undef(bool), false @6
        if %test {
          yield
        }";
    assert_same(&verdict(&[&with(guard)], &[&with("")], &Options::default()));
}
