//! `slotwise opt`.

mod compatible;
mod tree;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use slotwise::{Error, Module, Options};

use crate::command::arguments::allow_repeated_switch;
use crate::command::batch::{Batch, Outcome, Steps};
use crate::command::console::Usage;
use crate::command::input::Source;
use crate::command::locate::Locator;
use crate::command::output::{Form, JobFiles, Planned, can_be_folder, names_folder};
use crate::command::tuning::Tuning;
use crate::command::watch::Watch;

/// Where the header of a SPIR-V module has its version.
const VERSION_WORD: usize = 1;

const EXAMPLES: &str = "\
Examples:
  slotwise opt lit.frag.spv -o small.spv
  slotwise opt lit.frag.spv --spec SPECULAR=false -o matte.spv
  slotwise opt shaders -o optimised -j 8
  slotwise opt -O --target-env=vulkan1.3 --strip-debug - -o - < in.spv > out.spv";

/// Optimise a module, or every SPIR-V file under a folder
///
/// Entry points, interfaces, bindings and names stay as they are.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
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
        Ok(Self {
            module: source.parse(&bytes),
            bytes,
        })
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
            let into_folder =
                names_folder(&self.output).then(|| self.output.join(source.output_name()));
            let output = into_folder.unwrap_or_else(|| self.output.clone());
            let form = Form::of(&output);
            Input::load(&source)
                .and_then(|input| self.file(&source, input, output, form, &options)?.finish())
        };
        self.watch.finish();
        result
    }

    fn tree(&self, options: &Options) -> Result<()> {
        if !can_be_folder(&self.output) {
            let (input, output) = (self.input.display(), self.output.display());
            return Err(Usage(format!("{input} is a folder, so `-o {output}` must be one")).into());
        }
        let walk = || tree::modules(&self.input, &self.output);
        let found = walk().next().is_some();
        ensure!(
            found,
            "{}: there is no .spv file or other SPIR-V in this folder",
            self.input.display()
        );
        let load = |source: &Source| {
            let input = Input::load(source)?;
            let bytes = input.bytes.len() as u64;
            Ok((input, bytes))
        };
        let output_of = |source: &Source| {
            let relative = source.path.strip_prefix(&self.input);
            self.output
                .join(relative.expect("the walk starts at the input"))
        };
        let files = |source: &Source| JobFiles {
            inputs: vec![source.path.clone()],
            outputs: vec![Planned {
                path: output_of(source),
                result_of: Some(0),
            }],
        };
        let work = |source: &Source, input| {
            self.file(source, input, output_of(source), Form::Spirv, options)
        };
        let steps = Steps {
            name: Source::to_string,
            files,
            load,
            work,
        };

        let mut locator = Locator::default();
        let [input, output] = [&self.input, &self.output].map(|path| locator.locate(path).path);
        if input != output && input.starts_with(output) {
            // The result of `in/in/a.spv` lands inside `in`, where a walk that is under way would
            // take it for one more input.
            let found: Vec<_> = walk()
                .map(|module| module.map_err(|error| format!("{error:#}")))
                .collect();
            let listed = || {
                found
                    .iter()
                    .map(|module| module.clone().map_err(anyhow::Error::msg))
            };
            return self.batch.run("file", &[], listed, steps);
        }
        self.batch.run("file", &[], walk, steps)
    }

    fn file(
        &self,
        source: &Source,
        input: Input,
        output: PathBuf,
        form: Form,
        options: &Options,
    ) -> Result<Outcome> {
        let (mut outcome, size) = (Outcome::default(), input.bytes.len());
        let result = self.optimize(source, input, form, options, &mut outcome);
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
                self.check_copy(source, &input.bytes, outcome)?;
                outcome
                    .warnings
                    .push(format!("{source}: {error}; the module is copied as it is"));
                return Ok(input.bytes);
            }
            parsed => parsed?,
        };
        outcome.warnings.extend(source.warnings(&module));
        self.compatible
            .check_environment(module.shader().origin.version)?;
        module.specialize(options)?;
        let mut check = self.tuning.check([module.shader()]);
        self.watch.observe(|observer| {
            module.optimize(options, &mut check.beside(observer));
            Ok(())
        })?;
        // Stripping works on SPIR-V, so stored IR is what the stripped module reads as.
        if form != Form::Spirv && self.compatible.strips().next().is_some() {
            module = Module::from_words(&module.to_words(options)?)?;
        }
        let result = form.encode(&module, options)?;
        check.finish_files(source, [&result[..]], outcome)?;
        Ok(result)
    }

    /// Makes the checks that were asked for on a module that is too new to read.
    fn check_copy(&self, source: &Source, bytes: &[u8], outcome: &mut Outcome) -> Result<()> {
        let words = slotwise::words_from_bytes(bytes)?;
        let [_, major, minor, _] = words[VERSION_WORD].to_be_bytes();
        self.compatible.check_environment((major, minor))?;
        self.tuning.skip_check(
            source,
            "the module is newer than slotwise, and cannot be run",
            outcome,
        )
    }

    /// Whether a module that is too new to read can go through without a request going unmet.
    fn can_copy(&self, source: &Source, form: Form) -> bool {
        form == Form::Spirv
            && source.is_whole()
            && !self.remove_unused
            && self.compatible.strips().next().is_none()
            && !(self.tuning.specializes() || self.compatible.specializes())
    }
}
