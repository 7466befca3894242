//! The outputs of one vertex, patch, primitive or fragment.

use std::collections::BTreeMap;

use ir_core::{BuiltIn, Location, Scalar};

use crate::Word;
use crate::program::io_variable::canonical;

/// Thirty-two bits of input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Slot {
    /// These sort first, so that a wrong count is reported before the missing values that it causes.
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

/// Something that a shader did, which is compared as if it were an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fact {
    /// Whether the fragment was discarded.
    Discarded,
    /// How many vertices a geometry stream or a mesh has.
    Vertices,
    /// How many primitives a mesh has.
    Primitives,
    /// Whether an emitted vertex is the first of its strip.
    StartsStrip,
    /// How many mesh workgroups a task launches along this axis.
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
    /// The scalar at byte `offset` of a vertex's record in a transform-feedback buffer.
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
    /// The values that are reported and compared. A later stage can read the others too.
    fields: BTreeMap<Field, FieldType>,
    /// The slots that the pipeline's state drops.
    ignored: Vec<Slot>,
    /// The bits of other slots that it drops.
    ignored_bits: Vec<(Slot, u32)>,
    /// Whether a model keeps the varyings in its own memory, so that their absence here means nothing.
    hides_varyings: bool,
}

#[derive(Clone, Copy, Debug)]
struct FieldType {
    scalar: Scalar,
    /// The geometry stream that it belongs to.
    stream: u8,
}

impl Outputs {
    /// Sets one component.
    pub fn set(&mut self, location: Location, component: u32, word: Word) {
        use BuiltIn as B;
        let scalar = match location {
            Location::BuiltIn(
                B::POSITION
                | B::POINT_SIZE
                | B::FRAG_DEPTH
                | B::TESS_LEVEL_OUTER
                | B::TESS_LEVEL_INNER,
            ) => Scalar::F32,
            Location::BuiltIn(_) => Scalar::U32,
            _ => Scalar::F32,
        };
        let location = match location {
            Location::BuiltIn(builtin) => Location::BuiltIn(canonical(builtin)),
            _ => location,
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

    /// The same for the bits in `mask` of an integer component.
    pub fn ignore_bits(&mut self, location: Location, component: u32, mask: u32) {
        self.ignored_bits
            .push((Slot::new(location, component), mask));
    }

    /// The bits of `slot` that a comparison must leave out.
    pub(crate) fn ignored_bits(&self, slot: Slot) -> u64 {
        let masks = self
            .ignored_bits
            .iter()
            .filter(|&&(other, _)| other == slot);
        masks.fold(0, |all, &(_, mask)| all | u64::from(mask))
    }

    /// Captures 32 bits for transform feedback, at a byte offset in this vertex's record.
    pub fn capture(&mut self, buffer: u32, offset: u32, word: Word) {
        self.store(Field::captured(buffer, offset), Scalar::U32, 0, word);
    }

    pub(crate) fn ignore_fact(&mut self, fact: Fact) {
        self.ignored.push(Slot::Fact(fact));
    }

    pub(crate) fn set_fact(&mut self, fact: Fact, scalar: Scalar, word: Word) {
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
        self.fields.insert(field, FieldType { scalar, stream });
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

    /// Whether a comparison must leave `slot` out, although the other side has it.
    pub(crate) fn ignores(&self, slot: Slot) -> bool {
        let is_varying = slot.location().is_some_and(Location::is_varying);
        self.ignored.contains(&slot) || (self.hides_varyings && is_varying && !self.has(slot))
    }

    pub(crate) fn hide_varyings(&mut self) {
        self.hides_varyings = true;
    }

    /// The values to report and compare.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (Field, Scalar)> {
        self.fields.iter().map(|(&field, ty)| (field, ty.scalar))
    }

    /// Leaves out of `fields` the values that `keep` refuses, given their slot and stream.
    pub(crate) fn show_only(&mut self, keep: impl Fn(Slot, u8) -> bool) {
        self.fields.retain(|field, ty| keep(field.slot, ty.stream));
    }
}
