//! Instructions through which invocations talk.
//!
//! Some are from the extensions that came before SPIR-V 1.3 had subgroups. Others are core
//! instructions whose scope, semantics or cluster size was a specialisation constant.

use ir_builder::Builder;
use ir_core::Value;
use ir_core::intrinsics::{
    Ballot, Barrier, EmitVertex, EndPrimitive, QuadDirection, QuadSwap, ReadFirst, ReadInvocation,
    Reduce, ReduceOp, Scan, Scope, ShaderClock, Vote, VoteKind,
};
use spirv::{GroupOperation, Op as Spv};

use super::operation::{Operation, ordering, scope};
use crate::tables;

const QUAD_SIZE: u32 = 4;

pub(super) fn lower(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    let ty = operation.ty;
    let vote = |b: &mut Builder<'_>, value, kind| b.emit(ty, Vote { value, kind });
    // Only the active invocations of the quad count, as in any reduction.
    let quad_vote = |b: &mut Builder<'_>, value, op| {
        b.emit(
            ty,
            Reduce {
                value,
                op,
                scan: Scan::Reduce,
                cluster: QUAD_SIZE,
            },
        )
    };
    Some(match (operation.opcode?, &operation.srcs[..]) {
        (Spv::SubgroupBallotKHR, &[condition]) => b.emit(ty, Ballot { condition }),
        (Spv::SubgroupFirstInvocationKHR, &[value]) => b.emit(ty, ReadFirst { value }),
        (Spv::SubgroupReadInvocationKHR, &[value, lane]) => {
            b.emit(ty, ReadInvocation { value, lane })
        }
        (Spv::SubgroupAllKHR, &[value]) => vote(b, value, VoteKind::All),
        (Spv::SubgroupAnyKHR, &[value]) => vote(b, value, VoteKind::Any),
        (Spv::SubgroupAllEqualKHR, &[value]) if b.ty(value).is_float() => {
            vote(b, value, VoteKind::FloatEqual)
        }
        (Spv::SubgroupAllEqualKHR, &[value]) => vote(b, value, VoteKind::IntEqual),
        (Spv::GroupNonUniformQuadAllKHR, &[value]) => quad_vote(b, value, ReduceOp::And),
        (Spv::GroupNonUniformQuadAnyKHR, &[value]) => quad_vote(b, value, ReduceOp::Or),
        (Spv::ControlBarrier, &[execution, memory, order]) => {
            barrier(b, scope(b, execution)?, memory, order)?
        }
        (Spv::MemoryBarrier, &[memory, order]) => barrier(b, Scope::None, memory, order)?,
        (Spv::ReadClockKHR, &[clock]) => b.emit(
            ty,
            ShaderClock {
                scope: scope(b, clock)?,
            },
        ),
        (Spv::EmitStreamVertex, &[stream]) => b.emit(
            ty,
            EmitVertex {
                stream: b.const_u32(stream)?,
            },
        ),
        (Spv::EndStreamPrimitive, &[stream]) => b.emit(
            ty,
            EndPrimitive {
                stream: b.const_u32(stream)?,
            },
        ),
        (opcode, &[group, ref rest @ ..]) if scope(b, group) == Some(Scope::Subgroup) => {
            match (opcode, rest) {
                (Spv::GroupAll, &[value]) => vote(b, value, VoteKind::All),
                (Spv::GroupAny, &[value]) => vote(b, value, VoteKind::Any),
                (Spv::GroupBroadcast, &[value, lane]) => b.emit(ty, ReadInvocation { value, lane }),
                (Spv::GroupNonUniformQuadSwap, &[value, direction]) => {
                    let direction = *QuadDirection::ALL.get(b.const_u32(direction)? as usize)?;
                    b.emit(ty, QuadSwap { value, direction })
                }
                _ => reduction(b, operation, reduce_op(opcode)?, rest)?,
            }
        }
        _ => return None,
    })
}

fn barrier(b: &mut Builder<'_>, execution: Scope, memory: Value, order: Value) -> Option<Value> {
    let barrier = Barrier {
        execution,
        memory: scope(b, memory)?,
        order: ordering(b, order)?,
    };
    Some(b.effect(barrier).value())
}

fn reduce_op(opcode: Spv) -> Option<ReduceOp> {
    use Spv::*;
    Some(match opcode {
        GroupIAdd | GroupIAddNonUniformAMD => ReduceOp::IAdd,
        GroupFAdd | GroupFAddNonUniformAMD => ReduceOp::FAdd,
        GroupFMin | GroupFMinNonUniformAMD => ReduceOp::FMin,
        GroupUMin | GroupUMinNonUniformAMD => ReduceOp::UMin,
        GroupSMin | GroupSMinNonUniformAMD => ReduceOp::SMin,
        GroupFMax | GroupFMaxNonUniformAMD => ReduceOp::FMax,
        GroupUMax | GroupUMaxNonUniformAMD => ReduceOp::UMax,
        GroupSMax | GroupSMaxNonUniformAMD => ReduceOp::SMax,
        _ => tables::reduce_from_spirv(opcode).or(tables::logical_reduce_from_spirv(opcode))?,
    })
}

/// `srcs` are the value and, for a clustered reduction, the size of a cluster.
fn reduction(
    b: &mut Builder<'_>,
    operation: &Operation,
    op: ReduceOp,
    srcs: &[Value],
) -> Option<Value> {
    let (scan, cluster) = match GroupOperation::from_u32(*operation.words.first()?)? {
        GroupOperation::ClusteredReduce => (Scan::Reduce, b.const_u32(*srcs.get(1)?)?),
        whole_subgroup => (tables::scan_from_spirv(whole_subgroup)?, 0),
    };
    let value = *srcs.first()?;
    Some(b.emit(
        operation.ty,
        Reduce {
            value,
            op,
            scan,
            cluster,
        },
    ))
}
