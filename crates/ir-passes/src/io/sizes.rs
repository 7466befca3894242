//! How much room a type takes as an input or output: in slots, and in a transform-feedback record.

use ir_core::{Shader, Type};

/// The 32-bit components of a slot.
pub(super) const SLOT_COMPONENTS: u32 = 4;

/// The most slots that one variable may take. Hardware has 32 for a whole interface.
pub(super) const MAX_VARIABLE_SLOTS: u32 = 1024;

/// Whether `ty` is a 64-bit vector that is too wide for one slot.
pub(super) fn spans_two_slots(ty: Type) -> bool {
    ty.is_vector() && ty.bits() == 64 && ty.components() > 2
}

/// The locations that a value of type `ty` takes, if that is known and within the limit.
pub(super) fn slot_count(shader: &Shader, ty: Type) -> Option<u32> {
    let within_limit = |count: u32| (count <= MAX_VARIABLE_SLOTS).then_some(count);
    if ty.is_scalar_or_vector() {
        return Some(if spans_two_slots(ty) { 2 } else { 1 });
    }
    if let Some(decl) = shader.as_struct(ty) {
        let mut sum = 0;
        for member in &decl.members {
            sum = within_limit(sum + slot_count(shader, member.ty)?)?;
        }
        // An empty struct counts too, so that the limit also bounds the time that counting takes.
        return Some(sum.max(1));
    }
    let count = shader.part_count(ty)?;
    let element_slots = slot_count(shader, shader.element_type(ty)?)?;
    within_limit(count.checked_mul(element_slots)?)
}

/// The bytes of a value in a transform-feedback record.
#[derive(Clone, Copy)]
pub(super) struct CapturedSize {
    pub(super) bytes: u32,
    pub(super) align: u32,
}

impl CapturedSize {
    pub(super) const EMPTY: Self = Self { bytes: 0, align: 1 };

    /// A record is packed tightly: each value is aligned only to its widest scalar.
    pub(super) fn of(shader: &Shader, ty: Type) -> Self {
        if let Some(decl) = shader.as_struct(ty) {
            let mut whole = Self::EMPTY;
            for member in &decl.members {
                let part = Self::of(shader, member.ty);
                whole.bytes = whole.bytes.next_multiple_of(part.align) + part.bytes;
                whole.align = whole.align.max(part.align);
            }
            whole.bytes = whole.bytes.next_multiple_of(whole.align);
            return whole;
        }
        if let Some(element_type) = shader.element_type(ty)
            && let Some(count) = shader.part_count(ty)
        {
            let element = Self::of(shader, element_type);
            return Self {
                bytes: element.bytes * count,
                align: element.align,
            };
        }
        let bytes = ty.bits().div_ceil(8);
        Self {
            bytes,
            align: bytes.max(1),
        }
    }
}
