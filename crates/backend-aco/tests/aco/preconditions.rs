//! Each test breaks one of the hardware's rules in right code, and sees the model notice.

use backend_aco::intrinsics::{
    IsSubgroupInvocationLtAmd, LoadScalarArgAmd, LoadVectorArgAmd, SendmsgAmd, StoreBufferAmd,
};
use backend_aco::layout::{ArgumentKind, HardwareStage};
use backend_aco::{Compiled, Layout};
use ir_builder::{Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{Access, Barrier};
use ir_core::{AluOp, Op, Shader};

use crate::Case;
use crate::examples::{CONTROL, EVALUATION, FRAGMENT, VERTEX, tessellated};
use crate::stages::{GEOMETRY, uncaptured_geometry};

fn remove_barriers(shader: &mut Shader) {
    rewrite(shader, |_, _: Barrier| Rewrite::Remove);
}

/// Makes a stage take an argument to be 0.
fn ignore_argument(compiled: &mut Compiled<Layout>, position: usize, kind: ArgumentKind) {
    let arguments = &compiled.layout.stages[position].arguments;
    rewrite(
        &mut compiled.stages[position],
        |b, LoadScalarArgAmd { base }| match arguments[base as usize].kind == kind {
            true => Rewrite::Value(b.imm_u32(0)),
            false => Rewrite::Keep,
        },
    );
}

/// A fragment shader that writes the `f32x4` `%color`, which `body` makes of `@input`.
fn shading(input: &str, body: &str) -> Case {
    let fragment = format!(
        "shader fragment [origin_upper_left]
         var input @input: {input}
         var output @color: f32x4 [location=0]
         fn @main() {{
           {body}
           store @color, %color
         }}"
    );
    Case::parse(&[VERTEX, &fragment])
}

#[test]
fn a_lane_without_work_must_not_run_the_shader() {
    let geometry = uncaptured_geometry();
    let guarded = [
        (Case::parse(&[VERTEX, FRAGMENT]), 0),
        (tessellated("quads"), 0),
        (tessellated("quads"), 1),
        (Case::parse(&[VERTEX, &geometry]), 1),
        (Case::parse(&[VERTEX, GEOMETRY]), 1),
    ];
    for (case, position) in guarded {
        case.assert_caught(|compiled| {
            let shader = &mut compiled.stages[position];
            let guard = shader
                .all_insts()
                .filter(|&inst| shader.is::<IsSubgroupInvocationLtAmd>(inst))
                .last();
            rewrite_each(shader, |b, inst| match Some(inst) == guard {
                true => Rewrite::Value(b.imm_bool(true)),
                false => Rewrite::Keep,
            });
        });
    }
}

#[test]
fn the_second_half_of_a_wave_must_wait_for_the_first() {
    tessellated("quads").assert_caught(|compiled| remove_barriers(&mut compiled.stages[1]));
}

#[test]
fn exports_and_emits_need_their_messages() {
    for (case, position) in [
        (Case::parse(&[VERTEX, FRAGMENT]), 0),
        (Case::parse(&[VERTEX, GEOMETRY]), 1),
    ] {
        case.assert_caught(|compiled| {
            rewrite(&mut compiled.stages[position], |_, _: SendmsgAmd| {
                Rewrite::Remove
            });
        });
    }
}

#[test]
fn user_data_and_lds_have_budgets() {
    let compute =
        Case::parse(&["shader compute [local_size(1, 1, 1)]\nfn @main() {\nstore_ssbo 1, 0, 0\n}"]);
    compute.assert_caught(|compiled| {
        let stage = &mut compiled.layout.stages[0];
        stage
            .arguments
            .extend((0..16).map(|dword| ArgumentKind::PushConstant.at(dword)));
        stage.registers.extend(3..19);
    });
    mesh(3, 1).assert_caught(|compiled| compiled.layout.stages[0].lds_bytes = 36 << 10);
}

#[test]
fn the_registers_of_a_fragment_are_not_the_values_of_the_api() {
    let position = shading("f32x4 [builtin=frag_coord]", "%color: f32x4 = load @input");
    position.assert_caught(|compiled| {
        rewrite_each(&mut compiled.stages[1], |b, inst| match b.op(inst) {
            Op::Alu(AluOp::FRcp) => Rewrite::Value(b.src(inst, 0)),
            _ => Rewrite::Keep,
        });
    });
    let body = "%front: bool = load @input\n%x: f32 = select %front, 1.0, 2.0\n%color: f32x4 = construct %x, %x, %x, %x";
    shading("bool [builtin=front_facing]", body).assert_caught(|compiled| {
        rewrite_each(&mut compiled.stages[1], |b, inst| match b.op(inst) {
            Op::Alu(AluOp::FLt) => {
                Rewrite::Value(b.alu(AluOp::FNeU, &[b.src(inst, 0), b.src(inst, 1)]))
            }
            _ => Rewrite::Keep,
        });
    });
}

#[test]
fn centroid_weights_may_be_missing_beside_the_others() {
    let body = "%centre: f32x4 = load @input\n%centroid: f32x4 = interp_at_centroid @input\n%color: f32x4 = fmul %centre, %centroid";
    shading("f32x4 [location=1]", body)
        .assert_caught(|compiled| ignore_argument(compiled, 1, ArgumentKind::PrimitiveMask));
}

#[test]
fn the_weights_that_an_offset_starts_from_must_be_enabled() {
    let body = "%color: f32x4 = interp_at_offset @input, f32x2(0.25, -0.125)";
    for input in ["f32x4 [location=1]", "f32x4 [location=1, no_perspective]"] {
        shading(input, body).assert_caught(|compiled| {
            compiled.layout.fragment.as_mut().unwrap().input_enable = 0x2
        });
    }
}

#[test]
fn the_corners_of_a_triangle_may_be_rotated() {
    let body = "%weights: f32x3 = load @input\n%color: f32x4 = construct %weights, 1.0";
    shading("f32x3 [builtin=bary_coord]", body)
        .assert_caught(|compiled| ignore_argument(compiled, 1, ArgumentKind::ProvokingVertex));
}

#[test]
fn a_primitive_shader_has_no_transform_feedback() {
    let vertex = VERTEX.replace(
        "@tint: f32x4 [location=1]",
        "@tint: f32x4 [location=1, xfb_buffer=0, xfb_stride=16, offset=0]",
    );
    let vertex = vertex.replace("@tint, @cell)", "@tint, @cell) [xfb]");
    Case::parse(&[&vertex, FRAGMENT]).assert_caught(|compiled| {
        assert_eq!(
            compiled.layout.stages[0].hardware_stage,
            HardwareStage::LegacyVertex
        );
        compiled.layout.stages[0].hardware_stage = HardwareStage::Primitive;
    });
}

#[test]
fn a_workgroup_for_each_geometry_invocation_cannot_follow_tessellation() {
    let geometry = r#"
        shader geometry [triangles, output_points, output_vertices(2), invocations(1)]
        var output @size: f32 [builtin=point_size]
        fn @main() {
          store @size, 1.0
          emit_vertex
        }"#;
    Case::parse(&[VERTEX, CONTROL, EVALUATION, geometry]).assert_caught(|compiled| {
        compiled
            .layout
            .geometry
            .as_mut()
            .unwrap()
            .group_per_invocation = true
    });
}

#[test]
fn stores_must_be_done_before_a_vertex_without_parameters_is() {
    let vertex = "shader vertex\nfn @main() {\nstore_ssbo 1, 0, 0\n}";
    let fragment = "shader fragment [origin_upper_left]\nfn @main() {\n}";
    Case::parse(&[vertex, fragment])
        .assert_caught(|compiled| remove_barriers(&mut compiled.stages[0]));
}

#[test]
fn a_ring_must_be_written_coherently() {
    tessellated("quads").assert_caught(|compiled| {
        trial::edit_last(&mut compiled.stages[1], |store: &mut StoreBufferAmd| {
            store.access = Access::NONE
        });
    });
}

#[test]
fn a_view_must_be_drawn_to_its_layer() {
    Case::parse(&[VERTEX, FRAGMENT])
        .with("view_mask=6")
        .assert_caught(|compiled| ignore_argument(compiled, 0, ArgumentKind::ViewIndex));
}

/// A mesh of points that has these counts.
fn mesh(vertices: u32, primitives: u32) -> Case {
    Case::parse(&[&format!(
        "shader mesh [local_size(1, 1, 1), output_vertices(3), output_primitives(1), output_points]
         var output @indices: array<u32, 1> [builtin=primitive_point_indices]
         fn @main() {{
           set_mesh_outputs {vertices}, {primitives}
           %point: ptr<output, u32> = element @indices, 0
           store %point, 0
           store_ssbo 1, 0, 0
         }}"
    )])
}

#[test]
fn a_mesh_has_both_vertices_and_primitives_or_neither() {
    mesh(1, 0).assert_caught(|compiled| {
        rewrite(&mut compiled.stages[0], |b, sent: SendmsgAmd| {
            let payload = b.imm_u32(1);
            b.effect(SendmsgAmd { payload, ..sent });
            Rewrite::Remove
        });
    });
}

#[test]
fn lanes_in_rows_are_no_quads() {
    let text = |modes: &str| {
        format!(
            "shader compute [local_size(4, 4, 1), {modes}]
             var input @id: u32x3 [builtin=local_invocation_id]
             fn @main() {{
               %id: u32x3 = load @id
               %x: u32 = extract %id, 0
               %y: u32 = extract %id, 1
               %row: u32 = imul %y, 4
               %index: u32 = iadd %row, %x
               %value: f32 = u2f %index
               %slope: f32 = derivative %value, axis=y, detail=fine
               %offset: u32 = imul %index, 4
               store_ssbo %slope, 0, %offset
             }}"
        )
    };
    let in_rows = Case::parse(&[&text("derivative_group_linear")]).checked();
    assert!(!trial::all::<LoadVectorArgAmd>(&in_rows.stages[0]).is_empty());
    Case::parse(&[&text("derivative_group_quads")]).assert_caught(|compiled| *compiled = in_rows);
}
