//! `slotwise diff`.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ir_exec::{Options, Stop, Verdict};
use slotwise::{ListLine, Module};

use crate::command::arguments::{allow_repeated_switch, count_up_to};
use crate::command::batch::{Batch, Outcome};
use crate::command::console::{self, Lines, Reported, Usage};
use crate::command::execution::Execution;
use crate::command::input::{Pipeline, Source};
use crate::command::locate::Locator;
use crate::command::output::JobFiles;
use crate::command::{escape, pipelines};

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
    execution: Execution,
    #[command(flatten)]
    batch: Batch,
}

impl Diff {
    pub(crate) fn run(self) -> Result<()> {
        let mut options = self.execution.options()?;
        options.exact = self.exact;
        if let Some(seeds) = self.seeds {
            (options.seeds, options.effort) = (seeds, u64::MAX);
        }
        if let Some(list) = &self.list {
            return self.each_line(list, &options);
        }
        let verdict = self.compare(&self.stages, &self.against, &options)?;
        console::print(format!("{verdict:#}\n"))?;
        if self.fails(&verdict) {
            Err(Reported.into())
        } else {
            Ok(())
        }
    }

    fn fails(&self, verdict: &Verdict) -> bool {
        match verdict {
            Verdict::Same { .. } => false,
            Verdict::Differs(_) => true,
            Verdict::NotChecked(_) => self.strict,
        }
    }

    fn compare(&self, first: &[PathBuf], second: &[PathBuf], options: &Options) -> Result<Verdict> {
        let modules = [load(first)?, load(second)?];
        let [first, second] = modules
            .each_ref()
            .map(|it| ir_exec::Pipeline::new(it.iter().map(Module::shader)));
        if let Some(file) = self.execution.file()
            && let Err(stop @ Stop::Input(_)) = ir_exec::run(&first, options, options.first_seed)
        {
            bail!("{file}: {stop}");
        }
        Ok(escape::verdict(ir_exec::compare(&first, &second, options)))
    }

    fn each_line(&self, path: &Path, options: &Options) -> Result<()> {
        let folder = match &self.against[..] {
            [folder] if folder.is_dir() => folder,
            _ => return Err(Usage("with --batch, --against takes one folder".to_owned()).into()),
        };
        // Running takes far longer than reading, so nothing is read ahead.
        let load = |_: &_| Ok(((), 0));
        let writes_nothing = |_: &_| JobFiles::default();
        pipelines::each_line(&self.batch, path, None, writes_nothing, load, |line, ()| {
            let others = counterparts(line, path, folder)?;
            let mut outcome = Outcome::default();
            match self.compare(&line.stages, &others, options)? {
                verdict if self.fails(&verdict) => bail!(Lines(verdict.to_string())),
                Verdict::Same { .. } => outcome.totals.verified = 1,
                verdict => {
                    outcome.totals.not_checked = 1;
                    outcome
                        .warnings
                        .push(format!("{}:{}: {verdict}", path.display(), line.number));
                }
            }
            Ok(outcome)
        })
    }
}

/// The stages under `against` that a line of the list at `list` is compared with: in the line's own
/// folder, as `link --batch` writes them, or else at the same relative paths, as `opt` does.
fn counterparts(line: &ListLine, list: &Path, against: &Path) -> Result<Vec<PathBuf>> {
    let own_folder = pipelines::folder_for(against, Some(line.number));
    let linked = |stage: &PathBuf| own_folder.join(Source::new(stage).output_name());
    let is_linked = line.stages.iter().any(|stage| linked(stage).exists());
    let list_folder = list.parent().unwrap_or(Path::new(""));

    let mut locator = Locator::default();
    let counterpart = |stage: &PathBuf| {
        let other = match path_inside(list_folder, stage, &mut locator) {
            _ if is_linked => linked(stage),
            Some(relative) => against.join(relative),
            None => bail!(
                "{}: there is no {}, and a stage outside the list's folder has no other place under {}",
                stage.display(),
                linked(stage).display(),
                against.display()
            ),
        };
        let [first, second] =
            [stage, &other].map(|path| locator.locate(&Source::new(path).path).path);
        ensure!(
            first != second,
            "{}: it would be compared with itself; give --against the folder of the results",
            stage.display()
        );
        Ok(other)
    };
    line.stages.iter().map(counterpart).collect()
}

/// The way from `folder` down to `file`, if there is one.
fn path_inside(folder: &Path, file: &Path, locator: &mut Locator) -> Option<PathBuf> {
    let only_descends = |path: &&Path| {
        path.components()
            .all(|step| matches!(step, Component::Normal(_) | Component::CurDir))
    };
    // `opt` follows links under a folder, and its results have the links' names.
    if let Some(relative) = file.strip_prefix(folder).ok().filter(only_descends) {
        return Some(relative.to_owned());
    }
    let parent = locator.locate(file.parent()?).path;
    let relative = parent.strip_prefix(locator.locate(folder).path).ok()?;
    Some(relative.join(file.file_name()?))
}

/// A lone module may have several entry points, which are all compared.
fn load(stages: &[PathBuf]) -> Result<Vec<Module>> {
    match stages {
        [only] => Ok(vec![Source::new(only).load()?]),
        _ => Ok(Pipeline::load(stages)?.modules),
    }
}
