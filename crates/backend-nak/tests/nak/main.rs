//! The backend from outside: addresses, masks, limits and results on the hardware model.

mod errors;
mod examples;
mod model;
mod stages;

use backend_nak::{Compiled, Key, Layout, NakModel, Options, compile};
use ir_core::Shader;
use ir_core::intrinsic::Intrinsic;
use ir_exec::{Pipeline, Verdict, compare};

fn parse(stages: &[&str]) -> Vec<Shader> {
    let one = |text: &&str| {
        let shader = ir_core::text::parse(text, &[]).unwrap_or_else(|it| panic!("{it}\n{text}"));
        shader.validate().unwrap_or_else(|error| panic!("{error}\n{text}"));
        shader
    };
    stages.iter().map(one).collect()
}

fn separate() -> Options {
    Options::default().with_separate(true)
}

fn verdict(source: &[Shader], compiled: &Compiled<Layout>) -> Verdict {
    let lowered = Pipeline::new(&compiled.stages).with_model(NakModel::new(&compiled.layout));
    let mut options = ir_exec::Options::default();
    options.seeds = 3;
    compare(&Pipeline::new(source), &lowered, &options)
}

/// Compiles, and checks on the model that the results are the source's.
#[track_caller]
fn verified(source: &[Shader], key: &Key, options: &Options) -> Compiled<Layout> {
    let compiled = compile(source.to_vec(), key, options, &mut ()).unwrap();
    compiled.stages.iter().for_each(|stage| stage.validate().unwrap());
    let code: String = compiled.stages.iter().map(Shader::to_string).collect();
    match verdict(source, &compiled) {
        Verdict::Same { .. } => compiled,
        Verdict::Differs(found) => panic!("{found}\n{code}"),
        other => panic!("{other:?}\n{code}"),
    }
}

/// Verifies the linked pipeline too, and returns the separate one, whose addresses are fixed.
#[track_caller]
fn both_ways(stages: &[&str]) -> Compiled<Layout> {
    let source = parse(stages);
    verified(&source, &Key::default(), &Options::default());
    verified(&source, &Key::default(), &separate())
}

fn all<I: Intrinsic>(shader: &Shader) -> Vec<I> {
    shader.all_insts().filter_map(|inst| shader.intrinsic(inst)).collect()
}
