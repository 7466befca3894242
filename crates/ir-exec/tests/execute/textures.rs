//! The rules of Vulkan that a backend's image lowering relies on.

use ir_exec::{Options, Verdict};

use crate::{assert_differs, assert_same, verdict};

/// Compares two fragment shaders, which each make `%r` from the input `%v` and the image `%t`.
fn compare(image: &str, first: &str, second: &str) -> Verdict {
    let shader = |body: &str| {
        format!(
            r#"var uniform @t: {image} [set=0, binding=0]
            var uniform @other: {image} [set=0, binding=1]
            var input @v: f32x4 [location=0]
            var output @color: f32x4 [location=0]
            entry fragment "main" @main(@v, @color, @t, @other)
            fn @main() {{
              %t: {image} = load @t
              %other: {image} = load @other
              %v: f32x4 = load @v
              %x: f32 = extract %v, 0
              %y: f32 = extract %v, 1
              %z: f32 = extract %v, 2
              %xy: f32x2 = construct %x, %y
              %xyz: f32x3 = construct %x, %y, %z
              {body}
              store @color, %r
            }}"#
        )
    };
    verdict(&[&shader(first)], &[&shader(second)], &Options::default())
}

const FLAT: &str = "sampled_image<2d, f32>";
const CUBE: &str = "sampled_image<cube, f32>";
const LAYERED: &str = "sampled_image<2d, f32, traits=arrayed>";

#[test]
fn the_level_of_detail_comes_from_projected_coordinates() {
    let projective = "%r: f32x4 = tex_sample %t, %xyz, flags=projective, bias=2.0";
    let divided = "%zz: f32x2 = construct %z, %z\n%p: f32x2 = fdiv %xy, %zz";
    let right = format!("{divided}\n%r: f32x4 = tex_sample %t, %p, bias=2.0");
    assert_same(&compare(FLAT, projective, &right));
    let wrong = format!(
        "{divided}\n%dx: f32x2 = derivative %xy, axis=x, detail=fine\n%dy: f32x2 = derivative %xy, axis=y, detail=fine
         %dx4: f32x2 = fmul %dx, f32x2(4.0, 4.0)\n%dy4: f32x2 = fmul %dy, f32x2(4.0, 4.0)
         %r: f32x4 = tex_sample_lod %t, %p, ddx=%dx4, ddy=%dy4"
    );
    assert_differs(&compare(FLAT, projective, &wrong), "color");
}

#[test]
fn a_cube_direction_may_have_another_length_in_each_lane() {
    let scaled = "%w: f32 = extract %v, 3\n%s: f32 = ffma %w, %w, 0.5
        %ss: f32x3 = construct %s, %s, %s\n%d: f32x3 = fmul %xyz, %ss
        %r: f32x4 = tex_sample %t, %d, bias=3.0";
    assert_same(&compare(
        CUBE,
        "%r: f32x4 = tex_sample %t, %xyz, bias=3.0",
        scaled,
    ));
}

#[test]
fn a_cube_may_take_its_level_from_the_gradients_of_the_direction() {
    let gradients = "%dx: f32x3 = derivative %xyz, axis=x, detail=coarse
        %dy: f32x3 = derivative %xyz, axis=y, detail=coarse
        %dx8: f32x3 = fmul %dx, f32x3(8.0, 8.0, 8.0)\n%dy8: f32x3 = fmul %dy, f32x3(8.0, 8.0, 8.0)
        %r: f32x4 = tex_sample_lod %t, %xyz, ddx=%dx8, ddy=%dy8";
    let with_bias = |bias| format!("%r: f32x4 = tex_sample %t, %xyz, bias={bias}");
    assert_same(&compare(CUBE, &with_bias("3.0"), gradients));
    assert_differs(&compare(CUBE, &with_bias("2.0"), gradients), "color");
}

#[test]
fn a_gradient_along_a_cube_direction_moves_nothing_on_the_face() {
    let along = "%r: f32x4 = tex_sample_lod %t, %xyz, ddx=%xyz, ddy=%xyz";
    assert_same(&compare(
        CUBE,
        along,
        "%r: f32x4 = tex_sample_lod %t, %xyz, lod=0.0",
    ));
}

#[test]
fn a_layer_is_rounded_either_way_at_a_tie_and_then_clamped() {
    let layer = |layer: &str| {
        format!("%c: f32x3 = construct %x, %y, {layer}\n%r: f32x4 = tex_sample %t, %c")
    };
    for (given, taken) in [
        ("1.4", "1.0"),
        ("1.6", "2.0"),
        ("2.5", "2.0"),
        ("2.5", "3.0"),
        ("-3.0", "0.0"),
        ("90.0", "80.0"),
    ] {
        assert_same(&compare(LAYERED, &layer(given), &layer(taken)));
    }
    for (given, taken) in [("1.6", "1.0"), ("1.5", "1.0")] {
        assert_differs(&compare(LAYERED, &layer(given), &layer(taken)), "color");
    }
}

#[test]
fn each_offset_of_a_gather_picks_the_low_corner_of_its_footprint() {
    let offsets = [
        "i32x2(1i32, 2i32)",
        "i32x2(-3i32, 0i32)",
        "i32x2(0i32, 5i32)",
        "i32x2(7i32, -1i32)",
    ];
    let at_once = format!(
        "%o: array<i32x2, 4> = construct {}\n%r: f32x4 = tex_gather %t, %xy, component=1, offsets=%o",
        offsets.join(", ")
    );
    let one_by_one = |corner: u32| {
        let mut body = String::new();
        for (n, offset) in offsets.iter().enumerate() {
            body += &format!("%g{n}: f32x4 = tex_gather %t, %xy, component=1, offset={offset}\n");
            body += &format!("%e{n}: f32 = extract %g{n}, {corner}\n");
        }
        body + "%r: f32x4 = construct %e0, %e1, %e2, %e3"
    };
    assert_same(&compare(FLAT, &at_once, &one_by_one(3)));
    assert_differs(&compare(FLAT, &at_once, &one_by_one(0)), "color");
}

#[test]
fn a_query_of_the_wrong_descriptor_is_caught() {
    let multisampled = "image<2d, f32, traits=multisampled>";
    for (image, query) in [
        ("image<1d, f32>", "image_size ?, lod=1"),
        ("image<2d, f32>", "image_levels ?"),
        (multisampled, "image_samples ?"),
    ] {
        let [first, second] = ["%t", "%other"].map(|handle| {
            let query = query.replace('?', handle);
            format!("%n: u32 = {query}\n%f: f32 = u2f %n\n%r: f32x4 = construct %f, %f, %f, %f")
        });
        assert_differs(&compare(image, &first, &second), "color");
    }
}

#[test]
fn a_plain_derivative_may_be_coarse_and_a_fine_one_may_not() {
    let derivative = |detail| format!("%r: f32x4 = derivative %v, axis=x, detail={detail}");
    assert_same(&compare(FLAT, &derivative("any"), &derivative("coarse")));
    assert_differs(
        &compare(FLAT, &derivative("fine"), &derivative("coarse")),
        "color",
    );
}
