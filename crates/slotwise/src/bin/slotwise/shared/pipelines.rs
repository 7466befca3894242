//! One pipeline or a list of them, as jobs.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use slotwise::{ListLine, PipelineList};

use super::batch::{Batch, Outcome, Steps};
use super::input::{Pipeline, Source};

/// One pipeline or a list of them, as `link` and `compile` take.
#[derive(Debug, clap::Args)]
pub(crate) struct Pipelines {
    /// The pipeline's stages, in any order: FILE or FILE:ENTRY
    #[arg(value_name = "STAGE", required_unless_present = "list", conflicts_with = "list")]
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
        table: &impl Display,
    ) -> Result<String> {
        #[derive(Serialize)]
        struct Json<T> {
            #[serde(skip_serializing_if = "Option::is_none")]
            line: Option<usize>,
            files: Vec<String>,
            #[serde(flatten)]
            data: T,
        }
        let files = || self.pipeline.files.0.iter().map(Source::to_string).collect();
        let whole = || Json { line: self.line, files: files(), data };
        Ok(match (json, self.line) {
            (false, None) => table.to_string(),
            (false, Some(_)) => String::new(),
            (true, None) => serde_json::to_string_pretty(&whole())? + "\n",
            (true, Some(_)) => serde_json::to_string(&whole())? + "\n",
        })
    }

    /// Where its files go, given `-o`.
    pub(crate) fn folder(&self, output: &Path) -> PathBuf {
        self.line.map_or_else(|| output.to_owned(), |line| output.join(line.to_string()))
    }
}

impl Pipelines {
    /// Loads each pipeline, does `work` on it, and shows the outcome.
    pub(crate) fn run(&self, work: impl Fn(Job) -> Result<Outcome> + Sync) -> Result<()> {
        let Some(path) = &self.list else {
            return work(Job { pipeline: Pipeline::load(&self.stages)?, line: None })?.finish();
        };
        let load = |line: &ListLine| {
            let pipeline = Pipeline::load(&line.stages)?;
            let bytes = pipeline.bytes;
            Ok((pipeline, bytes))
        };
        each_line(&self.batch, path, load, |line, pipeline| {
            work(Job { pipeline, line: Some(line.number) })
        })
    }
}

/// Takes these [`Steps`] for each line of the list at `path`, as a batch. An error starts with its line.
pub(crate) fn each_line<Loaded>(
    batch: &Batch,
    path: &Path,
    load: impl Fn(&ListLine) -> Result<(Loaded, u64)> + Sync,
    work: impl Fn(&ListLine, Loaded) -> Result<Outcome> + Sync,
) -> Result<()> {
    let list = PipelineList::read(path).with_context(|| path.display().to_string())?;
    ensure!(list.lines().next().is_some(), "{}: the list names no pipeline", path.display());
    let lines = || list.lines().map(|line| line.with_context(|| path.display().to_string()));
    let name = |line: &ListLine| format!("{}:{}", path.display(), line.number);
    let load = |line: &ListLine| load(line).with_context(|| name(line));
    let work = |line: &ListLine, loaded| work(line, loaded).with_context(|| name(line));
    batch.run("pipeline", lines, Steps { name, load, work })
}
