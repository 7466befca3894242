//! Compares what two runs left in one resource. An *element* is a pixel, or one number of a buffer.

use super::Options;
use crate::plan::fields::Field;
use crate::plan::resource::Resource;

/// B may be this many times further from A than nudging A's inputs took A from itself.
const NOISE_FACTOR: f64 = 8.0;

/// One resource before and after a run of A.
pub(crate) struct Reference<'a> {
    pub(crate) resource: &'a Resource,
    pub(crate) before: &'a [u8],
    pub(crate) after: &'a [u8],
}

fn value(field: &Field, bytes: &[u8]) -> f64 {
    field.number.read(&bytes[field.offset as usize..])
}

fn same_bits(field: &Field, left: &[u8], right: &[u8]) -> bool {
    let range = field.offset as usize..field.end() as usize;
    left[range.clone()] == right[range]
}

impl Reference<'_> {
    fn elements(&self) -> impl Iterator<Item = &[Field]> {
        self.resource.fields.chunks(self.resource.lanes())
    }

    /// How many elements A wrote, leaving out those with a NaN or an infinity.
    pub(crate) fn written(&self) -> usize {
        if self.before == self.after {
            return 0;
        }
        let changed = |element: &&[Field]| {
            element
                .iter()
                .any(|field| !same_bits(field, self.before, self.after))
        };
        let finite = |element: &&[Field]| {
            element
                .iter()
                .all(|field| value(field, self.after).is_finite())
        };
        self.elements().filter(changed).filter(finite).count()
    }

    /// The median size of the floats that A wrote. A result far below it has usually lost its
    /// leading digits in a subtraction, so the tolerance does not shrink with it.
    fn typical_size(&self) -> f64 {
        let written = (self.resource.fields.iter()).filter(|field| {
            !field.number.is_integer() && !same_bits(field, self.before, self.after)
        });
        let mut sizes: Vec<f64> = written
            .map(|field| value(field, self.after).abs())
            .filter(|size| size.is_finite())
            .collect();
        sizes.sort_unstable_by(f64::total_cmp);
        sizes
            .get(sizes.len() / 2)
            .map_or(0.0, |median| median.min(1.0))
    }

    /// The elements in which `other` differs by more than the tolerance, and by more than the
    /// `nudged` runs of A explain.
    pub(crate) fn differences(
        &self,
        other: &[u8],
        nudged: &[&[u8]],
        options: &Options,
    ) -> Vec<usize> {
        if self.after == other {
            return Vec::new();
        }
        let floor = self.typical_size();
        let differs = |field: &Field| {
            if same_bits(field, self.after, other) {
                return false;
            }
            if options.exact {
                return true;
            }
            if field.number.is_integer() {
                // An integer that a nudge changes comes from a rounded float, and may differ.
                return nudged.iter().all(|run| same_bits(field, self.after, run));
            }
            let a = value(field, self.after);
            let b = value(field, other);
            // Vulkan lets a compiler assume that there is no NaN or infinity, so B is free where A has one.
            if !a.is_finite() {
                return false;
            }
            let allowed = options.tolerance * a.abs().max(floor) + field.number.rounding(a);
            b.is_nan() || (a - b).abs() > allowed + NOISE_FACTOR * self.noise(field, nudged)
        };
        let wrong = self
            .elements()
            .enumerate()
            .filter(|(_, element)| element.iter().any(differs));
        wrong.map(|(index, _)| index).collect()
    }

    /// The furthest that a nudge of the inputs moved this field.
    fn noise(&self, field: &Field, nudged: &[&[u8]]) -> f64 {
        nudged
            .iter()
            .map(|run| (value(field, run) - value(field, self.after)).abs())
            .fold(0.0, f64::max)
    }

    pub(crate) fn values(&self, element: usize, bytes: &[u8]) -> Vec<f32> {
        let lanes = self.resource.lanes();
        self.resource.fields[element * lanes..][..lanes]
            .iter()
            .map(|field| value(field, bytes) as f32)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Number;
    use crate::plan::fields::Role;
    use crate::plan::resource::Shape;

    const OPTIONS: Options = Options {
        seeds: 1,
        tolerance: 1e-4,
        outliers: 0.0,
        exact: false,
        against_executor: false,
    };

    fn bytes(values: [f32; 3]) -> Vec<u8> {
        values.into_iter().flat_map(f32::to_le_bytes).collect()
    }

    fn with_reference(after: [f32; 3], check: impl Fn(&Reference)) {
        let fields = [0, 4, 8]
            .map(|offset| Field {
                offset,
                number: Number::Float(4),
                role: Role::Scalar,
            })
            .into();
        let resource = Resource {
            name: String::new(),
            shape: Shape::Buffer,
            size: 12,
            fields,
            observed: true,
        };
        check(&Reference {
            resource: &resource,
            before: &bytes([9.0; 3]),
            after: &bytes(after),
        });
    }

    #[test]
    fn only_finite_changes_are_evidence() {
        with_reference([9.0, f32::NAN, 1.0], |a| assert_eq!(a.written(), 1));
    }

    #[test]
    fn rounding_passes_unless_exact() {
        with_reference([1.0; 3], |a| {
            let b = bytes([1.000_001, 1.01, 1.0]);
            assert_eq!(a.differences(&b, &[], &OPTIONS), [1]);
            assert_eq!(
                a.differences(
                    &b,
                    &[],
                    &Options {
                        exact: true,
                        ..OPTIONS
                    }
                ),
                [0, 1]
            );
        });
    }

    #[test]
    fn b_may_lose_a_nan_but_not_gain_one() {
        with_reference([f32::NAN, 1.0, 1.0], |a| {
            assert_eq!(
                a.differences(&bytes([0.0, f32::NAN, f32::INFINITY]), &[], &OPTIONS),
                [1, 2]
            );
        });
    }

    #[test]
    fn noise_excuses_only_the_element_that_has_it() {
        with_reference([1.0; 3], |a| {
            assert_eq!(
                a.differences(
                    &bytes([1.1, 1.1, 1.0]),
                    &[&bytes([1.05, 1.0, 1.0])],
                    &OPTIONS
                ),
                [1]
            );
        });
    }
}
