//! Bitfields, and counting, finding and reversing bits, from shifts and masks.
//!
//! NVIDIA has no instruction that inserts a bitfield, and Adreno can neither insert nor extract one.

use ir_core::AluOp::{self, *};
use ir_core::{Type, Value};

use super::{LegalBuilder, operands};

/// The low half of each group of 2, 4, 8, 16 and 32 bits.
const LOW_HALVES: [i64; 5] = [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f, 0x00ff_00ff, 0xffff];

/// The shift counts that go with a bitfield.
struct FieldShifts {
    /// How many bits of the value are above the field.
    above: Value,
    /// How many bits of the value are not in the field.
    outside: Value,
    /// Whether the field has no bits. Shifting by `outside`, the whole width, is then undefined.
    is_empty: Value,
}

impl LegalBuilder<'_, '_> {
    pub(super) fn bit_operation(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        Some(match op {
            BitfieldInsert => self.insert_field(a, b, c, srcs[3]),
            UBitfieldExtract => self.extract_field(UShr, a, b, c),
            SBitfieldExtract => self.extract_field(SShr, a, b, c),
            BitCount | FindLsb | FindUMsb | FindSMsb if ty.bits() != 32 => {
                let word = self.op_as(op, Type::U32, &[a]);
                self.op_as(S2S, ty, &[word])
            }
            FindLsb => {
                // `a & -a` has only the lowest set bit of `a`.
                let negated = self.op(INeg, &[a]);
                let lowest = self.op(IAnd, &[a, negated]);
                self.op_as(FindUMsb, ty, &[lowest])
            }
            FindSMsb => {
                // The highest bit that differs from the sign.
                let sign = self.op_int(SShr, a, i64::from(self.ty(a).bits()) - 1);
                let differing = self.op(IXor, &[a, sign]);
                self.op_as(FindUMsb, ty, &[differing])
            }
            FindUMsb => self.find_highest_bit(a),
            BitCount | BitReverse => self.count_or_reverse(op, a),
            _ => return None,
        })
    }

    fn field_shifts(&mut self, base: Value, offset: Value, count: Value) -> FieldShifts {
        let width = self.b.imm_u32(self.ty(base).bits());
        let outside = self.op(ISub, &[width, count]);
        FieldShifts {
            above: self.op(ISub, &[outside, offset]),
            outside,
            is_empty: self.op_int(IEq, count, 0),
        }
    }

    fn insert_field(&mut self, base: Value, field: Value, offset: Value, count: Value) -> Value {
        let shifts = self.field_shifts(base, offset, count);
        let ones = self.constant_like(base, -1.0);
        let low_mask = self.op(UShr, &[ones, shifts.outside]);
        let mask = self.op(IShl, &[low_mask, offset]);
        let placed = self.op(IShl, &[field, offset]);
        let inverse_mask = self.op(INot, &[mask]);
        let kept = self.op(IAnd, &[base, inverse_mask]);
        let inserted = self.op(IAnd, &[placed, mask]);
        let merged = self.op(IOr, &[kept, inserted]);
        self.select(shifts.is_empty, base, merged)
    }

    /// Moves the field to the top, and then down with `shift`, which extends it by zeros or its sign.
    fn extract_field(&mut self, shift: AluOp, base: Value, offset: Value, count: Value) -> Value {
        let shifts = self.field_shifts(base, offset, count);
        let at_top = self.op(IShl, &[base, shifts.above]);
        let field = self.op(shift, &[at_top, shifts.outside]);
        let zero = self.constant_like(base, 0.0);
        self.select(shifts.is_empty, zero, field)
    }

    /// Sets every bit below the highest of a 32-bit word, and counts them.
    fn find_highest_bit(&mut self, word: Value) -> Value {
        let mut smeared = word;
        for distance in [1, 2, 4, 8, 16] {
            let lower = self.op_int(UShr, smeared, distance);
            smeared = self.op(IOr, &[smeared, lower]);
        }
        let count = self.op(BitCount, &[smeared]);
        self.op_int(IAdd, count, -1)
    }

    /// Works on groups of bits that double in size. To count, it adds the halves of each group, and
    /// to reverse, it swaps them.
    fn count_or_reverse(&mut self, op: AluOp, word: Value) -> Value {
        let mut bits = word;
        for (step, mask) in LOW_HALVES.into_iter().enumerate() {
            let half_width = 1 << step;
            let shifted = self.op_int(UShr, bits, half_width);
            let mut low = self.op_int(IAnd, bits, mask);
            let high = self.op_int(IAnd, shifted, mask);
            if op == BitReverse {
                low = self.op_int(IShl, low, half_width);
            }
            bits = self.op(IAdd, &[low, high]);
        }
        bits
    }
}
