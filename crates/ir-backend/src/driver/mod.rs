//! The one driver, which calls a backend's steps in order.

pub(crate) mod alone;
mod finish;
pub(crate) mod loose;
mod normalize;
mod prepare;

use ir_builder::{Observer, PassError};
use ir_core::{IoForm, Shader};
use linker::Report;

use self::finish::finish;
use self::normalize::normalize;
use self::prepare::prepare;
use crate::layout::survey::Survey;
use crate::{Backend, BufferTable, CompileError, IoTable, Options, StageFacts};

/// What is known of the pipeline that is being compiled, for a backend's steps.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compilation<'a, Key> {
    /// The pipeline state.
    pub key: &'a Key,
    /// How to compile.
    pub options: &'a Options,
    /// The facts of each stage, in pipeline order.
    pub facts: &'a [StageFacts],
    /// The buffers that the stages use.
    pub buffers: &'a BufferTable,
}

/// A lowered pipeline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled<Layout> {
    /// The stages, with I/O in driver form.
    pub stages: Vec<Shader>,
    /// All that the driver must program.
    pub layout: Layout,
    /// What linking did, if there was any.
    pub report: Option<Report>,
}

/// Lowers a pipeline with the backend `B`. The stages are in pipeline order, with one entry point
/// each. [`Backend`] lists the steps.
///
/// # Panics
/// If [`Backend::lower`] succeeds and does not leave the stage's I/O in driver form.
#[tracing::instrument(level = "debug", skip_all)]
pub fn compile<B: Backend>(
    mut stages: Vec<Shader>,
    key: &B::Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<B::Layout>, CompileError> {
    let assumed = B::assumptions(key);
    B::check_key(key).map_err(CompileError::Key)?;
    B::HARDWARE
        .check_assumptions(&assumed)
        .map_err(CompileError::Key)?;

    let prepared = prepare(&mut stages, &B::HARDWARE, &assumed, options, observer)?;
    let compilation = Compilation {
        key,
        options,
        facts: &prepared.facts,
        buffers: &prepared.buffers,
    };
    let instruction_sets: Vec<_> = prepared
        .facts
        .iter()
        .map(|facts| B::instruction_set(facts.stage))
        .collect();

    let surveys = for_each_stage(&mut stages, &prepared.facts, |shader, facts| {
        let instructions = &instruction_sets[facts.position];
        let progress = B::make_io_direct(shader, facts, observer)?;
        normalize(shader, facts, progress, instructions, options, observer)?;
        Ok(Survey::of(shader, facts, prepared.report.as_ref()))
    })?;
    for_each_stage(&mut stages, &prepared.facts, |shader, facts| {
        B::shape_io(shader, facts, observer)
    })?;

    let mut plan = B::plan(&stages, &compilation)?;
    for_each_stage(&mut stages, &prepared.facts, |shader, facts| {
        B::lower(shader, facts, &mut plan, &compilation, observer)?;
        assert_eq!(
            shader.io_form,
            IoForm::Driver,
            "the `lower` step of {} must set the stage's I/O form",
            B::NAME
        );
        finish(shader, &instruction_sets[facts.position], options, observer)?;
        B::record(shader, facts, &mut plan)
    })?;
    B::connect(&mut plan, &compilation)?;

    let mut rows = Vec::new();
    for (survey, facts) in surveys.into_iter().zip(&prepared.facts) {
        rows.extend(survey.into_rows(facts, |component| B::locate(&plan, component)));
    }
    Ok(Compiled {
        stages,
        layout: B::layout(plan, IoTable::new(rows)),
        report: prepared.report,
    })
}

/// Runs `step` on each stage in turn, and blames a failure on its stage.
fn for_each_stage<T>(
    stages: &mut [Shader],
    facts: &[StageFacts],
    mut step: impl FnMut(&mut Shader, &StageFacts) -> Result<T, PassError>,
) -> Result<Vec<T>, CompileError> {
    assert_eq!(stages.len(), facts.len(), "each stage has its facts");
    stages
        .iter_mut()
        .zip(facts)
        .map(|(shader, facts)| step(shader, facts).map_err(|error| facts.blame(error)))
        .collect()
}
