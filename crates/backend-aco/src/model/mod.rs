//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`]. Each workgroup has its own LDS and its own part of the
//! rings, and the rasteriser sees nothing but exports.

mod arguments;
mod fragment;
mod geometry;
mod memory;
mod raster;

use std::sync::Arc;

use ir_core::Stage;
use ir_core::intrinsics::{BufferKind, MemoryOp};
use ir_exec::{Binding, Handled, Invocation, Model, Outputs, Ram, Source, Stop, Word};

use crate::hardware::{Bits, SLOT_BYTES};
use crate::intrinsics::{AcoOp, ExportAmd, ExportFlags};
use crate::layout::{Layout, StageLayout};

/// AMD's LDS, rings, exports and arguments, for `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct AcoModel {
    layout: Arc<Layout>,
    ram: Ram<Space>,
    /// The thread that an invocation exports as, where that is not its own.
    exporting_as: std::collections::BTreeMap<u32, u32>,
    /// The exporter and the stream of each vertex that a geometry shader has emitted.
    emitted: Vec<(u32, u8)>,
    /// How many geometry invocations have begun.
    geometry_invocations: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Space {
    /// The LDS of one workgroup of a control or geometry shader, and of the stage merged with it.
    Lds(Stage, u32),
    Buffer(memory::Buffer),
    /// What one exporter has sent before the rasteriser, 16 bytes for each target.
    Vertex(u32),
    /// The same for the fragment in a lane.
    Fragment(u32),
}

impl AcoModel {
    /// The hardware as the driver would program it from `layout`.
    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            layout: Arc::new(layout.clone()),
            ram: Ram::new(),
            exporting_as: Default::default(),
            emitted: Vec::new(),
            geometry_invocations: 0,
        }
    }

    fn stage(&self, run: &dyn Invocation) -> Result<&StageLayout, Stop> {
        part(self.layout.stage(run.stage()))
    }

    /// A number for the thread whose exports these are, which no other in the draw or mesh has.
    fn exporter(&self, run: &dyn Invocation) -> u32 {
        let thread = self
            .exporting_as
            .get(&run.index())
            .copied()
            .unwrap_or(run.index());
        if run.stage() == Stage::Geometry {
            self.geometry_exporter(thread)
        } else {
            thread
        }
    }

    fn export(&mut self, run: &dyn Invocation, export: ExportAmd) {
        let space = match run.stage() {
            Stage::Fragment => Space::Fragment(run.lane()),
            _ => Space::Vertex(self.exporter(run)),
        };
        let bits = if export.flags.contains(ExportFlags::COMPRESSED) {
            16
        } else {
            32
        };
        for channel in (0..4).filter(|channel| export.channels >> channel & 1 == 1) {
            let first = channel * bits;
            let word = run.src(export.value)[first as usize / 32].field(first % 32, bits);
            self.ram.write(
                space,
                (SLOT_BYTES * export.target + first / 8).into(),
                bits,
                word,
            );
        }
    }

    fn exported(&self, space: Space, target: u32, dword: u32) -> Word {
        self.ram
            .read(space, (SLOT_BYTES * target + 4 * dword).into(), 32)
    }
}

/// A part of the layout that the code relies on.
fn part<T>(part: Option<T>) -> Result<T, Stop> {
    part.ok_or_else(|| Stop::fault("the code uses something that the layout does not have"))
}

impl Bits {
    fn of(self, word: Word) -> Word {
        word.field(self.first, self.count)
    }
}

impl Model for AcoModel {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            return match run.shader().intrinsic_of::<MemoryOp>(run.inst()) {
                Some(op) if run.stage() <= Stage::Geometry => self.access_lds(run, op),
                _ => Ok(Handled::No),
            };
        };
        match op {
            AcoOp::ExportAmd(it) => self.export(run, it),
            AcoOp::ExportAsThreadAmd(it) => {
                _ = self.exporting_as.insert(run.index(), run.u32(it.thread)?)
            }
            AcoOp::AllocateExportsAmd(it) if run.stage() == Stage::Mesh => {
                run.set_mesh_outputs(run.u32(it.vertices)?, run.u32(it.primitives)?);
            }
            AcoOp::LaunchMeshesAmd(it) if run.index() == 0 => {
                let [Some(x), Some(y), Some(z)] =
                    [0, 1, 2].map(|at| run.src(it.count).get(at)?.u32())
                else {
                    return Err(Stop::undefined("it launches an undefined number of meshes"));
                };
                run.launch_meshes([x, y, z]);
            }
            AcoOp::AllocateExportsAmd(_) | AcoOp::LaunchMeshesAmd(_) => {}
            AcoOp::LoadBufferAmd(it) => self.load_buffer(run, it)?,
            AcoOp::StoreBufferAmd(it) => self.store_buffer(run, it)?,
            AcoOp::LoadTypedBufferAmd(it) => self.fetch(run, it)?,
            AcoOp::LoadConstantAmd(it) => self.load_constant(run, it)?,
            _ if run.stage() == Stage::Fragment && self.fragment_input(run, op)? => {}
            _ => {
                let word = self.supplied(run, op)?;
                (0..run.result_type().components()).for_each(|at| run.set_result(at, word));
            }
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(number) => self.vertex_outputs(number, outputs),
            Source::Patch(number) => self.patch_outputs(number, outputs),
            Source::Primitive(number) => self.primitive_outputs(number, outputs),
            Source::Fragment(lane) => self.fragment_outputs(lane, outputs),
        }
    }

    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        self.exporting_as.remove(&run.index());
        match run.stage() {
            Stage::Vertex if let Some(location) = self.layout.vertex_input.padded.first() => {
                let why =
                    format!("the executor cannot leave components out of attribute {location}");
                return Err(Stop::unsupported(why));
            }
            Stage::Geometry => self.begin_geometry(run)?,
            Stage::Mesh if run.index() == 0 => {
                self.ram.forget(|space| matches!(space, Space::Vertex(_)))
            }
            Stage::Fragment if run.index() == 0 => {
                self.ram.forget(|space| matches!(space, Space::Fragment(_)))
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        if run.stage() == Stage::Geometry {
            self.assemble_strips(run)
        } else {
            Ok(())
        }
    }

    fn buffer(&self, _: Stage, _: BufferKind, index: u32) -> Option<Binding> {
        self.layout.buffers.binding(index)
    }
}
