//! 8-bit and 16-bit operations, done in 32 bits.
//!
//! A GPU has only some of its operations at these widths. The others widen their sources, work in
//! 32 bits, and narrow the result.

use ir_core::AluOp::{self, *};
use ir_core::{Scalar, Signature, Type, Value, Values};

use super::LegalBuilder;

impl LegalBuilder<'_, '_> {
    pub(super) fn widen(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        match op {
            // Widening is made of these.
            U2U | S2S | F2F => return None,
            Select => return Some(self.widen_select(srcs[0], srcs[1], srcs[2])),
            _ => {}
        }
        let narrow_bits = i64::from(self.ty(srcs[0]).bits());
        let extension = if reads_signed(op) { S2S } else { U2U };
        let mut wide_srcs = Values::new();
        for &src in srcs {
            wide_srcs.push(match self.ty(src) {
                wide if wide.bits() >= 32 => src,
                Type::F16 => self.op_as(F2F, Type::F32, &[src]),
                _ => self.op_as(extension, Type::U32, &[src]),
            });
        }
        let wide_type = match ty.scalar()? {
            // Straight to the result's type, so that it rounds only once.
            _ if op.signature() == Signature::IntToFloat => ty,
            Scalar::Bool => ty,
            scalar if scalar.is_float() => Type::F32,
            _ => Type::U32,
        };
        let wide = match op {
            UMulHigh | SMulHigh => {
                let product = self.op(IMul, &wide_srcs);
                self.op_int(UShr, product, narrow_bits)
            }
            BitReverse => {
                let reversed = self.op(BitReverse, &wide_srcs);
                self.op_int(UShr, reversed, 32 - narrow_bits)
            }
            _ => self.op_as(op, wide_type, &wide_srcs),
        };
        if ty == wide_type {
            return Some(wide);
        }
        let narrowing = if ty == Type::F16 { F2F } else { S2S };
        Some(self.op_as(narrowing, ty, &[wide]))
    }

    /// Selects the bits, even of floats, which a conversion might change.
    fn widen_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let true_bits = self.bits_of(if_true);
        let false_bits = self.bits_of(if_false);
        let wide_true = self.op_as(U2U, Type::U32, &[true_bits]);
        let wide_false = self.op_as(U2U, Type::U32, &[false_bits]);
        let chosen = self.select(condition, wide_true, wide_false);
        self.op_as(U2U, self.ty(true_bits), &[chosen])
    }
}

/// Whether `op` needs its sources extended by their signs.
fn reads_signed(op: AluOp) -> bool {
    let is_arithmetic = matches!(op, IAbs | ISign | SMulHigh | SDiv | SRem | SMod | SShr);
    let compares = matches!(op, SMin | SMax | SClamp | SLt | SLe | SGt | SGe);
    is_arithmetic || compares || matches!(op, S2F | FindSMsb)
}
