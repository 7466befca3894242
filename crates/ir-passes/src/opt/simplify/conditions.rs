//! Booleans whose value follows from the branches that led here.

use ir_core::{AluOp, Op, Shader, Table, Value};

use super::scopes::{Scope, Scopes};

/// How many operators deep a condition is taken apart.
const MAX_DEPTH: u32 = 3;

/// For each boolean, what it is known to be and the scope in which that holds.
#[derive(Default)]
pub(super) struct Conditions(Table<Value, Option<(bool, Scope)>>);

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
        self.assume_parts(shader, scopes, condition, truth, MAX_DEPTH);
    }

    fn assume_parts(
        &mut self,
        shader: &Shader,
        scopes: &Scopes,
        it: Value,
        truth: bool,
        depth: u32,
    ) {
        // An undefined value may be something else at its next use.
        if self.known(scopes, it).is_some() || shader.op(it) == Op::Undef {
            return;
        }
        self.0[it] = Some((truth, scopes.current));
        let implied = match (shader.op(it), truth) {
            _ if depth == 0 => return,
            (Op::Alu(AluOp::Not), _) => !truth,
            (Op::Alu(AluOp::And), true) | (Op::Alu(AluOp::Or), false) => truth,
            _ => return,
        };
        shader
            .srcs(it)
            .for_each(|src| self.assume_parts(shader, scopes, src, implied, depth - 1));
    }

    #[inline]
    pub(super) fn known(&self, scopes: &Scopes, value: Value) -> Option<bool> {
        self.0[value]
            .filter(|&(_, scope)| scopes.is_open(scope))
            .map(|(truth, _)| truth)
    }
}
