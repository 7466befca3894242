//! Each file through `opt`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::{Run, change};
use crate::measure::spirv::{Binary, Size};
use crate::{peer, workspace};

struct Row {
    name: String,
    original: Size,
    ours: Result<Size>,
    theirs: Option<Size>,
    round_trip: Result<()>,
}

impl Run<'_> {
    pub(super) fn files(&mut self, folder: &Path, worst: usize) -> Result<()> {
        let files = workspace::files(folder, "spv")?;
        let out = self.scratch.join("opt");
        let diagnostics = self.batch(|it| it.arg("opt").arg(folder).arg("-o").arg(&out))?;
        let rows = files
            .par_iter()
            .map(|file| self.file(folder, file, &out, &diagnostics));
        let rows: Vec<Row> = rows
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();

        for Row {
            name,
            ours,
            round_trip,
            ..
        } in &rows
        {
            let errors = ours
                .as_ref()
                .err()
                .into_iter()
                .chain(round_trip.as_ref().err());
            self.faults
                .extend(errors.map(|error| format!("{name}: {error:#}")));
            if let Ok(size) = ours {
                self.record("opt instructions", name, size.instructions);
                self.record("opt bytes", name, size.bytes);
            }
        }
        let count = |test: fn(&Row) -> bool| rows.iter().filter(|row| test(row)).count();
        println!(
            "{} valid files, and {} invalid ones left out",
            rows.len(),
            files.len() - rows.len()
        );
        println!(
            "{} outputs went through the IR and are valid",
            count(|row| row.ours.is_ok())
        );
        println!(
            "{} print, parse and print again the same",
            count(|row| row.round_trip.is_ok())
        );

        let both = rows
            .iter()
            .filter_map(|row| Some((row, *row.ours.as_ref().ok()?, row.theirs?)));
        let mut both: Vec<_> = both.collect();
        let original: Size = both.iter().map(|(row, ..)| row.original).sum();
        let ours: Size = both.iter().map(|&(_, ours, _)| ours).sum();
        let theirs: Size = both.iter().map(|&(.., theirs)| theirs).sum();
        println!(
            "\n{:24}{:>20}{:>22}",
            format!("{} files", both.len()),
            "instructions",
            "bytes"
        );
        for (label, size) in [
            ("original", original),
            ("spirv-opt -O", theirs),
            ("slotwise opt", ours),
        ] {
            let instructions = change(original.instructions, size.instructions);
            println!(
                "{label:24}{instructions:>20}{:>22}",
                change(original.bytes, size.bytes)
            );
        }
        let ratio = |figure: fn(Size) -> u64| figure(ours) as f64 / figure(theirs) as f64;
        let ratios = (ratio(|size| size.instructions), ratio(|size| size.bytes));
        println!(
            "{:24}{:20.3}{:22.3}",
            "slotwise / spirv-opt", ratios.0, ratios.1
        );

        both.retain(|(_, ours, theirs)| ours.instructions > theirs.instructions);
        let loss =
            |&(_, ours, theirs): &(&Row, Size, Size)| ours.instructions - theirs.instructions;
        both.sort_by_key(|row| std::cmp::Reverse(loss(row)));
        let far = both
            .iter()
            .filter(|row| loss(row) > (row.2.instructions / 10).max(5))
            .count();
        println!(
            "\n{} have more instructions than spirv-opt's, {far} by over 10% and over 5",
            both.len()
        );
        for (row, ours, theirs) in both.iter().take(worst) {
            println!(
                "  {}: {} against {}",
                row.name, ours.instructions, theirs.instructions
            );
        }
        Ok(())
    }

    /// `None` if the file is invalid to begin with.
    fn file(
        &self,
        folder: &Path,
        file: &Path,
        out: &Path,
        diagnostics: &str,
    ) -> Result<Option<Row>> {
        if self.judges.validate(file).is_err() {
            return Ok(None);
        }
        let name = file.strip_prefix(folder)?;
        let ours = || {
            let start = format!(": {}: ", file.display());
            let mut said = diagnostics.lines().filter(|line| line.contains(&start));
            if let Some(line) =
                said.find(|line| line.starts_with("error") || line.contains("is copied"))
            {
                return Err(anyhow!("{line}"));
            }
            self.judges
                .validate(&out.join(name))
                .map_err(|error| anyhow!(error))?;
            Ok(Binary::read(&out.join(name))?.size())
        };
        let mirrored = self.peer.join(name);
        if !mirrored.exists() {
            fs::create_dir_all(mirrored.parent().context("a file is in a folder")?)?;
            peer::spirv_opt(&self.judges, file, &mirrored).output()?;
        }
        Ok(Some(Row {
            name: name.display().to_string(),
            original: Binary::read(file)?.size(),
            ours: ours(),
            theirs: Binary::read(&mirrored).ok().map(|binary| binary.size()),
            round_trip: round_trip(file).context("text round trip"),
        }))
    }
}

fn round_trip(file: &Path) -> Result<()> {
    let text = slotwise::Module::from_bytes(&fs::read(file)?)?
        .shader()
        .to_string();
    let again = ir_core::text::parse(&text, &[])?.to_string();
    ensure!(text == again, "the second printing differs");
    Ok(())
}
