//! One pipeline or a list of them, as jobs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use slotwise::{ListLine, PipelineList};

use super::batch::{Batch, Outcome, Steps};
use super::input::{Files, Pipeline, Source, read_text};
use super::output::{JobFiles, Plan, Planned};

/// One pipeline or a list of them, as `link` and `compile` take.
#[derive(Debug, clap::Args)]
pub(crate) struct Pipelines {
    /// The pipeline's stages, in any order: FILE or FILE:ENTRY
    #[arg(
        value_name = "STAGE",
        required_unless_present = "list",
        conflicts_with = "list"
    )]
    stages: Vec<PathBuf>,
    /// A list with one pipeline a line; outputs go to DIR/<line number>/
    #[arg(long = "batch", value_name = "LIST")]
    list: Option<PathBuf>,
    #[command(flatten)]
    batch: Batch,
}

/// One pipeline's turn.
#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) pipeline: Pipeline,
    /// Its line in the list, in a batch.
    pub(crate) line: Option<usize>,
}

impl Job {
    /// What it prints: `data` as JSON, or else `table`. A batch has its totals, and shows no tables.
    pub(crate) fn describe(
        &self,
        json: bool,
        data: &impl Serialize,
        table: impl FnOnce() -> String,
    ) -> Result<String> {
        #[derive(Serialize)]
        struct Json<T> {
            #[serde(skip_serializing_if = "Option::is_none")]
            line: Option<usize>,
            files: Vec<String>,
            #[serde(flatten)]
            data: T,
        }
        let files = || {
            self.pipeline
                .files
                .0
                .iter()
                .map(Source::to_string)
                .collect()
        };
        let whole = || Json {
            line: self.line,
            files: files(),
            data,
        };
        Ok(match (json, self.line) {
            (false, None) => table(),
            (false, Some(_)) => String::new(),
            (true, None) => serde_json::to_string_pretty(&whole())? + "\n",
            (true, Some(_)) => serde_json::to_string(&whole())? + "\n",
        })
    }
}

/// Where the files of a pipeline go, given `-o` and its line in the list.
pub(crate) fn folder_for(output: &Path, line: Option<usize>) -> PathBuf {
    line.map_or_else(|| output.to_owned(), |line| output.join(line.to_string()))
}

impl Pipelines {
    /// Loads each pipeline, does `work` on it, and shows the outcome.
    ///
    /// `outputs` says what `work` will write, given the stages and their line in the list. `common`
    /// is a file that the run reads besides.
    pub(crate) fn run(
        &self,
        common: Option<&Path>,
        outputs: impl Fn(&Files, Option<usize>) -> Vec<Planned> + Sync,
        work: impl Fn(Job) -> Result<Outcome> + Sync,
    ) -> Result<()> {
        let files = |stages: &[PathBuf], line| {
            let sources = Files::new(stages);
            let outputs = outputs(&sources, line);
            // If this job writes nothing then none does, and the inputs are safe.
            let inputs = if outputs.is_empty() {
                Vec::new()
            } else {
                sources.0
            };
            JobFiles {
                inputs: inputs.into_iter().map(|source| source.path).collect(),
                outputs,
            }
        };
        let Some(path) = &self.list else {
            let pipeline = Pipeline::load(&self.stages)?;
            Plan::check_one(common.as_slice(), || files(&self.stages, None))?;
            return work(Job {
                pipeline,
                line: None,
            })?
            .finish();
        };
        let files = |line: &ListLine| files(&line.stages, Some(line.number));
        let load = |line: &ListLine| {
            let pipeline = Pipeline::load(&line.stages)?;
            let bytes = pipeline.bytes;
            Ok((pipeline, bytes))
        };
        each_line(&self.batch, path, common, files, load, |line, pipeline| {
            work(Job {
                pipeline,
                line: Some(line.number),
            })
        })
    }
}

/// Takes these [`Steps`] for each line of the list at `path`, as a batch. An error starts with its line.
pub(crate) fn each_line<Loaded>(
    batch: &Batch,
    path: &Path,
    common: Option<&Path>,
    files: impl Fn(&ListLine) -> JobFiles + Sync,
    load: impl Fn(&ListLine) -> Result<(Loaded, u64)> + Sync,
    work: impl Fn(&ListLine, Loaded) -> Result<Outcome> + Sync,
) -> Result<()> {
    let list = PipelineList::new(read_text(path)?, path.parent().unwrap_or(Path::new("")));
    ensure!(
        list.lines().next().is_some(),
        "{}: the list names no pipeline",
        path.display()
    );
    let lines = || {
        list.lines()
            .map(|line| line.with_context(|| path.display().to_string()))
    };
    let name = |line: &ListLine| format!("{}:{}", path.display(), line.number);
    let load = |line: &ListLine| load(line).with_context(|| name(line));
    let work = |line: &ListLine, loaded| work(line, loaded).with_context(|| name(line));
    let common: Vec<_> = common.into_iter().chain([path]).collect();
    batch.run(
        "pipeline",
        &common,
        lines,
        Steps {
            name,
            files,
            load,
            work,
        },
    )
}
