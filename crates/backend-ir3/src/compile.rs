//! The order of the passes.

use ir_builder::{Observer, PassError, Progress};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, ExecModeKind, IoAccess, Location, Shader, Stage};
use ir_passes::io::{Direction, Interface, lower_io_to_scalar, pack_clip_cull};
use ir_passes::opt;
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};
use linker::PackingRules;
use linker::backend::{
    BufferTable, CompileError, Compiled, Hardware, IoTable, Options, TessDomain, finish, in_stage,
    prepare, shades_samples,
};

use crate::hardware::{instructions, limits};
use crate::layout::{Layout, StageLayout, Vpc};
use crate::lower::{self, Context};
use crate::{Key, NextStage};

const HARDWARE: Hardware = {
    use Stage::*;
    // Every dword of the varying store has its own mode, and each load brings its own weights.
    let mut packing = PackingRules::VULKAN;
    (packing.mix_flat, packing.mix_interpolation, packing.mix_sampling) = (true, true, true);
    (packing.mix_types, packing.separate_patch_locations) = (true, true);
    Hardware::new(
        "Adreno GPUs",
        &[Vertex, TessControl, TessEval, Geometry, Fragment, Compute],
        packing,
    )
};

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
    limits::check_key(key).map_err(in_stage(0))?;
    let prepared = prepare(&mut stages, &HARDWARE, options, observer)?;
    let mut layout = Layout {
        a650: key.a650,
        subgroup_size: key.subgroup_size,
        io: IoTable::default(),
        buffers: BufferTable::of(&stages).map_err(in_stage(0))?,
        stages: Vec::new(),
        vpc: None,
    };
    let pipeline = Pipeline { stages: &stages, declared: &prepared.declared, key, options };
    let contexts: Vec<_> = (0..stages.len()).map(|at| pipeline.context(at)).collect();
    for (position, (shader, context)) in stages.iter_mut().zip(&contexts).enumerate() {
        lower_stage(shader, &prepared.declared[position], context, &mut layout, options, observer)
            .map_err(in_stage(position))?;
    }
    let producer = layout.stages.iter().position(|it| it.outputs.is_some());
    let fragment = layout.stage(Stage::Fragment);
    if producer.is_some() || fragment.is_some() {
        let vpc = Vpc::link(producer.map(|at| &layout.stages[at]), fragment);
        layout.vpc = Some(vpc.map_err(in_stage(producer.unwrap_or(0)))?);
    }
    fill_addresses(&mut layout, &contexts);
    prepared.report.iter().for_each(|report| layout.io.name_from(report));
    Ok(Compiled::new(stages, layout, prepared.report))
}

struct Pipeline<'a> {
    stages: &'a [Shader],
    declared: &'a [Interface],
    key: &'a Key,
    options: &'a Options,
}

impl Pipeline<'_> {
    fn context(&self, position: usize) -> Context {
        let (shader, later, key) = (&self.stages[position], &self.stages[position + 1..], self.key);
        let (stage, next) =
            (shader.entry_points[0].stage, later.first().map(|it| &it.entry_points[0]));
        let assumed = match key.next_stage {
            NextStage::TessControl if stage == Stage::Vertex => Stage::TessControl,
            NextStage::Geometry if stage < Stage::Geometry => Stage::Geometry,
            _ => Stage::Fragment,
        };
        let has = |kind| next.is_some_and(|entry| entry.mode(kind).is_some());
        let next_vertices = match next {
            Some(entry) if entry.stage == Stage::TessControl => key.patch_vertices.or(entry
                .mode_number(ExecModeKind::OUTPUT_VERTICES)
                .map(|count| count.clamp(3, 32))),
            _ if has(ExecModeKind::INPUT_POINTS) => Some(1),
            _ if has(ExecModeKind::INPUT_LINES) => Some(2),
            _ if has(ExecModeKind::INPUT_LINES_ADJACENCY) => Some(4),
            _ if has(ExecModeKind::INPUT_TRIANGLES_ADJACENCY) => Some(6),
            Some(_) => None,
            None => key.patch_vertices,
        };
        let knows_readers = !self.options.separate
            && later.last().is_some_and(|it| it.stage() == Some(Stage::Fragment));
        let distances = |at: usize, side| self.declared[at].distance_counts(side);
        // A stage may read cull distances without declaring the clip distances before them.
        let (own_clips, culls) = distances(position, Direction::Input);
        let clips =
            position.checked_sub(1).map_or(own_clips, |at| distances(at, Direction::Output).0);
        Context {
            key: key.clone(),
            stage,
            next: next.map_or(assumed, |entry| entry.stage),
            next_vertices: next_vertices.unwrap_or(3),
            domain: TessDomain::declared_by(self.stages).unwrap_or(key.tess_domain),
            passes_primitive_id: !knows_readers || later.iter().any(reads_primitive_id),
            input_clips: clips,
            input_distances: if culls == 0 { own_clips } else { clips + culls },
            output_distances: distances(position, Direction::Output),
            per_sample: shades_samples(shader, &self.declared[position]),
        }
    }
}

fn reads_primitive_id(shader: &Shader) -> bool {
    let id = BuiltIn::PRIMITIVE_ID;
    shader.all_insts().any(|inst| match shader.io_access(inst) {
        Some(access) => !access.kind.is_output() && access.io.location == Location::BuiltIn(id),
        None => shader.intrinsic(inst).is_some_and(|it: LoadSystemValue| it.which == id),
    })
}

fn lower_stage(
    shader: &mut Shader,
    declared: &Interface,
    context: &Context,
    layout: &mut Layout,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    // Only memory has dynamic addresses, and distances are packed one by one.
    let needs_branches = |it: &IoAccess| {
        matches!(context.stage, Stage::Vertex | Stage::Fragment)
            || !matches!(it.io.location, Location::Generic(_) | Location::Patch(_))
    };
    observer
        .try_run("lower_indirect_io", shader, |s| target::lower_indirect_io(s, needs_branches))?;
    if matches!(context.stage, Stage::Vertex | Stage::Fragment) {
        // Only the components that are used take registers or room in the varying store.
        observer.try_run("lower_io_to_scalar", shader, lower_io_to_scalar)?;
        opt::clean_up(shader, &options.optimizer(), observer);
    }
    limits::check(shader, declared)?;
    layout.io.add(shader, declared, |_, _| String::new())?;
    observer.try_run("lower_discard_to_demote", shader, target::lower_discard_to_demote)?;
    observer.try_run("lower_system_values", shader, |s| {
        target::lower_system_values(s, SYSTEM_VALUES)
    })?;
    let lanes = context.key.subgroup_size;
    observer
        .try_run("lower_subgroups", shader, |s| target::lower_subgroups(s, lanes, SUBGROUPS))?;
    opt::clean_up(shader, &options.optimizer(), observer);

    let mut stage = StageLayout::new(context.stage);
    observer.try_run("lower_ir3", shader, |shader| {
        pack_clip_cull(shader, Some(context.input_clips))?;
        layout.buffers.lower(shader);
        lower::lower(shader, context, &mut stage)?;
        Ok(Progress::Changed)
    })?;
    finish(shader, &instructions::instruction_set(), options, observer)?;
    stage.workgroup_size = shader.workgroup_size(&shader.entry_points[0]);
    stage.shared_bytes = shader.storage.shared_bytes;
    stage.scratch_bytes = shader.storage.scratch_bytes;
    layout.stages.push(stage);
    Ok(())
}

/// Addresses are known only once the fragment shader has picked its layout.
fn fill_addresses(layout: &mut Layout, contexts: &[Context]) {
    let mut io = std::mem::take(&mut layout.io);
    for row in io.rows_mut() {
        let clips =
            contexts.iter().find(|it| it.stage == row.stage).map_or(0, |it| match row.direction {
                Direction::Input => it.input_clips,
                _ => it.output_distances.0,
            });
        row.address = layout.address(row, clips).unwrap_or_else(|| "none".into());
    }
    layout.io = io;
}
