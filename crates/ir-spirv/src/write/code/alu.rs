//! Arithmetic.

use ir_core::{AluOp, Scalar, Signature, Type, TypeKind, Value};
use spirv::{Decoration, FPRoundingMode, GlslStd450Op, Op as Spv};

use super::Outcome::{self, New, Same};
use crate::tables;
use crate::write::module::MAX_ID_BOUND;
use crate::write::shapes::{signed, unsigned};
use crate::write::words::{Id, Operands};
use crate::write::{Cause, SPIRV_1_4, Writer};

/// The most instructions that one `copy_logical` may become before SPIR-V 1.4.
const MAX_COPIED_PARTS: u32 = 1 << 16;

/// Whether it matters to translators which signedness the integers of `op` have.
fn works_on_integers(op: AluOp) -> bool {
    use Signature::*;
    matches!(
        op.signature(),
        Int | IntTest
            | Shift
            | Bitfield
            | IntToInt
            | FloatToInt
            | IntToFloat
            | Ldexp
            | Pack(_)
            | Unpack(_)
    )
}

fn is_two_words(ty: Type) -> bool {
    ty.is_int() && ty.bits() == 32 && ty.components() == 2
}

impl Writer<'_> {
    #[inline]
    pub(super) fn alu(&mut self, value: Value, op: AluOp) -> Outcome {
        use AluOp::*;
        let shader = self.shader;
        let ty = shader.ty(value);
        let a = shader.src(value, 0);
        match op {
            // SPIR-V's conversions have to change the width.
            U2U | S2S | Bitcast | F2F | F2FRte | F2FRtz if ty.bits() == shader.ty(a).bits() => {
                self.same_bits(value)
            }
            // SPIRV-Cross writes nothing at all for a bitcast between a double and its halves.
            Bitcast if ty == Type::F64 && is_two_words(shader.ty(a)) => {
                let operand = self.unsigned_value(a);
                let ty = self.ty(ty);
                New(self.glsl(GlslStd450Op::PackDouble2x32, ty, &[operand]))
            }
            Bitcast if shader.ty(a) == Type::F64 && is_two_words(ty) => {
                let operand = self.value(a);
                let halves = self.ty(unsigned(ty));
                let id = self.glsl(GlslStd450Op::UnpackDouble2x32, halves, &[operand]);
                self.result_from(value, id, unsigned(ty))
            }
            // Truncation is the same for both signs, and `OpUConvert` cannot give a signed result.
            U2U | S2S if ty.bits() < shader.ty(a).bits() && !self.at_module_level => {
                self.integer_op(value, if ty == signed(ty) { S2S } else { U2U })
            }
            U2U if ty == signed(ty) && ty.bits() < shader.ty(a).bits() => {
                self.plain(Spv::SConvert, value)
            }
            U2U if self.at_module_level => {
                let operand = self.value(a);
                let id = self.op(Spv::UConvert, unsigned(ty), &[operand]);
                self.result_from(value, id, unsigned(ty))
            }
            // WGSL cannot negate an unsigned value.
            INeg if ty == unsigned(ty) && !self.at_module_level => {
                let operands = [self.splat(ty, 0), self.value_as(a, ty)];
                New(self.op(Spv::ISub, ty, &operands))
            }
            ExtractDynamic | InsertDynamic => {
                let last = op.arity() - 1;
                let mut operands: Operands = shader
                    .srcs(value)
                    .take(last)
                    .map(|src| self.value(src))
                    .collect();
                operands.push(self.index(shader.src(value, last), shader.ty(a)));
                let ty = self.ty(ty);
                New(self.direct(op, ty, &operands))
            }
            F2FRte | F2FRtz => {
                let mode = if op == F2FRte {
                    FPRoundingMode::RTE
                } else {
                    FPRoundingMode::RTZ
                };
                let result = self.plain(Spv::FConvert, value);
                self.decorate(result.id(), Decoration::FPRoundingMode, &[mode as u32]);
                result
            }
            // `GLSL.std.450` gives the position in the operand's own width.
            FindLsb | FindUMsb | FindSMsb if ty.bits() != shader.ty(a).bits() => {
                let operand = self.value(a);
                let same_width = self.ty(shader.ty(a));
                let position = self.direct(op, same_width, &[operand]);
                New(self.op(Spv::SConvert, ty, &[position]))
            }
            Select => self.select(value),
            Scale if ty.is_matrix() => self.plain(Spv::MatrixTimesScalar, value),
            CopyLogical => self.copy_logical(value),
            // SPIR-V has no instruction for the next six.
            FRcp => {
                let operand = self.value(a);
                let one = self.float_one(ty);
                New(self.op(Spv::FDiv, ty, &[one, operand]))
            }
            FSat => {
                let operand = self.value(a);
                let one = self.float_one(ty);
                let zero = self.splat(ty, 0);
                let ty = self.ty(ty);
                New(self.glsl(GlslStd450Op::NClamp, ty, &[operand, zero, one]))
            }
            UMulHigh => self.half_of_pair(value, UMulExtended, [unsigned(ty); 2], 1),
            SMulHigh => self.half_of_pair(value, SMulExtended, [ty; 2], 1),
            FSignificand => self.half_of_pair(value, Frexp, [ty, ty.with_scalar(Scalar::I32)], 0),
            FExponent => {
                let exponent = if ty.bits() == 32 {
                    ty
                } else {
                    ty.with_scalar(Scalar::I32)
                };
                self.half_of_pair(value, Frexp, [shader.ty(a), exponent], 1)
            }
            // SPIR-V has these only for unsigned operands.
            UAddCarry | USubBorrow | UMulExtended if shader.ty(a) != unsigned(shader.ty(a)) => {
                let signed = shader.ty(a);
                let part = unsigned(signed);
                let pair = self.pair(value, op, [part; 2]);
                let parts = [0, 1].map(|index| {
                    let id = self.op(Spv::CompositeExtract, part, &[pair, index]);
                    self.reinterpret(id, part, signed)
                });
                New(self.op(Spv::CompositeConstruct, ty, &parts))
            }
            _ if works_on_integers(op) && !self.at_module_level => self.integer_op(value, op),
            _ => {
                let operands = self.srcs(value);
                let ty = self.ty(ty);
                New(self.direct(op, ty, &operands))
            }
        }
    }

    /// The constant of the float type `ty` with 1 in every component.
    fn float_one(&mut self, ty: Type) -> Id {
        let scalar = ty.scalar().expect("a float operation has a numeric type");
        self.splat(ty, scalar.float_bits(1.0))
    }

    fn integer_op(&mut self, value: Value, op: AluOp) -> Outcome {
        let result = self.with_expected_sign(value, op);
        self.result_from(value, result.id, result.ty)
    }

    /// The type that stands in for `ty`, if the module may only load, store and convert that.
    #[inline]
    pub(in crate::write) fn widened(&self, ty: Type) -> Option<Type> {
        let scalar = ty
            .scalar()
            .filter(|_| !self.shader.origin.can_compute(ty))?;
        let wide = if scalar.is_float() {
            Scalar::F32
        } else {
            Scalar::int(32, scalar.is_signed())?
        };
        ty.is_scalar_or_vector().then(|| ty.with_scalar(wide))
    }

    /// Converts `id` to `ty`, which differs from its type only in width.
    pub(in crate::write) fn convert_width(&mut self, id: Id, ty: Type) -> Id {
        let op = match ty {
            _ if ty.is_float() => Spv::FConvert,
            _ if ty == signed(ty) => Spv::SConvert,
            _ => Spv::UConvert,
        };
        self.op(op, ty, &[id])
    }

    /// Writes the one core or `GLSL.std.450` instruction that does `op`.
    #[inline]
    pub(in crate::write) fn direct(&mut self, op: AluOp, ty: Id, operands: &[Id]) -> Id {
        if let Some(op) = tables::alu_to_core(op) {
            self.typed_op(op, ty, operands)
        } else if let Some(op) = tables::alu_to_glsl(op) {
            self.glsl(op, ty, operands)
        } else {
            self.fail(Cause::Unwritable(op.name().to_owned()))
        }
    }

    pub(super) fn glsl(&mut self, op: GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        if self.at_module_level {
            return self.fail(Cause::SpecOperation(format!("{op:?}")));
        }
        let id = self.ids.next();
        let first = [ty, id, self.glsl_set(), op as u32];
        self.code()
            .push_parts(Spv::ExtInst as u32, &first, operands);
        id
    }

    /// An operation whose result is a struct of `parts`, the first of which is its sources' type.
    fn pair(&mut self, value: Value, op: AluOp, parts: [Type; 2]) -> Id {
        let operands: Operands = self
            .shader
            .srcs(value)
            .map(|src| self.value_as(src, parts[0]))
            .collect();
        let members = parts.map(|part| self.ty(part));
        let ty = self.shared_type(Spv::TypeStruct, &members);
        self.direct(op, ty, &operands)
    }

    /// Writes `value` as member `index` of an operation that has two results.
    fn half_of_pair(&mut self, value: Value, op: AluOp, parts: [Type; 2], index: u32) -> Outcome {
        let pair = self.pair(value, op, parts);
        let part = parts[index as usize];
        let id = self.op(Spv::CompositeExtract, part, &[pair, index]);
        let ty = self.shader.ty(value);
        if ty.bits() == part.bits() {
            self.result_from(value, id, part)
        } else {
            New(self.op(Spv::SConvert, ty, &[id]))
        }
    }

    /// Before 1.4, `OpSelect` takes no composite but a vector, and needs a condition for each of
    /// its components.
    fn select(&mut self, value: Value) -> Outcome {
        let shader = self.shader;
        let ty = shader.ty(value);
        let mut operands = [0, 1, 2].map(|index| self.value(shader.src(value, index)));
        self.check_selectable(ty, value.inst());
        if self.is_at_least(SPIRV_1_4) || ty.is_scalar() || shader.as_pointer(ty).is_some() {
            return New(self.op(Spv::Select, ty, &operands));
        }
        if !ty.is_vector() {
            if self.at_module_level {
                return Same(self.fail(Cause::SpecOperation("select".to_owned())));
            }
            return New(self.select_by_branch(ty, operands));
        }
        let condition = shader.src(value, 0);
        if shader.ty(condition).is_scalar() {
            let bools = ty.with_scalar(Scalar::Bool);
            let copies = [operands[0]; Type::MAX_COMPONENTS as usize];
            let copies = &copies[..bools.components() as usize];
            operands[0] = self.once_in_block(condition, bools, |writer| {
                writer.op(Spv::CompositeConstruct, bools, copies)
            });
        }
        New(self.op(Spv::Select, ty, &operands))
    }

    fn copy_logical(&mut self, value: Value) -> Outcome {
        let source = self.shader.src(value, 0);
        let id = self.value(source);
        let from = self.shader.ty(source);
        let to = self.shader.ty(value);
        if from == to {
            Same(id)
        } else if self.is_at_least(SPIRV_1_4) {
            New(self.op(Spv::CopyLogical, to, &[id]))
        } else if self.error.is_some() || self.ids.bound() > MAX_ID_BOUND {
            // The write has failed already, and each further copy could take much time and memory.
            New(self.fail(Cause::TooManyIds(MAX_ID_BOUND)))
        } else {
            let mut budget = MAX_COPIED_PARTS;
            let copy = self.copy_parts(id, from, to, &mut budget);
            New(copy.unwrap_or_else(|| self.fail(Cause::LargeCopy(MAX_COPIED_PARTS))))
        }
    }

    /// Takes `id` apart and builds a `to` of its parts. Returns `None` if that spends the `budget`.
    fn copy_parts(&mut self, id: Id, from: Type, to: Type, budget: &mut u32) -> Option<Id> {
        let shader = self.shader;
        if from == to || !matches!(shader.kind(to), TypeKind::Array(_) | TypeKind::Struct(_)) {
            return Some(id);
        }
        let count = shader.part_count(to)?;
        *budget = budget.checked_sub(count)?;
        let mut parts = Operands::new();
        for index in 0..count {
            let from = shader.part_type(from, index)?;
            let to = shader.part_type(to, index)?;
            let part = self.op(Spv::CompositeExtract, from, &[id, index]);
            parts.push(self.copy_parts(part, from, to, budget)?);
        }
        Some(self.op(Spv::CompositeConstruct, to, &parts))
    }
}
