//! Each file and each pipeline through SPIRV-Cross and naga, as it came and as slotwise leaves it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use judges::translators::{Outcome, Regression, Rewrite, Road, Translators, table};
use judges::{Cache, Key, run_guarded};
use rayon::prelude::*;
use slotwise::Tuning;

use super::Run;
use crate::workspace;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Translators")]
pub(super) struct TranslatorOptions {
    /// Leave out the other measurements
    #[arg(long, conflicts_with_all = ["peer", "save", "against"])]
    pub(super) only_translators: bool,
    /// Take only these roads
    #[arg(long, value_name = "ROAD,...", value_delimiter = ',')]
    roads: Vec<Road>,
    /// Tune the outputs that are translated
    #[arg(long, value_name = "GPU")]
    tune: Option<Tuning>,
    /// Translate only the files and pipelines whose names hold one of these texts
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Keep the outcomes here, by the contents of the files, and use those that are there already
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Leave the modules and translations of what got worse here
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

/// A shader or a pipeline for slotwise to work on.
struct Job {
    name: String,
    stages: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
enum Subcommand {
    Opt,
    Link,
}

impl Subcommand {
    fn name(self) -> &'static str {
        match self {
            Self::Opt => "opt",
            Self::Link => "link",
        }
    }
}

/// Puts the outputs of one subcommand before the translators.
#[derive(Clone, Copy)]
struct SubcommandCheck<'a> {
    run: &'a Run<'a>,
    options: &'a TranslatorOptions,
    translators: &'a Translators,
    cache: &'a Cache,
    subcommand: Subcommand,
}

impl TranslatorOptions {
    /// Prints a table for `opt` and one for `link`, and gives the faults.
    pub(super) fn run(
        &self,
        run: &Run<'_>,
        folder: &Path,
        list: Option<&Path>,
    ) -> Result<Vec<String>> {
        let translators = Translators::installed(&run.judges).map_err(Error::msg)?;
        let cache = match &self.cache {
            Some(path) => Cache::open(path).with_context(|| path.display().to_string())?,
            None => Cache::default(),
        };
        let opt = SubcommandCheck {
            run,
            options: self,
            translators: &translators,
            cache: &cache,
            subcommand: Subcommand::Opt,
        };
        let mut faults = opt.judge(file_jobs(folder)?)?;
        if let Some(list) = list {
            let link = SubcommandCheck {
                subcommand: Subcommand::Link,
                ..opt
            };
            faults.extend(link.judge(pipeline_jobs(list)?)?);
        }
        Ok(faults)
    }

    fn selects(&self, job: &Job) -> bool {
        self.filter.is_empty() || self.filter.iter().any(|text| job.name.contains(text))
    }

    fn roads(&self) -> &[Road] {
        if self.roads.is_empty() {
            Road::all()
        } else {
            &self.roads
        }
    }
}

fn file_jobs(folder: &Path) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for file in workspace::files(folder, "spv")? {
        jobs.push(Job {
            name: file.strip_prefix(folder)?.display().to_string(),
            stages: vec![file],
        });
    }
    Ok(jobs)
}

fn pipeline_jobs(list: &Path) -> Result<Vec<Job>> {
    let list_folder = list.parent().context("a list is a file")?;
    let mut jobs = Vec::new();
    for line in workspace::pipelines(list)? {
        let first_stage = &line.stages[0];
        let as_listed = first_stage.strip_prefix(list_folder).unwrap_or(first_stage);
        jobs.push(Job {
            name: format!("line {} ({})", line.number, as_listed.display()),
            stages: line.stages,
        });
    }
    Ok(jobs)
}

impl SubcommandCheck<'_> {
    /// Prints the table for `jobs`, and gives the faults.
    fn judge(&self, mut jobs: Vec<Job>) -> Result<Vec<String>> {
        let subcommand = self.subcommand.name();
        jobs.retain(|job| self.options.selects(job));
        let results: Vec<_> = jobs
            .par_iter()
            .enumerate()
            .map(|(number, job)| self.rewrite(number, job))
            .collect();

        let mut faults = Vec::new();
        let mut rewrites = Vec::new();
        for (job, result) in jobs.iter().zip(results) {
            match result {
                Ok(rewrite) => rewrites.extend(rewrite),
                Err(error) => faults.push(format!("{subcommand}: {}: {error:#}", job.name)),
            }
        }
        let invalid: Vec<_> = rewrites
            .par_iter()
            .filter_map(|rewrite| {
                let rule = rewrite
                    .output
                    .iter()
                    .find_map(|file| self.broken_rule(file))?;
                Some(format!("{subcommand}: invalid: {}: {rule}", rewrite.name))
            })
            .collect();

        let compare = |first: &[PathBuf], second: &[PathBuf]| self.compare(first, second);
        let mut tallies = Vec::new();
        for &road in self.options.roads() {
            tallies.push(
                self.translators
                    .judge(road, &rewrites, &compare, self.cache),
            );
        }
        println!(
            "\n{} through the translators, before and after `{subcommand}`",
            rewrites.len()
        );
        print!("{}", table(&tallies));
        println!("{} outputs break a rule of SPIR-V", invalid.len());

        faults.extend(invalid);
        for regression in tallies.iter().flat_map(|tally| &tally.worse) {
            faults.push(format!("{subcommand}: {regression}"));
            if let Some(folder) = &self.options.keep {
                self.keep(regression, folder)?;
            }
        }
        Ok(faults)
    }

    /// Runs slotwise. `None` if an input is invalid to begin with.
    fn rewrite(&self, number: usize, job: &Job) -> Result<Option<Rewrite>> {
        let subcommand = self.subcommand.name();
        let folder = self
            .run
            .scratch
            .join(format!("translators/{subcommand}/{number}"));
        let mut output = Vec::new();
        for stage in &job.stages {
            let name = stage.file_name().filter(|_| stage.is_file());
            let name = name.with_context(|| format!("no file {}", stage.display()))?;
            output.push(folder.join(name));
            if self.validate(stage).is_err() {
                return Ok(None);
            }
        }
        let destination = match self.subcommand {
            Subcommand::Opt => &output[0],
            Subcommand::Link => &folder,
        };
        let mut command = self.run.slotwise();
        command
            .arg(subcommand)
            .args(&job.stages)
            .arg("-o")
            .arg(destination)
            .args(self.options.tune.map(|tuning| format!("--tune={tuning}")));
        run_guarded(&mut command)
            .into_result()
            .map_err(Error::msg)?;
        Ok(Some(Rewrite {
            name: job.name.clone(),
            original: job.stages.clone(),
            output,
        }))
    }

    /// What `slotwise diff` says of two pipelines.
    fn compare(&self, first: &[PathBuf], second: &[PathBuf]) -> Outcome {
        let mut diff = self.run.slotwise();
        diff.arg("diff").args(first).arg("--against").args(second);
        let text = run_guarded(&mut diff).text;
        let verdict = text.lines().find(|line| !line.starts_with("warning"));
        Outcome::of_verdict(verdict.unwrap_or_default())
    }

    /// Leaves the files that show a regression in a folder of their own, under `parent`.
    fn keep(&self, regression: &Regression, parent: &Path) -> Result<()> {
        let Regression { road, rewrite, .. } = regression;
        let name = rewrite.name.replace(|c: char| !c.is_alphanumeric(), "-");
        let folder = parent
            .join(format!("{}-{road}", self.subcommand.name()))
            .join(name);
        fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        let compare = |first: &[PathBuf], second: &[PathBuf]| self.compare(first, second);
        self.translators.keep(*road, rewrite, &compare, &folder);
        Ok(())
    }

    fn validate(&self, file: &PathBuf) -> Result<(), String> {
        let validate = || run_guarded(&mut self.run.judges.validator(file)).into_result();
        self.cache
            .get_or_put(Key::new("spirv-val", [file]), validate)
    }

    /// The first rule of SPIR-V that `file` breaks, whether `spirv-val` knows the rule or not.
    fn broken_rule(&self, file: &PathBuf) -> Option<String> {
        if let Err(error) = self.validate(file) {
            return Some(error);
        }
        self.cache.get_or_put(Key::new("rules", [file]), || {
            let listing = self.run.judges.disassemble(file);
            listing.broken_rules().into_iter().next()
        })
    }
}
