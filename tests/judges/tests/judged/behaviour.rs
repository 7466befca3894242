//! lavapipe runs each original beside our output.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use judges::{Pipeline, own_pipelines};
use slotwise::Options;

use crate::{Fixture, own_pipeline};

impl Fixture {
    fn vkjudge(&self) -> Command {
        self.judges.on_lavapipe(env!("CARGO_BIN_EXE_vkjudge"))
    }

    /// The verdict's line.
    pub(crate) fn diff(&self, original: &[PathBuf], ours: &[PathBuf]) -> String {
        let mut command = self.vkjudge();
        command
            .args(["diff", "--seeds", "8"])
            .args(original)
            .arg("--against")
            .args(ours);
        let output = command.output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    }

    /// Anything but `same` is a failure, so that a pipeline that was not run cannot pass.
    pub(crate) fn assert_all_same(&self, ours: impl Fn(&Pipeline) -> Vec<PathBuf>) {
        let verdicts = own_pipelines()
            .into_iter()
            .map(|pipeline| self.diff(&pipeline.stages, &ours(&pipeline)));
        let wrong: Vec<_> = verdicts
            .filter(|verdict| !verdict.starts_with("same "))
            .collect();
        assert!(wrong.is_empty(), "{}", wrong.concat());
    }

    /// The rules that the Khronos validation layer says are broken when the pipeline is created.
    fn broken_rules(&self, stages: &[PathBuf]) -> BTreeSet<String> {
        let mut command = self.vkjudge();
        command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
        let output = command
            .args(["time", "--runs", "1"])
            .args(stages)
            .output()
            .unwrap();
        assert!(output.stdout.starts_with(b"measured"), "{output:?}");
        let log = String::from_utf8_lossy(&output.stderr);
        let words = log.split(|c: char| !(c.is_alphanumeric() || c == '-'));
        words
            .filter(|word| word.starts_with("VUID-"))
            .map(str::to_owned)
            .collect()
    }
}

#[test]
fn optimised_stages_behave_as_the_originals() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    fixture.assert_all_same(|pipeline| fixture.optimize_each(pipeline, &Options::default()));
}

#[test]
fn linked_pipelines_behave_as_the_originals() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    fixture.assert_all_same(|pipeline| fixture.link(pipeline));
}

#[test]
fn the_executor_agrees_on_compute_shaders_and_random_programs() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let cases = own_pipelines()
        .into_iter()
        .filter(|case| case.stages.len() == 1 && case.name != "blur");
    let random = (0..12).map(|seed| ir_spirv::write(&generator::compute(seed)).unwrap());
    let random = random.map(|words| fixture.save("random.spv".as_ref(), &words));
    for file in cases.flat_map(|case| case.stages).chain(random) {
        let arguments = ["diff", "--seeds", "4", "--against-executor"];
        let verdict = judges::run(fixture.vkjudge().args(arguments).arg(&file)).unwrap();
        assert!(verdict.starts_with("same "), "{verdict}");
    }
}

#[test]
fn lavapipe_notices_a_different_shader() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let blur = own_pipeline("blur");
    let wider = fixture.optimize_each(&blur, &Options::default().specialize("RADIUS", 9));
    let verdict = fixture.diff(&blur.stages, &wider);
    assert!(verdict.starts_with("differs "), "{verdict}");
}

#[test]
fn linking_breaks_no_rule_of_the_validation_layer() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    for pipeline in own_pipelines()
        .iter()
        .filter(|pipeline| pipeline.stages.len() > 1)
    {
        let before = fixture.broken_rules(&pipeline.stages);
        let after = fixture.broken_rules(&fixture.link(pipeline));
        assert!(after.is_subset(&before), "{}: {after:?}", pipeline.name);
    }
}

#[test]
fn the_validation_layer_notices_a_mismatch() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let mixed = [
        own_pipeline("dual-source-blend").stages[1].clone(),
        own_pipeline("lit").stages[1].clone(),
    ];
    let rules = fixture.broken_rules(&mixed);
    assert!(
        rules.iter().any(|rule| rule.contains("OpEntryPoint")),
        "{rules:?}"
    );
}
