//! What passes do to keep source-level debug information true.
//!
//! The shader's own editing methods do most of it: see [`DebugRecord`]. What is here is for the
//! edits that mean more than they can see. None of it reads or writes the code, and all of it
//! returns at once for a shader without debug information.

mod inlining;
mod salvage;
mod variables;

use ir_core::{DebugRecord, Described, Inst, Label, Shader, Value};

pub(crate) use inlining::mark_inlined;
pub use salvage::salvage_debug_values;
pub(crate) use variables::{Declarations, declare_as_local};

/// Adds, before `to`, a copy of each record before `from`. `stand_in` gives the value that stands
/// for another there, if that differs.
#[inline]
pub(crate) fn repeat_records(
    shader: &mut Shader,
    from: Inst,
    to: Inst,
    stand_in: impl Fn(&Shader, Value) -> Option<Value>,
) {
    if !shader.has_debug_info() {
        return;
    }
    let records: Vec<DebugRecord> = shader.debug_records(from).cloned().collect();
    for mut record in records {
        for described in &mut record.values {
            let value = shader.described_value(*described);
            let value = value.map(|value| stand_in(shader, value).unwrap_or(value));
            *described = value.map_or(Described::GONE, |value| shader.describe(value));
        }
        shader.add_debug_record(to, record);
    }
}

/// Repeats the records before `following`, which follows `end`, before a `jump` to that end.
#[inline]
pub(crate) fn repeat_records_before_jump(
    shader: &mut Shader,
    following: Inst,
    end: Label,
    jump: Inst,
) {
    repeat_records(shader, following, jump, |shader, value| {
        let position = shader
            .params(end)
            .iter()
            .position(|&param| param == value)?;
        Some(shader.src(jump, position))
    });
}
