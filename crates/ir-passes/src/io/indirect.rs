//! Dynamic slot offsets, on hardware that addresses I/O by constants only.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, try_rewrite_each};
use ir_core::{IoAccess, IoForm, Shader, Type, Values};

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
        let (ty, slots) = (b.ty(inst), u32::from(access.io.slots));
        let reach = match b.const_u32(access.offset) {
            Some(0) if slots == 1 => return Ok(Rewrite::Keep),
            Some(slot) => slot.min(slots - 1)..slot.min(slots - 1) + 1,
            None if slots == 1 || lowers(&access) => 0..slots,
            None => return Ok(Rewrite::Keep),
        };
        let result = Some(ty).filter(|&ty| ty != Type::VOID);
        let mut leaf = |b: &mut Builder<'_>, slot| -> Values {
            let mut direct = access;
            direct.io.location = access
                .io
                .location
                .offset_by(slot)
                .unwrap_or(access.io.location);
            (direct.io.slots, direct.offset) = (1, b.imm_u32(0));
            let value = b.emit_io(ty, direct);
            result.map(|_| value).into_iter().collect()
        };
        let results = b.if_tree(access.offset, reach, result.as_slice(), &mut leaf);
        growth.check(b)?;
        Ok(results
            .first()
            .map_or(Rewrite::Remove, |&value| Rewrite::Value(value)))
    })
}
