//! What the hardware needs of a stage's code and layout, beyond right addresses.
//!
//! The numbers here are repeated from Mesa on purpose, so that a wrong one in the lowering shows.

use ir_backend::SampleShading;
use ir_core::intrinsics::{MemoryOp, WriteMask};
use ir_core::{AluOp, ExecModeKind, Inst, Op, Shader, Stage, Type};
use ir_exec::{Invocation, Stop};

use crate::intrinsics::LoadConstIr3;
use crate::layout::{InvocationOrder, Layout, NO_REGISTER, Preload, RegisterFile, StageLayout};

fn require(holds: bool, otherwise: &str) -> Result<(), Stop> {
    if holds {
        Ok(())
    } else {
        Err(Stop::fault(otherwise))
    }
}

pub(super) fn check(
    layout: &Layout,
    stage: &StageLayout,
    run: &dyn Invocation,
) -> Result<(), Stop> {
    check_constants(layout, stage)?;
    check_registers(stage)?;
    check_launch(layout, stage, run)?;
    if let Some(vpc) = &layout.vpc {
        let copies = vpc
            .entries
            .iter()
            .filter(|entry| entry.register != NO_REGISTER)
            .count();
        require(
            (1..=32).contains(&copies),
            "the varying store needs from 1 to 32 copies",
        )?;
    }
    let shader = run.shader();
    shader
        .all_insts()
        .try_for_each(|inst| check_instruction(shader, inst))
}

/// `ir3_compiler.c` has the budgets, and `ir3_alloc_driver_params` and `tu_lower_io` the offsets.
fn check_constants(layout: &Layout, stage: &StageLayout) -> Result<(), Stop> {
    let file = &stage.constants;
    let lengths = layout
        .stages
        .iter()
        .map(|stage| stage.constants.immediates.next_multiple_of(4));
    let most = if stage.stage == Stage::Compute {
        256
    } else {
        512
    };
    require(
        lengths.sum::<u32>() <= most,
        "the stages have more constants than the GPU, which hangs",
    )?;

    let parameters = file.driver_parameters;
    if stage.stage == Stage::Vertex && parameters.vec4s != 0 {
        require(
            (1..=0x3f).contains(&parameters.first),
            "an indirect draw cannot write the draw's parameters there",
        )?;
    }
    let ranges = file.ubo_ranges.iter().map(|range| range.section);
    let blocks = file.inline_blocks.iter().map(|block| block.section);
    let mut uploaded = [parameters, file.push_constants]
        .into_iter()
        .chain(ranges)
        .chain(blocks);
    require(
        uploaded.all(|section| section.vec4s == 0 || section.first % 4 == 0),
        "constants are uploaded to a place that is no multiple of four vec4s",
    )
}

fn check_registers(stage: &StageLayout) -> Result<(), Stop> {
    // In half registers, of which the shared ones take none.
    let mut taken = Vec::new();
    for input in &stage.inputs {
        let (file, halves) = match input.value {
            Preload::Face | Preload::SampleId => (RegisterFile::Half, 1),
            Preload::WorkgroupId => (RegisterFile::Shared, 0),
            _ => (RegisterFile::Full, 2),
        };
        require(
            input.file == file,
            "the hardware puts a value in another kind of register",
        )?;
        taken.extend(halves * input.register..halves * (input.register + input.value.components()));
    }
    taken.sort_unstable();
    require(
        taken.is_sorted_by(|one, next| one < next),
        "two values are put in one register",
    )?;

    // The stage before passes these on, and they are not delivered again.
    let chained: &[Preload] = match stage.stage {
        Stage::TessControl => &[Preload::Header, Preload::RelPatchId, Preload::PrimitiveId],
        Stage::Geometry => &[Preload::Header, Preload::PrimitiveId],
        _ => return Ok(()),
    };
    require(
        stage
            .inputs
            .iter()
            .all(|input| chained.get(input.register as usize) == Some(&input.value)),
        "a chained stage expects a value where the stage before does not leave it",
    )
}

fn check_launch(layout: &Layout, stage: &StageLayout, run: &dyn Invocation) -> Result<(), Stop> {
    if let Some(fragment) = &stage.fragment {
        let is_turned_on = layout.sample_shading == SampleShading::Dynamic
            && run.draw_state().forces_sample_shading;
        require(
            fragment.state.per_sample || is_turned_on || !run.draw_state().forces_sample_shading,
            "the fragment shader does not run for each sample",
        )?;
        require(
            fragment.prefetches.len() <= 4,
            "there are more than four prefetches",
        )?;
    }
    if let Some(compute) = stage.compute
        && run.shader().entry_points[0]
            .mode(ExecModeKind::DERIVATIVE_GROUP_QUADS)
            .is_some()
    {
        require(
            compute.order == InvocationOrder::Tiled,
            "four lanes are no square unless the order is tiled",
        )?;
    }
    Ok(())
}

fn check_instruction(shader: &Shader, inst: Inst) -> Result<(), Stop> {
    let ty = shader.ty(inst);
    if shader.op(inst) == Op::Alu(AluOp::IMul) {
        return require(ty.bits() <= 16, "there is no product of more than 24 bits");
    }
    if let Some(LoadConstIr3 { offset, base }) = shader.intrinsic(inst) {
        let is_encodable = base < 512 || shader.is_constant(offset);
        return require(
            is_encodable && ty.bits() == 32,
            "a read of the constant file cannot be encoded",
        );
    }
    let (moved, mask): (Type, _) = match shader.intrinsic_of(inst) {
        Some(MemoryOp::LoadGlobal(_) | MemoryOp::LoadShared(_) | MemoryOp::LoadScratch(_)) => {
            (ty, WriteMask::ALL)
        }
        Some(MemoryOp::StoreGlobal(store)) => (shader.ty(store.value), store.mask),
        Some(MemoryOp::StoreShared(store)) => (shader.ty(store.value), store.mask),
        Some(MemoryOp::StoreScratch(store)) => (shader.ty(store.value), store.mask),
        _ => return Ok(()),
    };
    let is_whole = (0..moved.components()).all(|component| mask.contains(component));
    require(
        is_whole && moved.bits() <= 32 && moved.components() <= 4,
        "memory has no access of this size",
    )
}
