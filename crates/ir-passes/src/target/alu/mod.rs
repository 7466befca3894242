//! Lowers arithmetic to the scalar operations that a target has.
//!
//! Each recipe is written with [`Alu`], which lowers in turn whatever the recipe uses. Recipes only
//! ever lead towards [`AluSet::minimal`], so that ends. What has no recipe stays, and the legality
//! check names it.

mod bits;
mod divide;
mod double;
mod float;
mod int;
mod int64;
mod library;
mod narrow;
pub(super) mod set;

use arrayvec::ArrayVec;
use ir_builder::{Builder, Progress, Rewrite, fold, rewrite_each};
use ir_core::{AluOp, Flags, Op, Scalar, Shader, Signature, Type, Value, Values};

use self::set::AluSet;

/// Replaces each scalar operation that `set` lacks by ones that it has. Run
/// [`lower_to_scalars`](super::lower_to_scalars) first.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_alu(shader: &mut Shader, set: &AluSet) -> Progress {
    rewrite_each(shader, |b, inst| {
        let (Op::Alu(op), ty) = (b.op(inst), b.ty(inst)) else {
            return Rewrite::Keep;
        };
        let srcs: Values = b.srcs(inst).collect();
        let scalars = ty.is_scalar() && srcs.iter().all(|&src| b.ty(src).is_scalar());
        let mut alu = Alu { b, set };
        if !scalars || !op.is_componentwise() || alu.is_legal(op, ty, &srcs) {
            return Rewrite::Keep;
        }
        alu.lower(op, ty, &srcs)
            .map_or(Rewrite::Keep, Rewrite::Value)
    })
}

/// A builder of scalar operations that emits only those which the target has.
struct Alu<'a, 's> {
    b: &'a mut Builder<'s>,
    set: &'a AluSet,
}

impl Alu<'_, '_> {
    fn ty(&self, value: Value) -> Type {
        self.b.ty(value)
    }

    fn is_legal(&self, op: AluOp, ty: Type, srcs: &[Value]) -> bool {
        let types: ArrayVec<Type, 4> = srcs.iter().map(|&src| self.ty(src)).collect();
        self.set.allows(op, ty, &types)
    }

    /// An operation with a result of type `ty`.
    fn to(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Value {
        if !self.is_legal(op, ty, srcs)
            && let Some(value) = self.lower(op, ty, srcs)
        {
            return self.b.bitcast(value, ty);
        }
        self.b.alu_as(op, ty, srcs)
    }

    /// A test, or an operation whose result has the type of its first source.
    fn op(&mut self, op: AluOp, srcs: &[Value]) -> Value {
        let is_test = matches!(op.signature(), Signature::FloatTest | Signature::IntTest);
        self.to(
            op,
            if is_test {
                Type::BOOL
            } else {
                self.ty(srcs[0])
            },
            srcs,
        )
    }

    /// An operation on `a` and an integer constant.
    fn int(&mut self, op: AluOp, a: Value, constant: i64) -> Value {
        let ty = if op.signature() == Signature::Shift {
            Type::U32
        } else {
            self.ty(a)
        };
        let constant = self.b.imm_int(ty, constant);
        self.op(op, &[a, constant])
    }

    /// An operation on `a` and a float constant.
    fn float(&mut self, op: AluOp, a: Value, constant: f64) -> Value {
        let constant = self.like(a, constant);
        self.op(op, &[a, constant])
    }

    /// A constant of the type of `model`.
    fn like(&mut self, model: Value, value: f64) -> Value {
        let ty = self.ty(model);
        if ty.is_float() {
            self.b.imm_float(ty, value)
        } else {
            self.b.imm_int(ty, value as i64)
        }
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.ty(if_true);
        let if_false = self.b.bitcast(if_false, ty);
        self.to(AluOp::Select, ty, &[condition, if_true, if_false])
    }

    /// The bits of a value, as an unsigned integer.
    fn bits(&mut self, value: Value) -> Value {
        let unsigned = self
            .ty(value)
            .scalar()
            .map_or(Scalar::U32, Scalar::unsigned);
        self.b.bitcast(value, unsigned.into())
    }

    /// A count in 32 bits. Only an exponent can be negative, or too large and still have a meaning.
    fn count(&mut self, op: AluOp, mut count: Value) -> Value {
        if op == AluOp::FLdexp && self.ty(count).bits() == 64 {
            count = self.int(AluOp::SMax, count, i16::MIN.into());
            count = self.int(AluOp::SMin, count, i16::MAX.into());
        }
        match (self.ty(count).bits(), op) {
            (32, _) => count,
            (_, AluOp::FLdexp) => self.to(AluOp::S2S, Type::I32, &[count]),
            _ => self.to(AluOp::U2U, Type::U32, &[count]),
        }
    }

    /// Builds code whose roundings later rewrites must leave alone.
    fn exactly<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let flags = self.b.use_flags(Flags::NONE);
        self.b
            .use_flags(flags.without(Flags::RELAXED) | Flags::EXACT);
        let built = build(self);
        self.b.use_flags(flags);
        built
    }

    /// Other code for an operation. An integer result may have either signedness.
    fn lower(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        if let Some(known) = fold(self.b, Op::Alu(op), ty, srcs) {
            return Some(known);
        }
        let has_doubles = self.set.has(AluOp::FAdd, 64);
        if !has_doubles && op != AluOp::Select && [ty, self.ty(srcs[0])].contains(&Type::F64) {
            return None;
        }
        if srcs[set::first_count(op)..]
            .iter()
            .any(|&count| self.ty(count).bits() != 32)
        {
            let mut srcs = Values::from(srcs);
            srcs[set::first_count(op)..]
                .iter_mut()
                .for_each(|it| *it = self.count(op, *it));
            return Some(self.to(op, ty, &srcs));
        }
        let bits = set::width(op, ty, self.ty(srcs[0]));
        let special = match bits {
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
        special
            .or_else(|| self.float_identity(op, ty, srcs))
            .or_else(|| self.float_parts(op, ty, srcs))
            .or_else(|| self.library(op, srcs))
            .or_else(|| self.int_identity(op, ty, srcs))
            .or_else(|| self.bit_operation(op, ty, srcs))
            .or_else(|| self.divide(op, srcs))
    }
}

/// The first three sources. The first stands in for those that the operation lacks.
fn operands(srcs: &[Value]) -> [Value; 3] {
    [0, 1, 2].map(|at| *srcs.get(at).unwrap_or(&srcs[0]))
}
