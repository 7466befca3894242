//! Reductions and scans, from shuffles.
//!
//! Each invocation points at the active one before it. In each round it takes in that one's value
//! and pointer, which doubles the run that it covers, whichever invocations are inactive.

use ir_builder::Builder;
use ir_core::intrinsics::{Reduce, ReduceOp, Scan, ShuffleKind};
use ir_core::{AluOp, Scalar, Value};

use super::ballot::find;
use super::{Subgroup, lane, read};

impl Subgroup {
    pub(super) fn scan(self, b: &mut Builder<'_>, it: Reduce) -> Value {
        let cluster = if it.cluster == 0 {
            self.size
        } else {
            it.cluster.min(self.size)
        };
        let (ty, own, mut members) = (b.ty(it.value), lane(b), self.active(b));
        if cluster < self.size {
            let first = b.iand_imm(own, !(cluster - 1));
            let limit = b.iadd_imm(first, cluster);
            members = self.at_or_above(b, &members, first);
            members = self.below(b, &members, limit);
        }
        let earlier = self.below(b, &members, own);
        let previous = find(b, AluOp::FindUMsb, &earlier);
        let (op, identity) = combiner(it.op, ty.scalar().unwrap_or(Scalar::U32));
        // Whether `from` is an invocation, and its value, or else this invocation's own.
        let fetch = |b: &mut Builder<'_>, value, from| {
            let exists = b.ine_imm(from, u32::MAX);
            let from = b.select(exists, from, own);
            (exists, self.shuffle(b, value, ShuffleKind::Index, from))
        };
        let (mut total, mut from) = (it.value, previous);
        for _ in 0..cluster.ilog2() {
            let (exists, before) = fetch(b, total, from);
            let longer = b.alu(op, &[before, total]);
            total = b.select(exists, longer, total);
            from = fetch(b, from, from).1;
        }
        match it.scan {
            Scan::Inclusive => total,
            Scan::Exclusive => {
                let ((exists, before), none) =
                    (fetch(b, total, previous), b.splat_constant(ty, identity));
                b.select(exists, before, none)
            }
            _ => {
                let last = find(b, AluOp::FindUMsb, &members);
                match cluster == self.size {
                    true => read(b, total, last),
                    false => self.shuffle(b, total, ShuffleKind::Index, last),
                }
            }
        }
    }
}

/// The operation, and the bits of the value that it leaves others unchanged with.
fn combiner(op: ReduceOp, scalar: Scalar) -> (AluOp, u64) {
    let (is_bool, ones) = (scalar == Scalar::Bool, scalar.mask());
    match op {
        ReduceOp::FAdd => (AluOp::FAdd, 0),
        ReduceOp::IMul => (AluOp::IMul, 1),
        ReduceOp::FMul => (AluOp::FMul, scalar.float_bits(1.0)),
        ReduceOp::SMin => (AluOp::SMin, ones >> 1),
        ReduceOp::UMin => (AluOp::UMin, ones),
        ReduceOp::FMin => (AluOp::FMin, scalar.float_bits(f64::INFINITY)),
        ReduceOp::SMax => (AluOp::SMax, !(ones >> 1)),
        ReduceOp::UMax => (AluOp::UMax, 0),
        ReduceOp::FMax => (AluOp::FMax, scalar.float_bits(f64::NEG_INFINITY)),
        ReduceOp::And => (if is_bool { AluOp::And } else { AluOp::IAnd }, ones),
        ReduceOp::Or => (if is_bool { AluOp::Or } else { AluOp::IOr }, 0),
        ReduceOp::Xor => (if is_bool { AluOp::BNe } else { AluOp::IXor }, 0),
        _ => (AluOp::IAdd, 0),
    }
}
