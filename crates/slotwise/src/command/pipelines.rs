//! One pipeline or a list of them, as jobs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use slotwise::{ListLine, Pipeline, PipelineList};

use super::batch::{Batch, BatchFlags, Outcome};
use super::input::{Assemble, LoadedPipeline, Source, StageFiles, read_text};
use super::output::{JobFiles, Plan, PlannedOutput};

/// The pipelines that `link` and `compile` are given.
#[derive(Debug, clap::Args)]
pub(crate) struct PipelineArguments {
    /// The pipeline's stages, in any order: FILE or FILE:ENTRY
    #[arg(
        value_name = "STAGE",
        required_unless_present = "list",
        conflicts_with = "list"
    )]
    stages: Vec<PathBuf>,
    /// A list with one pipeline a line; outputs go to DIR/<line number>/
    #[arg(long = "batch", value_name = "LIST", conflicts_with = "report")]
    list: Option<PathBuf>,
    #[command(flatten)]
    batch: BatchFlags,
}

/// A pipeline's line in the list, or `None` for one that is named on the command line.
pub(crate) type LineNumber = Option<usize>;

/// What a subcommand does with each pipeline.
pub(crate) trait PipelineWork: Sync {
    /// The files that the run reads besides the stages and the list.
    fn extra_inputs(&self) -> Vec<&Path>;

    /// How the stages that are given belong together.
    fn assemble(&self) -> Assemble {
        Pipeline::new
    }

    /// What [`PipelineWork::run`] will write. The stages are in the order that they were given.
    fn outputs(&self, stages: &[Source], line: LineNumber) -> Vec<PlannedOutput>;

    fn run(&self, loaded: LoadedPipeline, line: LineNumber) -> Result<Outcome>;
}

impl PipelineArguments {
    /// Loads each pipeline, does `work` on it, and writes and shows the outcome.
    pub(crate) fn run(&self, work: &impl PipelineWork) -> Result<()> {
        if let Some(path) = &self.list {
            return self.batch.run(&ListBatch {
                list: ListFile::read(path)?,
                extra_inputs: work.extra_inputs(),
                files: |line: &ListLine| job_files(work, &line.stages, Some(line.number)),
                work: |line: &ListLine| {
                    let loaded = LoadedPipeline::load_as(work.assemble(), &line.stages)?;
                    work.run(loaded, Some(line.number))
                },
            });
        }
        let loaded = LoadedPipeline::load_as(work.assemble(), &self.stages)?;
        let files = || job_files(work, &self.stages, None);
        Plan::check_one(&work.extra_inputs(), files)?;
        work.run(loaded, None)?.finish()
    }
}

fn job_files(work: &impl PipelineWork, stages: &[PathBuf], line: LineNumber) -> JobFiles {
    let sources = Source::parse_all(stages);
    let outputs = work.outputs(&sources, line);
    if outputs.is_empty() {
        // Then no job of this run writes anything, and the inputs need no protection.
        return JobFiles::default();
    }
    let inputs = sources.into_iter().map(|source| source.path).collect();
    JobFiles { inputs, outputs }
}

/// Where the files of a pipeline go, given `-o`.
pub(crate) fn output_folder(output: &Path, line: LineNumber) -> PathBuf {
    match line {
        Some(number) => output.join(number.to_string()),
        None => output.to_owned(),
    }
}

/// What `--json` prints for a pipeline: its files, and then the fields of `result`. In a batch that
/// is one line.
pub(crate) fn result_json(
    files: &StageFiles,
    line: LineNumber,
    result: &impl Serialize,
) -> Result<String> {
    #[derive(Serialize)]
    struct Json<T> {
        #[serde(skip_serializing_if = "Option::is_none")]
        line: LineNumber,
        files: Vec<String>,
        #[serde(flatten)]
        result: T,
    }
    let json = Json {
        line,
        files: files.in_order().iter().map(Source::to_string).collect(),
        result,
    };
    let text = match line {
        Some(_) => serde_json::to_string(&json)?,
        None => serde_json::to_string_pretty(&json)?,
    };
    Ok(text + "\n")
}

/// The file that `--batch` names.
pub(crate) struct ListFile<'a> {
    path: &'a Path,
    pipelines: PipelineList,
}

impl<'a> ListFile<'a> {
    pub(crate) fn read(path: &'a Path) -> Result<Self> {
        let pipelines = PipelineList::new(read_text(path)?, list_folder(path));
        ensure!(
            pipelines.lines().next().is_some(),
            "{}: the list names no pipeline",
            path.display()
        );
        Ok(Self { path, pipelines })
    }
}

/// The folder that the names in a list are relative to.
pub(crate) fn list_folder(list: &Path) -> &Path {
    list.parent().unwrap_or(Path::new(""))
}

/// A batch with a job for each line of a list.
pub(crate) struct ListBatch<'a, Files, Work> {
    pub(crate) list: ListFile<'a>,
    /// The files that the run reads besides the stages and the list.
    pub(crate) extra_inputs: Vec<&'a Path>,
    /// Says what a line's job will read and write.
    pub(crate) files: Files,
    /// Does a line's job.
    pub(crate) work: Work,
}

impl<Files, Work> Batch for ListBatch<'_, Files, Work>
where
    Files: Fn(&ListLine) -> JobFiles + Sync,
    Work: Fn(&ListLine) -> Result<Outcome> + Sync,
{
    type Job = ListLine;

    const NOUN: &'static str = "pipeline";

    fn shared_inputs(&self) -> Vec<&Path> {
        let extra = self.extra_inputs.iter().copied();
        extra.chain([self.list.path]).collect()
    }

    fn jobs(&self) -> impl Iterator<Item = Result<ListLine>> + Send {
        let lines = self.list.pipelines.lines();
        lines.map(|line| line.with_context(|| self.list.path.display().to_string()))
    }

    fn name(&self, line: &ListLine) -> String {
        format!("{}:{}", self.list.path.display(), line.number)
    }

    fn files(&self, line: &ListLine) -> JobFiles {
        (self.files)(line)
    }

    fn run(&self, line: &ListLine) -> Result<Outcome> {
        (self.work)(line).with_context(|| self.name(line))
    }
}
