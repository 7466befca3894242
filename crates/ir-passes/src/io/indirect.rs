//! Dynamic slot offsets, on hardware that addresses I/O by constants only.
//!
//! Inputs and outputs that are registers, or that an instruction names in an immediate, cannot be
//! indexed. On AMD, for example, only those that pass through memory can: the tessellation stages'
//! inputs, and the outputs of tessellation control and mesh shaders.
//!
//! ```text
//! load_input %i, io=generic4|slots2    =>    if %i < 1 { load_input 0, io=generic4 }
//!                                            else { load_input 0, io=generic5 }
//! ```

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, try_rewrite_each};
use ir_core::{IoAccess, IoForm, Shader, Values};

use super::offsets::direct_access;
use crate::growth::Growth;

/// Turns each access that `lowers` accepts and whose offset is dynamic into a tree of ifs, with a
/// direct access in each leaf. Any constant offset moves into its location.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_indirect_io(
    shader: &mut Shader,
    lowers: impl Fn(&IoAccess) -> bool,
) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_indirect_io", IoForm::Semantic)?;
    let growth = Growth::from(shader);
    try_rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Ok(Rewrite::Keep);
        };
        let slot_count = u32::from(access.io.slots);
        let possible_slots = match b.const_u32(access.offset) {
            Some(0) if slot_count == 1 => return Ok(Rewrite::Keep),
            // One that is out of bounds gets the last slot, as it would from the tree.
            Some(offset) => {
                let slot = offset.min(slot_count - 1);
                slot..slot + 1
            }
            None if slot_count == 1 || lowers(&access) => 0..slot_count,
            None => return Ok(Rewrite::Keep),
        };
        let result_type = (!access.is_store()).then(|| b.ty(inst));
        let mut leaf = |b: &mut Builder<'_>, slot| emit_direct(b, access, slot);
        let results = b.if_tree(
            access.offset,
            possible_slots,
            result_type.as_slice(),
            &mut leaf,
        );
        growth.check(b)?;
        Ok(results
            .first()
            .copied()
            .map_or(Rewrite::Remove, Rewrite::Value))
    })
}

/// Emits what the current instruction, `access`, does when its offset is `slot`. Returns what that
/// loads, as the results of a branch.
pub(super) fn emit_direct(b: &mut Builder<'_>, access: IoAccess, slot: u32) -> Values {
    let direct = direct_access(b, access, slot).expect("every slot in reach has a location");
    let result = b.emit_io(b.current_type(), direct);
    if access.is_store() {
        Values::new()
    } else {
        [result].into()
    }
}
