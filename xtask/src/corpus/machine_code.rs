//! What `link` does to the machine code that Mesa's five drivers make, as shader-db reports it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use judges::Cache;
use judges::mesa::{Detail, Driver, Drivers, Executable, Grouping};
use rayon::prelude::*;
use slotwise::{ListLine, Tuning};

use super::{Run, batch};
use crate::workspace;

/// A pipeline has *grown* if it gains more than this share of its instructions, in percent...
const GROWTH_PERCENT: u64 = 5;
/// ...and more than this many.
const GROWTH_INSTRUCTIONS: u64 = 2;

#[derive(Debug, clap::Args)]
pub(super) struct MachineCodeOptions {
    /// Measure only the machine code that Mesa's drivers make of the pipelines, linked and not
    #[arg(long, requires = "pipelines")]
    pub(super) machine_code: bool,
    /// The drivers [default: all five]
    #[arg(long, value_delimiter = ',', requires = "machine_code")]
    drivers: Vec<Driver>,
    /// Where the drivers' answers are kept [default: target/mesa-answers]
    #[arg(long, value_name = "DIR", requires = "machine_code")]
    answers: Option<PathBuf>,
    /// Run the drivers through this `vkjudge`, and not the checkout's
    #[arg(long, value_name = "PATH", requires = "machine_code")]
    vkjudge: Option<PathBuf>,
}

/// A driver's static counts for one pipeline, over all its programs.
#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    instructions: u64,
    cycles: u64,
    registers: u64,
    /// How many threads can run at once, or for brw the widest SIMD.
    occupancy: u64,
    spills: u64,
}

impl Counts {
    fn of(executables: &[Executable]) -> Self {
        let total =
            |count: fn(&Executable) -> Option<u64>| executables.iter().filter_map(count).sum();
        // brw repeats a stage's widest SIMD in the program for each width.
        let mut by_stage = BTreeMap::new();
        for executable in executables {
            let is_one_width = executable.name.starts_with("SIMD");
            let stage = if is_one_width {
                "SIMD"
            } else {
                &executable.name
            };
            by_stage.insert(stage, executable.occupancy().unwrap_or(0));
        }
        Self {
            instructions: total(Executable::instructions),
            cycles: total(Executable::cycles),
            registers: total(Executable::registers),
            occupancy: by_stage.values().sum(),
            spills: total(Executable::spills),
        }
    }
}

/// One pipeline that the driver compiles, as it came and linked.
struct Change {
    name: String,
    before: Counts,
    after: Counts,
}

impl Change {
    fn gain(&self) -> i64 {
        self.before.instructions as i64 - self.after.instructions as i64
    }

    fn has_grown(&self) -> bool {
        let added = self
            .after
            .instructions
            .saturating_sub(self.before.instructions);
        added > GROWTH_INSTRUCTIONS && added * 100 > self.before.instructions * GROWTH_PERCENT
    }

    fn runs_fewer_threads(&self) -> bool {
        self.after.occupancy < self.before.occupancy
            || (self.before.spills == 0 && self.after.spills > 0)
    }
}

fn tuning_for(driver: Driver) -> Tuning {
    match driver {
        Driver::Nak => Tuning::Nvidia,
        Driver::Ir3 => Tuning::Adreno,
        Driver::Brw => Tuning::Intel,
        Driver::Aco => Tuning::Amd,
        Driver::Agx => Tuning::Apple,
    }
}

impl MachineCodeOptions {
    /// Prints a report for each driver, untuned and tuned for it.
    pub(super) fn run(&self, run: &mut Run<'_>, list: &Path, worst: usize) -> Result<()> {
        let vkjudge = match &self.vkjudge {
            Some(path) => path.clone(),
            None => workspace::build("slotwise-judges", "vkjudge", "dev")?,
        };
        let default_answers = workspace::root().join("target/mesa-answers");
        let answers = self.answers.as_ref().unwrap_or(&default_answers);
        let drivers = Drivers::installed(&vkjudge)
            .context("this needs Mesa's drivers in SLOTWISE_MESA; see tests/judges/README.md")?
            .with_cache(Cache::open(answers).with_context(|| answers.display().to_string())?);
        let lines = workspace::pipelines(list)?;
        let chosen = if self.drivers.is_empty() {
            Driver::value_variants()
        } else {
            &self.drivers
        };

        let untuned = run.link_all(list, None)?;
        for &driver in chosen {
            let tuning = tuning_for(driver);
            let tuned = run.link_all(list, Some(tuning))?;
            for (command, outputs) in [
                ("link".to_owned(), &untuned),
                (format!("link --tune {tuning}"), &tuned),
            ] {
                let title = format!("{driver}, {command}");
                let changes = run.compile_all(&drivers, driver, &lines, outputs);
                for change in &changes {
                    run.figures
                        .record(&title, &change.name, change.after.instructions);
                }
                print!("{}", report(&title, changes, worst));
            }
        }
        Ok(())
    }
}

impl Run<'_> {
    /// Links every pipeline, and returns the folder that has one for each line.
    fn link_all(&mut self, list: &Path, tuning: Option<Tuning>) -> Result<PathBuf> {
        let outputs = self.scratch.join(tuning.map_or("untuned", Tuning::name));
        let mut command = self.slotwise();
        command
            .args(["link", "--batch"])
            .arg(list)
            .arg("-o")
            .arg(&outputs);
        command.args(tuning.map(|tuning| format!("--tune={tuning}")));
        let diagnostics = batch(&mut command)?;
        self.faults
            .extend(super::pipelines::errors(&diagnostics).map(str::to_owned));
        Ok(outputs)
    }

    /// It is a fault if the driver takes a pipeline as it came, and not once it is linked.
    fn compile_all(
        &mut self,
        drivers: &Drivers,
        driver: Driver,
        lines: &[ListLine],
        outputs: &Path,
    ) -> Vec<Change> {
        let count = |stages: &[PathBuf]| {
            let compiled = drivers.compile(driver, stages, Grouping::Pipeline, Detail::Statistics);
            compiled.map(|compiled| Counts::of(&compiled.executables))
        };
        let measure = |line: &ListLine| {
            let folder = outputs.join(line.number.to_string());
            // A line that did not link is among the faults already.
            let before = count(&line.stages).ok().filter(|_| folder.exists())?;
            let names = line.stages.iter().filter_map(|stage| stage.file_name());
            let linked: Vec<_> = names.map(|name| folder.join(name)).collect();
            let name = format!("line {}", line.number);
            Some(match count(&linked) {
                Ok(after) => Ok(Change {
                    name,
                    before,
                    after,
                }),
                Err(reason) => Err(format!(
                    "{name}: {driver} refuses the linked stages: {reason}"
                )),
            })
        };
        let mut changes = Vec::new();
        for outcome in lines.par_iter().filter_map(measure).collect::<Vec<_>>() {
            match outcome {
                Ok(change) => changes.push(change),
                Err(fault) => self.faults.push(fault),
            }
        }
        changes
    }
}

/// The totals, and then the `worst` that were hurt most and the largest that were not helped.
fn report(title: &str, mut changes: Vec<Change>, worst: usize) -> String {
    let count = |is_counted: fn(&Change) -> bool| {
        changes.iter().filter(|change| is_counted(change)).count()
    };
    let mut text = format!(
        "\n{title}: {} pipelines, {} helped, {} hurt, {} grown by over {GROWTH_PERCENT}%, {} with fewer threads or new spills\n",
        changes.len(),
        count(|change| change.gain() > 0),
        count(|change| change.gain() < 0),
        count(Change::has_grown),
        count(Change::runs_fewer_threads),
    );
    let mut add_total = |measure: &str, of: fn(&Counts) -> u64| {
        let before: u64 = changes.iter().map(|change| of(&change.before)).sum();
        let after: u64 = changes.iter().map(|change| of(&change.after)).sum();
        // Not every driver has every count.
        if before > 0 {
            let percent = (after as f64 / before as f64 - 1.0) * 100.0;
            writeln!(
                text,
                "  {measure:13}{before:>9} -> {after:>9}  {percent:+.2}%"
            )
            .expect("a string grows");
        }
    };
    add_total("instructions", |counts| counts.instructions);
    add_total("cycles", |counts| counts.cycles);
    add_total("registers", |counts| counts.registers);

    changes.sort_by_key(|change| (change.gain(), std::cmp::Reverse(change.before.instructions)));
    let mut add_list = |label: &str, is_listed: fn(&Change) -> bool| {
        for Change {
            name,
            before,
            after,
        } in changes
            .iter()
            .filter(|change| is_listed(change))
            .take(worst)
        {
            text += &format!(
                "  {label} {name}: {} -> {} instructions, {} -> {} registers\n",
                before.instructions, after.instructions, before.registers, after.registers
            );
        }
    };
    add_list("hurt", |change| change.gain() < 0);
    add_list("fewer threads", Change::runs_fewer_threads);
    add_list("untouched", |change| change.gain() == 0);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(name: &str, before: u64, after: u64) -> Change {
        let counts = |instructions| Counts {
            instructions,
            ..Counts::default()
        };
        Change {
            name: name.to_owned(),
            before: counts(before),
            after: counts(after),
        }
    }

    #[test]
    fn a_pipeline_has_grown_only_past_both_limits() {
        let changes = vec![
            change("a", 10, 12),
            change("b", 100, 104),
            change("c", 40, 44),
            change("d", 50, 30),
        ];
        let text = report("nak", changes, 1);
        assert!(
            text.contains("4 pipelines, 1 helped, 3 hurt, 1 grown"),
            "{text}"
        );
        assert!(text.contains("200 ->       190  -5.00%"), "{text}");
        assert!(
            text.contains("hurt b: 100 -> 104") && !text.contains("hurt c"),
            "{text}"
        );
    }
}
