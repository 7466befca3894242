//! No pass breaks the IR or changes what a program does.

use ir_builder::PassCall;

use crate::{Tally, programs};

/// Each pass is checked as it runs, on what those before it in its line left.
const SEQUENCES: &[&str] = &[
    "lower_constant_initializers, lower_returns, inline, remove_dead_functions, globals_to_locals",
    "lower_copies, split_variables, narrow_loads, lower_indirect_derefs(modes=function|private)",
    "variables_to_ssa, remove_dead_variables(modes=function|private)",
    "variables_to_ssa, spread_invariance, algebra(exact), shrink_vectors, remove_dead_code",
    "variables_to_ssa, simplify(exact), nest_early_exits, unroll_loops, tidy, clean_up(exact)",
    "optimize(exact), large_constants_to_data, remove_unused_resources, freeze_spec_constants",
    "inline_all, lower_io_semantics, lower_io_to_temporaries, tidy, fold_io_offsets, raise_io_to_variables",
    "inline_all, lower_io_semantics, lower_io_to_scalar, clean_up(exact), vectorize_io, pack_clip_cull",
    "inline_all, lower_io_semantics, lower_indirect_io, lower_io_to_32_bits, lower_geometry_counters",
    "inline_all, lower_explicit_io, lower_switches, lower_jumps, mark_uniform",
    "inline_all, optimize(exact), lower_io_semantics, lower_explicit_io, lower_to_scalars, lower_alu",
];

#[test]
fn every_pass_keeps_random_programs_valid_and_alike() {
    let mut tally = Tally::default();
    for (name, original) in programs(3) {
        for sequence in SEQUENCES {
            let mut stages = original.clone();
            for call in PassCall::parse_list(sequence, ir_passes::PASSES).unwrap() {
                let name = format!("{name}, `{}`", call.name());
                let before = stages.clone();
                let mut changed = false;
                for shader in &mut stages {
                    let progress = call
                        .run(shader)
                        .unwrap_or_else(|error| panic!("{name}: {error}"));
                    changed |= progress.changed();
                }
                if changed {
                    tally.expect_alike(&name, &before, &stages, true);
                }
                if stages.iter().any(|shader| shader.validate().is_err()) {
                    break;
                }
            }
        }
    }
    tally.finish();
}
