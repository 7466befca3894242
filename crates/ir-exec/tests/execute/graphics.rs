//! Each graphics stage, and what lies between them.

use ir_core::Scalar;
use ir_exec::{Options, Results};
use pretty_assertions::assert_eq;

use crate::{assert_differs, assert_same, given, outputs_at, try_run, verdict};

pub(crate) const VERTEX: &str = r#"
    var input @place: f32x4 [location=0]
    var input @value: f32 [location=1]
    var output @position: f32x4 [builtin=position]
    var output @passed: f32 [location=2, component=1]
    entry vertex "main" @main(@place, @value, @position, @passed)
    fn @main() {
      %p: f32x4 = load @place
      store @position, %p
      %v: f32 = load @value
      store @passed, %v
    }"#;

/// A fragment shader whose `body` makes `%r` from `%v`.
pub(crate) fn fragment(qualifiers: &str, body: &str) -> String {
    format!(
        r#"var input @passed: f32 [location=2, component=1{qualifiers}]
        var output @color: f32 [location=0]
        entry fragment "main" @main(@passed, @color)
        fn @main() {{
          %v: f32 = load @passed
          {body}
          store @color, %r
        }}"#
    )
}

/// A body for [`fragment`] that hands its input on.
pub(crate) const COPY: &str = "%r: f32 = fmul %v, 1.0";

/// Draws one triangle, whose vertices pass 10, 20 and 40 and have a `w` of 1, 2 and 4.
fn triangle(fragment: &str) -> Results {
    triangle_with(fragment, |_| {})
}

pub(crate) fn triangle_with(fragment: &str, change: impl FnOnce(&mut Options)) -> Results {
    let mut options = given(
        r#"{ "primitives": 1, "variables": {
            "place": [[0, 0, 0, 1], [2, 0, 0, 2], [0, 4, 0, 4]], "value": [10, 20, 40] } }"#,
    );
    change(&mut options);
    try_run(&[VERTEX, fragment], &options).unwrap()
}

pub(crate) fn colors(results: &Results) -> Vec<f64> {
    let colors = results
        .outputs()
        .iter()
        .filter(|output| output.name == "color");
    colors
        .map(|output| output.words[0].float(Scalar::F32).unwrap())
        .collect()
}

#[test]
fn a_flat_input_comes_from_the_first_vertex() {
    let results = triangle(&fragment(", flat", COPY));
    assert_eq!(colors(&results), [10.0; 8]);
    assert_eq!(
        outputs_at(&results, "vertex 1"),
        ["position = (2.0, 0.0, 0.0, 2.0)"]
    );
}

#[test]
fn perspective_pulls_values_toward_the_near_vertex() {
    let [smooth, linear] =
        ["", ", no_perspective"].map(|mode| colors(&triangle(&fragment(mode, COPY))));
    assert_eq!(smooth.len(), 8);
    assert!(
        smooth
            .iter()
            .zip(&linear)
            .all(|(&smooth, &linear)| 10.0 < smooth && smooth < linear && linear < 40.0),
        "{smooth:?} {linear:?}"
    );
}

#[test]
fn each_mode_and_place_is_told_apart() {
    let kinds = ["", ", flat", ", no_perspective", ", centroid", ", sample"];
    for (position, first) in kinds.iter().enumerate() {
        for second in &kinds[position + 1..] {
            let found = verdict(
                &[VERTEX, &fragment(first, COPY)],
                &[VERTEX, &fragment(second, COPY)],
                &Options::default(),
            );
            assert_differs(&found, "`color`");
        }
    }
}

#[test]
fn a_derivative_is_the_difference_between_neighbours() {
    let values = colors(&triangle(&fragment("", COPY)));
    let slopes = colors(&triangle(&fragment(
        "",
        "%r: f32 = derivative %v, axis=y, detail=fine",
    )));
    assert_eq!(slopes[1], f64::from(values[3] as f32 - values[1] as f32));
    assert_ne!(slopes[1], 0.0);
}

#[test]
fn a_demoted_fragment_has_no_outputs_and_writes_nothing() {
    let results = triangle(&fragment(
        "",
        &format!("{COPY}\ndemote\nstore_ssbo %v, 0, 0"),
    ));
    assert_eq!(
        outputs_at(&results, "primitive 0, fragment 0"),
        ["discarded = true"]
    );
    assert_eq!(outputs_at(&results, "storage buffer 0"), [""; 0]);
}

#[test]
fn a_varying_at_the_wrong_component_is_a_difference() {
    let right = fragment("", COPY);
    let options = Options::default();
    let wrong = right.replace("component=1", "component=2");
    assert_differs(
        &verdict(&[VERTEX, &right], &[VERTEX, &wrong], &options),
        "undefined in the second",
    );
    let moved = VERTEX.replace("component=1", "component=2");
    assert_same(&verdict(&[VERTEX, &right], &[&moved, &wrong], &options));
    assert_differs(&verdict(&[VERTEX], &[&moved], &options), "`passed`");
}

#[test]
fn captured_varyings_are_compared_although_nothing_reads_them() {
    let captured = |offset| {
        VERTEX.replace(
            "component=1",
            &format!("component=1, xfb_buffer=1, offset={offset}"),
        )
    };
    let fragment = fragment("", "%r: f32 = fabs 1.0");
    let found = verdict(
        &[&captured(4), &fragment],
        &[&captured(8), &fragment],
        &Options::default(),
    );
    assert_differs(&found, "byte 4 of feedback buffer 1");
}

#[test]
fn a_control_shader_reads_other_invocations_outputs() {
    let control = r#"
        var input @passed: array<f32, 32> [location=2, component=1]
        var output @own: array<f32, 3> [location=0]
        var output @last: f32 [location=1, patch]
        entry tess_control "main" @main(@passed, @own, @last) [output_vertices(3)]
        fn @main() {
          %i: u32 = load_system_value which=invocation_id
          %from: ptr<input, f32> = element @passed, %i
          %to: ptr<output, f32> = element @own, %i
          copy %to, %from
          barrier execution=workgroup
          %third: ptr<output, f32> = element @own, 2
          copy @last, %third
        }"#;
    let evaluation = r#"
        var input @last: f32 [location=1, patch]
        var output @sum: f32 [location=0]
        entry tess_eval "main" @main(@last, @sum) [triangles]
        fn @main() {
          %at: f32x3 = load_system_value which=tess_coord
          %one: f32 = dot %at, f32x3(1.0, 1.0, 1.0)
          %l: f32 = load @last
          %s: f32 = fadd %l, %one
          store @sum, %s
        }"#;
    let options = given(r#"{ "variables": { "value": [1, 2, 3, 4, 5, 6] } }"#);
    let results = try_run(&[evaluation, VERTEX, control], &options).unwrap();
    assert_eq!(
        [
            outputs_at(&results, "vertex 0"),
            outputs_at(&results, "vertex 5")
        ],
        [["sum = 4.0"], ["sum = 7.0"]]
    );
}

#[test]
fn emitting_leaves_the_outputs_undefined() {
    let geometry = r#"
        var output @mark: u32 [location=0]
        entry geometry "main" @main(@mark) [input_points, output_line_strip, output_vertices(4)]
        fn @main() {
          store @mark, 7
          emit_vertex
          emit_vertex
          end_primitive
          emit_vertex
        }"#;
    let results = try_run(&[geometry], &Options::default()).unwrap();
    let vertex = |n| {
        outputs_at(
            &results,
            &format!("primitive 0, invocation 0, stream 0, vertex {n}"),
        )
    };
    assert_eq!(vertex(0), ["starts a strip = true", "mark = 7"]);
    assert_eq!(
        [vertex(1), vertex(2)],
        [["starts a strip = false"], ["starts a strip = true"]]
    );
}

#[test]
fn a_payload_reaches_the_fragments_of_a_mesh() {
    let task = r#"
        var task_payload @payload: f32
        entry task "main" @main(@payload) [local_size(1, 1, 1)]
        fn @main() {
          store @payload, 0.75
          emit_mesh_tasks 1, 1, 1, payload=@payload
          unreachable
        }"#;
    let mesh = r#"
        var task_payload @payload: f32
        var output @indices: array<u32, 1> [builtin=primitive_point_indices]
        var output @passed: array<f32, 1> [location=2, component=1, per_primitive]
        entry mesh "main" @main(@payload, @indices, @passed) [local_size(1, 1, 1), output_points]
        fn @main() {
          set_mesh_outputs 1, 1
          %index: ptr<output, u32> = element @indices, 0
          store %index, 0
          %to: ptr<output, f32> = element @passed, 0
          copy %to, @payload
        }"#;
    let options = given(r#"{ "workgroups": [1, 1, 1] }"#);
    let results = try_run(&[task, mesh, &fragment(", per_primitive", COPY)], &options).unwrap();
    assert_eq!(colors(&results), [0.75; 8]);
}

#[test]
fn a_texture_depends_on_its_binding_its_coordinates_and_its_level() {
    let sampling = |binding: u32, operands: &str| {
        let body = format!(
            "%t: sampled_image<2d, f32> = load @texture\n%uv: f32x2 = construct %v, 0.5\n%vu: f32x2 = construct 0.5, %v
            %c: f32x4 = tex_sample_lod %t, {operands}\n%r: f32 = extract %c, 0"
        );
        format!(
            "var uniform @texture: sampled_image<2d, f32> [set=0, binding={binding}]\n{}",
            fragment("", &body)
        )
    };
    let against = |other: String| {
        verdict(
            &[&sampling(0, "%uv, lod=0.0")],
            &[&other],
            &Options::default(),
        )
    };
    assert_same(&against(sampling(0, "%uv, lod=0.0")));
    for other in [
        sampling(1, "%uv, lod=0.0"),
        sampling(0, "%vu, lod=0.0"),
        sampling(0, "%uv, lod=1.0"),
    ] {
        assert_differs(&against(other), "`color`");
    }
}
