//! The backend's steps, which `ir_backend` calls in order.

use ir_backend::lowering::system_values_to_inputs;
use ir_backend::{
    Assumptions, Backend, Compilation, CompileError, Compiled, Component, DescriptorTable,
    Hardware, HardwareAddress, InstructionSet, IoTable, Options, Resources, StageFacts,
    compile_alone,
};
use ir_builder::{Observer, Pass, PassError, Progress};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::intrinsics::Interpolation;
use ir_core::{IoAccess, IoForm, ResourceLayout, Shader, Stage};
use ir_passes::io::{pack_clip_cull, vectorize_io};
use ir_passes::target;

use crate::descriptors::Bound;
use crate::hardware::{self, ENTRY_UNIT_BYTES, features, instructions, limits};
use crate::layout::Layout;
use crate::layout::plan::{StageIo, assign_slots};
use crate::{Key, descriptors, intrinsics, lower};

/// This backend, for code that works with any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Brw;

/// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
pub fn compile(
    stages: Vec<Shader>,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<Layout>, CompileError> {
    Brw::compile(stages, key, options, observer)
}

/// What the backend keeps between its steps.
#[derive(Debug)]
pub struct Plan {
    layout: Layout,
    /// What each stage read and wrote before it was lowered.
    stage_io: Vec<StageIo>,
}

impl Backend for Brw {
    type Key = Key;
    type Layout = Layout;
    type Plan = Plan;
    type Bound = Bound;

    const NAME: &'static str = "brw";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::BRW];
    const PASSES: &'static [Pass] = &[Pass::new(
        "lower_for_brw",
        "Compiles one stage on its own for Intel GPUs; takes the fields of the key",
        compile_alone::<Self>,
    )];
    const HARDWARE: Hardware = hardware::HARDWARE;

    #[cfg(feature = "model")]
    fn model(layout: &Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static {
        crate::model::BrwModel::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }

    fn instruction_set(stage: Stage, key: &Key) -> InstructionSet {
        instructions::instruction_set(stage, key.chip)
    }

    fn check_key(key: &Key) -> Result<(), PassError> {
        let views = u32::BITS - key.view_mask.leading_zeros();
        PassError::check_limit("views", views, limits::VIEWS)
    }

    fn place_descriptors(
        resources: &ResourceLayout,
        _: &Key,
    ) -> Result<DescriptorTable, PassError> {
        descriptors::place_surfaces(resources)
    }

    fn lower_images(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
    ) -> Result<Progress, PassError> {
        features::check(shader, facts.stage, key)?;
        lower::lower_images(shader, facts, key)
    }

    fn lower_descriptors(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
        bound: &mut Bound,
    ) -> Result<Progress, PassError> {
        descriptors::lower(shader, facts, key, bound)
    }

    fn make_io_direct(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
        observer: &mut dyn Observer,
    ) -> Result<Progress, PassError> {
        let is_fragment = facts.stage == Stage::Fragment;
        let mut progress = Progress::Unchanged;
        if is_fragment {
            progress |= observer.run("system_values_to_inputs", shader, |shader| {
                system_values_to_inputs(shader, &[], Interpolation::Perspective)
            });
        }
        // The slots of an array of varyings lie in a row, and a URB message can add an offset. A
        // fragment's inputs are in registers, which an instruction names by a constant.
        let needs_constant = |access: &IoAccess| is_fragment || !access.io.location.is_varying();
        progress |= observer.try_run("lower_indirect_io", shader, |shader| {
            target::lower_indirect_io(shader, needs_constant)
        })?;
        Ok(progress)
    }

    fn shape_io(
        shader: &mut Shader,
        facts: &StageFacts,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        let input_clips = Some(facts.input_distances.clip);
        observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
        observer.try_run("pack_clip_cull", shader, |shader| {
            pack_clip_cull(shader, input_clips)
        })?;
        // In these stages each store is a message. The others gather theirs.
        if matches!(facts.stage, Stage::TessControl | Stage::Mesh) {
            observer.try_run("vectorize_io", shader, vectorize_io)?;
        }
        Ok(())
    }

    fn plan(
        stages: &[Shader],
        bound: Vec<Bound>,
        compilation: &Compilation<'_, Key>,
    ) -> Result<Plan, CompileError> {
        let mut stage_io = Vec::new();
        for (shader, facts) in stages.iter().zip(compilation.facts) {
            stage_io.push(StageIo::of(shader, facts).map_err(|error| facts.blame(error))?);
        }
        let Compilation { key, options, .. } = *compilation;
        let multiview = lower::plan_views(stages, key, options);
        let mut layouts = assign_slots(&mut stage_io, multiview, key, options);
        for (layout, bound) in layouts.iter_mut().zip(bound) {
            layout.tables = bound.tables;
            layout.push.images = bound.images;
        }
        let layout = Layout {
            chip: key.chip,
            multiview,
            subgroup_size: key.subgroup_size,
            io: IoTable::default(),
            buffers: compilation.buffers.clone(),
            descriptors: compilation.descriptors.clone(),
            stages: layouts,
        };
        Ok(Plan { layout, stage_io })
    }

    fn lower(
        shader: &mut Shader,
        facts: &StageFacts,
        plan: &mut Plan,
        compilation: &Compilation<'_, Key>,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        let key = compilation.key;
        let multiview = plan.layout.multiview;
        let remapped = &plan.stage_io[facts.position].remapped;
        let stage = &mut plan.layout.stages[facts.position];
        observer.try_run("lower_brw_io", shader, |shader| {
            lower::lower_views(shader, stage, multiview);
            lower::lower_io(shader, stage, remapped, key)?;
            shader.io_form = IoForm::Driver;
            lower::lower_uniforms(shader, stage, key)?;
            Ok(Progress::Changed)
        })?;
        let bytes = stage.entry_bytes();
        PassError::check_limit(
            "bytes in a URB entry",
            bytes,
            limits::entry_bytes(stage.stage),
        )?;
        stage.entry_size = bytes.div_ceil(ENTRY_UNIT_BYTES);
        Ok(())
    }

    fn lower_late(shader: &mut Shader, facts: &StageFacts, _: &Key) -> Result<Progress, PassError> {
        Ok(lower::lower_late(shader, facts))
    }

    fn record(shader: &mut Shader, facts: &StageFacts, plan: &mut Plan) -> Result<(), PassError> {
        let stage = &mut plan.layout.stages[facts.position];
        stage.resources = Resources::of(shader);
        if let Some(fragment) = &mut stage.fragment {
            fragment.reads_config = shader
                .all_insts()
                .any(|inst| shader.is::<intrinsics::LoadFsConfigIntel>(inst));
        }
        Ok(())
    }

    fn locate(plan: &Plan, component: Component) -> impl IntoIterator<Item = HardwareAddress> {
        let stages = &plan.layout.stages;
        let position = stages
            .iter()
            .position(|layout| layout.stage == component.stage)?;
        stages[position].locate(&plan.stage_io[position], component)
    }

    fn layout(plan: Plan, io: IoTable) -> Layout {
        Layout { io, ..plan.layout }
    }
}
