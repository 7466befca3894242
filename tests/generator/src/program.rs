//! The state of a program being generated, and its functions and memory.

use fastrand::Rng;
use ir_builder::Builder;
use ir_core::intrinsics::{Access, CopyDeref, LoadParam};
use ir_core::{
    Function, FunctionFlags, Label, Length, Member, Mode, Name, Parameter, Scalar, Shader, Type,
    Value, Values,
};

const STATEMENTS_IN_A_FUNCTION: u32 = 10;

/// The scalars and vectors to choose from. `u32` is there twice, so that it is chosen more often.
const NUMERIC: [Type; 9] = [
    Type::U32,
    Type::U32,
    Type::I32,
    Type::BOOL,
    Type::F32,
    Type::vector(Scalar::U32, 2),
    Type::vector(Scalar::F32, 2),
    Type::vector(Scalar::F32, 3),
    Type::vector(Scalar::F32, 4),
];

/// What the code being generated can use at the current point.
pub(crate) struct Program {
    pub(crate) rng: Rng,
    types: Vec<Type>,
    /// The values in scope.
    pub(crate) values: Vec<Value>,
    /// The variables in scope. Each has been initialised.
    pub(crate) pointers: Vec<Value>,
    /// Pointers to integers that come from outside the shader.
    pub(crate) sources: Vec<Value>,
    /// Pointers to integers that are the shader's result.
    pub(crate) sinks: Vec<Value>,
    /// The labels that a jump can go to.
    pub(crate) targets: Vec<Label>,
    /// What `return` takes, unless the function may not end early.
    pub(crate) result: Option<Type>,
    /// How many more statements the function gets.
    pub(crate) budget: u32,
    /// The functions that are finished, and so can be called without recursion.
    functions: Vec<Function>,
}

impl Program {
    pub(crate) fn new(shader: &mut Shader, seed: u64) -> Self {
        let array = shader.array_type(Type::U32, Length::Fixed(4), None);
        let (handle, record) = shader.add_struct(Name::NONE);
        shader[handle].members = [Type::I32, array, Type::vector(Scalar::F32, 3)]
            .map(|ty| Member::new(Name::NONE, ty))
            .into();
        let types = NUMERIC
            .into_iter()
            .chain([array, record, Type::matrix(Scalar::F32, 2, 2)])
            .collect();
        let mut program = Self {
            rng: Rng::with_seed(seed),
            types,
            values: Vec::new(),
            pointers: Vec::new(),
            sources: Vec::new(),
            sinks: Vec::new(),
            targets: Vec::new(),
            result: None,
            budget: 0,
            functions: Vec::new(),
        };
        for _ in 0..program.rng.u32(0..3) {
            let ty = program.any_type();
            let variable = shader.add_variable(Name::NONE, Mode::Private, ty);
            shader[variable].initializer = Some(shader.zero(ty));
            program.pointers.push(shader[variable].pointer());
        }
        program
    }

    pub(crate) fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(0..count) == 0
    }

    pub(crate) fn any_type(&mut self) -> Type {
        self.types[self.rng.usize(0..self.types.len())]
    }

    pub(crate) fn some_types(&mut self) -> Vec<Type> {
        (0..self.rng.u32(0..3)).map(|_| self.any_type()).collect()
    }

    /// Adds functions that later code can call. `prologue` starts each, and finds its sources and sinks.
    pub(crate) fn add_functions(
        &mut self,
        shader: &mut Shader,
        prologue: &dyn Fn(&mut Self, &mut Builder<'_>),
    ) {
        for _ in 0..self.rng.u32(0..4) {
            let function = shader.add_function(Name::NONE);
            let result = if self.one_in(3) {
                Type::VOID
            } else {
                self.any_type()
            };
            for ty in self.some_types() {
                let ty = if self.one_in(2) {
                    shader.pointer_type(Mode::Function, ty)
                } else {
                    ty
                };
                shader[function].params.push(Parameter::new(Name::NONE, ty));
            }
            shader[function].result = result;
            shader[function].flags = FunctionFlags::DONT_INLINE.when(self.one_in(5));
            let global_count = self.pointers.len();
            let b = &mut Builder::at_start(shader, function);
            for (index, param) in (0..).zip(b[function].params.clone()) {
                let argument = b.emit(param.ty, LoadParam { index });
                if b.mode(argument).is_some() {
                    self.pointers.push(argument);
                } else {
                    self.values.push(argument);
                }
            }
            prologue(self, b);
            self.result = Some(result);
            self.budget = STATEMENTS_IN_A_FUNCTION;
            self.statements(b, 2, 5);
            self.leave(b, result);
            self.pointers.truncate(global_count);
            self.values.clear();
            self.sources.clear();
            self.sinks.clear();
            self.functions.push(function);
        }
    }

    /// Returns from a function of this result type.
    pub(crate) fn leave(&mut self, b: &mut Builder<'_>, result: Type) {
        let value = (result != Type::VOID).then(|| self.value(b, result));
        b.ret(value);
    }

    /// A statement that is not control flow.
    pub(crate) fn simple_statement(&mut self, b: &mut Builder<'_>) {
        match (self.rng.u32(0..10), self.pointer(b)) {
            (0..3, Some(pointer)) => {
                let value = self.fresh(b, b.pointee(pointer).unwrap());
                b.store(pointer, value);
            }
            (3..5, Some(pointer)) => self.values.push(b.load(pointer)),
            (5, Some(source)) => {
                let target = self.local(b, b.pointee(source).unwrap());
                b.effect(CopyDeref {
                    target,
                    source,
                    access: Access::NONE,
                    source_access: Access::NONE,
                });
            }
            (6, _) if let Some(&callee) = self.rng.choice(&self.functions) => self.call(b, callee),
            (7, _) => {
                let ty = self.any_type();
                self.local(b, ty);
            }
            _ => self.observe(b),
        }
    }

    /// A new local variable, with a value stored in it.
    fn local(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let value = self.value(b, ty);
        let local = b.local(Name::NONE, ty);
        b.store(local, value);
        self.pointers.push(local);
        local
    }

    /// A variable, or a part of one, at an index that may be dynamic.
    pub(crate) fn pointer(&mut self, b: &mut Builder<'_>) -> Option<Value> {
        let mut pointer = *self.rng.choice(&self.pointers)?;
        while let Some(count) = b.part_count(b.pointee(pointer)?)
            && !self.one_in(3)
        {
            pointer = if b.as_struct(b.pointee(pointer)?).is_none() && self.one_in(4) {
                let index = self.index(b, count);
                b.element(pointer, index)
            } else {
                b.part(pointer, self.rng.u32(0..count))
            };
        }
        Some(pointer)
    }

    /// Pointer arguments are fresh locals, since those of one call may not alias.
    fn call(&mut self, b: &mut Builder<'_>, callee: Function) {
        let params = b[callee].params.clone();
        let argument = |param: Parameter| match b.as_pointer(param.ty) {
            Some(pointer) => self.local(b, pointer.pointee),
            None => self.value(b, param.ty),
        };
        let arguments: Values = params.into_iter().map(argument).collect();
        let result = b.call(callee, &arguments);
        if b.ty(result) != Type::VOID {
            self.values.push(result);
        }
    }

    /// Mixes a recent value into something that is observed, so that the code before it is live.
    pub(crate) fn observe(&mut self, b: &mut Builder<'_>) {
        let Some(&sink) = self.rng.choice(&self.sinks) else {
            return;
        };
        let age = self.rng.usize(1..4);
        let recent = self.values.iter().nth_back(age - 1).copied();
        let value = recent.unwrap_or_else(|| self.fresh(b, Type::U32));
        self.mix_into(b, sink, value);
    }

    /// Makes `sink` depend on `value`, on its old contents, and on the order of such steps.
    pub(crate) fn mix_into(&mut self, b: &mut Builder<'_>, sink: Value, value: Value) {
        let old = b.load(sink);
        let digest = digest(b, value);
        let spread = b.imul_imm(old, 31);
        let mixed = b.iadd(spread, digest);
        b.store(sink, mixed);
    }

    /// Observes every variable that is still in scope.
    pub(crate) fn observe_all(&mut self, b: &mut Builder<'_>) {
        for pointer in self.pointers.clone() {
            if let Some(&sink) = self.rng.choice(&self.sinks) {
                let value = b.load(pointer);
                self.mix_into(b, sink, value);
            }
        }
    }
}

/// A pointer to the global variable with this name.
pub(crate) fn global(shader: &Shader, name: &str) -> Value {
    let variable = shader
        .variables()
        .find(|&variable| shader.name(shader[variable].name) == name);
    shader[variable.expect("the frame declares it")].pointer()
}

/// A `u32` that depends on all of `value`, but not on the sign of a zero.
fn digest(b: &mut Builder<'_>, value: Value) -> Value {
    let Some(count) = b.part_count(b.ty(value)) else {
        let whole = if b.ty(value).is_float() {
            b.convert(value, Scalar::I32)
        } else {
            value
        };
        return b.convert(whole, Scalar::U32);
    };
    (0..count).fold(b.imm_u32(count), |sum, index| {
        let part = b.extract(value, index);
        let spread = b.imul_imm(sum, 7);
        let part = digest(b, part);
        b.iadd(spread, part)
    })
}
