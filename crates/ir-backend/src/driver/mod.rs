//! The one driver, which calls a backend's steps in order.

pub(crate) mod alone;
mod finish;
pub(crate) mod loose;
mod normalize;
mod prepare;
pub(crate) mod resources;

use ir_builder::{Observer, PassError, Progress};
use ir_core::{IoForm, Shader};
use linker::Report;

use self::finish::finish;
use self::normalize::normalize;
use self::prepare::prepare;
use self::resources::{lower_images_and_accesses, published_table};
use crate::layout::survey::Survey;
use crate::{
    Assumptions, Backend, BufferTable, CompileError, DescriptorStep, DescriptorTable, IoTable,
    Options, StageFacts,
};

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
    /// Where the descriptors lie, for the layout to publish.
    pub descriptors: &'a DescriptorTable,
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
    /// What the code takes for granted: the key's state, and the subgroup size of each stage.
    pub assumed: Assumptions,
    /// What each stage was compiled with, for [`legalize`].
    pub facts: Vec<StageFacts>,
}

impl<Layout> Compiled<Layout> {
    /// Makes the executor assume what the code does, so that it can compare that with its source.
    #[cfg(feature = "model")]
    pub fn configure(&self, executor: &mut ir_exec::Options) {
        self.assumed.configure(executor);
        // An inline block is never null, and its size is never checked.
        let bindings = self
            .facts
            .iter()
            .flat_map(|facts| facts.resources.bindings());
        executor.inline_blocks = bindings
            .filter(|binding| binding.ty == ir_core::DescriptorType::InlineUniformBlock)
            .map(|binding| ir_exec::Binding::new(binding.set, binding.binding))
            .collect();
    }
}

/// Lowers a pipeline with the backend `B`. The stages are in pipeline order, with one entry point
/// each. [`Backend`] lists the steps.
///
/// # Panics
/// If [`Backend::lower`] succeeds and does not leave the stage's I/O in driver form.
pub fn compile<B: Backend>(
    stages: Vec<Shader>,
    key: &B::Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<B::Layout>, CompileError> {
    run_steps::<B>(stages, key, options, None, observer)
}

/// [`compile`], with the driver's own `lower_descriptors` in place of the backend's.
///
/// The layout then lists no descriptors, since only the driver knows where they lie.
pub fn compile_with_descriptors<B: Backend>(
    stages: Vec<Shader>,
    key: &B::Key,
    options: &Options,
    lower_descriptors: &mut DescriptorStep<'_>,
    observer: &mut dyn Observer,
) -> Result<Compiled<B::Layout>, CompileError> {
    run_steps::<B>(stages, key, options, Some(lower_descriptors), observer)
}

/// Brings a compiled stage back to the backend's closed list, after the driver has added to it.
///
/// Vectors, arithmetic that the GPU lacks, accesses of any size and any control flow are lowered.
/// What would need a place in the layout, such as a new input, is an error. Every handle changes.
pub fn legalize<B: Backend>(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &B::Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let instructions = B::instruction_set(facts.stage, key);
    let mut lower_late = |shader: &mut Shader| B::lower_late(shader, facts, key);
    finish(shader, &instructions, &mut lower_late, options, observer)
}

#[tracing::instrument(name = "compile", level = "debug", skip_all)]
fn run_steps<B: Backend>(
    mut stages: Vec<Shader>,
    key: &B::Key,
    options: &Options,
    mut own_descriptors: Option<&mut DescriptorStep<'_>>,
    observer: &mut dyn Observer,
) -> Result<Compiled<B::Layout>, CompileError> {
    B::check_key(key).map_err(CompileError::Key)?;
    B::HARDWARE
        .check_assumptions(&B::assumptions(key))
        .map_err(CompileError::Key)?;

    let prepared = prepare::<B>(&mut stages, key, options, observer)?;
    let descriptors = match own_descriptors {
        Some(_) => DescriptorTable::default(),
        None => published_table(&prepared.facts),
    };
    let compilation = Compilation {
        key,
        options,
        facts: &prepared.facts,
        buffers: &prepared.buffers,
        descriptors: &descriptors,
    };

    let mut bound = Vec::with_capacity(stages.len());
    let surveys = for_each_stage(&mut stages, &prepared.facts, |shader, facts| {
        let instructions = B::instruction_set(facts.stage, key);
        let mut progress =
            lower_images_and_accesses::<B>(shader, facts, key, &instructions, observer)?;

        let mut stage_bound = B::Bound::default();
        progress |=
            observer.try_run(
                "lower_descriptors",
                shader,
                |shader| match &mut own_descriptors {
                    Some(step) => step(shader, facts).map(|()| Progress::Changed),
                    None => B::lower_descriptors(shader, facts, key, &mut stage_bound),
                },
            )?;
        bound.push(stage_bound);

        progress |= B::make_io_direct(shader, facts, key, observer)?;
        normalize(shader, facts, progress, &instructions, options, observer)?;
        Ok(Survey::of(shader, facts, prepared.report.as_ref()))
    })?;
    for_each_stage(&mut stages, &prepared.facts, |shader, facts| {
        B::shape_io(shader, facts, observer)
    })?;

    let mut plan = B::plan(&stages, bound, &compilation)?;
    for_each_stage(&mut stages, &prepared.facts, |shader, facts| {
        B::lower(shader, facts, &mut plan, &compilation, observer)?;
        assert_eq!(
            shader.io_form,
            IoForm::Driver,
            "the `lower` step of {} must set the stage's I/O form",
            B::NAME
        );
        legalize::<B>(shader, facts, key, options, observer)?;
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
        assumed: prepared.assumed,
        facts: prepared.facts,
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
