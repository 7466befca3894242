//! Instructions whose results depend on their sources alone.

use arrayvec::ArrayVec;
use ir_builder::eval::{self, Number, Operand};
use ir_core::{AluOp, Inst, Op, Scalar, Signature, Type, Value};

use super::approximation::Approximation;
use crate::Word;
use crate::inputs::seed::Seed;
use crate::program::Program;

/// The deref of an element that is out of bounds. Reading it gives an undefined value, where reading
/// through a deref that is wholly undefined may do anything.
pub(crate) const OUT_OF_BOUNDS: Word = Word {
    bits: 0,
    undefined: 1 << 63,
};

/// How a run bends float arithmetic, to find the results that rounding decides.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Alu {
    #[default]
    Faithful,
    /// Each rounded result moves by a few units in the last place, and zeros may change sign.
    Nudged(Seed),
    /// Infinities and NaNs are undefined, and so are quotients that a reciprocal would make them.
    Finite,
    /// The operations that need not be correctly rounded are computed in another legal way.
    Approximate(Approximation),
}

impl Alu {
    /// A float that has been rounded, as this run sees it.
    pub(crate) fn rounded(self, scalar: Scalar, word: Word) -> Word {
        let Some(value) = word.float(scalar).filter(|_| scalar.is_float()) else {
            return word;
        };
        match self {
            Self::Finite if !value.is_finite() => Word::UNDEFINED.field(0, scalar.bits()),
            Self::Nudged(seed) if value == 0.0 => {
                Word::new(seed.bits(0u8) >> 63 << (scalar.bits() - 1))
            }
            Self::Nudged(seed) if value.is_finite() => {
                // Equal values move alike, so that what was uniform stays so.
                let ulps = [-2, -1, 1, 2][seed.below(word.bits, 4) as usize];
                let moved = word.bits.wrapping_add_signed(ulps) & scalar.mask();
                if scalar.float_value(moved).is_finite() {
                    Word::new(moved)
                } else {
                    word
                }
            }
            _ => word,
        }
    }

    /// A component-wise operation on scalars.
    #[inline]
    pub(crate) fn scalar(self, op: AluOp, result: Scalar, srcs: &[Typed]) -> Word {
        if srcs.iter().any(|src| src.word.undefined != 0) {
            return partly_undefined(op, result, srcs).field(0, result.bits());
        }
        let numbers: ArrayVec<Number, 4> = srcs
            .iter()
            .map(|src| Number::new(src.scalar, src.word.bits))
            .collect();
        let Some(number) = eval::scalar(op, result, &numbers) else {
            return Word::UNDEFINED.field(0, result.bits());
        };
        let word = Word::new(number.bits());
        match self {
            Self::Faithful => word,
            Self::Approximate(how) => Word::new(how.result(op, &numbers, number).bits()),
            Self::Finite if op == AluOp::FDiv && lacks_reciprocal(numbers[1]) => {
                Word::UNDEFINED.field(0, result.bits())
            }
            Self::Nudged(_) if !may_round(op, &numbers, number) => word,
            _ => self.rounded(result, word),
        }
    }
}

/// GPUs divide by multiplying with the reciprocal, which overflows for the smallest denormals.
fn lacks_reciprocal(divisor: Number) -> bool {
    let scalar = divisor.scalar();
    !scalar
        .float_value(scalar.float_bits(1.0 / divisor.float()))
        .is_finite()
}

/// Whether another way of computing this result could give other bits.
fn may_round(op: AluOp, srcs: &[Number], result: Number) -> bool {
    use AluOp::*;
    let [a, b] = [0, srcs.len() - 1].map(|at| srcs[at].float());
    let (value, wide) = (result.float(), result.scalar() == Scalar::F64);
    match op {
        FAdd | FSub | FMul if wide || value == 0.0 => true,
        FAdd => a + b != value || value - a != b,
        FSub => a - b != value || a - value != b,
        FMul => a * b != value,
        FNeg | FAbs | FSign | FFloor | FCeil | FTrunc | FRound | FRoundEven | FFract | FStep => {
            false
        }
        FMin | FMax | FClamp | NMin | NMax | NClamp | FSat | FQuantize16 | FSignificand => false,
        F2F => a != value,
        _ => op.signature() == Signature::Float,
    }
}

/// What is still known of a result when some bits of the sources are not.
#[cold]
fn partly_undefined(op: AluOp, result: Scalar, srcs: &[Typed]) -> Word {
    use AluOp::*;
    let word = |at: usize| {
        srcs.get(at)
            .map_or(Word::ZERO, |src| src.word.field(0, src.scalar.bits()))
    };
    let [a, b, c, d] = [0, 1, 2, 3].map(word);
    let count = |word: Word| word.u32().filter(|&count| count <= result.bits());
    let known = |bits: u64, undefined: u64| {
        Some(Word {
            bits: bits & !undefined,
            undefined,
        })
    };
    let either = a.undefined | b.undefined;
    let found = match op {
        Bitcast | U2U => Some(a),
        Select => match a.bits() {
            Some(condition) => Some(if condition != 0 { b } else { c }),
            None => known(b.bits, b.undefined | c.undefined | (b.bits ^ c.bits)),
        },
        IAnd | And => known(
            a.bits & b.bits,
            either & (a.bits | a.undefined) & (b.bits | b.undefined),
        ),
        IOr | Or => known(a.bits | b.bits, either & !(a.bits | b.bits)),
        IXor => known(a.bits ^ b.bits, either),
        INot => known(!a.bits, a.undefined),
        IMul => (a == Word::ZERO || b == Word::ZERO).then_some(Word::ZERO),
        IShl => count(b).map(|by| Word::ZERO.with_field(by, 64, a)),
        UShr => count(b).map(|by| a.field(by, 64)),
        UBitfieldExtract => count(b)
            .zip(count(c))
            .map(|(from, width)| a.field(from, width)),
        BitfieldInsert => count(c)
            .zip(count(d))
            .map(|(from, width)| a.with_field(from, width, b)),
        _ => None,
    };
    found.unwrap_or(Word::UNDEFINED)
}

/// A scalar with its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Typed {
    pub(crate) scalar: Scalar,
    pub(crate) word: Word,
}

impl eval::Machine for Alu {
    type Lane = Typed;

    fn apply(&mut self, op: AluOp, result: Scalar, srcs: &[Typed]) -> Typed {
        Typed {
            scalar: result,
            word: self.scalar(op, result, srcs),
        }
    }

    fn literal(&mut self, scalar: Scalar, bits: u64) -> Typed {
        Typed {
            scalar,
            word: Word::new(bits & scalar.mask()),
        }
    }
}

impl Program<'_> {
    /// Executes `inst` in each of these frames if it is arithmetic, a composite or a step of a deref,
    /// and says whether it was.
    #[inline]
    pub(crate) fn compute(
        &self,
        inst: Inst,
        regs: &mut [Word],
        frames: impl Iterator<Item = usize>,
        alu: Alu,
    ) -> bool {
        let (shader, plan) = (self.shader, &self.plans[inst]);
        let src = |index| &self.plans[shader.src(inst, index).inst()];
        let step = plan.step as usize;
        match shader.op(inst) {
            Op::Alu(op) => self.arithmetic(op, inst, regs, frames, alu),
            Op::Composite | Op::Construct => frames.for_each(|frame| {
                let mut to = plan.at(frame);
                for part in shader.srcs(inst) {
                    let from = self.plans[part.inst()].at(frame);
                    let cells = from.len().min(to.len());
                    regs.copy_within(from.start..from.start + cells, to.start);
                    to.start += cells;
                }
            }),
            Op::Extract(_) => frames.for_each(|frame| {
                let (whole, to) = (src(0).at(frame), plan.at(frame));
                match step + to.len() <= whole.len() {
                    true => regs
                        .copy_within(whole.start + step..whole.start + step + to.len(), to.start),
                    false => regs[to].fill(Word::UNDEFINED),
                }
            }),
            Op::Insert(_) => frames.for_each(|frame| {
                let (part, to) = (src(1).at(frame), plan.at(frame));
                regs.copy_within(src(0).at(frame), to.start);
                if step + part.len() <= to.len() {
                    regs.copy_within(part, to.start + step);
                }
            }),
            Op::Shuffle(lanes) => frames.for_each(|frame| {
                let both = src(0).at(frame).chain(src(1).at(frame));
                for (lane, to) in (0..).zip(plan.at(frame)) {
                    let from = lanes
                        .get(lane)
                        .and_then(|pick| both.clone().nth(pick as usize));
                    regs[to] = from.map_or(Word::UNDEFINED, |from| regs[from]);
                }
            }),
            Op::Member(_) => frames.for_each(|frame| {
                regs[plan.at(frame).start] = advance(regs[src(0).at(frame).start], plan.step);
            }),
            op @ (Op::Element | Op::Offset) => {
                let scalar = shader
                    .ty(shader.src(inst, 1))
                    .scalar()
                    .unwrap_or(Scalar::U32);
                frames.for_each(|frame| {
                    let index = regs[src(1).at(frame).start]
                        .bits()
                        .map(|bits| scalar.sign_extend(bits) as u64);
                    regs[plan.at(frame).start] = match index {
                        None => Word::UNDEFINED,
                        Some(index) if op == Op::Element && index >= plan.bound.into() => {
                            OUT_OF_BOUNDS
                        }
                        Some(index) => {
                            advance(regs[src(0).at(frame).start], index.wrapping_mul(plan.step))
                        }
                    };
                });
            }
            Op::Cast | Op::Address => frames.for_each(|frame| {
                let address = match regs[src(0).at(frame)] {
                    [low, high] => low.with_field(32, 32, high),
                    [whole] => whole,
                    _ => Word::UNDEFINED,
                };
                match &mut regs[plan.at(frame)] {
                    [low, high] => (*low, *high) = (address.field(0, 32), address.field(32, 32)),
                    whole => whole.fill(address),
                }
            }),
            _ => return false,
        }
        true
    }

    fn arithmetic(
        &self,
        op: AluOp,
        inst: Inst,
        regs: &mut [Word],
        frames: impl Iterator<Item = usize>,
        mut alu: Alu,
    ) {
        let (shader, plan, ty) = (self.shader, &self.plans[inst], self.shader.ty(inst));
        let describe = |src: Value| {
            (
                &self.plans[src.inst()],
                shader.ty(src),
                shader.ty(src).scalar().unwrap_or(Scalar::U64),
            )
        };
        let srcs: ArrayVec<_, 4> = shader.srcs(inst).map(describe).collect();
        if op == AluOp::CopyLogical
            || (op == AluOp::Bitcast && !(ty.is_numeric() && srcs[0].1.is_numeric()))
        {
            for frame in frames {
                plan.at(frame)
                    .zip(srcs[0].0.at(frame))
                    .for_each(|(to, from)| regs[to] = regs[from]);
            }
        } else if op.is_componentwise() {
            // A select between pointers or structs treats each cell as 64 bits.
            let result = ty.scalar().unwrap_or(Scalar::U64);
            let mut operands: ArrayVec<_, 4> = srcs
                .iter()
                .map(|src| Typed {
                    scalar: src.2,
                    word: Word::ZERO,
                })
                .collect();
            for frame in frames {
                for (at, to) in plan.at(frame).enumerate() {
                    for (operand, src) in operands.iter_mut().zip(&srcs) {
                        operand.word =
                            regs[src.0.at(frame).start + at.min(src.0.cells as usize - 1)];
                    }
                    regs[to] = alu.scalar(op, result, &operands);
                }
            }
        } else {
            let results: ArrayVec<Type, 2> = match shader.as_struct(ty) {
                Some(pair) => pair
                    .members
                    .iter()
                    .take(2)
                    .map(|member| member.ty)
                    .collect(),
                None => [ty].into_iter().collect(),
            };
            for frame in frames {
                let mut lanes = ArrayVec::<Typed, 64>::new();
                for &(src, _, scalar) in &srcs {
                    lanes.extend(
                        regs[src.at(frame)]
                            .iter()
                            .map(|&word| Typed { scalar, word }),
                    );
                }
                let mut rest = &lanes[..];
                let operand = |&(src, ty, _): &(&crate::program::Plan, Type, Scalar)| {
                    Operand::new(ty, rest.split_off(..src.cells as usize).unwrap_or_default())
                };
                let operands: ArrayVec<_, 4> = srcs.iter().map(operand).collect();
                let made = eval::expand(&mut alu, op, &results, &operands);
                plan.at(frame)
                    .zip(made.iter())
                    .for_each(|(to, lane)| regs[to] = lane.word);
            }
        }
    }
}

#[inline]
fn advance(pointer: Word, by: u64) -> Word {
    if pointer.undefined == 0 {
        Word::new(pointer.bits.wrapping_add(by))
    } else {
        pointer
    }
}
