//! The first shared step: from the source to linked stages with semantic I/O and explicit memory.

use ir_builder::{Observer, PassError, Progress, require_stage};
use ir_core::intrinsics::{LoadDescriptor, SHARED_SETS};
use ir_core::{Modes, Op, ResourceLayout, Shader};
use ir_passes::io::lower_io_semantics;
use ir_passes::{algebra, function, memory, opt, variable};
use linker::{LinkOptions, Report};

use super::resources::place_resources;
use crate::facts::SourceFacts;
use crate::{
    Assumptions, Backend, BufferTable, CompileError, Hardware, Options, StageFacts,
    bind_loose_resources,
};

/// A constant table of this size or more is read from memory, and not built in registers.
const MIN_CONSTANT_DATA_BYTES: u32 = 32;
/// A local array stays in registers if a dynamic index of it takes at most this many branches.
const MAX_INDEX_BRANCHES: u32 = 8;

/// What [`prepare`] learnt.
pub(super) struct Prepared {
    /// The facts of each stage, in pipeline order.
    pub(super) facts: Vec<StageFacts>,
    pub(super) buffers: BufferTable,
    /// What the key assumes, with the subgroup sizes that the backend chose.
    pub(super) assumed: Assumptions,
    /// What linking did, if there was any.
    pub(super) report: Option<Report>,
}

/// Leaves each stage as one optimised function, with specialisation constants at their defaults,
/// semantic I/O and explicit memory. Unless `options` keeps them separate, the stages are linked.
/// It is an error if they need more than the hardware has.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn prepare<B: Backend>(
    stages: &mut [Shader],
    key: &B::Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Prepared, CompileError> {
    let hardware = &B::HARDWARE;
    for (position, shader) in stages.iter_mut().enumerate() {
        settle_declarations(shader, hardware, observer)
            .map_err(|error| CompileError::in_stage(position, error))?;
    }
    let resources = place_resources::<B>(stages, key, options)?;

    let mut sources = Vec::with_capacity(stages.len());
    for (position, shader) in stages.iter_mut().enumerate() {
        let source = to_semantic_io(shader, hardware, options, observer)
            .map_err(|error| CompileError::in_stage(position, error))?;
        sources.push(source);
    }

    let layout = resources.first().map(|resources| &*resources.layout);
    let report = link(stages, hardware, layout, options, observer)?;
    // Linking ends with a clean-up. Without it, the lowering of I/O still needs one.
    let needs_clean_up = Progress::from(report.is_none());

    let mut assumed = B::assumptions(key);
    for (position, shader) in stages.iter().enumerate() {
        let stage = shader.stage().expect("it has been checked");
        let size = B::subgroup_size(shader, assumed.subgroup_size_of(stage), key)
            .map_err(|error| CompileError::in_stage(position, error))?;
        assumed.subgroup_sizes.set(stage, size);
    }

    let facts = StageFacts::gather(stages, sources, &resources, &assumed);
    super::for_each_stage(stages, &facts, |shader, facts| {
        lower_memory(shader, needs_clean_up, options, observer)?;
        hardware.limits.check(shader, facts)
    })?;
    let buffers = BufferTable::of(stages);
    Ok(Prepared {
        facts,
        buffers,
        assumed,
        report,
    })
}

/// Gives every array its length and every resource its binding, so that a layout can be derived.
fn settle_declarations(
    shader: &mut Shader,
    hardware: &Hardware,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    hardware.check_stage(require_stage(shader, "compile")?)?;
    #[cfg(feature = "legacy_io")]
    if shader.io_form == ir_core::IoForm::Legacy {
        let convert = ir_passes::legacy_io::legacy_io_to_semantic;
        observer.try_run("legacy_io_to_semantic", shader, convert)?;
    }
    check_is_not_lowered(shader)?;
    // Only SPIR-V limits what can be done with a type that is just stored.
    shader.origin.storage_only.clear();

    observer.try_run(
        "freeze_spec_constants",
        shader,
        algebra::freeze_spec_constants,
    )?;
    observer.try_run("lower_opaque", shader, ir_spirv::lower_opaque)?;
    observer.try_run("bind_loose_resources", shader, bind_loose_resources)?;
    Ok(())
}

/// Leaves one optimised function with semantic I/O, and notes what the source declared.
fn to_semantic_io(
    shader: &mut Shader,
    hardware: &Hardware,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<SourceFacts, PassError> {
    observer.try_run("inline_all", shader, function::inline_all)?;
    let optimizer = options.optimizer().with_tuning(hardware.tuning);
    opt::optimize(shader, &optimizer, observer);

    // Every call is inlined, so another function can only be one that an instruction names.
    if shader.functions().nth(1).is_some() {
        return Err(PassError::unsupported(
            "a callback, such as a cooperative matrix's decode or per-element function,",
            "targets have no calls, so use a loop",
        ));
    }
    observer.try_run("lower_io_semantics", shader, lower_io_semantics)?;
    SourceFacts::of(shader)
}

/// A driver's intrinsic refers to a layout, and the one that it was made for is gone.
fn check_is_not_lowered(shader: &Shader) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        let Op::Intrinsic(opcode, _) = shader.op(inst) else {
            continue;
        };
        let set = shader.intrinsic_set(opcode);
        let is_shared = SHARED_SETS.iter().any(|&shared| std::ptr::eq(shared, set));
        if !is_shared || shader.is::<LoadDescriptor>(inst) {
            let name = shader.op_name(inst);
            return Err(PassError::unsupported(
                format!("compiling a shader that already has `{name}`"),
                "compile its source",
            ));
        }
    }
    Ok(())
}

/// Links the stages. If they are to stay separate, it only checks that they match.
fn link(
    stages: &mut [Shader],
    hardware: &Hardware,
    resources: Option<&ResourceLayout>,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Option<Report>, CompileError> {
    if stages.len() < 2 {
        return Ok(None);
    }
    if options.separate {
        linker::check(stages)?;
        return Ok(None);
    }
    let mut linking = LinkOptions::default();
    linking.exact = options.exact;
    linking.resources = resources.cloned();
    linking.packing = hardware.packing;
    linking.optimizer = options.optimizer().with_tuning(hardware.tuning);
    Ok(Some(linker::link(stages, &linking, observer)?))
}

/// Turns derefs into offsets. `progress` says whether the stage needs a clean-up anyway.
fn lower_memory(
    shader: &mut Shader,
    mut progress: Progress,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    progress |= observer.run("large_constants_to_data", shader, |shader| {
        variable::large_constants_to_data(shader, MIN_CONSTANT_DATA_BYTES)
    });

    let own_memory = Modes::FUNCTION | Modes::PRIVATE;
    let branched = observer.run("lower_indirect_derefs", shader, |shader| {
        variable::lower_indirect_derefs(shader, own_memory, MAX_INDEX_BRANCHES)
    });
    if branched.changed() {
        // Those arrays have only constant indices now, so they can become values.
        opt::optimize(shader, &options.optimizer(), observer);
    }

    progress |= observer.try_run("lower_explicit_io", shader, |shader| {
        memory::lower_explicit_io(shader, memory::EXPLICIT_MODES)
    })?;
    if progress.changed() {
        opt::clean_up(shader, &options.optimizer(), observer);
    }
    Ok(())
}
