//! The strips that a geometry invocation leaves.

use ir_exec::{Invocation, Stop, Word};

use super::{AcoModel, Space, part};
use crate::hardware::{limits, primitive, target, vertex_flag};

impl AcoModel {
    pub(super) fn geometry_exporter(&self, thread: u32) -> u32 {
        self.geometry_invocations * limits::THREADS + thread
    }

    /// The threads that export an invocation's vertices, each with the address of its flags.
    fn flag_addresses(&self, run: &dyn Invocation) -> Result<(Space, Vec<(u32, u64)>), Stop> {
        let (layout, (lds, own)) = (part(self.layout.geometry.as_ref())?, self.place(run)?);
        let first = layout.outputs_offset + layout.flags_offset();
        let threads = own * layout.max_vertices..(own + 1) * layout.max_vertices;
        Ok((
            part(lds)?,
            threads
                .map(|it| (it, (first + it * layout.output_stride()).into()))
                .collect(),
        ))
    }

    pub(super) fn begin_geometry(&mut self, run: &dyn Invocation) -> Result<(), Stop> {
        self.geometry_invocations += 1;
        let (lds, flags) = self.flag_addresses(run)?;
        flags
            .into_iter()
            .for_each(|(_, address)| self.ram.write(lds, address, 32, Word::UNDEFINED));
        Ok(())
    }

    /// Tells the executor of each vertex, and checks that the primitives exported are the strips'.
    pub(super) fn assemble_strips(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        let (lds, threads) = self.flag_addresses(run)?;
        for stream in 0..4u8 {
            let mut strip = Vec::new();
            for &(thread, address) in &threads {
                let flags = self
                    .ram
                    .read(lds, address + u64::from(stream), 8)
                    .u32()
                    .unwrap_or(0);
                if flags & vertex_flag::STARTS_STRIP != 0 || flags & vertex_flag::EMITTED == 0 {
                    run.end_primitive(stream.into());
                    strip.clear();
                }
                if flags & vertex_flag::EMITTED != 0 {
                    run.emit_vertex(stream.into());
                    self.emitted.push((self.geometry_exporter(thread), stream));
                    strip.push(thread);
                }
                if stream == 0 {
                    self.check_primitive(thread, &strip)?;
                }
            }
        }
        Ok(())
    }

    fn check_primitive(&self, thread: u32, strip: &[u32]) -> Result<(), Stop> {
        let corners = part(self.layout.geometry.as_ref())?.output_corners;
        let expected =
            strip
                .len()
                .checked_sub(corners as usize)
                .map(|start| match strip[start..] {
                    [a, b, c] if start % 2 == 1 => vec![a, c, b],
                    ref whole => whole.to_vec(),
                });
        let word = self.exported(
            Space::Vertex(self.geometry_exporter(thread)),
            target::PRIMITIVE,
            0,
        );
        let indices = (0..corners).map(|corner| primitive::corner(corner).of(word).u32());
        let exported = primitive::CULLED
            .of(word)
            .u32()
            .map(|culled| indices.collect::<Option<Vec<_>>>().filter(|_| culled == 0));
        if exported.as_ref() == Some(&expected) {
            return Ok(());
        }
        Err(Stop::fault(format!(
            "thread {thread} exports the primitive {:?}, where the strip has {expected:?}",
            exported.flatten()
        )))
    }
}
