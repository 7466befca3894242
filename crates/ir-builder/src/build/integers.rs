//! Integer arithmetic that no single ALU operation does, or whose operation depends on signedness.

use ir_core::{AluOp, Type, Value};

use crate::Builder;

/// How the bits of an integer are read, whatever its type says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signedness {
    /// As two's complement.
    Signed,
    /// As a number that is never negative.
    Unsigned,
}

impl Builder<'_> {
    /// The integers of `value`, extended or truncated to those of `ty`.
    pub fn resize(&mut self, value: Value, ty: Type, signedness: Signedness) -> Value {
        let op = match signedness {
            _ if self.ty(value).bits() == ty.bits() => AluOp::Bitcast,
            Signedness::Signed => AluOp::S2S,
            Signedness::Unsigned => AluOp::U2U,
        };
        self.alu_as(op, ty, &[value])
    }

    /// `a + b`, held to the range of the type of `a`.
    pub fn add_saturated(&mut self, a: Value, b: Value, signedness: Signedness) -> Value {
        let ty = self.ty(a);
        if signedness == Signedness::Unsigned {
            let room = self.inot(a);
            let added = self.umin(room, b);
            return self.iadd(a, added);
        }
        // The sum has wrapped if it lies on the wrong side of `a` for the sign of `b`.
        let sum = self.iadd(a, b);
        let zero = self.zero(ty);
        let has_fallen = self.slt(sum, a);
        let is_negative = self.slt(b, zero);
        let has_wrapped = self.alu(AluOp::BNe, &[has_fallen, is_negative]);
        let lowest = self.imm_int(ty, -1 << (ty.bits() - 1));
        let highest = self.inot(lowest);
        let limit = self.select(is_negative, lowest, highest);
        self.select(has_wrapped, limit, sum)
    }
}
