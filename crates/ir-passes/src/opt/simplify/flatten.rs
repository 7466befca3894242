//! Turning small ifs into selects.

use ir_builder::Builder;
use ir_core::intrinsics::Load;
use ir_core::{AluOp, Flags, Inst, Label, Mode, Op, Signature, Traits, Value, Values};

use super::Walk;
use crate::analysis::parts::known_index;

/// The most instructions in an arm, free ones included, that are looked at.
const MAX_ARM: usize = 32;
/// How much more an if that asks to be flattened may cost.
const HINT_FACTOR: u32 = 4;
/// The cost of a division, a transcendental function or a matrix product.
const EXPENSIVE: u32 = 4;

impl Walk<'_> {
    /// Replaces an if by both its arms and a select for each result, if they are cheap and safe to
    /// run. Returns the first instruction of all that.
    pub(super) fn flatten(&mut self, head: Label) -> Option<Inst> {
        let shader = &*self.shader;
        let (start, end) = (shader.marker(head), shader.end(head));
        let arms = [head, shader.next_label(head)];
        let jumps = arms.map(|arm| shader.terminator(arm));
        let selectable = |&result: &Value| {
            shader.ty(result).is_scalar_or_vector() && shader.origin.can_compute(shader.ty(result))
        };
        if !self.options.restructure
            || jumps.iter().any(|&jump| shader.op(jump) != Op::Jump(end))
            || shader.flags(start).contains(Flags::DONT_FLATTEN)
            || !shader.params(end).iter().all(selectable)
        {
            return None;
        }
        let factor = if shader.flags(start).contains(Flags::FLATTEN) {
            HINT_FACTOR
        } else {
            1
        };
        let cost = self.arm_cost(arms[0])? + self.arm_cost(arms[1])?;
        if cost > self.options.flatten_limit.saturating_mul(factor) {
            return None;
        }
        let (previous, condition) = (shader.before(start), shader.src(start, 0));
        for (arm, jump) in arms.into_iter().zip(jumps) {
            let first = self.shader.after(self.shader.marker(arm));
            // Overflow under these flags is undefined behaviour, which the branch may have ruled out.
            let mut inst = first;
            while inst != jump {
                let no_wrap = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
                self.shader
                    .set_flags(inst, self.shader.flags(inst).without(no_wrap));
                inst = self.shader.after(inst);
            }
            if first != jump {
                self.shader
                    .move_range(first, self.shader.before(jump), start);
            }
        }
        let mut b = Builder::at(self.shader, start);
        for (position, &result) in Values::from(b.params(end)).iter().enumerate() {
            b.use_flags(b.flags(result) & Flags::INHERITED);
            let srcs = [
                condition,
                b.src(jumps[0], position),
                b.src(jumps[1], position),
            ];
            let select = b.push(Op::Alu(AluOp::Select), b.ty(result), &srcs);
            b.replace(result, select.value());
        }
        self.shader.remove_construct(head);
        Some(self.shader.after(previous))
    }

    fn arm_cost(&self, arm: Label) -> Option<u32> {
        let (first, last) = (self.shader.marker(arm), self.shader.terminator(arm));
        let mut cost = 0;
        for inst in self.shader.range(first, last).skip(1).take(MAX_ARM) {
            if inst == last {
                return Some(cost);
            }
            cost += self.speculation_cost(inst)?;
        }
        None
    }

    /// What it costs to run `inst` where the source did not, if that is safe.
    fn speculation_cost(&self, inst: Inst) -> Option<u32> {
        let shader = &*self.shader;
        match shader.op(inst) {
            Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) | Op::Member(_) => {
                Some(0)
            }
            Op::Element => known_index(shader, inst.value()).map(|_| 0),
            Op::Alu(op) => self.alu_cost(inst, op),
            Op::Intrinsic(..) if !shader.effects(inst).has(Traits::CAN_REORDER) => None,
            Op::Intrinsic(..) => {
                let safe = match (shader.intrinsic(inst), shader.io_access(inst)) {
                    (Some(Load { pointer, .. }), _) => self.is_always_readable(pointer),
                    (_, Some(access)) => {
                        shader.is_constant(access.offset) && access.kind.index().is_none()
                    }
                    _ => {
                        shader.srcs(inst).len() == 0
                            && shader.effects(inst).has(Traits::SYSTEM_VALUE)
                    }
                };
                safe.then_some(1)
            }
            _ => None,
        }
    }

    fn alu_cost(&self, inst: Inst, op: AluOp) -> Option<u32> {
        use AluOp::*;
        match op {
            // The behaviour is undefined for some operands, and not only the result.
            UDiv | SDiv | UMod | SRem | SMod => {
                let divisor = self.shader.splat_bits(self.shader.src(inst, 1))?;
                let minus_one = self.shader.ty(inst).scalar()?.mask();
                (divisor != 0 && divisor != minus_one).then_some(EXPENSIVE)
            }
            ExtractDynamic | InsertDynamic | Inverse | F2U | F2S => None,
            FNeg | FAbs | Bitcast | Not => Some(0),
            FDiv | FRem | FMod | FSqrt | FRsq | FExp | FExp2 | FLog | FLog2 | FPow | FSin
            | FCos | FSmoothstep | Length | Distance | Refract | MatTimesVec | VecTimesMat => {
                Some(EXPENSIVE)
            }
            FTan | FAsin | FAcos | FAtan | FAtan2 | FSinh | FCosh | FTanh | FAsinh | FAcosh
            | FAtanh | MatTimesMat | OuterProduct | Determinant => Some(4 * EXPENSIVE),
            _ if op.signature() == Signature::FloatVector => Some(EXPENSIVE),
            _ => Some(1),
        }
    }

    /// Whether a load through `pointer` is in bounds, of something that is certainly bound.
    fn is_always_readable(&self, pointer: Value) -> bool {
        let (shader, path) = (&*self.shader, self.shader.deref_path(pointer));
        let Some(variable) = shader.as_variable(path.root) else {
            return false;
        };
        let is_array = shader.as_array(shader[variable].ty()).is_some();
        let bound = match shader[variable].mode() {
            Mode::PushConstant => true,
            // A patch may have fewer vertices than its inputs declare.
            Mode::Input => !is_array,
            Mode::Ubo => self
                .state
                .extents
                .covers(shader, &self.state.scopes, pointer),
            _ => false,
        };
        bound
            && path
                .steps
                .iter()
                .all(|&step| known_index(shader, step).is_some())
    }
}
