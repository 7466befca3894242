//! Inputs that are given, and the layouts that they follow.

use ir_core::Scalar;
use ir_exec::{Binding, Inputs, Stop, Word};
use pretty_assertions::assert_eq;

use crate::{given, outputs_at, try_run};

const TRANSFORM: &str = r#"
    struct $Data [block] {
      turn: f32x2x2 [offset=0, matrix_stride=16, row_major]
      count: u32 [offset=32]
      points: array<f32x2, stride=16> [offset=48]
    }
    var ssbo @data: $Data [set=1, binding=2]
    shader compute
    fn @main() {
      %t: ptr<ssbo, f32x2x2> = member @data, 0
      %c: ptr<ssbo, u32> = member @data, 1
      %all: ptr<ssbo, array<f32x2, stride=16>> = member @data, 2
      %p: ptr<ssbo, f32x2> = element %all, 1
      %m: f32x2x2 = load %t
      %v: f32x2 = load %p
      %w: f32x2 = mat_times_vec %m, %v
      store %p, %w
      %n: u32 = array_length @data
      store %c, %n
    }"#;

#[test]
fn members_given_by_name_land_at_their_offsets() {
    let options = given(
        r#"{ "workgroups": [1, 1, 1],
             "variables": { "data": { "turn": [[1, 2], [3, 4]], "points": [[0, 0], [1, 10], [0, 0]] } } }"#,
    );
    let results = try_run(&[TRANSFORM], &options).unwrap();
    assert_eq!(
        outputs_at(&results, "set 1, binding 2"),
        ["data.count = 3", "data.points[1] = (31.0, 42.0)"]
    );
    let float = |offset| results.read(Binding::new(1, 2), offset, Scalar::F32);
    assert_eq!([4, 16, 68].map(float), [3.0, 2.0, 42.0].map(Word::from));
}

#[test]
fn a_write_past_a_buffer_that_was_given_whole_stops_the_run() {
    let mut options = given("{}");
    options.inputs.set_buffer(Binding::new(1, 2), [0; 64]);
    assert!(matches!(
        try_run(&[TRANSFORM], &options),
        Err(Stop::Undefined(_))
    ));
}

#[test]
fn an_input_that_does_not_fit_is_named() {
    for (variables, words) in [
        (r#"{ "date": 1 }"#, "`date` names no buffer"),
        (r#"{ "data": { "size": 1 } }"#, "no member `size`"),
        (r#"{ "data": { "count": -1 } }"#, "type u32"),
        (
            r#"{ "Data": { "turn": [[1, 2, 3]] } }"#,
            "3 values where 2 fit",
        ),
    ] {
        let error = try_run(
            &[TRANSFORM],
            &given(&format!(r#"{{ "variables": {variables} }}"#)),
        )
        .unwrap_err();
        assert!(
            matches!(&error, Stop::Input(text) if text.contains(words)),
            "{error}"
        );
    }
    assert!(
        Inputs::from_json(r#"{ "bufers": [] }"#)
            .unwrap_err()
            .to_string()
            .contains("bufers")
    );
}

#[test]
fn a_float_that_overflows_its_type_is_refused() {
    let with_value = |scalar: &str, value: &str| {
        let text = format!(
            "struct $Data [block] {{
               x: {scalar} [offset=0]
             }}
             var ssbo @data: $Data [set=0, binding=0]
             shader compute
             fn @main() {{
             }}"
        );
        let json = format!(r#"{{ "variables": {{ "data": {{ "x": {value} }} }} }}"#);
        try_run(&[&text], &given(&json))
    };
    for (scalar, value) in [
        ("f16", "70000"),
        ("f32", "-3.5e+38"),
        ("f32", r#""1e39""#),
        ("f64", r#""1e999""#),
    ] {
        let error = with_value(scalar, value).unwrap_err().to_string();
        let expected =
            format!("the input `data` has `{value}`, which is too large for type {scalar}");
        assert_eq!(error, expected);
    }
    for (scalar, value, shown) in [
        ("f16", "65504", "65504.0"),
        ("f32", "3.4028235e38", "3.4028235e38"),
        ("f32", r#""-inf""#, "-inf"),
        ("f16", r#""nan""#, "NaN"),
    ] {
        let results = with_value(scalar, value).unwrap();
        assert_eq!(results.inputs()[0].to_string(), format!("data.x = {shown}"));
    }

    let error = Inputs::from_json(r#"{ "buffers": [{ "f32": [1, 1e39] }] }"#).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("`1e39` is too large for type f32"),
        "{error}"
    );
}

#[test]
fn a_storage_image_keeps_what_is_written() {
    let text = r#"
        var uniform @picture: image<2d, u32, traits=storage> [set=0, binding=0]
        shader compute
        fn @main() {
          %image: image<2d, u32, traits=storage> = load @picture
          %old: u32 = image_atomic @picture, i32x2(1i32, 2i32), 0, data=10, op=add
          %texel: u32x4 = image_load %image, i32x2(1i32, 2i32)
          image_store %image, i32x2(3i32, 0i32), %texel
        }"#;
    let mut options = given(r#"{ "workgroups": [1, 1, 1] }"#);
    let binding = Binding::new(0, 0);
    options.inputs.set_texel(
        binding,
        [1, 2, 0],
        Scalar::U32,
        [1u32, 2, 3, 4].map(Word::from),
    );
    let results = try_run(&[text], &options).unwrap();
    assert_eq!(
        results.texel(binding, [3, 0, 0], Scalar::U32),
        [11u32, 2, 3, 4].map(Word::from)
    );
}
