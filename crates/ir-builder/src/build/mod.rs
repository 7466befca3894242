//! The builder: a cursor, and the source location and flags that new instructions get.

mod arithmetic;
mod composite;
pub(crate) mod control;
pub(crate) mod integers;
mod memory;

use std::ops::{Deref, DerefMut};

use ir_core::intrinsic::Intrinsic;
use ir_core::{Flags, Function, Inst, IoAccess, Loc, Op, Scalar, Shader, Type, Value};

use crate::fold;

/// Adds instructions at a cursor, and folds those whose result is already known.
///
/// It dereferences to the [`Shader`], so `b.ty(value)` and the like work. Methods that take values
/// panic if the types do not suit them.
pub struct Builder<'s> {
    shader: &'s mut Shader,
    /// The cursor: new instructions are inserted before this one.
    before: Inst,
    /// The instruction that the builder was made at.
    current: Inst,
    loc: Loc,
    flags: Flags,
}

impl<'s> Builder<'s> {
    /// A builder that inserts just before `inst`, with its source location and no flags.
    pub fn at(shader: &'s mut Shader, inst: Inst) -> Self {
        Self {
            loc: shader.loc(inst),
            shader,
            before: inst,
            current: inst,
            flags: Flags::NONE,
        }
    }

    /// A builder that inserts just after `inst`, with its source location and no flags.
    pub fn following(shader: &'s mut Shader, inst: Inst) -> Self {
        Self {
            before: shader.after(inst),
            ..Self::at(shader, inst)
        }
    }

    /// A builder for the code that replaces `inst`, which takes over its location and precision.
    pub fn replacing(shader: &'s mut Shader, inst: Inst) -> Self {
        Self {
            flags: shader.flags(inst) & Flags::INHERITED,
            ..Self::at(shader, inst)
        }
    }

    /// A builder that inserts before all else in `function`.
    pub fn at_start(shader: &'s mut Shader, function: Function) -> Self {
        let start = shader.body_start(function);
        Self::following(shader, start)
    }

    /// The instruction that the builder was made at: in a rewrite, the one being rewritten.
    pub fn current(&self) -> Inst {
        self.current
    }

    /// The result type of [`Builder::current`].
    pub fn current_type(&self) -> Type {
        self.ty(self.current)
    }

    /// The instruction that new ones are inserted before.
    pub fn cursor(&self) -> Inst {
        self.before
    }

    /// Moves the cursor to just before `inst`.
    pub fn move_before(&mut self, inst: Inst) {
        self.before = inst;
    }

    /// Moves the cursor to just after `inst`.
    pub fn move_after(&mut self, inst: Inst) {
        self.before = self.shader.after(inst);
    }

    /// Sets the source location of the instructions that follow.
    pub fn use_loc(&mut self, loc: Loc) {
        self.loc = loc;
    }

    /// Sets the flags of the instructions that follow, and returns those used so far.
    pub fn use_flags(&mut self, flags: Flags) -> Flags {
        std::mem::replace(&mut self.flags, flags)
    }

    /// Adds an instruction without trying to fold it.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, srcs: &[Value]) -> Inst {
        let inst = self.shader.insert(self.before, op, ty, srcs);
        self.shader.set_loc(inst, self.loc);
        if !op.is_terminator() {
            self.shader.set_flags(inst, self.flags);
        }
        inst
    }

    /// The value of an operation: one that already exists if it folds, or else a new instruction.
    #[inline]
    pub fn compute(&mut self, op: Op, ty: Type, srcs: &[Value]) -> Value {
        fold(self.shader, op, ty, srcs).unwrap_or_else(|| self.push(op, ty, srcs).value())
    }

    /// Adds an intrinsic that has a result of type `ty`.
    #[inline]
    pub fn emit<I: Intrinsic>(&mut self, ty: Type, intrinsic: I) -> Value {
        let (op, srcs) = self.shader.encode(intrinsic);
        self.push(op, ty, &srcs).value()
    }

    /// Adds an intrinsic that has no result.
    #[inline]
    pub fn effect<I: Intrinsic>(&mut self, intrinsic: I) -> Inst {
        self.emit(Type::VOID, intrinsic).inst()
    }

    /// Adds a semantic load of type `ty`, or a store, for which `ty` is [`Type::VOID`].
    pub fn emit_io(&mut self, ty: Type, access: IoAccess) -> Value {
        let (op, srcs) = self.shader.encode_io(access);
        self.push(op, ty, &srcs).value()
    }

    /// Calls a function.
    pub fn call(&mut self, callee: Function, arguments: &[Value]) -> Value {
        self.push(Op::Call(callee), self.shader[callee].result, arguments)
            .value()
    }

    /// A `u32` constant.
    pub fn imm_u32(&mut self, value: u32) -> Value {
        self.constant(Scalar::U32, value.into())
    }

    /// An `i32` constant.
    pub fn imm_i32(&mut self, value: i32) -> Value {
        self.imm_int(Type::I32, value.into())
    }

    /// An `f32` constant.
    pub fn imm_f32(&mut self, value: f32) -> Value {
        self.constant(Scalar::F32, value.to_bits().into())
    }

    /// A `bool` constant.
    pub fn imm_bool(&mut self, value: bool) -> Value {
        self.constant(Scalar::Bool, value.into())
    }

    /// A constant of the integer type `ty`, with the low bits of `value` in every component.
    pub fn imm_int(&mut self, ty: Type, value: i64) -> Value {
        self.splat_constant(ty, value as u64)
    }

    /// A constant of the float type `ty`, with `value` in every component.
    pub fn imm_float(&mut self, ty: Type, value: f64) -> Value {
        self.splat_constant(ty, ty.scalar().expect("a float type").float_bits(value))
    }
}

impl Deref for Builder<'_> {
    type Target = Shader;

    #[inline]
    fn deref(&self) -> &Shader {
        self.shader
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Shader {
        self.shader
    }
}
