//! Whole pipelines, beside the time that Mesa's NIR takes on them in lavapipe.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result};
use slotwise::{ListLine, Options, Target};

use super::table::Row;
use super::{Timer, sorted_seconds};
use crate::measure::process::Cost;
use crate::workspace;

/// NIR's time for a pipeline is the best of this many runs.
const NIR_RUNS: usize = 5;
const MILLISECONDS_PER_SECOND: f64 = 1e3;

pub(super) fn report(timer: &Timer, list: &Path) -> Result<()> {
    let pipelines = workspace::pipelines(list)?;
    let nir = NirTime::measure(list)?;
    println!(
        "\n{} pipelines, of which lavapipe compiles {}",
        pipelines.len(),
        nir.pipelines
    );
    Row::of_seconds(nir.seconds).print("Mesa's NIR, in lavapipe");
    report_command(timer, list, nir.seconds)?;
    report_library(timer, &pipelines, nir.seconds)
}

fn report_command(timer: &Timer, list: &Path, nir_seconds: f64) -> Result<()> {
    let print = |label: &str, cost: Cost| {
        let note = if cost.failures > 0 {
            " (some fail)"
        } else {
            ""
        };
        Row::of_cost(cost)
            .against(nir_seconds)
            .print(&format!("{label}{note}"));
    };
    let link = timer.median_cost(|command| {
        command.args(["link", "-j", "1", "--batch"]).arg(list);
        command.arg("-o").arg(timer.fresh_output());
    })?;
    print("slotwise link --batch -j 1", link);
    for target in Target::NAMES {
        let compile = timer.median_cost(|command| {
            command.args(["compile", "--target", target]);
            command.args(["-j", "1", "--batch"]).arg(list);
        })?;
        print(&format!("slotwise compile --target {target}"), compile);
    }
    Ok(())
}

fn report_library(timer: &Timer, lines: &[ListLine], nir_seconds: f64) -> Result<()> {
    let mut pipelines = Vec::new();
    for line in lines {
        let mut stages = Vec::new();
        for file in &line.stages {
            stages.push(slotwise::words_from_bytes(&std::fs::read(file)?)?);
        }
        pipelines.push(stages);
    }
    let options = Options::default();
    let link = |stages: &Vec<Vec<u32>>| {
        black_box(slotwise::link(stages, &options)?);
        Ok(())
    };

    let whole_list = timer.median_seconds(|| pipelines.iter().try_for_each(link))?;
    Row::of_seconds(whole_list)
        .against(nir_seconds)
        .print("read, optimise, link and write, in memory");

    // `vkjudge time` runs each pipeline several times in a row, which warms the caches.
    let mut sum_of_bests = 0.0;
    for stages in &pipelines {
        sum_of_bests += sorted_seconds(NIR_RUNS, || link(stages))?[0];
    }
    Row::of_seconds(sum_of_bests)
        .against(nir_seconds)
        .print("the same, timed as NIR is");
    Ok(())
}

/// The CPU time that lavapipe spends in NIR.
struct NirTime {
    seconds: f64,
    /// How many pipelines it could compile.
    pipelines: u64,
}

impl NirTime {
    fn measure(list: &Path) -> Result<Self> {
        let vkjudge = workspace::build("slotwise-judges", "vkjudge", "dev")?;
        let mut command = workspace::judges()?.on_lavapipe(vkjudge);
        command.args(["time", "--json", "--runs", &NIR_RUNS.to_string()]);
        command.arg("--batch").arg(list);
        let report: serde_json::Value = serde_json::from_str(&workspace::run(&mut command)?)?;
        let milliseconds = report["totals"]["a_ms"]
            .as_f64()
            .context("lavapipe compiled no pipeline")?;
        Ok(Self {
            seconds: milliseconds / MILLISECONDS_PER_SECOND,
            pipelines: report["summary"]["measured"]
                .as_u64()
                .context("vkjudge gave no count")?,
        })
    }
}
