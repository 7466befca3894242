//! Subgroup operations.

use ir_core::intrinsics::{QuadDirection, Reduce, ReduceOp, Scope, SubgroupOp, VoteKind};
use ir_core::{Type, Value};
use spirv::{GroupOperation, Op as Spv};

use super::Outcome;
use crate::tables;
use crate::write::Writer;
use crate::write::shapes::unsigned;
use crate::write::words::Operands;

/// The opcode of a subgroup operation, and the type that SPIR-V gives its result.
struct GroupOp {
    opcode: Spv,
    ty: Type,
}

impl Writer<'_> {
    pub(super) fn subgroup_intrinsic(&mut self, value: Value, op: SubgroupOp) -> Outcome {
        let mut operands = Operands::from_slice(&[self.scope(Scope::Subgroup)]);
        match self.group_operands(value, op, &mut operands) {
            Some(GroupOp { opcode, ty }) => {
                let id = self.op(opcode, ty, &operands);
                self.result_from(value, id, ty)
            }
            None => self.unwritable(value),
        }
    }

    /// Appends what follows the scope, and returns the opcode and its result type. Ballots, lanes
    /// and counts are unsigned in SPIR-V.
    fn group_operands(
        &mut self,
        value: Value,
        op: SubgroupOp,
        out: &mut Operands,
    ) -> Option<GroupOp> {
        use Spv::*;
        let ty = self.shader.ty(value);
        // The opcode, and whether the first source is data of the result's type.
        let (opcode, takes_data) = match op {
            SubgroupOp::Elect(_) => (GroupNonUniformElect, false),
            SubgroupOp::Vote(vote) => match vote.kind {
                VoteKind::Any => (GroupNonUniformAny, true),
                VoteKind::All => (GroupNonUniformAll, true),
                _ => (GroupNonUniformAllEqual, true),
            },
            SubgroupOp::Ballot(_) if ty.components() == 4 => (GroupNonUniformBallot, false),
            SubgroupOp::InverseBallot(_) => (GroupNonUniformInverseBallot, false),
            SubgroupOp::BallotBitExtract(_) => (GroupNonUniformBallotBitExtract, false),
            SubgroupOp::BallotBitCount(count) => {
                out.push(tables::scan_to_spirv(count.scan)? as u32);
                (GroupNonUniformBallotBitCount, false)
            }
            SubgroupOp::BallotFindLsb(_) => (GroupNonUniformBallotFindLSB, false),
            SubgroupOp::BallotFindMsb(_) => (GroupNonUniformBallotFindMSB, false),
            SubgroupOp::ReadInvocation(_) => (GroupNonUniformBroadcast, true),
            SubgroupOp::ReadFirst(_) => (GroupNonUniformBroadcastFirst, true),
            SubgroupOp::SubgroupShuffle(shuffle) => (tables::shuffle_to_spirv(shuffle.kind)?, true),
            SubgroupOp::QuadBroadcast(_) => (GroupNonUniformQuadBroadcast, true),
            SubgroupOp::QuadSwap(swap) => {
                let direction = match swap.direction {
                    QuadDirection::Horizontal => 0,
                    QuadDirection::Vertical => 1,
                    _ => 2,
                };
                out.extend([self.value(swap.value), self.splat(Type::U32, direction)]);
                return Some(GroupOp {
                    opcode: GroupNonUniformQuadSwap,
                    ty,
                });
            }
            SubgroupOp::Reduce(reduce) => return self.reduction(ty, reduce, out),
            // SPIR-V has no such instruction. It is the lowest bit of a ballot of all active lanes.
            SubgroupOp::FirstInvocation(_) => {
                let everyone = self.splat(Type::BOOL, 1);
                let ballot = Type::U32.with_components(4);
                out.push(self.op(GroupNonUniformBallot, ballot, &[out[0], everyone]));
                (GroupNonUniformBallotFindLSB, false)
            }
            _ => return None,
        };
        for (position, src) in self.shader.srcs(value).enumerate() {
            out.push(if takes_data && position == 0 {
                self.value(src)
            } else {
                self.unsigned_value(src)
            });
        }
        let ty = if takes_data { ty } else { unsigned(ty) };
        Some(GroupOp { opcode, ty })
    }

    fn reduction(&mut self, ty: Type, reduce: Reduce, out: &mut Operands) -> Option<GroupOp> {
        let table = if ty.is_bool() {
            tables::logical_reduce_to_spirv
        } else {
            tables::reduce_to_spirv
        };
        let ty = if matches!(reduce.op, ReduceOp::UMin | ReduceOp::UMax) {
            unsigned(ty)
        } else {
            ty
        };
        let scan = match reduce.cluster {
            0 => tables::scan_to_spirv(reduce.scan)?,
            _ => GroupOperation::ClusteredReduce,
        };
        out.extend([scan as u32, self.value_as(reduce.value, ty)]);
        out.extend((reduce.cluster != 0).then(|| self.splat(Type::U32, reduce.cluster.into())));
        let opcode = table(reduce.op)?;
        Some(GroupOp { opcode, ty })
    }
}
