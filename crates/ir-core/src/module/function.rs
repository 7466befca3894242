//! Functions.

use smallvec::SmallVec;

use crate::support::handle::handle;
use crate::{DebugNode, Inst, Insts, Label, Name, Qualifiers, Shader, Type};

handle! {
    /// A function.
    Function
}

crate::flags! {
    /// What the source says about a function.
    pub struct FunctionFlags {
        /// It asks to be inlined.
        INLINE = 0,
        /// It asks not to be inlined.
        DONT_INLINE = 1,
        /// It writes no memory.
        PURE = 2,
        /// It neither reads nor writes memory.
        CONST = 3,
        /// Sixteen bits of precision will do for its result.
        RELAXED = 4,
    }
}

/// A function's declaration. Calls never form a cycle.
#[derive(Clone, Debug)]
pub struct FunctionDecl {
    /// The name in the source.
    pub name: Name,
    /// The parameters, which the body reads with `load_param`.
    pub params: Vec<Parameter>,
    /// The type that it returns.
    pub result: Type,
    /// Inlining hints and promises.
    pub flags: FunctionFlags,
    /// The source's own function, in the debug information.
    pub debug: Option<DebugNode>,
    body: Label,
    pub(crate) removed: bool,
}

impl FunctionDecl {
    /// The [`Op::Body`](crate::Op::Body) construct that holds its code.
    pub fn body(&self) -> Label {
        self.body
    }
}

/// One parameter of a function. A deref is passed like any other value, and keeps its mode.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// The name in the source.
    pub name: Name,
    /// The argument's type.
    pub ty: Type,
    /// Precision and aliasing.
    pub qualifiers: Qualifiers,
}

impl Parameter {
    /// A parameter with no qualifiers.
    pub fn new(name: Name, ty: Type) -> Self {
        Self {
            name,
            ty,
            qualifiers: Qualifiers::NONE,
        }
    }
}

impl Shader {
    /// Declares a function with no parameters and no result. Its body is empty, and needs at least
    /// a terminator before [`Shader::body_end`].
    pub fn add_function(&mut self, name: Name) -> Function {
        let body = self.add_body();
        self.functions.push(FunctionDecl {
            name,
            params: Vec::new(),
            result: Type::VOID,
            flags: FunctionFlags::NONE,
            debug: None,
            body,
            removed: false,
        });
        Function::at(self.functions.len() - 1)
    }

    /// The functions, in declaration order.
    #[inline]
    pub fn functions(&self) -> impl Iterator<Item = Function> {
        (0..self.functions.len())
            .map(Function::at)
            .filter(|&function| !self[function].removed)
    }

    /// [`Shader::functions`] as they are now, for a loop that edits the shader.
    pub fn functions_to_edit(&self) -> impl Iterator<Item = Function> + use<> {
        let mut functions = SmallVec::<[Function; 4]>::new();
        self.functions()
            .for_each(|function| functions.push(function));
        functions.into_iter()
    }

    /// Removes the functions that `keep` refuses. Nothing that stays may call them. Returns whether
    /// there were any.
    pub fn retain_functions(&mut self, mut keep: impl FnMut(&Shader, Function) -> bool) -> bool {
        let doomed: Vec<_> = self
            .functions()
            .filter(|&function| !keep(self, function))
            .collect();
        for &function in &doomed {
            self[function].removed = true;
        }
        self.forget_stale_notes();
        !doomed.is_empty()
    }

    /// The marker that opens a function's body.
    #[inline]
    pub fn body_start(&self, function: Function) -> Inst {
        self.marker(self[function].body)
    }

    /// The marker that closes a function's body.
    #[inline]
    pub fn body_end(&self, function: Function) -> Inst {
        self.marker(self.end(self[function].body))
    }

    /// A function's instructions and markers in program order, the body's own two included.
    #[inline]
    pub fn body(&self, function: Function) -> Insts<'_> {
        self.range(self.body_start(function), self.body_end(function))
    }

    /// The instructions and markers of every function.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        // Most passes walk this, and `flat_map` would cost them several times as much.
        let mut functions = self.functions();
        let mut next = None;
        std::iter::from_fn(move || {
            let inst = match next {
                Some(inst) => inst,
                None => self.body_start(functions.next()?),
            };
            next = self.next(inst);
            Some(inst)
        })
    }
}
