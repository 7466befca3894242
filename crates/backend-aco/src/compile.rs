//! The order of the passes.

use ir_builder::{Observer, PassError, Progress};
use ir_core::intrinsics::Interpolation;
use ir_core::{BuiltIn, IoAccess, IoForm, Shader, Stage};
use ir_passes::io::{pack_clip_cull, vectorize_io};
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};
use linker::backend::author::{StageFacts, finish, normalize, prepare, refuse_key};
use linker::backend::support::slot::is_varying;
use linker::backend::support::system_values_to_inputs;
use linker::backend::{CompileError, Compiled, Options};

use crate::hardware::{HARDWARE, instructions, limits};
use crate::intrinsics::ExportAmd;
use crate::layout::{Export, Layout};
use crate::{Key, lower};

const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::VERTEX_INDEX
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::SUBGROUP_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

const SUBGROUPS: SubgroupLowering = SubgroupLowering::MASKS
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::VOTE_INT_EQUAL)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST);

/// The system values that take a fragment input, besides the point coordinate.
const FLAT_VALUES: [BuiltIn; 3] = [
    BuiltIn::PRIMITIVE_ID,
    BuiltIn::VIEWPORT_INDEX,
    BuiltIn::LAYER,
];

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
        let shaped = make_io_direct(shader, facts.stage, observer)?;
        // A mesh's invocations know only their index, and the others only their id.
        let local = match facts.stage {
            Stage::Mesh => SystemValueLowering::LOCAL_ID,
            _ => SystemValueLowering::LOCAL_INDEX,
        };
        normalize(
            shader,
            facts,
            shaped,
            SYSTEM_VALUES | local,
            SUBGROUPS,
            options,
            observer,
        )
    })?;
    // The layout depends on both stages of an interface, so all are shaped before any is lowered.
    prepared.each(&mut stages, |shader, facts| {
        shape_io(shader, facts, observer)
    })?;
    let mut layout = Layout::plan(&stages, &prepared, key, options)?;
    prepared.each(&mut stages, |shader, facts| {
        lower_stage(shader, &mut layout, facts.position, options, observer)
    })?;
    layout.io = prepared.io_table(|component| layout.locate(component));
    Ok(prepared.complete(stages, layout))
}

fn make_io_direct(
    shader: &mut Shader,
    stage: Stage,
    observer: &mut dyn Observer,
) -> Result<Progress, PassError> {
    let needs_branches = |access: &IoAccess| {
        let is_memory = match stage {
            Stage::TessEval => !access.kind.is_output(),
            _ => stage.shares_outputs(),
        };
        !is_memory || !is_varying(access.io.location)
    };
    let mut progress = observer.try_run("lower_indirect_io", shader, |s| {
        target::lower_indirect_io(s, needs_branches)
    })?;
    if stage == Stage::Fragment {
        progress |= observer.run("system_values_to_inputs", shader, |s| {
            system_values_to_inputs(s, &FLAT_VALUES, Interpolation::Linear)
        });
    }
    Ok(progress)
}

/// Leaves I/O semantic, but in the dwords and slots that the hardware has.
fn shape_io(
    shader: &mut Shader,
    facts: &StageFacts,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let clips = Some(facts.input_distances.clip);
    observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
    observer.try_run("pack_clip_cull", shader, |s| pack_clip_cull(s, clips))?;
    if facts.stage != Stage::Fragment {
        observer.try_run("vectorize_io", shader, vectorize_io)?;
    }
    Ok(())
}

fn lower_stage(
    shader: &mut Shader,
    layout: &mut Layout,
    position: usize,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let mut arguments = Vec::new();
    observer.try_run("lower_aco_io", shader, |shader| {
        arguments = lower::lower_io(shader, layout, &layout.stages[position])?;
        layout.buffers.lower(shader);
        shader.io_form = IoForm::Driver;
        Ok(Progress::Changed)
    })?;
    finish(shader, &instructions::instruction_set(), options, observer)?;
    let stage = &mut layout.stages[position];
    stage.arguments = lower::drop_unused_arguments(shader, &arguments);
    let exports = shader.all_insts().filter_map(|inst| shader.intrinsic(inst));
    let indices = |ExportAmd {
                       target,
                       channels,
                       flags,
                       ..
                   }| Export {
        target,
        channels,
        flags,
    };
    stage.exports = exports.map(indices).collect();
    if let (Stage::Fragment, Some(fragment)) = (stage.stage, &mut layout.fragment) {
        fragment.enable(&stage.arguments);
    }
    Ok(())
}
