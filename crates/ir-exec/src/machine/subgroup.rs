//! Operations across the lanes of a subgroup.

use ir_core::intrinsics::{
    QuadDirection, Reduce, ReduceOp, Scan, ShuffleKind, SubgroupOp, VoteKind,
};
use ir_core::{AluOp, Scalar, Value};

use super::alu::Typed;
use super::{Lanes, Machine, Mask};
use crate::{Stop, Word};

impl Machine<'_, '_> {
    pub(super) fn subgroup_op(&mut self, op: SubgroupOp) -> Result<(), Stop> {
        use SubgroupOp::*;
        let (active, width) = (self.sub.active, self.scalar_of(self.inst).bits());
        let first = active.trailing_zeros();
        let number = |m: &Self, lane, value| m.word(lane, value, 0).u32();
        match op {
            Elect(_) => self.set_each(|_, lane, _| (lane == first).into()),
            FirstInvocation(_) => self.set_each(|_, _, _| first.into()),
            Vote(it) => {
                let answer = self.vote(it.value, it.kind);
                self.set_each(|_, _, _| answer)
            }
            Ballot(it) => {
                let add =
                    |all: Word, lane| all.with_field(lane, 1, self.word(lane, it.condition, 0));
                let ballot = Lanes(active).fold(Word::ZERO, add);
                self.set_each(|_, _, at| ballot.field(at * width, width))
            }
            InverseBallot(it) => {
                self.set_each(|m, lane, _| m.ballot(lane, it.ballot).field(lane, 1))
            }
            BallotBitExtract(it) => self.set_each(|m, lane, _| {
                let bit = number(m, lane, it.lane).filter(|&bit| bit < m.device.subgroup_size);
                bit.map_or(Word::UNDEFINED, |bit| {
                    m.ballot(lane, it.ballot).field(bit, 1)
                })
            }),
            BallotBitCount(it) => self.set_each(|m, lane, _| {
                let counted = m.ballot(lane, it.ballot).field(0, scanned(it.scan, lane));
                counted.map(|bits| bits.count_ones().into())
            }),
            BallotFindLsb(it) => self.set_each(|m, lane, _| {
                let bits = m.ballot(lane, it.ballot).bits().filter(|&bits| bits != 0);
                bits.map(|bits| u64::from(bits.trailing_zeros())).into()
            }),
            BallotFindMsb(it) => self.set_each(|m, lane, _| {
                m.ballot(lane, it.ballot)
                    .bits()
                    .and_then(u64::checked_ilog2)
                    .map(u64::from)
                    .into()
            }),
            ReadInvocation(it) => self.gather(it.value, |m, lane| {
                let agreed = |&from: &u32| {
                    Lanes(active).all(|other| number(m, other, it.lane) == Some(from))
                };
                number(m, lane, it.lane).filter(agreed)
            }),
            ReadFirst(it) => self.gather(it.value, |_, _| Some(first)),
            SubgroupShuffle(it) => self.gather(it.value, |m, lane| {
                let operand = number(m, lane, it.operand)?;
                match it.kind {
                    ShuffleKind::Xor => Some(lane ^ operand),
                    ShuffleKind::Up => lane.checked_sub(operand),
                    ShuffleKind::Down => lane.checked_add(operand),
                    _ => Some(operand),
                }
            }),
            QuadBroadcast(it) => self.gather(it.value, |m, lane| {
                Some(lane & !3 | number(m, lane, it.lane).filter(|&at| at < 4)?)
            }),
            QuadSwap(it) => self.gather(it.value, |_, lane| match it.direction {
                QuadDirection::Horizontal => Some(lane ^ 1),
                QuadDirection::Vertical => Some(lane ^ 2),
                _ => Some(lane ^ 3),
            }),
            Reduce(it) => {
                self.device.spend(u64::from(active.count_ones()).pow(2))?;
                self.set_each(|m, lane, at| m.reduce(lane, at, it))
            }
            _ => Err(self.unsupported()),
        }
    }

    /// Gives each lane the value of the lane that `from` picks for it.
    pub(super) fn gather(
        &mut self,
        value: Value,
        from: impl Fn(&Self, u32) -> Option<u32>,
    ) -> Result<(), Stop> {
        self.set_each(|machine, lane, at| {
            let from = from(machine, lane).filter(|&from| machine.is_active(from));
            from.map_or(Word::UNDEFINED, |from| machine.word(from, value, at))
        })
    }

    /// The bits of a ballot that stand for lanes.
    fn ballot(&self, lane: u32, value: Value) -> Word {
        let width = self.scalar_of(value).bits();
        let words = (0..).zip(self.get(lane, value));
        let all = words.fold(Word::ZERO, |all, (at, &word)| {
            all.with_field(at * width, width, word)
        });
        all.field(0, self.device.subgroup_size)
    }

    fn vote(&self, value: Value, kind: VoteKind) -> Word {
        let (scalar, alu, first) = (
            self.scalar_of(value),
            self.device.alu,
            self.sub.active.trailing_zeros(),
        );
        let apply = |op, scalar, words: [Word; 2]| {
            alu.scalar(op, Scalar::Bool, &words.map(|word| Typed { scalar, word }))
        };
        let pairs = Lanes(self.sub.active)
            .flat_map(|lane| self.get(lane, value).iter().zip(self.get(first, value)));
        pairs.fold((kind != VoteKind::Any).into(), |so_far, (&own, &first)| {
            let (op, own) = match kind {
                VoteKind::Any => (AluOp::Or, own),
                VoteKind::All => (AluOp::And, own),
                VoteKind::FloatEqual => (AluOp::And, apply(AluOp::FEq, scalar, [own, first])),
                _ => (AluOp::And, apply(AluOp::IEq, scalar, [own, first])),
            };
            apply(op, Scalar::Bool, [so_far, own])
        })
    }

    fn reduce(&self, lane: u32, component: u32, it: Reduce) -> Word {
        let scalar = self.scalar_of(it.value);
        let float = |value| Word::from_float(scalar, value).bits;
        let (op, identity) = match it.op {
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
        let cluster = if it.cluster == 0 {
            Mask::BITS
        } else {
            it.cluster
        };
        let counts =
            |&other: &u32| other / cluster == lane / cluster && other < scanned(it.scan, lane);
        let words = Lanes(self.sub.active)
            .filter(counts)
            .map(|other| self.word(other, it.value, component));
        let combine = |a, b| {
            self.device
                .alu
                .scalar(op, scalar, &[a, b].map(|word| Typed { scalar, word }))
        };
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
