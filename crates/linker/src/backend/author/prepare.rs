//! The front of every backend.

use ir_builder::{Observer, PassError, Progress, require_stage};
use ir_core::intrinsics::SHARED_SETS;
use ir_core::{Modes, Op, Shader};
use ir_passes::io::lower_io_semantics;
use ir_passes::{algebra, function, memory, opt, variable};

use super::facts::Declared;
use super::survey::Survey;
use super::{Component, Hardware, Place, StageFacts};
use crate::backend::{
    Assumptions, BufferTable, CompileError, Compiled, IoTable, Options, bind_loose_resources,
};
use crate::{LinkOptions, Report};

/// A constant table of this size is read from memory.
const LEAST_CONSTANT_BYTES: u32 = 32;
/// A local array stays in registers if a dynamic index of it takes at most this many branches.
const MOST_BRANCHES: u32 = 8;

/// What [`prepare`] learnt.
#[derive(Clone, Debug)]
pub struct Prepared {
    facts: Vec<StageFacts>,
    buffers: BufferTable,
    report: Option<Report>,
    surveys: Vec<Survey>,
}

impl Prepared {
    /// The facts of each stage, in pipeline order.
    pub fn facts(&self) -> &[StageFacts] {
        &self.facts
    }

    /// The buffers that the stages use.
    pub fn buffers(&self) -> &BufferTable {
        &self.buffers
    }

    /// Runs `shape` on each stage, and then notes its semantic I/O for [`Prepared::io_table`].
    pub fn survey(
        &mut self,
        stages: &mut [Shader],
        mut shape: impl FnMut(&mut Shader, &StageFacts) -> Result<(), PassError>,
    ) -> Result<(), CompileError> {
        self.surveys = self.each(stages, |shader, facts| {
            shape(shader, facts)?;
            Survey::of(shader, facts)
        })?;
        Ok(())
    }

    /// Runs `work` on each stage in turn, and blames a failure on its stage.
    pub fn each<T>(
        &self,
        stages: &mut [Shader],
        mut work: impl FnMut(&mut Shader, &StageFacts) -> Result<T, PassError>,
    ) -> Result<Vec<T>, CompileError> {
        let pairs = stages.iter_mut().zip(&self.facts);
        pairs
            .map(|(shader, facts)| work(shader, facts).map_err(|it| facts.blame(it)))
            .collect()
    }

    /// The table of what was surveyed. `locate` gives the places of one component: none if the
    /// hardware drops it, and several if it is copied on its way.
    pub fn io_table<Places: IntoIterator<Item = Place>>(
        &self,
        locate: impl Fn(Component) -> Places,
    ) -> IoTable {
        let surveys = self.surveys.iter().zip(&self.facts);
        let rows = surveys.flat_map(|(it, facts)| it.rows(facts, self.report.as_ref(), &locate));
        IoTable(rows.collect())
    }

    /// The result, from the stages that [`finish`](super::finish) has left.
    pub fn complete<Layout>(self, stages: Vec<Shader>, layout: Layout) -> Compiled<Layout> {
        Compiled {
            stages,
            layout,
            report: self.report,
        }
    }
}

/// Says that `error` lies in the key. The first stage takes the blame.
pub fn refuse_key(error: PassError) -> CompileError {
    CompileError::in_stage(0)(error)
}

/// Leaves each stage as one optimised function, with specialisation constants at their defaults,
/// semantic I/O and explicit memory. Unless `options` keeps them separate, the stages are linked.
/// It is an error if they, or `assumed`, need more than `hardware` has.
#[tracing::instrument(level = "debug", skip_all)]
pub fn prepare(
    stages: &mut [Shader],
    hardware: &Hardware,
    assumed: &Assumptions,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Prepared, CompileError> {
    hardware.check_assumptions(assumed).map_err(refuse_key)?;
    let mut declared = Vec::new();
    for (position, shader) in stages.iter_mut().enumerate() {
        let interface = simplify(shader, hardware, options, observer);
        declared.push(interface.map_err(CompileError::in_stage(position))?);
    }
    let mut report = None;
    if stages.len() > 1 && !options.separate {
        let linking = LinkOptions {
            exact: options.exact,
            move_uniforms: options.move_uniforms,
            packing: hardware.packing,
            optimizer: options.optimizer(),
            ..LinkOptions::default()
        };
        report = Some(crate::link(stages, &linking, observer)?);
    } else if stages.len() > 1 {
        crate::check(stages)?;
    }
    let facts = StageFacts::gather(stages, declared, assumed);
    for (shader, facts) in stages.iter_mut().zip(&facts) {
        // Linking ends with a clean-up.
        lower_memory(shader, report.is_none().into(), options, observer)
            .and_then(|()| hardware.limits.check(shader, facts))
            .map_err(|error| facts.blame(error))?;
    }
    let buffers = BufferTable::of(stages).map_err(CompileError::in_stage(0))?;
    Ok(Prepared {
        facts,
        buffers,
        report,
        surveys: Vec::new(),
    })
}

fn simplify(
    shader: &mut Shader,
    hardware: &Hardware,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Declared, PassError> {
    hardware.check_stage(require_stage(shader, "compile")?)?;
    #[cfg(feature = "legacy_io")]
    if shader.io_form == ir_core::IoForm::Legacy {
        let convert = ir_passes::legacy_io::legacy_io_to_semantic;
        observer.try_run("legacy_io_to_semantic", shader, convert)?;
    }
    check_is_source(shader)?;
    // Only SPIR-V limits what can be done with a type that is just stored.
    shader.origin.storage_only.clear();
    observer.try_run(
        "freeze_spec_constants",
        shader,
        algebra::freeze_spec_constants,
    )?;
    observer.try_run("bind_loose_resources", shader, bind_loose_resources)?;
    observer.try_run("inline_all", shader, function::inline_all)?;
    opt::optimize(shader, &options.optimizer(), observer);
    if shader.functions().nth(1).is_some() {
        let construct =
            "a callback, such as a cooperative matrix's decode or per-element function,";
        return Err(PassError::unsupported(
            construct,
            "targets have no calls, so use a loop",
        ));
    }
    observer.try_run("lower_io_semantics", shader, lower_io_semantics)?;
    Declared::of(shader)
}

/// A driver's intrinsic refers to a layout, and the one that it was made for is gone.
fn check_is_source(shader: &Shader) -> Result<(), PassError> {
    let is_shared = |set| SHARED_SETS.iter().any(|&shared| std::ptr::eq(shared, set));
    let is_drivers = |&inst: &_| matches!(shader.op(inst), Op::Intrinsic(opcode, _) if !is_shared(shader.intrinsic_set(opcode)));
    shader.all_insts().find(is_drivers).map_or(Ok(()), |inst| {
        let construct = format!(
            "compiling a shader that already has `{}`",
            shader.op_name(inst)
        );
        Err(PassError::unsupported(construct, "compile its source"))
    })
}

fn lower_memory(
    shader: &mut Shader,
    mut progress: Progress,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    progress |= observer.run("large_constants_to_data", shader, |shader| {
        variable::large_constants_to_data(shader, LEAST_CONSTANT_BYTES)
    });
    let own = Modes::FUNCTION | Modes::PRIVATE;
    let branched = observer.run("lower_indirect_derefs", shader, |shader| {
        variable::lower_indirect_derefs(shader, own, MOST_BRANCHES)
    });
    if branched.changed() {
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
