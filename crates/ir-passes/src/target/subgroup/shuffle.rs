//! Moving values between invocations: shuffles, quad operations and rotations.

use ir_builder::Builder;
use ir_core::intrinsic::Intrinsic;
use ir_core::intrinsics::{QuadBroadcast, QuadSwap, ReadInvocation, ShuffleKind, SubgroupShuffle};
use ir_core::{Inst, Op, Scalar, Type, Value, Values};

use super::ballot::{NO_LANE, bits_from, lowest_bit};
use super::{Subgroup, SubgroupLowering, own_lane};

/// The bits of a lane that give its place in its quad.
const WITHIN_QUAD: u32 = 0b11;

impl Subgroup {
    pub(super) fn lowers_shuffle(self, kind: ShuffleKind) -> bool {
        let relative = SubgroupLowering::RELATIVE_SHUFFLE.when(kind != ShuffleKind::Index);
        self.lowers(SubgroupLowering::SHUFFLE | relative)
    }

    /// The `value` of the lane that `kind` and `operand` name.
    pub(super) fn shuffle(
        self,
        b: &mut Builder<'_>,
        value: Value,
        mut kind: ShuffleKind,
        operand: Value,
    ) -> Value {
        let mut operand = b.convert(operand, Scalar::U32);
        if kind != ShuffleKind::Index && self.lowers_shuffle(kind) {
            let own = own_lane(b);
            operand = match kind {
                ShuffleKind::Xor => b.ixor(own, operand),
                ShuffleKind::Up => b.isub(own, operand),
                ShuffleKind::Down => b.iadd(own, operand),
                _ => unreachable!("every other shuffle is by index"),
            };
            kind = ShuffleKind::Index;
        }
        if self.lowers(SubgroupLowering::SHUFFLE) {
            return self.shuffle_by_loop(b, value, operand);
        }
        exchange_by_words(b, value, |value| SubgroupShuffle {
            value,
            operand,
            kind,
        })
    }

    /// For hardware that can read another lane only if the whole subgroup reads the same one. All
    /// read each active lane in turn, and each keeps the value of the lane that it wants.
    ///
    /// Nobody leaves the loop early, since a lane that has left cannot be read.
    fn shuffle_by_loop(self, b: &mut Builder<'_>, value: Value, wanted_lane: Value) -> Value {
        let ty = b.ty(value);
        let mut first = self.active_lanes(b);
        first.push(value);
        let results = b.repeat(&first, &[ty], |b, params, labels| {
            let (&kept, unread) = params.split_last().expect("the value follows the ballot");
            let lane = lowest_bit(b, unread);
            let is_done = b.ieq_imm(lane, NO_LANE);
            b.jump_if(is_done, labels.exit, &[kept]);
            let offered = read_invocation(b, value, lane);
            let is_wanted = b.ieq(wanted_lane, lane);
            let next_lane = b.iadd_imm(lane, 1);
            let mut next = bits_from(b, unread, next_lane);
            next.push(b.select(is_wanted, offered, kept));
            next
        });
        results[0]
    }

    pub(super) fn lower_quad_broadcast(
        self,
        b: &mut Builder<'_>,
        broadcast: QuadBroadcast,
    ) -> Option<Value> {
        let dynamic = SubgroupLowering::DYNAMIC_QUAD_BROADCAST.when(!b.is_constant(broadcast.lane));
        if self.lowers(SubgroupLowering::QUAD | dynamic) {
            let own = own_lane(b);
            let within_quad = b.convert(broadcast.lane, Scalar::U32);
            let quad_start = b.iand_imm(own, !WITHIN_QUAD);
            let lane = b.ior(quad_start, within_quad);
            return Some(self.shuffle(b, broadcast.value, ShuffleKind::Index, lane));
        }
        if is_one_word(b.current_type()) {
            return None;
        }
        let of_word = |value| QuadBroadcast { value, ..broadcast };
        Some(exchange_by_words(b, broadcast.value, of_word))
    }

    pub(super) fn lower_quad_swap(self, b: &mut Builder<'_>, swap: QuadSwap) -> Option<Value> {
        if self.lowers(SubgroupLowering::QUAD) {
            // The directions are horizontal, vertical and diagonal. They flip bit 0, bit 1 or both.
            let flipped_bits = b.imm_u32(swap.direction as u32 + 1);
            return Some(self.shuffle(b, swap.value, ShuffleKind::Xor, flipped_bits));
        }
        if is_one_word(b.current_type()) {
            return None;
        }
        let of_word = |value| QuadSwap { value, ..swap };
        Some(exchange_by_words(b, swap.value, of_word))
    }

    /// A rotation reads the lane `distance` further on, wrapping round within its cluster.
    pub(super) fn lower_rotate(self, b: &mut Builder<'_>, inst: Inst) -> Option<Value> {
        let srcs: Values = b.srcs(inst).collect();
        let &[_scope, value, distance, ref optional @ ..] = &srcs[..] else {
            return None;
        };
        let cluster_size = match *optional {
            [] => self.size,
            [size] => b.const_u32(size)?,
            _ => return None,
        };
        // The instruction is opaque, so nothing has checked its types.
        let ty = b.ty(inst);
        let is_value_valid = ty.is_scalar_or_vector() && b.ty(value) == ty;
        let is_distance_valid = b.ty(distance).is_scalar() && b.ty(distance).is_int();
        let takes_type = b.op(value) == Op::TypeRef || b.op(distance) == Op::TypeRef;
        if !is_value_valid || !is_distance_valid || takes_type {
            return None;
        }
        let cluster_mask = cluster_size.checked_sub(1)?;
        let own = own_lane(b);
        let distance = b.convert(distance, Scalar::U32);
        let moved = b.iadd(own, distance);
        let cluster_start = b.iand_imm(own, !cluster_mask);
        let within_cluster = b.iand_imm(moved, cluster_mask);
        let lane = b.ior(cluster_start, within_cluster);
        Some(self.shuffle(b, value, ShuffleKind::Index, lane))
    }
}

pub(super) fn is_one_word(ty: Type) -> bool {
    ty.is_scalar() && ty.bits() == 32
}

/// The `value` of `lane`, which is the same for the whole subgroup.
pub(super) fn read_invocation(b: &mut Builder<'_>, value: Value, lane: Value) -> Value {
    exchange_by_words(b, value, |value| ReadInvocation { value, lane })
}

/// Moves a scalar or vector between invocations, with one `intrinsic` for each 32-bit word.
pub(super) fn exchange_by_words<I: Intrinsic>(
    b: &mut Builder<'_>,
    value: Value,
    intrinsic: impl Fn(Value) -> I,
) -> Value {
    let exchange = |b: &mut Builder<'_>, word| b.emit(b.ty(word), intrinsic(word));
    let ty = b.ty(value).with_components(1);
    let mut scalars = b.components(value);
    for scalar in scalars.iter_mut() {
        let moved = match ty.bits() {
            32 => exchange(b, *scalar),
            64 => {
                let pair = b.bitcast(*scalar, Type::vector(Scalar::U32, 2));
                let words = b.components(pair);
                let moved: Values = words.iter().map(|&word| exchange(b, word)).collect();
                b.vector(&moved)
            }
            _ => {
                let narrow = ty.scalar().expect("only numbers are exchanged").unsigned();
                let bits = b.bitcast(*scalar, narrow.into());
                let word = b.convert(bits, Scalar::U32);
                let moved = exchange(b, word);
                b.convert(moved, narrow)
            }
        };
        *scalar = b.bitcast(moved, ty);
    }
    b.vector(&scalars)
}
