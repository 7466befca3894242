//! Each file through `opt`.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};
use rayon::prelude::*;

use super::figures::with_percentage;
use super::{Run, batch};
use crate::measure::spirv::{Binary, Size};
use crate::{peer, workspace};

/// What became of one valid file.
struct FileResult {
    name: String,
    original: Size,
    ours: Result<Size>,
    /// `None` if `spirv-opt` failed.
    theirs: Option<Size>,
    round_trip: Result<()>,
}

/// A file that both optimisers could handle.
struct Sizes<'a> {
    name: &'a str,
    original: Size,
    ours: Size,
    theirs: Size,
}

impl FileResult {
    fn sizes(&self) -> Option<Sizes<'_>> {
        Some(Sizes {
            name: &self.name,
            original: self.original,
            ours: *self.ours.as_ref().ok()?,
            theirs: self.theirs?,
        })
    }
}

impl Sizes<'_> {
    /// How many more instructions we leave than `spirv-opt` does.
    fn loss(&self) -> u64 {
        self.ours
            .instructions
            .saturating_sub(self.theirs.instructions)
    }
}

impl Run<'_> {
    /// Optimises the folder, prints the totals, and lists the `worst` losses to `spirv-opt`.
    pub(super) fn measure_files(&mut self, folder: &Path, worst: usize) -> Result<()> {
        let files = workspace::files(folder, "spv")?;
        let outputs = self.scratch.join("opt");
        let diagnostics = batch(
            self.slotwise()
                .arg("opt")
                .arg(folder)
                .arg("-o")
                .arg(&outputs),
        )?;
        let results: Vec<FileResult> = files
            .par_iter()
            .filter(|file| self.judges.validate(file).is_ok())
            .map(|file| self.measure_file(folder, file, &outputs, &diagnostics))
            .collect::<Result<_>>()?;

        for result in &results {
            let name = &result.name;
            match &result.ours {
                Ok(size) => {
                    self.figures
                        .record("opt instructions", name, size.instructions);
                    self.figures.record("opt bytes", name, size.bytes);
                }
                Err(error) => self.faults.push(format!("{name}: {error:#}")),
            }
            if let Err(error) = &result.round_trip {
                self.faults.push(format!("{name}: {error:#}"));
            }
        }

        let invalid = files.len() - results.len();
        let optimised = results.iter().filter(|result| result.ours.is_ok()).count();
        let reprinted = results
            .iter()
            .filter(|result| result.round_trip.is_ok())
            .count();
        println!(
            "{} valid files, and {invalid} invalid ones left out",
            results.len()
        );
        println!("{optimised} outputs went through the IR and are valid");
        println!("{reprinted} print, parse and print again the same");

        let sizes: Vec<_> = results.iter().filter_map(FileResult::sizes).collect();
        print_totals(&sizes);
        print_losses(&sizes, worst);
        Ok(())
    }

    fn measure_file(
        &self,
        folder: &Path,
        file: &Path,
        outputs: &Path,
        diagnostics: &str,
    ) -> Result<FileResult> {
        let name = file.strip_prefix(folder)?;
        let their_output = self.peer_outputs.join(name);
        if !their_output.exists() {
            fs::create_dir_all(their_output.parent().context("a file is in a folder")?)?;
            peer::spirv_opt(&self.judges, file, &their_output).output()?;
        }
        Ok(FileResult {
            name: name.display().to_string(),
            original: Binary::read(file)?.size(),
            ours: self.measure_output(file, &outputs.join(name), diagnostics),
            theirs: Binary::read(&their_output).ok().map(|binary| binary.size()),
            round_trip: round_trip(file).context("text round trip"),
        })
    }

    /// The size of our output, which must be valid, and not a mere copy of the input.
    fn measure_output(&self, input: &Path, output: &Path, diagnostics: &str) -> Result<Size> {
        let about_input = format!(": {}: ", input.display());
        for line in diagnostics
            .lines()
            .filter(|line| line.contains(&about_input))
        {
            if line.starts_with("error") || line.contains("is copied") {
                bail!("{line}");
            }
        }
        self.judges.validate(output).map_err(Error::msg)?;
        Ok(Binary::read(output)?.size())
    }
}

fn round_trip(file: &Path) -> Result<()> {
    let module = slotwise::Module::from_bytes(&fs::read(file)?)?;
    let text = module.shader().to_string();
    let again = ir_core::text::parse(&text, &[])?.to_string();
    ensure!(text == again, "the second printing differs");
    Ok(())
}

fn print_totals(files: &[Sizes<'_>]) {
    let print_row = |label: &str, instructions: &str, bytes: &str| {
        println!("{label:24}{instructions:>20}{bytes:>22}");
    };
    let original: Size = files.iter().map(|file| file.original).sum();
    let theirs: Size = files.iter().map(|file| file.theirs).sum();
    let ours: Size = files.iter().map(|file| file.ours).sum();

    println!();
    print_row(&format!("{} files", files.len()), "instructions", "bytes");
    for (label, size) in [
        ("original", original),
        ("spirv-opt -O", theirs),
        ("slotwise opt", ours),
    ] {
        let instructions = with_percentage(original.instructions, size.instructions);
        let bytes = with_percentage(original.bytes, size.bytes);
        print_row(label, &instructions, &bytes);
    }
    let ratio = |ours: u64, theirs: u64| format!("{:.3}", ours as f64 / theirs as f64);
    let instructions = ratio(ours.instructions, theirs.instructions);
    let bytes = ratio(ours.bytes, theirs.bytes);
    print_row("slotwise / spirv-opt", &instructions, &bytes);
}

fn print_losses(files: &[Sizes<'_>], worst: usize) {
    /// A loss is large if it is over this share of `spirv-opt`'s instructions, and over this many.
    const LARGE_PERCENT: u64 = 10;
    const LARGE_COUNT: u64 = 5;

    let mut losers: Vec<_> = files.iter().filter(|file| file.loss() > 0).collect();
    losers.sort_by_key(|file| Reverse(file.loss()));
    let large = losers
        .iter()
        .filter(|file| file.loss() > LARGE_COUNT)
        .filter(|file| file.loss() > file.theirs.instructions * LARGE_PERCENT / 100)
        .count();
    println!(
        "\n{} have more instructions than spirv-opt's, {large} by over {LARGE_PERCENT}% and over {LARGE_COUNT}",
        losers.len()
    );
    for file in losers.iter().take(worst) {
        println!(
            "  {}: {} against {}",
            file.name, file.ours.instructions, file.theirs.instructions
        );
    }
}
