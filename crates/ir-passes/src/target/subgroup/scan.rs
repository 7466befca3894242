//! Reductions and scans, from shuffles, for hardware such as NVIDIA's that has no others.
//!
//! The textbook scan reads the lanes 1, 2, 4, ... places back, which fails if some are inactive. So
//! each invocation instead keeps a link to the active one before the run that its total covers. In
//! each round it takes in that one's total and link, which doubles the run. With lane 2 inactive:
//!
//! | lane | 0 | 1 | 3 | 4 |
//! |---|---|---|---|---|
//! | total, and link, at first | a | b, 0 | c, 1 | d, 3 |
//! | after one round | a | a+b | b+c, 0 | c+d, 1 |
//! | after two | a | a+b | a+b+c | a+b+c+d |

use ir_builder::Builder;
use ir_core::intrinsics::{Reduce, ReduceOp, Scan, ShuffleKind};
use ir_core::{AluOp, Scalar, Value, Values};

use super::ballot::{NO_LANE, bits_before, bits_from, highest_bit};
use super::shuffle::read_invocation;
use super::{Subgroup, SubgroupLowering, own_lane};

/// What an invocation reads through its link.
struct Linked {
    /// Whether the link names a lane.
    exists: Value,
    /// That lane's value, or else the invocation's own.
    value: Value,
}

impl Subgroup {
    pub(super) fn lower_reduce(self, b: &mut Builder<'_>, reduce: Reduce) -> Option<Value> {
        if self.lowers(SubgroupLowering::REDUCE) {
            return Some(self.scan_by_shuffles(b, reduce));
        }
        let ty = b.current_type();
        if !ty.is_vector() {
            return None;
        }
        let mut results = Values::new();
        for &value in &b.components(reduce.value) {
            results.push(b.emit(ty.with_components(1), Reduce { value, ..reduce }));
        }
        Some(b.vector(&results))
    }

    fn scan_by_shuffles(self, b: &mut Builder<'_>, reduce: Reduce) -> Value {
        let cluster_size = match reduce.cluster {
            0 => self.size,
            size => size.min(self.size),
        };
        let ty = b.ty(reduce.value);
        let combiner = Combiner::of(reduce.op, ty.scalar().expect("only numbers are reduced"));
        let own = own_lane(b);
        let mut members = self.active_lanes(b);
        if cluster_size < self.size {
            let start = b.iand_imm(own, !(cluster_size - 1));
            let end = b.iadd_imm(start, cluster_size);
            members = bits_from(b, &members, start);
            members = bits_before(b, &members, end);
        }
        let earlier_members = bits_before(b, &members, own);
        let previous = highest_bit(b, &earlier_members);

        let follow = |b: &mut Builder<'_>, link, value| {
            let exists = b.ine_imm(link, NO_LANE);
            let lane = b.select(exists, link, own);
            let value = self.shuffle(b, value, ShuffleKind::Index, lane);
            Linked { exists, value }
        };
        let mut total = reduce.value;
        let mut link = previous;
        for _ in 0..cluster_size.ilog2() {
            let earlier = follow(b, link, total);
            let combined = b.alu(combiner.op, &[earlier.value, total]);
            total = b.select(earlier.exists, combined, total);
            link = follow(b, link, link).value;
        }

        match reduce.scan {
            Scan::Inclusive => total,
            Scan::Exclusive => {
                let earlier = follow(b, previous, total);
                let identity = b.splat_constant(ty, combiner.identity);
                b.select(earlier.exists, earlier.value, identity)
            }
            // A reduction is the total of the last member.
            _ => {
                let last = highest_bit(b, &members);
                if cluster_size == self.size {
                    read_invocation(b, total, last)
                } else {
                    self.shuffle(b, total, ShuffleKind::Index, last)
                }
            }
        }
    }
}

/// How a reduction combines two values.
struct Combiner {
    op: AluOp,
    /// The bits of the value that changes no other when it is combined with it.
    identity: u64,
}

impl Combiner {
    fn of(reduction: ReduceOp, scalar: Scalar) -> Self {
        let with = |op, identity| Self { op, identity };
        let is_bool = scalar == Scalar::Bool;
        let ones = scalar.mask();
        let largest_signed = ones >> 1;
        match reduction {
            ReduceOp::IAdd => with(AluOp::IAdd, 0),
            ReduceOp::FAdd => with(AluOp::FAdd, 0),
            ReduceOp::IMul => with(AluOp::IMul, 1),
            ReduceOp::FMul => with(AluOp::FMul, scalar.float_bits(1.0)),
            ReduceOp::SMin => with(AluOp::SMin, largest_signed),
            ReduceOp::UMin => with(AluOp::UMin, ones),
            ReduceOp::FMin => with(AluOp::FMin, scalar.float_bits(f64::INFINITY)),
            ReduceOp::SMax => with(AluOp::SMax, !largest_signed),
            ReduceOp::UMax => with(AluOp::UMax, 0),
            ReduceOp::FMax => with(AluOp::FMax, scalar.float_bits(f64::NEG_INFINITY)),
            ReduceOp::And if is_bool => with(AluOp::And, ones),
            ReduceOp::And => with(AluOp::IAnd, ones),
            ReduceOp::Or if is_bool => with(AluOp::Or, 0),
            ReduceOp::Or => with(AluOp::IOr, 0),
            ReduceOp::Xor if is_bool => with(AluOp::BNe, 0),
            ReduceOp::Xor => with(AluOp::IXor, 0),
            _ => unreachable!("the reduction `{reduction}` has no combiner"),
        }
    }
}
