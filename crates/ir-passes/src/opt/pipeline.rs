//! The order of the passes.

use ir_builder::{Observer, Progress};
use ir_core::{Modes, Shader};

use super::dead::DeadCode;
use super::simplify::Simplifier;
use super::unroll::unroll_within;
use super::{OptOptions, narrow_loads, nest_early_exits};
use crate::algebra::{shrink_vectors, spread_invariance};
use crate::function::{growth_budget, inline_within};
use crate::variable::{
    Survey, globals_to_locals, promote_locals, remove_dead_variables, remove_unused_resources,
};

/// The most rounds of the cheap passes. Few shaders need more than two.
const MAX_ROUNDS: usize = 6;

/// The most levels of a loop nest that are unrolled.
const MAX_UNROLL_ROUNDS: usize = 6;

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
        let mut run = Run { tools: self, shader, options, observer, progress: Progress::Unchanged };
        let mut budget = growth_budget(run.shader);
        run.pass("inline", |_, shader| inline_within(shader, &mut budget));
        run.pass("globals_to_locals", |_, shader| globals_to_locals(shader));
        run.start();
        for _ in 0..MAX_UNROLL_ROUNDS {
            let unroll =
                |_: &mut Self, s: &mut Shader| unroll_within(s, options.unroll, &mut budget);
            if !run.tools.simplifier.seen.loops || !run.pass("unroll_loops", unroll) {
                break;
            }
            run.rounds();
            if run.pass("globals_to_locals", |_, shader| globals_to_locals(shader)) {
                run.start();
            }
        }
        run.finish();
        run.pass("remove_dead_variables", |_, s| {
            remove_dead_variables(s, Modes::PRIVATE | Modes::SHARED)
        });
        if options.remove_unused_resources {
            run.pass("remove_unused_resources", |_, shader| remove_unused_resources(shader));
        }
        run.progress
    }

    /// See [`clean_up`](super::clean_up).
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn clean_up(
        &mut self,
        shader: &mut Shader,
        options: &OptOptions,
        observer: &mut dyn Observer,
    ) -> Progress {
        let mut run = Run { tools: self, shader, options, observer, progress: Progress::Unchanged };
        run.start();
        run.finish();
        run.progress
    }
}

/// The optimiser at work on one shader.
struct Run<'a> {
    tools: &'a mut Optimizer,
    shader: &'a mut Shader,
    options: &'a OptOptions,
    observer: &'a mut dyn Observer,
    progress: Progress,
}

impl Run<'_> {
    /// Runs a pass, and returns whether it changed anything.
    fn pass(
        &mut self,
        name: &'static str,
        pass: impl FnOnce(&mut Optimizer, &mut Shader) -> Progress,
    ) -> bool {
        let _span = tracing::debug_span!("pass", name).entered();
        let progress = self.observer.run(name, self.shader, |shader| pass(self.tools, shader));
        self.progress |= progress;
        progress.changed()
    }

    fn promote(&mut self) -> bool {
        self.pass("variables_to_ssa", |tools, shader| promote_locals(shader, &mut tools.survey))
    }

    fn start(&mut self) {
        self.promote();
        if self.options.restructure {
            self.pass("spread_invariance", |_, shader| spread_invariance(shader));
        }
        self.rounds();
    }

    fn rounds(&mut self) {
        let options = self.options;
        for round in 0..MAX_ROUNDS {
            let mut changed =
                self.pass("simplify", |it, shader| it.simplifier.run(shader, options));
            changed |= self.pass("remove_dead_code", |it, shader| it.dead_code.run(shader));
            if options.restructure {
                changed |= self.pass("shrink_vectors", |_, shader| shrink_vectors(shader));
                if self.tools.simplifier.seen.blocks && round < 2 {
                    changed |= self.pass("nest_early_exits", |_, shader| nest_early_exits(shader));
                }
            }
            if self.tools.survey.any_left(self.shader) {
                changed |= self.promote();
            }
            if !changed {
                break;
            }
        }
    }

    fn finish(&mut self) {
        if self.options.restructure {
            self.pass("narrow_loads", |_, shader| narrow_loads(shader));
        }
    }
}
