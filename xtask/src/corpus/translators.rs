//! Each file and each pipeline through SPIRV-Cross and naga, as it came and as slotwise leaves it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use judges::translators::{Outcome, Rewrite, Road, Translators, table};
use judges::{Cache, Key, run_guarded};
use rayon::prelude::*;
use slotwise::PipelineList;

use super::Run;
use crate::workspace;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Translators")]
pub(super) struct Translation {
    /// Leave out the other measurements
    #[arg(long, conflicts_with_all = ["peer", "save", "against"])]
    pub(super) only_translators: bool,
    /// Take only these roads
    #[arg(long, value_name = "ROAD,...", value_delimiter = ',')]
    roads: Vec<Road>,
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

/// One subcommand's turn before the translators.
struct Trial<'a> {
    run: &'a Run<'a>,
    options: &'a Translation,
    translators: &'a Translators,
    cache: &'a Cache,
    /// `opt` or `link`.
    subcommand: &'a str,
}

impl Translation {
    /// Prints a table for `opt` and one for `link`, and gives the faults.
    pub(super) fn run(
        &self,
        run: &Run<'_>,
        folder: &Path,
        list: Option<&Path>,
    ) -> Result<Vec<String>> {
        let translators = &Translators::installed(&run.judges).map_err(|error| anyhow!(error))?;
        let cache = &match &self.cache {
            Some(path) => Cache::open(path).with_context(|| path.display().to_string())?,
            None => Cache::default(),
        };
        let trial = |subcommand| Trial {
            run,
            options: self,
            translators,
            cache,
            subcommand,
        };
        let mut faults = trial("opt").judge(file_jobs(folder)?)?;
        if let Some(list) = list {
            faults.extend(trial("link").judge(pipeline_jobs(list)?)?);
        }
        Ok(faults)
    }

    fn selects(&self, job: &Job) -> bool {
        self.filter.is_empty() || self.filter.iter().any(|text| job.name.contains(text))
    }
}

fn file_jobs(folder: &Path) -> Result<Vec<Job>> {
    let job = |file: PathBuf| {
        Ok(Job {
            name: file.strip_prefix(folder)?.display().to_string(),
            stages: vec![file],
        })
    };
    workspace::files(folder, "spv")?
        .into_iter()
        .map(job)
        .collect()
}

fn pipeline_jobs(path: &Path) -> Result<Vec<Job>> {
    let list = PipelineList::read(path).with_context(|| path.display().to_string())?;
    let mut jobs = Vec::new();
    for line in list.lines() {
        let line = line?;
        let first = &line.stages[0];
        let first = first
            .strip_prefix(path.parent().unwrap_or(path))
            .unwrap_or(first);
        let name = format!("line {} ({})", line.number, first.display());
        jobs.push(Job {
            name,
            stages: line.stages,
        });
    }
    Ok(jobs)
}

impl Trial<'_> {
    fn judge(&self, mut jobs: Vec<Job>) -> Result<Vec<String>> {
        let subcommand = self.subcommand;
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
        let broken: Vec<_> = rewrites
            .par_iter()
            .filter_map(|one| self.broken_rule(one))
            .collect();

        let compare = |first: &[PathBuf], second: &[PathBuf]| {
            let mut diff = Command::new(self.run.slotwise);
            diff.arg("diff").args(first).arg("--against").args(second);
            let text = run_guarded(&mut diff).text;
            let verdict = text.lines().find(|line| !line.starts_with("warning"));
            Outcome::of_verdict(verdict.unwrap_or_default())
        };
        let roads = if self.options.roads.is_empty() {
            Road::all()
        } else {
            &self.options.roads
        };
        let judge = |&road| {
            self.translators
                .judge(road, &rewrites, &compare, self.cache)
        };
        let tallies: Vec<_> = roads.iter().map(judge).collect();

        println!(
            "\n{} through the translators, before and after `{subcommand}`",
            rewrites.len()
        );
        print!("{}", table(&tallies));
        println!("{} outputs break a rule of SPIR-V", broken.len());
        faults.extend(broken);

        for regression in tallies.iter().flat_map(|tally| &tally.worse) {
            faults.push(format!("{subcommand}: {regression}"));
            if let Some(keep) = &self.options.keep {
                let name = regression
                    .rewrite
                    .name
                    .replace(|c: char| !c.is_alphanumeric(), "-");
                let folder = keep
                    .join(format!("{subcommand}-{}", regression.road))
                    .join(name);
                fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
                self.translators
                    .keep(regression.road, &regression.rewrite, &compare, &folder);
            }
        }
        Ok(faults)
    }

    /// Runs slotwise. `None` if an input is invalid to begin with.
    fn rewrite(&self, number: usize, job: &Job) -> Result<Option<Rewrite>> {
        let folder = self
            .run
            .scratch
            .join(format!("translators/{}/{number}", self.subcommand));
        let mut output = Vec::new();
        for stage in &job.stages {
            let name = stage.file_name().filter(|_| stage.is_file());
            output.push(folder.join(name.with_context(|| format!("no file {}", stage.display()))?));
            if self.validate(stage).is_err() {
                return Ok(None);
            }
        }
        let destination = if self.subcommand == "opt" {
            &output[0]
        } else {
            &folder
        };
        let mut command = Command::new(self.run.slotwise);
        command
            .arg(self.subcommand)
            .args(&job.stages)
            .arg("-o")
            .arg(destination);
        run_guarded(&mut command)
            .into_result()
            .map_err(|error| anyhow!(error))?;
        Ok(Some(Rewrite {
            name: job.name.clone(),
            original: job.stages.clone(),
            output,
        }))
    }

    fn validate(&self, file: &PathBuf) -> Result<(), String> {
        let validate = || run_guarded(&mut self.run.judges.validator(file)).into_result();
        self.cache
            .get_or_put(Key::new("spirv-val", [file]), validate)
    }

    /// The first rule that an output breaks, whether `spirv-val` knows it or not.
    fn broken_rule(&self, rewrite: &Rewrite) -> Option<String> {
        let check = |file: &PathBuf| {
            let own_rules = || {
                self.run
                    .judges
                    .disassemble(file)
                    .broken_rules()
                    .into_iter()
                    .next()
            };
            let invalid = self.validate(file).err();
            invalid.or_else(|| self.cache.get_or_put(Key::new("rules", [file]), own_rules))
        };
        let rule = rewrite.output.iter().find_map(check)?;
        Some(format!(
            "{}: invalid: {}: {rule}",
            self.subcommand, rewrite.name
        ))
    }
}
