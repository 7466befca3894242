//! `slotwise compile`.

mod apart;
mod operations;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use slotwise::ir_backend::{PipelineLayout, bind_loose_resources};
use slotwise::ir_core::Shader;
use slotwise::ir_exec;
use slotwise::ir_passes::algebra::freeze_spec_constants;
use slotwise::{Backend, Compiled, ForBackend, Options, PipelineKey, Target};

use crate::command::batch::Outcome;
use crate::command::console::{self, Usage};
use crate::command::escape;
use crate::command::flags::{
    ForCompile, LayoutFlags, OptionFlags, VerifyFlags, WatchFlags, allow_repeated_switch,
    layout_text,
};
use crate::command::input::{LoadedPipeline, Source, StageFiles, read_json};
use crate::command::output::{Outputs, PlannedOutput, require_folder, text_name};
use crate::command::page::{Page, ReportFlag};
use crate::command::pipelines::{
    LineNumber, PipelineArguments, PipelineWork, output_folder, result_json,
};
use crate::command::verify::Verification;

const LAYOUT_NAME: &str = "layout.json";

const EXAMPLES: &str = "\
Examples:
  slotwise compile --target nak lit.vert.spv lit.frag.spv
  slotwise compile --target nak lit.vert.spv lit.frag.spv -o lowered --report lit.html
  slotwise compile --target nak --batch pipelines.txt --json
  slotwise compile --target nak lit.vert.spv lit.frag.spv --print-layout > resources.json
  slotwise compile --target nak --list-operations
  slotwise compile --target nak --print-key > key.json";

/// Link a pipeline, lower it for a GPU, and show where its inputs and outputs are
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
pub(crate) struct Compile {
    /// The backend
    #[arg(short, long, value_parser = target_parser(), ignore_case = true)]
    target: Target,
    #[command(flatten)]
    flags: CompileFlags,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::NAMES)
        .map(|name| Target::named(&name.to_lowercase()).expect("only a listed name gets here"))
}

impl Compile {
    pub(crate) fn run(self) -> Result<()> {
        self.target.dispatch(self)
    }
}

impl ForBackend for Compile {
    type Output = Result<()>;

    fn run<B: Backend>(self) -> Result<()> {
        self.flags.run::<B>()
    }
}

/// All of `compile` but the choice of a backend.
#[derive(Debug, clap::Args)]
#[command(mut_arg("stages", |stages| stages.required_unless_present_any(["print_key", "list_operations"])))]
pub(crate) struct CompileFlags {
    #[command(flatten)]
    pipelines: PipelineArguments,
    /// A folder for each stage's lowered IR, and layout.json
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print the layout as JSON; in a batch, a line for each pipeline
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: ReportFlag,
    /// Lower each stage without knowing its neighbours, so that any two can be paired
    #[arg(long, conflicts_with = "--move-uniforms")]
    separate: bool,
    #[command(flatten)]
    layout: LayoutFlags,
    /// Set one field of the target's key of pipeline state
    #[arg(long, value_name = "FIELD=VALUE")]
    key: Vec<String>,
    /// Read the key from JSON; missing fields have their defaults, and --key overrides
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Print the key as JSON, and compile nothing
    #[arg(long, conflicts_with_all = ["stages", "list", "output", "report", "verify", "print_layout"])]
    print_key: bool,
    /// List the operations that can remain in the target's code with this key, and compile nothing
    #[arg(long, conflicts_with_all = ["stages", "list", "output", "report", "verify", "print_layout", "print_key"])]
    list_operations: bool,
    #[command(flatten)]
    options: OptionFlags<ForCompile>,
    #[command(flatten)]
    verify: VerifyFlags,
    /// Make --verify compile each stage by itself, as for shader objects, and run those together
    #[arg(long, requires = "separate", requires = "verify")]
    verify_apart: bool,
    #[command(flatten)]
    watch: WatchFlags,
}

impl CompileFlags {
    pub(crate) fn run<B: Backend>(&self) -> Result<()> {
        require_folder(self.output.as_deref())?;
        self.page.check()?;
        let key = self.read_key::<B::Key>()?;
        if self.print_key {
            return console::print(key.to_json() + "\n");
        }
        if self.list_operations {
            return console::print(operations::list::<B>(&key, self.json)?);
        }
        let mut options = self.options.options.clone().separate(self.separate);
        if let Some(layout) = self.layout.read()? {
            options = options.resources(layout);
        }
        let result = self.pipelines.run(&Compiler::<B> {
            flags: self,
            key,
            options,
        });
        self.watch.finish();
        result
    }

    fn read_key<Key: PipelineKey>(&self) -> Result<Key> {
        let mut key = match &self.key_file {
            Some(path) => read_json(path, Key::from_json)?,
            None => Key::default(),
        };
        for setting in &self.key {
            slotwise::set_key_field(&mut key, setting)
                .map_err(|error| Usage(format!("--key {error}")))?;
        }
        Ok(key)
    }
}

/// Compiles pipelines with one backend and key.
struct Compiler<'a, B: Backend> {
    flags: &'a CompileFlags,
    key: B::Key,
    options: Options,
}

impl<B: Backend> PipelineWork for Compiler<'_, B> {
    fn extra_inputs(&self) -> Vec<&Path> {
        let files = [self.flags.key_file.as_deref(), self.flags.layout.file()];
        files.into_iter().flatten().collect()
    }

    fn outputs(&self, stages: &[Source], line: LineNumber) -> Vec<PlannedOutput> {
        let mut outputs = Vec::new();
        if let Some(output) = &self.flags.output {
            let folder = output_folder(output, line);
            for source in stages {
                outputs.push(PlannedOutput::new(stage_path(&folder, source)));
            }
            outputs.push(PlannedOutput::new(folder.join(LAYOUT_NAME)));
        }
        outputs.extend(self.flags.page.planned());
        outputs
    }

    fn run(&self, mut loaded: LoadedPipeline, line: LineNumber) -> Result<Outcome> {
        let flags = self.flags;
        let options = &self.options;
        let mut outcome = Outcome::with_warnings(loaded.warnings());
        loaded.specialize(options)?;
        if flags.layout.print_layout {
            let layout = loaded.pipeline.compiled_resource_layout(options);
            let layout = layout.map_err(|error| loaded.files.blame(error))?;
            outcome.text = layout_text(&layout, line)?;
            return Ok(outcome);
        }

        let mut verification = self.start_verification(&loaded)?;
        if let Some(verification) = verification.take_if(|_| flags.verify_apart) {
            apart::verify::<B>(&loaded, &self.key, options, verification, &mut outcome)?;
        }
        let files = &loaded.files;
        let compiled = flags.watch.observe(verification.as_mut(), |observer| {
            let compiled = loaded.pipeline.compile::<B>(&self.key, options, observer);
            compiled.map_err(|error| files.blame(error))
        })?;
        if let Some(mut verification) = verification {
            compiled.configure(&mut verification.options);
            let model = B::model(&compiled.layout);
            let lowered = ir_exec::Pipeline::new(&compiled.stages).with_model(model);
            verification
                .finish(files, &lowered, &mut outcome)
                .with_context(|| files.to_string())?;
        }

        if let Some(output) = &flags.output {
            let folder = output_folder(output, line);
            Self::add_files(&mut outcome.outputs, &folder, files, &compiled)?;
        }
        flags.page.add(&mut outcome.outputs, || {
            let mut page = Page::new(files);
            if let Some(report) = &compiled.report {
                page = page.linking(report);
            }
            page.hardware(B::NAME, &compiled.layout)
        });
        if let Some(report) = &compiled.report {
            outcome.totals.slots = report.slots().into();
        }
        if flags.json {
            outcome.text = result_json(files, line, &layout_json::<B>(&compiled.layout))?;
        } else if line.is_none() {
            outcome.text = layout_table(&compiled.layout);
        }
        Ok(outcome)
    }
}

impl<B: Backend> Compiler<'_, B> {
    /// With `--verify`, takes the originals, as the lowered code will find their resources.
    fn start_verification(&self, loaded: &LoadedPipeline) -> Result<Option<Verification>> {
        if !self.flags.verify.is_asked() {
            return Ok(None);
        }
        let mut originals: Vec<Shader> = loaded.shaders().cloned().collect();
        for (shader, source) in originals.iter_mut().zip(loaded.files.in_order()) {
            // The lowered code has default constants built in, and finds loose uniforms in a buffer.
            freeze_spec_constants(shader).with_context(|| source.to_string())?;
            bind_loose_resources(shader).with_context(|| source.to_string())?;
        }
        Ok(self.flags.verify.start(&originals, &self.options))
    }

    /// Adds what `-o` asks for: each stage's lowered IR, and the layout.
    fn add_files(
        outputs: &mut Outputs,
        folder: &Path,
        files: &StageFiles,
        compiled: &Compiled<B::Layout>,
    ) -> Result<()> {
        let texts = slotwise::compiled_to_text(compiled);
        for (source, text) in files.in_order().iter().zip(texts) {
            outputs.add(stage_path(folder, source), text.into_bytes());
        }
        let json = serde_json::to_string_pretty(&layout_json::<B>(&compiled.layout))? + "\n";
        let escaped = escape::lines(&json).into_owned();
        outputs.add(folder.join(LAYOUT_NAME), escaped.into_bytes());
        Ok(())
    }
}

/// The file for a stage's lowered IR.
fn stage_path(folder: &Path, source: &Source) -> PathBuf {
    folder.join(text_name(&source.output_name()))
}

/// What `--json` prints for a pipeline, and `-o` saves.
#[derive(serde::Serialize)]
struct LayoutJson<'a, Layout> {
    target: &'static str,
    layout: &'a Layout,
}

fn layout_json<B: Backend>(layout: &B::Layout) -> LayoutJson<'_, B::Layout> {
    LayoutJson {
        target: B::NAME,
        layout,
    }
}

fn layout_table(layout: &impl PipelineLayout) -> String {
    let names = layout.io().rows().iter().map(|row| row.name.as_str());
    escape::table(layout.to_string(), names)
}
