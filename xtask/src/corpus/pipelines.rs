//! Each pipeline through `link` and `compile`.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use rayon::prelude::*;
use slotwise::{ListLine, Target};

use super::figures::with_percentage;
use super::{Run, batch};
use crate::measure::spirv::Binary;
use crate::workspace;

/// What a pipeline takes, or several together.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// Of the outputs of each stage but the last.
    slots: u64,
    /// Of the same outputs.
    components: u64,
    /// Of all stages.
    instructions: u64,
}

impl Usage {
    fn of(files: &[PathBuf]) -> Result<Self> {
        let mut stages: Vec<_> = files
            .iter()
            .map(|file| Binary::read(file))
            .collect::<Result<_>>()?;
        stages.sort_by_key(Binary::pipeline_order);
        let mut usage = Self {
            instructions: stages.iter().map(|stage| stage.size().instructions).sum(),
            ..Self::default()
        };
        stages.pop();
        for outputs in stages.iter().filter_map(Binary::output_usage) {
            usage.slots += outputs.slots;
            usage.components += outputs.components;
        }
        Ok(usage)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.slots += other.slots;
        self.components += other.components;
        self.instructions += other.instructions;
    }
}

/// The usage as it came, after `spirv-opt -O` on each stage, and after `slotwise link`.
#[derive(Default)]
struct Usages {
    original: Usage,
    theirs: Usage,
    ours: Usage,
}

impl Usages {
    fn print(&self) {
        let print_row = |label: &str, slots: &str, components: &str, instructions: &str| {
            println!("{label:16}{slots:>18}{components:>18}{instructions:>18}");
        };
        print_row("", "slots", "components", "instructions");
        for (label, usage) in [
            ("original", self.original),
            ("spirv-opt -O", self.theirs),
            ("slotwise link", self.ours),
        ] {
            print_row(
                label,
                &with_percentage(self.original.slots, usage.slots),
                &with_percentage(self.original.components, usage.components),
                &with_percentage(self.original.instructions, usage.instructions),
            );
        }
    }
}

impl Run<'_> {
    /// Links the pipelines of `list`, whose files are under `folder`, and prints the totals.
    pub(super) fn measure_linking(&mut self, list: &Path, folder: &Path) -> Result<()> {
        let lines = workspace::pipelines(list)?;
        let outputs = self.scratch.join("link");
        let diagnostics = batch(
            self.slotwise()
                .args(["link", "--batch"])
                .arg(list)
                .arg("-o")
                .arg(&outputs),
        )?;
        self.faults.extend(errors(&diagnostics).map(str::to_owned));

        // A line that failed has no folder, and its error is among the faults already.
        let output_folder = |line: &ListLine| outputs.join(line.number.to_string());
        let linked: Vec<_> = lines
            .iter()
            .filter(|line| output_folder(line).exists())
            .collect();
        let results: Vec<_> = linked
            .par_iter()
            .map(|line| self.measure_pipeline(line, folder, &output_folder(line)))
            .collect();

        let mut totals = Usages::default();
        let mut valid = 0;
        let mut grew = 0;
        for (line, result) in linked.iter().zip(results) {
            let name = format!("line {}", line.number);
            let Usages {
                original,
                theirs,
                ours,
            } = match result {
                Ok(usages) => usages,
                Err(error) => {
                    self.faults.push(format!("{name}: {error:#}"));
                    continue;
                }
            };
            totals.original += original;
            totals.theirs += theirs;
            totals.ours += ours;
            self.figures.record("link slots", &name, ours.slots);
            self.figures
                .record("link components", &name, ours.components);
            self.figures
                .record("link instructions", &name, ours.instructions);
            valid += 1;
            grew += usize::from(ours.slots > original.slots);
        }
        println!(
            "\n{valid} of {} pipelines link to valid SPIR-V; {grew} need more slots",
            lines.len()
        );
        totals.print();
        Ok(())
    }

    fn measure_pipeline(&self, line: &ListLine, folder: &Path, outputs: &Path) -> Result<Usages> {
        let folder = folder.canonicalize()?;
        let mut theirs = Vec::new();
        let mut ours = Vec::new();
        for stage in &line.stages {
            let absolute = stage.canonicalize()?;
            let relative = absolute
                .strip_prefix(&folder)
                .context("the list names a file outside the folder")?;
            theirs.push(self.peer_outputs.join(relative));

            let linked = outputs.join(stage.file_name().context("a stage is a file")?);
            self.judges.validate(&linked).map_err(Error::msg)?;
            ours.push(linked);
        }
        Ok(Usages {
            original: Usage::of(&line.stages)?,
            theirs: Usage::of(&theirs)?,
            ours: Usage::of(&ours)?,
        })
    }

    /// Compiles `list` for each target, linked and apart, and prints why pipelines were refused.
    pub(super) fn try_targets(&self, list: &Path) -> Result<()> {
        println!();
        for target in Target::NAMES {
            for separate in [None, Some("--separate")] {
                let mut args = vec!["compile", "--target", target];
                args.extend(separate);
                let diagnostics = batch(self.slotwise().args(&args).arg("--batch").arg(list))?;
                let summary = diagnostics.lines().last().unwrap_or_default();
                println!("{}: {summary}", args.join(" "));
                for (cause, count) in count_causes(&diagnostics) {
                    println!("  {count:4} {cause}");
                }
            }
        }
        Ok(())
    }
}

pub(super) fn errors(diagnostics: &str) -> impl Iterator<Item = &str> {
    diagnostics.lines().filter(|line| line.starts_with("error"))
}

/// How often each cause occurs in lines of the form `error: LINE: FILES: cause`.
fn count_causes(diagnostics: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for error in errors(diagnostics) {
        let cause = error.splitn(4, ": ").last().unwrap_or(error);
        *counts.entry(cause).or_default() += 1;
    }
    counts
}
