//! Subgroup operations for one subgroup size: scalar, with ballots no wider than the subgroup.
//!
//! SPIR-V lets any type move between invocations, and makes every ballot 128 bits. Hardware moves
//! one 32-bit register at a time, its ballot has a bit for each invocation that exists, and each GPU
//! has only some of the operations. This module fits the former to the latter.
//!
//! A *lane* is an invocation's number within its subgroup.

mod ballot;
mod scan;
mod shuffle;

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    FirstInvocation, LoadSystemValue, ReadFirst, SubgroupOp, Vote, VoteKind,
};
use ir_core::{AluOp, BuiltIn, Inst, Op, Shader, Type, Value};

use self::ballot::lowest_bit;
use self::shuffle::{exchange_by_words, is_one_word, read_invocation};

ir_core::flags! {
    /// Subgroup operations to build from others. Ballots, `any` and `all` votes and
    /// `read_invocation` always stay, and rotations and operations on a ballot's bits never do.
    pub struct SubgroupLowering {
        /// `elect`, for NVIDIA and Intel.
        ELECT = 0,
        /// `first_invocation`, for NVIDIA.
        FIRST_INVOCATION = 1,
        /// `read_first`, for NVIDIA.
        READ_FIRST = 2,
        /// The vote on whether floats are equal, for NVIDIA, Adreno and AMD.
        VOTE_FLOAT_EQUAL = 3,
        /// The vote on whether integers are equal, for Adreno and AMD.
        VOTE_INT_EQUAL = 4,
        /// The eq, ge, gt, le and lt masks, for Adreno, Intel and AMD.
        MASKS = 5,
        /// Xor, up and down shuffles, to shuffles by index, for Adreno, Intel and AMD.
        RELATIVE_SHUFFLE = 6,
        /// Every shuffle, to a loop of `read_invocation`, for Adreno.
        SHUFFLE = 7,
        /// Quad broadcasts and swaps, to shuffles, for NVIDIA.
        QUAD = 8,
        /// Quad broadcasts whose lane is not a constant, for Adreno, Intel and AMD.
        DYNAMIC_QUAD_BROADCAST = 9,
        /// Reductions and scans, to shuffles, for NVIDIA.
        REDUCE = 10,
    }
}

/// From one quad up to the bits of a SPIR-V ballot.
const SIZES: std::ops::RangeInclusive<u32> = 4..=128;

/// Rotation has no intrinsic, and stays an opaque instruction of this name.
const ROTATE: &str = "GroupNonUniformRotateKHR";

/// Fixes the subgroup size, narrows ballots to `size / 32` words (at least one), makes each
/// exchange move one 32-bit word, and lowers what is in `lowering`.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_subgroups(
    shader: &mut Shader,
    size: u32,
    lowering: SubgroupLowering,
) -> Result<Progress, PassError> {
    if !size.is_power_of_two() || !SIZES.contains(&size) {
        let construct = format!("a subgroup size of {size}");
        let advice = "use a power of two from 4 to 128";
        return Err(PassError::unsupported(construct, advice));
    }
    let subgroup = Subgroup { size, lowering };
    Ok(rewrite_each(shader, |b, inst| {
        let Some(value) = subgroup.lower(b, inst) else {
            return Rewrite::Keep;
        };
        // Counts and lanes are computed as `u32`, and the source may want another integer type.
        let scalar = b.current_type().scalar();
        let scalar = scalar.expect("a subgroup operation has a numeric result");
        Rewrite::Value(b.convert(value, scalar))
    }))
}

/// The target's subgroup. Its methods build only operations that the target has.
#[derive(Clone, Copy)]
struct Subgroup {
    size: u32,
    lowering: SubgroupLowering,
}

impl Subgroup {
    /// Whether any of `flags` is asked for.
    fn lowers(self, flags: SubgroupLowering) -> bool {
        self.lowering.intersects(flags)
    }

    /// What replaces `inst`, unless the target has it as it is.
    fn lower(self, b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
        if let Some(LoadSystemValue { which }) = b.intrinsic(inst) {
            return match which {
                BuiltIn::SUBGROUP_SIZE => Some(b.imm_u32(self.size)),
                _ => self.lower_mask(b, which),
            };
        }
        if matches!(b.op(inst), Op::Opaque(_)) && b.op_name(inst) == ROTATE {
            return self.lower_rotate(b, inst);
        }
        let op = b.intrinsic_of(inst)?;
        let needs_words = !is_one_word(b.ty(inst));
        match op {
            SubgroupOp::Elect(_) if self.lowers(SubgroupLowering::ELECT) => {
                let first = self.first_invocation(b);
                let own = own_lane(b);
                Some(b.ieq(first, own))
            }
            SubgroupOp::FirstInvocation(_) if self.lowers(SubgroupLowering::FIRST_INVOCATION) => {
                Some(self.first_invocation(b))
            }
            SubgroupOp::Vote(vote) => self.lower_vote(b, vote),
            SubgroupOp::ReadFirst(read)
                if needs_words || self.lowers(SubgroupLowering::READ_FIRST) =>
            {
                Some(self.read_first(b, read.value))
            }
            SubgroupOp::ReadInvocation(read) if needs_words => {
                Some(read_invocation(b, read.value, read.lane))
            }
            SubgroupOp::SubgroupShuffle(shuffle)
                if needs_words || self.lowers_shuffle(shuffle.kind) =>
            {
                Some(self.shuffle(b, shuffle.value, shuffle.kind, shuffle.operand))
            }
            SubgroupOp::QuadBroadcast(broadcast) => self.lower_quad_broadcast(b, broadcast),
            SubgroupOp::QuadSwap(swap) => self.lower_quad_swap(b, swap),
            SubgroupOp::Reduce(reduce) => self.lower_reduce(b, reduce),
            other => self.lower_ballot_operation(b, other),
        }
    }

    fn first_invocation(self, b: &mut Builder<'_>) -> Value {
        if !self.lowers(SubgroupLowering::FIRST_INVOCATION) {
            return b.emit(Type::U32, FirstInvocation {});
        }
        let active = self.active_lanes(b);
        lowest_bit(b, &active)
    }

    fn read_first(self, b: &mut Builder<'_>, value: Value) -> Value {
        if !self.lowers(SubgroupLowering::READ_FIRST) {
            return exchange_by_words(b, value, |value| ReadFirst { value });
        }
        let first = self.first_invocation(b);
        read_invocation(b, value, first)
    }

    /// All values are equal if each is equal to the first invocation's.
    fn lower_vote(self, b: &mut Builder<'_>, vote: Vote) -> Option<Value> {
        let ty = b.ty(vote.value);
        let (comparison, flag) = match vote.kind {
            VoteKind::FloatEqual => (AluOp::FEq, SubgroupLowering::VOTE_FLOAT_EQUAL),
            VoteKind::IntEqual if ty.is_bool() => (AluOp::BEq, SubgroupLowering::VOTE_INT_EQUAL),
            VoteKind::IntEqual => (AluOp::IEq, SubgroupLowering::VOTE_INT_EQUAL),
            _ => return None,
        };
        if ty.is_scalar() && ty.bits() <= 32 && !self.lowers(flag) {
            return None;
        }
        let first = self.read_first(b, vote.value);
        let mut is_equal = b.alu(comparison, &[vote.value, first]);
        if ty.is_vector() {
            is_equal = b.alu(AluOp::All, &[is_equal]);
        }
        let all_equal = Vote {
            value: is_equal,
            kind: VoteKind::All,
        };
        Some(b.emit(Type::BOOL, all_equal))
    }
}

fn own_lane(b: &mut Builder<'_>) -> Value {
    b.system_value(Type::U32, BuiltIn::SUBGROUP_INVOCATION)
}
