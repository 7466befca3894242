//! The order of the passes.

use ir_builder::{Observer, Progress};
use ir_core::{Modes, Shader};

use super::dead::DeadCode;
use super::simplify::Simplifier;
use super::unroll::unroll_within;
use super::{OptOptions, narrow_loads, nest_early_exits};
use crate::algebra::{forward_inserts, shrink_vectors, spread_invariance};
use crate::function::inline_within;
use crate::growth::Budget;
use crate::variable::{
    Survey, globals_to_locals, promote_locals, remove_dead_variables, remove_unused_resources,
    spread_qualifiers,
};

/// The most rounds. Few shaders need more than two, but each level of an unrolled nest takes one.
const MAX_ROUNDS: usize = 10;
/// The rounds after which the restructuring passes run, besides those that follow an unrolling.
const FULL_ROUNDS: usize = 2;
/// A later round that removes less than this fraction of the code is the last.
const WORTHWHILE_FRACTION: usize = 100;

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
        let mut run = Run {
            tools: self,
            shader,
            options,
            observer,
            progress: Progress::Unchanged,
        };
        let mut budget = Budget::for_shader(run.shader);
        run.pass("inline", |_, shader| inline_within(shader, &mut budget));
        run.pass("globals_to_locals", |_, shader| globals_to_locals(shader));
        run.rounds(Some(&mut budget));
        run.pass("remove_dead_variables", |_, s| {
            remove_dead_variables(s, Modes::PRIVATE | Modes::SHARED)
        });
        if options.remove_unused_resources {
            run.pass("remove_unused_resources", |_, shader| {
                remove_unused_resources(shader)
            });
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
        let mut run = Run {
            tools: self,
            shader,
            options,
            observer,
            progress: Progress::Unchanged,
        };
        run.rounds(None);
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
        let progress = self
            .observer
            .run(name, self.shader, |shader| pass(self.tools, shader));
        self.progress |= progress;
        progress.changed()
    }

    fn promote(&mut self) -> bool {
        self.pass("variables_to_ssa", |tools, shader| {
            promote_locals(shader, &mut tools.survey)
        })
    }

    /// Runs rounds while they are likely to pay. With a budget, it also unrolls.
    fn rounds(&mut self, mut budget: Option<&mut Budget>) {
        let options = self.options;
        self.tools.simplifier.start(self.shader);
        self.promote();
        self.pass("spread_qualifiers", |_, shader| spread_qualifiers(shader));
        if options.restructure {
            self.pass("spread_invariance", |_, shader| spread_invariance(shader));
            if self.tools.survey.has_blocks() {
                self.pass("nest_early_exits", |_, shader| nest_early_exits(shader));
            }
        }
        let (mut size, mut unrolled) = (usize::MAX, false);
        for round in 1..=MAX_ROUNDS {
            self.pass("simplify", |it, shader| it.simplifier.run(shader, options));
            let forwarded = self.tools.simplifier.seen.extracts_from_inserts
                && self.pass("forward_inserts", |_, shader| forward_inserts(shader));
            self.pass("remove_dead_code", |it, shader| it.dead_code.run(shader));
            let Optimizer {
                simplifier,
                dead_code,
                ..
            } = &*self.tools;
            let gain = std::mem::replace(&mut size, dead_code.live).saturating_sub(dead_code.live);
            let paid = gain > size / WORTHWHILE_FRACTION;
            let mut again = paid && (simplifier.seen.looked_back || dead_code.thinned_construct);
            again |= forwarded;
            let (loops, is_last) = (simplifier.seen.loops, round == MAX_ROUNDS);
            if !is_last && (unrolled || (round <= FULL_ROUNDS && paid)) {
                again |= self.restructure(round == 1 || unrolled, unrolled);
                unrolled = loops
                    && budget.as_deref_mut().is_some_and(|budget| {
                        self.pass("unroll_loops", |_, it| {
                            unroll_within(it, options.unroll, budget)
                        })
                    });
            }
            if !again && !unrolled {
                break;
            }
        }
        if options.restructure && self.tools.simplifier.seen.extracts_from_loads {
            self.pass("narrow_loads", |_, shader| narrow_loads(shader));
        }
    }

    /// The passes that need simplified code, and that may give the next round something to do.
    fn restructure(&mut self, new_blocks: bool, new_indices: bool) -> bool {
        let mut changed = false;
        if self.options.restructure {
            changed |= self.pass("shrink_vectors", |_, shader| shrink_vectors(shader));
            if new_blocks && self.tools.simplifier.seen.blocks {
                changed |= self.pass("nest_early_exits", |_, shader| nest_early_exits(shader));
            }
        }
        let moved = new_indices && self.pass("globals_to_locals", |_, it| globals_to_locals(it));
        if moved || self.tools.survey.any_left(self.shader) {
            changed |= self.promote();
        }
        changed
    }
}
