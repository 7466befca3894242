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
    Unconstrained,
    Flat,
    /// Each vertex's value is read on its own.
    PerVertex,
    /// The sampling is `None` while it is read only at a given sample or offset.
    Interpolated(Interpolation, Option<Sampling>),
}

impl Delivery {
    /// A declaration that serves both, if there is one.
    pub(super) fn join(self, other: Self) -> Option<Self> {
        // One sampling is declared, and `interpolateAt` reaches the others. `sample` must stay, since
        // it causes sample shading. Of the rest, the centroid is the easier to ask for.
        let priority = |sampling: &Option<Sampling>| match sampling {
            None => 0,
            Some(Sampling::Centroid) => 1,
            Some(Sampling::Sample) => 3,
            Some(_) => 2,
        };
        match (self, other) {
            (Self::Unconstrained, only) | (only, Self::Unconstrained) => Some(only),
            (
                Self::Interpolated(mode, sampling),
                Self::Interpolated(other_mode, other_sampling),
            ) if mode == other_mode => {
                let sampling = std::cmp::max_by_key(sampling, other_sampling, priority);
                Some(Self::Interpolated(mode, sampling))
            }
            _ => (self == other).then_some(self),
        }
    }
}

/// What one of the two stages needs of a varying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct StageUse {
    pub(super) arraying: Arraying,
    pub(super) flags: IoFlags,
}

impl StageUse {
    fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (Some(first), Some(second)) = (first, second) else {
            return first.or(second);
        };
        // Medium precision is a permission, which both must give. Any other flag is a need.
        let needs = (first.flags | second.flags).without(IoFlags::MEDIUM_PRECISION);
        let shared = first.flags & second.flags;
        Some(Self {
            arraying: first.arraying,
            flags: needs | shared,
        })
    }
}

/// A variable between two stages: the same components of one or more consecutive slots.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Varying {
    pub(super) is_patch: bool,
    pub(super) slots: Range<u32>,
    /// In units of 32 bits.
    pub(super) components: Range<u32>,
    pub(super) scalar: Scalar,
    pub(super) delivery: Delivery,
    /// It is declared `sample` although nothing is interpolated there, to keep sample shading.
    pub(super) forces_samples: bool,
    /// Whether its slots are the columns of a matrix, and not the elements of an array.
    pub(super) is_matrix: bool,
    pub(super) stream: u8,
    /// Where its first component is captured.
    pub(super) xfb: Option<Xfb>,
    /// `None` if the producer does not touch it.
    pub(super) output: Option<StageUse>,
    /// `None` if the consumer does not read it.
    pub(super) input: Option<StageUse>,
}

impl Varying {
    /// The room that a value of type `ty` takes at `io`, if that is a generic or patch location.
    pub(super) fn at(io: IoSemantics, ty: Type) -> Option<Self> {
        let (Location::Generic(slot) | Location::Patch(slot)) = io.location else {
            return None;
        };
        let slot = u32::from(slot);
        let first = u32::from(io.component);
        Some(Self {
            is_patch: matches!(io.location, Location::Patch(_)),
            slots: slot..slot + u32::from(io.slots),
            components: first..first + ty.components() * IoSemantics::width(ty),
            scalar: ty.scalar()?,
            delivery: Delivery::Unconstrained,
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
        for stage_use in [&mut self.output, &mut self.input].into_iter().flatten() {
            stage_use.flags = stage_use.flags.without(IoFlags::MEDIUM_PRECISION);
        }
    }

    pub(super) fn shares_slot(&self, other: &Self) -> bool {
        self.is_patch == other.is_patch && overlap(&self.slots, &other.slots)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.shares_slot(other) && overlap(&self.components, &other.components)
    }

    fn conflict(&self, what: &str) -> PassError {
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
            output: StageUse::join(first.output, second.output),
            input: StageUse::join(first.input, second.input),
            xfb: None,
            ..self.clone()
        };
        for part in [self, other] {
            let Some(part_xfb) = part.xfb else { continue };
            let implied = both.capture_implied_by(part, part_xfb);
            if implied.is_none() || (both.xfb.is_some() && both.xfb != implied) {
                return Err(self.conflict("captures"));
            }
            both.xfb = implied;
        }
        Ok(both)
    }

    /// Where this must be captured, for its `part` to be captured at `xfb`. `None` if that would be
    /// before the start of the record.
    fn capture_implied_by(&self, part: &Self, xfb: Xfb) -> Option<Xfb> {
        let slots_before = part.slots.start - self.slots.start;
        let components_before = slots_before * self.components.len() as u32
            + (part.components.start - self.components.start);
        let component_bytes = self.scalar.bits().min(32) / 8;
        let bytes_before = u16::try_from(components_before * component_bytes).ok()?;
        let offset = xfb.offset.checked_sub(bytes_before)?;
        Some(Xfb { offset, ..xfb })
    }
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

fn span(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    a.start.min(b.start)..a.end.max(b.end)
}
