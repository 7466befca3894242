//! Primitive assembly, from the entry that a geometry shader leaves.

use ir_exec::{Invocation, Stop};

use super::{BrwModel, Vue};
use crate::layout::{ControlFormat, GeometryLayout};

impl BrwModel {
    pub(super) fn assemble(
        &mut self,
        run: &mut dyn Invocation,
        layout: GeometryLayout,
    ) -> Result<(), Stop> {
        let entry = self.own_entry(run);
        let count = layout.static_vertex_count.or(self.dword(entry, 0).u32());
        let count = count.filter(|&count| count <= layout.max_vertices);
        let count =
            count.ok_or_else(|| Stop::fault("a geometry entry has no valid vertex count"))?;
        let (format, width) = (layout.control_format, layout.control_format as u32);
        for vertex in 0..count {
            let position = 128 * layout.control_slot() + vertex * width;
            let bits = match format {
                ControlFormat::None => Some(0),
                _ => self
                    .dword(entry, (position / 32).into())
                    .field(position % 32, width)
                    .u32(),
            };
            let bits = bits.ok_or_else(|| Stop::fault("a vertex has no control bits"))?;
            let stream = if format == ControlFormat::Stream {
                bits
            } else {
                0
            };
            let vue = Vue {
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
