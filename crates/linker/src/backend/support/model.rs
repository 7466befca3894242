//! What fixed-function hardware does alike in each model.

use ir_core::{Location, Scalar};
use ir_exec::{Outputs, Word};

use crate::backend::{IoRow, IoTable};

/// What vertex fetch makes of an attribute's component, for code that went through
/// `lower_io_to_32_bits`.
pub fn widened(io: &IoTable, slot: Location, component: u32, word: Word) -> Word {
    match scalar(io, slot, component) {
        Some(Scalar::F16) => convert(word, Scalar::F16, Scalar::F32),
        Some(Scalar::I16) => word.field(0, 16).map(|bits| (bits as i16 as u32).into()),
        Some(Scalar::U16) => word.field(0, 16),
        _ => word,
    }
}

/// A colour's component as the source wrote it, before that widening.
pub fn narrowed(io: &IoTable, slot: Location, component: u32, word: Word) -> Word {
    match scalar(io, slot, component) {
        Some(Scalar::F16) => convert(word, Scalar::F32, Scalar::F16),
        Some(Scalar::I16 | Scalar::U16) => word.field(0, 16),
        _ => word,
    }
}

fn scalar(io: &IoTable, slot: Location, component: u32) -> Option<Scalar> {
    let holds = |row: &&IoRow| {
        let first = u32::from(row.component);
        row.slot == slot && (first..first + u32::from(row.components)).contains(&component)
    };
    io.rows().iter().find(holds).map(|row| row.scalar)
}

fn convert(word: Word, from: Scalar, to: Scalar) -> Word {
    word.float(from)
        .map_or(Word::UNDEFINED, |value| Word::from_float(to, value))
}

/// Hands over the distances that the masks enable. `packed` reads one of the eight.
pub fn set_distances(
    out: &mut Outputs,
    clip_mask: u8,
    cull_mask: u8,
    packed: impl Fn(u32) -> Word,
) {
    for (mask, slot) in [
        (clip_mask, Location::Clip as fn(_) -> _),
        (cull_mask, Location::Cull),
    ] {
        for (at, bit) in (0..).zip((0..8).filter(|bit| mask >> bit & 1 == 1)) {
            out.set(slot(at / 4), (at % 4).into(), packed(bit));
        }
    }
}
