//! Vector and matrix operations, in terms of scalar ones.
//!
//! Each is written once, against a [`Machine`]. Run on the [`Evaluator`](super::Evaluator), it
//! computes numbers. Run on a [`Builder`](crate::Builder), it emits the scalar instructions that
//! compute the same numbers. The order of the steps decides the rounding, and is part of the
//! meaning.

use arrayvec::ArrayVec;
use ir_core::{AluOp, Scalar, Signature, Type};

use super::{MAX_LANES, MAX_SOURCES, packing};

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

pub(super) type Lanes<L> = ArrayVec<L, MAX_LANES>;

impl<L> std::ops::Deref for Expansion<L> {
    type Target = [L];

    fn deref(&self) -> &[L] {
        &self.0
    }
}

/// Does `op` on a machine. `results` is the result's type, or for a [`Signature::Pair`] the types
/// of both members, whose scalars then come single member after the other.
///
/// # Panics
/// Unless the types are numeric and suit the operation.
pub fn expand<M: Machine>(
    machine: &mut M,
    op: AluOp,
    results: &[Type],
    srcs: &[Operand<'_, M::Lane>],
) -> Expansion<M::Lane> {
    let scalar = scalar_of(results[0]);
    let count = (results[0].components() * results[0].columns()) as usize;
    let mut expander = Expander { machine, scalar };
    Expansion(match op.signature() {
        _ if op.is_componentwise() => expander.componentwise(op, count, srcs),
        Signature::Pair => expander.pair(op, scalar_of(results[1]), srcs),
        Signature::Pack(_) => single(packing::pack(machine, op, scalar, srcs[0].lanes)),
        Signature::Unpack(_) => packing::unpack(machine, op, count, srcs[0].lanes[0]),
        _ if op == AluOp::Bitcast => {
            packing::bitcast(machine, scalar_of(srcs[0].ty), scalar, srcs[0].lanes)
        }
        _ => expander.across_lanes(op, srcs),
    })
}

fn scalar_of(ty: Type) -> Scalar {
    ty.scalar()
        .expect("ALU operations expand only on numeric types")
}

/// The lanes of a scalar result.
fn single<L>(lane: L) -> Lanes<L> {
    Lanes::from_iter([lane])
}

struct Expander<'m, M> {
    machine: &'m mut M,
    /// The result's scalar, which most steps have too.
    scalar: Scalar,
}

impl<M: Machine> Expander<'_, M> {
    /// An operation whose result has the type of the whole result's scalars.
    fn op(&mut self, op: AluOp, srcs: &[M::Lane]) -> M::Lane {
        self.machine.apply(op, self.scalar, srcs)
    }

    /// A comparison.
    fn test(&mut self, op: AluOp, srcs: &[M::Lane]) -> M::Lane {
        self.machine.apply(op, Scalar::Bool, srcs)
    }

    fn float(&mut self, value: f64) -> M::Lane {
        self.machine
            .literal(self.scalar, self.scalar.float_bits(value))
    }

    /// `op` on each of `count` components. A scalar source serves every component.
    fn componentwise(
        &mut self,
        op: AluOp,
        count: usize,
        srcs: &[Operand<'_, M::Lane>],
    ) -> Lanes<M::Lane> {
        let mut results = Lanes::new();
        for component in 0..count {
            let lane_of =
                |src: &Operand<'_, M::Lane>| src.lanes[component.min(src.lanes.len() - 1)];
            let lanes: ArrayVec<_, MAX_SOURCES> = srcs.iter().map(lane_of).collect();
            results.push(self.op(op, &lanes));
        }
        results
    }

    /// `op` on each pair of components.
    fn zip(&mut self, op: AluOp, a: &[M::Lane], b: &[M::Lane]) -> Lanes<M::Lane> {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| self.op(op, &[a, b]))
            .collect()
    }

    fn scale(&mut self, a: &[M::Lane], by: M::Lane) -> Lanes<M::Lane> {
        a.iter().map(|&a| self.op(AluOp::FMul, &[a, by])).collect()
    }

    /// Combines `lanes` from left to right.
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

    /// An operation in which a component of the result depends on other components of the sources.
    fn across_lanes(&mut self, op: AluOp, srcs: &[Operand<'_, M::Lane>]) -> Lanes<M::Lane> {
        use AluOp::*;
        // The lanes of each source, or none where the operation has fewer.
        let [a, b, c] = [0, 1, 2].map(|index| srcs.get(index).map_or(&[][..], |src| src.lanes));
        let rows = srcs[0].ty.components() as usize;
        let row_of_a =
            |row: usize| -> Lanes<_> { a[row..].iter().copied().step_by(rows).collect() };
        match op {
            Dot => single(self.dot(a, b)),
            Length => single(self.length(a)),
            Distance => {
                let difference = self.zip(FSub, a, b);
                single(self.length(&difference))
            }
            Any => single(self.reduce(Or, a)),
            All => single(self.reduce(And, a)),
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
                let along = self.dot(c, b);
                let zero = self.float(0.0);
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
                // The ratio may be a float of another width than the vectors.
                let converts = srcs[2].ty.scalar() != Some(self.scalar);
                let ratio = if converts { self.op(F2F, c) } else { c[0] };
                self.refract(a, b, ratio)
            }
            Scale => self.scale(a, b[0]),
            // A vector is a matrix of single column.
            MatTimesVec | MatTimesMat => {
                let mut product = Lanes::new();
                for column in b.chunks(a.len() / rows) {
                    for row in 0..rows {
                        product.push(self.dot(&row_of_a(row), column));
                    }
                }
                product
            }
            VecTimesMat => b.chunks(rows).map(|column| self.dot(a, column)).collect(),
            OuterProduct => b.iter().flat_map(|&by| self.scale(a, by)).collect(),
            Transpose => (0..rows).flat_map(row_of_a).collect(),
            Determinant => single(self.determinant(a, rows)),
            Inverse => self.inverse(a, rows),
            ExtractDynamic => {
                let mut found = a[0];
                for (position, &lane) in a.iter().enumerate().skip(1) {
                    found = self.select_at(srcs[1], position, lane, found);
                }
                single(found)
            }
            InsertDynamic => (0..rows)
                .map(|position| self.select_at(srcs[2], position, b[0], a[position]))
                .collect(),
            // What is left is `CopyLogical`, which keeps every lane.
            _ => a.iter().copied().collect(),
        }
    }

    /// `chosen` if `index` is `position`, and otherwise `other`.
    fn select_at(
        &mut self,
        index: Operand<'_, M::Lane>,
        position: usize,
        chosen: M::Lane,
        other: M::Lane,
    ) -> M::Lane {
        let position = self.machine.literal(scalar_of(index.ty), position as u64);
        let is_here = self.test(AluOp::IEq, &[index.lanes[0], position]);
        self.op(AluOp::Select, &[is_here, chosen, other])
    }

    /// GLSL's `refract`. With `k = 1 - ratio² (1 - cosine²)`, it is zero if `k` is negative, and
    /// otherwise `ratio * incident - (ratio * cosine + sqrt(k)) * normal`.
    fn refract(
        &mut self,
        incident: &[M::Lane],
        normal: &[M::Lane],
        ratio: M::Lane,
    ) -> Lanes<M::Lane> {
        use AluOp::*;
        let zero = self.float(0.0);
        let unit = self.float(1.0);
        let cosine = self.dot(normal, incident);
        let cosine_squared = self.op(FMul, &[cosine, cosine]);
        let ratio_squared = self.op(FMul, &[ratio, ratio]);
        let sine_squared = self.op(FSub, &[unit, cosine_squared]);
        let bent = self.op(FMul, &[ratio_squared, sine_squared]);
        let k = self.op(FSub, &[unit, bent]);
        let along = self.op(FMul, &[ratio, cosine]);
        let root = self.op(FSqrt, &[k]);
        let factor = self.op(FAdd, &[along, root]);
        let through = self.scale(incident, ratio);
        let back = self.scale(normal, factor);
        let reflects = self.test(FLt, &[k, zero]);
        self.zip(FSub, &through, &back)
            .into_iter()
            .map(|lane| self.op(Select, &[reflects, zero, lane]))
            .collect()
    }

    /// The transposed matrix of cofactors, divided by the determinant.
    fn inverse(&mut self, matrix: &[M::Lane], size: usize) -> Lanes<M::Lane> {
        let mut adjugate = Lanes::new();
        for row in 0..size {
            for column in 0..size {
                adjugate.push(self.cofactor(matrix, size, column, row));
            }
        }
        // The determinant reuses the cofactors of the first column.
        let first_cofactors: Lanes<_> = adjugate.iter().copied().step_by(size).collect();
        let determinant = self.dot(&matrix[..size], &first_cofactors);
        let reciprocal = self.op(AluOp::FRcp, &[determinant]);
        self.scale(&adjugate, reciprocal)
    }

    /// Expands along the first column.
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
        let is_kept = |&position: &usize| position / size != column && position % size != row;
        let kept = (0..matrix.len()).filter(is_kept);
        let submatrix: Lanes<_> = kept.map(|position| matrix[position]).collect();
        let minor = self.determinant(&submatrix, size - 1);
        if (column + row).is_multiple_of(2) {
            minor
        } else {
            self.op(AluOp::FNeg, &[minor])
        }
    }

    /// An operation with two results. The scalars of the second have the type `second`.
    fn pair(&mut self, op: AluOp, second: Scalar, srcs: &[Operand<'_, M::Lane>]) -> Lanes<M::Lane> {
        use AluOp::*;
        let a = srcs[0].lanes;
        let mut results;
        match op {
            Modf => {
                let whole = self.componentwise(FTrunc, a.len(), srcs);
                results = self.zip(FSub, a, &whole);
                results.extend(whole);
            }
            Frexp => {
                results = self.componentwise(FSignificand, a.len(), srcs);
                for &lane in a {
                    results.push(self.machine.apply(FExponent, second, &[lane]));
                }
            }
            UMulExtended | SMulExtended => {
                let b = srcs[1].lanes;
                let high_half = if op == UMulExtended {
                    UMulHigh
                } else {
                    SMulHigh
                };
                results = self.zip(IMul, a, b);
                results.extend(self.zip(high_half, a, b));
            }
            UAddCarry | USubBorrow => {
                let b = srcs[1].lanes;
                results = self.zip(if op == UAddCarry { IAdd } else { ISub }, a, b);
                let carry = self.machine.literal(second, 1);
                let no_carry = self.machine.literal(second, 0);
                for lane in 0..a.len() {
                    // A sum that wrapped is less than its terms. A difference wraps if a < b.
                    let wrapped = match op {
                        UAddCarry => self.test(ULt, &[results[lane], a[lane]]),
                        _ => self.test(ULt, &[a[lane], b[lane]]),
                    };
                    results.push(self.op(Select, &[wrapped, carry, no_carry]));
                }
            }
            _ => unreachable!("`{op}` does not have two results"),
        }
        results
    }
}
