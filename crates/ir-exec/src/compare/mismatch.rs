//! Finding the scalars on which two runs disagree, and judging how much each matters.

use ir_core::Scalar;

use crate::draw::{Observed, Site};
use crate::inputs::seed::Role;
use crate::inputs::world::{Space, World};
use crate::model::outputs::{Fact, Field, Slot};
use crate::{Options, Word};

/// The magnitude below which the tolerance no longer shrinks with the value.
const TOLERANCE_FLOOR: f64 = 0.1;
/// The least tolerance for a 16-bit float: about four units in its last place.
const F16_TOLERANCE: f64 = 4e-3;
/// If legal rounding moves a float by some distance, the second pipeline may be this many times as
/// far off. A few nudged runs will rarely find the worst case.
const NUDGE_MARGIN: f64 = 8.0;

/// Where one scalar of a run's results is.
#[derive(Clone, Copy)]
pub(super) enum ResultAddress {
    Output(Site, Field),
    Memory(Space, u64),
}

impl ResultAddress {
    fn read(self, scalar: Scalar, run: &Observed, world: &mut World) -> Word {
        let word = match self {
            Self::Output(site, field) => match run.sites.get(&site) {
                Some(made) => made.outputs.load(field, scalar),
                None => Word::UNDEFINED,
            },
            Self::Memory(space, address) => {
                let initial = || match space {
                    Space::Payload => Word::UNDEFINED,
                    _ => world.initial(space, address, scalar, Role::Plain),
                };
                run.writes.read_over(space, address, scalar, initial)
            }
        };
        word.field(0, scalar.bits())
    }

    fn ignored_bits(self, run: &Observed) -> u64 {
        let Self::Output(site, field) = self else {
            return 0;
        };
        let made = run.sites.get(&site);
        made.map_or(0, |made| made.outputs.ignored_bits(field.slot))
    }

    /// Whether `value` here says only that nothing happened, or is whether a fragment was discarded.
    fn is_weak_evidence(self, value: Word) -> bool {
        match self {
            Self::Output(
                _,
                Field {
                    slot: Slot::Fact(fact),
                    ..
                },
            ) => fact == Fact::Discarded || value == Word::ZERO,
            _ => false,
        }
    }
}

/// A scalar on which the two pipelines disagree.
pub(super) struct Mismatch {
    pub(super) address: ResultAddress,
    pub(super) scalar: Scalar,
    pub(super) first: Word,
    pub(super) second: Word,
}

impl Mismatch {
    /// The same scalar in another run.
    pub(super) fn value_in(&self, run: &Observed, world: &mut World) -> Word {
        self.address.read(self.scalar, run, world)
    }

    /// Whether the first's float lies between the second's and `alternative`, which the second gives
    /// with other roundings.
    pub(super) fn is_straddled_by(&self, alternative: Word) -> bool {
        let finite = |word: Word| word.float(self.scalar).filter(|value| value.is_finite());
        let floats = self
            .scalar
            .is_float()
            .then(|| [self.first, self.second, alternative].map(finite));
        let Some([Some(first), Some(second), Some(alternative)]) = floats else {
            return false;
        };
        (second.min(alternative)..=second.max(alternative)).contains(&first)
    }

    /// Whether this scalar is too unstable to blame the second pipeline for, given that the first
    /// may also legally give `alternative`.
    pub(super) fn is_explained_by(&self, alternative: Word) -> bool {
        if alternative == self.first {
            return false;
        }
        if !self.scalar.is_float() {
            return true;
        }
        let finite = |word: Word| word.float(self.scalar).filter(|value| value.is_finite());
        let Some(alternative) = finite(alternative) else {
            return true;
        };
        match (self.first.float(self.scalar), finite(self.second)) {
            (Some(first), Some(second)) => {
                (second - first).abs() <= NUDGE_MARGIN * (alternative - first).abs()
            }
            _ => false,
        }
    }
}

/// The results of two runs, side by side.
#[derive(Default)]
pub(super) struct Comparison {
    pub(super) mismatches: Vec<Mismatch>,
    /// How many defined scalars were compared, apart from the weak ones.
    values: u64,
    /// How many were compared that are only weak evidence.
    weak_values: u64,
    /// Whether the first run has any result, defined or not, that is not weak.
    has_results: bool,
}

impl Comparison {
    /// Compares each output of `first`, and all memory that either run has written.
    pub(super) fn new(
        first: &Observed,
        second: &Observed,
        world: &mut World,
        options: &Options,
    ) -> Self {
        let mut comparison = Self::default();
        let mut add = |address: ResultAddress, scalar| {
            let first = address.read(scalar, first, world);
            let first = first.with_bits_of(Word::UNDEFINED, address.ignored_bits(second));
            let second = address.read(scalar, second, world);
            let is_weak = address.is_weak_evidence(first);
            comparison.has_results |= !is_weak;
            let agreement = agreement(scalar, first, second, options);
            if agreement == Agreement::Unconstrained {
                return;
            }
            if is_weak {
                comparison.weak_values += 1;
            } else {
                comparison.values += 1;
            }
            if agreement == Agreement::Differs {
                comparison.mismatches.push(Mismatch {
                    address,
                    scalar,
                    first,
                    second,
                });
            }
        };
        for (&site, made) in &first.sites {
            let counterpart = second.sites.get(&site);
            for (field, scalar) in made.outputs.fields() {
                if !counterpart.is_some_and(|made| made.outputs.ignores(field.slot)) {
                    add(ResultAddress::Output(site, field), scalar);
                }
            }
        }
        for (&(space, address), &scalar) in &first.writes.scalar_types {
            add(ResultAddress::Memory(space, address), scalar);
        }
        for (&(space, address), &scalar) in &second.writes.scalar_types {
            if !first.writes.scalar_types.contains_key(&(space, address)) {
                add(ResultAddress::Memory(space, address), scalar);
            }
        }
        comparison
    }

    /// How many scalars count as evidence. Weak ones alone count only for a shader that has nothing
    /// else to show, such as a depth-only fragment shader.
    pub(super) fn evidence(&self, declares_outputs: bool) -> u64 {
        if self.values == 0 && (self.has_results || declares_outputs) {
            return 0;
        }
        self.values + self.weak_values
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Agreement {
    Agrees,
    Differs,
    /// The expected value is undefined, or is not finite, so any other may stand for it.
    Unconstrained,
}

/// Whether `found` is a legal stand-in for `expected`.
pub(super) fn agreement(
    scalar: Scalar,
    expected: Word,
    found: Word,
    options: &Options,
) -> Agreement {
    let agrees = if scalar.is_float() {
        let is_binding = |value: &f64| options.exact || value.is_finite();
        let Some(expected_value) = expected.float(scalar).filter(is_binding) else {
            return Agreement::Unconstrained;
        };
        match found.float(scalar) {
            None => false,
            Some(value) if options.exact => {
                expected == found || (expected_value.is_nan() && value.is_nan())
            }
            Some(value) => {
                let magnitude = expected_value.abs().max(TOLERANCE_FLOOR);
                (expected_value - value).abs() <= tolerance(scalar, options) * magnitude
            }
        }
    } else {
        let defined_bits = !expected.undefined & scalar.mask();
        if defined_bits == 0 {
            return Agreement::Unconstrained;
        }
        let wrong_bits = found.undefined | (expected.bits ^ found.bits);
        wrong_bits & defined_bits == 0
    };
    if agrees {
        Agreement::Agrees
    } else {
        Agreement::Differs
    }
}

fn tolerance(scalar: Scalar, options: &Options) -> f64 {
    if scalar == Scalar::F16 {
        options.tolerance.max(F16_TOLERANCE)
    } else {
        options.tolerance
    }
}
