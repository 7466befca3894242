//! The stages whose workgroups share LDS.

use backend_aco::layout::{ArgumentKind, HardwareStage};
use ir_core::Location;
use pretty_assertions::assert_eq;

use crate::examples::{FRAGMENT, VERTEX, tessellated};
use crate::{Case, exports, input_words};

#[test]
fn every_domain_has_its_factors_in_any_size_of_workgroup() {
    for domain in ["triangles", "quads", "isolines"] {
        assert_eq!(
            tessellated(domain).layout().tessellation.unwrap().patches,
            64
        );
        tessellated(domain)
            .with("patches=1")
            .with("patch_vertices=5")
            .layout();
    }
}

#[test]
fn unlinked_stages_have_fixed_slots() {
    let layout = tessellated("quads")
        .separate()
        .checked()
        .layout
        .tessellation
        .unwrap();
    assert_eq!(layout.inputs.rank(Location::Generic(1)), Some(5));
    // The last output is location 5, in slot 9.
    assert_eq!(layout.input_stride, 10 * 16 + 4);
    let alone = Case::parse(&[VERTEX])
        .with("next_stage=tess_control")
        .compile()
        .unwrap();
    let in_pipeline = tessellated("quads").separate().compile().unwrap();
    assert_eq!(
        alone.stages[0].to_string(),
        in_pipeline.stages[0].to_string()
    );
}

pub(crate) const GEOMETRY: &str = r#"
    var input @tints: array<f32x4, 3> [location=1]
    var input @id: i32 [builtin=invocation_id]
    var output @position: f32x4 [builtin=position]
    var output @layer: i32 [builtin=layer]
    var output @tint: f32x4 [location=1, xfb_buffer=1, xfb_stride=20, offset=4]
    var output @cell: f32x2 [location=5, flat]
    var output @note: f32x4 [location=6, stream=1, xfb_buffer=2, xfb_stride=16, offset=0]
    entry geometry "main" @main(@tints, @id, @position, @layer, @tint, @cell, @note) [triangles, output_triangle_strip, output_vertices(9), invocations(2), xfb]
    fn @main() {
      %id: i32 = load @id
      loop ^0 (%i: u32 = 0) [dont_unroll] {
        %done: bool = uge %i, 7
        if %done {
          break ^0
        }
        %corner: u32 = umod %i, 3
        %at: ptr<input, f32x4> = element @tints, %corner
        %tint: f32x4 = load %at
        %number: f32 = u2f %i
        %cell: f32x2 = construct %number, 2.0
        store @position, %tint
        store @layer, %id
        store @tint, %tint
        store @cell, %cell
        emit_vertex
        %ends: bool = ieq %i, 3
        if %ends {
          end_primitive
          store @note, %tint
          emit_vertex stream=1
        }
      } continue {
        %next: u32 = iadd %i, 1
        yield %next
      }
    }"#;

/// [`GEOMETRY`] without its transform feedback, which makes it a primitive shader.
pub(crate) fn uncaptured_geometry() -> String {
    GEOMETRY
        .replace(", xfb_buffer=1, xfb_stride=20, offset=4", "")
        .replace(", xfb_buffer=2, xfb_stride=16, offset=0", "")
        .replace(", xfb]", "]")
}

#[test]
fn a_geometry_shader_compacts_its_vertices_in_either_size_of_wave() {
    // Its invocations leave two of their records empty, and need several waves to export.
    let geometry = uncaptured_geometry().replace("invocations(2)", "invocations(5)");
    for size in ["subgroup_size=32", "subgroup_size=64"] {
        let layout = Case::parse(&[VERTEX, &geometry, FRAGMENT])
            .with(size)
            .layout();
        assert_eq!(exports(&layout, 1)[..3], [(20, 0x1), (12, 0xf), (13, 0x4)]);
        // Each input primitive takes 5 × 9 of the 256 threads.
        assert_eq!(layout.geometry.unwrap().primitives, 5);
    }
}

#[test]
fn a_geometry_shader_with_feedback_leaves_its_exports_to_a_copy_shader() {
    let layout = Case::parse(&[VERTEX, GEOMETRY, FRAGMENT])
        .with("subgroup_size=32")
        .layout();
    for stage in &layout.stages[..2] {
        assert_eq!(stage.hardware_stage, HardwareStage::LegacyGeometry);
        assert_eq!(stage.subgroup_size, 64);
        assert_eq!(stage.exports, []);
    }
    let copy = layout.copy_shader().unwrap();
    copy.shader.validate().unwrap();
    let targets: Vec<u32> = copy.exports.iter().map(|export| export.target).collect();
    assert_eq!(targets, [12, 13, 32, 33]);
    assert_eq!(layout.raster.unwrap().captures.len(), 8);
}

#[test]
fn a_geometry_shader_with_many_vertices_has_a_workgroup_for_each_invocation() {
    let geometry = uncaptured_geometry().replace("output_vertices(9)", "output_vertices(130)");
    let [linked, separate] = Case::parse(&[VERTEX, &geometry, FRAGMENT]).both_ways();
    assert!(linked.layout.geometry.unwrap().group_per_invocation);
    // It might be bound after tessellation, where that hangs.
    let geometry = separate.layout.geometry.unwrap();
    assert!(geometry.is_legacy && !geometry.group_per_invocation);
}

#[test]
fn both_halves_of_a_wave_agree_on_their_registers() {
    let geometry = uncaptured_geometry();
    for compiled in Case::parse(&[VERTEX, &geometry])
        .with("view_mask=3")
        .both_ways()
    {
        let register = |position: usize, kind: ArgumentKind| {
            let stage = &compiled.layout.stages[position];
            let base = stage
                .arguments
                .iter()
                .position(|&other| other == kind.at(0));
            stage.registers[base.unwrap()]
        };
        assert_eq!(
            [0, 1].map(|half| register(half, ArgumentKind::WaveInfo)),
            [3, 3]
        );
        assert_eq!(register(0, ArgumentKind::VertexBuffers), 8);
        assert_eq!(register(0, ArgumentKind::VertexId), 5);
        assert!(register(1, ArgumentKind::ViewIndex) > register(0, ArgumentKind::BaseVertex));
    }
}

#[test]
fn a_mesh_is_exported_whatever_the_size_of_its_workgroup() {
    let task = r#"
        entry task "main" @main() [local_size(1, 1, 1)]
        fn @main() {
          emit_mesh_tasks 1, 2, 1
          unreachable
        }"#;
    let mesh = r#"
        var input @id: u32x3 [builtin=global_invocation_id]
        var input @i: u32 [builtin=local_invocation_index]
        var output @positions: array<f32x4, 3> [builtin=position]
        var output @tints: array<f32x4, 3> [location=1]
        var output @indices: array<u32x2, 3> [builtin=primitive_line_indices]
        var output @layers: array<u32, 3> [builtin=layer, per_primitive]
        var output @culled: array<bool, 3> [builtin=cull_primitive, per_primitive]
        var output @cells: array<f32x2, 3> [location=5, per_primitive]
        entry mesh "main" @main(@id, @i, @positions, @tints, @indices, @layers, @culled, @cells) [local_size(3, 1, 1), output_vertices(3), output_primitives(3), output_lines]
        fn @main() {
          set_mesh_outputs 3, 2
          %i: u32 = load @i
          %id: u32x3 = load @id
          %other: u32 = isub 2, %i
          %place: f32x3 = u2f %id
          %value: f32x4 = construct %place, 1.0
          %position: ptr<output, f32x4> = element @positions, %other
          %tint: ptr<output, f32x4> = element @tints, %i
          store %position, %value
          store %tint, %value
          %exists: bool = ult %i, 2
          if %exists {
            %line: u32x2 = construct %i, 2
            %y: f32 = extract %place, 1
            %pair: f32x2 = construct %y, %y
            %odd: bool = ieq %i, 1
            %index: ptr<output, u32x2> = element @indices, %i
            %layer: ptr<output, u32> = element @layers, %i
            %cull: ptr<output, bool> = element @culled, %i
            %cell: ptr<output, f32x2> = element @cells, %i
            store %index, %line
            store %layer, %other
            store %cull, %odd
            store %cell, %pair
          }
        }"#;
    let fragment = FRAGMENT.replace("location=5", "location=5, per_primitive");
    let large_mesh = mesh
        .replace("f32x4, 3>", "f32x4, 70>")
        .replace("vertices(3)", "vertices(70)");
    for (mesh, threads) in [(mesh, 3), (&large_mesh, 70)] {
        let layout = Case::parse(&[task, mesh, &fragment]).layout();
        assert!(exports(&layout, 1).contains(&(20, 0x3)));
        assert_eq!(input_words(&layout), [0x0, 0x1]);
        assert_eq!(layout.fragment.unwrap().primitive_inputs, 1);
        assert_eq!(layout.mesh.unwrap().threads, threads);
    }
}
