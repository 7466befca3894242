//! Comparing two pipelines on the inputs of one seed.
//!
//! Both run once, and usually agree. Where they do not, the second is not yet wrong, since Vulkan
//! leaves rounding and the order of invocations open. So each mismatch has to survive three tests:
//!
//! 1. The first runs with each [`Approximation`]. Those can move a value a long way, from one side of a
//!    discontinuity to the other, so they accept only the very value that they give.
//! 2. The first runs *perturbed*: with its invocations in reverse order, with infinities and NaNs
//!    undefined, and with each rounding nudged. If that moves a value about as far as the second did,
//!    the value is unstable, and is no evidence either way.
//! 3. If the second is a backend's output, it runs nudged too, to see whether its own rounding made
//!    the difference.
//!
//! Before those, the first is fitted to the second: of the [`Choices`] that Vulkan leaves to an
//! implementation, it takes the ones that give the fewest mismatches.

use ir_core::IoForm;

use super::described::wrong_values;
use super::extra::{self, ExtraOutput};
use super::mismatch::{Agreement, Comparison, Mismatch, ResultAddress, agreement};
use super::uniformity;
use super::verdict::Difference;
use crate::draw::{Observed, Prepared, RunSettings};
use crate::inputs::seed::Seed;
use crate::inputs::world::World;
use crate::machine::alu::Alu;
use crate::machine::approximation::Approximation;
use crate::report::names::{Label, Names, show};
use crate::state::choices::Choices;
use crate::{Options, Stop, report};

/// How many runs have their roundings nudged. Each has about an even chance to tip a decision.
const NUDGED_RUNS: u64 = 14;
/// How many times more steps the second pipeline may take, since lowering multiplies them.
const STEP_RATIO: u64 = 40;
/// The most lanes in a subgroup. A backend may turn one subgroup operation into a loop over them.
const MAX_LANES: u64 = 128;

/// What one seed showed.
pub(super) enum Outcome {
    Agreed {
        values: u64,
    },
    Differs(Difference),
    /// This seed proves nothing, but another may.
    Void(Stop),
}

pub(super) struct Trial<'t, 'a, 'b> {
    pub(super) first: &'t Prepared<'a>,
    pub(super) second: &'t Prepared<'b>,
    pub(super) world: &'t mut World,
    pub(super) options: &'t Options,
    /// The steps that the first pipeline took.
    pub(super) steps: u64,
    /// The choices that the first pipeline runs with.
    pub(super) choices: Choices,
}

impl Trial<'_, '_, '_> {
    /// An error means that no other seed will do better.
    pub(super) fn run(&mut self) -> Result<Outcome, Stop> {
        let settings = RunSettings::faithful(self.options.step_limit);
        let run = self.first.run(self.world, self.options, settings);
        self.steps = run.steps;
        let first = match run.result {
            Ok(first) => first,
            Err(stop @ (Stop::Undefined(_) | Stop::StepLimit)) => return Ok(Outcome::Void(stop)),
            Err(stop) => return Err(stop),
        };
        // Later runs may read more inputs, which a report leaves out.
        let input_count = self.world.log.len();

        // Hardware reads some other element for an index that breaks the rules.
        let is_illegal = self.second.has_model() && uniformity::diverges_in_subgroup(&first);
        match self.judge(first, input_count)? {
            Outcome::Differs(_) if is_illegal => Ok(Outcome::Void(Stop::undefined(
                "it has an index that differs between invocations, and must not",
            ))),
            outcome => Ok(outcome),
        }
    }

    fn judge(&mut self, first: Observed, input_count: usize) -> Result<Outcome, Stop> {
        let second = match self.run_second(Alu::Faithful) {
            Ok(second) => second,
            Err(stop) => return self.second_stopped(stop, &first, input_count),
        };
        if let Some(summary) = self.new_divergence(&first, &second) {
            return Ok(self.difference(summary, input_count));
        }
        let (first, comparison) = self.fit_choices(first, &second);
        let outcome = self.compare_results(&first, &second, comparison, input_count)?;
        if matches!(outcome, Outcome::Agreed { .. })
            && let Some(summary) = self.wrong_debug_value()
        {
            return Ok(self.difference(summary, input_count));
        }
        Ok(outcome)
    }

    /// Describes a value that the second's debug information shows and the first does not have.
    fn wrong_debug_value(&mut self) -> Option<String> {
        if !self.first.has_debug_info() || !self.second.has_debug_info() || self.second.has_model()
        {
            return None;
        }
        let watched = |settings| RunSettings {
            watched: true,
            ..settings
        };
        let settings = watched(self.second_settings(Alu::Faithful));
        let shown = self.second.run(self.world, self.options, settings);
        let shown = shown.result.ok()?.watch?;
        let mut all_settings = std::iter::once(self.rerun_settings())
            .chain(self.perturbed_settings())
            .chain(self.approximate_settings());
        let mut check = |settings| {
            let truth = self.run_first(watched(settings)).ok()?.watch?;
            let first = (self.first, &*truth);
            Some(wrong_values(first, (self.second, &shown), self.options))
        };
        let mut found = check(all_settings.next()?)?;
        // A value that rounding or the order of invocations can change is no evidence.
        for settings in all_settings {
            if found.is_empty() {
                break;
            }
            let again = check(settings)?;
            found.retain(|wrong| again.iter().any(|other| wrong.is_confirmed_by(other)));
        }
        found.first().map(|wrong| wrong.describe())
    }

    /// The run of the first pipeline whose choices bring it nearest to `second`, and how they compare.
    fn fit_choices(&mut self, mut first: Observed, second: &Observed) -> (Observed, Comparison) {
        let mut best = Comparison::new(&first, second, self.world, self.options);
        for choices in first.choices_met.subsets() {
            if best.mismatches.is_empty() || self.options.exact {
                break;
            }
            let settings = RunSettings {
                choices,
                ..self.rerun_settings()
            };
            let Ok(rerun) = self.run_first(settings) else {
                continue;
            };
            let comparison = Comparison::new(&rerun, second, self.world, self.options);
            if comparison.mismatches.len() < best.mismatches.len() {
                self.choices = choices;
                first = rerun;
                best = comparison;
            }
        }
        (first, best)
    }

    /// What it means that the second pipeline stops where the first has finished.
    fn second_stopped(
        &mut self,
        stop: Stop,
        first: &Observed,
        input_count: usize,
    ) -> Result<Outcome, Stop> {
        let is_excused = match stop {
            Stop::Unsupported(_) | Stop::Input(_) => return Err(stop),
            // An invocation that met undefined behaviour in the first may do anything.
            Stop::StepLimit if first.why_lost.is_some() => true,
            _ if first.why_lost.is_some() && self.second.has_model() => true,
            Stop::Fault(_) => false,
            Stop::StepLimit | Stop::Undefined(_) => self.is_fragile(first),
        };
        if is_excused {
            return Ok(Outcome::Void(stop));
        }
        let summary = format!("the first finishes, but not the second: {stop}");
        Ok(self.difference(summary, input_count))
    }

    fn compare_results(
        &mut self,
        first: &Observed,
        second: &Observed,
        comparison: Comparison,
        input_count: usize,
    ) -> Result<Outcome, Stop> {
        let last_stage = self.first.programs.last().expect("a chain has a stage");
        let evidence = comparison.evidence(last_stage.has_outputs());
        let mut mismatches = comparison.mismatches;
        if !mismatches.is_empty() && first.used_driver_numbers != second.used_driver_numbers {
            return Err(Stop::unsupported(
                "only one side reaches its resources by a driver's numbers",
            ));
        }

        let undefined = self.accept_approximations(&mut mismatches);
        // Whatever the other two tests excuse is no evidence.
        let values = evidence.saturating_sub(undefined + mismatches.len() as u64);
        if let Err(stop) = self.excuse_unstable_values(&mut mismatches) {
            return Ok(Outcome::Void(stop));
        }
        self.excuse_backend_rounding(&mut mismatches);

        if let Some(mismatch) = mismatches.first() {
            return Ok(self.difference(self.describe(mismatch, first, second), input_count));
        }
        if let Some(extra) = extra::find(self.first, first, second, self.world) {
            return Ok(self.difference(self.describe_extra(&extra, second), input_count));
        }
        if values == 0 {
            let why = first
                .why_lost
                .clone()
                .unwrap_or(Stop::undefined("it gives no defined output"));
            return Ok(Outcome::Void(why));
        }
        Ok(Outcome::Agreed { values })
    }

    /// Drops each mismatch for which the second gives a value that the first may give too. Returns
    /// how many of those values are undefined, and so no evidence.
    fn accept_approximations(&mut self, mismatches: &mut Vec<Mismatch>) -> u64 {
        let mut undefined = 0;
        for settings in self.approximate_settings() {
            if mismatches.is_empty() {
                break;
            }
            let Ok(rerun) = self.run_first(settings) else {
                continue;
            };
            mismatches.retain(|mismatch| {
                let allowed = mismatch.value_in(&rerun, self.world);
                match agreement(mismatch.scalar, allowed, mismatch.second, self.options) {
                    Agreement::Agrees => false,
                    // An index that is tipped out of bounds leaves both undefined.
                    Agreement::Unconstrained if allowed == mismatch.second => {
                        undefined += 1;
                        false
                    }
                    Agreement::Unconstrained | Agreement::Differs => true,
                }
            });
        }
        undefined
    }

    /// Drops each mismatch that a perturbed run of the first explains. If such a run stops, so that
    /// this seed is unstable as a whole, the error says why.
    fn excuse_unstable_values(&mut self, mismatches: &mut Vec<Mismatch>) -> Result<(), Stop> {
        for settings in self.perturbed_settings() {
            if mismatches.is_empty() {
                break;
            }
            let rerun = self.run_first(settings)?;
            mismatches.retain(|mismatch| {
                !mismatch.is_explained_by(mismatch.value_in(&rerun, self.world))
            });
        }
        Ok(())
    }

    /// Lowered code has roundings of its own. One can tip a decision so rare that no nudge of the
    /// first does. Then a nudge of the second tips it back, or past the first, and the mismatch is dropped.
    fn excuse_backend_rounding(&mut self, mismatches: &mut Vec<Mismatch>) {
        if self.options.exact || self.second.programs[0].shader.io_form != IoForm::Driver {
            return;
        }
        let skews = [Approximation::Low, Approximation::High].map(Alu::Approximate);
        for alu in nudges().chain(skews) {
            if mismatches.is_empty() {
                break;
            }
            let Ok(rerun) = self.run_second(alu) else {
                continue;
            };
            mismatches.retain(|mismatch| {
                let nudged = mismatch.value_in(&rerun, self.world);
                let agrees = agreement(mismatch.scalar, mismatch.first, nudged, self.options)
                    == Agreement::Agrees;
                !agrees && !mismatch.is_straddled_by(nudged)
            });
        }
    }

    /// Describes a divergent index that only the second pipeline has, if there is one.
    fn new_divergence(&mut self, first: &Observed, second: &Observed) -> Option<String> {
        let mut found: Vec<_> = second.violations.by_resource.iter().collect();
        found.retain(|&(&resource, violation)| {
            uniformity::breaks_rule(self.second, resource, violation)
                && !uniformity::permits_divergence(first, resource)
        });
        // An index may come from a rounded float, or from a race, and be uniform only by luck.
        for settings in self.perturbed_settings().chain(self.approximate_settings()) {
            if found.is_empty() {
                break;
            }
            let rerun = self.run_first(settings).ok()?;
            found.retain(|&(&resource, _)| !uniformity::permits_divergence(&rerun, resource));
        }
        let &(&resource, violation) = found.first()?;
        Some(uniformity::describe(self.names(), resource, violation))
    }

    /// Whether the first pipeline, too, can go wrong on these inputs.
    fn is_fragile(&mut self, first: &Observed) -> bool {
        let mut all_settings = self.perturbed_settings().chain(self.approximate_settings());
        all_settings.any(|settings| match self.run_first(settings) {
            Ok(rerun) => rerun.why_lost.is_some() && first.why_lost.is_none(),
            Err(_) => true,
        })
    }

    fn run_first(&mut self, settings: RunSettings) -> Result<Observed, Stop> {
        self.first.run(self.world, self.options, settings).result
    }

    fn run_second(&mut self, alu: Alu) -> Result<Observed, Stop> {
        let settings = self.second_settings(alu);
        self.second.run(self.world, self.options, settings).result
    }

    fn second_settings(&self, alu: Alu) -> RunSettings {
        let mut programs = self.second.programs.iter();
        let is_lowered = programs.any(|program| program.shader.io_form == IoForm::Driver);
        // The spare steps are for a first pipeline that took very few.
        let spare_factor = if is_lowered { MAX_LANES } else { 1 };
        let spare = self.options.step_limit.saturating_mul(spare_factor) / 4;
        let step_limit = self.steps.saturating_mul(STEP_RATIO).saturating_add(spare);
        RunSettings {
            alu,
            ..RunSettings::faithful(step_limit)
        }
    }

    /// What each further run of the first pipeline starts from. Other rounding may make its loops run
    /// longer, so it gets a few times the steps that it took.
    fn rerun_settings(&self) -> RunSettings {
        let spare = self.options.step_limit / 16;
        RunSettings {
            choices: self.choices,
            ..RunSettings::faithful(self.steps.saturating_mul(4).saturating_add(spare))
        }
    }

    fn approximate_settings(&self) -> impl Iterator<Item = RunSettings> + use<> {
        self.settings_with(Approximation::ALL.into_iter().map(Alu::Approximate))
    }

    fn perturbed_settings(&self) -> impl Iterator<Item = RunSettings> + use<> {
        let reversed = RunSettings {
            reversed: true,
            ..self.rerun_settings()
        };
        let bent = self.settings_with(std::iter::once(Alu::Finite).chain(nudges()));
        std::iter::once(reversed).chain(bent)
    }

    /// A rerun for each of `alus`, or none if floats must be exact.
    fn settings_with<I: Iterator<Item = Alu>>(
        &self,
        alus: I,
    ) -> impl Iterator<Item = RunSettings> + use<I> {
        let base = self.rerun_settings();
        let may_round = !self.options.exact;
        alus.filter(move |_| may_round)
            .map(move |alu| RunSettings { alu, ..base })
    }

    fn names(&self) -> Names<'_, '_> {
        Names {
            programs: &self.first.programs,
        }
    }

    fn describe(&self, mismatch: &Mismatch, first: &Observed, second: &Observed) -> String {
        let Label { place, name } = match mismatch.address {
            ResultAddress::Output(site, field) => {
                self.names().output(site, first.sites[&site].stage, field)
            }
            ResultAddress::Memory(space, address) => self.names().memory(space, address),
        };
        let expected = show(mismatch.scalar, mismatch.first);
        let found = show(mismatch.scalar, mismatch.second);
        let mut summary =
            format!("`{name}` ({place}) is {expected} in the first and {found} in the second");
        if let Some(why) = &second.why_lost
            && mismatch.second.bits().is_none()
        {
            summary += &format!(", where {why}");
        }
        summary
    }

    fn describe_extra(&self, extra: &ExtraOutput, second: &Observed) -> String {
        let names = Names {
            programs: &self.second.programs,
        };
        let stage = second.sites[&extra.site].stage;
        let Label { place, name } = names.output(extra.site, stage, extra.field);
        let value = show(extra.scalar, extra.value);
        format!("`{name}` ({place}) is {value} in the second, and the first has no such output")
    }

    fn difference(&self, summary: String, input_count: usize) -> Outcome {
        let mut inputs = report::specs(self.names(), self.world);
        inputs.extend(report::inputs(self.names(), self.world, input_count));
        Outcome::Differs(Difference {
            inputs,
            ..Difference::new(summary, self.world.seed.0)
        })
    }
}

fn nudges() -> impl Iterator<Item = Alu> {
    (0..NUDGED_RUNS).map(|run| Alu::Nudged(Seed(run)))
}
