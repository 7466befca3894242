//! Transform feedback tables.

use ir_backend::Capture;
use ir_builder::PassError;
use ir_core::{IoSemantics, Shader};
use serde::Serialize;

use crate::hardware::address::Addresses;
use crate::hardware::limits::FEEDBACK_DWORDS;

/// What one transform feedback buffer gets of each vertex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FeedbackBuffer {
    /// Which buffer.
    pub buffer: u8,
    /// The bytes in each vertex's record.
    pub stride: u32,
    /// The stream whose vertices it gets.
    pub stream: u8,
    /// For each dword of a record: an attribute's address over 4, or [`FeedbackBuffer::SKIP`].
    pub dwords: Vec<u8>,
}

impl FeedbackBuffer {
    /// Leaves a dword of the buffer as it is.
    pub const SKIP: u8 = 0xff;
}

pub(super) fn buffers(
    shader: &Shader,
    outputs: Addresses,
) -> Result<Vec<FeedbackBuffer>, PassError> {
    let one = |captures: &[Capture]| {
        let (
            Capture {
                buffer,
                stride,
                stream,
                ..
            },
            mut dwords,
        ) = (captures[0], Vec::new());
        for it in captures {
            let count = it.offset / 4 + 1;
            PassError::check_limit(
                "dwords in a transform feedback record",
                count,
                FEEDBACK_DWORDS,
            )?;
            dwords.resize(count as usize - 1, FeedbackBuffer::SKIP);
            dwords.push((outputs.of(IoSemantics::new(it.slot, it.component))? / 4) as u8);
        }
        Ok(FeedbackBuffer {
            buffer,
            stride,
            stream,
            dwords,
        })
    };
    Capture::all(shader)
        .chunk_by(|one, other| one.buffer == other.buffer)
        .map(one)
        .collect()
}
