//! Which varyings may share a slot, and how many slots they need.

use ir_core::Scalar;
use ir_core::intrinsics::{Interpolation, Sampling};
use smallvec::SmallVec;

use super::{Interface, Rate, SLOT_COMPONENTS, Varying};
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
    /// Whatever `rules` let share a slot is mapped to one representative, so that it compares equal.
    pub(crate) fn new(
        rate: Rate,
        scalar: Scalar,
        precision: Precision,
        rules: PackingRules,
    ) -> Self {
        let rate = match rate {
            Rate::Interpolated(mut mode, mut sampling) => {
                if rules.mix_interpolation {
                    mode = Interpolation::Perspective;
                }
                if rules.mix_sampling {
                    sampling = Sampling::Pixel;
                }
                Rate::Interpolated(mode, sampling)
            }
            Rate::Flat if rules.mix_flat => {
                Rate::Interpolated(Interpolation::Perspective, Sampling::Pixel)
            }
            rate => rate,
        };
        // A slot with one type has one precision too.
        let precision = if rules.mix_types {
            Precision::Full
        } else {
            precision
        };
        // Values of different types can share a slot as `u32`, if every bit of them arrives.
        let fits_word = scalar.bits() == 32 || (scalar.bits() < 32 && rules.mix_types);
        let can_be_bitcast = fits_word && precision == Precision::Full;
        let scalar = if can_be_bitcast { Scalar::U32 } else { scalar };
        Self {
            rate,
            scalar,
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

/// How many components of each class there are. Steps use it to predict what a change would save.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlotUsage {
    components: SmallVec<[(Class, u32); 4]>,
}

impl SlotUsage {
    /// The usage of the varyings that may move.
    pub(crate) fn of(interface: &Interface, rules: PackingRules) -> Self {
        let mut usage = Self::default();
        for (_, varying) in interface.movable() {
            usage.add(Class::of(varying, rules), varying.width().into());
        }
        usage
    }

    pub(crate) fn add(&mut self, class: Class, components: u32) {
        match self.count_of(class) {
            Some(count) => *count += components,
            None => self.components.push((class, components)),
        }
    }

    pub(crate) fn remove(&mut self, class: Class, components: u32) {
        let count = self
            .count_of(class)
            .expect("only what was counted is removed");
        *count -= components;
    }

    /// The slots that they take once packed.
    pub(crate) fn slots(&self) -> u32 {
        let counts = self.components.iter().map(|&(_, count)| count);
        counts.map(|count| count.div_ceil(SLOT_COMPONENTS)).sum()
    }

    fn count_of(&mut self, class: Class) -> Option<&mut u32> {
        let (_, count) = self
            .components
            .iter_mut()
            .find(|(known, _)| *known == class)?;
        Some(count)
    }
}
