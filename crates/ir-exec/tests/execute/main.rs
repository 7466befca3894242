//! The executor, against values worked out by hand.

mod comparing;
mod compute;
mod debug;
mod demotion;
mod draw_state;
mod entries;
mod extensions;
mod graphics;
mod inputs;
mod launch;
mod lowered;
mod model;
mod robustness;
mod state;
mod textures;
mod uniformity;

use ir_core::Shader;
use ir_exec::{Inputs, Options, Pipeline, Results, Stop, Verdict};

#[track_caller]
fn parse(text: &str) -> Shader {
    ir_core::text::parse(text, &[&model::TOY, &lowered::PROBE])
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Options with these inputs.
fn given(json: &str) -> Options {
    let mut options = Options::default();
    options.inputs = Inputs::from_json(json).unwrap();
    options
}

#[track_caller]
fn try_run(stages: &[&str], options: &Options) -> Result<Results, Stop> {
    let shaders: Vec<_> = stages.iter().map(|text| parse(text)).collect();
    ir_exec::run(&Pipeline::new(&shaders), options, 0)
}

/// The outputs at `place`, as they are printed.
fn outputs_at(results: &Results, place: &str) -> Vec<String> {
    results
        .outputs()
        .iter()
        .filter(|output| output.place == place)
        .map(ToString::to_string)
        .collect()
}

#[track_caller]
fn verdict(first: &[&str], second: &[&str], options: &Options) -> Verdict {
    let [first, second] =
        [first, second].map(|stages| stages.iter().map(|text| parse(text)).collect::<Vec<_>>());
    ir_exec::compare(&Pipeline::new(&first), &Pipeline::new(&second), options)
}

/// Checks that a verdict's text starts with `kind` and has `words`.
#[track_caller]
fn assert_verdict(verdict: &Verdict, kind: &str, words: &str) {
    let text = verdict.to_string();
    assert!(text.starts_with(kind) && text.contains(words), "{text}");
}

#[track_caller]
fn assert_same(verdict: &Verdict) {
    assert_verdict(verdict, "same", "");
}

#[track_caller]
fn assert_differs(verdict: &Verdict, words: &str) {
    assert_verdict(verdict, "differs", words);
}

#[track_caller]
fn assert_not_checked(verdict: &Verdict, words: &str) {
    assert_verdict(verdict, "not checked", words);
}
