//! Transform feedback tables.

use std::collections::BTreeMap;

use ir_builder::PassError;
use ir_core::{IoAccess, Shader};
use serde::Serialize;

use crate::hardware::address::Addresses;

const BUFFERS: u32 = 4;
const DWORDS: u32 = 128;

/// What one transform feedback buffer gets of each vertex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FeedbackBuffer {
    /// Which buffer.
    pub buffer: u8,
    /// The bytes in each vertex's record.
    pub stride: u16,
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
    let mut buffers = BTreeMap::new();
    for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
        let IoAccess { io, value: Some(value), mask, .. } = access else { continue };
        let Some(xfb) = io.xfb else { continue };
        PassError::check_limit("transform feedback buffers", u32::from(xfb.buffer) + 1, BUFFERS)?;
        let (buffer, stride, stream) = (xfb.buffer, xfb.stride, io.stream);
        let empty = FeedbackBuffer { buffer, stride, stream, dwords: Vec::new() };
        let dwords = &mut buffers.entry(buffer).or_insert(empty).dwords;
        for component in (0..shader.ty(value).components()).filter(|&at| mask.contains(at)) {
            let dword = u32::from(xfb.offset) / 4 + component;
            PassError::check_limit("dwords in a transform feedback record", dword + 1, DWORDS)?;
            dwords.resize(dwords.len().max(dword as usize + 1), FeedbackBuffer::SKIP);
            dwords[dword as usize] = (outputs.of(io)? / 4 + component) as u8;
        }
    }
    Ok(buffers.into_values().collect())
}
