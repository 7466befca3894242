//! Arithmetic on slot offsets.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::{AluOp, IoAccess, IoForm, Op, Shader, Value};

/// Moves each constant offset into the access's location, which then has one slot.
///
/// An access past its slots is out of bounds: a load is undefined, and a store goes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn fold_io_offsets(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "fold_io_offsets", IoForm::Semantic)?;
    Ok(rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        match fold_offset(b, access) {
            Ok(folded) if folded == access => Rewrite::Keep,
            Ok(folded) => {
                b.set_io_access(inst, folded);
                Rewrite::Changed
            }
            Err(out_of_bounds) => out_of_bounds,
        }
    }))
}

/// The builder's own `access` with no constant offset, or else what becomes of it.
#[inline]
pub(super) fn fold_offset(b: &mut Builder<'_>, mut access: IoAccess) -> Result<IoAccess, Rewrite> {
    let Some(offset) = b.const_bits(access.offset).map(|bits| bits as u32) else {
        return Ok(access);
    };
    let io = &mut access.io;
    match io
        .location
        .offset_by(offset)
        .filter(|_| offset < io.slots.into())
    {
        Some(_) if io.slots == 1 => return Ok(access),
        Some(location) => (io.location, io.slots) = (location, 1),
        None if access.value.is_some() => return Err(Rewrite::Remove),
        None => {
            let ty = b.current_type();
            return Err(Rewrite::Value(b.undef(ty)));
        }
    }
    access.offset = b.imm_u32(0);
    Ok(access)
}

/// `offset / stride`, which undoes the product that lowering made if that is still there.
pub(crate) fn exact_quotient(b: &mut Builder<'_>, offset: Value, stride: u32) -> Value {
    let by = || b.const_u32(b.src(offset, 1));
    match b.op(offset) {
        Op::Alu(AluOp::IMul) if by() == Some(stride) => b.src(offset, 0),
        Op::Alu(AluOp::IShl) if by().and_then(|by| 1u32.checked_shl(by)) == Some(stride) => {
            b.src(offset, 0)
        }
        _ => b.udiv_imm(offset, stride),
    }
}
