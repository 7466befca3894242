//! Builds the operations that the hardware lacks from shared ones, before any I/O is laid out.

use ir_backend::StageFacts;
use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    Access, Align, Elect, LoadGlobal, LoadSystemValue, ReadFirst, Reduce, ShaderClock,
};
use ir_core::{BuiltIn, Inst, IoKind, Location, Shader, Type, Value, Values};
use ir_passes::target::{SubgroupLowering, lower_subgroups};

use super::atomics;
use crate::Key;
use crate::hardware::DWORD_BYTES;
use crate::hardware::instructions::{LOWERED_SUBGROUP_OPS, has_reduction};

pub(crate) fn lower_lacking_operations(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &Key,
) -> Result<Progress, PassError> {
    let mut lacks_reduction = false;
    let mut progress = rewrite_each(shader, |b, inst| {
        if let Some(reduce) = b.intrinsic::<Reduce>(inst) {
            let is_whole = reduce.cluster >= facts.subgroup_size;
            let cluster = if is_whole { 0 } else { reduce.cluster };
            let reduce = Reduce { cluster, ..reduce };
            lacks_reduction |= !has_reduction(reduce, b.ty(inst));
            b.set_intrinsic(inst, reduce);
            Rewrite::Keep
        } else if key.view_mask == 0 && loads(b, inst, BuiltIn::VIEW_INDEX) {
            // Only multiview fills the register.
            let ty = b.current_type();
            Rewrite::Value(b.zero(ty))
        } else if key.view_mask != 0 && loads(b, inst, BuiltIn::LAYER) {
            // Each view is drawn to the layer with its number, which no varying says.
            let ty = b.current_type();
            Rewrite::Value(b.system_value(ty, BuiltIn::VIEW_INDEX))
        } else if b.is::<ShaderClock>(inst) {
            let halves = read_clock(b, key.clock_address);
            Rewrite::Value(b.bitcast(halves, b.current_type()))
        } else {
            atomics::lower(b, inst)
        }
    });
    if lacks_reduction {
        let lowering = LOWERED_SUBGROUP_OPS.with(SubgroupLowering::REDUCE);
        progress |= lower_subgroups(shader, facts.subgroup_size, lowering)?;
    }
    Ok(progress)
}

/// Whether `inst` reads `built_in`, as a system value or as a flat input.
fn loads(shader: &Shader, inst: Inst, built_in: BuiltIn) -> bool {
    if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
        return which == built_in;
    }
    shader.io_access(inst).is_some_and(|access| {
        access.kind == IoKind::Input && access.io.location == Location::BuiltIn(built_in)
    })
}

/// The clock is a counter that is mapped into memory. One lane reads its low half, which latches the
/// high one, and then that (`lower_shader_clock` in `ir3_nir.c`).
fn read_clock(b: &mut Builder<'_>, address: u64) -> Value {
    let is_reader = b.emit(Type::BOOL, Elect {});
    let load_halves = |b: &mut Builder<'_>| {
        let load_half = |offset: u32| {
            let load = LoadGlobal {
                address: b.imm_int(Type::U64, address.wrapping_add(offset.into()) as i64),
                align: Align::bytes(DWORD_BYTES),
                access: Access::VOLATILE,
            };
            b.emit(Type::U32, load)
        };
        [0, DWORD_BYTES].into_iter().map(load_half).collect()
    };
    let zeros = |b: &mut Builder<'_>| [b.imm_u32(0); 2].into_iter().collect();
    let halves = b.if_else(is_reader, &[Type::U32; 2], load_halves, zeros);
    let shared: Values = halves
        .iter()
        .map(|&value| b.emit(Type::U32, ReadFirst { value }))
        .collect();
    b.vector(&shared)
}
