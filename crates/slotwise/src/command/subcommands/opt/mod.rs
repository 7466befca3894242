//! `slotwise opt`.

mod tree;

use std::path::PathBuf;

use anyhow::{Context, Result};
use slotwise::ir_exec::Verdict;
use slotwise::{Error, Form, Module, Options};

use self::tree::Tree;
use crate::command::batch::{BatchFlags, BeforeAfter, Outcome};
use crate::command::flags::{ForOpt, OptionFlags, VerifyFlags, WatchFlags, allow_repeated_switch};
use crate::command::input::Source;
use crate::command::output::{form_named_by, names_folder};
use crate::command::verify::record_verdict;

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
    options: OptionFlags<ForOpt>,
    #[command(flatten)]
    verify: VerifyFlags,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    watch: WatchFlags,
}

impl Opt {
    pub(crate) fn run(self) -> Result<()> {
        let options = &self.options.options;
        let result = if self.input.is_dir() {
            self.run_on_folder(options)
        } else {
            self.run_on_file(options)
        };
        self.watch.finish();
        result
    }

    fn run_on_folder(&self, options: &Options) -> Result<()> {
        let work = |source: &Source, output| self.job(source, output, Form::Spirv, options);
        self.batch.run(&Tree::new(&self.input, &self.output, work)?)
    }

    fn run_on_file(&self, options: &Options) -> Result<()> {
        let source = Source::parse(&self.input);
        let output = if names_folder(&self.output) {
            self.output.join(source.output_name())
        } else {
            self.output.clone()
        };
        let form = form_named_by(&output).unwrap_or(Form::Spirv);
        self.job(&source, output, form, options)?.finish()
    }

    /// Optimises one file.
    fn job(
        &self,
        source: &Source,
        output: PathBuf,
        form: Form,
        options: &Options,
    ) -> Result<Outcome> {
        let input = source.read()?;
        let input_size = input.len() as u64;
        let mut outcome = Outcome::default();
        let result = match source.decode(&input) {
            Ok(module) => self.optimize(source, module, form, options, &mut outcome),
            Err(Error::Read(error)) if error.is_unknown_opcode() && self.can_copy(source, form) => {
                let checked = self.check_copy(source, &input, &mut outcome);
                let warning = format!("{source}: {error}; the module is copied as it is");
                outcome.warnings.push(warning);
                checked.map(|()| input)
            }
            Err(error) => Err(error.into()),
        };
        let bytes = result.with_context(|| source.to_string())?;
        outcome.totals.bytes = BeforeAfter {
            before: input_size,
            after: bytes.len() as u64,
        };
        outcome.outputs.add(output, bytes);
        Ok(outcome)
    }

    fn optimize(
        &self,
        source: &Source,
        mut module: Module,
        form: Form,
        options: &Options,
        outcome: &mut Outcome,
    ) -> Result<Vec<u8>> {
        module.specialize(options)?;

        let mut verification = self.verify.start([module.shader()], options);
        self.watch.observe(verification.as_mut(), |observer| {
            module.optimize(options, observer);
            Ok(module.transform(options, observer)?)
        })?;
        outcome.warnings.extend(source.warnings(&module));
        let result = module.to_bytes(form, options)?;
        if let Some(verification) = verification {
            verification.finish_with_files(source, &[&result], outcome)?;
        }
        Ok(result)
    }

    /// Whether a copy of a module that is too new to read would be all that the flags ask for.
    fn can_copy(&self, source: &Source, form: Form) -> bool {
        form == Form::Spirv && !source.names_entry_point() && self.options.options.only_optimizes()
    }

    /// Makes the checks that were asked for on a module that is too new to read.
    fn check_copy(&self, source: &Source, input: &[u8], outcome: &mut Outcome) -> Result<()> {
        // The reader got past the header, so there is one.
        let words = slotwise::words_from_bytes(input)?;
        let [_, major, minor, _] = words[VERSION_WORD].to_be_bytes();
        self.options.options.check_version((major, minor))?;
        if self.verify.is_asked() {
            let why = "the module is newer than slotwise, and cannot be run";
            let verdict = Verdict::NotChecked(why.to_owned());
            record_verdict(verdict, self.verify.is_strict(), source, outcome)?;
        }
        Ok(())
    }
}
