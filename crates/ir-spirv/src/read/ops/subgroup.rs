//! Subgroup operations.

use ir_core::Type;
use ir_core::intrinsics::{
    Ballot, BallotBitCount, BallotBitExtract, BallotFindLsb, BallotFindMsb, Elect, InverseBallot,
    QuadBroadcast, QuadDirection, QuadSwap, ReadFirst, ReadInvocation, Reduce, Scan, Scope,
    SubgroupShuffle, Vote, VoteKind,
};
use spirv::{GroupOperation, Op};

use super::{Modelled, or_opaque};
use crate::read::Reader;
use crate::read::stream::{first, word};
use crate::tables;

impl Reader<'_> {
    pub(super) fn subgroup(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        let family = Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32;
        let (&scope, operands) = or_opaque!(operands.split_first());
        if !family.contains(&(op as u32)) || self.scope(scope) != Some(Scope::Subgroup) {
            return Ok(None);
        }
        if op == Op::GroupNonUniformElect {
            return self.intrinsic(ty, Elect {});
        }
        if let Some(op) = tables::reduce_from_spirv(op).or(tables::logical_reduce_from_spirv(op)) {
            let ([operation, value], rest) = first(operands)?;
            let operation = or_opaque!(GroupOperation::from_u32(operation));
            let mut scan = Scan::Reduce;
            // The IR's cluster size of 0 means the whole subgroup.
            let mut cluster = 0;
            if operation == GroupOperation::ClusteredReduce {
                cluster = or_opaque!(self.constant(word(rest, 0)?).filter(|&size| size != 0));
            } else {
                scan = or_opaque!(tables::scan_from_spirv(operation));
            }
            let value = self.value(value)?;
            return self.intrinsic(
                ty,
                Reduce {
                    value,
                    op,
                    scan,
                    cluster,
                },
            );
        }
        if op == Op::GroupNonUniformBallotBitCount {
            let ([operation, ballot], _) = first(operands)?;
            let scan =
                or_opaque!(GroupOperation::from_u32(operation).and_then(tables::scan_from_spirv));
            let ballot = self.value(ballot)?;
            return self.intrinsic(ty, BallotBitCount { ballot, scan });
        }
        match (op, &self.values(operands)?[..]) {
            (Op::GroupNonUniformAll, &[value]) => self.intrinsic(
                ty,
                Vote {
                    value,
                    kind: VoteKind::All,
                },
            ),
            (Op::GroupNonUniformAny, &[value]) => self.intrinsic(
                ty,
                Vote {
                    value,
                    kind: VoteKind::Any,
                },
            ),
            (Op::GroupNonUniformAllEqual, &[value]) => {
                let floats = self.shader.ty(value).is_float();
                let kind = if floats {
                    VoteKind::FloatEqual
                } else {
                    VoteKind::IntEqual
                };
                self.intrinsic(ty, Vote { value, kind })
            }
            (Op::GroupNonUniformBallot, &[condition]) => self.intrinsic(ty, Ballot { condition }),
            (Op::GroupNonUniformInverseBallot, &[ballot]) => {
                self.intrinsic(ty, InverseBallot { ballot })
            }
            (Op::GroupNonUniformBallotFindLSB, &[ballot]) => {
                self.intrinsic(ty, BallotFindLsb { ballot })
            }
            (Op::GroupNonUniformBallotFindMSB, &[ballot]) => {
                self.intrinsic(ty, BallotFindMsb { ballot })
            }
            (Op::GroupNonUniformBallotBitExtract, &[ballot, lane]) => {
                self.intrinsic(ty, BallotBitExtract { ballot, lane })
            }
            (Op::GroupNonUniformBroadcastFirst, &[value]) => {
                self.intrinsic(ty, ReadFirst { value })
            }
            (Op::GroupNonUniformBroadcast, &[value, lane]) => {
                self.intrinsic(ty, ReadInvocation { value, lane })
            }
            (Op::GroupNonUniformQuadBroadcast, &[value, lane]) => {
                self.intrinsic(ty, QuadBroadcast { value, lane })
            }
            (Op::GroupNonUniformQuadSwap, &[value, direction]) => {
                let direction = or_opaque!(self.shader.const_u32(direction));
                let direction = *or_opaque!(QuadDirection::ALL.get(direction as usize));
                self.intrinsic(ty, QuadSwap { value, direction })
            }
            (_, &[value, operand]) => {
                let kind = or_opaque!(tables::shuffle_from_spirv(op));
                self.intrinsic(
                    ty,
                    SubgroupShuffle {
                        value,
                        operand,
                        kind,
                    },
                )
            }
            _ => Ok(None),
        }
    }
}
