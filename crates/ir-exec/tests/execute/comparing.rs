//! What counts as a difference.

use ir_builder::{Observer, Progress};
use ir_exec::{Options, Pipeline, Verdict, Verifier};

use crate::graphics::fragment;
use crate::{assert_differs, assert_not_checked, assert_same, assert_verdict, parse, verdict};

/// Compares two fragment shaders that each make the colour `%r` from the input `%v`.
fn bodies(first: &str, second: &str, exact: bool) -> Verdict {
    let mut options = Options::default();
    options.exact = exact;
    verdict(&[&fragment("", first)], &[&fragment("", second)], &options)
}

/// Two ways to divide by three, which round differently.
const THIRD: [&str; 2] = ["%t: f32 = fdiv %v, 3.0", "%t: f32 = fmul %v, 0.33333334"];

#[test]
fn rounding_is_a_difference_only_in_exact_mode() {
    let [first, second] = THIRD.map(|third| format!("{third}\n%r: f32 = fneg %t"));
    assert_same(&bodies(&first, &second, false));
    assert_differs(&bodies(&first, &second, true), "`color`");
}

#[test]
fn rounding_that_a_hash_magnifies_is_excused() {
    let hash = "%s: f32 = fsin %t\n%big: f32 = fmul %s, 43758.5\n%r: f32 = ffract %big";
    let [first, second] = THIRD.map(|third| format!("{third}\n{hash}"));
    assert_same(&bodies(&first, &second, false));
}

/// Compares two ways to make `%r` from `%x` and `%y`, in 64 invocations with floats of their own.
fn in_many_lanes(first: &str, second: &str) -> Verdict {
    let [first, second] = [first, second].map(|body| {
        format!(
            "shader compute [local_size(64, 1, 1)]
            fn @main() {{
              %id: u32 = load_system_value which=local_invocation_index
              %at: u32 = imul %id, 4
              %x: f32 = load_ubo 0, %at
              %y: f32 = load_ubo 1, %at
              {body}
              store_ssbo %r, 0, %at
            }}"
        )
    });
    verdict(&[&first], &[&second], &Options::default())
}

/// `%NAME_rest`, the remainder of `%NAME` by itself, as a GPU computes it.
fn by_reciprocal(name: &str, rounding: &str) -> String {
    format!(
        "%{name}_inverse: f32 = frcp %{name}
        %{name}_quotient: f32 = fmul %{name}, %{name}_inverse
        %{name}_whole: f32 = {rounding} %{name}_quotient
        %{name}_taken: f32 = fmul %{name}, %{name}_whole
        %{name}_rest: f32 = fsub %{name}, %{name}_taken\n"
    )
}

#[test]
fn a_remainder_may_fall_on_either_side_of_its_discontinuity() {
    for (op, rounding) in [("fmod", "ffloor"), ("frem", "ftrunc")] {
        // Each of the two is tipped in other invocations.
        let first = format!("%a: f32 = {op} %x, %x\n%b: f32 = {op} %y, %y\n%r: f32 = fsub %a, %b");
        let second = by_reciprocal("x", rounding)
            + &by_reciprocal("y", rounding)
            + "%r: f32 = fsub %x_rest, %y_rest";
        assert_same(&in_many_lanes(&first, &second));
    }
    assert_same(&in_many_lanes(
        "%r: f32 = fmod %x, %x",
        "%r: f32 = fmul %x, 1.0",
    ));
}

#[test]
fn a_discontinuity_excuses_no_third_value() {
    for wrong in ["fmul %x, 0.5", "fmul %x, 2.0", "fneg %x"] {
        let found = in_many_lanes("%r: f32 = fmod %x, %x", &format!("%r: f32 = {wrong}"));
        assert_differs(&found, "");
    }
    let found = in_many_lanes("%r: f32 = fmod %x, %y", "%r: f32 = frem %x, %y");
    assert_differs(&found, "");
    let one_period_more = "%rest: f32 = fmod %x, %y\n%r: f32 = fadd %rest, %y";
    assert_differs(&in_many_lanes("%r: f32 = fmod %x, %y", one_period_more), "");
}

#[test]
fn a_blend_of_equal_values_may_be_exact() {
    let floor_of_ratio = "%ratio: f32 = fdiv %blend, %x\n%r: f32 = ffloor %ratio";
    let first = format!("%blend: f32 = fmix %x, %x, %y\n{floor_of_ratio}");
    let second = format!("%blend: f32 = fmul %x, 1.0\n{floor_of_ratio}");
    assert_same(&in_many_lanes(&first, &second));
}

#[test]
fn a_multiply_add_may_round_its_product() {
    let with_error = |error: &str| {
        format!(
            "%product: f32 = fmul %x, %y
            %negated: f32 = fneg %product
            %error: f32 = {error}
            %r: f32 = fsign %error"
        )
    };
    let fused = with_error("ffma %x, %y, %negated");
    assert_same(&in_many_lanes(
        &fused,
        &with_error("fadd %product, %negated"),
    ));
}

#[test]
fn a_small_change_to_a_constant_is_caught_with_its_inputs() {
    let found = bodies("%r: f32 = fmul %v, 2.0", "%r: f32 = fmul %v, 2.002", false);
    assert_verdict(
        &found,
        "differs: `color` (primitive 0, fragment 0)",
        "passed = ",
    );
}

#[test]
fn only_the_first_may_be_undefined() {
    let partial = "%r: f32 = fsqrt %v";
    let total = "%a: f32 = fabs %v\n%r: f32 = fsqrt %a";
    assert_same(&bodies(partial, total, true));
    assert_differs(&bodies(total, partial, true), "undefined in the second");
}

#[test]
fn seeing_nothing_is_not_a_match() {
    let undefined = "%r: f32 = load_scratch 0";
    assert_not_checked(&bodies(undefined, undefined, false), "no defined output");
    let dropped = "%r: f32 = fneg %v\ndemote";
    assert_not_checked(&bodies(dropped, dropped, false), "no defined output");
}

#[test]
fn a_lost_discard_is_caught() {
    let found = bodies(
        "%r: f32 = fneg %v\n%c: bool = flt %v, 0.0\ndemote_if %c",
        "%r: f32 = fneg %v",
        false,
    );
    assert_differs(&found, "`discarded`");
}

#[test]
fn a_write_that_only_the_second_makes_is_caught() {
    let copy = "%r: f32 = fneg %v\n%b: u32 = vulkan_resource_index 0, kind=storage, binding=3";
    assert_differs(
        &bodies(copy, &format!("{copy}\nstore_ssbo 99.0, %b, 8"), false),
        "binding 3",
    );
}

#[test]
fn a_second_that_hangs_differs_and_a_first_that_hangs_proves_nothing() {
    let ends = "%r: f32 = fneg %v";
    let hangs = "%r: f32 = fneg %v\nloop ^0 {\nnop\n} continue {\nnop\n}";
    let mut options = Options::default();
    options.step_limit = 10_000;
    let both = |first, second| verdict(&[&fragment("", first)], &[&fragment("", second)], &options);
    assert_differs(&both(ends, hangs), "step limit");
    assert_not_checked(&both(hangs, ends), "step limit");
    let undefined = "%r: f32 = fneg %v\nif undef(bool) {\n}";
    assert_not_checked(&both(undefined, hangs), "step limit");
}

#[test]
fn a_pure_opaque_instruction_is_some_function_and_any_other_is_not_checked() {
    let pure = |src| {
        format!(
            "%n: f32 = fneg %v\n%r: f32 = opaque \"OpNew\" 9999 ({src}), reads=none, writes=none, traits=can_eliminate|can_reorder"
        )
    };
    assert_same(&bodies(&pure("%v"), &pure("%v"), false));
    assert_differs(&bodies(&pure("%v"), &pure("%n"), false), "`color`");
    let unknown = "%r: f32 = opaque \"OpNew\" 9999 (%v)";
    assert_not_checked(&bodies(unknown, unknown, false), "`OpNew`");
}

#[test]
fn a_ray_query_depends_on_its_ray() {
    let tracing = |reach: &str| {
        let body = format!(
            r#"%q: ptr<function, opaque<@0>> = local
            opaque "RayQueryInitializeKHR" 4473 (%q, %v, {reach})
            %r: f32 = opaque "RayQueryGetIntersectionTKHR" 6018 (%q, 1)"#
        );
        format!(
            "const @0: void = opaque \"TypeRayQueryKHR\" 4472 ()\n{}",
            fragment("", &body)
        )
    };
    let against = |reach| verdict(&[&tracing("1.0")], &[&tracing(reach)], &Options::default());
    assert_same(&against("1.0"));
    assert_differs(&against("2.0"), "`color`");
}

#[test]
fn specialisation_constants_leave_their_defaults() {
    let with = |operand| {
        format!(
            "spec @K = 1.0 [spec_id=4]\n{}",
            fragment("", &format!("%r: f32 = fmul %v, {operand}"))
        )
    };
    assert_differs(
        &verdict(&[&with("@K")], &[&with("1.0")], &Options::default()),
        "4 K = ",
    );
    let baked = fragment("", "%r: f32 = fmul %v, 1.0");
    assert_same(&verdict(&[&with("@K")], &[&baked], &Options::default()));
}

#[test]
fn the_verifier_names_the_pass_after_which_the_result_stays_wrong() {
    let version = |body| parse(&fragment("", body));
    let mut shader = version("%r: f32 = fmul %v, 2.0");
    let mut verifier = Verifier::new([&shader]);
    let passes = [
        ("right", "%r: f32 = fadd %v, %v"),
        ("wrong", "%r: f32 = fmul %v, %v"),
        ("innocent", "%a: f32 = fabs %v\n%r: f32 = fmul %a, %a"),
    ];
    for (name, body) in passes {
        shader = version(body);
        verifier.after_pass(name, &shader, Progress::Changed);
    }
    let found = verifier.verdict(&Pipeline::of(&shader), &Options::default());
    assert_differs(&found, "the first pass that changed the result is `wrong`");
}

#[test]
fn an_output_that_only_the_second_has_is_a_difference_unless_it_changes_nothing() {
    let shader = |stage: &str, declaration: &str, store: &str| {
        let listed = if declaration.is_empty() {
            ""
        } else {
            ", @extra"
        };
        format!(
            "var output @kept: f32 [location=0]\n{declaration}
             entry {stage} \"main\" @main(@kept{listed})
             fn @main() {{\nstore @kept, 1.0\n{store}\n}}"
        )
    };
    let options = Options::default();
    for (stage, declaration, value, matters) in [
        ("fragment", "f32 [location=1]", "0.0", true),
        ("fragment", "f32 [builtin=frag_depth]", "0.5", true),
        ("vertex", "f32 [location=1]", "0.0", true),
        ("vertex", "u32 [builtin=layer]", "1", true),
        ("vertex", "u32 [builtin=layer]", "0", false),
        ("vertex", "f32 [builtin=point_size]", "1.0", false),
    ] {
        let declaration = format!("var output @extra: {declaration}");
        let writes = shader(stage, &declaration, &format!("store @extra, {value}"));
        let against_none = verdict(&[&shader(stage, "", "")], &[&writes], &options);
        match matters {
            true => assert_differs(&against_none, "the first has no such output"),
            false => assert_same(&against_none),
        }
        let unwritten = shader(stage, &declaration, "");
        assert_same(&verdict(&[&unwritten], &[&writes], &options));
    }
}
