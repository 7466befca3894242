//! Arithmetic, composites and `GLSL.std.450`.

use ir_core::intrinsics::{InterpAtCentroid, InterpAtOffset, InterpAtSample, Store};
use ir_core::{AluOp, Lanes, Member, Name, Op as IrOp, Type, Value, Values};
use spirv::{GlslStd450Op as Glsl, Op};

use super::{Modelled, or_opaque};
use crate::read::error::{Fallible, fault};
use crate::read::{Reader, limits};
use crate::tables;

/// The most parts that one replicated value is spelt out as.
const MAX_REPLICAS: u32 = 16;

impl Reader<'_> {
    /// The operations that may also stand at module level, in a specialisation constant.
    pub(in crate::read) fn arithmetic(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        match op {
            Op::CompositeExtract => {
                let ([whole], path) = self.first_values(operands)?;
                let types = or_opaque!(self.types_along(whole, path)?);
                let mut part = whole;
                for (&index, &part_type) in path.iter().zip(&types[1..]) {
                    part = self.emit(IrOp::Extract(index), part_type, &[part]);
                }
                Ok(Some(part))
            }
            Op::CompositeInsert => self.insert(operands),
            Op::CompositeConstruct | Op::CompositeConstructReplicateEXT if self.is_opaque(ty) => {
                Ok(None)
            }
            Op::CompositeConstruct => {
                let parts = self.values(operands)?;
                Ok(Some(self.emit(IrOp::Construct, ty, &parts)))
            }
            Op::CompositeConstructReplicateEXT => Ok(self
                .replicate(ty, operands)?
                .map(|parts| self.emit(IrOp::Construct, ty, &parts))),
            Op::VectorShuffle => {
                let (srcs, picks) = self.first_values::<2>(operands)?;
                if self.involves_opaque(ty, &srcs) {
                    return Ok(None);
                }
                if picks.len() != ty.components() as usize {
                    fault!("it does not pick one component for each of its result's");
                }
                let source_of = |&pick: &u32| (pick != tables::UNDEFINED_COMPONENT).then_some(pick);
                let lanes = Lanes::new(picks.iter().map(source_of));
                Ok(Some(self.emit(IrOp::Shuffle(lanes), ty, &srcs)))
            }
            Op::Bitcast | Op::ConvertUToPtr | Op::ConvertPtrToU => self.cast(op, ty, operands),
            Op::MatrixTimesScalar => self.alu(AluOp::Scale, ty, operands),
            _ => self.alu(or_opaque!(tables::alu_from_core(op)), ty, operands),
        }
    }

    #[inline]
    pub(super) fn alu(&mut self, op: AluOp, ty: Type, operands: &[u32]) -> Modelled {
        let srcs = self.values(operands)?;
        // A select on one `bool` does not look into its operands, so their type may be opaque.
        let moves_whole_values = op == AluOp::Select
            && srcs
                .first()
                .is_some_and(|&condition| self.shader.ty(condition) == Type::BOOL);
        if self.involves_opaque(ty, &srcs) && !moves_whole_values {
            return Ok(None);
        }
        Ok(Some(self.emit(IrOp::Alu(op), ty, &srcs)))
    }

    /// The parts of a `ty` that repeats one operand, unless there are too many to list.
    pub(in crate::read) fn replicate(
        &mut self,
        ty: Type,
        operands: &[u32],
    ) -> Fallible<Option<Values>> {
        let ([part], _) = self.first_values(operands)?;
        let count = self
            .shader
            .part_count(ty)
            .filter(|&count| count <= MAX_REPLICAS);
        Ok(count.map(|count| (0..count).map(|_| part).collect()))
    }

    /// The type of `whole` and of each part along `path`, or `None` if the path enters an opaque
    /// type.
    #[inline]
    fn types_along(
        &self,
        whole: Value,
        path: &[u32],
    ) -> Fallible<Option<smallvec::SmallVec<[Type; 6]>>> {
        limits::INDICES.check(path.len())?;
        let mut ty = self.shader.ty(whole);
        let mut types = smallvec::smallvec![ty];
        for &index in path {
            ty = match self.shader.part_type(ty, index) {
                Some(part) => part,
                None if self.is_opaque(ty) => return Ok(None),
                None => fault!("index {index} is outside its composite"),
            };
            types.push(ty);
        }
        Ok(Some(types))
    }

    /// Reads `OpCompositeInsert`. The IR inserts one level at a time, so this extracts each
    /// composite on the way down the path, and puts each changed one back on the way up.
    fn insert(&mut self, operands: &[u32]) -> Modelled {
        let ([mut part, whole], path) = self.first_values(operands)?;
        let types = or_opaque!(self.types_along(whole, path)?);
        let mut wholes = Values::new();
        wholes.push(whole);
        for level in 1..path.len() {
            let inner = self.emit(
                IrOp::Extract(path[level - 1]),
                types[level],
                &[wholes[level - 1]],
            );
            wholes.push(inner);
        }
        for (level, &index) in path.iter().enumerate().rev() {
            part = self.emit(IrOp::Insert(index), types[level], &[wholes[level], part]);
        }
        Ok(Some(part))
    }

    fn cast(&mut self, op: Op, ty: Type, operands: &[u32]) -> Modelled {
        let ([value], _) = self.first_values(operands)?;
        let from = self.shader.ty(value);
        let is_address =
            |ty: Type| ty.is_int() && matches!((ty.bits(), ty.components()), (64, 1) | (32, 2));
        let op = match (self.shader.as_pointer(from), self.shader.as_pointer(ty)) {
            (None, None) if op == Op::Bitcast => return self.alu(AluOp::Bitcast, ty, operands),
            (Some(_), Some(_)) => IrOp::Cast,
            (None, Some(_)) if is_address(from) => IrOp::Cast,
            (Some(from), None) if from.mode == ir_core::Mode::Global && is_address(ty) => {
                IrOp::Address
            }
            _ => return Ok(None),
        };
        Ok(Some(self.emit(op, ty, &[value])))
    }

    pub(super) fn glsl(&mut self, op: Glsl, ty: Type, operands: &[u32]) -> Modelled {
        match op {
            Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32 => self.alu(AluOp::Bitcast, ty, operands),
            Glsl::Modf => self.split_through_pointer(AluOp::Modf, ty, operands),
            Glsl::Frexp => self.split_through_pointer(AluOp::Frexp, ty, operands),
            Glsl::InterpolateAtCentroid => {
                let ([pointer], _) = self.first_values(operands)?;
                let pointer = self.interpolant(pointer);
                self.intrinsic(ty, InterpAtCentroid { pointer })
            }
            Glsl::InterpolateAtSample => {
                let ([pointer, sample], _) = self.first_values(operands)?;
                let pointer = self.interpolant(pointer);
                self.intrinsic(ty, InterpAtSample { pointer, sample })
            }
            Glsl::InterpolateAtOffset => {
                let ([pointer, offset], _) = self.first_values(operands)?;
                let pointer = self.interpolant(pointer);
                self.intrinsic(ty, InterpAtOffset { pointer, offset })
            }
            _ => self.alu(or_opaque!(tables::alu_from_glsl(op)), ty, operands),
        }
    }

    /// glslang's raw HLSL output interpolates a value. That is read as a local that holds it, which is
    /// what DXC's has, and the optimiser finds the input behind either.
    fn interpolant(&mut self, operand: Value) -> Value {
        let ty = self.shader.ty(operand);
        if !ty.is_numeric() {
            return operand;
        }
        let pointer_type = self.shader.pointer_type(ir_core::Mode::Function, ty);
        let copy = self.emit(IrOp::Local(ir_core::Name::NONE), pointer_type, &[]);
        let (store, srcs) = self.shader.encode(Store::plain(copy, operand));
        self.emit(store, Type::VOID, &srcs);
        copy
    }

    /// The old forms of `modf` and `frexp`, which store their second result.
    fn split_through_pointer(&mut self, op: AluOp, ty: Type, operands: &[u32]) -> Modelled {
        let ([value, pointer], _) = self.first_values(operands)?;
        let stored = or_opaque!(
            self.shader
                .pointee(pointer)
                .filter(|pointee| pointee.is_numeric() && ty.is_numeric())
        );
        let pair_type = self.pair_type([ty, stored]);
        let pair = self.emit(IrOp::Alu(op), pair_type, &[value]);
        let second = self.emit(IrOp::Extract(1), stored, &[pair]);
        let access = self.declared_access(pointer);
        self.emit_intrinsic(
            Type::VOID,
            Store {
                access,
                ..Store::plain(pointer, second)
            },
        );
        Ok(Some(self.emit(IrOp::Extract(0), ty, &[pair])))
    }

    /// A struct of these two members, made at most once.
    fn pair_type(&mut self, members: [Type; 2]) -> Type {
        if let Some(&(_, ty)) = self
            .declared
            .pair_types
            .iter()
            .find(|(known, _)| *known == members)
        {
            return ty;
        }
        let (handle, ty) = self.shader.add_struct(Name::NONE);
        self.shader[handle].members = members.map(|ty| Member::new(Name::NONE, ty)).into();
        self.declared.pair_types.push((members, ty));
        ty
    }
}
