//! `cargo xtask mesa`: each backend beside its real driver.

mod inputs;
mod report;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use judges::mesa::{self, Apart, Driver, Drivers, Lowered, StageComparison};
use judges::{Cache, run_guarded};
use rayon::prelude::*;
use serde_json::Value;

use self::inputs::Input;
use self::report::Report;
use crate::workspace;

/// Compare each backend, on stages that are compiled apart, with Mesa's driver for its GPU
#[derive(Debug, clap::Args)]
pub(crate) struct Mesa {
    /// A list of pipelines, a folder that has a pipelines.txt, or a folder of .spv files whose names
    /// agree up to the first dot [default: the examples and the judges' cases]
    #[arg(value_name = "DIR")]
    pipelines: Option<PathBuf>,
    /// The targets [default: all]
    #[arg(short, long, value_delimiter = ',', value_parser = parse_target)]
    target: Vec<Driver>,
    /// Take only the pipelines that have TEXT in a path
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Take only every Nth pipeline
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,
    /// Set a field of the target's key, after those that follow from the driver's pipeline
    #[arg(long, value_name = "FIELD=VALUE")]
    key: Vec<String>,
    /// Also list the N operations, and the N stages, whose counts differ the most
    #[arg(long, value_name = "N", default_value_t = 0)]
    operations: usize,
    /// Write both sides' code to DIR/<target>/<pipeline's number>/
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Where the drivers' answers are kept [default: target/mesa-answers]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Judge this `slotwise`, and not the checkout's
    #[arg(long, value_name = "PATH")]
    command: Option<PathBuf>,
    /// Run the drivers through this `vkjudge`, and not the checkout's
    #[arg(long, value_name = "PATH")]
    vkjudge: Option<PathBuf>,
    /// Pipelines to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
}

/// How one pipeline fared on one target.
enum Outcome {
    /// The driver makes nothing of it, for this reason.
    NoVerdict(String),
    /// The driver compiles it, and slotwise gives this error.
    Refused(String),
    /// The code or the layout has a shape that the comparison does not know.
    Unreadable(String),
    Compared(Vec<StageComparison>),
}

/// One backend, and its driver.
struct Pairing<'a> {
    task: &'a Mesa,
    target: Driver,
    drivers: &'a Drivers,
    slotwise: &'a Path,
    default_key: Value,
}

fn parse_target(name: &str) -> Result<Driver, String> {
    let found = Driver::WITH_BACKENDS
        .into_iter()
        .find(|target| target.to_string() == name);
    found.ok_or_else(|| "the targets are nak, ir3, brw and aco".to_owned())
}

impl Mesa {
    pub(crate) fn run(&self) -> Result<()> {
        let mut inputs = inputs::find(self.pipelines.as_deref())?;
        inputs.retain(|input| {
            self.only
                .as_ref()
                .is_none_or(|text| input.has_in_path(text))
        });
        let inputs: Vec<_> = inputs.into_iter().step_by(self.every as usize).collect();
        ensure!(!inputs.is_empty(), "there is no pipeline to compare");

        let built = |given: &Option<PathBuf>, package, binary| match given {
            Some(path) => Ok(path.clone()),
            None => workspace::build(package, binary, "dev"),
        };
        let slotwise = built(&self.command, "slotwise", "slotwise")?;
        let vkjudge = built(&self.vkjudge, "slotwise-judges", "vkjudge")?;
        let cache = self
            .cache
            .clone()
            .unwrap_or_else(|| workspace::root().join("target/mesa-answers"));
        let drivers = Drivers::installed(&vkjudge)
            .context("this needs Mesa's drivers in SLOTWISE_MESA; see tests/judges/README.md")?
            .with_cache(Cache::open(&cache).with_context(|| cache.display().to_string())?);
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.unwrap_or(0))
            .build()?;

        let mut faults = 0;
        for target in Driver::WITH_BACKENDS {
            if !self.target.is_empty() && !self.target.contains(&target) {
                continue;
            }
            let pairing = Pairing::new(self, target, &drivers, &slotwise)?;
            let judge = |input: &Input| {
                pairing
                    .judge(input)
                    .with_context(|| format!("{target}: {input}"))
            };
            let outcomes =
                threads.install(|| inputs.par_iter().map(judge).collect::<Result<Vec<_>>>())?;
            let report = Report {
                title: format!("{target}, beside Mesa {}", drivers.version()),
                outcomes: inputs.iter().zip(outcomes).collect(),
                longest_list: self.operations,
            };
            println!("{report}");
            faults += report.faults();
        }
        ensure!(faults == 0, "{faults} disagreements with the drivers");
        Ok(())
    }
}

impl<'a> Pairing<'a> {
    fn new(
        task: &'a Mesa,
        target: Driver,
        drivers: &'a Drivers,
        slotwise: &'a Path,
    ) -> Result<Self> {
        let arguments = ["compile", "--target", &target.to_string(), "--print-key"];
        let default_key =
            serde_json::from_str(&workspace::run(Command::new(slotwise).args(arguments))?)?;
        Ok(Self {
            task,
            target,
            drivers,
            slotwise,
            default_key,
        })
    }

    fn judge(&self, input: &Input) -> Result<Outcome> {
        let theirs = match self.drivers.compile_apart(self.target, &input.stages) {
            Ok(theirs) => theirs,
            Err(reason) => return Ok(Outcome::NoVerdict(reason)),
        };
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        if let Err(error) =
            run_guarded(&mut self.compile_command(input, &theirs, folder)).into_result()
        {
            return Ok(Outcome::Refused(error));
        }
        let stages = workspace::files(folder, "sir")?;
        let ours = Lowered {
            stages: stages
                .iter()
                .map(fs::read_to_string)
                .collect::<Result<_, _>>()?,
            layout: serde_json::from_slice(&fs::read(folder.join("layout.json"))?)?,
        };
        if let Some(keep) = &self.task.keep {
            let kept = keep
                .join(self.target.to_string())
                .join(input.number.to_string());
            fs::create_dir_all(&kept)?;
            for file in fs::read_dir(folder)? {
                let file = file?;
                fs::copy(file.path(), kept.join(file.file_name()))?;
            }
            for stage in &theirs.stages {
                fs::write(
                    kept.join(format!("{}.nir", stage.stage)),
                    stage.listings().collect::<String>(),
                )?;
            }
        }
        Ok(mesa::compare(&ours, &theirs).map_or_else(Outcome::Unreadable, Outcome::Compared))
    }

    /// The command that compiles the stages apart, for the state that the driver's pipeline has.
    fn compile_command(&self, input: &Input, theirs: &Apart, output: &Path) -> Command {
        let mut command = Command::new(self.slotwise);
        command.args([
            "compile",
            "--separate",
            "--target",
            &self.target.to_string(),
        ]);
        command.args(&input.stages).arg("--output").arg(output);
        for (field, value) in &theirs.key {
            // A key has only the fields that its backend's code depends on.
            if self.default_key.get(field).is_some() {
                command.arg("--key").arg(format!("{field}={value}"));
            }
        }
        for setting in &self.task.key {
            command.arg("--key").arg(setting);
        }
        command
    }
}
