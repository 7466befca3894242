//! The order of the passes.

use ir_builder::{Observer, PassError, Progress};
use ir_core::{IoForm, Shader, Stage};
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};
use linker::backend::author::{StageFacts, finish, normalize, prepare, refuse_key};
use linker::backend::{BufferTable, CompileError, Compiled, Options};

use crate::Key;
use crate::hardware::{HARDWARE, WARP, instructions, limits};
use crate::layout::{Layout, RootTable, StageLayout, locate};
use crate::lower::{self, Context};

const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::INSTANCE_INDEX
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::LOCAL_INDEX)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

const SUBGROUPS: SubgroupLowering = SubgroupLowering::ELECT
    .with(SubgroupLowering::FIRST_INVOCATION)
    .with(SubgroupLowering::READ_FIRST)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::QUAD)
    .with(SubgroupLowering::REDUCE);

/// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
#[tracing::instrument(level = "debug", skip_all)]
pub fn compile(
    mut stages: Vec<Shader>,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<Layout>, CompileError> {
    limits::check_key(key).map_err(refuse_key)?;
    let mut prepared = prepare(
        &mut stages,
        &HARDWARE,
        &key.assumptions(),
        options,
        observer,
    )?;
    prepared.survey(&mut stages, |shader, facts| {
        let is_fragment = facts.stage == Stage::Fragment;
        let shaped = observer.try_run("lower_indirect_io", shader, |s| {
            target::lower_indirect_io(s, |_| is_fragment)
        })?;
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
    let has_task = key.task_shader || prepared.facts().iter().any(|it| it.stage == Stage::Task);
    let layouts = prepared.each(&mut stages, |shader, facts| {
        let context = Context::new(facts, key.sm, has_task);
        lower_stage(
            shader,
            facts,
            &context,
            prepared.buffers(),
            options,
            observer,
        )
    })?;
    let layout = Layout {
        subgroup_size: WARP,
        io: prepared.io_table(|component| locate(key.sm, component)),
        buffers: prepared.buffers().clone(),
        stages: layouts,
        sm: key.sm,
        root_table: RootTable::STANDARD,
    };
    Ok(prepared.complete(stages, layout))
}

fn lower_stage(
    shader: &mut Shader,
    facts: &StageFacts,
    context: &Context,
    buffers: &BufferTable,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<StageLayout, PassError> {
    observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
    if facts.stage != Stage::Fragment {
        observer.try_run("vectorize_io", shader, ir_passes::io::vectorize_io)?;
    }
    let mut layout = StageLayout::plan(shader, facts, context.outputs)?;
    observer.try_run("lower_nak_io", shader, |shader| {
        lower::lower_io(shader, context, &mut layout)?;
        shader.io_form = IoForm::Driver;
        buffers.lower(shader);
        layout.banks = lower::lower_constants(shader, context, buffers);
        Ok(Progress::Changed)
    })?;
    // A mesh's viewports and cull flags may have taken more.
    let shared = shader.storage.shared_bytes;
    PassError::check_limit(
        "bytes of shared memory",
        shared,
        limits::LIMITS.shared_bytes,
    )?;
    finish(shader, &instructions::instruction_set(), options, observer)?;
    layout.record_use(shader)?;
    Ok(layout)
}
