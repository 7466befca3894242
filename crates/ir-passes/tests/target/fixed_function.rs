//! Fixed-function lowering, against the same thing written by hand.

use ir_exec::Options;

use crate::{assert_alike, lowered, parse};

/// Checks that the body `source`, after `passes`, does what `by_hand` does. The comparison runs both
/// ways, since it lets the second shader define what the first leaves undefined.
fn check(entry: &str, passes: &str, source: &str, by_hand: &str) {
    let shader = |body| {
        parse(&format!(
            "io semantic\nentry {entry}\nfn @main() {{\n{body}\n}}"
        ))
    };
    let expected = [shader(by_hand)];
    let found = [lowered(&shader(source), passes)];
    assert_alike(&expected, &found, &Options::default());
    assert_alike(&found, &expected, &Options::default());
}

const FRAGMENT: &str = r#"fragment "main" @main() [origin_upper_left]"#;
const COLOR: &str = "%color: f32x4 = load_input 0, io=generic0";
const STORE: &str = "store_output %color, 0, io=color0";

#[test]
fn the_alpha_test_sees_the_last_store() {
    let source = format!("{COLOR}\nstore_output 0.0, 0, io=color0.w\n{STORE}");
    let by_hand = format!(
        "{COLOR}
        %alpha: f32 = extract %color, 3
        %reference: f32 = load_alpha_reference
        %passes: bool = flt %alpha, %reference
        %fails: bool = not %passes
        discard_if %fails, kind=kill
        {STORE}"
    );
    check(
        FRAGMENT,
        "lower_alpha_test(compare=less)",
        &source,
        &by_hand,
    );
}

#[test]
fn constant_blending_mixes_with_the_framebuffer() {
    let by_hand = format!(
        "{COLOR}
        %old: f32x4 = load_output 0, io=color0|fb_fetch
        %alpha: f32 = load_blend_constant part=a
        %weight: f32x4 = construct %alpha, %alpha, %alpha, %alpha
        %mixed: f32x4 = fmix %old, %color, %weight
        store_output %mixed, 0, io=color0"
    );
    let passes =
        "lower_constant_blend(source=constant_alpha, destination=one_minus_constant_alpha)";
    check(FRAGMENT, passes, &format!("{COLOR}\n{STORE}"), &by_hand);
}

#[test]
fn a_clip_plane_that_is_off_gives_distance_zero() {
    let source = "%at: f32x4 = load_input 0, io=attribute0\nstore_output %at, 0, io=position";
    let by_hand = format!(
        "{source}
        %plane: f32x4 = load_user_clip_plane plane=1
        %distance: f32 = dot %at, %plane
        store_output 0.0, 0, io=clip0
        store_output %distance, 0, io=clip0.y"
    );
    check(
        r#"vertex "main" @main()"#,
        "lower_clip_planes(planes=2)",
        source,
        &by_hand,
    );
}

#[test]
fn counted_emits_make_the_same_strips() {
    let entry = r#"geometry "main" @main() [input_points, output_line_strip, output_vertices(4), invocations(1)]"#;
    let vertex = "store_output %at, 0, io=position\nemit_vertex\n";
    let source = format!(
        "%at: f32x4 = load_per_vertex_input 0, 0, io=position\n{vertex}{vertex}end_primitive\n{vertex}{vertex}"
    );
    check(entry, "lower_geometry_counters", &source, &source);
}

#[test]
fn dynamic_and_wide_outputs_are_written_alike_once_direct_and_32_bit() {
    let source = "%id: u32 = load_system_value which=vertex_index
        %slot: u32 = iand %id, 1
        %value: u32x2 = load_input %slot, io=attribute0|slots2
        store_output %value, %slot, io=generic0|slots2";
    let passes = "lower_indirect_io, lower_io_to_32_bits, lower_system_values";
    check(r#"vertex "main" @main()"#, passes, source, source);
}
