//! `slotwise link`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use linker::LinkError;
use slotwise::Module;

use crate::shared::batch::Outcome;
use crate::shared::output::{self, Form, Outputs};
use crate::shared::page::{Page, PageFlag};
use crate::shared::pipelines::{Job, Pipelines};
use crate::shared::tuning::Tuning;
use crate::shared::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  slotwise link lit.vert.spv lit.frag.spv -o linked
  slotwise link lit.vert.spv lit.frag.spv --check
  slotwise link --batch pipelines.txt -o linked --json";

/// Optimise the stages of a pipeline together, and say what became of each varying
///
/// Only what lies between the stages changes, so the outputs work only with each other.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Link {
    #[command(flatten)]
    pipelines: Pipelines,
    /// The folder for the results; each file keeps its name
    #[arg(short, long, value_name = "DIR", required_unless_present = "check")]
    output: Option<PathBuf>,
    /// Only check that every input has an output that matches it
    #[arg(long, conflicts_with_all = ["output", "json", "report", "verify", "keep_locations", "move_uniforms"])]
    check: bool,
    /// Leave each varying that survives at its location and component
    #[arg(long)]
    keep_locations: bool,
    /// Let a stage start to read a uniform buffer or push constant that its neighbour read
    #[arg(long)]
    move_uniforms: bool,
    /// Print the report as JSON; in a batch, a line for each pipeline
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageFlag,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    watch: Watch,
}

impl Link {
    pub(crate) fn run(self) -> Result<()> {
        output::require_folder(self.output.as_deref())?;
        let result = self.pipelines.run(|job| self.pipeline(job));
        self.watch.finish();
        result
    }

    fn pipeline(&self, mut job: Job) -> Result<Outcome> {
        let options = self
            .tuning
            .options()
            .keep_locations(self.keep_locations)
            .move_uniforms(self.move_uniforms);
        let mut outcome = job.pipeline.outcome();
        job.pipeline.specialize(&options)?;
        let modules = std::mem::take(&mut job.pipeline.modules);
        let mut stages: Vec<_> = modules.into_iter().map(Module::into_shader).collect();
        let files = &job.pipeline.files;
        let explain = |error: LinkError| anyhow!(error.naming(&files.0));
        let Some(output) = &self.output else {
            linker::check(&stages).map_err(explain)?;
            return Ok(outcome);
        };

        let settings = options.for_linker();
        let mut check = self.tuning.check(&stages);
        let report = self.watch.observe(|observer| {
            linker::link_to_variables(&mut stages, &settings, &mut check.beside(observer))
                .map_err(explain)
        })?;

        let (folder, mut outputs) = (job.folder(output), Outputs::default());
        outcome.totals.bytes[0] = job.pipeline.bytes;
        for (position, shader) in stages.into_iter().enumerate() {
            let path = folder.join(files.0[position].output_name());
            let bytes = Form::of(&path).encode(&shader.into(), &options);
            let bytes = bytes.map_err(|error| files.blame_stages(&[position], error))?;
            outcome.totals.bytes[1] += bytes.len() as u64;
            outputs.add(path, bytes);
        }
        check
            .finish_files(files, outputs.contents(), &mut outcome)
            .map_err(|error| files.blame_stages(&[], error))?;
        self.page.add(&mut outputs, || Page::new(files).linking(&report));
        outcome.outputs = outputs;
        outcome.totals.slots = [report.slots().before as u64, report.slots().after as u64];
        outcome.text = job.describe(self.json, &report, &report)?;
        Ok(outcome)
    }
}
