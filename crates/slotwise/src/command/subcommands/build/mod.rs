//! `slotwise build`.
//!
//! The `manifest` is read, and then the `modules` that it names. Each `job` optimises or links some
//! permutations, and leaves its results in the `store`. Only if all succeed do the results get their
//! `files`, which are written together with the `index`. Last, `stale` files are removed.

mod depfile;
mod files;
mod index;
mod job;
mod manifest;
mod modules;
mod report;
mod stale;
mod store;

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::HumanBytes;

use self::files::Files;
use self::job::{EntryJobs, Job, JobContext, Product};
use self::manifest::Manifest;
use self::modules::Modules;
use self::stale::EarlierBuilds;
use self::store::Store;
use crate::command::batch::{BatchFlags, Outcome, Totals};
use crate::command::console::{self, AlreadyReported, Usage};
use crate::command::flags::{VerifyFlags, allow_repeated_switch};
use crate::command::is_standard_stream;
use crate::command::output::{
    JobFiles, Outputs, Plan, PlannedOutput, SharedOutput, require_folder, write_changed,
};
use crate::command::page::ReportFlag;

const EXAMPLES: &str = "\
Examples:
  slotwise build shaders.toml
  slotwise build shaders.toml --verify --report shaders.html
  slotwise build src/shaders.toml --input-dir spv -o shaders --depfile shaders.d";

/// Build a project's shaders, pipelines and permutations from one manifest
///
/// It writes the modules and an index in JSON. A file that would not change is left untouched, and
/// one that the manifest no longer makes is removed.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
pub(crate) struct Build {
    /// The manifest
    #[arg(default_value = "shaders.toml")]
    manifest: PathBuf,
    /// The folder for the results [default: the manifest's `output_dir`, or `out` beside it]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The folder that the manifest's modules are in [default: the manifest's own]
    #[arg(long, value_name = "DIR")]
    input_dir: Option<PathBuf>,
    /// Write a rule for Ninja or Make, which says that the index depends on all that was read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Touch this empty file after every good build, and make it the depfile's target, for Make
    #[arg(long, value_name = "FILE")]
    touch: Option<PathBuf>,
    #[command(flatten)]
    page: ReportFlag,
    #[command(flatten)]
    verify: VerifyFlags,
    #[command(flatten)]
    batch: BatchFlags,
}

impl Build {
    pub(crate) fn run(self) -> Result<()> {
        let mut summary = Summary::new();
        self.check_arguments()?;
        let manifest = Manifest::read(&self.manifest, self.input_dir.as_deref())?;

        let mut modules = Modules::default();
        let loaded = manifest
            .entries
            .iter()
            .map(|entry| modules.load(&manifest.text, entry));
        let entries: Vec<_> = all_or_report(loaded)?
            .into_iter()
            .map(EntryJobs::new)
            .collect();
        let jobs: Vec<_> = entries.iter().flat_map(EntryJobs::jobs).collect();
        let products = self.run_jobs(&manifest, &jobs, &mut summary.totals)?;

        let read = manifest.layout_files.iter().chain(&modules.paths);
        let inputs: Vec<&Path> = [&self.manifest]
            .into_iter()
            .chain(read)
            .map(PathBuf::as_path)
            .collect();
        self.write(&manifest, &inputs, &products, &mut summary)?;
        console::note(summary);
        Ok(())
    }

    fn check_arguments(&self) -> Result<()> {
        ensure!(
            !is_standard_stream(&self.manifest),
            Usage("the manifest must be a file, since its paths are relative to it".to_owned())
        );
        // As in `--depfile *.toml`, a flag may take a file of the user's for its value.
        if let Some(path) = self.touch.as_ref().filter(|path| path.is_file()) {
            let name = path.display();
            let is_empty = path.metadata().with_context(|| name.to_string())?.len() == 0;
            ensure!(
                is_empty,
                "{name}: cannot write, since --touch would empty it; give it a name of its own"
            );
        }
        require_folder(self.output.as_deref())?;
        self.page.check()
    }

    /// Runs every job, and reports the first failure of each entry.
    fn run_jobs<'m>(
        &self,
        manifest: &Manifest,
        jobs: &[Job<'m>],
        totals: &mut Totals,
    ) -> Result<Vec<Product<'m>>> {
        let context = JobContext {
            store: Store::default(),
            verify: &self.verify,
            keeps_interfaces: self.page.path().is_some(),
        };
        let results = self.batch.map(jobs, |job| {
            let mut outcome = Outcome::default();
            let products = catch_unwind(AssertUnwindSafe(|| job.run(&context, &mut outcome)));
            let products =
                products.map_err(|_| anyhow!("slotwise has a bug here; please report it"))??;
            anyhow::Ok((products, outcome))
        })?;

        let mut failed = HashSet::new();
        let mut warnings = HashSet::new();
        let mut products = Vec::new();
        for (job, result) in jobs.iter().zip(results) {
            let entry = job.loaded().entry;
            match result {
                Ok((made, outcome)) => {
                    products.extend(made);
                    *totals += outcome.totals;
                    // Permutations tend to have the same ones.
                    let new = outcome
                        .warnings
                        .into_iter()
                        .filter(|warning| warnings.insert(warning.clone()));
                    new.for_each(console::warning);
                }
                Err(error) if failed.insert(&entry.name) => {
                    console::error(&manifest.text.blame(entry.place, error.context(job.name())));
                }
                Err(_) => {}
            }
        }
        ensure!(failed.is_empty(), AlreadyReported);
        Ok(products)
    }

    /// Writes all that has changed, and then removes what is stale.
    fn write(
        &self,
        manifest: &Manifest,
        inputs: &[&Path],
        products: &[Product<'_>],
        summary: &mut Summary,
    ) -> Result<()> {
        let folder = self.output.as_ref().unwrap_or(&manifest.output_folder);
        let index_path = folder.join(&manifest.index_name);
        let earlier = EarlierBuilds::read(folder, &index_path, &self.manifest)?;
        let files = Files::name(&manifest.text, products)?;
        let mut outputs = files.outputs(folder);
        summary.results = products.len();
        summary.modules = outputs.len();
        summary.bytes = outputs.iter().map(|output| output.bytes.len() as u64).sum();

        let mut extras = Vec::new();
        if let Some(path) = self.page.path() {
            let page = report::draw(self.manifest.display(), products, &files);
            extras.push((path, page.into_bytes()));
        }
        if let Some(path) = &self.depfile {
            let target = self.touch.as_ref().unwrap_or(&index_path);
            extras.push((path, depfile::write(target, inputs)?));
        }
        // It is renamed last, so that whoever sees the new index finds its files.
        extras.push((
            &index_path,
            index::write(&earlier.manifest, products, &files)?,
        ));
        for (path, bytes) in &extras {
            let paths = vec![path.to_path_buf()];
            outputs.push(SharedOutput { bytes, paths });
        }

        let paths = outputs
            .iter()
            .flat_map(|output| &output.paths)
            .chain(&self.touch);
        Plan::check_one(inputs, || JobFiles {
            inputs: Vec::new(),
            outputs: paths.clone().cloned().map(PlannedOutput::new).collect(),
        })?;
        let is_module = |path: &&Path| extras.iter().all(|(extra, _)| extra != path);
        summary.written = write_changed(&outputs)?
            .into_iter()
            .filter(is_module)
            .count();

        let others: Vec<_> = inputs
            .iter()
            .copied()
            .chain(extras.iter().map(|&(path, _)| path))
            .collect();
        summary.removed = earlier.remove_stale(&files, &others)?;
        if let Some(path) = &self.touch {
            let mut touched = Outputs::default();
            touched.add(path.clone(), Vec::new());
            touched.write()?;
        }
        Ok(())
    }
}

/// The values of `results`, unless some are errors, which are then all shown.
fn all_or_report<T>(results: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let count = results.len();
    let values: Vec<T> = results
        .flat_map(|result| result.inspect_err(console::error))
        .collect();
    ensure!(values.len() == count, AlreadyReported);
    Ok(values)
}

/// What a build did. It displays as the line of totals.
struct Summary {
    started: Instant,
    results: usize,
    /// How many distinct modules there are.
    modules: usize,
    /// Their size.
    bytes: u64,
    written: usize,
    removed: usize,
    totals: Totals,
}

impl Summary {
    fn new() -> Self {
        Self {
            started: Instant::now(),
            results: 0,
            modules: 0,
            bytes: 0,
            written: 0,
            removed: 0,
            totals: Totals::default(),
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let results = counted(self.results, "result");
        let modules = counted(self.modules, "distinct module");
        write!(f, "{results}, {modules} ({})", HumanBytes(self.bytes))?;
        write!(f, ", {} written, {} removed", self.written, self.removed)?;
        write!(f, ", {:.2} s", self.started.elapsed().as_secs_f64())?;
        let Totals {
            verified,
            not_checked,
            ..
        } = self.totals;
        if verified + not_checked > 0 {
            write!(f, ", verified {verified}, not checked {not_checked}")?;
        }
        Ok(())
    }
}
