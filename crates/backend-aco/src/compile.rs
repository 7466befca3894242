//! The order of the passes.

use ir_builder::{Observer, Pass, PassError, Progress};
use ir_core::{IoAccess, IoForm, Location, Shader, Stage};
use ir_passes::io::{Direction, Interface, pack_clip_cull, vectorize_io};
use ir_passes::opt;
use ir_passes::target::{self, SubgroupLowering as Subgroups, SystemValueLowering as Values};
use linker::PackingRules;
use linker::backend::{
    CompileError, Compiled, Hardware, IoTable, Options, compile_alone, finish, in_stage, prepare,
};

use crate::hardware::{instructions, limits};
use crate::intrinsics::ExportAmd;
use crate::layout::{Export, Layout};
use crate::{Aco, Key, lower};

const HARDWARE: Hardware = Hardware::new(
    "AMD GFX10.3",
    &[
        Stage::Vertex,
        Stage::TessControl,
        Stage::TessEval,
        Stage::Geometry,
        Stage::Task,
        Stage::Mesh,
        Stage::Fragment,
        Stage::Compute,
    ],
    {
        // The shader picks the weights for each dword, but a whole input is flat or not.
        let mut rules = PackingRules::VULKAN;
        (rules.mix_interpolation, rules.mix_sampling, rules.mix_types) = (true, true, true);
        (rules.separate_patch_locations, rules.vectorize) = (true, true);
        rules
    },
);

/// The passes that can be run by name.
pub const PASSES: &[Pass] = &[Pass::new(
    "lower_for_aco",
    "Compiles one stage on its own for AMD GPUs; takes the fields of the key",
    compile_alone::<Aco>,
)];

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
    let (declared, mut io) = (&prepared.declared, IoTable::default());
    for (position, shader) in stages.iter_mut().enumerate() {
        let blame = in_stage(position);
        lower_generic(shader, key, options, observer).map_err(&blame)?;
        limits::check_stage(shader, &declared[position]).map_err(&blame)?;
        io.add(shader, &declared[position], |_, _| String::new()).map_err(&blame)?;
        let clips = clip_count(declared, position, Direction::Input);
        shape_io(shader, clips, observer).map_err(&blame)?;
    }
    let mut layout = Layout::plan(&stages, declared, io, key, options.separate)?;
    for (position, shader) in stages.iter_mut().enumerate() {
        lower_own(shader, &mut layout, position, options, observer).map_err(in_stage(position))?;
    }
    if let Some(report) = &prepared.report {
        layout.io.name_from(report);
    }
    Ok(Compiled::new(stages, layout, prepared.report))
}

/// How many clip distances come before the cull distances. The producer decides, if there is one.
pub(crate) fn clip_count(declared: &[Interface], position: usize, side: Direction) -> u32 {
    match position.checked_sub(1).filter(|_| side == Direction::Input) {
        Some(producer) => declared[producer].distance_counts(Direction::Output).0,
        None => declared[position].distance_counts(side).0,
    }
}

fn lower_generic(
    shader: &mut Shader,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let stage = shader.entry_points[0].stage;
    let must_be_direct = |access: &IoAccess| {
        let is_memory = match stage {
            Stage::TessEval => !access.kind.is_output(),
            _ => stage.shares_outputs(),
        };
        !is_memory || !matches!(access.io.location, Location::Generic(_) | Location::Patch(_))
    };
    let values = Values::VERTEX_INDEX
        | Values::INSTANCE_INDEX
        | Values::GLOBAL_ID
        | Values::SUBGROUP_ID
        | Values::DEVICE_INDEX
        | Values::FRAGMENT_DENSITY
        | if stage == Stage::Mesh { Values::LOCAL_ID } else { Values::LOCAL_INDEX };
    let subgroups = Subgroups::MASKS
        | Subgroups::RELATIVE_SHUFFLE
        | Subgroups::VOTE_FLOAT_EQUAL
        | Subgroups::VOTE_INT_EQUAL
        | Subgroups::DYNAMIC_QUAD_BROADCAST;
    let lanes = key.subgroup_size;
    observer
        .try_run("lower_indirect_io", shader, |s| target::lower_indirect_io(s, must_be_direct))?;
    observer.try_run("lower_discard_to_demote", shader, target::lower_discard_to_demote)?;
    observer.try_run("lower_system_values", shader, |s| target::lower_system_values(s, values))?;
    observer
        .try_run("lower_subgroups", shader, |s| target::lower_subgroups(s, lanes, subgroups))?;
    if stage == Stage::Fragment {
        observer.run("system_values_to_inputs", shader, lower::system_values_to_inputs);
    }
    opt::clean_up(shader, &options.optimizer(), observer);
    Ok(())
}

fn shape_io(shader: &mut Shader, clips: u32, observer: &mut dyn Observer) -> Result<(), PassError> {
    observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
    observer.try_run("pack_clip_cull", shader, |s| pack_clip_cull(s, Some(clips)))?;
    if shader.stage() != Some(Stage::Fragment) {
        observer.try_run("vectorize_io", shader, vectorize_io)?;
    }
    Ok(())
}

fn lower_own(
    shader: &mut Shader,
    layout: &mut Layout,
    position: usize,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let mut arguments = Vec::new();
    observer.try_run("lower_aco_io", shader, |shader| {
        arguments = lower::lower_stage(shader, layout, &layout.stages[position])?;
        layout.buffers.lower(shader);
        shader.io_form = IoForm::Driver;
        Ok(Progress::Changed)
    })?;
    finish(shader, &instructions::instruction_set(), options, observer)?;
    let stage = &mut layout.stages[position];
    stage.arguments = lower::drop_unused_arguments(shader, &arguments);
    let exports = shader.all_insts().filter_map(|inst| shader.intrinsic(inst));
    let indices = |ExportAmd { target, channels, flags, .. }| Export { target, channels, flags };
    stage.exports = exports.map(indices).collect();
    if let (Stage::Fragment, Some(fragment)) = (stage.stage, &mut layout.fragment) {
        fragment.enable(&stage.arguments);
    }
    Ok(())
}
