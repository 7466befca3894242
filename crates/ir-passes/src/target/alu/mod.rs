//! Lowers arithmetic to the scalar operations that a target has.
//!
//! SPIR-V has far more operations than any GPU. NVIDIA, Adreno, Intel and AMD all lack float
//! division, `fmod` and `fpow`, for example, and each lacks others besides. A backend lists what it
//! has in an [`AluSet`], and this pass rewrites the rest:
//!
//! ```text
//! %q: f32 = fdiv %a, %b    =>    %r: f32 = frcp %b
//!                                %q: f32 = fmul %a, %r
//! ```
//!
//! A *recipe* builds one operation from others. Recipes are written with [`LegalBuilder`], which
//! lowers in turn whatever a recipe uses, so a recipe need not know the target. Every recipe leads
//! towards [`AluSet::minimal`], and a new one must too, or the recursion will not end. An operation
//! with no recipe stays, and [`check_legal`](super::check_legal) names it.

mod bits;
mod divide;
mod double;
mod float;
mod float_bits;
mod int;
mod int64;
mod library;
mod narrow;
pub(super) mod set;

use arrayvec::ArrayVec;
use ir_builder::{Builder, Progress, Rewrite, fold, rewrite_each};
use ir_core::{AluOp, Flags, Op, Shader, Signature, Type, Value, Values};

use self::set::{AluSet, first_count_source, operation_width};

/// Replaces each scalar operation that `set` lacks by ones that it has. Run
/// [`lower_to_scalars`](super::lower_to_scalars) first.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_alu(shader: &mut Shader, set: &AluSet) -> Progress {
    rewrite_each(shader, |b, inst| {
        let Op::Alu(op) = b.op(inst) else {
            return Rewrite::Keep;
        };
        let ty = b.ty(inst);
        let srcs: Values = b.srcs(inst).collect();
        let is_scalar = ty.is_scalar() && srcs.iter().all(|&src| b.ty(src).is_scalar());
        let mut legal = LegalBuilder { b, set };
        if !is_scalar || !op.is_componentwise() || legal.is_legal(op, ty, &srcs) {
            return Rewrite::Keep;
        }
        match legal.lower(op, ty, &srcs) {
            Some(value) => Rewrite::Value(value),
            None => Rewrite::Keep,
        }
    })
}

/// A builder of scalar operations that emits only those which the target has.
struct LegalBuilder<'a, 's> {
    b: &'a mut Builder<'s>,
    set: &'a AluSet,
}

impl LegalBuilder<'_, '_> {
    fn ty(&self, value: Value) -> Type {
        self.b.ty(value)
    }

    fn is_legal(&self, op: AluOp, ty: Type, srcs: &[Value]) -> bool {
        let types: ArrayVec<Type, 4> = srcs.iter().map(|&src| self.ty(src)).collect();
        self.set.allows(op, ty, &types)
    }

    /// An operation with a result of type `ty`.
    fn op_as(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Value {
        if !self.is_legal(op, ty, srcs)
            && let Some(value) = self.lower(op, ty, srcs)
        {
            return self.b.bitcast(value, ty);
        }
        self.b.alu_as(op, ty, srcs)
    }

    /// A comparison, or an operation whose result has the type of its first source.
    fn op(&mut self, op: AluOp, srcs: &[Value]) -> Value {
        let ty = match op.signature() {
            Signature::FloatTest | Signature::IntTest => Type::BOOL,
            _ => self.ty(srcs[0]),
        };
        self.op_as(op, ty, srcs)
    }

    /// An operation on `value` and an integer constant.
    fn op_int(&mut self, op: AluOp, value: Value, constant: i64) -> Value {
        let ty = match op.signature() {
            Signature::Shift => Type::U32,
            _ => self.ty(value),
        };
        let constant = self.b.imm_int(ty, constant);
        self.op(op, &[value, constant])
    }

    /// An operation on `value` and a float constant.
    fn op_float(&mut self, op: AluOp, value: Value, constant: f64) -> Value {
        let constant = self.constant_like(value, constant);
        self.op(op, &[value, constant])
    }

    /// A constant of the type of `model`, which may be a float or an integer.
    fn constant_like(&mut self, model: Value, number: f64) -> Value {
        let ty = self.ty(model);
        if ty.is_float() {
            self.b.imm_float(ty, number)
        } else {
            self.b.imm_int(ty, number as i64)
        }
    }

    /// A selection of the type of `if_true`. The other side may differ from it by a bitcast.
    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.ty(if_true);
        let if_false = self.b.bitcast(if_false, ty);
        self.op_as(AluOp::Select, ty, &[condition, if_true, if_false])
    }

    /// The bits of a value, as an unsigned integer.
    fn bits_of(&mut self, value: Value) -> Value {
        let scalar = self.ty(value).scalar().expect("recipes work on scalars");
        self.b.bitcast(value, scalar.unsigned().into())
    }

    /// Builds code whose roundings later rewrites must leave alone.
    fn exactly<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.b.use_flags(Flags::NONE);
        self.b
            .use_flags(outer.without(Flags::RELAXED) | Flags::EXACT);
        let built = build(self);
        self.b.use_flags(outer);
        built
    }

    /// Builds an operation from others, if there is a recipe for it. An integer result may have
    /// either signedness.
    fn lower(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        if let Some(known) = fold(self.b, Op::Alu(op), ty, srcs) {
            return Some(known);
        }
        // Doubles are not emulated with integers. Selecting one only moves its bits.
        let uses_doubles = ty == Type::F64 || self.ty(srcs[0]) == Type::F64;
        if uses_doubles && op != AluOp::Select && !self.set.has_doubles() {
            return None;
        }
        let counts = &srcs[first_count_source(op)..];
        if counts.iter().any(|&count| self.ty(count).bits() != 32) {
            return Some(self.with_32_bit_counts(op, ty, srcs));
        }
        let for_width = match operation_width(op, ty, self.ty(srcs[0])) {
            8 | 16 => {
                return self
                    .float_identity(op, ty, srcs)
                    .or_else(|| self.widen(op, ty, srcs));
            }
            64 => self
                .double(op, ty, srcs)
                .or_else(|| self.int64(op, ty, srcs)),
            _ => None,
        };
        for_width
            .or_else(|| self.float_identity(op, ty, srcs))
            .or_else(|| self.float_by_bits(op, ty, srcs))
            .or_else(|| self.library(op, srcs))
            .or_else(|| self.int_identity(op, ty, srcs))
            .or_else(|| self.bit_operation(op, ty, srcs))
            .or_else(|| self.divide(op, srcs))
    }

    /// The same operation, with each shift count, bitfield position or exponent in 32 bits.
    fn with_32_bit_counts(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Value {
        let mut srcs = Values::from(srcs);
        for count in &mut srcs[first_count_source(op)..] {
            *count = match self.ty(*count).bits() {
                32 => *count,
                _ if op == AluOp::FLdexp => self.exponent_in_32_bits(*count),
                _ => self.op_as(AluOp::U2U, Type::U32, &[*count]),
            };
        }
        self.op_as(op, ty, &srcs)
    }

    /// Unlike other counts, an exponent can be negative, and a huge one must stay huge.
    fn exponent_in_32_bits(&mut self, mut exponent: Value) -> Value {
        if self.ty(exponent).bits() == 64 {
            exponent = self.op_int(AluOp::SMax, exponent, i16::MIN.into());
            exponent = self.op_int(AluOp::SMin, exponent, i16::MAX.into());
        }
        self.op_as(AluOp::S2S, Type::I32, &[exponent])
    }
}

/// The first three sources, so that a table of recipes can name them once. The first stands in for
/// those that the operation lacks.
fn operands(srcs: &[Value]) -> [Value; 3] {
    [0, 1, 2].map(|index| *srcs.get(index).unwrap_or(&srcs[0]))
}
