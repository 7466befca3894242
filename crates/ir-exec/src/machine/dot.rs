//! Integer dot products, computed exactly.

use std::ops::RangeInclusive;

use ir_core::intrinsics::{DotPacking, PackedDot};

use super::Machine;
use crate::{Stop, Word};

#[derive(Clone, Copy)]
pub(super) struct IntegerDot {
    /// Whether each vector is signed. The result is if the first one is.
    pub(super) signed: [bool; 2],
    /// The width of the vectors' words, which may hold several components each.
    pub(super) word_bits: u32,
    pub(super) component_bits: u32,
    pub(super) result_bits: u32,
}

impl IntegerDot {
    /// The product, if all components are defined. Only one of 64-bit vectors can wrap.
    pub(super) fn exact(self, a: &[Word], b: &[Word]) -> Option<i128> {
        let mut sum = 0i128;
        for (&a, &b) in a.iter().zip(b) {
            for offset in (0..self.word_bits).step_by(self.component_bits as usize) {
                let component = |word: Word, signed| {
                    extended(
                        word.field(offset, self.component_bits),
                        self.component_bits,
                        signed,
                    )
                };
                let product =
                    component(a, self.signed[0])?.wrapping_mul(component(b, self.signed[1])?);
                sum = sum.wrapping_add(product);
            }
        }
        Some(sum)
    }

    /// The numbers that the result can hold.
    pub(super) fn range(self) -> RangeInclusive<i128> {
        let count = 1 << self.result_bits;
        match self.signed[0] {
            true => -count / 2..=count / 2 - 1,
            false => 0..=count - 1,
        }
    }

    pub(super) fn wrapped(self, product: Option<i128>, sum: Word) -> Word {
        self.added(product, sum).map(|total| total as u64).into()
    }

    pub(super) fn saturated(self, product: Option<i128>, sum: Word) -> Word {
        let (lowest, highest) = self.range().into_inner();
        let total = self.added(product, sum);
        total
            .map(|total| total.clamp(lowest, highest) as u64)
            .into()
    }

    fn added(self, product: Option<i128>, sum: Word) -> Option<i128> {
        Some(product?.wrapping_add(extended(sum, self.result_bits, self.signed[0])?))
    }
}

fn extended(word: Word, bits: u32, signed: bool) -> Option<i128> {
    let value = i128::from(word.bits()?);
    let is_negative = signed && value >> (bits - 1) == 1;
    Some(if is_negative {
        value - (1 << bits)
    } else {
        value
    })
}

impl Machine<'_, '_> {
    pub(super) fn packed_dot(&mut self, op: PackedDot) -> Result<(), Stop> {
        let (signed, component_bits) = match op.packing {
            DotPacking::U8 => ([false, false], 8),
            DotPacking::S8 => ([true, true], 8),
            DotPacking::S8U8 => ([true, false], 8),
            DotPacking::U16 => ([false, false], 16),
            DotPacking::S16 => ([true, true], 16),
            _ => return Err(self.unsupported()),
        };
        let dot = IntegerDot {
            signed,
            word_bits: u32::BITS,
            component_bits,
            result_bits: u32::BITS,
        };
        self.set_each(|machine, lane, _| {
            let product = dot.exact(machine.get(lane, op.a), machine.get(lane, op.b));
            let sum = machine.word(lane, op.sum, 0);
            match op.saturate {
                true => dot.saturated(product, sum),
                false => dot.wrapped(product, sum),
            }
        })
    }
}
