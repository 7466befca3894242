//! The outputs of one vertex, patch, primitive or fragment.

use std::collections::BTreeMap;

use ir_core::{Location, Scalar};

use crate::Word;

/// One 32-bit component of an input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot {
    pub(crate) location: Location,
    /// The dual-source index of a colour, or the view of a per-view output.
    pub(crate) copy: u8,
    pub(crate) component: u8,
}

impl Slot {
    pub(crate) fn new(location: Location, component: u32) -> Self {
        Self { location, copy: 0, component: component as u8 }
    }
}

/// What one vertex, patch, primitive or fragment hands on, as 32-bit components by API location.
///
/// A 16-bit value is in the low half of its component, a 64-bit one takes two, and a `bool` is 0
/// or 1. Whatever is not set is undefined.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    pub(crate) slots: BTreeMap<Slot, Word>,
    /// The type of each value that a shader stored, by its slot and its first bit there.
    pub(crate) types: BTreeMap<(Slot, u8), Scalar>,
    /// Transform feedback, by buffer and byte offset in the vertex's record.
    pub(crate) captured: BTreeMap<(u32, u32), (Word, Scalar)>,
    pub(crate) ignored: Vec<Slot>,
}

impl Outputs {
    /// Sets one component.
    pub fn set(&mut self, location: Location, component: u32, word: Word) {
        self.slots.insert(Slot::new(location, component), word.field(0, 32));
    }

    /// Sets one component of the second source of dual-source blending.
    pub fn set_dual_source(&mut self, location: Location, component: u32, word: Word) {
        self.slots.insert(Slot { copy: 1, ..Slot::new(location, component) }, word.field(0, 32));
    }

    /// Says that the pipeline's state drops this component, so that it is not compared.
    pub fn ignore(&mut self, location: Location, component: u32) {
        self.ignored.push(Slot::new(location, component));
    }

    /// Captures 32 bits for transform feedback, at a byte offset in this vertex's record.
    pub fn capture(&mut self, buffer: u32, offset: u32, word: Word) {
        self.captured.insert((buffer, offset), (word.field(0, 32), Scalar::U32));
    }
}
