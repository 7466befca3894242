//! `slotwise compile`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ir_passes::algebra::freeze_spec_constants;
use linker::backend::{Backend, PipelineKey, PipelineLayout, bind_loose_resources};
use serde::ser::{Error, Serialize, Serializer};
use slotwise::{ForBackend, Module, Target};

use crate::shared::batch::Outcome;
use crate::shared::console::{self, Usage};
use crate::shared::output;
use crate::shared::page::{Page, PageFlag};
use crate::shared::pipelines::{Job, Pipelines};
use crate::shared::tuning::Tuning;
use crate::shared::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  slotwise compile --target nak lit.vert.spv lit.frag.spv
  slotwise compile --target nak lit.vert.spv lit.frag.spv -o lowered --report lit.html
  slotwise compile --target nak --batch pipelines.txt --json
  slotwise compile --target nak --print-key > key.json";

/// Link a pipeline, lower it for a GPU, and show where its inputs and outputs are
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("stages", |stages| stages.required_unless_present("print_key")))]
pub(crate) struct Compile {
    /// The backend
    #[arg(short, long, value_parser = target_parser())]
    target: Target,
    #[command(flatten)]
    pipelines: Pipelines,
    /// A folder for each stage's lowered IR, and layout.json
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print the layout as JSON; in a batch, a line for each pipeline
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: PageFlag,
    /// Lower each stage without knowing its neighbours, so that any two can be paired
    #[arg(long)]
    separate: bool,
    /// Set one field of the target's key of pipeline state
    #[arg(long, value_name = "FIELD=VALUE")]
    key: Vec<String>,
    /// Read the key from JSON; missing fields have their defaults, and --key overrides
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Print the key as JSON, and compile nothing
    #[arg(long, conflicts_with_all = ["stages", "list"])]
    print_key: bool,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    watch: Watch,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::NAMES).map(|name| Target::named(&name).expect("it is listed"))
}

/// `lit.vert.spv` and `lit.vert` both become `lit.vert.sir`.
fn text_name(name: PathBuf) -> PathBuf {
    let says_form =
        name.extension().is_some_and(|end| end == "spv" || end == "sir" || end == "sirb");
    if says_form { name.with_extension("sir") } else { name.with_added_extension("sir") }
}

/// What `--json` prints for a pipeline, and `-o` saves.
#[derive(serde::Serialize)]
#[serde(bound = "Layout: PipelineLayout")]
struct Json<'a, Layout> {
    target: &'static str,
    #[serde(serialize_with = "embed")]
    layout: &'a Layout,
}

fn embed<S: Serializer>(layout: &&impl PipelineLayout, to: S) -> Result<S::Ok, S::Error> {
    let value: serde_json::Value =
        serde_json::from_str(&layout.to_json()).map_err(S::Error::custom)?;
    value.serialize(to)
}

impl Compile {
    pub(crate) fn run(self) -> Result<()> {
        output::require_folder(self.output.as_deref())?;
        let result = self.target.dispatch(&self);
        self.watch.finish();
        result
    }

    fn key<B: Backend>(&self) -> Result<B::Key> {
        let read = |path: &PathBuf| {
            let key = || {
                anyhow::Ok(B::Key::from_json(
                    std::fs::read_to_string(path)?.trim_start_matches('\u{feff}'),
                )?)
            };
            key().with_context(|| path.display().to_string())
        };
        let mut key = self.key_file.as_ref().map(read).transpose()?.unwrap_or_default();
        for setting in &self.key {
            key.set(setting).map_err(|error| Usage(format!("--key {error}")))?;
        }
        Ok(key)
    }

    fn pipeline<B: Backend>(&self, mut job: Job, key: &B::Key) -> Result<Outcome> {
        let options = self.tuning.options().separate(self.separate);
        let mut outcome = job.pipeline.outcome();
        job.pipeline.specialize(&options)?;
        let modules = std::mem::take(&mut job.pipeline.modules);
        let stages: Vec<_> = modules.into_iter().map(Module::into_shader).collect();
        let files = &job.pipeline.files;

        let mut originals = if self.tuning.verifies() { stages.clone() } else { Vec::new() };
        for (position, shader) in originals.iter_mut().enumerate() {
            // The lowered code has default constants built in, and finds loose uniforms in a buffer.
            freeze_spec_constants(shader)
                .and_then(|_| bind_loose_resources(shader))
                .map_err(|error| files.blame_stages(&[position], error))?;
        }
        let mut check = self.tuning.check(&originals);
        B::assumptions(key).configure(&mut check.options);
        let compiled = self.watch.observe(|observer| {
            B::compile(stages, key, &options.for_backend(), &mut check.beside(observer))
                .map_err(|error| anyhow!(error.naming(&files.0)))
        })?;
        if self.tuning.verifies() {
            let lowered =
                ir_exec::Pipeline::new(&compiled.stages).with_model(B::model(&compiled.layout));
            check.finish(files, &lowered, &mut outcome).with_context(|| files.to_string())?;
        }

        let json = Json { target: B::NAME, layout: &compiled.layout };
        let outputs = &mut outcome.outputs;
        if let Some(folder) = self.output.as_ref().map(|output| job.folder(output)) {
            for (source, shader) in files.0.iter().zip(&compiled.stages) {
                let path = folder.join(text_name(source.output_name()));
                outputs.add(path, shader.to_string().into_bytes());
            }
            let text = serde_json::to_string_pretty(&json)? + "\n";
            outputs.add(folder.join("layout.json"), text.into_bytes());
        }
        self.page.add(outputs, || {
            let page = compiled.report.iter().fold(Page::new(files), Page::linking);
            page.hardware(B::NAME, &compiled.layout)
        });

        let slots = compiled.report.as_ref().map(|report| report.slots()).unwrap_or_default();
        outcome.totals.slots = [slots.before as u64, slots.after as u64];
        outcome.text = job.describe(self.json, &json, &compiled.layout)?;
        Ok(outcome)
    }
}

impl ForBackend for &Compile {
    type Output = Result<()>;

    fn run<B: Backend>(self) -> Result<()> {
        let key = self.key::<B>()?;
        if self.print_key {
            return console::print(key.to_json() + "\n");
        }
        self.pipelines.run(|job| self.pipeline::<B>(job, &key))
    }
}
