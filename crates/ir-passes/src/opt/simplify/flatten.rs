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
//! drops. [`speculation_cost`] lists what is, and anything else keeps the if.

use ir_builder::Builder;
use ir_core::{AluOp, Flags, Inst, Label, Op, Shader, Type, Value, Values};

use super::Walk;
use crate::analysis::draw_uniform::reads_only_uniforms;
use crate::analysis::speculation::{NO_WRAP, speculation_cost};

/// The most instructions in an arm, free ones included, that are looked at.
const MAX_ARM_INSTS: usize = 32;
/// How many times more an if that asks to be flattened may cost.
const HINT_FACTOR: u32 = 4;
/// The scalar operations up to which drivers flatten even a branch on a uniform.
const UNIFORM_BRANCH_COST: u32 = 8;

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
        let Some(then_cost) = self.arm_cost(head, limit) else {
            return false;
        };
        let else_arm = shader.next_label(head);
        self.arm_cost(else_arm, limit - then_cost).is_some()
            && (hints.contains(Flags::FLATTEN) || !is_cheaper_as_branch(shader, head))
    }

    /// What it costs to speculate a whole arm, if that is safe and at most `limit`.
    fn arm_cost(&self, arm: Label, limit: u32) -> Option<u32> {
        let first = self.shader.after(self.shader.marker(arm));
        let terminator = self.shader.terminator(arm);
        let mut cost = 0;
        for inst in self.shader.range(first, terminator).take(MAX_ARM_INSTS) {
            if inst == terminator {
                return Some(cost);
            }
            cost += self.speculation_cost(inst)?;
            if cost > limit {
                return None;
            }
        }
        None
    }

    /// What it costs to run `inst` where the source did not, if that is safe.
    fn speculation_cost(&self, inst: Inst) -> Option<u32> {
        let state = &*self.state;
        speculation_cost(self.shader, inst, |pointer| {
            state.extents.covers(self.shader, &state.scopes, pointer)
        })
    }
}

/// Whether the if `head` skips vector arithmetic on a uniform condition. All invocations then go
/// the same way, so the branch costs less than both arms and a select for each component.
fn is_cheaper_as_branch(shader: &Shader, head: Label) -> bool {
    let start = shader.marker(head);
    let end = shader.end(head);
    let is_arithmetic = |&inst: &Inst| matches!(shader.op(inst), Op::Alu(_));
    let arithmetic = shader
        .range(start, shader.marker(end))
        .filter(is_arithmetic);
    let vector_scalars = |ty: Type| if ty.is_vector() { ty.components() } else { 0 };
    let skipped: u32 = arithmetic.map(|inst| vector_scalars(shader.ty(inst))).sum();
    let selects: u32 = shader
        .params(end)
        .iter()
        .map(|&result| vector_scalars(shader.ty(result)))
        .sum();
    skipped > 0
        && selects > 0
        && skipped + selects > UNIFORM_BRANCH_COST
        && reads_only_uniforms(shader, shader.src(start, 0))
}

/// Moves the code of `arm`, without its terminator, in front of the marker `start` of its if.
fn speculate_arm(shader: &mut Shader, arm: Label, start: Inst) {
    let first = shader.after(shader.marker(arm));
    let terminator = shader.terminator(arm);
    if first == terminator {
        return;
    }
    let mut inst = first;
    while inst != terminator {
        shader.set_flags(inst, shader.flags(inst).without(NO_WRAP));
        inst = shader.after(inst);
    }
    shader.move_range(first, shader.before(terminator), start);
}
