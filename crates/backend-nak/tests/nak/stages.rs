//! Whole pipelines, linked and separate, and the layout that a driver reads for each stage.

use backend_nak::intrinsics::{AstNv, FinalPrimitiveNv, IpaMode, IpaNv, IsbeArea, IsbewrNv, LdcNv};
use backend_nak::layout::{FeedbackBuffer, Topology};
use pretty_assertions::assert_eq;
use trial::all;

use crate::examples::{FRAGMENT, VERTEX};
use crate::{Case, both_ways};

#[test]
fn a_geometry_shader_emits_through_handles_and_is_captured() {
    let geometry = r#"
        var input @tints: array<f32x3, 3> [location=2, component=1]
        var output @position: f32x4 [builtin=position]
        var output @tint: f32x3 [location=2, component=1, xfb_buffer=1, xfb_stride=20, offset=4]
        entry geometry "main" @main(@tints, @position, @tint) [triangles, output_line_strip, output_vertices(3), invocations(2), xfb]
        fn @main() {
          loop ^0 (%i: u32 = 0) [dont_unroll] {
            %done: bool = uge %i, 3
            if %done {
              break ^0
            }
            %corner: ptr<input, f32x3> = element @tints, %i
            %tint: f32x3 = load %corner
            store @tint, %tint
            %again: f32x3 = load @tint
            %position: f32x4 = construct %again, 1.0
            store @position, %position
            emit_vertex
          } continue {
            %next: u32 = iadd %i, 1
            yield %next
          }
          end_primitive
        }"#;
    let compiled = both_ways(&[VERTEX, geometry, FRAGMENT]);
    let stage = &compiled.layout.stages[1];
    let geometry = stage.geometry.unwrap();
    assert_eq!(geometry.topology, Topology::LineStrip);
    assert_eq!(geometry.invocations, 2);
    assert_eq!(geometry.stream_mask, 1);

    let [feedback] = &stage.feedback_buffers[..] else {
        panic!("one buffer is written");
    };
    assert_eq!(feedback.buffer, 1);
    assert_eq!(feedback.stride, 20);
    assert_eq!(feedback.dwords, [FeedbackBuffer::SKIP, 0x29, 0x2a, 0x2b]);
    assert_eq!(all::<FinalPrimitiveNv>(&compiled.stages[1]).len(), 1);
}

#[test]
fn a_mesh_packs_the_dwords_in_use_and_culls_by_its_viewport_mask() {
    let task = r#"
        entry task "main" @main() [local_size(1, 1, 1)]
        fn @main() {
          emit_mesh_tasks 2, 2, 1
          unreachable
        }"#;
    let mesh = r#"
        var input @i: u32 [builtin=local_invocation_index]
        var input @group: u32x3 [builtin=workgroup_id]
        var output @positions: array<f32x4, 40> [builtin=position]
        var output @indices: array<u32x3, 2> [builtin=primitive_triangle_indices]
        var output @culled: array<bool, 2> [builtin=cull_primitive, per_primitive]
        var output @shades: array<f32, 2> [location=1, per_primitive]
        entry mesh "main" @main(@i, @group, @positions, @indices, @culled, @shades) [local_size(40, 1, 1), output_vertices(40), output_primitives(2), output_triangles]
        fn @main() {
          set_mesh_outputs 36, 2
          %i: u32 = load @i
          %group: u32x3 = load @group
          %place: f32x3 = u2f %group
          %w: f32 = u2f %i
          %position: f32x4 = construct %place, %w
          %has_vertex: bool = ult %i, 36
          if %has_vertex {
            %vertex: ptr<output, f32x4> = element @positions, %i
            store %vertex, %position
          }
          %has_primitive: bool = ult %i, 2
          if %has_primitive {
            %corners: ptr<output, u32x3> = element @indices, %i
            store %corners, u32x3(1, 33, 35)
            %cull: ptr<output, bool> = element @culled, %i
            %first: bool = ieq %i, 0
            store %cull, %first
            %shade: ptr<output, f32> = element @shades, %i
            store %shade, %w
          }
        }"#;
    let fragment = r#"
        var input @shade: f32 [location=1, per_primitive, flat]
        var output @color: f32 [location=0]
        entry fragment "main" @main(@shade, @color) [origin_upper_left]
        fn @main() {
          %shade: f32 = load @shade
          store @color, %shade
        }"#;
    let compiled = both_ways(&[task, mesh, fragment]);
    let mesh = compiled.layout.stages[1].mesh.as_ref().unwrap();
    // Past a group of four rows, in the row of z, and the second in that row.
    assert_eq!(
        mesh.vertices.offset_of(33, 0x78),
        Some(128 * 4 + 128 * 2 + 4)
    );
    assert_eq!(mesh.primitives.offset, 1024);
    assert_eq!(mesh.primitives.addresses, [0x90, 0x3a0]);
    assert_eq!(mesh.shared_offset, 1280);

    let code = &compiled.stages[1];
    let is_count =
        |write: &IsbewrNv| write.area == IsbeArea::Map && code.ty(write.data).bits() == 32;
    let count = all(code).into_iter().find(is_count).unwrap();
    assert_eq!(code.const_u32(count.offset), Some(3));
}

#[test]
fn a_fragment_shader_interpolates_at_each_place() {
    let fragment = r#"
        var input @tint: f32x3 [location=2, component=1, no_perspective]
        var input @coord: f32x4 [builtin=frag_coord]
        var input @front: bool [builtin=front_facing]
        var input @where: f32x2 [builtin=sample_position]
        var output @first: f32x3 [location=0]
        var output @second: f32x3 [location=0, index=1]
        var output @depth: f32 [builtin=frag_depth]
        entry fragment "main" @main(@tint, @coord, @front, @where, @first, @second, @depth) [origin_upper_left, depth_replacing]
        fn @main() {
          %offset: f32x3 = interp_at_offset @tint, f32x2(-0.1, 3.0)
          %sample: f32x3 = interp_at_sample @tint, 2
          %coord: f32x4 = load @coord
          %where: f32x2 = load @where
          %front: bool = load @front
          %w: f32 = extract %coord, 3
          %y: f32 = extract %where, 1
          %depth: f32 = select %front, %w, %y
          store @first, %offset
          store @second, %sample
          store @depth, %depth
        }"#;
    let compiled = both_ways(&[VERTEX, fragment]);
    let code = &compiled.stages[1];
    let stage = &compiled.layout.stages[1];
    // -0.1 is -409 steps, and 3.0 is clamped to 0x700.
    let has_packed_offset = |load: &IpaNv| code.const_u32(load.offset) == Some(0x0700_fe67);
    assert!(all(code).iter().any(has_packed_offset));
    assert_eq!(stage.header.color_mask(), 0x77);
    assert!(stage.fragment.unwrap().state.writes_depth);
    assert_eq!(stage.header.mode(0xa4), Some(IpaMode::ScreenLinear));
}

#[test]
fn an_input_of_one_vertex_is_in_the_per_vertex_mask() {
    let raw = FRAGMENT
        .replace("@tint: f32x3 [", "@tint: array<f32x3, 3> [per_vertex, ")
        .replace(
            "%tint: f32x3 = load @tint",
            "%last: ptr<input, f32x3> = element @tint, 2\n%tint: f32x3 = load %last",
        );
    let layout = both_ways(&[VERTEX, &raw]).layout;
    assert_eq!(layout.stages[1].header.per_vertex_mask(), 0xe00);
}

#[test]
fn constants_come_from_banks_and_the_root_table_is_cut_up_for_graphics() {
    let case = Case::parse(&[r#"
        struct $Block [block] {
          value: f32x4 [offset=16]
        }
        var push_constant @pushed: $Block
        var ubo @one: $Block [set=1, binding=2]
        var ubo @many: array<$Block, 2> [set=0, binding=0]
        var input @instance: i32 [builtin=instance_index]
        var output @position: f32x4 [builtin=position]
        entry vertex "main" @main(@instance, @position)
        fn @main() {
          %instance: i32 = load @instance
          %which: i32 = iand %instance, 1i32
          %block: ptr<ubo, $Block> = element @many, %which
          %at_a: ptr<ubo, f32x4> = member %block, 0
          %at_b: ptr<ubo, f32x4> = member @one, 0
          %at_c: ptr<push_constant, f32x4> = member @pushed, 0
          %a: f32x4 = load %at_a
          %b: f32x4 = load %at_b
          %c: f32x4 = load %at_c
          %position: f32x4 = ffma %a, %b, %c
          store @position, %position
        }"#]);
    for sm in ["sm=75", "sm=86"] {
        let compiled = case.clone().with(sm).checked();
        let code = &compiled.stages[0];
        let mut loads: Vec<_> = all::<LdcNv>(code)
            .iter()
            .map(|load| (code.const_u32(load.bank).unwrap(), load.base))
            .collect();
        loads.sort_unstable();
        assert_eq!(
            loads,
            [(1, 0), (2, 16), (2, 24), (24, 4), (31, 16), (31, 24)]
        );
        let banks: Vec<_> = compiled.layout.stages[0]
            .banks
            .iter()
            .map(|bound| (bound.bank, bound.set, bound.binding))
            .collect();
        assert_eq!(banks, [(2, 1, 2)]);
    }
}

#[test]
fn a_dispatch_finds_its_size_after_its_base_in_bank_0() {
    let compute = r#"
        entry compute "main" @main() [local_size(1, 1, 1)]
        fn @main() {
          %groups: u32x3 = load_system_value which=num_workgroups
          store_ssbo %groups, 0, 0
        }"#;
    let code = Case::parse(&[compute]).compile().unwrap().stages.remove(0);
    let loads = all::<LdcNv>(&code)
        .into_iter()
        .map(|load| (code.const_u32(load.bank), load.base))
        .filter(|&(bank, _)| bank == Some(0));
    assert_eq!(
        Vec::from_iter(loads),
        [12, 16, 20].map(|byte| (Some(0), byte))
    );
}

#[test]
fn halves_are_widened_and_doubles_split() {
    for ty in ["f16x3", "i16x3", "f64"] {
        let retyped = |text: &str| {
            text.replace("f32x3", ty)
                .replace(", component=1", ", component=0")
        };
        let vertex =
            retyped(VERTEX).replace("construct %normal, 1.0", "construct 0.0, 0.0, 0.0, 1.0");
        let fragment = retyped(FRAGMENT).replace(
            "component=0",
            if ty == "f16x3" { "centroid" } else { "flat" },
        );
        let compiled = both_ways(&[&vertex, &fragment]);
        let code = &compiled.stages[0];
        assert!(
            all::<AstNv>(code)
                .iter()
                .all(|store| code.ty(store.data).bits() == 32),
            "{code}"
        );
    }
}

#[test]
fn loose_uniforms_get_a_buffer_for_each_stage() {
    let with_uniform = |text: &str, value: &str| {
        let scaled = format!(
            "%by: f32 = load @by\n%raw: f32x3 = load @{value}\n%{value}: f32x3 = scale %raw, %by"
        );
        let body = text.replace(&format!("%{value}: f32x3 = load @{value}"), &scaled);
        format!("var uniform @by: f32 [location=0]\n{body}")
    };
    let mut case = Case::parse(&[
        &with_uniform(VERTEX, "normal"),
        &with_uniform(FRAGMENT, "tint"),
    ]);
    let compiled = case.compile().unwrap();
    let bindings: Vec<_> = compiled
        .layout
        .buffers
        .bindings()
        .iter()
        .map(|buffer| (buffer.set, buffer.binding))
        .collect();
    assert_eq!(bindings, [(255, 0), (255, 8)]);

    // The source must find its uniforms in the same buffers to be compared.
    for shader in &mut case.source {
        ir_backend::bind_loose_resources(shader).unwrap();
    }
    assert!(matches!(
        case.judge(&compiled),
        ir_exec::Verdict::Same { .. }
    ));
}
