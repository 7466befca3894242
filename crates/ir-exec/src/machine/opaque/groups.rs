//! Subgroup operations from extensions.

use ir_core::intrinsics::{
    Ballot, ReadFirst, ReadInvocation, Reduce, ReduceOp, Scan, SubgroupOp, Vote, VoteKind,
};

use super::Operation;
use crate::machine::Machine;
use crate::machine::raster::QUAD_LANES;
use crate::{Handled, Stop};

impl Machine<'_, '_> {
    pub(super) fn group_op(&mut self, operation: &Operation<'_>) -> Result<Handled, Stop> {
        let vote = |value, kind| SubgroupOp::Vote(Vote { value, kind });
        let quad_vote = |value, op| {
            SubgroupOp::Reduce(Reduce {
                value,
                op,
                scan: Scan::Reduce,
                cluster: QUAD_LANES,
            })
        };
        let op = match (operation.name, &operation.srcs[..]) {
            ("SubgroupBallotKHR", &[condition]) => SubgroupOp::Ballot(Ballot { condition }),
            ("SubgroupFirstInvocationKHR", &[value]) => SubgroupOp::ReadFirst(ReadFirst { value }),
            ("SubgroupReadInvocationKHR", &[value, lane]) => {
                SubgroupOp::ReadInvocation(ReadInvocation { value, lane })
            }
            ("SubgroupAllKHR", &[value]) => vote(value, VoteKind::All),
            ("SubgroupAnyKHR", &[value]) => vote(value, VoteKind::Any),
            ("SubgroupAllEqualKHR", &[value]) if self.scalar_of(value).is_float() => {
                vote(value, VoteKind::FloatEqual)
            }
            ("SubgroupAllEqualKHR", &[value]) => vote(value, VoteKind::IntEqual),
            ("GroupNonUniformQuadAllKHR", &[value]) => quad_vote(value, ReduceOp::And),
            ("GroupNonUniformQuadAnyKHR", &[value]) => quad_vote(value, ReduceOp::Or),
            ("GroupNonUniformRotateKHR", &[_scope, value, delta, ref cluster @ ..]) => {
                self.read_lanes(value, |machine, lane| {
                    let subgroup = machine.device.subgroup_size;
                    let size = match cluster.first() {
                        Some(&cluster) => machine.lane_operand(lane, cluster)?,
                        None => subgroup,
                    };
                    let moved = lane.wrapping_add(machine.lane_operand(lane, delta)?);
                    let is_legal = size.is_power_of_two() && size <= subgroup;
                    is_legal.then(|| lane - lane % size + moved % size)
                })?;
                return Ok(Handled::Yes);
            }
            _ => return Ok(Handled::No),
        };
        self.subgroup_op(op)?;
        Ok(Handled::Yes)
    }
}
