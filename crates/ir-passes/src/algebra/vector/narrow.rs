//! An operation takes over the extract, shuffle or sign cast that is its only user.
//!
//! ```text
//! %v = construct %a, %b, %c
//! %s = fadd %v, f32x3(1.0, 2.0, 3.0)    =>    %y = fadd %b, 2.0
//! %y = extract %s, 1
//! ```
//!
//! Each component of a component-wise result depends only on the same component of each source, so
//! the others need not be computed. Nothing else uses the operation, so it is edited in place.

use arrayvec::ArrayVec;
use ir_core::{AluOp, Flags, Inst, Op, Shader, Signature, Value, Values};

use super::gather::{Gather, Traced, gather, trace};
use super::operand::takes_either_sign;
use super::reshape::{PlannedSource, Reshape};

impl Reshape<'_> {
    /// Makes the source of `user` produce what `user` does, if nothing else needs that source.
    pub(super) fn absorb(&mut self, user: Inst) -> bool {
        let shader = &*self.shader;
        let value = shader.src(user, 0);
        // A swizzle names its vector twice.
        let is_only_user = shader.srcs(user).all(|src| src == value)
            && self.uses[value] as usize == shader.srcs(user).len();
        if !is_only_user || shader.is_global(value) {
            return false;
        }
        let Op::Alu(op) = shader.op(value) else {
            return false;
        };
        let absorbed = match shader.op(user) {
            Op::Alu(AluOp::Bitcast) => can_retype(shader, value, op, user),
            _ => self.narrow(value, op, user),
        };
        if !absorbed {
            return false;
        }
        let non_uniform = self.shader.flags(user) & Flags::NON_UNIFORM;
        self.shader
            .set_flags(value, self.shader.flags(value) | non_uniform);
        self.shader.set_type(value, self.shader.ty(user));
        self.shader.replace(user.value(), value);
        self.uses[value] = self.uses[user.value()];
        true
    }

    /// Gives `value` sources that hold only the components which `user` picks, if that needs no
    /// more moves than it makes dead.
    fn narrow(&mut self, value: Value, op: AluOp, user: Inst) -> bool {
        let shader = &*self.shader;
        let whole = shader.ty(value);
        let count = shader.ty(user).components();
        let drops_components = whole.is_vector() && count < whole.components();
        let is_componentwise = op.is_componentwise() || op == AluOp::Scale;
        let source_type = shader.ty(shader.src(value, 0));
        if !drops_components || !is_componentwise || !shader.origin.can_compute(source_type) {
            return false;
        }
        let pick = |lane| match shader.op(user) {
            // Both sources are `value`, and any component will do for an undefined lane.
            Op::Shuffle(lanes) => lanes.get(lane).unwrap_or(0) % whole.components(),
            Op::Extract(index) => index,
            _ => unreachable!("only extracts and shuffles are narrowed away"),
        };
        let picks: ArrayVec<u32, 4> = (0..count).map(pick).collect();
        let srcs: Values = shader.srcs(value).collect();

        let mut planned = Vec::new();
        // `user` itself is one move that goes.
        let mut moves_removed = 1;
        let mut moves_added = 0;
        for &src in &srcs {
            let ty = self.shader.ty(src);
            if ty.is_scalar() {
                let plan = Gather::Exists(src);
                planned.push(PlannedSource { ty, plan });
                continue;
            }
            let ty = ty.with_components(count);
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
            if is_move && self.has_one_use(src) {
                moves_removed += 1;
            }
            if matches!(plan, Gather::Move(..)) {
                moves_added += 1;
            }
            planned.push(PlannedSource { ty, plan });
        }
        if moves_added > moves_removed {
            return false;
        }
        let op = match op {
            AluOp::Scale if count == 1 => AluOp::FMul,
            op => op,
        };
        self.rebuild(value.inst(), op, planned);
        true
    }
}

/// Whether `value` can have the type that `cast` gives it.
fn can_retype(shader: &Shader, value: Value, op: AluOp, cast: Inst) -> bool {
    let from = shader.ty(value);
    let to = shader.ty(cast);
    let gives_either_sign = matches!(op.signature(), Signature::Int | Signature::Shift)
        || matches!(op, AluOp::F2S | AluOp::S2S);
    // A relaxed result is extended to 32 bits as its type says.
    let is_relaxed = shader.flags(value).contains(Flags::RELAXED);
    gives_either_sign
        && !is_relaxed
        && takes_either_sign(op)
        && to.is_int()
        && from.bits() == to.bits()
}
