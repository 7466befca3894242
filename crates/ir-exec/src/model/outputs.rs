//! The outputs of one vertex, patch, primitive or fragment.

use std::collections::BTreeMap;

use ir_core::{BuiltIn, Location, Scalar};

use crate::Word;

/// Thirty-two bits of input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Slot {
    /// Something that the executor saw happen. These come first, since they explain the rest.
    Fact(Fact),
    /// `copy` is the dual-source index of a colour, or the view of a per-view output.
    Io {
        location: Location,
        copy: u8,
        component: u8,
    },
    /// Transform feedback, at a multiple of four bytes in the vertex's record.
    Captured { buffer: u32, offset: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fact {
    Discarded,
    Vertices,
    Primitives,
    StartsStrip,
    Meshes(u8),
}

impl Slot {
    pub(crate) fn new(location: Location, component: u32) -> Self {
        Self::Io {
            location,
            copy: 0,
            component: component as u8,
        }
    }

    pub(crate) fn builtin(builtin: BuiltIn, component: u32) -> Self {
        Self::new(Location::BuiltIn(builtin), component)
    }

    pub(crate) fn location(self) -> Option<Location> {
        if let Self::Io { location, .. } = self {
            Some(location)
        } else {
            None
        }
    }

    /// Where the upper half of a 64-bit value is.
    fn next(mut self) -> Self {
        match &mut self {
            Self::Io { component, .. } => *component = component.wrapping_add(1),
            Self::Captured { offset, .. } => *offset = offset.wrapping_add(4),
            Self::Fact(_) => {}
        }
        self
    }
}

/// Where one scalar lies: in a slot, from bit `shift` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Field {
    pub(crate) slot: Slot,
    pub(crate) shift: u8,
}

impl Field {
    pub(crate) fn captured(buffer: u32, offset: u32) -> Self {
        Self {
            slot: Slot::Captured {
                buffer,
                offset: offset & !3,
            },
            shift: (offset % 4 * 8) as u8,
        }
    }
}

impl From<Slot> for Field {
    fn from(slot: Slot) -> Self {
        Self { slot, shift: 0 }
    }
}

/// What one vertex, patch, primitive or fragment hands on, as 32-bit components by API location.
///
/// A 16-bit value is in the low half of its component, a 64-bit one takes two, and a `bool` is 0
/// or 1. Whatever is not set is undefined.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    slots: BTreeMap<Slot, Word>,
    /// The type and the geometry stream of each value.
    fields: BTreeMap<Field, (Scalar, u8)>,
    ignored: Vec<Slot>,
    /// Whether varyings lie where only the next stage could find them.
    hides_varyings: bool,
}

impl Outputs {
    /// Sets one component.
    pub fn set(&mut self, location: Location, component: u32, word: Word) {
        use BuiltIn as B;
        let (location, scalar) = match location {
            Location::BuiltIn(B::PRIMITIVE_POINT_INDICES | B::PRIMITIVE_LINE_INDICES) => (
                Location::BuiltIn(B::PRIMITIVE_TRIANGLE_INDICES),
                Scalar::U32,
            ),
            Location::BuiltIn(
                B::POSITION
                | B::POINT_SIZE
                | B::FRAG_DEPTH
                | B::TESS_LEVEL_OUTER
                | B::TESS_LEVEL_INNER,
            ) => (location, Scalar::F32),
            Location::BuiltIn(_) => (location, Scalar::U32),
            _ => (location, Scalar::F32),
        };
        self.store(Slot::new(location, component).into(), scalar, 0, word);
    }

    /// Sets one component of the second source of dual-source blending.
    pub fn set_dual_source(&mut self, location: Location, component: u32, word: Word) {
        let slot = Slot::Io {
            location,
            copy: 1,
            component: component as u8,
        };
        self.store(slot.into(), Scalar::F32, 0, word);
    }

    /// Says that the pipeline's state drops this component, so that it is not compared.
    pub fn ignore(&mut self, location: Location, component: u32) {
        self.ignored.push(Slot::new(location, component));
    }

    /// Captures 32 bits for transform feedback, at a byte offset in this vertex's record.
    pub fn capture(&mut self, buffer: u32, offset: u32, word: Word) {
        self.store(Field::captured(buffer, offset), Scalar::U32, 0, word);
    }

    pub(crate) fn ignore_fact(&mut self, fact: Fact) {
        self.ignored.push(Slot::Fact(fact));
    }

    pub(crate) fn note(&mut self, fact: Fact, scalar: Scalar, word: Word) {
        self.store(Slot::Fact(fact).into(), scalar, 0, word);
    }

    pub(crate) fn store(&mut self, field: Field, scalar: Scalar, stream: u8, word: Word) {
        let bits = if scalar == Scalar::Bool {
            32
        } else {
            scalar.bits().min(32)
        };
        let slot = self.slots.entry(field.slot).or_default();
        *slot = slot.with_field(field.shift.into(), bits, word.field(0, scalar.bits()));
        if scalar.bits() == 64 {
            self.slots.insert(field.slot.next(), word.field(32, 32));
        }
        self.fields.insert(field, (scalar, stream));
    }

    pub(crate) fn load(&self, field: Field, scalar: Scalar) -> Word {
        let get = |slot| self.slots.get(&slot).copied().unwrap_or_default();
        let low = get(field.slot).field(field.shift.into(), scalar.bits().min(32));
        if scalar.bits() == 64 {
            low.with_field(32, 32, get(field.slot.next()))
        } else {
            low
        }
    }

    pub(crate) fn has(&self, slot: Slot) -> bool {
        self.slots.contains_key(&slot)
    }

    pub(crate) fn ignores(&self, slot: Slot) -> bool {
        let is_varying = matches!(
            slot.location(),
            Some(Location::Generic(_) | Location::Patch(_))
        );
        self.ignored.contains(&slot) || (self.hides_varyings && is_varying && !self.has(slot))
    }

    pub(crate) fn hide_varyings(&mut self) {
        self.hides_varyings = true;
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (Field, Scalar)> {
        self.fields
            .iter()
            .map(|(&field, &(scalar, _))| (field, scalar))
    }

    /// Leaves out of `fields` the values that `keep` refuses, given their slot and stream.
    pub(crate) fn show_only(&mut self, keep: impl Fn(Slot, u8) -> bool) {
        self.fields
            .retain(|field, &mut (_, stream)| keep(field.slot, stream));
    }
}
