//! `cargo xtask corpus`: the quality of the code, beside that of `spirv-opt -O`, and what
//! SPIRV-Cross and naga make of it.

mod files;
mod pipelines;
mod translators;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace;

/// Every figure of a run: for each measure, its value for each file or pipeline.
type Figures = BTreeMap<String, BTreeMap<String, u64>>;

/// Optimise every .spv file under a folder, measure the results beside spirv-opt -O, and put them
/// through SPIRV-Cross and naga
#[derive(Debug, clap::Args)]
pub(crate) struct Corpus {
    folder: PathBuf,
    /// Also link the pipelines of this list, and compile them for each target
    #[arg(long, value_name = "LIST")]
    pipelines: Option<PathBuf>,
    /// Keep spirv-opt's outputs here, and use those that are there already
    #[arg(long, value_name = "DIR")]
    peer: Option<PathBuf>,
    /// How many of the worst files to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    worst: usize,
    /// Save this run's figures
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Say what this run helped and hurt, against a saved one
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    translation: translators::Translation,
}

/// What the measurements share.
struct Run<'a> {
    slotwise: &'a Path,
    judges: judges::Judges,
    scratch: &'a Path,
    /// The input folder's mirror through `spirv-opt -O`.
    peer: PathBuf,
    figures: Figures,
    /// What slotwise got wrong.
    faults: Vec<String>,
}

impl Corpus {
    pub(crate) fn run(&self, slotwise: &Path) -> Result<()> {
        let before = self.against.as_deref().map(load).transpose()?;
        let scratch = tempfile::tempdir()?;
        let mut run = Run {
            slotwise,
            judges: workspace::judges()?,
            scratch: scratch.path(),
            peer: self
                .peer
                .clone()
                .unwrap_or_else(|| scratch.path().join("peer")),
            figures: Figures::new(),
            faults: Vec::new(),
        };
        if !self.translation.only_translators {
            run.files(&self.folder, self.worst)?;
            if let Some(list) = &self.pipelines {
                run.pipelines(list, &self.folder)?;
            }
        }
        let faults = self
            .translation
            .run(&run, &self.folder, self.pipelines.as_deref())?;
        run.faults.extend(faults);
        if let Some(before) = before {
            print!("{}", compare(&before, &run.figures, self.worst));
        }
        if let Some(path) = &self.save {
            let json = serde_json::to_string_pretty(&run.figures)?;
            fs::write(path, json).with_context(|| path.display().to_string())?;
        }
        run.faults.iter().for_each(|fault| eprintln!("{fault}"));
        ensure!(run.faults.is_empty(), "{} faults", run.faults.len());
        Ok(())
    }
}

impl Run<'_> {
    /// Runs a batch, and gives its diagnostics. A file that fails shows as a missing output.
    fn batch(&self, configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
        let output = configure(&mut Command::new(self.slotwise)).output()?;
        let diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "{}\n{diagnostics}",
            output.status
        );
        Ok(diagnostics)
    }

    fn record(&mut self, measure: &str, name: &str, value: u64) {
        self.figures
            .entry(measure.to_owned())
            .or_default()
            .insert(name.to_owned(), value);
    }
}

fn load(path: &Path) -> Result<Figures> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| path.display().to_string())
}

/// A figure, and its change from another.
fn change(from: u64, to: u64) -> String {
    format!(
        "{to} ({:+.1}%)",
        (to as f64 - from as f64) / from.max(1) as f64 * 100.0
    )
}

/// What was helped and hurt, among the files and pipelines that both runs have.
fn compare(before: &Figures, after: &Figures, worst: usize) -> String {
    let mut text = String::from("\nAgainst the saved run\n");
    for (measure, now) in after {
        let Some(then) = before.get(measure) else {
            continue;
        };
        let both = now
            .iter()
            .filter_map(|(name, &now)| Some((*then.get(name)?, now, name)));
        let mut both: Vec<_> = both.collect();
        let (old, new) = both
            .iter()
            .fold((0, 0), |sum, row| (sum.0 + row.0, sum.1 + row.1));
        let helped = both.iter().filter(|(then, now, _)| now < then).count();
        let (gained, lost) = (now.len() - both.len(), then.len() - both.len());
        both.retain(|(then, now, _)| now > then);
        both.sort_by_key(|&(then, now, _)| std::cmp::Reverse(now - then));
        let (total, hurt) = (change(old, new), both.len());
        text += &format!(
            "{measure}: {old} -> {total}, {helped} helped, {hurt} hurt, {gained} gained, {lost} lost\n"
        );
        for (then, now, name) in both.iter().take(worst) {
            text += &format!("  hurt {name}: {then} -> {now}\n");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_cover_only_what_both_runs_have() {
        let figures = |rows: &[(&str, u64)]| {
            let rows = rows.iter().map(|&(name, value)| (name.to_owned(), value));
            Figures::from([("bytes".to_owned(), rows.collect())])
        };
        let before = figures(&[("a", 60), ("b", 40), ("gone", 7)]);
        let text = compare(&before, &figures(&[("a", 30), ("b", 45)]), 5);
        assert!(
            text.contains("bytes: 100 -> 75 (-25.0%), 1 helped, 1 hurt, 0 gained, 1 lost"),
            "{text}"
        );
        assert!(text.ends_with("  hurt b: 40 -> 45\n"), "{text}");
    }
}
