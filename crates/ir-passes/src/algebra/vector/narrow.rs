//! An operation takes over the extract, shuffle or sign cast that is its only user.

use arrayvec::ArrayVec;
use ir_core::{AluOp, Flags, Inst, Op, Shader, Signature, Value, Values};

use super::gather::{Gather, Traced, gather, trace};
use super::operand::takes_either_sign;
use super::reshape::Reshape;

impl Reshape<'_> {
    /// Makes the source of `user` produce what `user` does, if nothing else needs that source.
    pub(super) fn absorb(&mut self, user: Inst) -> bool {
        let (shader, value) = (&*self.shader, self.shader.src(user, 0));
        let only_user = shader.srcs(user).all(|src| src == value)
            && self.uses[value] as usize == shader.srcs(user).len();
        let absorbed = match (shader.op(value), shader.op(user)) {
            _ if !only_user || shader.is_global(value) => false,
            (Op::Alu(op), Op::Alu(_)) => can_retype(shader, value, op, user),
            (Op::Alu(op), _) => self.narrow(value, op, user),
            _ => false,
        };
        if absorbed {
            let non_uniform = self.shader.flags(user) & Flags::NON_UNIFORM;
            self.shader
                .set_flags(value, self.shader.flags(value) | non_uniform);
            self.shader.set_type(value, self.shader.ty(user));
            self.shader.replace(user.value(), value);
            self.uses[value] = self.uses[user.value()];
        }
        absorbed
    }

    /// Gives `value` sources that hold only the components which `user` picks, if that needs no
    /// more moves than it makes dead.
    fn narrow(&mut self, value: Value, op: AluOp, user: Inst) -> bool {
        let (whole, count) = (self.shader.ty(value), self.shader.ty(user).components());
        if !whole.is_vector()
            || count >= whole.components()
            || !self
                .shader
                .origin
                .can_compute(self.shader.ty(self.shader.src(value, 0)))
            || !(op.is_componentwise() || op == AluOp::Scale)
        {
            return false;
        }
        let picks = (0..count).map(|lane| match self.shader.op(user) {
            Op::Shuffle(lanes) => lanes.get(lane).unwrap_or(0) % whole.components(),
            Op::Extract(index) => index,
            _ => 0,
        });
        let picks: ArrayVec<u32, 4> = picks.collect();
        let (mut plans, mut saved) = (Vec::new(), 1);
        for &src in &self.shader.srcs(value).collect::<Values>() {
            if self.shader.ty(src).is_scalar() {
                plans.push((self.shader.ty(src), Gather::Exists(src)));
                continue;
            }
            let ty = self.shader.ty(src).with_components(count);
            let lanes: Traced = picks
                .iter()
                .map(|&pick| trace(self.shader, src, pick))
                .collect();
            let Some(plan) = gather(self.shader, ty, &lanes) else {
                return false;
            };
            let is_move = matches!(
                self.shader.op(src),
                Op::Construct | Op::Shuffle(_) | Op::Insert(_)
            );
            saved += i32::from(is_move && self.has_one_use(src))
                - i32::from(matches!(plan, Gather::Move(..)));
            plans.push((ty, plan));
        }
        if saved >= 0 {
            self.rebuild(
                value.inst(),
                if op == AluOp::Scale && count == 1 {
                    AluOp::FMul
                } else {
                    op
                },
                plans,
            );
        }
        saved >= 0
    }
}

/// Whether `value` can have the type that `cast` gives it.
fn can_retype(shader: &Shader, value: Value, op: AluOp, cast: Inst) -> bool {
    let (from, to) = (shader.ty(value), shader.ty(cast));
    let any_result = matches!(op.signature(), Signature::Int | Signature::Shift)
        || matches!(op, AluOp::F2S | AluOp::S2S);
    // A relaxed result is extended to 32 bits as its type says.
    let is_relaxed = shader.flags(value).contains(Flags::RELAXED);
    any_result && !is_relaxed && takes_either_sign(op) && to.is_int() && from.bits() == to.bits()
}
