//! The front of every backend.

use ir_builder::{Observer, PassError, Progress, require_stage};
use ir_core::{Mode, Modes, Shader, Stage, VariableDecl};
use ir_passes::io::{Interface, lower_io_semantics};
use ir_passes::{algebra, function, memory, opt, variable};

use super::{CompileError, Options, in_stage};
use crate::{LinkOptions, PackingRules, Report};

/// The descriptor set of what OpenGL keeps outside any buffer. See [`bind_loose_resources`].
pub const DRIVER_SET: u32 = 255;
const FIRST_COUNTER_BINDING: u32 = 16;

/// A constant table of this size is read from memory.
const LEAST_CONSTANT_BYTES: u32 = 32;
/// A local array stays in registers if a dynamic index of it takes at most this many branches.
const MOST_BRANCHES: u32 = 8;

/// What [`prepare`] needs to know about a GPU.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hardware {
    /// What to call it in messages.
    pub name: &'static str,
    /// The stages that it has.
    pub stages: &'static [Stage],
    /// What may share a slot.
    pub packing: PackingRules,
}

impl Hardware {
    /// A description from its parts.
    pub const fn new(name: &'static str, stages: &'static [Stage], packing: PackingRules) -> Self {
        Self { name, stages, packing }
    }
}

/// What [`prepare`] learnt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// Each stage's interface as the source declared it, before any varying moved.
    pub declared: Vec<Interface>,
    /// What linking did, if there was any.
    pub report: Option<Report>,
}

/// Leaves each stage as one optimised function, with specialisation constants at their defaults,
/// semantic I/O and explicit memory. Unless `options` keeps them separate, the stages are linked.
///
/// Loose uniforms become a uniform buffer, and atomic counters storage buffers, in [`DRIVER_SET`].
#[tracing::instrument(level = "debug", skip_all)]
pub fn prepare(
    stages: &mut [Shader],
    hardware: &Hardware,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Prepared, CompileError> {
    let mut declared = Vec::new();
    for (position, shader) in stages.iter_mut().enumerate() {
        declared.push(simplify(shader, hardware, options, observer).map_err(in_stage(position))?);
    }
    let mut report = None;
    if stages.len() > 1 && !options.separate {
        let linking = LinkOptions {
            exact: options.exact,
            move_uniforms: true,
            packing: hardware.packing,
            optimizer: options.optimizer(),
            ..LinkOptions::default()
        };
        report = Some(crate::link(stages, &linking, observer)?);
    } else if stages.len() > 1 {
        crate::check(stages)?;
    }
    for (position, shader) in stages.iter_mut().enumerate() {
        lower_memory(shader, options, observer).map_err(in_stage(position))?;
    }
    Ok(Prepared { declared, report })
}

/// Moves what OpenGL keeps outside any buffer into [`DRIVER_SET`]: loose uniforms to the uniform
/// buffer whose binding is the stage's position in [`Stage::ALL`], and the atomic counters of binding
/// n to the storage buffer at 16 + n. A shader that has any is also inlined and specialised.
///
/// [`prepare`] does this. To compare its result with the source, do it to the source too.
pub fn bind_loose_resources(shader: &mut Shader) -> Result<Progress, PassError> {
    let is_loose = |variable| {
        let decl: &VariableDecl = &shader[variable];
        let inner = shader.without_arrays(decl.ty());
        let holds_data = inner.is_numeric() || shader.as_struct(inner).is_some();
        decl.mode() == Mode::AtomicCounter || (decl.mode() == Mode::Uniform && holds_data)
    };
    if !shader.variables().any(is_loose) {
        return Ok(Progress::Unchanged);
    }
    let stage = require_stage(shader, "compile")?;
    Ok(algebra::freeze_spec_constants(shader)?
        | function::inline_all(shader)?
        | memory::lower_uniforms_to_ubo(shader, DRIVER_SET, stage as u32)?
        | memory::lower_counters_to_ssbo(shader, DRIVER_SET, FIRST_COUNTER_BINDING)?)
}

fn simplify(
    shader: &mut Shader,
    hardware: &Hardware,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Interface, PassError> {
    let stage = require_stage(shader, "compile")?;
    if !hardware.stages.contains(&stage) {
        let known: Vec<_> = hardware.stages.iter().map(|stage| stage.name()).collect();
        let advice = format!("its stages are {}", known.join(", "));
        return Err(PassError::unsupported(
            format!("a {stage} shader on {}", hardware.name),
            advice,
        ));
    }
    #[cfg(feature = "legacy_io")]
    if shader.io_form == ir_core::IoForm::Legacy {
        let convert = ir_passes::legacy_io::legacy_io_to_semantic;
        observer.try_run("legacy_io_to_semantic", shader, convert)?;
    }
    // Only SPIR-V limits what can be done with a type that is just stored.
    shader.origin.storage_only.clear();
    observer.try_run("freeze_spec_constants", shader, algebra::freeze_spec_constants)?;
    observer.try_run("bind_loose_resources", shader, bind_loose_resources)?;
    observer.try_run("inline_all", shader, function::inline_all)?;
    opt::optimize(shader, &options.optimizer(), observer);
    observer.try_run("lower_io_semantics", shader, lower_io_semantics)?;
    Interface::of(shader)
}

fn lower_memory(
    shader: &mut Shader,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    observer.run("large_constants_to_data", shader, |shader| {
        variable::large_constants_to_data(shader, LEAST_CONSTANT_BYTES)
    });
    let own = Modes::FUNCTION | Modes::PRIVATE;
    let branched = observer.run("lower_indirect_derefs", shader, |shader| {
        variable::lower_indirect_derefs(shader, own, MOST_BRANCHES)
    });
    if branched.changed() {
        opt::optimize(shader, &options.optimizer(), observer);
    }
    observer.try_run("lower_explicit_io", shader, |shader| {
        memory::lower_explicit_io(shader, memory::EXPLICIT_MODES)
    })?;
    opt::clean_up(shader, &options.optimizer(), observer);
    Ok(())
}
