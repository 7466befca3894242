//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`]. An attribute reaches the next stage if the two use the
//! same address and both headers have its bit.

mod attributes;
mod constants;
mod fixed_function;
mod fragment;

use std::sync::Arc;

use ir_core::Stage;
use ir_core::intrinsics::BufferKind;
use ir_exec::{Binding, Handled, Invocation, Model, Outputs, Ram, Source, Stop, Word};

use crate::intrinsics::NakOp;
use crate::layout::{Layout, StageLayout};

/// NVIDIA's attribute space, constant banks and special registers, for `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct NakModel {
    layout: Arc<Layout>,
    ram: Ram<Space>,
    /// The handle and the stream of each vertex that the geometry shader has emitted.
    emitted: Vec<(u32, u32)>,
    /// How many geometry handles have been given out, and the one that 0 stands for.
    handles: u32,
    first_handle: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Space {
    /// A vertex of a stage, by its number; for a geometry shader, by its handle.
    Vertex(Stage, u32),
    Patch(u32),
    /// The outputs of the fragment in a lane.
    Fragment(u32),
    /// The attribute area that a task or mesh shader writes.
    Isbe(Stage),
    Indices,
}

impl NakModel {
    /// The hardware as the driver would program it from `layout`.
    pub(crate) fn new(layout: &Layout) -> Self {
        let layout = Arc::new(layout.clone());
        Self {
            layout,
            ram: Ram::new(),
            emitted: Vec::new(),
            handles: 0,
            first_handle: 0,
        }
    }

    fn stage(&self, stage: Stage) -> Result<&StageLayout, Stop> {
        let found = self.layout.stage(stage);
        found.ok_or_else(|| Stop::fault(format!("the layout has no {stage} stage")))
    }

    fn dword(&self, space: Space, address: u32) -> Word {
        self.ram.read(space, address.into(), 32)
    }

    fn new_handle(&mut self) -> u32 {
        self.handles += 1;
        self.handles
    }
}

impl Model for NakModel {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            return Ok(Handled::No);
        };
        match op {
            NakOp::AldNv(it) => self.load(run, it)?,
            NakOp::AstNv(it) => self.store(run, it)?,
            NakOp::Al2pNv(it) => {
                let address = run.u32(it.offset)?.wrapping_add(it.base);
                run.set_result(0, (address ^ attributes::PHYSICAL).into());
            }
            NakOp::IsberdNv(it) => self.read_isbe(run, it)?,
            NakOp::IsbewrNv(it) => self.write_isbe(run, it)?,
            NakOp::IpaNv(it) => self.interpolate(run, it)?,
            NakOp::LdtramNv(it) => self.load_raw(run, it),
            NakOp::FsOutNv(it) => {
                self.ram.write(
                    Space::Fragment(run.lane()),
                    it.base.into(),
                    32,
                    run.src(it.data)[0],
                );
            }
            NakOp::EmitVertexNv(it) => {
                let (handle, number) =
                    (self.handle(run.u32(it.handle)?), run.emit_vertex(it.stream));
                self.emitted
                    .resize(self.emitted.len().max(number as usize + 1), (0, 0));
                self.emitted[number as usize] = (handle, it.stream);
                run.set_result(0, self.new_handle().into());
            }
            NakOp::EndPrimitiveNv(it) => {
                run.end_primitive(it.stream);
                run.set_result(0, run.src(it.handle)[0]);
            }
            NakOp::CopyFsOutputsNv(_) | NakOp::FinalPrimitiveNv(_) => {}
            NakOp::LoadSysvalNv(it) => {
                let word = constants::register(run, it.base)?;
                run.set_result(0, word);
            }
            NakOp::LdcNv(it) => self.load_constant(run, it)?,
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        self.hand_over(source, outputs)
    }

    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        match run.stage() {
            Stage::Geometry => self.first_handle = self.new_handle(),
            Stage::Fragment => {
                for address in (0..=crate::hardware::address::DEPTH_OUT).step_by(4) {
                    self.ram.write(
                        Space::Fragment(run.lane()),
                        address.into(),
                        32,
                        Word::UNDEFINED,
                    );
                }
            }
            Stage::Mesh if run.index() == 0 => {
                self.ram
                    .forget(|space| matches!(space, Space::Isbe(Stage::Mesh) | Space::Indices));
            }
            _ => {}
        }
        Ok(())
    }

    fn buffer(&self, _: Stage, _: BufferKind, index: u32) -> Option<Binding> {
        self.layout.buffers.binding(index)
    }
}
