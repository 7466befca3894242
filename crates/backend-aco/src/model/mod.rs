//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`]. Each workgroup has its own LDS and its own part of the
//! rings, and the rasteriser sees nothing but exports.

mod arguments;
mod fragment;
mod geometry;
mod memory;
mod raster;
mod threads;
mod vertex_fetch;

use std::collections::BTreeMap;
use std::sync::Arc;

use ir_core::Stage;
use ir_core::intrinsics::{BufferKind, MemoryOp};
use ir_exec::{Binding, Handled, Invocation, Model, Outputs, Ram, Source, Stop, Word};

use crate::hardware::{Bits, DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS};
use crate::intrinsics::{AcoOp, ExportAmd, ExportFlags, LaunchMeshesAmd};
use crate::layout::{
    FragmentLayout, GeometryLayout, Layout, RasterLayout, StageLayout, TessellationLayout,
};

/// AMD's LDS, rings, exports and arguments, for `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct AcoModel {
    layout: Arc<Layout>,
    ram: Ram<Space>,
    /// The thread that an invocation exports as, where that is not its own.
    exporting_as: BTreeMap<u32, u32>,
    /// The vertices that a geometry shader has emitted, in order.
    emitted: Vec<ExportedVertex>,
    /// How many geometry invocations have begun.
    geometry_invocations: u32,
}

/// Where to find a vertex on its way to the rasteriser.
#[derive(Clone, Copy, Debug)]
struct ExportedVertex {
    /// See [`AcoModel::exporter`].
    exporter: u32,
    stream: u8,
}

/// An address space of the model's memory.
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
            exporting_as: BTreeMap::new(),
            emitted: Vec::new(),
            geometry_invocations: 0,
        }
    }

    fn stage(&self, run: &dyn Invocation) -> Result<&StageLayout, Stop> {
        require(self.layout.stage(run.stage()))
    }

    fn tessellation(&self) -> Result<&TessellationLayout, Stop> {
        require(self.layout.tessellation.as_ref())
    }

    fn geometry(&self) -> Result<&GeometryLayout, Stop> {
        require(self.layout.geometry.as_ref())
    }

    fn raster(&self) -> Result<&RasterLayout, Stop> {
        require(self.layout.raster.as_ref())
    }

    fn fragment(&self) -> Result<&FragmentLayout, Stop> {
        require(self.layout.fragment.as_ref())
    }

    fn export(&mut self, run: &dyn Invocation, export: ExportAmd) {
        let space = match run.stage() {
            Stage::Fragment => Space::Fragment(run.lane()),
            _ => Space::Vertex(self.exporter(run)),
        };
        let channel_bits = if export.flags.contains(ExportFlags::COMPRESSED) {
            u16::BITS
        } else {
            u32::BITS
        };
        for channel in (0..SLOT_DWORDS).filter(|channel| export.channels >> channel & 1 == 1) {
            let first_bit = channel * channel_bits;
            let dword = run.src(export.value)[(first_bit / u32::BITS) as usize];
            let value = dword.field(first_bit % u32::BITS, channel_bits);
            let byte = SLOT_BYTES * export.target + first_bit / u8::BITS;
            self.ram.write(space, byte.into(), channel_bits, value);
        }
    }

    /// One dword of what was exported to `target`.
    fn exported(&self, space: Space, target: u32, dword: u32) -> Word {
        let byte = SLOT_BYTES * target + DWORD_BYTES * dword;
        self.ram.read(space, byte.into(), u32::BITS)
    }
}

/// A part of the layout that the code relies on. Code that is run with a wrong layout faults.
fn require<T>(found: Option<T>) -> Result<T, Stop> {
    found.ok_or_else(|| Stop::fault("the code uses something that the layout does not have"))
}

fn launch_meshes(run: &mut dyn Invocation, launch: LaunchMeshesAmd) -> Result<(), Stop> {
    let sizes = [0, 1, 2].map(|axis| run.src(launch.count).get(axis)?.u32());
    let [Some(x), Some(y), Some(z)] = sizes else {
        return Err(Stop::undefined("it launches an undefined number of meshes"));
    };
    run.launch_meshes([x, y, z]);
    Ok(())
}

impl Bits {
    /// This field of `word`.
    fn of(self, word: Word) -> Word {
        word.field(self.first, self.count)
    }

    /// `word` with `value` in this field.
    fn replace(self, word: Word, value: Word) -> Word {
        word.with_field(self.first, self.count, value)
    }
}

impl Model for AcoModel {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            // The executor has shared memory only for the stages that have it in the API.
            return match run.shader().intrinsic_of::<MemoryOp>(run.inst()) {
                Some(op) if run.stage() <= Stage::Geometry => self.access_lds(run, op),
                _ => Ok(Handled::No),
            };
        };
        match op {
            AcoOp::ExportAmd(export) => self.export(run, export),
            AcoOp::ExportAsThreadAmd(switch) => {
                self.exporting_as
                    .insert(run.index(), run.u32(switch.thread)?);
            }
            AcoOp::AllocateExportsAmd(counts) if run.stage() == Stage::Mesh => {
                run.set_mesh_outputs(run.u32(counts.vertices)?, run.u32(counts.primitives)?);
            }
            AcoOp::LaunchMeshesAmd(launch) if run.index() == 0 => launch_meshes(run, launch)?,
            AcoOp::AllocateExportsAmd(_) | AcoOp::LaunchMeshesAmd(_) => {}
            AcoOp::LoadBufferAmd(load) => self.load_buffer(run, load)?,
            AcoOp::StoreBufferAmd(store) => self.store_buffer(run, store)?,
            AcoOp::LoadTypedBufferAmd(load) => self.fetch(run, load)?,
            AcoOp::LoadConstantAmd(load) => memory::load_constant(run, load)?,
            AcoOp::LoadFlatInputAmd(_)
            | AcoOp::LoadInputVertexAmd(_)
            | AcoOp::LoadInterpolatedInputAmd(_)
            | AcoOp::LoadBarycentricAtOffsetAmd(_)
            | AcoOp::LoadSamplePositionAmd(_)
                if run.stage() == Stage::Fragment =>
            {
                self.fragment_input(run, op)?
            }
            _ => {
                let word = self.supplied(run, op)?;
                for component in 0..run.result_type().components() {
                    run.set_result(component, word);
                }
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
