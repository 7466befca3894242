//! `cargo xtask bench`: time and memory, each beside its peer in the same run.

mod pipelines;

use std::cell::Cell;
use std::hint::black_box;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use slotwise::{Module, Options};

use crate::measure::process::Cost;
use crate::{peer, workspace};

/// Time slotwise on every .spv file under a folder, beside spirv-opt -O and Mesa's NIR
#[derive(Debug, clap::Args)]
pub(crate) struct Bench {
    folder: PathBuf,
    /// Also time linking and compiling the pipelines of this list
    #[arg(long, value_name = "LIST")]
    pipelines: Option<PathBuf>,
    /// Time each of slotwise's batches this often, and take the median
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZero<usize>,
}

/// Every run writes to a new name. Replacing or removing files between runs would add the file
/// system's work on the old ones to the next run's time.
struct Outputs {
    folder: tempfile::TempDir,
    count: Cell<usize>,
}

impl Outputs {
    fn fresh(&self) -> PathBuf {
        self.folder
            .path()
            .join(self.count.replace(self.count.get() + 1).to_string())
    }
}

impl Bench {
    pub(crate) fn run(&self, built: &Path) -> Result<()> {
        let files = workspace::files(&self.folder, "spv")?;
        let outputs = Outputs {
            folder: tempfile::tempdir()?,
            count: Cell::new(0),
        };
        let judges = workspace::judges()?;
        // A copy, as the peer is an installed one. Linux is slower to map the file that a linker
        // has just written, whose pages it holds one by one.
        let slotwise = &outputs
            .folder
            .path()
            .join(built.file_name().unwrap_or_default());
        std::fs::copy(built, slotwise)?;

        // The three take turns, so that a change in the machine's load falls on all alike.
        let [mut theirs, mut start_up, mut ours] = [Cost::default(); 3];
        for file in &files {
            theirs.add(Cost::of(&mut peer::spirv_opt(
                &judges,
                file,
                &outputs.fresh(),
            ))?);
            start_up.add(Cost::of(judges.tool("spirv-opt").arg("--version"))?);
            let mut command = Command::new(slotwise);
            ours.add(Cost::of(
                command.arg("opt").arg(file).arg("-o").arg(outputs.fresh()),
            )?);
        }
        let batch = |threads: &str| {
            self.median(|| {
                let mut command = Command::new(slotwise);
                command
                    .arg("opt")
                    .arg(&self.folder)
                    .args(["-j", threads, "-o"]);
                Cost::of(command.arg(outputs.fresh()))
            })
        };
        let (one, two) = (batch("1")?, batch("2")?);
        let net = theirs.cpu - start_up.cpu;

        let (count, failed) = (files.len(), (theirs.failures, ours.failures));
        println!(
            "{count} files; spirv-opt fails on {}, and slotwise on {}",
            failed.0, failed.1
        );
        println!(
            "\n{:44}{:>10}{:>10}{:>10}",
            "", "CPU s", "peak MB", "speed-up"
        );
        row(
            "spirv-opt -O, one process a file",
            theirs.cpu,
            Some(theirs.peak),
            None,
        );
        row(
            "slotwise opt, one process a file",
            ours.cpu,
            Some(ours.peak),
            Some(theirs.cpu),
        );
        row("spirv-opt -O, less its start-up", net, None, None);
        row("slotwise opt DIR -j 1", one.cpu, Some(one.peak), Some(net));
        let (gain, one, two) = (one.wall / two.wall, one.wall, two.wall);
        println!(
            "\nA second thread: {one:.3} s -> {two:.3} s by the clock, {gain:.2} times as fast"
        );

        if let Some(list) = &self.pipelines {
            self.pipelines(slotwise, list, &outputs)?;
        }
        self.specialize(&files)
    }

    fn median(&self, run: impl FnMut() -> Result<Cost>) -> Result<Cost> {
        let runs = std::iter::repeat_with(run).take(self.runs.get());
        let mut runs = runs.collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
        Ok(runs[runs.len() / 2])
    }

    /// The median CPU time of some work in this process, in seconds.
    fn time(&self, work: impl FnMut() -> Result<()>) -> Result<f64> {
        Ok(times(self.runs.get(), work)?[self.runs.get() / 2])
    }

    /// What a driver does for each variant of a shader that it has read and optimised once.
    fn specialize(&self, files: &[PathBuf]) -> Result<()> {
        let (mut modules, options) = (Vec::new(), Options::default().freeze_specs(true));
        for file in files {
            if let Ok(mut module) = Module::from_bytes(&std::fs::read(file)?)
                && module.shader().specs().next().is_some()
                && module.clone().specialize(&options).is_ok()
            {
                module.optimize(&Options::default(), &mut ());
                modules.push(module);
            }
        }
        if modules.is_empty() {
            return Ok(());
        }
        let seconds = self.time(|| {
            modules.iter().try_for_each(|module| {
                let mut variant = module.clone();
                variant.specialize(&options)?;
                variant.optimize(&options, &mut ());
                ensure!(!black_box(variant.to_words(&options)?).is_empty());
                Ok(())
            })
        })?;
        let (count, mean) = (modules.len(), seconds * 1e6 / modules.len() as f64);
        println!(
            "\nSpecialising a shader that is read: {mean:.0} us to clone, optimise and write (mean of {count})"
        );
        Ok(())
    }
}

/// The CPU time of each of some runs in this process, in seconds, from the least.
fn times(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    let runs = (0..runs).map(|_| {
        let started = cpu_time::ThreadTime::now();
        work().map(|()| started.elapsed().as_secs_f64())
    });
    let mut runs = runs.collect::<Result<Vec<_>>>()?;
    runs.sort_by(f64::total_cmp);
    Ok(runs)
}

/// A line of a table. `peer` is the time that the speed-up is over.
fn row(label: &str, cpu: f64, peak: Option<u64>, peer: Option<f64>) {
    let peak = peak
        .map(|bytes| format!("{:.1}", bytes as f64 / 1e6))
        .unwrap_or_default();
    let gain = peer
        .map(|peer| format!("{:.1}", peer / cpu))
        .unwrap_or_default();
    println!(
        "{}",
        format!("{label:44}{cpu:10.3}{peak:>10}{gain:>10}").trim_end()
    );
}
