//! Transform feedback, which only a legacy vertex or copy shader can write on this generation.
//!
//! The hardware gives such a wave the vertices in the order of their primitives, and tells it how
//! many of them fit in the buffers and which record the first gets:
//!
//! ```text
//! if lane < (the count in feedback_config):
//!     store_buffer_amd %value, (feedback_index + lane) × stride + 4 × feedback_offset[buffer]
//! ```

use ir_backend::Capture;
use ir_builder::Builder;
use ir_core::Value;
use ir_core::intrinsics::{Access, WriteMask};

use super::arguments::table_descriptor;
use super::build::add_scaled;
use super::outputs::Outputs;
use super::rings::BufferAddress;
use super::waves;
use crate::hardware::{DWORD_BYTES, SLOT_DWORDS, packed};
use crate::layout::ArgumentKind::{FeedbackBuffers, FeedbackConfig, FeedbackIndex, FeedbackOffset};
use crate::layout::RasterLayout;

/// Writes a vertex of `stream` to the transform feedback buffers.
pub(super) fn capture(
    b: &mut Builder<'_>,
    raster: &RasterLayout,
    outputs: &Outputs,
    stream: u8,
    subgroup_size: u32,
) {
    let captured: Vec<(Capture, Value)> = raster
        .captures
        .iter()
        .filter(|capture| capture.stream == stream)
        .filter_map(|&capture| {
            Some((
                capture,
                outputs.slot(capture.slot)[usize::from(capture.component)]?,
            ))
        })
        .collect();
    if captured.is_empty() {
        return;
    }
    let lane = waves::lane(b, subgroup_size);
    let lanes = FeedbackConfig.load_field(b, packed::FEEDBACK_LANES);
    let has_room = b.ult(lane, lanes);
    b.if_then(has_room, |b| {
        let first_record = FeedbackIndex.load(b);
        let record = b.iadd(first_record, lane);
        let neighbours = captured.chunk_by(|(one, _), (next, _)| {
            one.buffer == next.buffer && one.offset + DWORD_BYTES == next.offset
        });
        for dwords in neighbours.flat_map(|run| run.chunks(SLOT_DWORDS as usize)) {
            let (first, _) = dwords[0];
            let values: Vec<Value> = dwords.iter().map(|&(_, value)| value).collect();
            let value = b.vector(&values);
            address(b, first, record).store(b, value, WriteMask::ALL);
        }
    });
}

fn address(b: &mut Builder<'_>, capture: Capture, record: Value) -> BufferAddress {
    let start_dwords = FeedbackOffset.at(capture.buffer.into()).load(b);
    let start = b.imul_imm(start_dwords, DWORD_BYTES);
    BufferAddress {
        descriptor: table_descriptor(b, FeedbackBuffers, capture.buffer.into()),
        scalar_offset: b.imm_u32(0),
        vector_offset: add_scaled(b, start, record, capture.stride),
        base: capture.offset,
        access: Access::NON_TEMPORAL,
    }
}
