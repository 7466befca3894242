//! One form for both sides' listings, so that the same rules read and count both.
//!
//! Code is a flat list of operations, whose sources are lists of lanes. Constants, moves and the
//! building of vectors leave no operation: a lane names the result that it came from.

mod lowered;
mod nir;

use ir_core::Stage;

pub(super) use self::nir::stage_of_nir;

/// Sums are followed through no more operations than this, which keeps the walk linear.
const DEEPEST_SUM: u32 = 12;

/// Operations that only regroup bits, or carry a value across control flow. On the other side the
/// same work is a `bitcast`, a `construct` or an argument of a jump.
const MOVES: [&str; 19] = [
    "bitcast",
    "extract",
    "phi",
    "decl_reg",
    "load_reg",
    "store_reg",
    "pack_64_2x32",
    "pack_64_2x32_split",
    "pack_64_4x16",
    "unpack_64_2x32",
    "unpack_64_2x32_split_x",
    "unpack_64_2x32_split_y",
    "unpack_64_4x16",
    "pack_32_2x16",
    "pack_32_2x16_split",
    "unpack_32_2x16",
    "unpack_32_2x16_split_x",
    "unpack_32_2x16_split_y",
    "control",
];

/// One component of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    Undefined,
    Constant(u64),
    /// A component of the result of the operation at this position.
    Result {
        position: usize,
        component: u32,
    },
}

/// One operation.
#[derive(Debug)]
pub(super) struct Operation<'t> {
    pub(super) position: usize,
    /// `control` stands for every `if`, loop and jump.
    pub(super) name: &'t str,
    /// The components of its result; 0 if it has none.
    pub(super) components: u32,
    /// Whether its result has 16-bit components.
    pub(super) is_half: bool,
    /// Whether it is arithmetic, which is done once for each component.
    is_arithmetic: bool,
    pub(super) sources: Vec<Vec<Lane>>,
    /// The name of each of the last sources, if they are optional.
    optional_names: Vec<&'t str>,
    /// The line after the name.
    text: &'t str,
}

/// One stage's code.
#[derive(Debug)]
pub(super) struct Code<'t> {
    pub(super) stage: Stage,
    pub(super) operations: Vec<Operation<'t>>,
}

/// An integer, as a constant plus multiples of other values.
#[derive(Debug, Default)]
pub(super) struct Sum {
    pub(super) constant: u32,
    /// Each value, with its factor.
    pub(super) terms: Vec<(Lane, u32)>,
}

impl Sum {
    /// The largest power of two that divides all but the constant. `None` if there is only that.
    pub(super) fn stride(&self) -> Option<u32> {
        let factors = self.terms.iter().map(|&(_, factor)| factor);
        factors
            .map(|factor| 1 << factor.trailing_zeros().min(u32::BITS - 1))
            .min()
    }
}

impl Operation<'_> {
    /// How many operations this counts as.
    pub(super) fn cost(&self) -> u64 {
        if MOVES.contains(&self.name) {
            0
        } else if self.is_arithmetic {
            self.components.into()
        } else {
            1
        }
    }

    /// The text of an index. Lowered IR leaves out those that have their default.
    pub(super) fn index(&self, name: &str) -> Option<&str> {
        let mut words = self.text.split([' ', ',', '(', ')']);
        words.find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }

    /// An index that is a number; 0 if it is left out.
    pub(super) fn number(&self, name: &str) -> u32 {
        let parsed = self.index(name).and_then(|text| text.parse::<i64>().ok());
        parsed.unwrap_or(0) as u32
    }

    /// Whether an index that is a set of flags has `flag`.
    pub(super) fn has_flag(&self, name: &str, flag: &str) -> bool {
        self.index(name)
            .is_some_and(|flags| flags.split('|').any(|one| one == flag))
    }

    /// Whether the line has this word, as NIR's I/O semantics have `dualsrc`.
    pub(super) fn has_word(&self, word: &str) -> bool {
        self.text.split([' ', ',', '(', ')']).any(|one| one == word)
    }

    /// The first lane of a source.
    pub(super) fn scalar(&self, source: usize) -> Lane {
        let lanes = self.sources.get(source);
        lanes
            .and_then(|lanes| lanes.first().copied())
            .unwrap_or(Lane::Undefined)
    }

    /// An optional source of lowered IR; empty if it is not there.
    pub(super) fn optional(&self, name: &str) -> &[Lane] {
        let first = self.sources.len() - self.optional_names.len();
        let found = self.optional_names.iter().position(|&one| one == name);
        found.map_or(&[], |position| &self.sources[first + position])
    }

    /// Each component of its result, with its number.
    pub(super) fn results(&self) -> impl Iterator<Item = (Lane, u32)> + use<> {
        let position = self.position;
        (0..self.components).map(move |component| {
            (
                Lane::Result {
                    position,
                    component,
                },
                component,
            )
        })
    }

    /// The lane of each source that arithmetic takes for one component of its result.
    pub(super) fn operands(&self, component: u32) -> Vec<Lane> {
        let pick = |lanes: &Vec<Lane>| lanes.get(component as usize).or(lanes.first()).copied();
        self.sources.iter().filter_map(pick).collect()
    }
}

impl<'t> Code<'t> {
    /// Adds an operation, and gives the lanes of its result.
    fn push(&mut self, operation: Operation<'t>) -> Vec<Lane> {
        assert_eq!(operation.position, self.operations.len());
        let lanes = operation.results().map(|(lane, _)| lane).collect();
        self.operations.push(operation);
        lanes
    }

    /// The operation that a lane comes from, and which of its components it is.
    pub(super) fn definition(&self, lane: Lane) -> Option<(&Operation<'t>, u32)> {
        match lane {
            Lane::Result {
                position,
                component,
            } => Some((&self.operations[position], component)),
            Lane::Undefined | Lane::Constant(_) => None,
        }
    }

    /// Takes an address apart. Compilers differ in how they group a sum, but not in its constant part.
    pub(super) fn sum(&self, lane: Lane) -> Sum {
        let mut sum = Sum::default();
        self.add_to(&mut sum, lane, 1, DEEPEST_SUM);
        sum
    }

    fn add_to(&self, sum: &mut Sum, lane: Lane, factor: u32, depth: u32) {
        if let Lane::Constant(value) = lane {
            sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(value as u32));
            return;
        }
        let Some((operation, component)) = self.definition(lane).filter(|_| depth > 0) else {
            sum.terms.push((lane, factor));
            return;
        };
        let depth = depth - 1;
        match (operation.name, &operation.operands(component)[..]) {
            ("iadd" | "iadd3", operands) => {
                for &operand in operands {
                    self.add_to(sum, operand, factor, depth);
                }
            }
            ("isub", &[left, right]) => {
                self.add_to(sum, left, factor, depth);
                self.add_to(sum, right, factor.wrapping_neg(), depth);
            }
            ("ishl", &[value, Lane::Constant(shift)]) => {
                self.add_to(sum, value, factor.wrapping_shl(shift as u32), depth);
            }
            // A count of dwords becomes one of slots, which is exact if every factor is a multiple.
            ("ishr" | "sshr" | "ushr", &[value, Lane::Constant(shift @ ..32)]) => {
                let mut inner = Sum::default();
                self.add_to(&mut inner, value, 1, depth);
                if inner.stride().is_some_and(|stride| stride < 1 << shift) {
                    sum.terms.push((lane, factor));
                    return;
                }
                let scaled = |number: u32| factor.wrapping_mul((number as i32 >> shift) as u32);
                sum.constant = sum.constant.wrapping_add(scaled(inner.constant));
                let terms = inner.terms.iter();
                sum.terms
                    .extend(terms.map(|&(term, own)| (term, scaled(own))));
            }
            (name, &[left, right, ref addend @ ..]) if is_product(name) => {
                match (left, right) {
                    (Lane::Constant(scale), value) | (value, Lane::Constant(scale)) => {
                        self.add_to(sum, value, factor.wrapping_mul(scale as u32), depth);
                    }
                    _ => sum.terms.push((lane, factor)),
                }
                for &operand in addend {
                    self.add_to(sum, operand, factor, depth);
                }
            }
            _ => sum.terms.push((lane, factor)),
        }
    }
}

/// Whether an operation is an integer product, perhaps of narrow factors or with an addend.
fn is_product(name: &str) -> bool {
    let stem = name
        .trim_end_matches("_ir3")
        .trim_end_matches("_intel")
        .trim_end_matches("_amd");
    matches!(
        stem,
        "imul" | "imad" | "imul24" | "umul24" | "imad24" | "umad24" | "imul_32x16" | "umul_32x16"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const NIR: &str = "shader: MESA_SHADER_VERTEX
impl main {
con block b0: // preds:
con 32 %0 = load_const (0x00000005)
div 32x2 %1 = @load_thing (%0 (0x5)) (base=8, range_base=4) // thing=9
div 32x2 %2 = iadd %1.yx, %0 (0x5).xx
div 32 %3 = ishl %2.y, %0 (0x5)
con 32 %4 = undefined
div 32x3 %5 = vec3 %3, %4, %1.y
if %3 {
@store_thing (%5) (base=0)
}
}";

    const LOWERED: &str = "entry vertex \"main\" @main()
fn @main() {
  %0: u32x2 = load_thing 5, base=8, range_base=4 [uniform] at \"a, b.vert\":1:2
  %1: u32 = extract %0, 0
  %2: u32 = extract %0, 1
  %3: i32 = iadd %1, 5i32
  %4: u32 = iadd %2, 5
  %5: u32 = imul %3, 32
  %6: f32 = bitcast %2
  %7: u32x3 = construct %5, undef(u32), %6
  if %5 {
    store_thing %7
  }
}";

    #[test]
    fn the_same_code_reads_and_counts_the_same_from_either_side() {
        for code in [
            Code::from_nir(NIR).unwrap(),
            Code::from_lowered(LOWERED).unwrap(),
        ] {
            assert_eq!(code.stage, Stage::Vertex);
            assert_eq!(code.operations.iter().map(Operation::cost).sum::<u64>(), 5);

            let load = &code.operations[0];
            assert_eq!((load.number("base"), load.number("thing")), (8, 0));
            let loaded: Vec<_> = load.results().map(|(lane, _)| lane).collect();

            let store = code
                .operations
                .iter()
                .find(|one| one.name == "store_thing")
                .unwrap();
            assert_eq!(store.sources[0][1..], [Lane::Undefined, loaded[1]]);
            let sum = code.sum(store.scalar(0));
            assert_eq!((sum.constant, sum.terms), (160, vec![(loaded[0], 32)]));
        }
    }
}
