//! 8-bit and 16-bit operations, done in 32 bits.

use ir_core::AluOp::{self, *};
use ir_core::{Scalar, Signature, Type, Value, Values};

use super::Alu;

impl Alu<'_, '_> {
    pub(super) fn widen(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let bits = i64::from(self.ty(srcs[0]).bits());
        if matches!(op, U2U | S2S | F2F) {
            return None;
        }
        if op == Select {
            let [a, b] = [srcs[1], srcs[2]].map(|side| self.bits(side));
            let [wide_a, wide_b] = [a, b].map(|side| self.to(U2U, Type::U32, &[side]));
            let chosen = self.select(srcs[0], wide_a, wide_b);
            return Some(self.to(U2U, self.ty(a), &[chosen]));
        }
        let signed = matches!(
            op,
            IAbs | ISign | SMulHigh | SDiv | SRem | SMod | SMin | SMax
        ) || matches!(op, SClamp | SShr | SLt | SLe | SGt | SGe | S2F | FindSMsb);
        let widened = |&src: &Value| match self.ty(src) {
            ty if ty.bits() >= 32 => src,
            Type::F16 => self.to(F2F, Type::F32, &[src]),
            _ => self.to(if signed { S2S } else { U2U }, Type::U32, &[src]),
        };
        let srcs: Values = srcs.iter().map(widened).collect();
        let wide_type = match ty.scalar()? {
            _ if op.signature() == Signature::IntToFloat => ty,
            Scalar::Bool => ty,
            scalar if scalar.is_float() => Type::F32,
            _ => Type::U32,
        };
        let wide = match op {
            UMulHigh | SMulHigh => {
                let product = self.op(IMul, &srcs);
                self.int(UShr, product, bits)
            }
            BitReverse => {
                let reversed = self.op(BitReverse, &srcs);
                self.int(UShr, reversed, 32 - bits)
            }
            _ => self.to(op, wide_type, &srcs),
        };
        Some(match ty {
            _ if ty == wide_type => wide,
            Type::F16 => self.to(F2F, ty, &[wide]),
            _ => self.to(S2S, ty, &[wide]),
        })
    }
}
