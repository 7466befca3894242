//! Module-level variables. A function's own are [`Op::Local`] instructions.

use crate::support::handle::handle;
use crate::{Attrs, Mode, Name, Op, Shader, Type, Value};

handle! {
    /// A module-level variable.
    Variable
}

/// A variable's declaration.
///
/// Inputs and outputs stay declared after I/O is lowered, although no code may then use them: they
/// are the record of the source's interface.
#[derive(Clone, Debug)]
pub struct VariableDecl {
    /// The name that reflection reads.
    pub name: Name,
    /// Its location, binding and qualifiers.
    pub attrs: Attrs,
    /// The module-level value that it starts with.
    pub initializer: Option<Value>,
    mode: Mode,
    ty: Type,
    pointer: Value,
    pub(crate) removed: bool,
}

impl VariableDecl {
    /// The memory that it lives in.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The type of its contents.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The deref of the whole variable: a module-level value.
    pub fn pointer(&self) -> Value {
        self.pointer
    }
}

impl Shader {
    /// Declares a variable with no attributes.
    pub fn add_variable(&mut self, name: Name, mode: Mode, ty: Type) -> Variable {
        let pointer_type = self.pointer_type(mode, ty);
        let variable = Variable::at(self.variables.len());
        let pointer = self.add_global(Op::Variable(variable), pointer_type, &[]);
        let attrs = Attrs::default();
        let decl = VariableDecl {
            name,
            attrs,
            initializer: None,
            mode,
            ty,
            pointer,
            removed: false,
        };
        self.variables.push(decl);
        variable
    }

    /// The variables, in declaration order.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        (0..self.variables.len())
            .map(Variable::at)
            .filter(|&variable| !self[variable].removed)
    }

    /// Removes the variables that `keep` refuses, also from entry points' interfaces. No code may
    /// use them. Returns whether there were any.
    pub fn retain_variables(&mut self, mut keep: impl FnMut(&Shader, Variable) -> bool) -> bool {
        let doomed: Vec<_> = self
            .variables()
            .filter(|&variable| !keep(self, variable))
            .collect();
        if doomed.is_empty() {
            return false;
        }
        for variable in doomed {
            self[variable].removed = true;
        }
        let mut entry_points = std::mem::take(&mut self.entry_points);
        for entry in &mut entry_points {
            entry.interface.retain(|&variable| !self.is_gone(variable));
        }
        self.entry_points = entry_points;
        self.forget_stale_notes();
        true
    }

    /// The variable that `value` is the deref of, as a whole.
    #[inline]
    pub fn as_variable(&self, value: Value) -> Option<Variable> {
        if let Op::Variable(variable) = self.op(value) {
            Some(variable)
        } else {
            None
        }
    }
}
