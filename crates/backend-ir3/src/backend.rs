//! The backend's steps, which `ir_backend` calls in order.

use ir_backend::{
    Assumptions, Backend, Compilation, CompileError, Compiled, Component, DescriptorTable,
    Hardware, HardwareAddress, InstructionSet, IoTable, Options, Resources, StageFacts,
    compile_alone,
};
use ir_builder::{Observer, Pass, PassError, Progress};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::{IoAccess, ResourceLayout, Shader, Stage};
use ir_passes::io::{lower_io_to_scalar, pack_clip_cull};
use ir_passes::target::lower_indirect_io;

use crate::hardware::{self, features, instructions, limits};
use crate::layout::{Layout, StageLayout, Vpc, descriptors};
use crate::lower::constants::budget::{self, Budget};
use crate::lower::resources::image_offsets::{lower_image_offsets, lower_image_strides};
use crate::lower::resources::{self, Bound};
use crate::lower::{self, Consumer, Context};
use crate::{Key, intrinsics};

/// This backend, for code that works with any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ir3;

/// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
pub fn compile(
    stages: Vec<Shader>,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<Layout>, CompileError> {
    Ir3::compile(stages, key, options, observer)
}

/// What the backend keeps between its steps.
#[derive(Debug)]
pub struct Plan {
    /// It gains each stage's part as that stage is lowered.
    layout: Layout,
    /// What reads the outputs of each stage.
    consumers: Vec<Consumer>,
    /// What each stage's descriptors need besides the sets.
    bound: Vec<Bound>,
    budget: Budget,
}

impl Backend for Ir3 {
    type Key = Key;
    type Layout = Layout;
    type Plan = Plan;
    type Bound = Bound;

    const NAME: &'static str = "ir3";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::IR3];
    const PASSES: &'static [Pass] = &[
        Pass::new(
            "lower_for_ir3",
            "Compiles one stage on its own for Adreno GPUs; takes the fields of the key",
            compile_alone::<Self>,
        ),
        Pass::new(
            "lower_image_offsets_ir3",
            "Gives each access to a storage image its byte offset, from `load_image_stride_ir3`",
            |shader, _| Ok(Progress::from(!lower_image_offsets(shader)?.is_empty())),
        ),
        Pass::new(
            "lower_image_strides_ir3",
            "Reads image strides from the constant file, from the vec4 `first` on",
            |shader, args| {
                let first = args.optional("first")?.unwrap_or(0);
                Ok(lower_image_strides(shader, first))
            },
        ),
    ];
    const HARDWARE: Hardware = hardware::HARDWARE;

    #[cfg(feature = "model")]
    fn model(layout: &Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static {
        crate::model::Ir3Model::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }

    fn instruction_set(stage: Stage, key: &Key) -> InstructionSet {
        instructions::instruction_set(stage, key)
    }

    fn check_key(key: &Key) -> Result<(), PassError> {
        PassError::check_limit("views", lower::view_count(key.view_mask), limits::VIEWS)
    }

    fn place_descriptors(
        resources: &ResourceLayout,
        key: &Key,
    ) -> Result<DescriptorTable, PassError> {
        descriptors::place(resources, key.storage_descriptors)
    }

    fn lower_images(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
    ) -> Result<Progress, PassError> {
        resources::lower_images(shader, facts, key)
    }

    fn lower_descriptors(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
        bound: &mut Bound,
    ) -> Result<Progress, PassError> {
        resources::lower_descriptors(shader, facts, key, bound)
    }

    fn make_io_direct(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
        observer: &mut dyn Observer,
    ) -> Result<Progress, PassError> {
        features::check(shader, facts.stage, key)?;
        // A register or a dword of the varying store is named by a constant. The other stages keep
        // their varyings in memory, but not their built-ins as arrays: the distances are yet to be
        // packed, and which levels exist depends on the domain.
        let uses_registers = matches!(facts.stage, Stage::Vertex | Stage::Fragment);
        let needs_branches = |access: &IoAccess| uses_registers || !access.io.location.is_varying();
        let mut progress = observer.try_run("lower_indirect_io", shader, |shader| {
            lower_indirect_io(shader, needs_branches)
        })?;
        // What these build needs the lowering of system values and subgroups, which comes next.
        progress |= observer.try_run("lower_lacking_operations", shader, |shader| {
            lower::lower_lacking_operations(shader, facts, key)
        })?;
        if uses_registers {
            // Only the components that are used take registers or room in the varying store.
            progress |= observer.try_run("lower_io_to_scalar", shader, lower_io_to_scalar)?;
        }
        Ok(progress)
    }

    fn shape_io(
        shader: &mut Shader,
        facts: &StageFacts,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        // The hardware has eight distances in two slots, whether they clip or cull.
        let clips = Some(facts.input_distances.clip);
        observer.try_run("pack_clip_cull", shader, |shader| {
            pack_clip_cull(shader, clips)
        })?;
        Ok(())
    }

    fn plan(
        stages: &[Shader],
        bound: Vec<Bound>,
        compilation: &Compilation<'_, Key>,
    ) -> Result<Plan, CompileError> {
        let consumer_of = |facts| Consumer::of(facts, stages, compilation);
        let key = compilation.key;
        let layout = Layout {
            subgroup_size: key.subgroup_size,
            io: IoTable::default(),
            buffers: compilation.buffers.clone(),
            descriptors: compilation.descriptors.clone(),
            dynamic_buffers: descriptors::dynamic_buffers(
                compilation.descriptors,
                key.storage_descriptors,
            ),
            storage_descriptors: key.storage_descriptors,
            clock_address: key.clock_address,
            view_mask: key.view_mask,
            sample_shading: key.sample_shading,
            stages: Vec::new(),
            a650: key.a650,
            vpc: None,
        };
        Ok(Plan {
            layout,
            consumers: compilation.facts.iter().map(consumer_of).collect(),
            bound,
            budget: Budget::of(compilation),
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
            key: compilation.key,
            facts,
            consumer: plan.consumers[facts.position],
            bound: &plan.bound[facts.position],
            budget: plan.budget,
        };
        let mut stage = StageLayout::new(facts.stage, facts.subgroup_size);
        observer.try_run("lower_ir3_io", shader, |shader| {
            lower::lower_io(shader, &context, &mut stage)?;
            Ok(Progress::Changed)
        })?;
        plan.layout.stages.push(stage);
        Ok(())
    }

    fn lower_late(shader: &mut Shader, _: &StageFacts, key: &Key) -> Result<Progress, PassError> {
        Ok(lower::late::lower(shader, key))
    }

    fn record(shader: &mut Shader, facts: &StageFacts, plan: &mut Plan) -> Result<(), PassError> {
        plan.layout.stages[facts.position].resources = Resources::of(shader);
        Ok(())
    }

    /// The varying store depends on the fragment shader's inputs and on the registers of the stage
    /// before it.
    fn connect(plan: &mut Plan, _: &Compilation<'_, Key>) -> Result<(), CompileError> {
        let layout = &mut plan.layout;
        budget::check_pipeline(&layout.stages, plan.budget)?;
        let producer = layout
            .stages
            .iter()
            .position(|stage| stage.outputs.is_some());
        let fragment = layout.stage(Stage::Fragment);
        if producer.is_none() && fragment.is_none() {
            return Ok(());
        }
        // With no producer, the fragment shader is the only stage.
        let blamed = producer.unwrap_or(0);
        let vpc = Vpc::link(producer.map(|position| &layout.stages[position]), fragment)
            .map_err(|error| CompileError::in_stage(blamed, error))?;
        layout.vpc = Some(vpc);
        Ok(())
    }

    fn locate(plan: &Plan, component: Component) -> impl IntoIterator<Item = HardwareAddress> {
        plan.layout.locate(component)
    }

    fn layout(plan: Plan, io: IoTable) -> Layout {
        Layout { io, ..plan.layout }
    }
}
