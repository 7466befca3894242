//! File tests that compile a pipeline, or one stage, for a GPU.
//!
//! A line that starts with `shader` starts a stage. Besides [the common directives](crate):
//!
//! | directive | meaning |
//! |---|---|
//! | `; key: name=value` | sets a field of the backend's key, as `slotwise compile --key` does; it may be repeated |
//! | `; options: a, b` | turns on `exact`, `separate` or `move_uniforms` |
//! | `; layout: JSON` | gives the resource layout, as `slotwise compile --layout` does; it may go on over several such lines |
//! | `; run: pass` | runs only this pass of the backend's, on one shader, as a [`Suite`] does |
//!
//! `check:` lines see the lowered stages in order, then the layout as text, and then the layout as
//! JSON. Each lowered stage must be valid and survive both stored forms, and the pipeline must
//! behave on the backend's model as its source does.

use std::process::ExitCode;

use ir_backend::{Backend, Compiled, Options, PipelineKey, PipelineLayout};
use ir_core::Shader;
use ir_exec::{Pipeline, Verdict};

use crate::{Comparisons, Failed, Suite, TestFile, checked_text, run_files};

/// Runs each `.sir` file under `folder` as a test of `B`. This is the `main` of a test target that
/// has `harness = false`.
pub fn run<B: Backend + 'static>(folder: &str) -> ExitCode {
    run_files(folder, test::<B>)
}

/// Runs one test of `B`.
pub fn test<B: Backend>(file: TestFile<'_>) -> Result<(), Failed> {
    if file.value("run")?.is_some() {
        return test_passes::<B>(file);
    }
    if file.has_flag("unchanged") {
        return Err("`; unchanged` needs `; run:`, since compiling changes every shader".into());
    }
    let source = file.stages(B::SETS)?;
    let mut key = B::Key::default();
    for setting in file.values("key") {
        key.set(setting)?;
    }
    let outcome = B::compile(source.clone(), &key, &options(file)?, &mut ());
    let Some(compiled) = file.unless_expected_error(outcome)? else {
        return Ok(());
    };

    let mut result = String::new();
    for stage in &compiled.stages {
        result += &checked_text(stage, B::SETS, B::NAME)?;
    }
    result += &format!("{}\n{}\n", compiled.layout, compiled.layout.to_json());

    let mut comparisons = Comparisons::new(file)?;
    let verdict = compare_on_model::<B>(&source, &compiled);
    comparisons.record(B::NAME, verdict, &result)?;
    comparisons.finish()?;
    file.match_checks(&result)
}

fn test_passes<B: Backend>(file: TestFile<'_>) -> Result<(), Failed> {
    let settings = file.values("key").chain(file.values("layout"));
    if settings.chain(file.options()).next().is_some() {
        return Err("`; run:` takes no key, layout or options; give the pass its arguments".into());
    }
    let suite = Suite {
        passes: const { &[B::PASSES] },
        sets: B::SETS,
    };
    suite.test(file)
}

fn options(file: TestFile<'_>) -> Result<Options, Failed> {
    let mut options = Options::default();
    options.resources = file.resource_layout()?;
    for name in file.options() {
        match name {
            "exact" => options.exact = true,
            "separate" => options.separate = true,
            "move_uniforms" => options.move_uniforms = true,
            _ => return Err(format!("there is no option `{name}`").into()),
        }
    }
    Ok(options)
}

fn compare_on_model<B: Backend>(source: &[Shader], compiled: &Compiled<B::Layout>) -> Verdict {
    let mut source = source.to_vec();
    for shader in &mut source {
        ir_backend::bind_loose_resources(shader).expect("compiling it has done the same");
    }
    let mut options = ir_exec::Options::default();
    compiled.configure(&mut options);
    let lowered = Pipeline::new(&compiled.stages).with_model(B::model(&compiled.layout));
    ir_exec::compare(&Pipeline::new(&source), &lowered, &options)
}
