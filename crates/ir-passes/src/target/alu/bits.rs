//! Bitfields, and counting, finding and reversing bits.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{Alu, operands};

/// The low half of each group of 2, 4, 8, 16 and 32 bits.
const LOW_HALVES: [i64; 5] = [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f, 0x00ff_00ff, 0xffff];

impl Alu<'_, '_> {
    pub(super) fn bit_operation(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        Some(match op {
            BitfieldInsert => {
                let ([offset, _, spare], empty) = self.field(ty, c, srcs[3]);
                let ones = self.like(a, -1.0);
                let mask = self.op(UShr, &[ones, spare]);
                let (mask, placed) = (self.op(IShl, &[mask, offset]), self.op(IShl, &[b, offset]));
                let rest = self.op(INot, &[mask]);
                let parts = [self.op(IAnd, &[a, rest]), self.op(IAnd, &[placed, mask])];
                let merged = self.op(IOr, &parts);
                self.select(empty, a, merged)
            }
            UBitfieldExtract | SBitfieldExtract => {
                let ([_, above, spare], empty) = self.field(ty, b, c);
                let top = self.op(IShl, &[a, above]);
                let field = self.op(
                    if op == UBitfieldExtract { UShr } else { SShr },
                    &[top, spare],
                );
                let zero = self.like(a, 0.0);
                self.select(empty, zero, field)
            }
            BitCount | FindLsb | FindUMsb | FindSMsb if ty.bits() != 32 => {
                let word = self.to(op, Type::U32, &[a]);
                self.to(S2S, ty, &[word])
            }
            FindLsb => {
                let negated = self.op(INeg, &[a]);
                let lowest = self.op(IAnd, &[a, negated]);
                self.to(FindUMsb, ty, &[lowest])
            }
            FindSMsb => {
                let sign = self.int(SShr, a, i64::from(self.ty(a).bits()) - 1);
                let differing = self.op(IXor, &[a, sign]);
                self.to(FindUMsb, ty, &[differing])
            }
            FindUMsb => {
                let smeared = (0..5).fold(a, |bits, step| {
                    let lower = self.int(UShr, bits, 1 << step);
                    self.op(IOr, &[bits, lower])
                });
                let count = self.op(BitCount, &[smeared]);
                self.int(IAdd, count, -1)
            }
            BitCount | BitReverse => (0..).zip(LOW_HALVES).fold(a, |bits, (step, mask)| {
                let high = self.int(UShr, bits, 1 << step);
                let [low, high] = [bits, high].map(|half| self.int(IAnd, half, mask));
                let low = if op == BitReverse {
                    self.int(IShl, low, 1 << step)
                } else {
                    low
                };
                self.op(IAdd, &[low, high])
            }),
            _ => return None,
        })
    }

    /// The bits below a field, above it and outside it; and whether it is empty, which would make
    /// those too large to shift by.
    fn field(&mut self, ty: Type, offset: Value, count: Value) -> ([Value; 3], Value) {
        let width = self.b.imm_u32(ty.bits());
        let spare = self.op(ISub, &[width, count]);
        (
            [offset, self.op(ISub, &[spare, offset]), spare],
            self.int(IEq, count, 0),
        )
    }
}
