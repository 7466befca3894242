//! The order of the passes.

use ir_builder::{Observer, Pass, PassError, Progress};
use ir_core::{IoForm, Shader, Stage};
use ir_passes::io::{Direction, Interface};
use ir_passes::opt;
use ir_passes::target::{self, SubgroupLowering, SystemValueLowering};
use linker::PackingRules;
use linker::backend::{
    BufferTable, CompileError, Compiled, Hardware, IoTable, Options, compile_alone, finish,
    in_stage, prepare, shades_samples,
};

use crate::hardware::address::{Addresses, corners};
use crate::hardware::{WARP, instructions, isbe, limits};
use crate::layout::{Layout, RootTable, StageLayout};
use crate::lower::{self, Context};
use crate::{Key, Nak, TessDomain};

const HARDWARE: Hardware = {
    use Stage::*;
    // Each component has its own mode in the header, and all are untyped dwords.
    let mut packing = PackingRules::VULKAN;
    packing.mix_interpolation = true;
    packing.mix_sampling = true;
    packing.mix_flat = true;
    packing.mix_types = true;
    packing.separate_patch_locations = true;
    packing.vectorize = true;
    let stages = &[Vertex, TessControl, TessEval, Geometry, Task, Mesh, Fragment, Compute];
    Hardware::new("NVIDIA GPUs", stages, packing)
};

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

/// The passes that can be run by name.
pub const PASSES: &[Pass] = &[Pass::new(
    "lower_for_nak",
    "Compiles one stage on its own for NVIDIA GPUs; takes the fields of the key",
    compile_alone::<Nak>,
)];

/// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
#[tracing::instrument(level = "debug", skip_all)]
pub fn compile(
    mut stages: Vec<Shader>,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<Layout>, CompileError> {
    let prepared = prepare(&mut stages, &HARDWARE, options, observer)?;
    let mut layout = Layout {
        sm: key.sm,
        io: IoTable::default(),
        root_table: RootTable::new(key.sm),
        buffers: BufferTable::of(&stages).map_err(in_stage(0))?,
        stages: Vec::new(),
    };
    let contexts: Vec<_> =
        (0..stages.len()).map(|at| context(&stages, &prepared.declared, at, key)).collect();
    for (position, (shader, context)) in stages.iter_mut().zip(&contexts).enumerate() {
        let declared = &prepared.declared[position];
        lower_stage(shader, declared, context, &mut layout, options, observer)
            .map_err(in_stage(position))?;
    }
    if let Some(report) = &prepared.report {
        layout.io.name_from(report);
    }
    Ok(Compiled::new(stages, layout, prepared.report))
}

fn context(stages: &[Shader], declared: &[Interface], position: usize, key: &Key) -> Context {
    let entries = || stages.iter().flat_map(|shader| &shader.entry_points);
    let side = |at: usize, direction| Addresses {
        sm: key.sm,
        clip_count: declared[at].distance_counts(direction).0,
    };
    Context {
        stage: stages[position].entry_points[0].stage,
        // A stage may read cull distances without declaring the clip distances before them.
        inputs: match position.checked_sub(1) {
            Some(producer) => side(producer, Direction::Output),
            None => match key.input_clip_distances {
                Some(count) => Addresses { sm: key.sm, clip_count: count.into() },
                None => side(position, Direction::Input),
            },
        },
        outputs: side(position, Direction::Output),
        domain: TessDomain::declared_by(stages).unwrap_or(key.tess_domain),
        has_task: key.task_shader || entries().any(|entry| entry.stage == Stage::Task),
        per_sample: shades_samples(&stages[position], &declared[position]),
        root: RootTable::new(key.sm),
    }
}

fn lower_stage(
    shader: &mut Shader,
    declared: &Interface,
    context: &Context,
    layout: &mut Layout,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let is_fragment = context.stage == Stage::Fragment;
    observer
        .try_run("lower_indirect_io", shader, |s| target::lower_indirect_io(s, |_| is_fragment))?;
    limits::check(shader, declared, context.inputs)?;
    layout.io.add(shader, declared, |direction, io| match context.side(direction).of(io) {
        _ if corners(io.location).is_some() => format!("map {:#x}", isbe::INDICES),
        address => address.map_or_else(|_| "none".into(), |address| format!("{address:#05x}")),
    })?;
    observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
    observer.try_run("lower_discard_to_demote", shader, target::lower_discard_to_demote)?;
    observer.try_run("lower_system_values", shader, |s| {
        target::lower_system_values(s, SYSTEM_VALUES)
    })?;
    observer.try_run("lower_subgroups", shader, |s| target::lower_subgroups(s, WARP, SUBGROUPS))?;
    opt::clean_up(shader, &options.optimizer(), observer);
    if !is_fragment {
        observer.try_run("vectorize_io", shader, ir_passes::io::vectorize_io)?;
    }

    let mut stage = StageLayout::new(shader, declared, context)?;
    observer.try_run("lower_nak_io", shader, |shader| {
        lower::lower_io(shader, context, &mut stage)?;
        shader.io_form = IoForm::Driver;
        layout.buffers.lower(shader);
        stage.banks = lower::lower_constants(shader, context, &layout.buffers);
        Ok(Progress::Changed)
    })?;
    limits::check_shared(shader)?;
    finish(shader, &instructions::instruction_set(), options, observer)?;
    stage.record_use(shader)?;
    layout.stages.push(stage);
    Ok(())
}
