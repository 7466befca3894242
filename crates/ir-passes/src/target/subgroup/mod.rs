//! Subgroup operations for one subgroup size: scalar, with ballots no wider than the subgroup.

mod ballot;
mod scan;

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::*;
use ir_core::{AluOp, BuiltIn, Inst, Op, Scalar, Shader, Type, Value, Values};

ir_core::flags! {
    /// Subgroup operations to build from others. Ballots, `any` and `all` votes and
    /// `read_invocation` always stay, and rotations and operations on a ballot's bits never do.
    pub struct SubgroupLowering {
        /// `elect`.
        ELECT = 0,
        /// `first_invocation`.
        FIRST_INVOCATION = 1,
        /// `read_first`.
        READ_FIRST = 2,
        /// The vote on whether floats are equal.
        VOTE_FLOAT_EQUAL = 3,
        /// The vote on whether integers are equal.
        VOTE_INT_EQUAL = 4,
        /// The eq, ge, gt, le and lt masks.
        MASKS = 5,
        /// Xor, up and down shuffles, to shuffles by index.
        RELATIVE_SHUFFLE = 6,
        /// Every shuffle, to a loop of `read_invocation`.
        SHUFFLE = 7,
        /// Quad broadcasts and swaps, to shuffles.
        QUAD = 8,
        /// Quad broadcasts whose lane is not a constant.
        DYNAMIC_QUAD_BROADCAST = 9,
        /// Reductions and scans, to shuffles.
        REDUCE = 10,
    }
}

use SubgroupLowering as Lower;

/// Rotation has no intrinsic. Its sources are a scope, the value, a distance and maybe a cluster size.
const ROTATE: &str = "GroupNonUniformRotateKHR";

/// Fixes the subgroup size, narrows ballots to `size / 32` words (at least one), makes each
/// exchange move one 32-bit word, and lowers what is in `lowering`.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_subgroups(
    shader: &mut Shader,
    size: u32,
    lowering: SubgroupLowering,
) -> Result<Progress, PassError> {
    if !size.is_power_of_two() || !(4..=128).contains(&size) {
        let advice = "use a power of two from 4 to 128";
        return Err(PassError::unsupported(
            format!("a subgroup size of {size}"),
            advice,
        ));
    }
    let subgroup = Subgroup { size, lowering };
    Ok(rewrite_each(shader, |b, inst| {
        let Some(value) = subgroup.lower(b, inst) else {
            return Rewrite::Keep;
        };
        let scalar = b.current_type().scalar();
        Rewrite::Value(scalar.map_or(value, |scalar| b.convert(value, scalar)))
    }))
}

#[derive(Clone, Copy)]
struct Subgroup {
    size: u32,
    lowering: Lower,
}

impl Subgroup {
    fn lowers(self, flags: Lower) -> bool {
        self.lowering.intersects(flags)
    }

    fn lower(self, b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
        use SubgroupOp as S;
        if let Some(LoadSystemValue { which }) = b.intrinsic(inst) {
            return match which {
                BuiltIn::SUBGROUP_SIZE => Some(b.imm_u32(self.size)),
                _ => self.mask_value(b, which),
            };
        }
        if matches!(b.op(inst), Op::Opaque(_)) && b.op_name(inst) == ROTATE {
            return self.rotate(b, inst);
        }
        let ty = b.ty(inst);
        let stays = |flags| ty.is_scalar() && ty.bits() == 32 && !self.lowers(flags);
        Some(match b.intrinsic_of(inst)? {
            S::Elect(_) if self.lowers(Lower::ELECT) => {
                let (first, lane) = (self.first_invocation(b), lane(b));
                b.ieq(first, lane)
            }
            S::FirstInvocation(_) if self.lowers(Lower::FIRST_INVOCATION) => {
                self.first_invocation(b)
            }
            S::Vote(it) => return self.vote(b, it),
            S::ReadFirst(it) if !stays(Lower::READ_FIRST) => self.read_first(b, it.value),
            S::ReadInvocation(it) if !stays(Lower::NONE) => read(b, it.value, it.lane),
            S::SubgroupShuffle(it) if !stays(Lower::NONE) || self.lowers_shuffle(it.kind) => {
                self.shuffle(b, it.value, it.kind, it.operand)
            }
            S::QuadBroadcast(it) => {
                let dynamic = Lower::DYNAMIC_QUAD_BROADCAST.when(!b.is_constant(it.lane));
                if self.lowers(Lower::QUAD | dynamic) {
                    let (own, within) = (lane(b), b.convert(it.lane, Scalar::U32));
                    let first = b.iand_imm(own, !3);
                    let from = b.ior(first, within);
                    return Some(self.shuffle(b, it.value, ShuffleKind::Index, from));
                }
                (!stays(Lower::NONE)).then(|| {
                    by_words(b, it.value, |b, value| {
                        b.emit(b.ty(value), QuadBroadcast { value, ..it })
                    })
                })?
            }
            S::QuadSwap(it) if self.lowers(Lower::QUAD) => {
                let flipped = b.imm_u32(it.direction as u32 + 1);
                self.shuffle(b, it.value, ShuffleKind::Xor, flipped)
            }
            S::QuadSwap(it) if !stays(Lower::NONE) => by_words(b, it.value, |b, value| {
                b.emit(b.ty(value), QuadSwap { value, ..it })
            }),
            S::Reduce(it) if self.lowers(Lower::REDUCE) => self.scan(b, it),
            S::Reduce(it) if ty.is_vector() => {
                let scalars = b.components(it.value);
                let each = |&value: &Value| b.emit(ty.with_components(1), Reduce { value, ..it });
                let results: Values = scalars.iter().map(each).collect();
                b.vector(&results)
            }
            other => return self.ballot_operation(b, other),
        })
    }

    fn first_invocation(self, b: &mut Builder<'_>) -> Value {
        if !self.lowers(Lower::FIRST_INVOCATION) {
            return b.emit(Type::U32, FirstInvocation {});
        }
        let active = self.active(b);
        ballot::find(b, AluOp::FindLsb, &active)
    }

    fn read_first(self, b: &mut Builder<'_>, value: Value) -> Value {
        if !self.lowers(Lower::READ_FIRST) {
            return by_words(b, value, |b, value| {
                b.emit(b.ty(value), ReadFirst { value })
            });
        }
        let first = self.first_invocation(b);
        read(b, value, first)
    }

    fn vote(self, b: &mut Builder<'_>, Vote { value, kind }: Vote) -> Option<Value> {
        let ty = b.ty(value);
        let (test, flag) = match kind {
            VoteKind::FloatEqual => (AluOp::FEq, Lower::VOTE_FLOAT_EQUAL),
            VoteKind::IntEqual if ty.is_bool() => (AluOp::BEq, Lower::VOTE_INT_EQUAL),
            VoteKind::IntEqual => (AluOp::IEq, Lower::VOTE_INT_EQUAL),
            _ => return None,
        };
        if ty.is_scalar() && ty.bits() <= 32 && !self.lowers(flag) {
            return None;
        }
        let first = self.read_first(b, value);
        let same = b.alu(test, &[value, first]);
        let value = if ty.is_vector() {
            b.alu(AluOp::All, &[same])
        } else {
            same
        };
        Some(b.emit(
            Type::BOOL,
            Vote {
                value,
                kind: VoteKind::All,
            },
        ))
    }

    fn rotate(self, b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
        let srcs: Values = b.srcs(inst).collect();
        let (value, distance, cluster) = match srcs[..] {
            [_, value, distance] => (value, distance, self.size),
            [_, value, distance, cluster] => (value, distance, b.const_u32(cluster)?),
            _ => return None,
        };
        // It is opaque, so nothing has checked its types.
        let (ty, by) = (b.ty(inst), b.ty(distance));
        if !(ty.is_scalar_or_vector() && b.ty(value) == ty && by.is_scalar() && by.is_int()) {
            return None;
        }
        let (own, distance) = (lane(b), b.convert(distance, Scalar::U32));
        let (moved, within) = (b.iadd(own, distance), cluster.checked_sub(1)?);
        let parts = [b.iand_imm(own, !within), b.iand_imm(moved, within)];
        let from = b.ior(parts[0], parts[1]);
        Some(self.shuffle(b, value, ShuffleKind::Index, from))
    }

    fn lowers_shuffle(self, kind: ShuffleKind) -> bool {
        self.lowers(Lower::SHUFFLE | Lower::RELATIVE_SHUFFLE.when(kind != ShuffleKind::Index))
    }

    fn shuffle(self, b: &mut Builder<'_>, value: Value, kind: ShuffleKind, by: Value) -> Value {
        let (mut kind, mut operand) = (kind, b.convert(by, Scalar::U32));
        if self.lowers_shuffle(kind) && kind != ShuffleKind::Index {
            let own = lane(b);
            operand = match std::mem::replace(&mut kind, ShuffleKind::Index) {
                ShuffleKind::Xor => b.ixor(own, operand),
                ShuffleKind::Up => b.isub(own, operand),
                _ => b.iadd(own, operand),
            };
        }
        if !self.lowers(Lower::SHUFFLE) {
            return by_words(b, value, |b, value| {
                b.emit(
                    b.ty(value),
                    SubgroupShuffle {
                        value,
                        operand,
                        kind,
                    },
                )
            });
        }
        // Every invocation stays in the loop to its end, so each can be read.
        let (ty, mut first) = (b.ty(value), self.active(b));
        first.push(value);
        b.repeat(&first, &[ty], |b, now, labels| {
            let (&found, waiting) = now.split_last().expect("the value follows the ballot");
            let from = ballot::find(b, AluOp::FindLsb, waiting);
            let done = b.ieq_imm(from, u32::MAX);
            b.jump_if(done, labels.exit, &[found]);
            let (offered, wanted) = (read(b, value, from), b.ieq(operand, from));
            let after = b.iadd_imm(from, 1);
            let mut next = self.at_or_above(b, waiting, after);
            next.push(b.select(wanted, offered, found));
            next
        })[0]
    }
}

fn lane(b: &mut Builder<'_>) -> Value {
    b.system_value(Type::U32, BuiltIn::SUBGROUP_INVOCATION)
}

fn read(b: &mut Builder<'_>, value: Value, lane: Value) -> Value {
    by_words(b, value, |b, value| {
        b.emit(b.ty(value), ReadInvocation { value, lane })
    })
}

/// Moves a value between invocations, 32 bits at a time.
fn by_words(
    b: &mut Builder<'_>,
    value: Value,
    mut exchange: impl FnMut(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let ty = b.ty(value).with_components(1);
    let narrow = ty.scalar().map_or(Scalar::U32, Scalar::unsigned);
    let mut scalars = b.components(value);
    for scalar in scalars.iter_mut() {
        let moved = match ty.bits() {
            32 => exchange(b, *scalar),
            64 => {
                let words = b.bitcast(*scalar, Type::vector(Scalar::U32, 2));
                let words: Values = b
                    .components(words)
                    .iter()
                    .map(|&w| exchange(b, w))
                    .collect();
                b.vector(&words)
            }
            _ => {
                let bits = b.bitcast(*scalar, narrow.into());
                let word = b.convert(bits, Scalar::U32);
                let word = exchange(b, word);
                b.convert(word, narrow)
            }
        };
        *scalar = b.bitcast(moved, ty);
    }
    b.vector(&scalars)
}
