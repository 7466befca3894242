//! The order of the passes.

use ir_builder::{Observer, Progress};
use ir_core::{Modes, Shader};

use super::OptOptions;
use super::dead::DeadCode;
use super::simplify::Simplifier;
use crate::algebra::{shrink_vectors, spread_invariance};
use crate::function::{growth_budget, inline_within};
use crate::variable::{
    Survey, globals_to_locals, promote_locals, remove_dead_variables, remove_unused_resources,
};

/// The most rounds of the cheap passes. Few shaders need more than two.
const MAX_ROUNDS: usize = 6;

/// The optimiser, with buffers that it keeps from one shader to the next.
#[derive(Default)]
pub struct Optimizer {
    survey: Survey,
    simplifier: Simplifier,
    dead_code: DeadCode,
}

impl Optimizer {
    /// An optimiser that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// See [`optimize`](super::optimize).
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn optimize(
        &mut self,
        shader: &mut Shader,
        options: &OptOptions,
        observer: &mut dyn Observer,
    ) -> Progress {
        let mut budget = growth_budget(shader);
        let mut progress = observer.run("inline", shader, |s| inline_within(s, &mut budget));
        progress |= observer.run("globals_to_locals", shader, globals_to_locals);
        progress |= self.clean_up(shader, options, observer);
        progress |= observer.run("remove_dead_variables", shader, |shader| {
            remove_dead_variables(shader, Modes::PRIVATE | Modes::SHARED)
        });
        if options.remove_unused_resources {
            progress |= observer.run("remove_unused_resources", shader, remove_unused_resources);
        }
        progress
    }

    /// See [`clean_up`](super::clean_up).
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn clean_up(
        &mut self,
        shader: &mut Shader,
        options: &OptOptions,
        observer: &mut dyn Observer,
    ) -> Progress {
        let mut progress = self.promote(shader, observer);
        if options.restructure {
            progress |= observer.run("spread_invariance", shader, spread_invariance);
        }
        for _ in 0..MAX_ROUNDS {
            let mut round = observer.run("simplify", shader, |s| self.simplifier.run(s, options));
            round |= observer.run("remove_dead_code", shader, |s| self.dead_code.run(s));
            if options.restructure {
                round |= observer.run("shrink_vectors", shader, shrink_vectors);
            }
            if round.changed() && self.survey.any_left(shader) {
                round |= self.promote(shader, observer);
            }
            progress |= round;
            if !round.changed() {
                break;
            }
        }
        progress
    }

    fn promote(&mut self, shader: &mut Shader, observer: &mut dyn Observer) -> Progress {
        observer.run("variables_to_ssa", shader, |s| promote_locals(s, &mut self.survey))
    }
}
