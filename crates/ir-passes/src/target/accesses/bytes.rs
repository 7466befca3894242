//! Cuts and joins scalars as the bytes that they are in memory.

use ir_builder::Builder;
use ir_core::{Scalar, Type, Value};

/// The unsigned integer of this width.
pub(super) fn unsigned(bits: u32) -> Scalar {
    match bits {
        8 => Scalar::U8,
        16 => Scalar::U16,
        32 => Scalar::U32,
        _ => Scalar::U64,
    }
}

/// A scalar whose low `bytes` stand `start` bytes into an access.
#[derive(Clone, Copy)]
struct Chunk {
    start: u32,
    bytes: u32,
    value: Value,
}

/// The bytes of one access, in the scalars that hold them.
#[derive(Default)]
pub(super) struct Bytes(Vec<Chunk>);

impl Bytes {
    /// Adds the components of `value`, end to end from `start`.
    pub(super) fn add(&mut self, b: &mut Builder<'_>, start: u32, value: Value) {
        let bytes = b.ty(value).bits() / 8;
        for (index, &scalar) in (0..).zip(b.components(value).iter()) {
            self.add_low_bytes(start + index * bytes, bytes, scalar);
        }
    }

    pub(super) fn add_low_bytes(&mut self, start: u32, bytes: u32, value: Value) {
        self.0.push(Chunk {
            start,
            bytes,
            value,
        });
    }

    /// The scalar or vector of type `ty` that starts at `start`.
    pub(super) fn read(&self, b: &mut Builder<'_>, start: u32, ty: Type) -> Value {
        let scalar = ty.with_components(1);
        let starts = (0..ty.components()).map(|index| start + index * ty.bits() / 8);
        let scalars: Vec<Value> = starts
            .map(|start| self.read_scalar(b, start, scalar))
            .collect();
        b.vector(&scalars)
    }

    fn read_scalar(&self, b: &mut Builder<'_>, start: u32, ty: Type) -> Value {
        let bytes = ty.bits() / 8;
        let is_same = |chunk: &&Chunk| {
            chunk.start == start && chunk.bytes == bytes && b.ty(chunk.value).bits() == ty.bits()
        };
        if let Some(chunk) = self.0.iter().find(is_same) {
            return b.bitcast(chunk.value, ty);
        }
        // All shifting is done in 32 bits, which every GPU has.
        let bits = if bytes == 8 {
            let halves = [start, start + 4].map(|half| self.read_word(b, half, 4));
            b.vector(&halves)
        } else {
            let word = self.read_word(b, start, bytes);
            b.convert(word, unsigned(ty.bits()))
        };
        b.bitcast(bits, ty)
    }

    /// A `u32` with `bytes` from `start` at its low end. What lies above them is not defined.
    fn read_word(&self, b: &mut Builder<'_>, start: u32, bytes: u32) -> Value {
        let end = start + bytes;
        let mut word = None;
        for &chunk in &self.0 {
            for part in (chunk.start..chunk.start + chunk.bytes).step_by(4) {
                let part_end = (part + 4).min(chunk.start + chunk.bytes);
                if part_end <= start || part >= end {
                    continue;
                }
                let mut bits = word_of(b, chunk.value, (part - chunk.start) / 4);
                let holds_more = b.ty(chunk.value).bits() > 8 * chunk.bytes;
                if holds_more && part_end < end {
                    bits = b.iand_imm(bits, (1 << (8 * chunk.bytes)) - 1);
                }
                bits = b.ushr_imm(bits, 8 * start.saturating_sub(part));
                bits = b.ishl_imm(bits, 8 * part.saturating_sub(start));
                word = Some(word.map_or(bits, |low| b.ior(low, bits)));
            }
        }
        word.expect("the chunks cover the access")
    }
}

/// Word `index` of a scalar's bits, with zeros above a narrow one.
fn word_of(b: &mut Builder<'_>, scalar: Value, index: u32) -> Value {
    let bits = b.ty(scalar).bits();
    if bits == 64 {
        let words = b.bitcast(scalar, Type::U32.with_components(2));
        return b.extract(words, index);
    }
    let integer = b.bitcast(scalar, unsigned(bits).into());
    b.convert(integer, Scalar::U32)
}
