//! The type rules of single instructions.

use super::{Verdict, alu, require};
use crate::{Inst, Length, Mode, Op, OpaqueOperand, Shader, Type, TypeKind, Value};

const MISFIT: &str = "the types of its sources and its result do not suit it";

impl Shader {
    /// Checks one instruction's sources and result against its operation, and says what is wrong.
    /// Scopes and control flow are left to [`Shader::validate`].
    pub fn check_types(&self, inst: impl Into<Inst>) -> Result<(), &'static str> {
        let inst = inst.into();
        let (op, ty, count) = (self.op(inst), self.ty(inst), self.srcs(inst).len());
        if let Op::Intrinsic(..) = op {
            return self.check_intrinsic(inst);
        }
        let mut srcs = [Type::VOID; 4];
        for (slot, src) in srcs.iter_mut().zip(self.srcs(inst)) {
            *slot = self.ty(src);
        }
        let [a, b, ..] = srcs;
        let index = || b.is_int() && b.is_scalar();
        let (expected, fits) = match op {
            Op::Alu(alu) => (alu.arity(), alu::fits(self, alu, ty, &srcs[..alu.arity()])),
            Op::Construct => (count, self.fills(inst, true)),
            Op::Composite => {
                let known = |part: Value| self.is_constant(part) || self.op(part) == Op::Undef;
                (count, self.fills(inst, false) && self.srcs(inst).all(known))
            }
            Op::Extract(part) => (1, self.part_type(a, part) == Some(ty)),
            Op::Insert(part) => (2, a == ty && self.part_type(a, part) == Some(b)),
            Op::Shuffle(lanes) => {
                let limit = |lane| {
                    if lane < ty.components() {
                        a.components() + b.components()
                    } else {
                        0
                    }
                };
                let in_range =
                    (0..4).all(|lane| lanes.get(lane).is_none_or(|pick| pick < limit(lane)));
                (
                    2,
                    in_range
                        && [a, b, ty]
                            .iter()
                            .all(|t| t.is_vector() && t.scalar() == ty.scalar()),
                )
            }
            Op::Local(_) => {
                let starts_right = |pointee| {
                    self.srcs(inst)
                        .all(|s| self.is_global(s) && self.ty(s) == pointee)
                };
                let pointer = self.as_pointer(ty);
                (
                    count.min(1),
                    pointer.is_some_and(|p| p.mode == Mode::Function && starts_right(p.pointee)),
                )
            }
            Op::Member(member) => (
                1,
                self.steps(a, ty, |whole| {
                    Some(self.as_struct(whole)?.members.get(member as usize)?.ty)
                }),
            ),
            Op::Element => (
                2,
                index() && self.steps(a, ty, |whole| self.element_type(whole)),
            ),
            Op::Offset => (2, index() && self.steps(a, ty, Some)),
            Op::Cast => (
                1,
                self.as_pointer(ty).is_some() && (is_address(a) || self.as_pointer(a).is_some()),
            ),
            Op::Address => (
                1,
                is_address(ty) && self.as_pointer(a).is_some_and(|p| p.mode == Mode::Global),
            ),
            Op::Call(callee) => {
                let callee = &self[callee];
                let passed = self
                    .srcs(inst)
                    .zip(&callee.params)
                    .all(|(src, param)| self.ty(src) == param.ty);
                (
                    callee.params.len(),
                    passed && ty == callee.result && !callee.removed,
                )
            }
            Op::Opaque(opaque) => (
                self[opaque]
                    .operands
                    .iter()
                    .filter(|&&o| o == OpaqueOperand::Src)
                    .count(),
                true,
            ),
            Op::Null => (0, !ty.is_numeric() && ty != Type::VOID),
            Op::StringRef(_) | Op::FunctionRef(_) => (0, ty == Type::VOID),
            Op::If(_) => (1, a == Type::BOOL),
            Op::Switch(_) => (1, a.is_int() && a.is_scalar()),
            Op::Loop(label) | Op::Case(label) | Op::Jump(label) => {
                let params = self.params(label);
                let passed = self
                    .srcs(inst)
                    .zip(params)
                    .all(|(src, &param)| self.ty(src) == self.ty(param));
                require(
                    passed && count == params.len(),
                    "its arguments do not match the label's parameters",
                )?;
                (count, true)
            }
            Op::Return => (count.min(1), count == 0 || a != Type::VOID),
            _ => (0, true),
        };
        require(count == expected, "it has the wrong number of sources")?;
        require(fits && (ty == Type::VOID || !op.is_control()), MISFIT)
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

    fn check_intrinsic(&self, inst: Inst) -> Verdict {
        let Op::Intrinsic(opcode, indices) = self.op(inst) else {
            return Ok(());
        };
        let mut srcs = self.srcs(inst).map(|src| self.ty(src));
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

    /// Whether the sources are exactly the parts of the result.
    fn fills(&self, inst: Inst, allow_vectors: bool) -> bool {
        let (ty, mut srcs) = (self.ty(inst), self.srcs(inst).map(|src| self.ty(src)));
        if ty.is_vector() && allow_vectors {
            let width = |src: Type| {
                (src.is_scalar_or_vector() && src.scalar() == ty.scalar()).then(|| src.components())
            };
            return srcs.map(width).sum::<Option<u32>>() == Some(ty.components());
        }
        match self.kind(ty) {
            TypeKind::Array(array) if matches!(array.length, Length::Spec(_)) => {
                srcs.len() > 0 && srcs.all(|src| src == array.element)
            }
            _ => {
                self.part_count(ty) == Some(srcs.len() as u32)
                    && (0..)
                        .zip(srcs)
                        .all(|(index, src)| self.part_type(ty, index) == Some(src))
            }
        }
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

fn is_address(ty: Type) -> bool {
    ty.is_int()
        && ty.is_scalar_or_vector()
        && matches!((ty.bits(), ty.components()), (64, 1) | (32, 2))
}
