//! Booleans whose value follows from the branches that led here.
//!
//! ```text
//! %both = and %a, %b
//! if %both {
//!   %r = select %a, %x, %y      ; %both, %a and %b are true here, so this is %x
//! }
//! ```

use ir_core::{AluOp, Op, Shader, Table, Value};

use super::scopes::{Scope, Scopes};

/// How many operators deep a condition is taken apart.
const MAX_DEPTH: u32 = 3;

/// What a boolean is, for as long as `scope` is open.
#[derive(Clone, Copy)]
struct Assumption {
    truth: bool,
    scope: Scope,
}

#[derive(Default)]
pub(super) struct Conditions(Table<Value, Option<Assumption>>);

impl Conditions {
    pub(super) fn reset(&mut self) {
        self.0.reset(0);
    }

    /// Notes that `condition` is `truth` for the rest of the current scope.
    pub(super) fn assume(
        &mut self,
        shader: &Shader,
        scopes: &Scopes,
        condition: Value,
        truth: bool,
    ) {
        self.assume_with_operands(shader, scopes, condition, truth, MAX_DEPTH);
    }

    fn assume_with_operands(
        &mut self,
        shader: &Shader,
        scopes: &Scopes,
        condition: Value,
        truth: bool,
        depth_left: u32,
    ) {
        // An undefined value may be something else at its next use.
        if self.known(scopes, condition).is_some() || shader.op(condition) == Op::Undef {
            return;
        }
        let scope = scopes.current();
        self.0[condition] = Some(Assumption { truth, scope });
        if depth_left == 0 {
            return;
        }
        let operand_truth = match shader.op(condition) {
            Op::Alu(AluOp::Not) => !truth,
            Op::Alu(AluOp::And) if truth => true,
            Op::Alu(AluOp::Or) if !truth => false,
            _ => return,
        };
        for operand in shader.srcs(condition) {
            self.assume_with_operands(shader, scopes, operand, operand_truth, depth_left - 1);
        }
    }

    /// What `value` is where the walk stands, if a branch has settled that.
    #[inline]
    pub(super) fn known(&self, scopes: &Scopes, value: Value) -> Option<bool> {
        let assumption = self.0[value]?;
        scopes.is_open(assumption.scope).then_some(assumption.truth)
    }
}
