//! Geometry, mesh, wide fragment inputs and pushed uniforms.

use backend_brw::intrinsics::{LoadPushDataIntel, LoadUrbVec4Intel, QuerySurfaceIntel};
use backend_brw::layout::{Arrangement, ControlFormat};
use trial::all;

use crate::examples::{FRAGMENT, VERTEX};
use crate::{Case, wide_pair};

/// A geometry shader that runs `step` 40 times, so that its control bits fill several dwords.
fn geometry(output: &str, step: &str) -> String {
    format!(
        r#"
        var input @from: array<f32x4, 3> [location=0]
        var output @position: f32x4 [builtin=position]
        var output @smooth: f32x4 [location=0, xfb_buffer=0, xfb_stride=16, offset=0]
        var output @flat: f32x4 [location=3]
        var output @other: f32 [location=4, stream=1, xfb_buffer=1, xfb_stride=4, offset=0]
        entry geometry "main" @main(@from, @position, @smooth, @flat, @other) [triangles, {output}, output_vertices(40), invocations(1), xfb]
        fn @main() {{
          loop ^0 (%i: u32 = 0) [dont_unroll] {{
            %done: bool = uge %i, 40
            if %done {{
              break ^0
            }}
            %which: u32 = umod %i, 3
            %corner: ptr<input, f32x4> = element @from, %which
            %value: f32x4 = load %corner
            %number: f32 = u2f %i
            %scaled: f32x4 = scale %value, %number
            store @position, %value
            store @smooth, %scaled
            store @flat, %value
            %last: bool = ieq %which, 2
            {step}
          }} continue {{
            %next: u32 = iadd %i, 1
            yield %next
          }}
        }}"#
    )
}

#[test]
fn control_bits_hold_cuts_for_strips_and_streams_for_points() {
    let strips = geometry(
        "output_line_strip",
        "emit_vertex\nif %last {\nend_primitive\n}",
    );
    let streams =
        "if %last {\nstore @other, %number\nemit_vertex stream=1\n} else {\nemit_vertex\n}";
    let points = geometry("output_points", streams);
    for (text, format) in [
        (strips, ControlFormat::Cut),
        (points, ControlFormat::Stream),
    ] {
        let [linked, _] = Case::parse(&[VERTEX, &text, FRAGMENT]).both_ways();
        let entry = linked.layout.stages[1].geometry.unwrap();
        assert_eq!(entry.control_format, format);
        assert_eq!(entry.static_vertex_count, None);
        assert_eq!(entry.vertex_slot(0), 4);
    }
}

#[test]
fn a_point_is_pushed_and_a_static_count_takes_no_slots() {
    let geometry = r#"
        var input @from: array<f32x4, 1> [location=0]
        var output @position: f32x4 [builtin=position]
        entry geometry "main" @main(@from, @position) [input_points, output_points, output_vertices(2), invocations(1)]
        fn @main() {
          %only: ptr<input, f32x4> = element @from, 0
          %value: f32x4 = load %only
          store @position, %value
          emit_vertex
        }"#;
    let [_, separate] = Case::parse(&[VERTEX, geometry]).both_ways();
    let stage = &separate.layout.stages[1];
    let entry = stage.geometry.unwrap();
    assert_eq!(stage.pushed_pairs, 3);
    assert_eq!(entry.static_vertex_count, Some(1));
    assert_eq!(entry.vertex_slot(0), 0);
    assert_eq!(all::<LoadUrbVec4Intel>(&separate.stages[1]).len(), 0);
}

#[test]
fn a_mesh_entry_holds_indices_then_records_then_vertices() {
    let task = "entry task \"main\" @main() [local_size(1, 1, 1)]\nfn @main() {\nemit_mesh_tasks 1, 2, 1\nunreachable\n}";
    let mesh = r#"
        var input @i: u32 [builtin=local_invocation_index]
        var output @places: array<f32x4, 3> [builtin=position]
        var output @tints: array<f32, 3> [location=5]
        var output @corners: array<u32x3, 3> [builtin=primitive_triangle_indices]
        var output @rates: array<u32, 3> [builtin=primitive_shading_rate, per_primitive]
        var output @faces: array<f32, 3> [location=2, per_primitive]
        entry mesh "main" @main(@i, @places, @tints, @corners, @rates, @faces) [local_size(3, 1, 1), output_vertices(3), output_primitives(3), output_triangles]
        fn @main() {
          set_mesh_outputs 3, 3
          %i: u32 = load @i
          %f: f32 = u2f %i
          %sine: f32 = fsin %f
          %place: ptr<output, f32x4> = element @places, %i
          %point: f32x4 = construct %f, %sine, 0.5, 1.0
          store %place, %point
          %tint: ptr<output, f32> = element @tints, %i
          store %tint, %sine
          %triangle: ptr<output, u32x3> = element @corners, %i
          %three: u32x3 = construct 2, %i, 1
          store %triangle, %three
          %rate: ptr<output, u32> = element @rates, %i
          %logs: u32 = imul %i, 5
          store %rate, %logs
          %face: ptr<output, f32> = element @faces, %i
          store %face, %f
        }"#;
    let fragment = r#"
        var input @tint: f32 [location=5]
        var input @face: f32 [location=2, per_primitive, flat]
        var output @color: f32x2 [location=0]
        entry fragment "main" @main(@tint, @face, @color) [origin_upper_left]
        fn @main() {
          %tint: f32 = load @tint
          %face: f32 = load @face
          %both: f32x2 = construct %tint, %face
          store @color, %both
        }"#;
    let [linked, separate] = Case::parse(&[task, mesh, fragment]).both_ways();
    let entry = linked.layout.stages[1].mesh.unwrap();
    assert_eq!(entry.primitive_slot, 2);
    assert_eq!(entry.vertex_slot, 14);
    assert_eq!(
        separate.layout.stages[1].outputs.arrangement(),
        Arrangement::SeparateMesh
    );
    assert_eq!(
        separate.layout.stages[2]
            .fragment
            .as_ref()
            .unwrap()
            .urb_setup
            .first_slot,
        Some(6)
    );
}

#[test]
fn more_than_16_inputs_are_numbered_by_their_slots() {
    for (locations, first_slot, count) in [(1..17, None, 16), (1..18, Some(4), 18)] {
        let [vertex, fragment] = wide_pair(locations);
        let [_, separate] = Case::parse(&[&vertex, &fragment]).both_ways();
        let setup = &separate.layout.stages[1]
            .fragment
            .as_ref()
            .unwrap()
            .urb_setup;
        assert_eq!(setup.first_slot, first_slot);
        assert_eq!(setup.count, count);
    }
}

#[test]
fn image_parameters_follow_the_push_constants() {
    let case = Case::parse(&[
        VERTEX,
        r#"
        var uniform @images: array<image<3d, u32, traits=storage, format=r32ui>, 3> [set=0, binding=4]
        var output @color: u32x4 [location=0]
        entry fragment "main" @main(@images, @color) [origin_upper_left]
        fn @main() {
          %last: ptr<uniform, image<3d, u32, traits=storage, format=r32ui>> = element @images, 2
          %image: image<3d, u32, traits=storage, format=r32ui> = load %last
          %size: u32x3 = image_size %image
          %pushed: u32 = load_push_constant 36
          %all: u32x4 = construct %size, %pushed
          store @color, %all
        }"#,
    ]);
    let [older, _] = case.clone().with("image_params=true").both_ways();
    let bases = all(&older.stages[1])
        .into_iter()
        .map(|load: LoadPushDataIntel| load.base);
    assert_eq!(Vec::from_iter(bases), [80, 36]);

    let [default, _] = case.both_ways();
    assert_eq!(default.layout.stages[1].push.images, []);
    assert_eq!(all::<QuerySurfaceIntel>(&default.stages[1]).len(), 1);
}
