//! Whole pipelines, linked and separate, and the layout that a driver reads for each stage.

use backend_ir3::intrinsics::{ImageStoreIr3, LoadImageStrideIr3};
use backend_ir3::layout::{Vpc, VpcMode};
use backend_ir3::{Backend, Ir3};
use ir_exec::{Pipeline, Verdict};
use pretty_assertions::assert_eq;
use trial::all;

use crate::examples::{FRAGMENT, TESSELLATION, VERTEX};
use crate::{Case, both_ways};

const GEOMETRY: &str = r#"
    var input @tints: array<f32x4, 3> [location=1]
    var output @position: f32x4 [builtin=position]
    var output @uv: f32x2 [location=0]
    var output @tint: f32x4 [location=1, xfb_buffer=1, xfb_stride=20, offset=4]
    entry geometry "main" @main(@tints, @position, @uv, @tint) [triangles, output_line_strip, output_vertices(5), invocations(2), xfb]
    fn @main() {
      loop ^0 (%i: u32 = 0) [dont_unroll] {
        %done: bool = uge %i, 4
        if %done {
          break ^0
        }
        %corner: u32 = umod %i, 3
        %input: ptr<input, f32x4> = element @tints, %corner
        %tint: f32x4 = load %input
        %number: f32 = u2f %i
        %uv: f32x2 = construct %number, 1.0
        store @position, %tint
        store @uv, %uv
        store @tint, %tint
        emit_vertex
        %cuts: bool = ieq %i, 1
        if %cuts {
          end_primitive
        }
      } continue {
        %next: u32 = iadd %i, 1
        yield %next
      }
    }"#;

pub(crate) const IMAGES: &str = r#"
    var input @id: u32x3 [builtin=global_invocation_id]
    var uniform @images: array<image<3d, u32, traits=storage, format=r32ui>, 3> [set=0, binding=4]
    entry compute "main" @main(@id, @images) [local_size(2, 2, 1)]
    fn @main() {
      %id: u32x3 = load @id
      %x: u32 = extract %id, 0
      %which: u32 = umod %x, 3
      %element: ptr<uniform, image<3d, u32, traits=storage, format=r32ui>> = element @images, %which [non_uniform]
      %image: image<3d, u32, traits=storage, format=r32ui> = load %element
      %texel: u32x4 = construct %x, %id
      image_store %image, %id, %texel
    }"#;

#[test]
fn each_geometry_thread_keeps_one_vertex() {
    let compiled = both_ways(&Case::parse(&[VERTEX, GEOMETRY, FRAGMENT]));
    let stage = &compiled.layout.stages[1];
    let geometry = stage.geometry.unwrap();
    assert_eq!(geometry.threads, 5);
    assert_eq!(geometry.invocations, 2);
    assert_eq!(geometry.output_corners, 2);

    // The fragment shader has no room for w, so the capture gets an entry of its own.
    let vpc = compiled.layout.vpc.as_ref().unwrap();
    let mut captured = Vec::new();
    for capture in &stage.captures {
        let register = stage.captured_register(capture).unwrap();
        captured.push((capture.offset, vpc.location_of(register)));
    }
    assert_eq!(
        captured,
        [(4, Some(4)), (8, Some(5)), (12, Some(6)), (16, Some(10))]
    );
    assert_eq!(vpc.position, 11);
}

#[test]
fn all_five_stages_work_with_either_header_and_any_patch_size() {
    let [vertex, control, evaluation, fragment] = TESSELLATION;
    let case = Case::parse(&[vertex, control, evaluation, GEOMETRY, fragment])
        .with("a650=true")
        .with("patch_vertices=5");
    let layout = both_ways(&case).layout;
    let local = layout.stages[0].local.as_ref().unwrap();
    assert_eq!(local.primitive_stride, 5 * 48);
}

#[test]
fn stages_that_are_compiled_apart_are_the_same_and_can_be_joined() {
    let together = both_ways(&Case::parse(&TESSELLATION));
    let mut layouts = Vec::new();
    for (position, text) in TESSELLATION.into_iter().enumerate() {
        let next = if position == 0 {
            "next_stage=tess_control"
        } else {
            "next_stage=fragment"
        };
        let alone = Case::parse(&[text])
            .with(next)
            .separate()
            .compile()
            .unwrap();
        assert_eq!(
            alone.stages[0].to_string(),
            together.stages[position].to_string()
        );
        layouts.extend(alone.layout.stages);
    }
    assert_eq!(
        Vpc::link(layouts.get(2), layouts.get(3)).ok(),
        together.layout.vpc
    );
}

#[test]
fn stages_of_two_compilations_run_together() {
    let parts = [VERTEX, FRAGMENT].map(|text| Case::parse(&[text]).separate().compile().unwrap());
    let lowered = Pipeline::of_parts(
        parts
            .iter()
            .map(|part| (&part.stages, Ir3::model(&part.layout))),
    );
    let source = Case::parse(&[VERTEX, FRAGMENT]).source;
    let verdict = ir_exec::compare(&Pipeline::new(&source), &lowered, &Default::default());
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
}

#[test]
fn the_hardware_supplies_what_no_stage_writes() {
    let fragment = r#"
        var input @layer: u32 [builtin=layer, flat]
        var input @id: u32 [builtin=primitive_id, flat]
        var input @view: u32 [builtin=view_index, flat]
        var input @point: f32x2 [builtin=point_coord]
        var output @numbers: u32x3 [location=0]
        var output @half: f16x2 [location=2]
        entry fragment "main" @main(@layer, @id, @view, @point, @numbers, @half) [origin_upper_left]
        fn @main() {
          %layer: u32 = load @layer
          %id: u32 = load @id
          %view: u32 = load @view
          %numbers: u32x3 = construct %layer, %id, %view
          store @numbers, %numbers
          %point: f32x2 = load @point
          %half: f16x2 = f2f %point
          store @half, %half
        }"#;
    let case = Case::parse(&[VERTEX, fragment]);
    let compiled = both_ways(&case);
    let vpc = compiled.layout.vpc.as_ref().unwrap();
    assert_eq!(vpc.primitive_id, 8);
    assert_eq!(vpc.mode(0), VpcMode::Zero);
    // s at location 4, and t at location 5.
    assert_eq!(vpc.point_coord[0], 0x900);

    let with_views = both_ways(&case.with("view_mask=3")).layout;
    assert_eq!(with_views.vpc.unwrap().view_index, 4);

    let outputs = compiled.layout.stages[1].fragment.as_ref().unwrap().outputs;
    assert_eq!(outputs.color_mask, 0x307);
    assert!(!outputs.colors[0].half);
    assert!(outputs.colors[2].half);
}

#[test]
fn image_offsets_come_from_strides_in_the_constant_file() {
    let case = Case::parse(&[IMAGES]).with("image_offsets=true");
    let compiled = case.checked();
    let shader = &compiled.stages[0];
    assert!(all::<ImageStoreIr3>(shader)[0].byte_offset.is_some());
    assert!(all::<LoadImageStrideIr3>(shader).is_empty());
    let dimensions = compiled.layout.stages[0].constants.image_dimensions;
    assert_eq!(dimensions.first, 2);
    assert_eq!(dimensions.vec4s, 3);
    case.assert_caught(|compiled| compiled.layout.stages[0].constants.images[0].binding += 1);

    let without_offsets = both_ways(&Case::parse(&[IMAGES])).layout;
    assert_eq!(without_offsets.stages[0].constants.images, []);
}

#[test]
fn the_constant_file_holds_push_constants_and_then_buffer_ranges() {
    let fragment = r#"
        var output @color: f32x3 [location=0]
        entry fragment "main" @main(@color) [origin_upper_left]
        fn @main() {
          %buffer: u32 = vulkan_resource_index 0, kind=uniform, set=0, binding=1
          %pushed: f32 = load_push_constant 20
          %pair: f32x2 = load_ubo %buffer, 44
          %color: f32x3 = construct %pushed, %pair
          store @color, %color
        }"#;
    for (setting, push_constants_at, range_at) in [
        ("shared_push_constants=false", 0, 4),
        ("shared_push_constants=true", 504, 0),
    ] {
        let compiled = both_ways(&Case::parse(&[VERTEX, fragment]).with(setting));
        let file = &compiled.layout.stages[1].constants;
        assert_eq!(file.push_constants.first, push_constants_at);
        let [range] = file.ubo_ranges[..] else {
            panic!("bytes 44 to 51 are in the first four vec4s");
        };
        assert_eq!(range.offset, 0);
        assert_eq!(range.section.first, range_at);
        assert_eq!(range.section.vec4s, 4);
    }
}
