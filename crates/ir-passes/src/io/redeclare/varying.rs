//! What a variable between two stages must be like, and how two such demands combine.

use std::ops::Range;

use ir_builder::PassError;
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{IoFlags, IoSemantics, Location, Scalar, Type, Xfb};

use crate::io::Arraying;

/// How a fragment shader receives a varying. All that share a location must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Delivery {
    /// No fragment shader reads it.
    Open,
    Flat,
    PerVertex,
    /// With no sampling while it is read only through `interpolateAt`.
    Interpolated(Interpolation, Option<Sampling>),
}

impl Delivery {
    /// A declaration that serves both, if there is one. `interpolateAt` reaches the other places.
    pub(super) fn join(self, other: Self) -> Option<Self> {
        let rank = |sampling: &Option<Sampling>| match sampling {
            None => 0,
            Some(Sampling::Centroid) => 1,
            Some(Sampling::Sample) => 3,
            Some(_) => 2,
        };
        match (self, other) {
            (Self::Open, only) | (only, Self::Open) => Some(only),
            (Self::Interpolated(mode, a), Self::Interpolated(same, b)) if mode == same => {
                Some(Self::Interpolated(mode, std::cmp::max_by_key(a, b, rank)))
            }
            _ => (self == other).then_some(self),
        }
    }
}

/// What one of the two stages needs of a varying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Side {
    pub(super) arraying: Arraying,
    pub(super) flags: IoFlags,
}

impl Side {
    fn join(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let Some((a, b)) = a.zip(b) else {
            return a.or(b);
        };
        let permissions = IoFlags::MEDIUM_PRECISION;
        Some(Self {
            flags: (a.flags | b.flags).without(permissions) | (a.flags & b.flags),
            ..a
        })
    }
}

/// The same components of one or more consecutive slots.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Varying {
    pub(super) is_patch: bool,
    pub(super) slots: Range<u32>,
    pub(super) components: Range<u32>,
    pub(super) scalar: Scalar,
    pub(super) delivery: Delivery,
    /// It is declared `sample` although nothing is interpolated there, to keep sample shading.
    pub(super) forces_samples: bool,
    pub(super) is_matrix: bool,
    pub(super) stream: u8,
    /// Where its first component is captured.
    pub(super) xfb: Option<Xfb>,
    pub(super) output: Option<Side>,
    pub(super) input: Option<Side>,
}

impl Varying {
    /// The room that a value of type `ty` takes at `io`, if that is a generic or patch location.
    pub(super) fn at(io: IoSemantics, ty: Type) -> Option<Self> {
        let (Location::Generic(slot) | Location::Patch(slot)) = io.location else {
            return None;
        };
        let (slot, first) = (u32::from(slot), u32::from(io.component));
        Some(Self {
            is_patch: matches!(io.location, Location::Patch(_)),
            slots: slot..slot + u32::from(io.slots),
            components: first..first + ty.components() * IoSemantics::width(ty),
            scalar: ty.scalar()?,
            delivery: Delivery::Open,
            forces_samples: false,
            is_matrix: false,
            stream: io.stream,
            xfb: None,
            output: None,
            input: None,
        })
    }

    pub(super) fn location(&self) -> Location {
        let slot = self.slots.start as u16;
        if self.is_patch {
            Location::Patch(slot)
        } else {
            Location::Generic(slot)
        }
    }

    /// What it holds in each slot.
    pub(super) fn vector(&self) -> Type {
        let width = IoSemantics::width(self.scalar.into());
        Type::vector(self.scalar, self.components.len() as u32 / width)
    }

    /// Declares it with another type of the same width, to which its values are bitcast.
    pub(super) fn cast_to(&mut self, scalar: Scalar) {
        debug_assert_eq!(scalar.bits(), self.scalar.bits());
        if scalar == self.scalar {
            return;
        }
        self.scalar = scalar;
        // Every bit of a bitcast value counts.
        for side in [&mut self.output, &mut self.input].into_iter().flatten() {
            side.flags = side.flags.without(IoFlags::MEDIUM_PRECISION);
        }
    }

    pub(super) fn shares_slot(&self, other: &Self) -> bool {
        self.is_patch == other.is_patch && overlap(&self.slots, &other.slots)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.shares_slot(other) && overlap(&self.components, &other.components)
    }

    pub(super) fn conflict(&self, what: &str) -> PassError {
        let construct = format!("a varying at `{}` with two {what}", self.location());
        PassError::unsupported(construct, "give each its own location")
    }

    /// The smallest varying that holds both.
    pub(super) fn join(&self, other: &Self) -> Result<Self, PassError> {
        if self.scalar.bits() != other.scalar.bits() {
            return Err(self.conflict("widths"));
        }
        let delivery = self.delivery.join(other.delivery);
        let delivery = delivery.ok_or_else(|| self.conflict("kinds of interpolation"))?;
        // Only floats are interpolated, and only integers are sure to keep their bits.
        let wants_float = matches!(delivery, Delivery::Interpolated(..));
        let scalar = if self.scalar.is_float() == wants_float {
            self.scalar
        } else {
            other.scalar
        };
        let [first, second] = [self, other].map(|part| {
            let mut cast = part.clone();
            cast.cast_to(scalar);
            cast
        });
        let mut both = Self {
            slots: span(&self.slots, &other.slots),
            components: span(&self.components, &other.components),
            scalar,
            delivery,
            forces_samples: self.forces_samples || other.forces_samples,
            stream: self.stream.max(other.stream),
            output: Side::join(first.output, second.output),
            input: Side::join(first.input, second.input),
            ..self.clone()
        };
        both.xfb = match [self, other].map(|part| part.xfb.map(|xfb| both.capture_from(part, xfb)))
        {
            [Some(None), _] | [_, Some(None)] => return Err(self.conflict("captures")),
            [Some(a), Some(b)] if a != b => return Err(self.conflict("captures")),
            [a, b] => a.or(b).flatten(),
        };
        Ok(both)
    }

    /// Where this is captured, given where a part of it is.
    fn capture_from(&self, part: &Self, xfb: Xfb) -> Option<Xfb> {
        let before = (part.slots.start - self.slots.start) * self.components.len() as u32
            + (part.components.start - self.components.start);
        let bytes = before * self.scalar.bits().min(32) / 8;
        Some(Xfb {
            offset: xfb.offset.checked_sub(bytes.try_into().ok()?)?,
            ..xfb
        })
    }
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

fn span(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    a.start.min(b.start)..a.end.max(b.end)
}
