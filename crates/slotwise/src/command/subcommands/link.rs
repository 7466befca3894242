//! `slotwise link`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use slotwise::linker::Report;
use slotwise::{Form, Options, Pipeline, ResourceLayout};

use crate::command::batch::{BeforeAfter, Outcome};
use crate::command::escape;
use crate::command::flags::{
    ForLink, LayoutFlags, OptionFlags, VerifyFlags, WatchFlags, allow_repeated_switch, layout_text,
};
use crate::command::input::{Assemble, LoadedPipeline, Source};
use crate::command::output::{IfStranding, PlannedOutput, form_named_by, require_folder};
use crate::command::page::{Page, ReportFlag};
use crate::command::pipelines::{
    LineNumber, PipelineArguments, PipelineWork, output_folder, result_json,
};
use crate::command::verify::verify_pairings;

const EXAMPLES: &str = "\
Examples:
  slotwise link lit.vert.spv lit.frag.spv -o linked
  slotwise link lit.vert.spv lit.frag.spv --check
  slotwise link lit.vert.spv lit.frag.spv --layout resources.json --strip-debug -o linked
  slotwise link --batch pipelines.txt -o linked --json";

/// Optimise the stages of a pipeline together, and say what became of each varying
///
/// Only what lies between the stages changes, so the outputs work only with each other. Give
/// each pipeline that shares a stage a folder of its own.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = allow_repeated_switch)]
pub(crate) struct Link {
    #[command(flatten)]
    pipelines: PipelineArguments,
    /// The folder for the results; each file keeps its name
    #[arg(short, long, value_name = "DIR", required_unless_present_any = ["check", "print_layout"])]
    output: Option<PathBuf>,
    /// Only check that every input has an output that matches it, and that the stages fit --layout
    #[arg(long, conflicts_with_all = ["output", "json", "report", "verify", "print_layout", "--keep-locations", "--move-uniforms"])]
    check: bool,
    /// Take all the fragment shaders that the other stages are ever used with: several, or none for
    /// a depth pass
    #[arg(long)]
    shared: bool,
    #[command(flatten)]
    layout: LayoutFlags,
    /// Print the report as JSON; in a batch, a line for each pipeline
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    page: ReportFlag,
    #[command(flatten)]
    options: OptionFlags<ForLink>,
    #[command(flatten)]
    verify: VerifyFlags,
    #[command(flatten)]
    watch: WatchFlags,
}

impl Link {
    pub(crate) fn run(self) -> Result<()> {
        require_folder(self.output.as_deref())?;
        self.page.check()?;
        let layout = self.layout.read()?;
        let mut options = self.options.options.clone();
        if let Some(layout) = &layout {
            options = options.resources(layout.clone());
        }
        let result = self.pipelines.run(&Linker {
            flags: &self,
            options,
            layout,
        });
        self.watch.finish();
        result
    }
}

/// Links pipelines under one set of options.
struct Linker<'a> {
    flags: &'a Link,
    options: Options,
    layout: Option<ResourceLayout>,
}

impl PipelineWork for Linker<'_> {
    fn extra_inputs(&self) -> Vec<&Path> {
        Vec::from_iter(self.flags.layout.file())
    }

    fn assemble(&self) -> Assemble {
        if self.flags.shared {
            Pipeline::shared
        } else {
            Pipeline::new
        }
    }

    fn outputs(&self, stages: &[Source], line: LineNumber) -> Vec<PlannedOutput> {
        let mut outputs = Vec::new();
        if let Some(output) = &self.flags.output {
            for (index, path) in stage_paths(output, line, stages).into_iter().enumerate() {
                outputs.push(PlannedOutput::result_of(index, path));
            }
        }
        outputs.extend(self.flags.page.planned());
        outputs
    }

    fn run(&self, mut loaded: LoadedPipeline, line: LineNumber) -> Result<Outcome> {
        let options = &self.options;
        let mut outcome = Outcome::with_warnings(loaded.warnings());
        loaded.specialize(options)?;
        let files = &loaded.files;
        let blame = |error| files.blame(error);
        if self.flags.layout.print_layout {
            let layout = loaded.pipeline.resource_layout(options).map_err(blame)?;
            outcome.text = layout_text(&layout, line)?;
            return Ok(outcome);
        }
        // Otherwise only `--check` may leave out `-o`.
        let Some(output) = &self.flags.output else {
            if let Some(layout) = &self.layout {
                loaded.pipeline.check_resources(layout).map_err(blame)?;
            }
            loaded.pipeline.check().map_err(blame)?;
            return Ok(outcome);
        };

        let verify = &self.flags.verify;
        // Passes are followed through only one pipeline, so shared stages are compared at the end.
        let mut shared_originals = None;
        let mut verification = None;
        if !self.flags.shared {
            verification = verify.start(loaded.shaders(), options);
        } else if verify.is_asked() {
            shared_originals = Some(loaded.pipeline.clone());
        }
        let linked = self
            .flags
            .watch
            .observe(verification.as_mut(), |observer| {
                loaded.pipeline.link(options, observer).map_err(blame)
            })?;
        let warnings = linked.warnings().map(|text| format!("{files}: {text}"));
        outcome.warnings.extend(warnings);
        let paths = stage_paths(output, line, files.in_order());
        let form_of = |index: usize| form_named_by(&paths[index]).unwrap_or(Form::Spirv);
        let results = linked.to_bytes(form_of, options).map_err(blame)?;
        if let Some(verification) = verification {
            verification
                .finish_with_files(files, &results, &mut outcome)
                .with_context(|| files.to_string())?;
        }
        if let Some(originals) = &shared_originals {
            verify_pairings(
                verify,
                options,
                originals,
                files.in_order(),
                &results,
                &mut outcome,
            )?;
        }

        outcome.totals.bytes = BeforeAfter {
            before: loaded.bytes,
            after: results.iter().map(|bytes| bytes.len() as u64).sum(),
        };
        for (path, bytes) in paths.into_iter().zip(results) {
            outcome.outputs.add(path, bytes);
        }
        outcome.outputs.if_stranding = match line {
            // A line's folder passes to another pipeline whenever a line is added above it.
            Some(_) => IfStranding::Warn,
            None => IfStranding::Refuse,
        };

        let report = linked.report();
        self.flags
            .page
            .add(&mut outcome.outputs, || Page::new(files).linking(report));
        outcome.totals.slots = report.slots().into();
        if self.flags.json {
            outcome.text = result_json(files, line, report)?;
        } else if line.is_none() {
            outcome.text = report_table(report);
        }
        Ok(outcome)
    }
}

fn stage_paths(output: &Path, line: LineNumber, stages: &[Source]) -> Vec<PathBuf> {
    let folder = output_folder(output, line);
    let names = stages.iter().map(Source::output_name);
    names.map(|name| folder.join(name)).collect()
}

fn report_table(report: &Report) -> String {
    let interfaces = report.interfaces.iter();
    let varyings = interfaces.flat_map(|interface| &interface.varyings);
    let names = varyings.map(|varying| varying.name.as_str());
    escape::table(report.to_string(), names)
}
