//! `slotwise compile`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ir_passes::algebra::freeze_spec_constants;
use linker::backend::{Backend, PipelineKey, PipelineLayout, bind_loose_resources};
use serde::ser::{Error, Serialize, Serializer};
use slotwise::{ForBackend, Module, Target, stamp};

use crate::command::arguments::{allow_repeated_switch, json_spellings};
use crate::command::batch::Outcome;
use crate::command::console::{self, Usage};
use crate::command::escape;
use crate::command::input::{Files, read_json};
use crate::command::output::{self, Planned, text_name};
use crate::command::page::{Page, PageFlag};
use crate::command::pipelines::{Job, Pipelines, folder_for};
use crate::command::tuning::Tuning;
use crate::command::watch::Watch;

const LAYOUT_NAME: &str = "layout.json";

const EXAMPLES: &str = "\
Examples:
  slotwise compile --target nak lit.vert.spv lit.frag.spv
  slotwise compile --target nak lit.vert.spv lit.frag.spv -o lowered --report lit.html
  slotwise compile --target nak --batch pipelines.txt --json
  slotwise compile --target nak --print-key > key.json";

/// Link a pipeline, lower it for a GPU, and show where its inputs and outputs are
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
#[command(mut_arg("stages", |stages| stages.required_unless_present("print_key")))]
pub(crate) struct Compile {
    /// The backend
    #[arg(short, long, value_parser = target_parser(), ignore_case = true)]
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
    /// Let a stage start to read uniforms that only its neighbour read; the pipeline layout must
    /// show them to both
    #[arg(long, conflicts_with = "separate")]
    move_uniforms: bool,
    /// Set one field of the target's key of pipeline state
    #[arg(long, value_name = "FIELD=VALUE")]
    key: Vec<String>,
    /// Read the key from JSON; missing fields have their defaults, and --key overrides
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Print the key as JSON, and compile nothing
    #[arg(long, conflicts_with_all = ["stages", "list", "output", "report", "verify"])]
    print_key: bool,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    watch: Watch,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::NAMES)
        .map(|name| Target::named(&name.to_lowercase()).expect("it is listed"))
}

/// The file for each stage's lowered IR.
fn stage_paths(folder: &Path, files: &Files) -> impl Iterator<Item = PathBuf> {
    files
        .0
        .iter()
        .map(|source| folder.join(text_name(&source.output_name())))
}

/// Applies one `--key`. A value that JSON does not spell so, such as `TRUE` or `0x10`, is tried as
/// each thing that it could mean.
fn set_key_field(key: &mut impl PipelineKey, setting: &str) -> Result<()> {
    let Err(error) = key.set(setting) else {
        return Ok(());
    };
    let is_set = setting.split_once('=').is_some_and(|(field, value)| {
        json_spellings(value).any(|json| key.set(&format!("{field}={json}")).is_ok())
    });
    ensure!(is_set, Usage(format!("--key {error}")));
    Ok(())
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
        self.page.check()?;
        let result = self.target.dispatch(&self);
        self.watch.finish();
        result
    }

    fn key<B: Backend>(&self) -> Result<B::Key> {
        let mut key = match &self.key_file {
            Some(path) => read_json(path, B::Key::from_json)?,
            None => B::Key::default(),
        };
        for setting in &self.key {
            set_key_field(&mut key, setting)?;
        }
        Ok(key)
    }

    fn outputs(&self, files: &Files, line: Option<usize>) -> Vec<Planned> {
        let mut paths = Vec::new();
        if let Some(output) = &self.output {
            let folder = folder_for(output, line);
            paths.extend(stage_paths(&folder, files));
            paths.push(folder.join(LAYOUT_NAME));
        }
        let planned = paths.into_iter().map(|path| Planned {
            path,
            result_of: None,
        });
        planned.chain(self.page.planned()).collect()
    }

    fn pipeline<B: Backend>(&self, mut job: Job, key: &B::Key) -> Result<Outcome> {
        let options = self
            .tuning
            .options()
            .separate(self.separate)
            .move_uniforms(self.move_uniforms);
        let mut outcome = job.pipeline.outcome();
        job.pipeline.specialize(&options)?;
        let modules = std::mem::take(&mut job.pipeline.modules);
        let stages: Vec<_> = modules.into_iter().map(Module::into_shader).collect();
        let files = &job.pipeline.files;

        let mut originals = if self.tuning.verifies() {
            stages.clone()
        } else {
            Vec::new()
        };
        for (position, shader) in originals.iter_mut().enumerate() {
            // The lowered code has default constants built in, and finds loose uniforms in a buffer.
            freeze_spec_constants(shader)
                .and_then(|_| bind_loose_resources(shader))
                .map_err(|error| files.blame_stages(&[position], error))?;
        }
        let mut check = self.tuning.check(&originals);
        B::assumptions(key).configure(&mut check.options);
        let mut compiled = self.watch.observe(|observer| {
            B::compile(
                stages,
                key,
                &options.for_backend(),
                &mut check.beside(observer),
            )
            .map_err(|error| anyhow!(error.naming(&files.0)))
        })?;
        if self.tuning.verifies() {
            let lowered =
                ir_exec::Pipeline::new(&compiled.stages).with_model(B::model(&compiled.layout));
            check
                .finish(files, &lowered, &mut outcome)
                .with_context(|| files.to_string())?;
        }

        let json = Json {
            target: B::NAME,
            layout: &compiled.layout,
        };
        let outputs = &mut outcome.outputs;
        if let Some(output) = &self.output {
            let folder = folder_for(output, job.line);
            if !self.separate {
                stamp::reserve(&mut compiled.stages);
            }
            let mut texts: Vec<_> = compiled
                .stages
                .iter()
                .map(|shader| shader.to_string().into_bytes())
                .collect();
            stamp::seal(&mut texts);
            for (path, text) in stage_paths(&folder, files).zip(texts) {
                outputs.add(path, text);
            }
            let text = serde_json::to_string_pretty(&json)? + "\n";
            outputs.add(
                folder.join(LAYOUT_NAME),
                escape::lines(&text).into_owned().into_bytes(),
            );
        }
        self.page.add(outputs, || {
            let page = compiled.report.iter().fold(Page::new(files), Page::linking);
            page.hardware(B::NAME, &compiled.layout)
        });

        let slots = compiled
            .report
            .as_ref()
            .map(|report| report.slots())
            .unwrap_or_default();
        outcome.totals.slots = [slots.before as u64, slots.after as u64];
        outcome.text = job.describe(self.json, &json, || {
            let rows = compiled.layout.io().rows();
            escape::table(
                compiled.layout.to_string(),
                rows.iter().map(|row| &*row.name),
            )
        })?;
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
        let outputs = |files: &Files, line| self.outputs(files, line);
        self.pipelines
            .run(self.key_file.as_deref(), outputs, |job| {
                self.pipeline::<B>(job, &key)
            })
    }
}
