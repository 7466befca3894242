//! `cargo xtask corpus`: the quality of the code, beside that of `spirv-opt -O`, and what
//! SPIRV-Cross, naga and real drivers make of it.

mod figures;
mod files;
mod machine_code;
mod pipelines;
mod translators;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use self::figures::Figures;
use crate::workspace;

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
    translators: translators::TranslatorOptions,
    #[command(flatten)]
    machine_code: machine_code::MachineCodeOptions,
}

/// What the measurements share, and what they have found so far.
struct Run<'a> {
    slotwise: &'a Path,
    judges: judges::Judges,
    scratch: &'a Path,
    /// Has `spirv-opt -O`'s output for each input, at the same relative path.
    peer_outputs: PathBuf,
    figures: Figures,
    /// What slotwise got wrong.
    faults: Vec<String>,
}

impl Run<'_> {
    fn slotwise(&self) -> Command {
        Command::new(self.slotwise)
    }
}

impl Corpus {
    fn measure_spirv(&self, run: &mut Run<'_>, list: Option<&Path>) -> Result<()> {
        if !self.translators.only_translators {
            run.measure_files(&self.folder, self.worst)?;
            if let Some(list) = list {
                run.measure_linking(list, &self.folder)?;
                run.try_targets(list)?;
            }
        }
        let translator_faults = self.translators.run(run, &self.folder, list)?;
        run.faults.extend(translator_faults);
        Ok(())
    }

    pub(crate) fn run(&self, slotwise: &Path) -> Result<()> {
        // Read first, so that a wrong path does not show only at the end of a long run.
        let saved = self.against.as_deref().map(Figures::load).transpose()?;
        let scratch = tempfile::tempdir()?;
        let mut run = Run {
            slotwise,
            judges: workspace::judges()?,
            scratch: scratch.path(),
            peer_outputs: self
                .peer
                .clone()
                .unwrap_or_else(|| scratch.path().join("peer")),
            figures: Figures::default(),
            faults: Vec::new(),
        };
        let list = self.pipelines.as_deref();
        match list {
            Some(list) if self.machine_code.machine_code => {
                self.machine_code.run(&mut run, list, self.worst)?
            }
            _ => self.measure_spirv(&mut run, list)?,
        }

        if let Some(saved) = saved {
            print!("{}", run.figures.compare_with(&saved, self.worst));
        }
        if let Some(path) = &self.save {
            run.figures.save(path)?;
        }
        for fault in &run.faults {
            eprintln!("{fault}");
        }
        ensure!(run.faults.is_empty(), "{} faults", run.faults.len());
        Ok(())
    }
}

/// Runs slotwise on many inputs, and gives its diagnostics. Some inputs may fail, which gives exit
/// status 1 and leaves their outputs missing.
fn batch(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}\n{diagnostics}",
        output.status
    );
    Ok(diagnostics)
}
