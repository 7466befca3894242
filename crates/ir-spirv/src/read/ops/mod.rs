//! The instructions inside a block.
//!
//! Each family's function returns `None` for what the IR cannot hold, which then becomes opaque.

mod arithmetic;
mod debug;
mod image;
mod memory;
mod stage;
mod subgroup;

use ir_core::intrinsic::Intrinsic;
use ir_core::intrinsics::{Ordering, Scope};
use ir_core::{AluOp, Flags, Op as IrOp, Type, Value, Values};
use spirv::{Decoration, Op};

use super::error::{Fallible, fault};
use super::ids::{Def, ExtendedSet};
use super::stream::{Instruction, first};
use super::{Reader, limits};
use crate::grammar::Layout;
use crate::tables;

/// The result of an instruction, or `None` if it is not modelled.
type Modelled = Fallible<Option<Value>>;

/// Unwraps an operand that the IR can hold, or else leaves the instruction unmodelled.
macro_rules! held {
    ($operand:expr) => {
        match $operand {
            Some(operand) => operand,
            None => return Ok(None),
        }
    };
}
use held;

impl<'w> Reader<'w> {
    /// The result type and id of `inst`, and its other operands.
    #[inline]
    pub(super) fn result_of<'a>(
        &self,
        layout: &Layout,
        inst: Instruction<'a>,
    ) -> Fallible<(Type, Option<u32>, &'a [u32])> {
        Ok(if layout.has_type {
            let ([ty, id], rest) = first(inst.operands)?;
            (self.ty(ty)?, Some(id), rest)
        } else if layout.has_result {
            let ([id], rest) = first(inst.operands)?;
            (Type::VOID, Some(id), rest)
        } else {
            (Type::VOID, None, inst.operands)
        })
    }

    /// Reads an instruction that is neither a phi nor a branch.
    pub(super) fn instruction(&mut self, inst: Instruction<'w>) -> Fallible {
        let op = inst.op();
        match op {
            Some(Op::Nop | Op::Phi | Op::SelectionMerge | Op::LoopMerge) => return Ok(()),
            Some(Op::Line | Op::NoLine) => return self.line(inst),
            Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR) if self.debug_info(inst)? => {
                return Ok(());
            }
            Some(Op::ImageTexelPointer) => return self.defer_texel_pointer(inst),
            _ => {}
        }
        let layout = self.layout(inst)?;
        let (ty, id, operands) = self.result_of(layout, inst)?;
        let id_or_none = id.unwrap_or(0);
        let modelled = match op {
            Some(Op::Variable) => self.local(ty, id_or_none, operands)?,
            Some(op) if self.ids.slot(id_or_none).annotations == 0 => {
                self.operation(op, ty, operands)?
            }
            Some(op) => self.decorated_operation(op, ty, id_or_none, operands)?,
            None => None,
        };
        let value = match modelled {
            Some(value) => value,
            None if op.is_some_and(is_declaration) || (layout.has_result && !layout.has_type) => {
                fault!("it cannot stand inside a function")
            }
            None => self.opaque(inst)?,
        };
        match id {
            Some(id) if ty == Type::VOID => self.ids.define(id, Def::Other),
            Some(id) => self.define_result(id, value),
            None => Ok(()),
        }
    }

    /// Gives `id` a value, and the value the flags of `id`.
    #[inline]
    pub(super) fn define_result(&mut self, id: u32, value: Value) -> Fallible {
        self.add_flags(value, self.flags_of(id));
        self.ids.define(id, Def::Value(value))
    }

    fn decorated_operation(&mut self, op: Op, ty: Type, id: u32, operands: &[u32]) -> Modelled {
        let unmodelled = {
            let mut rest = self
                .annotations_backwards(id)
                .filter(|it| it.flags().is_none() && !it.is_hint());
            [rest.next().copied(), rest.next().copied()]
        };
        match (op, unmodelled) {
            (Op::CopyObject, _) => self.decorated_copy(ty, id, operands),
            (Op::FunctionCall | Op::Undef, _) | (_, [None, _]) => self.operation(op, ty, operands),
            (Op::FConvert, [Some(only), None])
                if only.decoration() == Some(Decoration::FPRoundingMode) =>
            {
                let rounding = held!([AluOp::F2FRte, AluOp::F2FRtz].get(only.number()? as usize));
                self.alu(*rounding, ty, operands)
            }
            _ => Ok(None),
        }
    }

    /// A copy is the value itself, which may become non-uniform but must not lose precision.
    fn decorated_copy(&mut self, ty: Type, id: u32, operands: &[u32]) -> Modelled {
        let value = held!(self.operation(Op::CopyObject, ty, operands)?);
        self.add_flags(value, self.flags_of(id) & Flags::NON_UNIFORM);
        self.ids.slot_mut(id)?.annotations = 0;
        Ok(Some(value))
    }

    #[inline]
    fn operation(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        match op {
            Op::Load => self.load(ty, operands),
            Op::Store => self.store(operands),
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(ty, operands, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(ty, operands, true)
            }
            Op::Undef => Ok(Some(self.shader.undef(ty))),
            Op::CopyObject => Ok(Some(self.value(first::<1>(operands)?.0[0])?)),
            Op::FunctionCall => {
                let ([callee], arguments) = first(operands)?;
                let (callee, arguments) = (self.function(callee)?, self.values(arguments)?);
                Ok(Some(self.emit(IrOp::Call(callee), ty, &arguments)))
            }
            Op::ExtInst => match first(operands)? {
                ([set, number], operands)
                    if matches!(self.ids.def(set), Def::Set(ExtendedSet::Glsl, _)) =>
                {
                    self.glsl(held!(spirv::GlslStd450Op::from_u32(number)), ty, operands)
                }
                _ => Ok(None),
            },
            _ => {
                for family in [
                    Self::arithmetic,
                    Self::image,
                    Self::memory,
                    Self::stage,
                    Self::subgroup,
                ] {
                    if let Some(value) = family(self, op, ty, operands)? {
                        return Ok(Some(value));
                    }
                }
                Ok(None)
            }
        }
    }

    fn local(&mut self, ty: Type, id: u32, operands: &[u32]) -> Modelled {
        self.scopes.locals += 1;
        limits::LOCALS.check(self.scopes.locals)?;
        if self.shader.as_pointer(ty).is_none() {
            fault!("its type is not a pointer to data; remove a local that holds `void`");
        }
        let ([_], initializer) = first(operands)?;
        let (name, initializer) = (self.name_of(id)?, self.values(initializer)?);
        Ok(Some(self.emit(IrOp::Local(name), ty, &initializer)))
    }

    #[inline]
    pub(super) fn values(&mut self, ids: &[u32]) -> Fallible<Values> {
        let mut values = Values::new();
        for &id in ids {
            values.push(self.value(id)?);
        }
        Ok(values)
    }

    /// The values of the first `N` operands, and the other operands.
    #[inline]
    fn leading<'a, const N: usize>(
        &mut self,
        operands: &'a [u32],
    ) -> Fallible<([Value; N], &'a [u32])> {
        let (ids, rest) = first::<N>(operands)?;
        let mut values = [self.value(ids[0])?; N];
        for (value, &id) in values.iter_mut().zip(&ids).skip(1) {
            *value = self.value(id)?;
        }
        Ok((values, rest))
    }

    #[inline]
    fn involves_opaque(&self, ty: Type, srcs: &[Value]) -> bool {
        self.declared.opaque_types
            && (self.is_opaque(ty) || srcs.iter().any(|&src| self.is_opaque(self.shader.ty(src))))
    }

    /// Adds an intrinsic, whatever its types. It is non-uniform if a resource that it reaches is.
    #[inline]
    pub(super) fn emit_intrinsic(&mut self, ty: Type, intrinsic: impl Intrinsic) -> Value {
        let (op, srcs) = self.shader.encode(intrinsic);
        self.emit_access(op, ty, &srcs)
    }

    #[inline]
    fn emit_access(&mut self, op: IrOp, ty: Type, srcs: &[Value]) -> Value {
        let value = self.emit(op, ty, srcs);
        for &src in srcs {
            if self.shader.flags(src).contains(Flags::NON_UNIFORM)
                && !self.shader.ty(src).is_numeric()
            {
                self.add_flags(value, Flags::NON_UNIFORM);
            }
        }
        value
    }

    /// Adds an intrinsic, unless it would work on an opaque type.
    fn intrinsic(&mut self, ty: Type, intrinsic: impl Intrinsic) -> Modelled {
        let (op, srcs) = self.shader.encode(intrinsic);
        Ok((!self.involves_opaque(ty, &srcs)).then(|| self.emit_access(op, ty, &srcs)))
    }

    fn scope(&self, id: u32) -> Option<Scope> {
        tables::scope_from_spirv(spirv::Scope::from_u32(self.constant(id)?)?)
    }

    fn ordering(&self, id: u32) -> Option<Ordering> {
        let bits = self.constant(id)?;
        Some(Ordering::from_bits(bits)).filter(|order| order.bits() == bits)
    }
}

/// Whether `op` belongs at module level. Types and others without a result type need no listing.
fn is_declaration(op: Op) -> bool {
    let among = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    among(Op::SourceContinued, Op::Extension)
        || among(Op::MemoryModel, Op::FunctionParameter)
        || among(Op::Decorate, Op::GroupMemberDecorate)
        || among(Op::ModuleProcessed, Op::DecorateId)
        || among(Op::DecorateString, Op::MemberDecorateString)
}
