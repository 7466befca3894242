//! Toy's steps, in the order that `ir_backend` calls them.

use ir_backend::ir_builder::{Observer, PassError, Progress};
use ir_backend::ir_core::intrinsic::IntrinsicSet;
use ir_backend::ir_core::intrinsics::{
    Demote, DemoteIf, LoadBarycentric, LoadPushConstant, LoadSystemValue,
};
use ir_backend::ir_core::{Location, ResourceLayout, Shader, Stage};
use ir_backend::ir_exec::Model;
use ir_backend::ir_passes::io;
use ir_backend::ir_passes::target::{AccessShape, AluSet};
use ir_backend::{
    Assumptions, Backend, Compilation, CompileError, Component, DescriptorTable, Hardware,
    HardwareAddress, InstructionSet, IoTable, StageFacts, listed,
};

use crate::intrinsics::{
    LoadAttributeToy, LoadBufferToy, LoadHandleToy, LoadVaryingToy, SampleToy, StoreColorToy,
    StoreVertexToy, TOY, ToyOp,
};
use crate::layout::{POSITION_SLOT, RECORD_SLOTS, WORDS_IN_A_SLOT};
use crate::lower::lower_io;
use crate::model::ToyModel;
use crate::{Key, Layout, handles};

const SUBGROUP_SIZE: u32 = 32;

/// The backend.
#[derive(Clone, Copy, Debug)]
pub struct Toy;

impl Backend for Toy {
    type Key = Key;
    type Layout = Layout;
    // The steps fill in the layout as they go, and need to remember nothing else.
    type Plan = Layout;
    type Bound = ();

    const NAME: &'static str = "toy";
    const SETS: &'static [&'static IntrinsicSet] = &[&TOY];
    const HARDWARE: Hardware = {
        let mut hardware = Hardware::new("Toy");
        hardware.stages = &[Stage::Vertex, Stage::Fragment];
        hardware.subgroup_sizes = &[SUBGROUP_SIZE];
        hardware
    };

    fn assumptions(_: &Key) -> Assumptions {
        Assumptions::new(SUBGROUP_SIZE)
    }

    fn instruction_set(_: Stage, _: &Key) -> InstructionSet {
        let own = listed![
            LoadAttributeToy,
            StoreVertexToy,
            LoadVaryingToy,
            StoreColorToy,
            LoadHandleToy,
            LoadBufferToy,
            SampleToy,
        ];
        let shared = listed![
            LoadBarycentric,
            LoadSystemValue,
            LoadPushConstant,
            Demote,
            DemoteIf
        ];
        InstructionSet::new(AluSet::minimal(), own)
            .with_intrinsics(shared)
            .with_access_rule(|_| AccessShape::DWORD)
    }

    fn check_key(key: &Key) -> Result<(), PassError> {
        // The position takes one slot.
        PassError::check_limit("reserved slots", key.reserved_slots, RECORD_SLOTS - 1)
    }

    fn place_descriptors(
        resources: &ResourceLayout,
        _: &Key,
    ) -> Result<DescriptorTable, PassError> {
        handles::place_descriptors(resources)
    }

    fn lower_images(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
    ) -> Result<Progress, PassError> {
        handles::lower_images(shader, facts)
    }

    fn lower_descriptors(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
        _: &mut (),
    ) -> Result<Progress, PassError> {
        Ok(handles::lower_descriptors(shader, facts))
    }

    fn make_io_direct(
        shader: &mut Shader,
        _: &StageFacts,
        _: &Key,
        observer: &mut dyn Observer,
    ) -> Result<Progress, PassError> {
        // An address is part of the instruction, so none can be dynamic.
        let mut progress = observer.try_run("lower_indirect_io", shader, |shader| {
            io::lower_indirect_io(shader, |_| true)
        })?;
        // No instruction reads an output back.
        progress |= observer.try_run(
            "lower_io_to_temporaries",
            shader,
            io::lower_io_to_temporaries,
        )?;
        Ok(progress)
    }

    fn shape_io(
        shader: &mut Shader,
        _: &StageFacts,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        observer.try_run("lower_io_to_32_bits", shader, io::lower_io_to_32_bits)?;
        observer.try_run("lower_io_to_scalar", shader, io::lower_io_to_scalar)?;
        Ok(())
    }

    fn plan(
        _: &[Shader],
        _: Vec<()>,
        compilation: &Compilation<'_, Key>,
    ) -> Result<Layout, CompileError> {
        let first_varying_slot = POSITION_SLOT + 1 + compilation.key.reserved_slots;
        Ok(Layout {
            buffers: compilation.buffers.clone(),
            descriptors: compilation.descriptors.clone(),
            first_varying_slot,
            record_slots: first_varying_slot,
            ..Layout::default()
        })
    }

    fn lower(
        shader: &mut Shader,
        _: &StageFacts,
        layout: &mut Layout,
        _: &Compilation<'_, Key>,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        observer.try_run("lower_toy_io", shader, |shader| lower_io(shader, layout))?;
        Ok(())
    }

    fn record(shader: &mut Shader, _: &StageFacts, layout: &mut Layout) -> Result<(), PassError> {
        for inst in shader.all_insts() {
            match shader.intrinsic_of(inst) {
                Some(ToyOp::StoreVertexToy(store)) => {
                    let slot = store.word / WORDS_IN_A_SLOT;
                    layout.record_slots = layout.record_slots.max(slot + 1);
                }
                Some(ToyOp::StoreColorToy(store)) => {
                    layout.color_mask |= 1 << (store.word / WORDS_IN_A_SLOT);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn locate(layout: &Layout, used: Component) -> impl IntoIterator<Item = HardwareAddress> {
        let (space, prefix) = match used.slot {
            Location::Attribute(_) => ("attributes", "attribute "),
            Location::Color(_) => ("colours", "colour "),
            _ => ("the vertex's record", "record "),
        };
        let slot = layout.slot_of(used.slot);
        slot.map(|slot| HardwareAddress::slot(space, prefix, slot, used.component))
    }

    fn layout(layout: Layout, io: IoTable) -> Layout {
        Layout { io, ..layout }
    }

    fn model(layout: &Layout) -> impl Model + Clone + Send + Sync + 'static {
        ToyModel::new(layout.clone())
    }
}
