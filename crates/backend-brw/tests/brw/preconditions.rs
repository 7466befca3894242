//! Each test undoes what the hardware needs, in the compiled code or its layout, and the model must
//! notice.

use backend_brw::intrinsics::*;
use backend_brw::layout::{FragmentLayout, TableEntry};
use backend_brw::{Compiled, Layout};
use ir_builder::{Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::ReadFirst;
use ir_core::{AluOp, Op, Shader};
use trial::edit_last;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX};

/// The pipeline of a file test, with the default key.
macro_rules! file_case {
    ($path:literal) => {
        case_of_file(include_str!(concat!("../filetests/", $path, ".sir")))
    };
}
pub(crate) use file_case;

pub(crate) fn case_of_file(text: &str) -> Case {
    let stages = text.split("\nshader ").skip(1);
    let stages: Vec<String> = stages.map(|stage| format!("shader {stage}")).collect();
    Case::parse(&Vec::from_iter(stages.iter().map(String::as_str)))
}

fn fragment(compiled: &mut Compiled<Layout>) -> &mut FragmentLayout {
    let last = compiled.layout.stages.last_mut().unwrap();
    last.fragment.as_mut().unwrap()
}

/// Replaces each `op` by its source at `position`.
fn bypass(shader: &mut Shader, op: AluOp, position: usize) {
    let progress = rewrite_each(shader, |b, inst| match b.op(inst) == Op::Alu(op) {
        true => Rewrite::Value(b.src(inst, position)),
        false => Rewrite::Keep,
    });
    assert!(progress.changed(), "there is no `{op}`:\n{shader}");
}

/// Removes the URB writes that `doomed` picks.
fn remove_stores(shader: &mut Shader, doomed: impl Fn(&Shader, StoreUrbVec4Intel) -> bool) {
    let progress = rewrite(shader, |b, store| match doomed(b, store) {
        true => Rewrite::Remove,
        false => Rewrite::Keep,
    });
    assert!(progress.changed(), "there is no such store:\n{shader}");
}

#[test]
fn a_vertex_entry_must_hold_its_inputs() {
    let loads: String = (0..6)
        .map(|n| {
            format!(
                "%a{n}: f32x4 = load_input 0, io=attribute{n}\n%s{}: f32x4 = fadd %s{n}, %a{n}\n",
                n + 1
            )
        })
        .collect();
    let vertex = format!(
        "shader vertex\nio semantic\nfn @main() {{\n%s0: f32x4 = load_push_constant 0\n{loads}store_output %s6, 0, io=position\n}}"
    );
    Case::parse(&[&vertex]).assert_caught(|compiled| {
        assert_eq!(compiled.layout.stages[0].entry_size, 2);
        compiled.layout.stages[0].entry_size = 1;
    });
}

#[test]
fn a_task_entry_must_hold_its_payload() {
    let task =
        "shader task [local_size(1, 1, 1)]\nvar task_payload @payload: array<u32, 64>\nfn @main() {
        %cell: ptr<task_payload, u32> = element @payload, 63
        store %cell, 5
        emit_mesh_tasks 1, 1, 1, payload=@payload
        unreachable
    }";
    Case::parse(&[task]).assert_caught(|compiled| {
        assert_eq!(compiled.layout.stages[0].entry_size, 5);
        compiled.layout.stages[0].entry_size = 1;
    });
}

#[test]
fn only_the_first_invocation_may_launch() {
    let task = "shader task [local_size(4, 1, 1)]\nfn @main() {
        %i: u32 = load_system_value which=local_invocation_index
        %count: u32 = isub 3, %i
        emit_mesh_tasks %count, 1, 1
        unreachable
    }";
    Case::parse(&[task]).assert_caught(|compiled| {
        rewrite_each(&mut compiled.stages[0], |b, inst| match b.op(inst) {
            Op::Alu(AluOp::IEq) => Rewrite::Value(b.imm_bool(true)),
            _ => Rewrite::Keep,
        });
    });
}

#[test]
fn a_mesh_must_write_its_count_even_if_that_is_0() {
    let mesh = "shader mesh [local_size(1, 1, 1), output_vertices(1), output_primitives(1), output_points]\nfn @main() {\nstore_ssbo 1, 0, 0\n}";
    Case::parse(&[mesh])
        .assert_caught(|compiled| remove_stores(&mut compiled.stages[0], |_, _| true));
}

#[test]
fn a_primitive_header_must_be_cleared() {
    file_case!("mesh/primitive-outputs").assert_caught(|compiled| {
        remove_stores(&mut compiled.stages[0], |shader, store| {
            shader.const_u32(store.channels) == Some(0xf)
        });
    });
}

/// Two triangles that share their first and last vertex, with clip distances and per-primitive inputs.
fn clipped_mesh() -> Case {
    let mesh = "shader mesh [local_size(4, 1, 1), output_vertices(4), output_primitives(2), output_triangles]
        var output @places: array<f32x4, 4> [builtin=position]
        var output @clips: array<array<f32, 1>, 4> [builtin=clip_distance]
        var output @corners: array<u32x3, 2> [builtin=primitive_triangle_indices]
        var output @faces: array<f32, 2> [location=2, per_primitive]
        var output @ids: array<u32, 2> [builtin=primitive_id, per_primitive]
        fn @main() {
          set_mesh_outputs 4, 2
          %i: u32 = load_system_value which=local_invocation_index
          %f: f32 = u2f %i
          %sine: f32 = fsin %f
          %place: ptr<output, f32x4> = element @places, %i
          %point: f32x4 = construct %f, %sine, 0.5, 1.0
          store %place, %point
          %clips: ptr<output, array<f32, 1>> = element @clips, %i
          %clip: ptr<output, f32> = element %clips, 0
          store %clip, %f
          %has_primitive: bool = ult %i, 2
          if %has_primitive {
            %triangle: ptr<output, u32x3> = element @corners, %i
            %middle: u32 = iadd %i, 1
            %three: u32x3 = construct 0, %middle, 3
            store %triangle, %three
            %face: ptr<output, f32> = element @faces, %i
            store %face, %sine
            %id: ptr<output, u32> = element @ids, %i
            %number: u32 = iadd %i, 7
            store %id, %number
          }
        }";
    let fragment = "shader fragment [origin_upper_left]
        var input @face: f32 [location=2, per_primitive, flat]
        var input @id: u32 [builtin=primitive_id, flat]
        var output @color: f32x2 [location=0]
        fn @main() {
          %face: f32 = load @face
          %id: u32 = load @id
          %number: f32 = u2f %id
          %both: f32x2 = construct %face, %number
          store @color, %both
        }";
    Case::parse(&[mesh, fragment])
}

#[test]
fn clip_distances_move_primitive_varyings_to_vertices() {
    for provoking in ["first", "last", "dynamic"] {
        for compiled in clipped_mesh()
            .with(&format!("provoking_vertex={provoking}"))
            .both_ways()
        {
            let mesh = compiled.layout.stages[0].mesh.unwrap();
            assert!(mesh.remaps_primitives);
            assert_eq!(mesh.max_vertices, 6);
        }
    }
    let unaffected = clipped_mesh().with("chip=meteor_lake");
    for case in [unaffected.clone(), unaffected.separate()] {
        case.assert_caught(|compiled| compiled.layout.chip = backend_brw::Chip::Dg2);
    }
}

#[test]
fn a_second_source_needs_8_lanes() {
    file_case!("fragment/dual-source")
        .assert_caught(|compiled| compiled.layout.stages[1].dispatch_width = 16);
}

#[test]
fn the_interpolator_needs_its_mode_enabled() {
    for case in [
        file_case!("fragment/at-offset"),
        file_case!("fragment/at-sample"),
    ] {
        case.assert_caught(|compiled| fragment(compiled).barycentric_mask = 0);
    }
}

#[test]
fn a_sample_mask_must_have_the_coverage_of_alpha() {
    let writer = "shader fragment [origin_upper_left]
        var input @tint: f32x4 [location=0]
        var output @color: f32x4 [location=0]
        var output @masks: array<u32, 1> [builtin=sample_mask]
        fn @main() {
          %tint: f32x4 = load @tint
          %color: f32x4 = ffract %tint
          store @color, %color
          %mask: ptr<output, u32> = element @masks, 0
          store %mask, 65533
        }";
    let case = Case::parse(&[VERTEX, writer]);
    case.clone().with("alpha_to_coverage=true").checked();
    case.assert_caught(|compiled| fragment(compiled).alpha_to_coverage = true);
}

#[test]
fn an_attribute_and_its_vertex_must_be_constants() {
    Case::parse(&[VERTEX, FRAGMENT]).assert_caught(|compiled| {
        rewrite(
            &mut compiled.stages[1],
            |b, mut load: LoadFsInputFlatIntel| {
                load.attribute = b.emit(
                    ir_core::Type::U32,
                    ReadFirst {
                        value: load.attribute,
                    },
                );
                Rewrite::Value(b.emit(b.current_type(), load))
            },
        );
    });
    Case::parse(&[VERTEX, FRAGMENT]).assert_caught(|compiled| {
        let second = compiled.stages[1].constant(ir_core::Scalar::U32, 1);
        edit_last(
            &mut compiled.stages[1],
            |load: &mut LoadFsInputFlatIntel| load.vertex = second,
        );
    });
}

#[test]
fn forced_sample_shading_must_reach_the_dispatch() {
    let case = file_case!("fragment/forced-sample-shading").with("sample_shading=on");
    case.assert_caught(|compiled| fragment(compiled).state.per_sample = false);
}

#[test]
fn streams_need_transform_feedback() {
    file_case!("geometry/streams")
        .assert_caught(|compiled| compiled.layout.stages[1].captures.clear());
}

#[test]
fn local_ids_must_be_generated_and_quads_shuffled() {
    file_case!("compute/generated-ids")
        .assert_caught(|compiled| compiled.layout.stages[0].generates_local_ids = false);
    let quads = file_case!("compute/derivative-quads");
    let mut in_rows = quads.clone();
    let modes = &mut in_rows.source[0].entry_points[0].modes;
    modes.retain(|mode| mode.kind != ir_core::ExecModeKind::DERIVATIVE_GROUP_QUADS);
    quads.assert_caught(|compiled| compiled.stages = in_rows.compile().unwrap().stages);
}

#[test]
fn the_dispatch_base_must_be_added() {
    let case = file_case!("compute/dispatch-base");
    let without = case.clone().with("dispatch_base=false").compile().unwrap();
    case.assert_caught(|compiled| compiled.stages = without.stages);
}

#[test]
fn a_message_has_one_surface() {
    file_case!("textures/non-uniform").assert_caught(|compiled| {
        rewrite(&mut compiled.stages[0], |_, ReadFirst { value }| {
            Rewrite::Value(value)
        });
    });
}

#[test]
fn a_cube_direction_must_be_normalised() {
    file_case!("textures/cube")
        .assert_caught(|compiled| bypass(&mut compiled.stages[1], AluOp::FRcp, 0));
}

#[test]
fn a_wrong_table_is_caught() {
    file_case!("descriptors/buffer-size")
        .assert_caught(|compiled| compiled.layout.stages[0].tables.surfaces.swap(0, 1));
    file_case!("textures/sample").assert_caught(|compiled| {
        compiled.layout.stages[1].tables.surfaces[0] = TableEntry::RenderTarget(1);
    });
}

#[test]
fn the_push_budget_is_counted() {
    file_case!("uniforms/ubo-range")
        .assert_caught(|compiled| compiled.layout.stages[0].push.ubos[0].registers = 65);
}

#[test]
fn lanes_must_not_share_scratch_memory() {
    file_case!("compute/scratch")
        .assert_caught(|compiled| compiled.layout.stages[0].dispatch_width = 32);
}
