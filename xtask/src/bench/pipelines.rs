//! Whole pipelines, beside the time that Mesa's NIR takes on them in lavapipe.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use slotwise::{Options, PipelineList, Target};

use super::{Bench, Outputs, row, times};
use crate::measure::process::Cost;
use crate::workspace;

/// NIR's time for a pipeline is the best of this many runs.
const NIR_RUNS: usize = 5;

impl Bench {
    pub(super) fn pipelines(&self, slotwise: &Path, list: &Path, outputs: &Outputs) -> Result<()> {
        let lines = PipelineList::read(list).with_context(|| list.display().to_string())?;
        let lines = lines.lines().collect::<Result<Vec<_>, _>>()?;
        let (nir, measured) = time_nir(list)?;

        println!(
            "\n{} pipelines, of which lavapipe compiles {measured}",
            lines.len()
        );
        row("Mesa's NIR, in lavapipe", nir, None, None);
        let batch = |label: &str, arguments: &[&str], write: bool| {
            let cost = self.median(|| {
                let mut command = Command::new(slotwise);
                command
                    .args(arguments)
                    .args(["-j", "1", "--batch"])
                    .arg(list);
                if write {
                    command.arg("-o").arg(outputs.fresh());
                }
                Cost::of(&mut command)
            })?;
            let note = if cost.failures > 0 {
                " (some fail)"
            } else {
                ""
            };
            row(
                &format!("{label}{note}"),
                cost.cpu,
                Some(cost.peak),
                Some(nir),
            );
            anyhow::Ok(())
        };
        batch("slotwise link --batch -j 1", &["link"], true)?;
        for target in Target::NAMES {
            batch(
                &format!("slotwise compile --target {target}"),
                &["compile", "--target", target],
                false,
            )?;
        }

        let read = |path| anyhow::Ok(slotwise::words_from_bytes(&std::fs::read(path)?)?);
        let pipelines = lines
            .iter()
            .map(|line| line.stages.iter().map(read).collect());
        let pipelines: Vec<Vec<_>> = pipelines.collect::<Result<_>>()?;
        let options = Options::default();
        let link = |stages: &Vec<_>| {
            black_box(slotwise::link(stages, &options)?);
            Ok(())
        };
        let seconds = self.time(|| pipelines.iter().try_for_each(link))?;
        row(
            "read, optimise, link and write, in memory",
            seconds,
            None,
            Some(nir),
        );
        // `vkjudge time` runs each pipeline several times in a row, which warms the caches.
        let best = |stages| anyhow::Ok(times(NIR_RUNS, || link(stages))?[0]);
        let seconds = pipelines.iter().map(best).sum::<Result<f64>>()?;
        row("the same, timed as NIR is", seconds, None, Some(nir));
        Ok(())
    }
}

/// NIR's CPU time in seconds, and how many pipelines that is for.
fn time_nir(list: &Path) -> Result<(f64, u64)> {
    let vkjudge = workspace::build("slotwise-judges", "vkjudge", "dev")?;
    let mut command = workspace::judges()?.on_lavapipe(vkjudge);
    command
        .args(["time", "--json", "--runs", &NIR_RUNS.to_string(), "--batch"])
        .arg(list);
    let json = workspace::run(&mut command)?;
    let json: serde_json::Value = serde_json::from_str(&json)?;
    let figures = json["totals"]["a_ms"]
        .as_f64()
        .zip(json["summary"]["measured"].as_u64());
    figures
        .map(|(ms, count)| (ms / 1e3, count))
        .context("lavapipe compiled no pipeline")
}
