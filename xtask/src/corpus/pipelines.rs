//! Each pipeline through `link` and `compile`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;
use slotwise::{ListLine, PipelineList, Target};

use super::{Run, change};
use crate::measure::spirv::Binary;

const MEASURES: [&str; 3] = ["slots", "components", "instructions"];

/// A pipeline's [`MEASURES`].
type Usage = [u64; 3];

impl Run<'_> {
    pub(super) fn pipelines(&mut self, list: &Path, folder: &Path) -> Result<()> {
        let lines = PipelineList::read(list).with_context(|| list.display().to_string())?;
        let lines = lines.lines().collect::<Result<Vec<_>, _>>()?;
        let out = self.scratch.join("link");
        let diagnostics =
            self.batch(|it| it.args(["link", "--batch"]).arg(list).arg("-o").arg(&out))?;
        self.faults.extend(errors(&diagnostics).map(str::to_owned));

        let written = lines
            .par_iter()
            .filter(|line| out.join(line.number.to_string()).exists());
        let rows: Vec<_> = written
            .map(|line| (line.number, self.pipeline(line, folder, &out)))
            .collect();
        let (mut totals, mut count, mut grew) = ([Usage::default(); 3], 0, 0);
        for (number, row) in rows {
            match row {
                Ok(row @ [original, _, ours]) => {
                    for (total, value) in
                        totals.as_flattened_mut().iter_mut().zip(row.as_flattened())
                    {
                        *total += value;
                    }
                    for (measure, value) in MEASURES.iter().zip(ours) {
                        self.record(&format!("link {measure}"), &format!("line {number}"), value);
                    }
                    count += 1;
                    grew += usize::from(ours[0] > original[0]);
                }
                Err(error) => self.faults.push(format!("line {number}: {error:#}")),
            }
        }
        println!(
            "\n{count} of {} pipelines link to valid SPIR-V; {grew} need more slots",
            lines.len()
        );
        println!(
            "{:16}{}",
            "",
            MEASURES.map(|measure| format!("{measure:>18}")).concat()
        );
        for (label, total) in ["original", "spirv-opt -O", "slotwise link"]
            .iter()
            .zip(totals)
        {
            let cells = total
                .iter()
                .zip(totals[0])
                .map(|(&to, from)| format!("{:>18}", change(from, to)));
            println!("{label:16}{}", cells.collect::<String>());
        }

        println!();
        for target in Target::NAMES {
            for mode in [&[][..], &["--separate"]] {
                let diagnostics = self.batch(|it| {
                    it.args(["compile", "--target", target])
                        .args(mode)
                        .arg("--batch")
                        .arg(list)
                })?;
                let summary = diagnostics.lines().last().unwrap_or_default();
                println!(
                    "compile --target {}: {summary}",
                    [&[*target], mode].concat().join(" ")
                );
                let mut causes = BTreeMap::<&str, usize>::new();
                for error in errors(&diagnostics) {
                    // What comes before the cause is `error`, the line and the files.
                    *causes
                        .entry(error.splitn(4, ": ").last().unwrap_or(error))
                        .or_default() += 1;
                }
                causes
                    .iter()
                    .for_each(|(cause, count)| println!("  {count:4} {cause}"));
            }
        }
        Ok(())
    }

    /// The usage of the original, of `spirv-opt`'s output and of ours.
    fn pipeline(&self, line: &ListLine, folder: &Path, out: &Path) -> Result<[Usage; 3]> {
        let (mut theirs, mut ours) = (Vec::new(), Vec::new());
        for stage in &line.stages {
            let inside = stage
                .canonicalize()?
                .strip_prefix(folder.canonicalize()?)
                .map(Path::to_owned);
            theirs.push(
                self.peer
                    .join(inside.context("the list names a file outside the folder")?),
            );
            let linked = out
                .join(line.number.to_string())
                .join(stage.file_name().unwrap_or_default());
            self.judges
                .validate(&linked)
                .map_err(|error| anyhow!(error))?;
            ours.push(linked);
        }
        Ok([usage(&line.stages)?, usage(&theirs)?, usage(&ours)?])
    }
}

fn errors(diagnostics: &str) -> impl Iterator<Item = &str> {
    diagnostics.lines().filter(|line| line.starts_with("error"))
}

/// Counts the outputs of each stage but the last, and the instructions of all.
fn usage(files: &[PathBuf]) -> Result<Usage> {
    let mut stages = files
        .iter()
        .map(|file| Binary::read(file))
        .collect::<Result<Vec<_>>>()?;
    stages.sort_by_key(Binary::rank);
    let instructions = stages.iter().map(|stage| stage.size().instructions).sum();
    let outputs = stages.iter().rev().skip(1).filter_map(Binary::output_usage);
    Ok(outputs.fold([0, 0, instructions], |sum, used| {
        [sum[0] + used[0], sum[1] + used[1], sum[2]]
    }))
}
