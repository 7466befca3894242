//! Operations across the lanes of a subgroup.

use ir_core::intrinsics::{
    QuadDirection, Reduce, ReduceOp, Scan, ShuffleKind, SubgroupOp, VoteKind,
};
use ir_core::{AluOp, Scalar, Value};

use super::ballot::Ballot;
use super::raster::{QUAD_LANES, quad_start};
use super::{Lanes, Machine, Mask};
use crate::{Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn subgroup_op(&mut self, op: SubgroupOp) -> Result<(), Stop> {
        let active = self.subgroup.active;
        let size = self.device.subgroup_size;
        let first = active.trailing_zeros();
        match op {
            SubgroupOp::Elect(_) => self.set_each(|_, lane, _| (lane == first).into()),
            SubgroupOp::FirstInvocation(_) => self.set_all(first.into()),
            SubgroupOp::Vote(vote) => self.set_all(self.vote(vote.value, vote.kind)),
            SubgroupOp::Ballot(ballot) => {
                let mut bits = Ballot::default();
                for lane in Lanes(active) {
                    bits.add(lane, self.word(lane, ballot.condition, 0).field(0, 1));
                }
                let width = self.scalar_of(self.inst).bits();
                self.set_each(|_, _, component| bits.field(component * width, width))
            }
            SubgroupOp::InverseBallot(inverse) => self
                .set_each(|machine, lane, _| machine.ballot(lane, inverse.ballot).field(lane, 1)),
            SubgroupOp::BallotBitExtract(extract) => self.set_each(
                |machine, lane, _| match machine.lane_operand(lane, extract.lane) {
                    Some(bit) if bit < size => machine.ballot(lane, extract.ballot).field(bit, 1),
                    _ => Word::UNDEFINED,
                },
            ),
            SubgroupOp::BallotBitCount(count) => self.set_each(|machine, lane, _| {
                let ballot = machine.ballot(lane, count.ballot);
                let counted = ballot.below(scanned(count.scan, lane).min(size));
                counted.map(|bits| u64::from(bits.count_ones())).into()
            }),
            SubgroupOp::BallotFindLsb(find) => self.set_each(|machine, lane, _| {
                let bits = machine.ballot(lane, find.ballot).below(size);
                bits.and_then(|bits| Lanes(bits).next())
                    .map(u64::from)
                    .into()
            }),
            SubgroupOp::BallotFindMsb(find) => self.set_each(|machine, lane, _| {
                let bits = machine.ballot(lane, find.ballot).below(size);
                bits.and_then(Mask::checked_ilog2).map(u64::from).into()
            }),
            SubgroupOp::ReadInvocation(read) => self.read_lanes(read.value, |machine, lane| {
                // The result is undefined unless all active lanes name the same one.
                let from = machine.lane_operand(lane, read.lane)?;
                let agrees = |other| machine.lane_operand(other, read.lane) == Some(from);
                Lanes(active).all(agrees).then_some(from)
            }),
            SubgroupOp::ReadFirst(read) => self.read_lanes(read.value, |_, _| Some(first)),
            SubgroupOp::SubgroupShuffle(shuffle) => {
                self.read_lanes(shuffle.value, |machine, lane| {
                    let operand = machine.lane_operand(lane, shuffle.operand)?;
                    match shuffle.kind {
                        ShuffleKind::Xor => Some(lane ^ operand),
                        ShuffleKind::Up => lane.checked_sub(operand),
                        ShuffleKind::Down => lane.checked_add(operand),
                        _ => Some(operand),
                    }
                })
            }
            SubgroupOp::QuadBroadcast(broadcast) => {
                self.read_lanes(broadcast.value, |machine, lane| {
                    let within = machine.lane_operand(lane, broadcast.lane)?;
                    (within < QUAD_LANES).then(|| quad_start(lane) + within)
                })
            }
            SubgroupOp::QuadSwap(swap) => {
                self.read_lanes(swap.value, |_, lane| match swap.direction {
                    QuadDirection::Horizontal => Some(lane ^ 0b01),
                    QuadDirection::Vertical => Some(lane ^ 0b10),
                    _ => Some(lane ^ 0b11),
                })
            }
            SubgroupOp::Reduce(reduce) => {
                // Each lane walks all the others.
                self.device.spend(u64::from(active.count_ones()).pow(2))?;
                self.set_each(|machine, lane, component| machine.reduce(lane, component, reduce))
            }
            _ => Err(self.unsupported()),
        }
    }

    /// An operand that names a lane or a distance between lanes, if it is defined.
    pub(super) fn lane_operand(&self, lane: u32, operand: Value) -> Option<u32> {
        self.word(lane, operand, 0).u32()
    }

    /// Gives each lane the value of the lane that `from` picks for it.
    pub(super) fn read_lanes(
        &mut self,
        value: Value,
        from: impl Fn(&Self, u32) -> Option<u32>,
    ) -> Result<(), Stop> {
        self.set_each(|machine, lane, component| {
            let from = from(machine, lane).filter(|&from| machine.is_active(from));
            from.map_or(Word::UNDEFINED, |from| machine.word(from, value, component))
        })
    }

    /// The components of `value`, end to end.
    fn ballot(&self, lane: u32, value: Value) -> Ballot {
        let width = self.scalar_of(value).bits();
        let mut all = Ballot::default();
        for (component, &word) in (0..).zip(self.get(lane, value)) {
            all.add(component * width, word.field(0, width));
        }
        all
    }

    fn vote(&self, value: Value, kind: VoteKind) -> Word {
        let scalar = self.scalar_of(value);
        let alu = self.device.alu;
        let reference = self.get(self.subgroup.active.trailing_zeros(), value);
        let combine = if kind == VoteKind::Any {
            AluOp::Or
        } else {
            AluOp::And
        };
        let mut result = Word::from(kind != VoteKind::Any);
        for lane in Lanes(self.subgroup.active) {
            for (&own, &reference) in self.get(lane, value).iter().zip(reference) {
                let vote = match kind {
                    VoteKind::Any | VoteKind::All => own,
                    VoteKind::FloatEqual => alu.compare(AluOp::FEq, scalar, [own, reference]),
                    _ => alu.compare(AluOp::IEq, scalar, [own, reference]),
                };
                result = alu.same_type(combine, Scalar::Bool, [result, vote]);
            }
        }
        result
    }

    fn reduce(&self, lane: u32, component: u32, reduce: Reduce) -> Word {
        let scalar = self.scalar_of(reduce.value);
        let float = |value| Word::from_float(scalar, value).bits;
        let (op, identity) = match reduce.op {
            ReduceOp::IAdd => (AluOp::IAdd, 0),
            ReduceOp::FAdd => (AluOp::FAdd, 0),
            ReduceOp::IMul => (AluOp::IMul, 1),
            ReduceOp::FMul => (AluOp::FMul, float(1.0)),
            ReduceOp::SMin => (AluOp::SMin, scalar.mask() >> 1),
            ReduceOp::UMin => (AluOp::UMin, scalar.mask()),
            ReduceOp::FMin => (AluOp::FMin, float(f64::INFINITY)),
            ReduceOp::SMax => (AluOp::SMax, 1 << (scalar.bits() - 1)),
            ReduceOp::UMax => (AluOp::UMax, 0),
            ReduceOp::FMax => (AluOp::FMax, float(f64::NEG_INFINITY)),
            ReduceOp::And => (AluOp::IAnd, scalar.mask()),
            ReduceOp::Or => (AluOp::IOr, 0),
            _ => (AluOp::IXor, 0),
        };
        let cluster = if reduce.cluster == 0 {
            Mask::BITS
        } else {
            reduce.cluster
        };
        let end = scanned(reduce.scan, lane);
        let takes_part = |&other: &u32| other / cluster == lane / cluster && other < end;
        let lanes = Lanes(self.subgroup.active).filter(takes_part);
        let words = lanes.map(|other| self.word(other, reduce.value, component));
        let combine = |a, b| self.device.alu.same_type(op, scalar, [a, b]);
        words.reduce(combine).unwrap_or(Word::new(identity))
    }
}

/// How many lanes, from the first, count for `lane`.
fn scanned(scan: Scan, lane: u32) -> u32 {
    match scan {
        Scan::Inclusive => lane + 1,
        Scan::Exclusive => lane,
        _ => Mask::BITS,
    }
}
