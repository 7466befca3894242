//! Each test undoes something that the hardware needs, and sees the model catch that.

use backend_nak::intrinsics::{LdcNv, LdcxNv, LoadSysvalNv, StoreGlobalNv, TexNv};
use ir_builder::{Rewrite, rewrite_each};
use ir_core::{AluOp, Op, Scalar, Shader};
use trial::{edit_last, edit_nth};

use crate::Case;
use crate::descriptors::SAMPLES_A_CUBE;
use crate::examples::VERTEX;

/// A shader of one function. `modes` are its execution modes.
fn case(stage: &str, modes: &str, code: &str) -> Case {
    let text = format!("entry {stage} \"main\" @main() [{modes}]\nfn @main() {{\n{code}\n}}");
    Case::parse(&[&text])
}

fn compute(code: &str) -> Case {
    case("compute", "local_size(1, 1, 1)", code)
}

/// Gives each `op` the result `bits`.
fn force(shader: &mut Shader, op: AluOp, scalar: Scalar, bits: u64) {
    let progress = rewrite_each(shader, |b, inst| match b.op(inst) == Op::Alu(op) {
        true => Rewrite::Value(b.constant(scalar, bits)),
        false => Rewrite::Keep,
    });
    assert!(progress.changed(), "there is no `{op}`");
}

const LAUNCHES: &str = "
    %index: u32 = load_system_value which=local_invocation_index
    %count: u32 = isub 4, %index
    emit_mesh_tasks %count, 1, 1
    unreachable";

#[test]
fn a_launch_from_every_invocation() {
    case("task", "local_size(4, 1, 1)", LAUNCHES)
        .assert_caught(|compiled| force(&mut compiled.stages[0], AluOp::IEq, Scalar::Bool, 1));
}

#[test]
fn a_task_workgroup_that_is_not_one_warp() {
    let case = case("task", "local_size(64, 1, 1)", LAUNCHES);
    case.assert_caught(|compiled| {
        compiled.layout.stages[0].resources.workgroup_size = Some([64, 1, 1])
    });
    case.assert_caught(|compiled| {
        edit_nth(&mut compiled.stages[0], 0, |load: &mut LoadSysvalNv| {
            load.base = 0x21
        });
    });
}

#[test]
fn a_mesh_without_a_count() {
    let modes = "local_size(1, 1, 1), output_vertices(1), output_primitives(1), output_points";
    case("mesh", modes, "store_ssbo 1, 0, 0")
        .assert_caught(|compiled| force(&mut compiled.stages[0], AluOp::IEq, Scalar::Bool, 0));
}

#[test]
fn quads_that_are_not_on_neighbouring_threads() {
    let code = "
        %index: u32 = load_system_value which=local_invocation_index
        %value: f32 = u2f %index
        %slope: f32 = derivative %value, axis=y, detail=fine
        %offset: u32 = imul %index, 4
        store_ssbo %slope, 0, %offset";
    let in_rows = case(
        "compute",
        "local_size(4, 4, 1), derivative_group_linear",
        code,
    );
    let in_quads = case(
        "compute",
        "local_size(4, 4, 1), derivative_group_quads",
        code,
    );
    in_quads.assert_caught(|compiled| compiled.stages = in_rows.compile().unwrap().stages);
}

#[test]
fn a_workgroup_id_without_its_base() {
    let case = compute("%id: u32x3 = load_system_value which=workgroup_id\nstore_ssbo %id, 0, 0");
    let without_base = case.clone().with("dispatch_base=false").compile().unwrap();
    case.assert_caught(|compiled| compiled.stages = without_base.stages);
}

#[test]
fn push_constants_in_another_place() {
    compute("%value: u32 = load_push_constant 0\nstore_ssbo %value, 0, 0")
        .assert_caught(|compiled| compiled.layout.root_table.push_constants = 0x600);
}

#[test]
fn a_load_or_a_store_that_is_not_aligned() {
    let case =
        compute("%value: u32x2 = load_push_constant 0, align=8\nstore_ssbo %value, 0, 0, align=8");
    // The layout moves with the load, so that only its alignment is wrong.
    case.assert_caught(|compiled| {
        compiled.layout.root_table.push_constants += 2;
        edit_nth(&mut compiled.stages[0], 0, |load: &mut LdcNv| {
            load.base += 2
        });
    });
    case.assert_caught(|compiled| {
        edit_last(&mut compiled.stages[0], |store: &mut StoreGlobalNv| {
            store.base += 4
        })
    });
}

#[test]
fn a_clock_that_can_tear() {
    let case = compute(
        "%time: u32x2 = shader_clock scope=subgroup\nstore_ssbo %time, 0, 0\nstore_ssbo 1, 0, 8",
    );
    case.assert_caught(|compiled| {
        edit_nth(&mut compiled.stages[0], 0, |load: &mut LoadSysvalNv| {
            load.base = 0x50
        })
    });
}

#[test]
fn an_evaluation_header_without_the_coordinate() {
    let control = r#"
        entry tess_control "main" @main() [output_vertices(3)]
        fn @main() {
          store_ssbo 1, 0, 0
        }"#;
    let evaluation = "entry tess_eval \"main\" @main() [triangles]\nfn @main() {\n}";
    Case::parse(&[VERTEX, control, evaluation]).assert_caught(|compiled| {
        compiled.layout.stages[2].header = compiled.layout.stages[1].header.clone();
    });
}

#[test]
fn a_wrong_handle_or_bank_or_direction() {
    let case = Case::parse(&[SAMPLES_A_CUBE]);
    case.assert_caught(|compiled| {
        edit_last(&mut compiled.stages[0], |tex: &mut TexNv| {
            tex.bank_handle -= 4
        })
    });
    case.assert_caught(|compiled| compiled.layout.stages[0].set_banks[0].bank += 1);
    case.assert_caught(|compiled| {
        force(
            &mut compiled.stages[0],
            AluOp::FRcp,
            Scalar::F32,
            1f32.to_bits().into(),
        )
    });
}

#[test]
fn a_uniform_buffer_at_another_offset() {
    let code = "
        %block: u32 = vulkan_resource_index 0, kind=uniform, set=0, binding=0
        %value: u32x4 = load_ubo %block, 0, align=16
        store_ssbo %value, 0, 0";
    compute(code).assert_caught(|compiled| {
        edit_last(&mut compiled.stages[0], |load: &mut LdcxNv| load.base += 8)
    });
}

#[test]
fn a_robust_store_without_its_check() {
    let text = r#"
        struct $Data [block] {
          words: array<u32, stride=4> [offset=0]
        }
        var ssbo @data: $Data [set=0, binding=0]
        entry compute "main" @main() [local_size(1, 1, 1)]
        fn @main() {
          %words: ptr<ssbo, array<u32, stride=4>> = member @data, 0
          %first: ptr<ssbo, u32> = element %words, 0
          %far: ptr<ssbo, u32> = element %words, 1000
          store %first, 1
          store %far, 2
        }"#;
    Case::parse(&[text])
        .with("robustness.storage_buffers=true")
        .assert_caught(|compiled| force(&mut compiled.stages[0], AluOp::ULt, Scalar::Bool, 1));
}
