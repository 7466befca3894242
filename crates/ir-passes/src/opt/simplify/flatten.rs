//! Turning small ifs into selects.
//!
//! ```text
//! %r = if %c {
//!   %x = fmul %a, 2.0              %x = fmul %a, 2.0
//!   yield %x               =>      %r = select %c, %x, %b
//! } else {
//!   yield %b
//! }
//! ```
//!
//! Every invocation then runs both arms, and the branch may have been there to prevent just that.
//! So each instruction must be safe to *speculate*: it has no effect, does not depend on other
//! invocations, and whatever its operands are, at worst gives a useless result that the select
//! drops. [`Walk::speculation_cost`] lists what is, and anything else keeps the if.

use ir_builder::Builder;
use ir_core::intrinsics::Load;
use ir_core::{AluOp, Flags, Inst, Label, Mode, Op, Shader, Signature, Traits, Value, Values};

use super::Walk;
use crate::analysis::parts::known_index;

/// The most instructions in an arm, free ones included, that are looked at.
const MAX_ARM_INSTS: usize = 32;
/// How many times more an if that asks to be flattened may cost.
const HINT_FACTOR: u32 = 4;

/// The cost of a move, or of what a GPU does as part of another instruction.
const FREE: u32 = 0;
/// The cost of a simple operation, which is the unit of `flatten_limit`.
const SIMPLE: u32 = 1;
/// The cost of a division, a transcendental function or a product of a matrix and a vector.
const EXPENSIVE: u32 = 4;
/// The cost of what takes several of those.
const VERY_EXPENSIVE: u32 = 16;

impl Walk<'_> {
    /// Replaces the if `head` by both its arms and a select for each result, if they are cheap and
    /// safe to run. Returns the first instruction of all that.
    pub(super) fn flatten(&mut self, head: Label) -> Option<Inst> {
        let yields = self.arm_yields(head)?;
        if !self.should_flatten(head) {
            return None;
        }
        let shader = &mut *self.shader;
        let start = shader.marker(head);
        let previous = shader.before(start);
        let condition = shader.src(start, 0);
        // Both arms will run, and only one of them assigns its variables.
        shader.blur_debug_records(shader.after(start), shader.marker(shader.end(head)));
        for arm in [head, shader.next_label(head)] {
            speculate_arm(shader, arm, start);
        }

        let results = Values::from(shader.params(shader.end(head)));
        let mut b = Builder::at(shader, start);
        for (position, &result) in results.iter().enumerate() {
            let [if_true, if_false] = yields.map(|jump| b.src(jump, position));
            b.use_flags(b.flags(result) & Flags::INHERITED);
            let srcs = [condition, if_true, if_false];
            let select = b.push(Op::Alu(AluOp::Select), b.ty(result), &srcs);
            b.replace(result, select.value());
        }
        shader.remove_construct(head);
        Some(shader.after(previous))
    }

    fn should_flatten(&self, head: Label) -> bool {
        let shader = &*self.shader;
        let hints = shader.flags(shader.marker(head));
        let can_select = |&result: &Value| {
            let ty = shader.ty(result);
            ty.is_scalar_or_vector() && shader.origin.can_compute(ty)
        };
        if !self.options.restructure
            || hints.contains(Flags::DONT_FLATTEN)
            || !shader.params(shader.end(head)).iter().all(can_select)
        {
            return false;
        }
        let mut limit = self.options.flatten_limit;
        if hints.contains(Flags::FLATTEN) {
            limit = limit.saturating_mul(HINT_FACTOR);
        }
        let Some(then_cost) = self.arm_cost(head) else {
            return false;
        };
        let else_cost = self.arm_cost(shader.next_label(head));
        else_cost.is_some_and(|else_cost| then_cost + else_cost <= limit)
    }

    /// What it costs to speculate a whole arm, if that is safe and the arm is short.
    fn arm_cost(&self, arm: Label) -> Option<u32> {
        let first = self.shader.after(self.shader.marker(arm));
        let terminator = self.shader.terminator(arm);
        let mut cost = 0;
        for inst in self.shader.range(first, terminator).take(MAX_ARM_INSTS) {
            if inst == terminator {
                return Some(cost);
            }
            cost += self.speculation_cost(inst)?;
        }
        None
    }

    /// What it costs to run `inst` where the source did not, if that is safe.
    fn speculation_cost(&self, inst: Inst) -> Option<u32> {
        match self.shader.op(inst) {
            Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) | Op::Member(_) => {
                Some(FREE)
            }
            Op::Element if known_index(self.shader, inst.value()).is_some() => Some(FREE),
            Op::Alu(op) => alu_cost(self.shader, inst, op),
            Op::Intrinsic(..) if self.is_safe_read(inst) => Some(SIMPLE),
            _ => None,
        }
    }

    /// Whether the intrinsic `inst` reads something that never changes, and is certainly there.
    fn is_safe_read(&self, inst: Inst) -> bool {
        let shader = &*self.shader;
        let effects = shader.effects(inst);
        if !effects.has(Traits::CAN_REORDER) {
            false
        } else if let Some(Load { pointer, .. }) = shader.intrinsic(inst) {
            self.is_always_readable(pointer)
        } else if let Some(access) = shader.io_access(inst) {
            shader.is_constant(access.offset) && access.kind.index().is_none()
        } else {
            effects.has(Traits::SYSTEM_VALUE) && shader.srcs(inst).len() == 0
        }
    }

    /// Whether a load through `pointer` is in bounds, of something that is certainly bound.
    fn is_always_readable(&self, pointer: Value) -> bool {
        let shader = &*self.shader;
        let state = &*self.state;
        let path = shader.deref_path(pointer);
        let Some(variable) = shader.as_variable(path.root) else {
            return false;
        };
        let is_bound = match shader[variable].mode() {
            Mode::PushConstant => true,
            // A patch may have fewer vertices than its inputs declare.
            Mode::Input => shader.as_array(shader[variable].ty()).is_none(),
            Mode::Ubo => state.extents.covers(shader, &state.scopes, pointer),
            _ => false,
        };
        let is_in_range = |&step: &Value| known_index(shader, step).is_some();
        is_bound && path.steps.iter().all(is_in_range)
    }
}

/// Moves the code of `arm`, without its terminator, in front of the marker `start` of its if.
fn speculate_arm(shader: &mut Shader, arm: Label, start: Inst) {
    let first = shader.after(shader.marker(arm));
    let terminator = shader.terminator(arm);
    if first == terminator {
        return;
    }
    // Overflow under these flags is undefined behaviour, which the branch may have ruled out.
    let no_wrap = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
    let mut inst = first;
    while inst != terminator {
        shader.set_flags(inst, shader.flags(inst).without(no_wrap));
        inst = shader.after(inst);
    }
    shader.move_range(first, shader.before(terminator), start);
}

/// The cost of an ALU operation, unless some operands make its behaviour undefined, and not only
/// its result.
fn alu_cost(shader: &Shader, inst: Inst, op: AluOp) -> Option<u32> {
    use AluOp::*;
    match op {
        UDiv | SDiv | UMod | SRem | SMod => {
            // Dividing the most negative integer by -1 overflows.
            let divisor = shader.splat_bits(shader.src(inst, 1))?;
            let minus_one = shader.ty(inst).scalar()?.mask();
            (divisor != 0 && divisor != minus_one).then_some(EXPENSIVE)
        }
        ExtractDynamic | InsertDynamic | Inverse | F2U | F2S => None,
        FNeg | FAbs | Bitcast | Not => Some(FREE),
        FDiv | FRem | FMod | FSqrt | FRsq | FExp | FExp2 | FLog | FLog2 | FPow | FSin | FCos
        | FSmoothstep | Length | Distance | Refract | MatTimesVec | VecTimesMat => Some(EXPENSIVE),
        FTan | FAsin | FAcos | FAtan | FAtan2 | FSinh | FCosh | FTanh | FAsinh | FAcosh
        | FAtanh | MatTimesMat | OuterProduct | Determinant => Some(VERY_EXPENSIVE),
        _ if op.signature() == Signature::FloatVector => Some(EXPENSIVE),
        _ => Some(SIMPLE),
    }
}
