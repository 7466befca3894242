//! `slotwise diff`.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use slotwise::ir_exec::{self, Options, Stop, Verdict};
use slotwise::{ListLine, Module};

use crate::command::batch::{BatchFlags, Outcome};
use crate::command::console::{self, AlreadyReported, MultiLine, Usage};
use crate::command::escape;
use crate::command::flags::{ExecutionFlags, allow_repeated_switch, count_up_to};
use crate::command::input::{LoadedPipeline, Source};
use crate::command::locate::Locator;
use crate::command::output::JobFiles;
use crate::command::pipelines::{ListBatch, ListFile, list_folder, output_folder};

const EXAMPLES: &str = "\
Examples:
  slotwise diff lit.frag.spv --against small.spv
  slotwise diff lit.vert.spv lit.frag.spv --against linked/lit.vert.spv linked/lit.frag.spv
  slotwise diff --batch pipelines.txt --against optimised";

/// Say whether two pipelines behave alike
///
/// Both run on the reference executor, with inputs made for the first. Where the first is undefined,
/// the second is free. The verdict is `same`, `differs` (exit status 1) or `not checked`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
pub(crate) struct Diff {
    /// The original's stages, in any order: FILE or FILE:ENTRY
    #[arg(
        value_name = "STAGE",
        required_unless_present = "list",
        conflicts_with = "list"
    )]
    stages: Vec<PathBuf>,
    /// The other pipeline's stages; in a batch, the folder that `opt` or `link --batch` wrote
    #[arg(long, value_name = "STAGE", required = true, num_args = 1.., action = clap::ArgAction::Append)]
    against: Vec<PathBuf>,
    /// A list with one original pipeline a line
    #[arg(long = "batch", value_name = "LIST")]
    list: Option<PathBuf>,
    /// Compare floats bit for bit
    #[arg(long)]
    exact: bool,
    /// How many seeds to try [default: up to 24, fewer for a slow shader]
    #[arg(long, value_name = "N", value_parser = count_up_to(u32::MAX))]
    seeds: Option<u32>,
    /// Exit with status 1 for `not checked` too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    execution: ExecutionFlags,
    #[command(flatten)]
    batch: BatchFlags,
}

impl Diff {
    pub(crate) fn run(self) -> Result<()> {
        let mut options = self.execution.options()?;
        options.exact = self.exact;
        if let Some(seeds) = self.seeds {
            options.seeds = seeds;
            // A slow shader would otherwise get fewer.
            options.effort = u64::MAX;
        }
        if let Some(list) = &self.list {
            return self.run_batch(list, &options);
        }
        let verdict = self.compare(&self.stages, &self.against, &options)?;
        console::print(format!("{verdict:#}\n"))?;
        ensure!(!self.is_failure(&verdict), AlreadyReported);
        Ok(())
    }

    fn is_failure(&self, verdict: &Verdict) -> bool {
        match verdict {
            Verdict::Same { .. } => false,
            Verdict::Differs(_) => true,
            Verdict::NotChecked(_) => self.strict,
        }
    }

    fn compare(&self, first: &[PathBuf], second: &[PathBuf], options: &Options) -> Result<Verdict> {
        let first_modules = load(first)?;
        let second_modules = load(second)?;
        let first = ir_exec::Pipeline::new(first_modules.iter().map(Module::shader));
        let second = ir_exec::Pipeline::new(second_modules.iter().map(Module::shader));
        // Inputs that do not fit the shaders are the user's mistake, and not a verdict.
        if let Some(inputs) = self.execution.inputs_file()
            && let Err(stop @ Stop::Input(_)) = ir_exec::run(&first, options, options.first_seed)
        {
            bail!("{}: {stop}", inputs.display());
        }
        Ok(escape::verdict(ir_exec::compare(&first, &second, options)))
    }

    fn run_batch(&self, list: &Path, options: &Options) -> Result<()> {
        let results = match &self.against[..] {
            [folder] if folder.is_dir() => folder,
            _ => bail!(Usage("with --batch, --against takes one folder".to_owned())),
        };
        let compare_line = |line: &ListLine| {
            let others = counterparts(line, list, results)?;
            let verdict = self.compare(&line.stages, &others, options)?;
            ensure!(!self.is_failure(&verdict), MultiLine(verdict.to_string()));

            let mut outcome = Outcome::default();
            if let Verdict::Same { .. } = verdict {
                outcome.totals.verified = 1;
            } else {
                outcome.totals.not_checked = 1;
                let warning = format!("{}:{}: {verdict}", list.display(), line.number);
                outcome.warnings.push(warning);
            }
            Ok(outcome)
        };
        self.batch.run(&ListBatch {
            list: ListFile::read(list)?,
            extra_inputs: Vec::new(),
            files: |_: &ListLine| JobFiles::default(),
            work: compare_line,
        })
    }
}

/// A lone module may have several entry points, which are all compared.
fn load(stages: &[PathBuf]) -> Result<Vec<Module>> {
    match stages {
        [only] => Ok(vec![Source::parse(only).load()?]),
        _ => Ok(LoadedPipeline::load(stages)?.pipeline.modules().to_vec()),
    }
}

/// The stages under `results` that a line of `list` is compared with. They are in the line's own
/// folder if `link --batch` wrote them, and at the same relative paths if `opt` did.
fn counterparts(line: &ListLine, list: &Path, results: &Path) -> Result<Vec<PathBuf>> {
    let line_folder = output_folder(results, Some(line.number));
    let linked_path = |stage: &PathBuf| line_folder.join(Source::parse(stage).output_name());
    let is_linked = line.stages.iter().any(|stage| linked_path(stage).exists());

    let mut locator = Locator::default();
    let mut counterparts = Vec::new();
    for stage in &line.stages {
        let counterpart = if is_linked {
            linked_path(stage)
        } else if let Some(relative) = path_inside(list_folder(list), stage, &mut locator) {
            results.join(relative)
        } else {
            bail!(
                "{}: there is no {}, and a stage outside the list's folder has no other place under {}",
                stage.display(),
                linked_path(stage).display(),
                results.display()
            );
        };
        let mut file_of = |argument| locator.locate(&Source::parse(argument).path).path;
        ensure!(
            file_of(stage) != file_of(&counterpart),
            "{}: it would be compared with itself; give --against the folder of the results",
            stage.display()
        );
        counterparts.push(counterpart);
    }
    Ok(counterparts)
}

/// The way from `folder` down to `file`, if there is one.
fn path_inside(folder: &Path, file: &Path, locator: &mut Locator) -> Option<PathBuf> {
    let descends = |step| matches!(step, Component::Normal(_) | Component::CurDir);
    // The spelling comes first: `opt` follows links under a folder, and its results have their names.
    if let Ok(relative) = file.strip_prefix(folder)
        && relative.components().all(descends)
    {
        return Some(relative.to_owned());
    }
    let parent = locator.locate(file.parent()?).path;
    let relative = parent.strip_prefix(locator.locate(folder).path).ok()?;
    Some(relative.join(file.file_name()?))
}
