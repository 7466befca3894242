//! `slotwise link`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use linker::LinkError;
use slotwise::{Module, stamp};

use crate::command::arguments::allow_repeated_switch;
use crate::command::batch::Outcome;
use crate::command::escape;
use crate::command::input::{Files, Source};
use crate::command::output::{self, Form, Planned, Stranding};
use crate::command::page::{Page, PageFlag};
use crate::command::pipelines::{Job, Pipelines, folder_for};
use crate::command::tuning::Tuning;
use crate::command::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  slotwise link lit.vert.spv lit.frag.spv -o linked
  slotwise link lit.vert.spv lit.frag.spv --check
  slotwise link --batch pipelines.txt -o linked --json";

/// Optimise the stages of a pipeline together, and say what became of each varying
///
/// Only what lies between the stages changes, so the outputs work only with each other. Give
/// each pipeline that shares a stage a folder of its own.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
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
        self.page.check()?;
        let outputs = |files: &Files, line| self.outputs(files, line);
        let result = self.pipelines.run(None, outputs, |job| self.pipeline(job));
        self.watch.finish();
        result
    }

    fn outputs(&self, files: &Files, line: Option<usize>) -> Vec<Planned> {
        let Some(output) = &self.output else {
            return Vec::new();
        };
        let stages = files
            .0
            .iter()
            .enumerate()
            .map(|(position, source)| Planned {
                path: stage_path(output, line, source),
                result_of: Some(position),
            });
        stages.chain(self.page.planned()).collect()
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

        stamp::reserve(&mut stages);
        let paths: Vec<_> = files
            .0
            .iter()
            .map(|source| stage_path(output, job.line, source))
            .collect();
        let mut results = Vec::with_capacity(stages.len());
        for (position, shader) in stages.into_iter().enumerate() {
            let bytes = Form::of(&paths[position]).encode(&shader.into(), &options);
            results.push(bytes.map_err(|error| files.blame_stages(&[position], error))?);
        }
        stamp::seal(&mut results);
        check
            .finish_files(files, results.iter().map(Vec::as_slice), &mut outcome)
            .map_err(|error| files.blame_stages(&[], error))?;

        outcome.totals.bytes[0] = job.pipeline.bytes;
        for (path, bytes) in paths.into_iter().zip(results) {
            outcome.totals.bytes[1] += bytes.len() as u64;
            outcome.outputs.add(path, bytes);
        }
        // A line's folder passes to another pipeline whenever a line is added above it.
        outcome.outputs.stranding = if job.line.is_some() {
            Stranding::Warn
        } else {
            Stranding::Refuse
        };
        self.page
            .add(&mut outcome.outputs, || Page::new(files).linking(&report));
        outcome.totals.slots = [report.slots().before as u64, report.slots().after as u64];
        outcome.text = job.describe(self.json, &report, || {
            let varyings = report
                .interfaces
                .iter()
                .flat_map(|interface| &interface.varyings);
            escape::table(
                report.to_string(),
                varyings.map(|varying| varying.name.as_str()),
            )
        })?;
        Ok(outcome)
    }
}

fn stage_path(output: &Path, line: Option<usize>, source: &Source) -> PathBuf {
    folder_for(output, line).join(source.output_name())
}
