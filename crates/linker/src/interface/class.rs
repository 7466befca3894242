//! Which varyings may share a slot, and how many slots they need.

use ir_core::Scalar;
use ir_core::intrinsics::{Interpolation, Sampling};
use smallvec::SmallVec;

use super::{Interface, Rate, Varying};
use crate::PackingRules;

/// Varyings of one class may share a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Class {
    rate: Rate,
    scalar: Scalar,
    precision: Precision,
}

/// How many bits of a varying must arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    /// All that its type has.
    Full,
    /// Sixteen will do (`mediump`), so a mobile GPU gives it half the room.
    Medium,
}

impl Precision {
    /// The bits that arrive of a 32-bit value.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Full => 32,
            Self::Medium => 16,
        }
    }
}

impl Class {
    pub(crate) fn new(
        rate: Rate,
        scalar: Scalar,
        precision: Precision,
        rules: PackingRules,
    ) -> Self {
        let (mode, place) = (Interpolation::Perspective, Sampling::Pixel);
        let rate = match rate {
            Rate::Interpolated(own_mode, own_place) => Rate::Interpolated(
                if rules.mix_interpolation {
                    mode
                } else {
                    own_mode
                },
                if rules.mix_sampling { place } else { own_place },
            ),
            Rate::Flat if rules.mix_flat => Rate::Interpolated(mode, place),
            rate => rate,
        };
        let is_word = scalar.bits() == 32 || scalar.bits() < 32 && rules.mix_types;
        // A slot with one type has one precision too, and a bitcast would need every bit.
        let precision = if rules.mix_types {
            Precision::Full
        } else {
            precision
        };
        let can_be_bitcast = is_word && precision == Precision::Full;
        Self {
            rate,
            scalar: if can_be_bitcast { Scalar::U32 } else { scalar },
            precision,
        }
    }

    pub(crate) fn of(varying: &Varying, rules: PackingRules) -> Self {
        Self::new(varying.rate, varying.scalar, varying.precision(), rules)
    }

    /// The class that `varying` would have if it were not interpolated.
    pub(crate) fn flattened(varying: &Varying, rules: PackingRules) -> Self {
        Self::new(Rate::Flat, varying.scalar, varying.precision(), rules)
    }
}

/// How many components of each class there are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Census(SmallVec<[(Class, i32); 4]>);

impl Census {
    /// Of the varyings that may move.
    pub(crate) fn of(interface: &Interface, rules: PackingRules) -> Self {
        let mut census = Self::default();
        for (_, varying) in interface.movable() {
            census.add(Class::of(varying, rules), varying.width().into());
        }
        census
    }

    pub(crate) fn add(&mut self, class: Class, components: i32) {
        match self.0.iter_mut().find(|entry| entry.0 == class) {
            Some(entry) => entry.1 += components,
            None => self.0.push((class, components)),
        }
    }

    /// The slots that they take once packed.
    pub(crate) fn slots(&self) -> u32 {
        self.0
            .iter()
            .map(|entry| entry.1.unsigned_abs().div_ceil(4))
            .sum()
    }
}
