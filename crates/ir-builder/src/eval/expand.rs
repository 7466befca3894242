//! Vector and matrix operations, in terms of scalar ones.

use arrayvec::ArrayVec;
use ir_core::{AluOp, Scalar, Signature, Type};

/// Something that does scalar operations: by computing them, or by building them.
pub trait Machine {
    /// One scalar.
    type Lane: Copy;

    /// A component-wise operation on scalars, or a bitcast that keeps the width.
    fn apply(&mut self, op: AluOp, result: Scalar, srcs: &[Self::Lane]) -> Self::Lane;

    /// A constant.
    fn literal(&mut self, scalar: Scalar, bits: u64) -> Self::Lane;
}

/// A numeric value as its scalars; for a matrix, a column at a time.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a, L> {
    ty: Type,
    lanes: &'a [L],
}

impl<'a, L> Operand<'a, L> {
    /// A value of type `ty`.
    pub fn new(ty: Type, lanes: &'a [L]) -> Self {
        Self { ty, lanes }
    }
}

/// The scalars of a result.
#[derive(Clone, Debug)]
pub struct Expansion<L>(Lanes<L>);

type Lanes<L> = ArrayVec<L, 16>;

impl<L> std::ops::Deref for Expansion<L> {
    type Target = [L];

    fn deref(&self) -> &[L] {
        &self.0
    }
}

/// Does `op` on a machine. `results` is the result's type, or for a [`Signature::Pair`] the types
/// of both members, whose scalars then come one member after the other.
///
/// # Panics
/// Unless the types are numeric and suit the operation.
pub fn expand<M: Machine>(
    machine: &mut M,
    op: AluOp,
    results: &[Type],
    srcs: &[Operand<'_, M::Lane>],
) -> Expansion<M::Lane> {
    let scalar = |ty: Type| ty.scalar().expect("a numeric type");
    let mut m = Expander {
        machine,
        scalar: scalar(results[0]),
    };
    let count = (results[0].components() * results[0].columns()) as usize;
    Expansion(match op.signature() {
        _ if op.is_componentwise() => m.each(op, count, srcs),
        Signature::Pair => m.pair(op, scalar(results[1]), srcs),
        Signature::Pack(_) | Signature::Unpack(_) => m.packing(op, count, srcs[0].lanes),
        _ if op == AluOp::Bitcast => m.regroup(scalar(srcs[0].ty), m.scalar, srcs[0].lanes),
        _ => m.geometry(op, srcs),
    })
}

struct Expander<'m, M> {
    machine: &'m mut M,
    /// The result's scalar, which most steps have too.
    scalar: Scalar,
}

impl<M: Machine> Expander<'_, M> {
    fn op(&mut self, op: AluOp, srcs: &[M::Lane]) -> M::Lane {
        self.machine.apply(op, self.scalar, srcs)
    }

    fn test(&mut self, op: AluOp, srcs: &[M::Lane]) -> M::Lane {
        self.machine.apply(op, Scalar::Bool, srcs)
    }

    fn float(&mut self, value: f64) -> M::Lane {
        self.machine
            .literal(self.scalar, self.scalar.float_bits(value))
    }

    /// A scalar source serves every component.
    fn each(&mut self, op: AluOp, count: usize, srcs: &[Operand<'_, M::Lane>]) -> Lanes<M::Lane> {
        let lane = |at: usize| {
            srcs.iter()
                .map(|src| src.lanes[at.min(src.lanes.len() - 1)])
                .collect::<ArrayVec<_, 4>>()
        };
        (0..count).map(|at| self.op(op, &lane(at))).collect()
    }

    fn zip(&mut self, op: AluOp, a: &[M::Lane], b: &[M::Lane]) -> Lanes<M::Lane> {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| self.op(op, &[a, b]))
            .collect()
    }

    fn scale(&mut self, a: &[M::Lane], by: M::Lane) -> Lanes<M::Lane> {
        a.iter().map(|&a| self.op(AluOp::FMul, &[a, by])).collect()
    }

    fn reduce(&mut self, op: AluOp, lanes: &[M::Lane]) -> M::Lane {
        lanes[1..]
            .iter()
            .fold(lanes[0], |sum, &lane| self.op(op, &[sum, lane]))
    }

    fn dot(&mut self, a: &[M::Lane], b: &[M::Lane]) -> M::Lane {
        let products = self.zip(AluOp::FMul, a, b);
        self.reduce(AluOp::FAdd, &products)
    }

    fn length(&mut self, a: &[M::Lane]) -> M::Lane {
        if a.len() == 1 {
            return self.op(AluOp::FAbs, a);
        }
        let squared = self.dot(a, a);
        self.op(AluOp::FSqrt, &[squared])
    }

    fn geometry(&mut self, op: AluOp, srcs: &[Operand<'_, M::Lane>]) -> Lanes<M::Lane> {
        use AluOp::*;
        let [a, b, c] = [0, 1, 2].map(|at| srcs.get(at).map_or(&[][..], |src| src.lanes));
        let rows = srcs[0].ty.components() as usize;
        let row = |at: usize| {
            a.iter()
                .copied()
                .skip(at)
                .step_by(rows)
                .collect::<Lanes<_>>()
        };
        let one = |lane| [lane].into_iter().collect();
        match op {
            Dot => one(self.dot(a, b)),
            Length => one(self.length(a)),
            Distance => {
                let difference = self.zip(FSub, a, b);
                one(self.length(&difference))
            }
            Any => one(self.reduce(Or, a)),
            All => one(self.reduce(And, a)),
            Cross => {
                let left = self.zip(FMul, &[a[1], a[2], a[0]], &[b[2], b[0], b[1]]);
                let right = self.zip(FMul, &[a[2], a[0], a[1]], &[b[1], b[2], b[0]]);
                self.zip(FSub, &left, &right)
            }
            Normalize => {
                let squared = self.dot(a, a);
                let inverse = self.op(FRsq, &[squared]);
                self.scale(a, inverse)
            }
            FaceForward => {
                let (along, zero) = (self.dot(c, b), self.float(0.0));
                let facing = self.test(FLt, &[along, zero]);
                let flip = |&lane| {
                    let flipped = self.op(FNeg, &[lane]);
                    self.op(Select, &[facing, lane, flipped])
                };
                a.iter().map(flip).collect()
            }
            Reflect => {
                let along = self.dot(b, a);
                let twice = self.op(FAdd, &[along, along]);
                let step = self.scale(b, twice);
                self.zip(FSub, a, &step)
            }
            Refract => {
                let converts = srcs[2].ty.scalar() != Some(self.scalar);
                let ratio = if converts { self.op(F2F, c) } else { c[0] };
                self.refract(a, b, ratio)
            }
            Scale => self.scale(a, b[0]),
            MatTimesVec | MatTimesMat => {
                let pairs = b
                    .chunks(a.len() / rows)
                    .flat_map(|column| (0..rows).map(move |at| (at, column)));
                pairs
                    .map(|(at, column)| self.dot(&row(at), column))
                    .collect()
            }
            VecTimesMat => b.chunks(rows).map(|column| self.dot(a, column)).collect(),
            OuterProduct => b.iter().flat_map(|&by| self.scale(a, by)).collect(),
            Transpose => (0..rows).flat_map(row).collect(),
            Determinant => one(self.determinant(a, rows)),
            Inverse => {
                let cofactors: Lanes<_> = (0..a.len())
                    .map(|at| self.cofactor(a, rows, at % rows, at / rows))
                    .collect();
                let first_column: Lanes<_> = cofactors.iter().copied().step_by(rows).collect();
                let determinant = self.dot(&a[..rows], &first_column);
                let inverse = self.op(FRcp, &[determinant]);
                self.scale(&cofactors, inverse)
            }
            ExtractDynamic => {
                one((1..rows).fold(a[0], |other, at| self.pick(srcs[1], at, a[at], other)))
            }
            InsertDynamic => (0..rows)
                .map(|at| self.pick(srcs[2], at, b[0], a[at]))
                .collect(),
            _ => a.iter().copied().collect(),
        }
    }

    /// `chosen` if `index` is `at`, and otherwise `other`.
    fn pick(
        &mut self,
        index: Operand<'_, M::Lane>,
        at: usize,
        chosen: M::Lane,
        other: M::Lane,
    ) -> M::Lane {
        let at = self
            .machine
            .literal(index.ty.scalar().unwrap_or(Scalar::U32), at as u64);
        let here = self.test(AluOp::IEq, &[index.lanes[0], at]);
        self.op(AluOp::Select, &[here, chosen, other])
    }

    fn refract(
        &mut self,
        incident: &[M::Lane],
        normal: &[M::Lane],
        ratio: M::Lane,
    ) -> Lanes<M::Lane> {
        use AluOp::*;
        let (zero, one, cosine) = (self.float(0.0), self.float(1.0), self.dot(normal, incident));
        let squares = self.zip(FMul, &[cosine, ratio], &[cosine, ratio]);
        let sine_squared = self.op(FSub, &[one, squares[0]]);
        let bent = self.op(FMul, &[squares[1], sine_squared]);
        let k = self.op(FSub, &[one, bent]);
        let (along, root) = (self.op(FMul, &[ratio, cosine]), self.op(FSqrt, &[k]));
        let factor = self.op(FAdd, &[along, root]);
        let (through, back) = (self.scale(incident, ratio), self.scale(normal, factor));
        let reflects = self.test(FLt, &[k, zero]);
        self.zip(FSub, &through, &back)
            .into_iter()
            .map(|lane| self.op(Select, &[reflects, zero, lane]))
            .collect()
    }

    fn determinant(&mut self, matrix: &[M::Lane], size: usize) -> M::Lane {
        if size == 1 {
            return matrix[0];
        }
        let cofactors: Lanes<_> = (0..size)
            .map(|row| self.cofactor(matrix, size, 0, row))
            .collect();
        self.dot(&matrix[..size], &cofactors)
    }

    fn cofactor(&mut self, matrix: &[M::Lane], size: usize, column: usize, row: usize) -> M::Lane {
        let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
        let minor = self.determinant(&kept.map(|at| matrix[at]).collect::<Lanes<_>>(), size - 1);
        if (column + row).is_multiple_of(2) {
            minor
        } else {
            self.op(AluOp::FNeg, &[minor])
        }
    }

    fn pair(&mut self, op: AluOp, second: Scalar, srcs: &[Operand<'_, M::Lane>]) -> Lanes<M::Lane> {
        use AluOp::*;
        let (a, b) = (srcs[0].lanes, srcs[srcs.len() - 1].lanes);
        let (low, high) = match op {
            Modf => {
                let whole = self.each(FTrunc, a.len(), srcs);
                (self.zip(FSub, a, &whole), whole)
            }
            Frexp => (
                self.each(FSignificand, a.len(), srcs),
                a.iter()
                    .map(|&a| self.machine.apply(FExponent, second, &[a]))
                    .collect(),
            ),
            UMulExtended => (self.zip(IMul, a, b), self.zip(UMulHigh, a, b)),
            SMulExtended => (self.zip(IMul, a, b), self.zip(SMulHigh, a, b)),
            _ => {
                let low = self.zip(if op == UAddCarry { IAdd } else { ISub }, a, b);
                let (one, zero) = (
                    self.machine.literal(second, 1),
                    self.machine.literal(second, 0),
                );
                let carry = |at: usize| {
                    let wrapped = self.test(
                        ULt,
                        &if op == UAddCarry {
                            [low[at], a[at]]
                        } else {
                            [a[at], b[at]]
                        },
                    );
                    self.op(Select, &[wrapped, one, zero])
                };
                let carries = (0..a.len()).map(carry).collect();
                (low, carries)
            }
        };
        low.into_iter().chain(high).collect()
    }

    /// Uses only 32-bit integers, apart from the bits of a half.
    fn packing(&mut self, op: AluOp, count: usize, a: &[M::Lane]) -> Lanes<M::Lane> {
        use AluOp::*;
        use Scalar::{F16, F32, I32, U16, U32};
        let (m, width) = (&mut *self.machine, 32 / count.max(a.len()) as u64);
        let signed = matches!(
            op,
            PackSnorm4x8 | PackSnorm2x16 | UnpackSnorm4x8 | UnpackSnorm2x16
        );
        let steps = ((1u32 << (width - u64::from(signed))) - 1).into();
        let [low, high, steps] = [if signed { -1.0 } else { 0.0 }, 1.0, steps]
            .map(|v| m.literal(F32, F32.float_bits(v)));
        let mut word = if count == 1 {
            m.literal(self.scalar, 0)
        } else {
            a[0]
        };
        let mut unpacked = Lanes::new();
        for at in 0..32 / width {
            let (offset, width) = (m.literal(U32, at * width), m.literal(U32, width));
            let mut chain = |first, steps: &[(AluOp, Scalar, &[M::Lane])]| {
                steps.iter().fold(first, |value, &(op, scalar, rest)| {
                    m.apply(
                        op,
                        scalar,
                        &[value]
                            .iter()
                            .chain(rest)
                            .copied()
                            .collect::<ArrayVec<_, 4>>(),
                    )
                })
            };
            if count == 1 {
                let field = match op {
                    PackHalf2x16 => chain(
                        a[at as usize],
                        &[(F2F, F16, &[]), (Bitcast, U16, &[]), (U2U, U32, &[])],
                    ),
                    _ => chain(
                        a[at as usize],
                        &[
                            (FClamp, F32, &[low, high]),
                            (FMul, F32, &[steps]),
                            (FRoundEven, F32, &[]),
                            (F2S, I32, &[]),
                        ],
                    ),
                };
                word = chain(
                    word,
                    &[(BitfieldInsert, self.scalar, &[field, offset, width])],
                );
                continue;
            }
            let field = chain(
                word,
                &[(
                    if signed {
                        SBitfieldExtract
                    } else {
                        UBitfieldExtract
                    },
                    I32,
                    &[offset, width],
                )],
            );
            unpacked.push(match op {
                UnpackHalf2x16 => chain(
                    field,
                    &[(U2U, U16, &[]), (Bitcast, F16, &[]), (F2F, F32, &[])],
                ),
                _ if signed => chain(
                    field,
                    &[(S2F, F32, &[]), (FDiv, F32, &[steps]), (FMax, F32, &[low])],
                ),
                _ => chain(field, &[(S2F, F32, &[]), (FDiv, F32, &[steps])]),
            });
        }
        if count == 1 {
            [word].into_iter().collect()
        } else {
            unpacked
        }
    }

    /// A bitcast, which may split or join components.
    fn regroup(&mut self, from: Scalar, to: Scalar, a: &[M::Lane]) -> Lanes<M::Lane> {
        use AluOp::*;
        let m = &mut *self.machine;
        let cast = |m: &mut M, lane, from, to| {
            if from == to {
                lane
            } else {
                m.apply(Bitcast, to, &[lane])
            }
        };
        if from.bits() == to.bits() {
            return a.iter().map(|&lane| cast(m, lane, from, to)).collect();
        }
        let (source, target, narrow) = (from.unsigned(), to.unsigned(), from.bits().min(to.bits()));
        let ratio = (from.bits().max(to.bits()) / narrow) as usize;
        let shift = |m: &mut M, op, scalar, lane, at: usize| {
            let bits = m.literal(Scalar::U32, u64::from(narrow) * at as u64);
            if at == 0 {
                lane
            } else {
                m.apply(op, scalar, &[lane, bits])
            }
        };
        let mut pieces = Lanes::new();
        for (at, &lane) in a.iter().enumerate() {
            let lane = cast(m, lane, from, source);
            if to.bits() == narrow {
                for piece in 0..ratio {
                    let low = shift(m, UShr, source, lane, piece);
                    pieces.push(m.apply(U2U, target, &[low]));
                }
            } else {
                let wide = m.apply(U2U, target, &[lane]);
                let placed = shift(m, IShl, target, wide, at % ratio);
                let so_far = (at % ratio > 0).then(|| pieces.pop()).flatten();
                pieces
                    .push(so_far.map_or(placed, |so_far| m.apply(IOr, target, &[so_far, placed])));
            }
        }
        pieces
            .into_iter()
            .map(|piece| cast(m, piece, target, to))
            .collect()
    }
}
