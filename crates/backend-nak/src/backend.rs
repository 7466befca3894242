//! The backend's steps, which `ir_backend` calls in order.

use ir_backend::{
    Assumptions, Backend, Compilation, CompileError, Compiled, Component, DescriptorTable,
    Hardware, HardwareAddress, InstructionSet, IoTable, Options, StageFacts, compile_alone,
};
use ir_builder::{Observer, Pass, PassError, Progress};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::{ResourceLayout, Shader, Stage};
use ir_passes::io::{Direction, vectorize_io};
use ir_passes::target::{lower_indirect_io, lower_io_to_32_bits};

use crate::descriptors::{self, BoundBanks};
use crate::hardware::{self, WARP_SIZE, instructions, limits};
use crate::layout::{Layout, RootTable, StageLayout, locate};
use crate::lower::{self, Context};
use crate::{Key, images, intrinsics, late};

/// This backend, for code that works with any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nak;

/// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
pub fn compile(
    stages: Vec<Shader>,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<Layout>, CompileError> {
    Nak::compile(stages, key, options, observer)
}

/// What the backend keeps between its steps.
#[derive(Debug)]
pub struct Plan {
    /// It gains each stage's part as that stage is lowered.
    layout: Layout,
    /// Whether a task shader launches the mesh shader.
    has_task: bool,
    /// The banks that each stage's descriptors need.
    bound: Vec<BoundBanks>,
}

impl Backend for Nak {
    type Key = Key;
    type Layout = Layout;
    type Plan = Plan;
    type Bound = BoundBanks;

    const NAME: &'static str = "nak";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::NAK];
    const PASSES: &'static [Pass] = &[Pass::new(
        "lower_for_nak",
        "Compiles one stage on its own for NVIDIA GPUs; takes the fields of the key",
        compile_alone::<Self>,
    )];
    const HARDWARE: Hardware = hardware::HARDWARE;

    #[cfg(feature = "model")]
    fn model(layout: &Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static {
        crate::model::NakModel::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }

    fn instruction_set(stage: Stage, key: &Key) -> InstructionSet {
        instructions::instruction_set(stage, key)
    }

    fn check_key(key: &Key) -> Result<(), PassError> {
        limits::check_key(key)
    }

    fn place_descriptors(
        resources: &ResourceLayout,
        _: &Key,
    ) -> Result<DescriptorTable, PassError> {
        descriptors::place(resources)
    }

    fn lower_images(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
    ) -> Result<Progress, PassError> {
        limits::check_features(shader)?;
        images::lower(shader, facts)
    }

    fn lower_descriptors(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
        bound: &mut BoundBanks,
    ) -> Result<Progress, PassError> {
        descriptors::lower(shader, facts, key, bound)
    }

    fn make_io_direct(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
        observer: &mut dyn Observer,
    ) -> Result<Progress, PassError> {
        // `ipa_nv` and `fs_out_nv` take only a constant address. The other stages' accesses add an
        // offset at run time.
        let is_fragment = facts.stage == Stage::Fragment;
        observer.try_run("lower_indirect_io", shader, |shader| {
            lower_indirect_io(shader, |_| is_fragment)
        })
    }

    fn shape_io(
        shader: &mut Shader,
        facts: &StageFacts,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        // Every attribute is a dword.
        observer.try_run("lower_io_to_32_bits", shader, lower_io_to_32_bits)?;
        // A fragment shader moves one dword at a time, so wider accesses would gain it nothing.
        if facts.stage != Stage::Fragment {
            observer.try_run("vectorize_io", shader, vectorize_io)?;
        }
        Ok(())
    }

    fn plan(
        _: &[Shader],
        bound: Vec<BoundBanks>,
        compilation: &Compilation<'_, Key>,
    ) -> Result<Plan, CompileError> {
        let key = compilation.key;
        let compiles_task = compilation
            .facts
            .iter()
            .any(|facts| facts.stage == Stage::Task);
        let layout = Layout {
            subgroup_size: WARP_SIZE,
            io: IoTable::default(),
            buffers: compilation.buffers.clone(),
            descriptors: compilation.descriptors.clone(),
            stages: Vec::new(),
            sm: key.sm,
            root_table: RootTable::STANDARD,
        };
        Ok(Plan {
            layout,
            has_task: key.task_shader || compiles_task,
            bound,
        })
    }

    fn lower(
        shader: &mut Shader,
        facts: &StageFacts,
        plan: &mut Plan,
        compilation: &Compilation<'_, Key>,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        let context = Context {
            facts,
            root: plan.layout.root_table,
            sm: compilation.key.sm,
            has_task: plan.has_task,
        };
        let outputs = context.addresses(Direction::Output);
        let mut stage = StageLayout::before_lowering(shader, facts, outputs)?;
        observer.try_run("lower_nak_io", shader, |shader| {
            lower::lower_io(shader, &context, &mut stage)?;
            Ok(Progress::Changed)
        })?;
        let bound = std::mem::take(&mut plan.bound[facts.position]);
        stage.banks = bound.buffers;
        stage.set_banks = bound.sets;
        plan.layout.stages.push(stage);
        // The limit was checked before, but a mesh's viewports and cull flags have been added since.
        PassError::check_limit(
            "bytes of shared memory",
            shader.storage.shared_bytes,
            limits::LIMITS.shared_bytes,
        )
    }

    fn lower_late(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
    ) -> Result<Progress, PassError> {
        Ok(late::lower(shader, facts.stage, key))
    }

    fn record(shader: &mut Shader, facts: &StageFacts, plan: &mut Plan) -> Result<(), PassError> {
        plan.layout.stages[facts.position].record_use(shader)
    }

    fn locate(plan: &Plan, component: Component) -> impl IntoIterator<Item = HardwareAddress> {
        locate(plan.layout.sm, component)
    }

    fn layout(plan: Plan, io: IoTable) -> Layout {
        Layout { io, ..plan.layout }
    }
}
