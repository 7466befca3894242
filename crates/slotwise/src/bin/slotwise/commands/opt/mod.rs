//! `slotwise opt`.

mod compatible;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use slotwise::{Error, Module, Options};
use walkdir::WalkDir;

use crate::shared::batch::{Batch, Outcome, Steps};
use crate::shared::console::Usage;
use crate::shared::input::Source;
use crate::shared::output::Form;
use crate::shared::tuning::Tuning;
use crate::shared::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  slotwise opt lit.frag.spv -o small.spv
  slotwise opt lit.frag.spv --spec SPECULAR=false -o matte.spv
  slotwise opt shaders -o optimised -j 8
  slotwise opt -O --target-env=vulkan1.3 --strip-debug - -o - < in.spv > out.spv";

/// Optimise a module, or every .spv file under a folder
///
/// Entry points, interfaces, bindings and names stay as they are.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Opt {
    /// FILE, FILE:ENTRY, a folder, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where the result goes, or - for standard output. It may be the input. A name that ends in
    /// .sir gets text IR, .sirb binary IR, and any other SPIR-V
    #[arg(short, long, value_name = "FILE|DIR")]
    output: PathBuf,
    #[command(flatten)]
    tuning: Tuning,
    /// Remove resources and specialisation constants that no code uses
    #[arg(long)]
    remove_unused: bool,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    compatible: compatible::Compatible,
    #[command(flatten)]
    watch: Watch,
}

/// A file, and what reading it gave.
struct Input {
    bytes: Vec<u8>,
    module: Result<Module, Error>,
}

impl Input {
    fn load(source: &Source) -> Result<Self> {
        let bytes = source.bytes()?;
        Ok(Self { module: source.parse(&bytes), bytes })
    }
}

impl Opt {
    pub(crate) fn run(self) -> Result<()> {
        let options = self.tuning.options().remove_unused(self.remove_unused);
        let options = self.compatible.extend(options);
        let result = if self.input.is_dir() {
            self.tree(&options)
        } else {
            let source = Source::new(&self.input);
            let into_folder = self.output.is_dir().then(|| self.output.join(source.output_name()));
            let output = into_folder.unwrap_or_else(|| self.output.clone());
            Input::load(&source)
                .and_then(|input| self.file(&source, input, output, &options)?.finish())
        };
        self.watch.finish();
        result
    }

    fn tree(&self, options: &Options) -> Result<()> {
        if crate::shared::is_standard_stream(&self.output) || self.output.is_file() {
            let (input, output) = (self.input.display(), self.output.display());
            return Err(Usage(format!("{input} is a folder, so `-o {output}` must be one")).into());
        }
        let found = self.files().next().is_some();
        ensure!(found, "{}: there is no .spv file in this folder", self.input.display());
        let load = |source: &Source| {
            let input = Input::load(source)?;
            let bytes = input.bytes.len() as u64;
            Ok((input, bytes))
        };
        let work = |source: &Source, input| {
            let output = self.output.join(source.path.strip_prefix(&self.input)?);
            self.file(source, input, output, options)
        };
        self.batch.run("file", || self.files(), Steps { name: Source::to_string, load, work })
    }

    /// The modules under the input, less those in an output folder that lies inside it.
    fn files(&self) -> impl Iterator<Item = Result<Source>> + Send {
        let mut output = None;
        let mut is_output = move |folder: &Path| {
            // If the output folder is new, the first jobs make it.
            output = output.take().or_else(|| same_file::Handle::from_path(&self.output).ok());
            output.is_some() && same_file::Handle::from_path(folder).ok() == output
        };
        let walk = WalkDir::new(&self.input).min_depth(1).follow_links(true).sort_by_file_name();
        let walk = walk.into_iter();
        let walk = walk.filter_entry(move |at| !(at.file_type().is_dir() && is_output(at.path())));
        walk.filter_map(|entry| match entry {
            Ok(entry) => {
                let named =
                    entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("spv"));
                (named && entry.file_type().is_file()).then(|| Ok(Source::file(entry.into_path())))
            }
            Err(error) => Some(Err(anyhow!("{error}"))),
        })
    }

    fn file(
        &self,
        source: &Source,
        input: Input,
        output: PathBuf,
        options: &Options,
    ) -> Result<Outcome> {
        let (mut outcome, size) = (Outcome::default(), input.bytes.len());
        let result = self.optimize(source, input, Form::of(&output), options, &mut outcome);
        let result = result.with_context(|| source.to_string())?;
        outcome.totals.bytes = [size as u64, result.len() as u64];
        outcome.outputs.add(output, result);
        Ok(outcome)
    }

    fn optimize(
        &self,
        source: &Source,
        input: Input,
        form: Form,
        options: &Options,
        outcome: &mut Outcome,
    ) -> Result<Vec<u8>> {
        let mut module = match input.module {
            Err(Error::Read(error)) if error.is_unknown_opcode() && self.can_copy(source, form) => {
                outcome.warnings.push(format!("{source}: {error}; the module is copied as it is"));
                return Ok(input.bytes);
            }
            parsed => parsed?,
        };
        outcome.warnings.extend(source.warnings(&module));
        self.compatible.check_environment(module.shader())?;
        module.specialize(options)?;
        let mut check = self.tuning.check([module.shader()]);
        self.watch.observe(|observer| {
            module.optimize(options, &mut check.beside(observer));
            Ok(())
        })?;
        let result = form.encode(&module, options)?;
        check.finish_files(source, [&result[..]], outcome)?;
        Ok(result)
    }

    /// Whether a module that is too new to read can go through without a request going unmet.
    fn can_copy(&self, source: &Source, form: Form) -> bool {
        form == Form::Spirv
            && source.is_whole()
            && self.compatible.strips().next().is_none()
            && !(self.tuning.specializes() || self.compatible.specializes())
    }
}
