//! One walk that finds how each private variable is used.

use ir_core::intrinsics::{Load, Store};
use ir_core::{Function, Inst, Mode, Op, Shader, Table, Value, Variable};

use super::survey::is_plain_arithmetic;
use crate::analysis::globals::named_at_module_level;

/// Which functions use a variable.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum UsedBy {
    #[default]
    Nothing,
    One(Function),
    Several,
}

/// How one private variable is used.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub(super) used_by: UsedBy,
    /// Something other than a load or a store sees its address, so its uses are not all known.
    pub(super) escapes: bool,
    pub(super) written: bool,
    pub(super) indexed_dynamically: bool,
}

/// An instruction that has a pointer into a private variable as a source.
#[derive(Clone, Copy)]
pub(super) struct PrivateUse {
    pub(super) inst: Inst,
    pub(super) variable: Variable,
}

/// How the code uses private variables.
pub(super) struct Privates {
    pub(super) usage: Table<Variable, Usage>,
    /// In program order.
    pub(super) uses: Vec<PrivateUse>,
    /// Whether a function is an entry point that nothing calls, and so runs once in an invocation.
    pub(super) runs_once: Table<Function, bool>,
    /// For each pointer into a private variable, that variable.
    roots: Table<Value, Option<Variable>>,
}

pub(super) fn private_variables(shader: &Shader) -> impl Iterator<Item = Variable> {
    let variables = shader.variables();
    variables.filter(|&variable| shader[variable].mode() == Mode::Private)
}

impl Privates {
    pub(super) fn find(shader: &Shader) -> Self {
        let mut privates = Self {
            usage: Table::new(),
            uses: Vec::new(),
            runs_once: Table::new(),
            roots: Table::with_bound(shader.inst_bound()),
        };
        for entry in &shader.entry_points {
            privates.runs_once[entry.function] = true;
        }
        for variable in private_variables(shader) {
            privates.roots[shader[variable].pointer()] = Some(variable);
        }

        let initializers = shader
            .variables()
            .filter_map(|variable| shader[variable].initializer);
        for value in initializers.chain(named_at_module_level(shader)) {
            if let Some(variable) = privates.roots[value] {
                privates.usage[variable].escapes = true;
            }
        }
        for function in shader.functions() {
            for inst in shader.body(function) {
                privates.visit(shader, function, inst);
            }
        }
        privates
    }

    #[inline]
    fn visit(&mut self, shader: &Shader, function: Function, inst: Inst) {
        match shader.op(inst) {
            Op::Call(callee) => self.runs_once[callee] = false,
            op if is_plain_arithmetic(op) => return,
            _ => {}
        }
        for (position, src) in shader.srcs(inst).enumerate() {
            let Some(variable) = self.roots[src] else {
                continue;
            };
            let is_step = shader.deref_parent(inst.value()).is_some();
            let is_store = shader.is::<Store>(inst);
            let is_followed = position == 0 && (is_step || is_store || shader.is::<Load>(inst));

            let usage = &mut self.usage[variable];
            usage.escapes |= !is_followed;
            usage.written |= is_store;
            usage.indexed_dynamically |= is_step && shader.step_index(inst.value()).is_none();
            usage.used_by = match usage.used_by {
                UsedBy::Nothing => UsedBy::One(function),
                UsedBy::One(other) if other == function => UsedBy::One(function),
                UsedBy::One(_) | UsedBy::Several => UsedBy::Several,
            };
            self.uses.push(PrivateUse { inst, variable });
            if is_step {
                self.roots[inst.value()] = Some(variable);
            }
        }
    }
}
