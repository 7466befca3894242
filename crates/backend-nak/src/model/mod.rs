//! The hardware as the executor sees it.
//!
//! It knows only the published [`Layout`]. An attribute reaches the next stage if the two use the
//! same address and both headers have its bit. Whatever else a shader reads is undefined, so a wrong
//! address or mask shows as a wrong result. Descriptors are read from where the layout has the driver
//! write them. An instruction, a size or a launch that the hardware lacks stops the run.

mod arithmetic;
mod attributes;
mod constants;
mod descriptors;
mod fixed_function;
mod fragment;
mod isbe;
mod memory;
mod registers;
mod surfaces;
mod textures;

use std::sync::Arc;

use ir_core::Stage;
use ir_exec::{Handled, Invocation, Memory, Model, Outputs, Ram, Source, Stop, Word, Work};
use ir_passes::io::Direction;

use self::descriptors::DeviceTable;
use self::memory::Operand;
use self::registers::Clock;
use crate::hardware::{DWORD_BYTES, WARP_SIZE, address};
use crate::intrinsics::{EmitVertexNv, NakOp};
use crate::layout::{Layout, StageLayout};

/// NVIDIA's attribute space, constant banks and special registers, for `ir_exec`.
#[derive(Clone, Debug)]
pub(crate) struct NakModel {
    layout: Arc<Layout>,
    ram: Ram<Space>,
    /// What the geometry shader has emitted, by the executor's number for each vertex.
    emitted: Vec<EmittedVertex>,
    /// The last output handle that was given out. Each is used for one vertex of the whole draw.
    last_handle: u32,
    /// The handle that 0 stands for in the geometry invocation that is running.
    first_handle: u32,
    table: DeviceTable,
    clock: Clock,
    /// Whether the mesh workgroup that is running has written its count of primitives.
    has_primitive_count: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct EmittedVertex {
    handle: u32,
    stream: u32,
}

/// A part of the model's memory that has addresses of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Space {
    /// A vertex of a stage, by its number; for a geometry shader, by its handle.
    Vertex(Stage, u32),
    /// A patch's own attributes, by its number.
    Patch(u32),
    /// The outputs of the fragment in a lane.
    Fragment(u32),
    /// The attribute area that a task or mesh shader writes.
    AttributeArea(Stage),
    /// The map area that a mesh shader writes.
    MapArea,
}

impl NakModel {
    /// The hardware as the driver would program it from `layout`.
    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            layout: Arc::new(layout.clone()),
            ram: Ram::new(),
            emitted: Vec::new(),
            last_handle: 0,
            first_handle: 0,
            table: DeviceTable::default(),
            clock: Clock::default(),
            has_primitive_count: false,
        }
    }

    fn stage(&self, stage: Stage) -> Result<&StageLayout, Stop> {
        self.layout
            .stage(stage)
            .ok_or_else(|| Stop::fault(format!("the layout has no {stage} stage")))
    }

    fn read_dword(&self, space: Space, address: u32) -> Word {
        self.ram.read(space, address.into(), u32::BITS)
    }

    fn write_dword(&mut self, space: Space, address: u32, word: Word) {
        self.ram.write(space, address.into(), u32::BITS, word);
    }

    fn new_handle(&mut self) -> u32 {
        self.last_handle += 1;
        self.last_handle
    }

    /// Every geometry invocation starts with the handle 0, which must not be the same vertex in each.
    fn resolve_handle(&self, handle: u32) -> u32 {
        if handle == 0 {
            self.first_handle
        } else {
            handle
        }
    }

    fn emit_vertex(&mut self, run: &mut dyn Invocation, emit: EmitVertexNv) -> Result<(), Stop> {
        let vertex = EmittedVertex {
            handle: self.resolve_handle(run.u32(emit.handle)?),
            stream: emit.stream,
        };
        let number = run.emit_vertex(emit.stream) as usize;
        if number >= self.emitted.len() {
            self.emitted.resize(number + 1, EmittedVertex::default());
        }
        self.emitted[number] = vertex;
        run.set_result(0, self.new_handle().into());
        Ok(())
    }
}

impl Model for NakModel {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        let Some(op) = run.shader().intrinsic_of(run.inst()) else {
            return Ok(Handled::No);
        };
        match op {
            NakOp::AldNv(load) => self.load_attributes(run, load)?,
            NakOp::AstNv(store) => self.store_attributes(run, store)?,
            NakOp::Al2pNv(convert) => attributes::to_physical(run, convert)?,
            NakOp::IsberdNv(read) => self.read_isbe(run, read)?,
            NakOp::IsbewrNv(write) => self.write_isbe(run, write)?,
            NakOp::IpaNv(load) => self.interpolate(run, load)?,
            NakOp::LdtramNv(load) => self.load_of_vertices(run, load)?,
            NakOp::FsOutNv(store) => {
                let word = run.src(store.data)[0];
                self.write_dword(Space::Fragment(run.lane()), store.base, word);
            }
            NakOp::EmitVertexNv(emit) => self.emit_vertex(run, emit)?,
            NakOp::EndPrimitiveNv(end) => {
                run.end_primitive(end.stream);
                run.set_result(0, run.src(end.handle)[0]);
            }
            NakOp::CopyFsOutputsNv(_) | NakOp::FinalPrimitiveNv(_) | NakOp::SsaBarNv(_) => {}
            NakOp::LoadSysvalNv(load) => {
                let word = registers::read(run, &mut self.clock, load.base)?;
                run.set_result(0, word);
            }
            NakOp::LdcNv(load) => self.load_constant(run, load)?,
            NakOp::LdcxNv(load) => self.load_by_handle(run, load)?,
            NakOp::LoadGlobalNv(load) => self.load_global(run, load)?,
            NakOp::LoadSharedNv(op) => {
                Operand::new(Memory::Shared, op.offset, op.base).load(run)?
            }
            NakOp::LoadScratchNv(op) => {
                Operand::new(Memory::Scratch, op.offset, op.base).load(run)?
            }
            NakOp::StoreGlobalNv(op) => {
                Operand::new(Memory::Global, op.address, op.base).store(run, op.value)?
            }
            NakOp::StoreSharedNv(op) => {
                Operand::new(Memory::Shared, op.offset, op.base).store(run, op.value)?
            }
            NakOp::StoreScratchNv(op) => {
                Operand::new(Memory::Scratch, op.offset, op.base).store(run, op.value)?
            }
            NakOp::GlobalAtomicNv(op) => {
                let operand = Operand::new(Memory::Global, op.address, op.base);
                operand.atomic(run, op.op, op.data, op.compare)?;
            }
            NakOp::SharedAtomicNv(op) => {
                let operand = Operand::new(Memory::Shared, op.offset, op.base);
                operand.atomic(run, op.op, op.data, op.compare)?;
            }
            NakOp::TexNv(tex) => self.run_texture(run, tex)?,
            NakOp::SuldNv(load) => surfaces::load(run, &self.table, load)?,
            NakOp::SustNv(store) => surfaces::store(run, &self.table, store)?,
            NakOp::SuatomNv(atomic) => surfaces::atomic(run, &self.table, atomic)?,
            NakOp::FmulRtzNv(op) => {
                run.set_result(0, arithmetic::multiply_to_zero(run, [op.a, op.b]))
            }
            NakOp::SinNv(op) => run.set_result(0, arithmetic::of_turns(run, op.turns, f64::sin)),
            NakOp::CosNv(op) => run.set_result(0, arithmetic::of_turns(run, op.turns, f64::cos)),
            NakOp::ImadNv(op) => {
                run.set_result(0, arithmetic::multiply_add(run, [op.a, op.b], op.c));
            }
            NakOp::LeaNv(op) => {
                let add = |[a, b]: [u64; 2]| a.wrapping_add(b.unbounded_shl(op.shift));
                run.set_result(0, arithmetic::of_integers(run, [op.a, op.b], add));
            }
            NakOp::MatchAnyNv(op) => run.set_result(0, arithmetic::matching_lanes(run, op.value)),
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        self.hand_over(source, outputs)
    }

    /// Lanes and workgroups reuse their memory, so what the last user left is forgotten.
    fn begin(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        match run.stage() {
            Stage::Geometry => self.first_handle = self.new_handle(),
            Stage::Fragment => {
                for address in (0..=address::DEPTH_OUT).step_by(DWORD_BYTES as usize) {
                    self.write_dword(Space::Fragment(run.lane()), address, Word::UNDEFINED);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, run: &mut dyn Invocation) -> Result<(), Stop> {
        self.clock.check_end(run)
    }

    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        let own = self.stage(work.stage)?;
        match work.stage {
            Stage::TessEval if !own.header.uses(Direction::Output, address::TESS_COORD) => {
                return Err(Stop::fault("the header lacks the tessellation coordinate"));
            }
            Stage::Task | Stage::Mesh => {
                let launched = own
                    .resources
                    .workgroup_size
                    .map_or(1, |size| size.iter().product());
                if launched.max(work.invocations) > WARP_SIZE {
                    return Err(Stop::fault(format!(
                        "a {} workgroup is one warp",
                        work.stage
                    )));
                }
                self.has_primitive_count = false;
                self.ram.forget(|space| {
                    space == Space::AttributeArea(work.stage) || space == Space::MapArea
                });
            }
            _ => {}
        }
        Ok(work.invocations)
    }

    fn end_group(&mut self, stage: Stage) -> Result<(), Stop> {
        if stage == Stage::Mesh && !self.has_primitive_count {
            return Err(Stop::fault("the mesh's count of primitives is not written"));
        }
        Ok(())
    }

    /// Attributes have the same addresses in every stage, so the driver only binds both headers.
    fn take_over(&mut self, earlier: &Self) -> Result<(), Stop> {
        let mut layout = Layout::clone(&self.layout);
        let own_stages = std::mem::replace(&mut layout.stages, earlier.layout.stages.clone());
        layout.stages.extend(own_stages);
        *self = Self {
            layout: Arc::new(layout),
            ..earlier.clone()
        };
        Ok(())
    }
}
