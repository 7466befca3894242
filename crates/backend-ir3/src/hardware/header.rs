//! The header: a register that tells a thread which part of local memory is its own.
//!
//! Control and geometry shaders get one, and so does the stage before each. The fields are those of
//! `ir3_nir_lower_tess.c`.

use ir_core::Stage;

/// Some bits of the header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeaderField {
    pub(crate) shift: u32,
    bits: u32,
}

impl HeaderField {
    const PRIMITIVE: Self = Self::new(0, 6);
    const PRIMITIVE_IN_A650_CONTROL: Self = Self::new(16, 6);
    /// For the stage that writes local memory: its vertex's place in the primitive.
    pub(crate) const VERTEX: Self = Self::new(6, 5);
    /// A control or geometry shader's invocation id.
    pub(crate) const INVOCATION: Self = Self::new(11, 5);
    /// The number of the emit that a geometry thread is to keep.
    pub(crate) const THREAD: Self = Self::new(16, 10);

    const fn new(shift: u32, bits: u32) -> Self {
        Self { shift, bits }
    }

    /// The primitive's place in local memory, as `stage` finds it.
    pub(crate) fn primitive(stage: Stage, a650: bool) -> Self {
        if a650 && stage == Stage::TessControl {
            Self::PRIMITIVE_IN_A650_CONTROL
        } else {
            Self::PRIMITIVE
        }
    }

    /// Its largest value.
    pub(crate) fn mask(self) -> u32 {
        (1 << self.bits) - 1
    }
}
