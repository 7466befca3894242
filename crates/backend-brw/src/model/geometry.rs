//! Primitive assembly, from the entry that a geometry shader leaves.

use ir_exec::{Invocation, Stop};

use super::BrwModel;
use super::urb::Record;
use crate::hardware::SLOT_BYTES;
use crate::layout::{ControlFormat, GeometryLayout};

impl BrwModel {
    /// Tells the executor of each vertex and cut in the entry.
    pub(super) fn assemble_primitives(
        &mut self,
        run: &mut dyn Invocation,
        layout: GeometryLayout,
    ) -> Result<(), Stop> {
        let entry = self.own_entry(run);
        let count = layout.static_vertex_count.or(self.dword(entry, 0).u32());
        let Some(count) = count.filter(|&count| count <= layout.max_vertices) else {
            return Err(Stop::fault("a geometry entry has no valid vertex count"));
        };
        let has_feedback = !self.stage(run.stage())?.captures.is_empty();
        let format = layout.control_format;
        let first_bit = layout.control_slot() * SLOT_BYTES * u8::BITS;
        for vertex in 0..count {
            let mut bits = 0;
            if format != ControlFormat::None {
                let position = first_bit + vertex * format.bits();
                let dword = self.dword(entry, (position / u32::BITS).into());
                let field = dword.field(position % u32::BITS, format.bits()).u32();
                bits = field.ok_or_else(|| Stop::fault("a vertex has no control bits"))?;
            }
            // Only the stream output unit looks at streams. Without it, every vertex is drawn.
            let stream = if format == ControlFormat::Stream && has_feedback {
                bits
            } else {
                0
            };
            let vue = Record {
                entry,
                slot: layout.vertex_slot(vertex),
                stream,
            };
            self.emitted.insert(run.emit_vertex(stream), vue);
            if format == ControlFormat::Cut && bits == 1 {
                run.end_primitive(0);
            }
        }
        Ok(())
    }
}
