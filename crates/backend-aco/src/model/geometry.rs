//! What the hardware makes of a geometry shader's exports or messages, and transform feedback.

use ir_exec::{Invocation, Stop};

use super::rings::GEOMETRY_RING_OFFSET;
use super::{AcoModel, Space, require, rule};
use crate::hardware::limits::LEGACY_GEOMETRY_LANES;
use crate::hardware::{
    DWORD_BYTES, GEOMETRY_RING_LANES, STREAMS, message, packed, primitive, target,
};
use crate::layout::{Argument, ArgumentKind};

/// A vertex that a legacy geometry shader has emitted.
#[derive(Clone, Copy, Debug)]
pub(super) struct EmittedVertex {
    pub(super) stream: u8,
    /// Where its first component is in the geometry ring.
    pub(super) dword: u32,
    /// Its place in the transform feedback buffers.
    pub(super) record: u32,
}

/// The vertices of one group on their way to the copy shader.
#[derive(Clone, Debug, Default)]
pub(super) struct CopyWaves {
    /// By stream, those that it has not run for.
    waiting: [Vec<u32>; STREAMS.len()],
    /// Whether the geometry shader has said that it is done.
    is_ready: bool,
    /// Those of the running wave.
    running: Vec<u32>,
}

/// Where the records of a transform feedback buffer start, in dwords. Any number would do.
pub(super) fn feedback_start(buffer: u8) -> u32 {
    u32::from(buffer) + 1
}

impl AcoModel {
    /// The primitives that a primitive shader has exported, without those that are culled.
    pub(super) fn exported_primitives(&self) -> Result<Vec<Vec<u32>>, Stop> {
        let (vertices, primitives) = require(self.group.exports.allocated)?;
        let (first_vertex, first_primitive) = self.first_numbers();
        let mut drawn = Vec::new();
        for thread in 0..primitives {
            let word = self.exported(
                Space::Primitive(first_primitive + thread),
                target::PRIMITIVE,
                0,
            );
            if primitive::CULLED.of(word).u32() == Some(1) {
                continue;
            }
            let corner = |corner| {
                let exporter = primitive::corner(corner)
                    .of(word)
                    .u32()
                    .filter(|&exporter| exporter < vertices);
                let exporter = exporter.ok_or_else(|| {
                    Stop::fault(format!(
                        "the primitive of thread {thread} has a corner that is no vertex"
                    ))
                })?;
                Ok(first_vertex + exporter)
            };
            drawn.push(
                (0..self.geometry()?.output_corners)
                    .map(corner)
                    .collect::<Result<_, Stop>>()?,
            );
        }
        Ok(drawn)
    }

    /// The id that a legacy geometry shader must send with its messages.
    pub(super) fn geometry_wave(&self) -> u32 {
        self.earlier_groups & packed::GEOMETRY_WAVE.mask()
    }

    pub(super) fn receive_from_geometry(
        &mut self,
        run: &mut dyn Invocation,
        sent: u32,
        payload: u32,
    ) -> Result<(), Stop> {
        rule(
            payload == self.geometry_wave(),
            "a message names another wave",
        )?;
        if sent == message::DONE {
            self.group.copy.is_ready = true;
            return Ok(());
        }
        rule(!run.is_spare(), "a lane without a primitive emits")?;
        let stream = message::STREAM.get(sent);
        match sent - message::STREAM.place(stream) {
            message::CUT => run.end_primitive(stream),
            message::EMIT => self.emit(run, stream as u8)?,
            _ => {
                return Err(Stop::fault(
                    "it sends a message that its wave does not have",
                ));
            }
        }
        Ok(())
    }

    /// Notes a vertex of the group's one invocation, which is in lane 0.
    fn emit(&mut self, run: &mut dyn Invocation, stream: u8) -> Result<(), Stop> {
        let layout = self.geometry()?;
        let earlier_streams: u32 = (0..stream).map(|earlier| layout.ring_stride(earlier)).sum();
        let stream_start = GEOMETRY_RING_OFFSET + earlier_streams * LEGACY_GEOMETRY_LANES;
        let number = run.emit_vertex(stream.into());
        let waiting = &mut self.group.copy.waiting[usize::from(stream)];
        let vertex = EmittedVertex {
            stream,
            dword: stream_start / DWORD_BYTES + waiting.len() as u32 * GEOMETRY_RING_LANES,
            record: self
                .emitted
                .values()
                .filter(|earlier| earlier.stream == stream)
                .count() as u32,
        };
        waiting.push(number);
        self.emitted.insert(number, vertex);
        Ok(())
    }

    /// Takes the next vertices of one stream for a wave of the copy shader, and says how many.
    pub(super) fn start_copy_wave(&mut self) -> Option<u32> {
        let copy = &mut self.group.copy;
        let waiting = copy
            .waiting
            .iter_mut()
            .find(|waiting| !waiting.is_empty())
            .filter(|_| copy.is_ready)?;
        let count = waiting.len().min(LEGACY_GEOMETRY_LANES as usize);
        copy.running = waiting.drain(..count).collect();
        Some(count as u32)
    }

    /// The vertex that a thread of the copy shader has, and its number.
    pub(super) fn copied_vertex(&self, run: &dyn Invocation) -> Result<(u32, EmittedVertex), Stop> {
        let number = *require(self.group.copy.running.get(run.thread() as usize))?;
        Ok((number, self.emitted[&number]))
    }

    pub(super) fn feedback_argument(
        &self,
        run: &dyn Invocation,
        argument: Argument,
    ) -> Result<u32, Stop> {
        let (stream, record, lanes) = if self.is_copying() {
            let (_, vertex) = self.copied_vertex(run)?;
            (
                vertex.stream,
                vertex.record,
                self.group.copy.running.len() as u32,
            )
        } else {
            (
                0,
                self.work().first_vertex + run.thread(),
                self.lanes_among(run, self.group.threads)?,
            )
        };
        Ok(match argument.kind {
            ArgumentKind::FeedbackConfig => {
                packed::FEEDBACK_LANES.place(lanes) | packed::FEEDBACK_STREAM.place(stream.into())
            }
            ArgumentKind::FeedbackIndex => record - self.lane(run)?,
            _ => feedback_start(argument.index as u8),
        })
    }
}
