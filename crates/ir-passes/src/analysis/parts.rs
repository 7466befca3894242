//! The parts of composite types: how many there are, and which one a deref picks.

use ir_core::{Shader, Type, TypeKind, Value};

/// The part that a member or element deref picks, if its index is a constant and in range.
pub(crate) fn known_index(shader: &Shader, step: Value) -> Option<u32> {
    let index = shader.step_index(step)?;
    let whole = shader.pointee(shader.src(step, 0))?;
    let count = shader.part_count(whole)?;
    (index < count).then_some(index)
}

/// Whether `ty` has at most `limit` leaves. A leaf is any part that is neither a struct with
/// members nor an array of known length.
///
/// Counting stops at `limit`, so a few types that nest to a vast size are answered quickly.
pub(crate) fn leaf_count_is_within(shader: &Shader, ty: Type, limit: u32) -> bool {
    subtract_leaves(shader, ty, limit).is_some()
}

/// `allowance` less the leaves of `ty`, unless there are more leaves than that.
fn subtract_leaves(shader: &Shader, ty: Type, allowance: u32) -> Option<u32> {
    match (shader.kind(ty), shader.part_count(ty)) {
        (TypeKind::Array(array), Some(length)) => {
            let per_element = allowance - subtract_leaves(shader, array.element, allowance)?;
            allowance.checked_sub(per_element.checked_mul(length)?)
        }
        (TypeKind::Struct(handle), Some(1..)) => {
            let mut left = allowance;
            for member in &shader[handle].members {
                left = subtract_leaves(shader, member.ty, left)?;
            }
            Some(left)
        }
        _ => allowance.checked_sub(1),
    }
}
