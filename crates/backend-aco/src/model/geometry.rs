//! The strips that a geometry invocation leaves.
//!
//! The executor compares emits and cuts, which the lowered code no longer has. The model recovers
//! them from the flags in LDS, and checks that the exported primitives agree with those.

use std::ops::Range;

use ir_exec::{Invocation, Stop, Word};

use super::{AcoModel, ExportedVertex, Space};
use crate::hardware::{STREAMS, primitive, target, vertex_flag};

impl AcoModel {
    /// The threads that export an invocation's vertices.
    fn export_threads(&self, run: &dyn Invocation) -> Result<Range<u32>, Stop> {
        let max_vertices = self.geometry()?.max_vertices;
        let first = self.thread(run)?.number * max_vertices;
        Ok(first..first + max_vertices)
    }

    /// The address in LDS of the flags of the vertex that `thread` exports.
    fn flags_address(&self, thread: u32) -> Result<u64, Stop> {
        let layout = self.geometry()?;
        let record = layout.outputs_offset + thread * layout.output_stride();
        Ok((record + layout.flags_offset()).into())
    }

    /// Forgets any flags that an earlier invocation left at the same addresses.
    pub(super) fn begin_geometry(&mut self, run: &dyn Invocation) -> Result<(), Stop> {
        self.geometry_invocations += 1;
        let lds = self.lds(run)?;
        for thread in self.export_threads(run)? {
            let address = self.flags_address(thread)?;
            self.ram.write(lds, address, u32::BITS, Word::UNDEFINED);
        }
        Ok(())
    }

    /// Tells the executor of each vertex, and checks that the primitives exported are the strips'.
    pub(super) fn assemble_strips(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        let lds = self.lds(run)?;
        for stream in STREAMS {
            let mut strip = Vec::new();
            for thread in self.export_threads(run)? {
                let address = self.flags_address(thread)? + u64::from(stream);
                // Nothing writes the flags of a stream that the shader does not use.
                let flags = self.ram.read(lds, address, u8::BITS).u32().unwrap_or(0);
                let is_emitted = flags & vertex_flag::EMITTED != 0;
                if !is_emitted || flags & vertex_flag::STARTS_STRIP != 0 {
                    run.end_primitive(stream.into());
                    strip.clear();
                }
                if is_emitted {
                    run.emit_vertex(stream.into());
                    let exporter = self.geometry_exporter(thread);
                    self.emitted.push(ExportedVertex { exporter, stream });
                    strip.push(thread);
                }
                if stream == 0 {
                    self.check_primitive(thread, &strip)?;
                }
            }
        }
        Ok(())
    }

    /// Checks that `thread` exports the last primitive of `strip`, or a culled one if there is none.
    fn check_primitive(&self, thread: u32, strip: &[u32]) -> Result<(), Stop> {
        let corners = self.geometry()?.output_corners;
        let expected = last_primitive(strip, corners as usize);
        let space = Space::Vertex(self.geometry_exporter(thread));
        let word = self.exported(space, target::PRIMITIVE, 0);
        let culled = primitive::CULLED.of(word).u32();
        let exported: Option<Vec<u32>> = match culled {
            Some(0) => (0..corners)
                .map(|corner| primitive::corner(corner).of(word).u32())
                .collect(),
            _ => None,
        };
        if culled.is_some() && exported == expected {
            return Ok(());
        }
        Err(Stop::fault(format!(
            "thread {thread} exports the primitive {exported:?}, where the strip has {expected:?}"
        )))
    }
}

/// The corners of the primitive that ends a strip, in Vulkan's order, if the strip is long enough.
fn last_primitive(strip: &[u32], corners: usize) -> Option<Vec<u32>> {
    let start = strip.len().checked_sub(corners)?;
    Some(match strip[start..] {
        [first, second, third] if start % 2 == 1 => vec![first, third, second],
        ref in_order => in_order.to_vec(),
    })
}
