//! The order of the passes.

use ir_builder::{Observer, PassError, Progress};
use ir_core::{IoAccess, IoForm, Shader, Stage};
use ir_passes::io::{pack_clip_cull, vectorize_io};
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};
use linker::backend::author::{StageFacts, finish, normalize, prepare};
use linker::backend::support::slot::is_varying;
use linker::backend::{BufferTable, CompileError, Compiled, IoTable, Options, Resources};

use crate::hardware::{HARDWARE, instructions, limits};
use crate::layout::plan::{self, Survey};
use crate::layout::{Layout, StageLayout};
use crate::{Key, lower};

const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::VERTEX_INDEX
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::LOCAL_INDEX)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

const SUBGROUPS: SubgroupLowering = SubgroupLowering::ELECT
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST)
    .with(SubgroupLowering::MASKS);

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
        let is_built_in = |it: &IoAccess| !is_varying(it.io.location);
        let shaped = observer.try_run("lower_indirect_io", shader, |s| {
            target::lower_indirect_io(s, is_built_in)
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
    // A map depends on both stages of an interface, so all are shaped before any is lowered.
    let surveys = prepared.each(&mut stages, |shader, facts| {
        shape_io(shader, facts, observer)
    })?;
    let mut layout = Layout {
        subgroup_size: key.subgroup_size,
        io: IoTable::default(),
        buffers: prepared.buffers().clone(),
        stages: plan::assign_slots(&surveys, key, options),
    };
    prepared.each(&mut stages, |shader, facts| {
        let own = &mut layout.stages[facts.position];
        lower_stage(shader, own, &layout.buffers, key, options, observer)
    })?;
    layout.io = prepared.io_table(|component| layout.locate(&surveys, component));
    Ok(prepared.complete(stages, layout))
}

/// Leaves I/O semantic, but in the dwords and slots that the hardware has.
fn shape_io(
    shader: &mut Shader,
    facts: &StageFacts,
    observer: &mut dyn Observer,
) -> Result<Survey, PassError> {
    let clips = Some(facts.input_distances.clip);
    observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
    observer.try_run("pack_clip_cull", shader, |s| pack_clip_cull(s, clips))?;
    if matches!(facts.stage, Stage::TessControl | Stage::Mesh) {
        observer.try_run("vectorize_io", shader, vectorize_io)?;
    }
    Survey::of(shader, facts)
}

fn lower_stage(
    shader: &mut Shader,
    layout: &mut StageLayout,
    buffers: &BufferTable,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    observer.try_run("lower_brw_io", shader, |shader| {
        lower::lower_io(shader, layout, key)?;
        shader.io_form = IoForm::Driver;
        buffers.lower(shader);
        lower::lower_uniforms(shader, &mut layout.push, key);
        Ok(Progress::Changed)
    })?;
    let (bytes, most) = (layout.entry_bytes(), limits::entry_bytes(layout.stage));
    PassError::check_limit("bytes in a URB entry", bytes, most)?;
    layout.entry_size = bytes.div_ceil(64);
    finish(shader, &instructions::instruction_set(), options, observer)?;
    layout.resources = Resources::of(shader);
    Ok(())
}
