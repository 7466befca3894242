//! Switch and jump lowering, and divergence, on random structured programs.

use ir_exec::Options;

use crate::{assert_alike, lowered};

#[test]
fn random_programs_keep_their_results_with_only_ifs_and_loops() {
    let passes = "inline_all, variables_to_ssa, lower_to_scalars, lower_alu, lower_jumps, \
                  mark_uniform, check_legal";
    let mut options = Options::default();
    options.seeds = 2;
    for seed in 0..40 {
        let before = generator::compute(seed);
        let after = lowered(&before, passes);
        assert_alike(&[before], &[after], &options);
    }
}
