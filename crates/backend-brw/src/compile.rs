//! The order of the passes.

use ir_builder::{Observer, PassError, Progress};
use ir_core::{IoForm, Location, Shader, Stage};
use ir_passes::io::{self, Direction, Interface, IoUsage};
use ir_passes::opt;
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};
use linker::PackingRules;
use linker::backend::{
    BufferTable, CompileError, Compiled, Hardware, IoTable, Options, finish, in_stage, prepare,
    shades_samples,
};

use crate::hardware::{instructions, limits};
use crate::layout::{Layout, StageLayout, plan};
use crate::{Key, lower};

const HARDWARE: Hardware = {
    use Stage::*;
    // The shader picks barycentrics for each dword, but flat is one bit for a whole slot.
    let mut packing = PackingRules::VULKAN;
    packing.mix_interpolation = true;
    packing.mix_sampling = true;
    packing.mix_types = true;
    packing.separate_patch_locations = true;
    packing.vectorize = true;
    let stages = &[Vertex, TessControl, TessEval, Geometry, Task, Mesh, Fragment, Compute];
    Hardware::new("Intel GPUs", stages, packing)
};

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
    limits::check_subgroup_size(key.subgroup_size).map_err(in_stage(0))?;
    let prepared = prepare(&mut stages, &HARDWARE, options, observer)?;
    let buffers = BufferTable::of(&stages).map_err(in_stage(0))?;

    // A map depends on both stages of an interface, so all are surveyed before any is lowered.
    let (mut io, mut surveys) = (IoTable::default(), Vec::<plan::Survey>::new());
    for (at, (shader, declared)) in stages.iter_mut().zip(&prepared.declared).enumerate() {
        let clips = surveys.last().map(|before| before.output_distances.0);
        let survey = normalize(shader, declared, clips, &mut io, key, options, observer);
        surveys.push(survey.map_err(in_stage(at))?);
    }
    let mut layouts = plan::assign_slots(&stages, &surveys, key, options);
    for (at, (shader, layout)) in stages.iter_mut().zip(&mut layouts).enumerate() {
        lower_stage(shader, layout, &buffers, key, options, observer).map_err(in_stage(at))?;
        plan::fill_addresses(&mut io, &surveys[at], layout);
    }
    prepared.report.iter().for_each(|report| io.name_from(report));
    let layout = Layout { subgroup_size: key.subgroup_size, io, buffers, stages: layouts };
    Ok(Compiled::new(stages, layout, prepared.report))
}

/// Leaves I/O semantic, but in the dwords and slots that the hardware has.
fn normalize(
    shader: &mut Shader,
    declared: &Interface,
    producer_clips: Option<u32>,
    table: &mut IoTable,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<plan::Survey, PassError> {
    let (stage, linked) = (shader.entry_points[0].stage, Interface::of(shader)?);
    let input_clips = producer_clips
        .or(key.input_clip_distances.map(u32::from))
        .unwrap_or(linked.distance_counts(Direction::Input).0);
    let (clips, culls) = linked.distance_counts(Direction::Output);
    PassError::check_limit("clip and cull distances", clips + culls, limits::DISTANCES)?;
    let per_sample = shades_samples(shader, declared);

    observer.try_run("lower_indirect_io", shader, |shader| {
        target::lower_indirect_io(shader, |it| {
            !matches!(it.io.location, Location::Generic(_) | Location::Patch(_))
        })
    })?;
    table.add(shader, declared, |_, _| String::new())?;
    observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
    observer.try_run("pack_clip_cull", shader, |s| io::pack_clip_cull(s, Some(input_clips)))?;
    observer.try_run("lower_discard_to_demote", shader, target::lower_discard_to_demote)?;
    observer.try_run("lower_system_values", shader, |s| {
        target::lower_system_values(s, SYSTEM_VALUES)
    })?;
    observer.try_run("lower_subgroups", shader, |s| {
        target::lower_subgroups(s, key.subgroup_size, SUBGROUPS)
    })?;
    opt::clean_up(shader, &options.optimizer(), observer);
    if matches!(stage, Stage::TessControl | Stage::Mesh) {
        observer.try_run("vectorize_io", shader, io::vectorize_io)?;
    }
    let usage = IoUsage::of(shader)?;
    limits::check(shader, &usage)?;
    Ok(plan::Survey::new(shader, usage, input_clips, (clips, culls), per_sample))
}

fn lower_stage(
    shader: &mut Shader,
    layout: &mut StageLayout,
    buffers: &BufferTable,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    layout.feedback = plan::captures(shader, &layout.outputs)?;
    observer.try_run("lower_brw_io", shader, |shader| {
        lower::lower_io(shader, layout, key)?;
        shader.io_form = IoForm::Driver;
        lower::lower_uniforms(shader, buffers, &mut layout.push, key)?;
        Ok(Progress::Changed)
    })?;
    PassError::check_limit("bytes in a URB entry", layout.entry_bytes(), limits::ENTRY_BYTES)?;
    layout.entry_size = layout.entry_bytes().div_ceil(64);
    finish(shader, &instructions::instruction_set(), options, observer)?;
    layout.shared_bytes = shader.storage.shared_bytes;
    layout.scratch_bytes = shader.storage.scratch_bytes;
    Ok(())
}
