//! The type rules of single instructions.

use super::alu::{self, is_index};
use super::{Verdict, require};
use crate::intrinsic::{Indices, Opcode};
use crate::{Inst, Lanes, Length, Mode, Op, OpaqueOperand, Shader, Type, TypeKind, Value};

pub(super) const WRONG_SRC_COUNT: &str = "it has the wrong number of sources";
pub(super) const MISFIT: &str = "the types of its sources and its result do not suit it";

impl Shader {
    /// Checks one instruction's sources and result against its operation, and says what is wrong.
    /// Scopes and control flow are left to [`Shader::validate`].
    pub fn check_types(&self, inst: impl Into<Inst>) -> Result<(), &'static str> {
        let inst = inst.into();
        let op = self.op(inst);
        match op {
            Op::Intrinsic(opcode, indices) => return self.check_intrinsic(inst, opcode, indices),
            Op::Loop(label) | Op::Case(label) | Op::Jump(label) => {
                let params = self.params(label).iter().map(|&param| self.ty(param));
                require(
                    self.src_types(inst).eq(params),
                    "its arguments do not match the label's parameters",
                )?;
                return require(self.ty(inst) == Type::VOID, MISFIT);
            }
            Op::Body(_) | Op::Block(_) | Op::Else(_) | Op::Continue(_) | Op::End(_) => {
                require(self.srcs(inst).len() == 0, WRONG_SRC_COUNT)?;
                return require(self.ty(inst) == Type::VOID, MISFIT);
            }
            _ => {}
        }
        require(
            self.takes_src_count(op, self.srcs(inst).len()),
            WRONG_SRC_COUNT,
        )?;
        let has_no_stray_result = self.ty(inst) == Type::VOID || !op.is_control();
        require(has_no_stray_result && self.types_fit(inst), MISFIT)
    }

    fn src_types(&self, inst: Inst) -> impl ExactSizeIterator<Item = Type> {
        self.srcs(inst).map(|src| self.ty(src))
    }

    /// Whether `op`, which is no intrinsic, can have this many sources.
    fn takes_src_count(&self, op: Op, count: usize) -> bool {
        match op {
            Op::Alu(alu) => count == alu.arity(),
            // Their types say how many they take.
            Op::Construct | Op::Composite => true,
            Op::Local(_) | Op::Return => count <= 1,
            Op::Extract(_) | Op::Member(_) | Op::Cast | Op::Address | Op::If(_) | Op::Switch(_) => {
                count == 1
            }
            Op::Insert(_) | Op::Shuffle(_) | Op::Element | Op::Offset => count == 2,
            Op::Call(callee) => count == self[callee].params.len(),
            Op::Opaque(opaque) => {
                let operands = self[opaque].operands.iter();
                count
                    == operands
                        .filter(|&&operand| operand == OpaqueOperand::Src)
                        .count()
            }
            _ => count == 0,
        }
    }

    /// Whether the types of the result and the sources suit the operation. There are as many sources as it takes.
    fn types_fit(&self, inst: Inst) -> bool {
        let ty = self.ty(inst);
        let mut first_srcs = [Type::VOID; alu::MAX_SRCS];
        for (slot, src) in first_srcs.iter_mut().zip(self.src_types(inst)) {
            *slot = src;
        }
        let [a, b, ..] = first_srcs;
        match self.op(inst) {
            Op::Alu(alu) => alu::fits(self, alu, ty, &first_srcs[..alu.arity()]),
            Op::Construct if ty.is_vector() => self.fills_vector(inst),
            Op::Construct => self.has_src_for_each_part(inst),
            Op::Composite => {
                let is_known = |part: Value| self.is_constant(part) || self.op(part) == Op::Undef;
                self.has_src_for_each_part(inst) && self.srcs(inst).all(is_known)
            }
            Op::Extract(part) => self.part_type(a, part) == Some(ty),
            Op::Insert(part) => a == ty && self.part_type(a, part) == Some(b),
            Op::Shuffle(lanes) => shuffle_fits(lanes, ty, a, b),
            Op::Local(_) => self.as_pointer(ty).is_some_and(|pointer| {
                let is_initializer = |src| self.is_global(src) && self.ty(src) == pointer.pointee;
                pointer.mode == Mode::Function && self.srcs(inst).all(is_initializer)
            }),
            Op::Member(member) => self.steps(a, ty, |whole| {
                Some(self.as_struct(whole)?.members.get(member as usize)?.ty)
            }),
            Op::Element => is_index(b) && self.steps(a, ty, |whole| self.element_type(whole)),
            Op::Offset => is_index(b) && self.steps(a, ty, Some),
            Op::Cast => {
                self.as_pointer(ty).is_some() && (is_address(a) || self.as_pointer(a).is_some())
            }
            Op::Address => {
                is_address(ty)
                    && self
                        .as_pointer(a)
                        .is_some_and(|pointer| pointer.mode == Mode::Global)
            }
            Op::Call(callee) => {
                let callee = &self[callee];
                let params = callee.params.iter().map(|param| param.ty);
                self.src_types(inst).eq(params) && ty == callee.result && !callee.removed
            }
            Op::Null => !ty.is_numeric() && ty != Type::VOID,
            Op::StringRef(_) | Op::FunctionRef(_) => ty == Type::VOID,
            Op::If(_) => a == Type::BOOL,
            Op::Switch(_) => is_index(a),
            Op::Return => self.src_types(inst).all(|result| result != Type::VOID),
            _ => true,
        }
    }

    /// Whether a source names a type, a function or a string, and so has nothing to compute with.
    pub(super) fn is_reference(&self, src: Value) -> bool {
        matches!(
            self.op(src),
            Op::TypeRef | Op::FunctionRef(_) | Op::StringRef(_)
        )
    }

    /// Only an opaque instruction may take a reference.
    pub(super) fn check_reference(&self, user: Inst, src: Value) -> Verdict {
        require(
            !self.is_reference(src) || matches!(self.op(user), Op::Opaque(_)),
            "a source is a type, a function or a string, and not a value",
        )
    }

    fn check_intrinsic(&self, inst: Inst, opcode: Opcode, indices: Indices) -> Verdict {
        let mut srcs = self.src_types(inst);
        for declared in self.present_srcs(opcode, indices) {
            let ty = srcs.next().ok_or("it has too few sources")?;
            require(
                ty != Type::VOID && declared.class().admits(self, ty),
                "a source has the wrong type",
            )?;
        }
        require(srcs.next().is_none(), "it has too many sources")?;
        let info = self.intrinsic_info(opcode);
        require(
            info.result().admits(self, self.ty(inst)),
            "its result has the wrong type",
        )?;
        (info.check)(self, inst)
    }

    /// Whether the sources, which may be vectors, hold exactly the components of the result.
    fn fills_vector(&self, inst: Inst) -> bool {
        let ty = self.ty(inst);
        let is_piece = |src: Type| src.is_scalar_or_vector() && src.scalar() == ty.scalar();
        self.src_types(inst).all(is_piece)
            && self.src_types(inst).map(Type::components).sum::<u32>() == ty.components()
    }

    /// Whether the sources are exactly the parts of the result.
    fn has_src_for_each_part(&self, inst: Inst) -> bool {
        let ty = self.ty(inst);
        let mut srcs = self.src_types(inst);
        // A length that waits for specialisation could be any.
        if let TypeKind::Array(array) = self.kind(ty)
            && let Length::Spec(_) = array.length
        {
            return srcs.len() > 0 && srcs.all(|src| src == array.element);
        }
        self.part_count(ty) == Some(srcs.len() as u32)
            && (0..)
                .zip(srcs)
                .all(|(index, src)| self.part_type(ty, index) == Some(src))
    }

    /// Whether `to` points into the same memory as `from`, at the `part` of what that points at.
    fn steps(&self, from: Type, to: Type, part: impl FnOnce(Type) -> Option<Type>) -> bool {
        match (self.as_pointer(from), self.as_pointer(to)) {
            (Some(from), Some(to)) => {
                from.mode == to.mode && part(from.pointee) == Some(to.pointee)
            }
            _ => false,
        }
    }
}

/// Whether `lanes` picks from the vectors `a` and `b`, and only for components that `ty` has.
fn shuffle_fits(lanes: Lanes, ty: Type, a: Type, b: Type) -> bool {
    let is_like_result = |vector: Type| vector.is_vector() && vector.scalar() == ty.scalar();
    let is_in_range = |lane| {
        lanes
            .get(lane)
            .is_none_or(|pick| lane < ty.components() && pick < a.components() + b.components())
    };
    [a, b, ty].into_iter().all(is_like_result) && (0..Type::MAX_COMPONENTS).all(is_in_range)
}

/// Whether `ty` is 64 bits in one integer or two.
fn is_address(ty: Type) -> bool {
    ty.is_int()
        && ty.is_scalar_or_vector()
        && matches!((ty.bits(), ty.components()), (64, 1) | (32, 2))
}
