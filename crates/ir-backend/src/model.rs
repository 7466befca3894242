//! What fixed-function hardware does alike in each backend's model.

use ir_core::{Location, Scalar};
use ir_exec::{Handled, Invocation, Model, Outputs, Source, Stop, Word};

use crate::{IoRow, IoTable};

/// The distances that a mask has bits for.
const MASKED_DISTANCES: u32 = u8::BITS;

/// What vertex fetch makes of an attribute's component. Code that went through
/// `lower_io_to_32_bits` reads a 16-bit attribute as a 32-bit value of the same meaning.
pub fn widened(io: &IoTable, slot: Location, component: u32, word: Word) -> Word {
    match source_scalar(io, slot, component) {
        Some(Scalar::F16) => convert(word, Scalar::F16, Scalar::F32),
        Some(Scalar::I16) => {
            let sign_extended = |bits| (bits as i16 as u32).into();
            word.field(0, 16).map(sign_extended)
        }
        Some(Scalar::U16) => word.field(0, 16),
        _ => word,
    }
}

/// A colour's component as the source wrote it, before `lower_io_to_32_bits` widened it.
pub fn narrowed(io: &IoTable, slot: Location, component: u32, word: Word) -> Word {
    match source_scalar(io, slot, component) {
        Some(Scalar::F16) => convert(word, Scalar::F32, Scalar::F16),
        Some(Scalar::I16 | Scalar::U16) => word.field(0, 16),
        _ => word,
    }
}

fn source_scalar(io: &IoTable, slot: Location, component: u32) -> Option<Scalar> {
    let holds = |row: &&IoRow| {
        let first = u32::from(row.component);
        let end = first + u32::from(row.components);
        row.slot == slot && (first..end).contains(&component)
    };
    io.rows().iter().find(holds).map(|row| row.scalar)
}

fn convert(word: Word, from: Scalar, to: Scalar) -> Word {
    word.float(from)
        .map_or(Word::UNDEFINED, |value| Word::from_float(to, value))
}

/// Hands over the distances that the masks enable. `packed` reads one of the eight.
pub fn set_distances(
    outputs: &mut Outputs,
    clip_mask: u8,
    cull_mask: u8,
    packed: impl Fn(u32) -> Word,
) {
    let mut hand_over = |mask: u8, slot: fn(u16) -> Location| {
        let enabled = (0..MASKED_DISTANCES).filter(|bit| mask >> bit & 1 == 1);
        for (index, bit) in (0..).zip(enabled) {
            outputs.set(slot(index / 4), (index % 4).into(), packed(bit));
        }
    };
    hand_over(clip_mask, Location::Clip);
    hand_over(cull_mask, Location::Cull);
}

/// Stands in for the model of a backend that has none, and stops every run as unsupported.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NoModel {
    pub(crate) backend: &'static str,
}

impl NoModel {
    fn stop(self) -> Stop {
        Stop::unsupported(format!("the backend {} has no model", self.backend))
    }
}

impl Model for NoModel {
    fn begin(&mut self, _: &mut dyn Invocation) -> Result<(), Stop> {
        Err(self.stop())
    }

    fn intrinsic(&mut self, _: &mut dyn Invocation) -> Result<Handled, Stop> {
        Err(self.stop())
    }

    fn outputs(&mut self, _: Source, _: &mut Outputs) -> Result<(), Stop> {
        Err(self.stop())
    }
}
