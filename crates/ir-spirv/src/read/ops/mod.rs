//! The instructions inside a block.
//!
//! Each family's function returns `None` for what the IR cannot hold, which then becomes opaque.

mod arithmetic;
mod image;
mod memory;
mod stage;
mod subgroup;

use ir_core::intrinsic::Intrinsic;
use ir_core::intrinsics::{Ordering, Scope};
use ir_core::{AluOp, Flags, Op as IrOp, Type, Value, Values};
use spirv::{Decoration, FPRoundingMode, Op};

use super::error::{Fallible, fault};
use super::ids::{Def, ExtendedSet};
use super::stream::{Instruction, first};
use super::{Reader, limits};
use crate::grammar::Layout;
use crate::tables;

/// The result of an instruction, or `None` if it is not modelled.
type Modelled = Fallible<Option<Value>>;

/// Unwraps an operand that the IR can hold, or else leaves the instruction unmodelled.
macro_rules! or_opaque {
    ($operand:expr) => {
        match $operand {
            Some(operand) => operand,
            None => return Ok(None),
        }
    };
}
use or_opaque;

/// An instruction, with its result split from its other operands.
pub(super) struct Parts<'w> {
    /// `Type::VOID` if it has no result type.
    pub(super) ty: Type,
    pub(super) id: Option<u32>,
    pub(super) operands: &'w [u32],
}

impl<'w> Reader<'w> {
    /// Splits the result from `inst`.
    #[inline]
    pub(super) fn parts_of<'a>(
        &self,
        layout: &Layout,
        inst: Instruction<'a>,
    ) -> Fallible<Parts<'a>> {
        if layout.has_type {
            let ([ty, id], operands) = first(inst.operands)?;
            Ok(Parts {
                ty: self.ty(ty)?,
                id: Some(id),
                operands,
            })
        } else if layout.has_result {
            let ([id], operands) = first(inst.operands)?;
            Ok(Parts {
                ty: Type::VOID,
                id: Some(id),
                operands,
            })
        } else {
            Ok(Parts {
                ty: Type::VOID,
                id: None,
                operands: inst.operands,
            })
        }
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
        let Parts { ty, id, operands } = self.parts_of(layout, inst)?;
        // No module can name or decorate id 0, so it stands for "no result" in look-ups.
        let id_or_zero = id.unwrap_or(0);
        let modelled = match op {
            Some(Op::Variable) => self.local(ty, id_or_zero, operands)?,
            Some(op) if self.ids.entry(id_or_zero).annotations == 0 => {
                self.operation(op, ty, operands)?
            }
            Some(op) => self.decorated_operation(op, ty, id_or_zero, operands)?,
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

    /// Reads an instruction whose result `id` has annotations. One that the IR would lose makes it
    /// opaque.
    fn decorated_operation(&mut self, op: Op, ty: Type, id: u32, operands: &[u32]) -> Modelled {
        // The first two are enough to tell none, one and several apart.
        let unmodelled = {
            let mut found = self
                .annotations_backwards(id)
                .filter(|annotation| annotation.flags().is_none() && !annotation.is_hint());
            [found.next().copied(), found.next().copied()]
        };
        match (op, unmodelled) {
            (Op::CopyObject, _) => self.copy_with_decorations(ty, id, operands),
            (Op::FunctionCall | Op::Undef, _) | (_, [None, _]) => self.operation(op, ty, operands),
            (Op::FConvert, [Some(only), None])
                if only.decoration() == Some(Decoration::FPRoundingMode) =>
            {
                let conversion = match FPRoundingMode::from_u32(only.number()?) {
                    Some(FPRoundingMode::RTE) => AluOp::F2FRte,
                    Some(FPRoundingMode::RTZ) => AluOp::F2FRtz,
                    _ => return Ok(None),
                };
                self.alu(conversion, ty, operands)
            }
            _ => Ok(None),
        }
    }

    /// A copy is read as the value itself, so its decorations would reach the original's other
    /// users. `NonUniform` is safe for them. The rest, such as `RelaxedPrecision`, are dropped.
    fn copy_with_decorations(&mut self, ty: Type, id: u32, operands: &[u32]) -> Modelled {
        let value = or_opaque!(self.operation(Op::CopyObject, ty, operands)?);
        self.add_flags(value, self.flags_of(id) & Flags::NON_UNIFORM);
        self.ids.entry_mut(id)?.annotations = 0;
        Ok(Some(value))
    }

    /// Reads an instruction as the IR's own operations. The commonest opcodes are tried first.
    #[inline(always)]
    fn operation(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        match op {
            Op::Load => self.load(ty, operands),
            Op::Store => self.store(operands),
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(ty, operands, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(ty, operands, true)
            }
            Op::Undef => Ok(Some(self.shader.undef(ty))),
            Op::CopyObject => {
                let ([original], _) = self.first_values(operands)?;
                Ok(Some(original))
            }
            Op::FunctionCall => {
                let ([callee], arguments) = first(operands)?;
                let callee = self.function(callee)?;
                let mut arguments = self.values(arguments)?;
                self.cast_references(callee, &mut arguments);
                Ok(Some(self.emit(IrOp::Call(callee), ty, &arguments)))
            }
            Op::ExtInst => match first(operands)? {
                ([set, number], operands)
                    if matches!(self.ids.def(set), Def::Set(ExtendedSet::Glsl, _)) =>
                {
                    self.glsl(
                        or_opaque!(spirv::GlslStd450Op::from_u32(number)),
                        ty,
                        operands,
                    )
                }
                _ => Ok(None),
            },
            _ if let Some(op) = tables::alu_from_core(op).filter(|&op| op != AluOp::Bitcast) => {
                self.alu(op, ty, operands)
            }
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
        let ([_class], initializer) = first(operands)?;
        let name = self.name_of(id)?;
        let initializer = self.values(initializer)?;
        Ok(Some(self.emit(IrOp::Local(name), ty, &initializer)))
    }

    #[inline(always)]
    pub(super) fn values(&mut self, ids: &[u32]) -> Fallible<Values> {
        let mut values = Values::new();
        for &id in ids {
            values.push(self.value(id)?);
        }
        Ok(values)
    }

    /// The values of the first `N` operands, and the other operands.
    #[inline]
    fn first_values<'a, const N: usize>(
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

    /// Adds an instruction, which is non-uniform if a pointer or a handle among its sources is.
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

    /// DXC's raw output passes any variable to a parameter that points at a local. A cast keeps the
    /// types right until the optimiser has inlined the call.
    fn cast_references(&mut self, callee: ir_core::Function, arguments: &mut [Value]) {
        for (position, argument) in arguments.iter_mut().enumerate() {
            let Some(expected) = self.shader[callee]
                .params
                .get(position)
                .map(|param| param.ty)
            else {
                return;
            };
            let found = self.shader.ty(*argument);
            if found != expected
                && let Some(to) = self.shader.as_pointer(expected)
                && let Some(from) = self.shader.as_pointer(found)
                && to.mode == ir_core::Mode::Function
                && self.shader.is_same_but_for_layout(from.pointee, to.pointee)
            {
                *argument = self.emit(IrOp::Cast, expected, &[*argument]);
            }
        }
    }

    /// The scope that the constant `id` names, if the IR knows it.
    fn scope(&self, id: u32) -> Option<Scope> {
        tables::scope_from_spirv(spirv::Scope::from_u32(self.constant(id)?)?)
    }

    /// The memory semantics that the constant `id` holds, if the IR knows all of its bits.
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
