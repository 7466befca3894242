//! Arithmetic on slot offsets.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::{AluOp, IoAccess, IoForm, Op, Shader, Value};

/// Moves each constant offset into the access's location, which then has one slot.
///
/// Offsets become constant when loops are unrolled after lowering. An access past its slots is out
/// of bounds: a load is undefined, and a store goes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn fold_io_offsets(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "fold_io_offsets", IoForm::Semantic)?;
    Ok(rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        match fold_offset(b, access) {
            Some(folded) if folded == access => Rewrite::Keep,
            Some(folded) => {
                b.set_io_access(inst, folded);
                Rewrite::Changed
            }
            None => drop_out_of_bounds(b, access),
        }
    }))
}

/// `access` with any constant offset moved into its location, or `None` if that is out of bounds.
#[inline]
pub(super) fn fold_offset(b: &mut Builder<'_>, access: IoAccess) -> Option<IoAccess> {
    let Some(bits) = b.const_bits(access.offset) else {
        return Some(access);
    };
    let slot = bits as u32;
    if slot >= access.io.slots.into() {
        return None;
    }
    if access.io.slots == 1 {
        return Some(access);
    }
    direct_access(b, access, slot)
}

/// What becomes of the current instruction, which is `access` and is out of bounds.
pub(super) fn drop_out_of_bounds(b: &mut Builder<'_>, access: IoAccess) -> Rewrite {
    if access.is_store() {
        return Rewrite::Remove;
    }
    let ty = b.current_type();
    Rewrite::Value(b.undef(ty))
}

/// What `access` does when its offset is `slot`, if there is such a location.
pub(super) fn direct_access(
    b: &mut Builder<'_>,
    mut access: IoAccess,
    slot: u32,
) -> Option<IoAccess> {
    access.io.location = access.io.location.offset_by(slot)?;
    access.io.slots = 1;
    access.offset = b.imm_u32(0);
    Some(access)
}

/// `offset / stride`. If the offset is still the product that lowering made, that is its factor.
pub(crate) fn divide_by_stride(b: &mut Builder<'_>, offset: Value, stride: u32) -> Value {
    let constant = || b.const_u32(b.src(offset, 1));
    let multiplier = match b.op(offset) {
        Op::Alu(AluOp::IMul) => constant(),
        Op::Alu(AluOp::IShl) => constant().and_then(|count| 1u32.checked_shl(count)),
        _ => None,
    };
    if multiplier == Some(stride) {
        b.src(offset, 0)
    } else {
        b.udiv_imm(offset, stride)
    }
}
