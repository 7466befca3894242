//! The schedule: which passes run, in what order, and when to stop.
//!
//! The core is a *round* of `simplify` and `remove_dead_code`. Running rounds until nothing changes
//! would always end with one that finds nothing, which for most shaders would be a large share of
//! the time. So each of those passes reports what it saw on its walk ([`Simplified`], [`Swept`],
//! [`Promoted`]), and the schedule runs a pass or another round only if a report suggests work for
//! it. A wrong guess leaves the shader larger, never wrong.

use ir_builder::{Observer, Progress};
use ir_core::{Modes, Shader};

use super::arithmetic::{
    Regrouped, defer_scales, expand_reflections, order_uniform_products, regroup_matrices,
    regroup_terms,
};
use super::dead::{DeadCode, Swept};
use super::loops::{Invariants, hoist_invariants, unswitch_loops};
use super::simplify::{Findings, Simplified, Simplifier};
use super::unroll::unroll_within;
use super::{OptOptions, UniformWork, legalize, narrow_loads, nest_early_exits};
use crate::algebra::{forward_inserts, shrink_vectors, spread_invariance};
use crate::debug::salvage_debug_values;
use crate::function::inline_within;
use crate::growth::Budget;
use crate::variable::{
    Promoted, Promoter, globals_to_locals, remove_dead_variables, remove_unused_resources,
    spread_qualifiers,
};

/// The most rounds. Few shaders need more than two, but each level of an unrolled nest takes one.
const MAX_ROUNDS: usize = 10;
/// How many of the first rounds are followed by the restructuring passes. So is any round that
/// comes after an unrolling.
const RESTRUCTURING_ROUNDS: usize = 2;
/// How often a tuned shader is regrouped. Products are shared in one turn, and opened in the next.
const TUNED_REGROUPINGS: u32 = 2;
/// The largest shader that gets the optimiser's full effort without tuning. In larger ones, looking
/// for invariants takes a tenth of the time, and few loops have registers to spare. Following up the
/// small changes of a late round takes as long, and saves hardly anything.
const MAX_UNTUNED_INSTS: usize = 600;
/// A round has paid off if it removed more than one instruction for this many that are left.
const INSTS_PER_WORTHWHILE_GAIN: usize = 100;

/// The optimiser, with buffers that it keeps from one shader to the next.
#[derive(Default)]
pub struct Optimizer {
    promoter: Promoter,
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
        let mut budget = Budget::for_shader(shader);
        let is_raw = options.legalize_hlsl || legalize::looks_raw(shader);
        let mut run = Run::new(shader, observer);
        run.pass("inline", |shader| inline_within(shader, &mut budget));
        if is_raw {
            legalize::prepare(&mut run);
        }
        run.pass("globals_to_locals", globals_to_locals);
        self.run_rounds(&mut run, options, Some(&mut budget));
        if is_raw {
            legalize::finish(&mut run, options.legalize_hlsl, &mut budget, |run| {
                self.run_rounds(run, options, None);
            });
        }
        if is_raw || run.has_dead_variable {
            run.pass("remove_dead_variables", |shader| {
                remove_dead_variables(shader, Modes::PRIVATE | Modes::SHARED)
            });
        }
        if options.remove_unused_resources {
            run.pass("remove_unused_resources", remove_unused_resources);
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
        let mut run = Run::new(shader, observer);
        self.run_rounds(&mut run, options, None);
        run.progress
    }

    /// Runs rounds while they are likely to pay. Loops are unrolled only if there is a budget.
    fn run_rounds(
        &mut self,
        run: &mut Run<'_>,
        options: &OptOptions,
        mut unroll_budget: Option<&mut Budget>,
    ) {
        self.simplifier.forget_earlier_walks(run.shader);
        let mut promoted = self.prepare(run, options);
        // The size before the first round is not counted, so that round always seems to pay off.
        let mut size = usize::MAX;
        let mut unrolled = false;
        let mut may_narrow_loads = false;
        let mut skips_invariants = false;
        let mut regroupings_left = match options.tuning {
            _ if unroll_budget.is_none() => 0,
            Some(_) => TUNED_REGROUPINGS,
            None => 1,
        };

        for round in 1..=MAX_ROUNDS {
            let Simplified { found, .. } =
                run.pass("simplify", |shader| self.simplifier.run(shader, options));
            may_narrow_loads = found.extracts_from_loads;
            let forwarded_inserts = found.extracts_from_inserts
                && run.pass("forward_inserts", forward_inserts).changed();
            let swept = run.pass("remove_dead_code", |shader| self.dead_code.run(shader));
            run.has_dead_variable = swept.left_dead_variable;
            if round == MAX_ROUNDS {
                // The passes below leave code that only another round would clean up.
                break;
            }

            let gain = size.saturating_sub(swept.remaining_insts);
            size = swept.remaining_insts;
            let paid_off = gain > size / INSTS_PER_WORTHWHILE_GAIN;
            let is_thorough = options.tuning.is_some() || size <= MAX_UNTUNED_INSTS;
            let follows_up = is_thorough || round == 1;
            let left_work = found.changed_visited_code || swept.thinned_construct;
            let mut another_round = forwarded_inserts || (paid_off && left_work && follows_up);

            if unrolled || (paid_off && round <= RESTRUCTURING_ROUNDS) {
                if options.restructure {
                    if follows_up {
                        another_round |= run.pass("shrink_vectors", shrink_vectors).changed();
                    }
                    // Only inlining and unrolling make blocks that have not been tried yet.
                    if found.new_blocks && (round == 1 || unrolled) {
                        another_round |= run.pass("nest_early_exits", nest_early_exits).changed();
                    }
                }
                // An index that has become constant may free a variable from memory.
                let has_new_locals =
                    unrolled && run.pass("globals_to_locals", globals_to_locals).changed();
                if has_new_locals || promoted.may_free_more(run.shader) {
                    promoted = self.promote(run);
                    another_round |= promoted.progress.changed();
                }
                unrolled = match unroll_budget.as_deref_mut() {
                    Some(budget) if found.loops => {
                        skips_invariants |= !is_thorough;
                        reshape_loops(run, options, budget, &mut skips_invariants).changed()
                    }
                    _ => false,
                };
            }
            if !another_round && !unrolled {
                // Regrouping goes by how often each value is used, so it waits until that is settled.
                if regroupings_left == 0 || !regroup(run, options, found) {
                    break;
                }
                // Only products of matrices leave much to merge.
                if !is_thorough && !found.matrix_products {
                    run.pass("remove_dead_code", |shader| self.dead_code.run(shader));
                    break;
                }
                regroupings_left -= 1;
            }
        }

        // This comes last, since `simplify` would widen some of those loads again.
        if options.restructure && may_narrow_loads {
            run.pass("narrow_loads", narrow_loads);
        }
        if options.restructure && options.costs().uniform_work == UniformWork::OncePerDraw {
            run.pass("order_uniform_products", order_uniform_products);
        }
        salvage_debug_values(run.shader);
    }

    /// The passes before the first round. `simplify` looks only at an instruction's own marks, so
    /// what declarations say about volatility and invariance has to be on the instructions first.
    fn prepare(&mut self, run: &mut Run<'_>, options: &OptOptions) -> Promoted {
        let promoted = self.promote(run);
        run.pass("spread_qualifiers", spread_qualifiers);
        if options.restructure {
            run.pass("spread_invariance", spread_invariance);
            if promoted.saw_blocks {
                run.pass("nest_early_exits", nest_early_exits);
            }
        }
        promoted
    }

    fn promote(&mut self, run: &mut Run<'_>) -> Promoted {
        run.pass("variables_to_ssa", |shader| self.promoter.run(shader))
    }
}

/// Unswitches, hoists and unrolls. Returns whether loops were copied, so that they need another turn.
fn reshape_loops(
    run: &mut Run<'_>,
    options: &OptOptions,
    budget: &mut Budget,
    skips_invariants: &mut bool,
) -> Progress {
    // Once a loop is unrolled, its copies of conditional code can no longer be merged.
    if !*skips_invariants {
        // If nothing is unswitched, the analysis still holds for hoisting.
        let mut invariants = Invariants::of(run.shader);
        let unswitched = run.pass("unswitch_loops", |shader| {
            unswitch_loops(shader, &mut invariants, budget)
        });
        if unswitched.changed() {
            return unswitched;
        }
        run.pass("hoist_invariants", |shader| {
            hoist_invariants(shader, invariants, options.costs())
        });
        *skips_invariants = true;
    }
    run.pass("unroll_loops", |shader| {
        unroll_within(shader, options.unroll, budget)
    })
}

/// Runs the passes that trade one grouping of float arithmetic for a cheaper one. Returns whether
/// that calls for another round.
fn regroup(run: &mut Run<'_>, options: &OptOptions, found: Findings) -> bool {
    if options.exact {
        return false;
    }
    let mut progress = Progress::Unchanged;
    let is_tuned = options.tuning.is_some();
    if is_tuned || found.scaled_products {
        let regrouped = run.pass("regroup_terms", |shader| regroup_terms(shader, options));
        if is_tuned || regrouped.took_vectors_apart {
            progress |= regrouped.progress;
        }
    }
    if is_tuned || found.matrix_products {
        progress |= run.pass("regroup_matrices", |shader| {
            regroup_matrices(shader, options)
        });
    }
    if options.costs().defers_scales {
        if progress.changed() {
            run.pass("remove_dead_code", super::remove_dead_code);
        }
        progress |= run.pass("defer_scales", |shader| defer_scales(shader, options));
        progress |= run.pass("expand_reflections", |shader| {
            expand_reflections(shader, options)
        });
    }
    progress.changed()
}

/// One shader on its way through the passes.
pub(super) struct Run<'a> {
    pub(super) shader: &'a mut Shader,
    observer: &'a mut dyn Observer,
    /// Whether any pass has changed the shader so far.
    progress: Progress,
    /// What the latest round said of private and shared variables.
    has_dead_variable: bool,
}

impl<'a> Run<'a> {
    fn new(shader: &'a mut Shader, observer: &'a mut dyn Observer) -> Self {
        Self {
            shader,
            observer,
            progress: Progress::Unchanged,
            has_dead_variable: false,
        }
    }

    /// Runs a pass under the observer, and returns its report.
    pub(super) fn pass<R: Report>(
        &mut self,
        name: &'static str,
        pass: impl FnOnce(&mut Shader) -> R,
    ) -> R {
        let _span = tracing::debug_span!("pass", name).entered();
        self.observer.before_pass(name, self.shader);
        let report = pass(self.shader);
        self.observer
            .after_pass(name, self.shader, report.progress());
        self.progress |= report.progress();
        report
    }
}

/// What a pass returns. Each kind says at least whether the shader has changed.
pub(super) trait Report {
    fn progress(&self) -> Progress;
}

impl Report for Progress {
    fn progress(&self) -> Progress {
        *self
    }
}

impl Report for Promoted {
    fn progress(&self) -> Progress {
        self.progress
    }
}

impl Report for Regrouped {
    fn progress(&self) -> Progress {
        self.progress
    }
}

impl Report for Simplified {
    fn progress(&self) -> Progress {
        self.progress
    }
}

impl Report for Swept {
    fn progress(&self) -> Progress {
        self.progress
    }
}
