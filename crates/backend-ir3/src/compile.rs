//! The order of the passes.

use ir_builder::{Observer, PassError, Progress};
use ir_core::{IoAccess, Shader, Stage};
use ir_passes::io::{lower_io_to_scalar, pack_clip_cull};
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};
use linker::backend::author::{StageFacts, finish, normalize, prepare};
use linker::backend::support::slot::is_varying;
use linker::backend::{BufferTable, CompileError, Compiled, IoTable, Options, Resources};

use crate::Key;
use crate::hardware::{HARDWARE, instructions, limits};
use crate::layout::{Layout, StageLayout, Vpc};
use crate::lower::{self, Context};

const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::HELPER
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::LOCAL_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::FRAGMENT_DENSITY)
    .with(SystemValueLowering::DEVICE_INDEX);

const SUBGROUPS: SubgroupLowering = SubgroupLowering::MASKS
    .with(SubgroupLowering::VOTE_INT_EQUAL)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::SHUFFLE)
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST);

/// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
#[tracing::instrument(level = "debug", skip_all)]
pub fn compile(
    mut stages: Vec<Shader>,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<Layout>, CompileError> {
    let mut prepared = prepare(
        &mut stages,
        &HARDWARE,
        &key.assumptions(),
        options,
        observer,
    )?;
    prepared.survey(&mut stages, |shader, facts| {
        limits::check_features(shader)?;
        let shaped = shape_io(shader, facts, observer)?;
        normalize(
            shader,
            facts,
            shaped,
            SYSTEM_VALUES,
            SUBGROUPS,
            options,
            observer,
        )
    })?;
    let context = |facts| Context::new(&stages, facts, key, options);
    let contexts: Vec<_> = prepared.facts().iter().map(context).collect();
    let layouts = prepared.each(&mut stages, |shader, facts| {
        lower_stage(
            shader,
            &contexts[facts.position],
            prepared.buffers(),
            options,
            observer,
        )
    })?;
    let mut layout = Layout {
        subgroup_size: key.subgroup_size,
        io: IoTable::default(),
        buffers: prepared.buffers().clone(),
        stages: layouts,
        a650: key.a650,
        vpc: None,
    };
    let producer = layout.stages.iter().position(|it| it.outputs.is_some());
    let fragment = layout.stage(Stage::Fragment);
    if producer.is_some() || fragment.is_some() {
        let vpc = Vpc::link(producer.map(|at| &layout.stages[at]), fragment);
        layout.vpc = Some(vpc.map_err(|it| prepared.facts()[producer.unwrap_or(0)].blame(it))?);
    }
    layout.io = prepared.io_table(|component| layout.locate(component));
    Ok(prepared.complete(stages, layout))
}

fn shape_io(
    shader: &mut Shader,
    facts: &StageFacts,
    observer: &mut dyn Observer,
) -> Result<Progress, PassError> {
    // Only memory has dynamic addresses, and distances are packed one by one.
    let uses_registers = matches!(facts.stage, Stage::Vertex | Stage::Fragment);
    let needs_branches = |it: &IoAccess| uses_registers || !is_varying(it.io.location);
    let mut progress = observer.try_run("lower_indirect_io", shader, |s| {
        target::lower_indirect_io(s, needs_branches)
    })?;
    if uses_registers {
        // Only the components that are used take registers or room in the varying store.
        progress |= observer.try_run("lower_io_to_scalar", shader, lower_io_to_scalar)?;
    }
    Ok(progress)
}

fn lower_stage(
    shader: &mut Shader,
    context: &Context<'_>,
    buffers: &BufferTable,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<StageLayout, PassError> {
    let (mut layout, clips) = (
        StageLayout::new(context.stage),
        context.facts.input_distances.clip,
    );
    observer.try_run("pack_clip_cull", shader, |s| pack_clip_cull(s, Some(clips)))?;
    observer.try_run("lower_ir3_io", shader, |shader| {
        buffers.lower(shader);
        lower::lower_io(shader, context, &mut layout)?;
        Ok(Progress::Changed)
    })?;
    finish(shader, &instructions::instruction_set(), options, observer)?;
    layout.resources = Resources::of(shader);
    Ok(layout)
}
