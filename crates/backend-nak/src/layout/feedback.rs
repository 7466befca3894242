//! Transform feedback tables. The hardware copies the attributes itself, so the code has no part.

use ir_backend::Capture;
use ir_builder::PassError;
use ir_core::{IoSemantics, Shader};
use serde::{Deserialize, Serialize};

use crate::hardware::DWORD_BYTES;
use crate::hardware::address::Addresses;
use crate::hardware::limits::FEEDBACK_DWORDS;

/// What one transform feedback buffer gets of each vertex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// The table of each buffer that `shader` captures outputs to.
pub(super) fn buffers(
    shader: &Shader,
    outputs: Addresses,
) -> Result<Vec<FeedbackBuffer>, PassError> {
    Capture::all(shader)
        .chunk_by(|one, other| one.buffer == other.buffer)
        .map(|captures| table(captures, outputs))
        .collect()
}

/// `captures` are all those of one buffer, in order of offset.
fn table(captures: &[Capture], outputs: Addresses) -> Result<FeedbackBuffer, PassError> {
    let mut dwords = Vec::new();
    for capture in captures {
        let position = capture.offset / DWORD_BYTES;
        PassError::check_limit(
            "dwords in a transform feedback record",
            position + 1,
            FEEDBACK_DWORDS,
        )?;
        let address = outputs.of(IoSemantics::new(capture.slot, capture.component))?;
        let attribute = u8::try_from(address / DWORD_BYTES).expect("addresses end at 0x400");
        dwords.resize(position as usize, FeedbackBuffer::SKIP);
        dwords.push(attribute);
    }
    let first = captures[0];
    Ok(FeedbackBuffer {
        buffer: first.buffer,
        stride: first.stride,
        stream: first.stream,
        dwords,
    })
}
