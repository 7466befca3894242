//! Random programs behave as before after a trip through SPIR-V, the optimiser or the linker.

use ir_core::Shader;
use ir_passes::opt::{OptOptions, Tuning, optimize};
use linker::LinkOptions;

use crate::{Tally, programs};

pub(crate) fn through_spirv(name: &str, stages: &[Shader]) -> Vec<Shader> {
    let reread = |shader| {
        let words = ir_spirv::write(shader).unwrap_or_else(|error| panic!("{name}: {error}"));
        ir_spirv::read_words(&words)
            .unwrap_or_else(|error| panic!("{name}: {error}"))
            .shader
    };
    stages.iter().map(reread).collect()
}

#[test]
fn the_spirv_round_trip_changes_nothing() {
    let mut tally = Tally::default();
    for (name, stages) in programs(20) {
        tally.expect_alike(&name, &stages, &through_spirv(&name, &stages), true);
    }
    tally.finish();
}

#[test]
fn optimised_programs_behave_alike() {
    let mut tally = Tally::default();
    for (position, (name, original)) in programs(24).enumerate() {
        // Each seed has two programs. The seeds take the combinations of these choices in turn.
        let turn = position / 2;
        let exact = turn % 2 == 0;
        let is_for_target = turn % 3 == 0;
        let starts_as_ir = turn % 4 < 2;
        let options = if is_for_target {
            OptOptions::for_target()
        } else {
            OptOptions::default()
        };
        let options = options.with_exact(exact);
        let mut stages = if starts_as_ir {
            original.clone()
        } else {
            through_spirv(&name, &original)
        };
        for shader in &mut stages {
            optimize(shader, &options, &mut ());
            shader
                .validate()
                .unwrap_or_else(|error| panic!("{name}: {error}"));
        }
        tally.expect_alike(&name, &original, &through_spirv(&name, &stages), exact);
    }
    tally.finish();
}

#[test]
fn tuned_programs_behave_alike() {
    let mut tally = Tally::default();
    for (position, (name, original)) in programs(20).enumerate() {
        let options =
            OptOptions::default().with_tuning(Some(Tuning::ALL[position % Tuning::ALL.len()]));
        let mut stages = original.clone();
        for shader in &mut stages {
            optimize(shader, &options, &mut ());
        }
        tally.expect_alike(&name, &original, &through_spirv(&name, &stages), false);
    }
    tally.finish();
}

#[test]
fn linked_pipelines_behave_alike() {
    let mut tally = Tally::default();
    for seed in crate::seeds(32) {
        let name = format!("pipeline {seed}");
        let original = generator::pipeline(seed);
        let mut options = LinkOptions::default();
        options.exact = seed % 2 == 0;
        options.move_uniforms = seed % 3 == 0;
        options.keep_locations = seed % 7 == 0;
        // The last choice is no tuning.
        options.optimizer.tuning = Tuning::ALL
            .get(seed as usize / 2 % (Tuning::ALL.len() + 1))
            .copied();
        let mut stages = original.clone();
        let report = linker::link_to_variables(&mut stages, &options, &mut ())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(report.slots().after <= report.slots().before, "{name}");
        let linked = through_spirv(&name, &stages);
        linker::check(&linked).unwrap_or_else(|error| panic!("{name}: {error}"));
        tally.expect_alike(&name, &original, &linked, options.exact);
    }
    tally.finish();
}
