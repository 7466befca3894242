//! Comparing two pipelines on the inputs of one seed.
//!
//! Before the second is blamed for a value, the first runs again in other legal ways: with its
//! invocations in another order, with no infinity or NaN, and with each rounding nudged. A value that
//! those move about as far is excused, and is no evidence either way.
//!
//! The first also runs with each [`Approximation`]. Those can move a value a long way, from one side of
//! a discontinuity to the other, so they accept only the very value that they give.

use ir_core::{Attr, IoForm, Scalar};

use super::uniformity;
use super::verdict::Difference;
use crate::draw::{Manner, Observed, Prepared, Site};
use crate::inputs::seed::{Role, Seed};
use crate::inputs::world::{Space, World};
use crate::machine::alu::Alu;
use crate::machine::approximation::Approximation;
use crate::model::outputs::{Fact, Field, Slot};
use crate::report::names::{Names, show};
use crate::{NamedValue, Options, Stop, Word, report};

/// How many runs have their roundings nudged. Each has about an even chance to tip a decision.
const NUDGED_RUNS: u64 = 14;
/// How many times as far as a nudge moves a float, a rewrite may move it.
const NUDGE_MARGIN: f64 = 8.0;
/// The magnitude below which the tolerance no longer shrinks with the value.
const SMALL: f64 = 0.1;
/// How many times more steps the second pipeline may take, since lowering multiplies them.
const STEP_RATIO: u64 = 40;

/// What one seed showed.
pub(super) enum Outcome {
    Agreed {
        values: u64,
    },
    Differs(Difference),
    /// This seed proves nothing, but another may.
    Void(Stop),
}

/// Where one scalar of a run's results is.
#[derive(Clone, Copy)]
enum Probe {
    Output(Site, Field),
    Memory(Space, u64),
}

/// A scalar on which the two pipelines disagree.
struct Suspect {
    probe: Probe,
    scalar: Scalar,
    first: Word,
    second: Word,
}

pub(super) struct Trial<'t, 'a, 'b> {
    pub(super) first: &'t Prepared<'a>,
    pub(super) second: &'t Prepared<'b>,
    pub(super) world: &'t mut World,
    pub(super) options: &'t Options,
    /// The steps that the first pipeline took.
    pub(super) steps: u64,
}

impl Trial<'_, '_, '_> {
    /// An error means that no other seed will do better.
    pub(super) fn run(&mut self) -> Result<Outcome, Stop> {
        let (first, steps) = self.first.run(
            self.world,
            self.options,
            Manner::faithful(self.options.step_limit),
        );
        self.steps = steps;
        let first = match first {
            Ok(first) => first,
            Err(stop @ (Stop::Undefined(_) | Stop::StepLimit)) => return Ok(Outcome::Void(stop)),
            Err(stop) => return Err(stop),
        };
        let inputs = self.world.log.len();
        // A target may turn one subgroup operation into a loop over all lanes.
        let is_lowered = self
            .second
            .programs
            .iter()
            .any(|it| it.shader.io_form == ir_core::IoForm::Driver);
        let spare = self
            .options
            .step_limit
            .saturating_mul(if is_lowered { 64 } else { 1 })
            / 4;
        let limit = steps.saturating_mul(STEP_RATIO).saturating_add(spare);
        let second = match self
            .second
            .run(self.world, self.options, Manner::faithful(limit))
            .0
        {
            Ok(second) => second,
            Err(stop @ (Stop::Unsupported(_) | Stop::Input(_))) => return Err(stop),
            // An invocation that met undefined behaviour in the first may do anything.
            Err(Stop::StepLimit) if first.why_lost.is_some() => {
                return Ok(Outcome::Void(Stop::StepLimit));
            }
            Err(stop) if !matches!(stop, Stop::Fault(_)) && self.is_fragile(&first) => {
                return Ok(Outcome::Void(stop));
            }
            Err(stop) => {
                return Ok(self.difference(
                    format!("the first finishes, but not the second: {stop}"),
                    inputs,
                ));
            }
        };
        if let Some(summary) = self.new_divergence(&first, &second) {
            return Ok(self.difference(summary, inputs));
        }
        let (values, mut suspects) = self.find_suspects(&first, &second);
        if !suspects.is_empty() && first.used_driver_numbers != second.used_driver_numbers {
            return Err(Stop::unsupported(
                "only one side reaches its resources by a driver's numbers",
            ));
        }
        let undefined = self.accept_approximations(&mut suspects);
        let suspected = undefined + suspects.len() as u64;
        for manner in self.other_manners() {
            if suspects.is_empty() {
                break;
            }
            match self.first.run(self.world, self.options, manner).0 {
                Ok(other) => suspects.retain(|suspect| {
                    !is_excused(
                        suspect,
                        read(&other, self.world, suspect.probe, suspect.scalar),
                    )
                }),
                Err(stop) => return Ok(Outcome::Void(stop)),
            }
        }
        // Lowered code has roundings of its own. One can tip a decision so rare that no nudge of the
        // first does; then a nudge of the second tips it back.
        let is_lowered = self.second.programs[0].shader.io_form == IoForm::Driver;
        let skews = [Approximation::Low, Approximation::High].map(Alu::Approximate);
        let nudges = (0..NUDGED_RUNS).map(|run| Alu::Nudged(Seed(run)));
        for alu in nudges
            .chain(skews)
            .filter(|_| is_lowered && !self.options.exact)
        {
            if suspects.is_empty() {
                break;
            }
            let manner = Manner {
                alu,
                ..Manner::faithful(limit)
            };
            let Ok(other) = self.second.run(self.world, self.options, manner).0 else {
                continue;
            };
            suspects.retain(|it| {
                let nudged = read(&other, self.world, it.probe, it.scalar);
                agree(it.scalar, it.first, nudged, self.options) != Some(true)
            });
        }
        Ok(match suspects.first() {
            Some(suspect) => self.difference(self.describe(suspect, &first, &second), inputs),
            None if values > suspected => Outcome::Agreed {
                values: values - suspected,
            },
            None => Outcome::Void(
                first
                    .why_lost
                    .unwrap_or(Stop::undefined("it gives no defined output")),
            ),
        })
    }

    /// Drops each suspect for which the second gives a value that the first may give too. Returns
    /// how many of those values are undefined, and so no evidence.
    fn accept_approximations(&mut self, suspects: &mut Vec<Suspect>) -> u64 {
        let mut undefined = 0;
        for manner in self.approximate_manners() {
            if suspects.is_empty() {
                break;
            }
            let Ok(other) = self.first.run(self.world, self.options, manner).0 else {
                continue;
            };
            suspects.retain(|suspect| {
                let allowed = read(&other, self.world, suspect.probe, suspect.scalar);
                let agrees = agree(suspect.scalar, allowed, suspect.second, self.options);
                // An index that is tipped out of bounds leaves both undefined.
                if agrees.is_none() && allowed == suspect.second {
                    undefined += 1;
                    return false;
                }
                agrees != Some(true)
            });
        }
        undefined
    }

    fn approximate_manners(&self) -> impl Iterator<Item = Manner> + use<> {
        let faithful = Manner::faithful(self.rerun_step_limit());
        let is_allowed = !self.options.exact;
        let allowed = Approximation::ALL.into_iter().filter(move |_| is_allowed);
        allowed.map(move |how| Manner {
            alu: Alu::Approximate(how),
            ..faithful
        })
    }

    /// The steps that the first pipeline may take when it runs again in another way.
    fn rerun_step_limit(&self) -> u64 {
        self.steps
            .saturating_mul(4)
            .saturating_add(self.options.step_limit / 16)
    }

    fn other_manners(&self) -> impl Iterator<Item = Manner> + use<> {
        let step_limit = self.rerun_step_limit();
        let bent = [Alu::Finite]
            .into_iter()
            .chain((0..NUDGED_RUNS).map(|run| Alu::Nudged(Seed(run))));
        let bent = bent.take(if self.options.exact { 0 } else { usize::MAX });
        let reversed = Manner {
            reversed: true,
            ..Manner::faithful(step_limit)
        };
        [reversed].into_iter().chain(bent.map(move |alu| Manner {
            alu,
            reversed: false,
            step_limit,
        }))
    }

    /// Describes a divergent index that only the second pipeline has, if there is one.
    fn new_divergence(&mut self, first: &Observed, second: &Observed) -> Option<String> {
        let mut found: Vec<_> = second.violations.by_resource.iter().collect();
        found.retain(|&(&resource, violation)| {
            uniformity::breaks_rule(self.second, resource, violation)
                && !uniformity::permits_divergence(first, resource)
        });
        // An index may come from a rounded float, or from a race, and be uniform only by luck.
        for manner in self.other_manners().chain(self.approximate_manners()) {
            if found.is_empty() {
                break;
            }
            let other = self.first.run(self.world, self.options, manner).0.ok()?;
            found.retain(|&(&resource, _)| !uniformity::permits_divergence(&other, resource));
        }
        let &(&resource, violation) = found.first()?;
        Some(uniformity::describe(
            Names(&self.first.programs),
            resource,
            violation,
        ))
    }

    /// Whether the first pipeline, too, can go wrong on these inputs.
    fn is_fragile(&mut self, first: &Observed) -> bool {
        self.other_manners()
            .chain(self.approximate_manners())
            .any(|manner| {
                let other = self.first.run(self.world, self.options, manner).0;
                other.map_or(true, |other| {
                    other.why_lost.is_some() && first.why_lost.is_none()
                })
            })
    }

    /// How many scalars count as evidence, and those among all that differ.
    fn find_suspects(&mut self, first: &Observed, second: &Observed) -> (u64, Vec<Suspect>) {
        let outputs = first.sites.iter().flat_map(|(&site, (_, outputs))| {
            let is_ignored = move |slot| {
                second
                    .sites
                    .get(&site)
                    .is_some_and(|(_, other)| other.ignores(slot))
            };
            outputs
                .fields()
                .filter(move |it| !is_ignored(it.0.slot))
                .map(move |(field, scalar)| (Probe::Output(site, field), scalar))
        });
        let only_second = second
            .writes
            .places
            .iter()
            .filter(|(place, _)| !first.writes.places.contains_key(place));
        let written = first.writes.places.iter().chain(only_second);
        let memory =
            written.map(|(&(space, address), &scalar)| (Probe::Memory(space, address), scalar));
        let (mut values, mut facts, mut has_outputs, mut suspects) = (0, 0, false, Vec::new());
        for (probe, scalar) in outputs.chain(memory) {
            let [a, b] = [first, second].map(|observed| read(observed, self.world, probe, scalar));
            // A count other than zero is evidence, like any value.
            let is_fact = matches!(probe, Probe::Output(_, Field { slot: Slot::Fact(fact), .. }) if fact == Fact::Discarded || a == Word::ZERO);
            has_outputs |= !is_fact;
            let Some(agrees) = agree(scalar, a, b, self.options) else {
                continue;
            };
            *if is_fact { &mut facts } else { &mut values } += 1;
            if !agrees {
                suspects.push(Suspect {
                    probe,
                    scalar,
                    first: a,
                    second: b,
                });
            }
        }
        // That no fragment was dropped is evidence only about a shader that has nothing else to show.
        let writes_outputs = || {
            self.first
                .programs
                .last()
                .is_some_and(|last| last.has_outputs())
        };
        (
            if values > 0 || !(has_outputs || writes_outputs()) {
                values + facts
            } else {
                0
            },
            suspects,
        )
    }

    fn describe(&self, suspect: &Suspect, first: &Observed, second: &Observed) -> String {
        let names = Names(&self.first.programs);
        let (place, name) = match suspect.probe {
            Probe::Output(site, field) => {
                (site.to_string(), names.output(first.sites[&site].0, field))
            }
            Probe::Memory(space, address) => names.memory(space, address),
        };
        let [a, b] = [suspect.first, suspect.second].map(|word| show(suspect.scalar, word));
        let why = second
            .why_lost
            .as_ref()
            .filter(|_| suspect.second.bits().is_none());
        let why = why.map(|why| format!(", where {why}")).unwrap_or_default();
        format!("`{name}` ({place}) is {a} in the first and {b} in the second{why}")
    }

    fn difference(&self, summary: String, inputs: usize) -> Outcome {
        let programs = &self.first.programs;
        let specs = self.world.specs.iter().filter_map(|(&id, &bits)| {
            let mut all = programs
                .iter()
                .flat_map(|it| it.shader.specs().map(|spec| (it.shader, &it.shader[spec])));
            let (shader, decl) = all.find(|(_, decl)| decl.attrs.get(Attr::SpecId) == Some(id))?;
            let name = format!("{id} {}", shader.name(decl.name))
                .trim_end()
                .to_owned();
            let scalar = shader.ty(decl.value()).scalar()?;
            Some(NamedValue {
                place: "specialisation".to_owned(),
                name,
                scalar,
                words: vec![Word::new(bits)],
            })
        });
        let inputs = specs
            .chain(report::inputs(Names(programs), self.world, inputs))
            .collect();
        Outcome::Differs(Difference {
            inputs,
            ..Difference::new(summary, self.world.seed.0)
        })
    }
}

fn read(observed: &Observed, world: &mut World, probe: Probe, scalar: Scalar) -> Word {
    let word = match probe {
        Probe::Output(site, field) => observed
            .sites
            .get(&site)
            .map_or(Word::UNDEFINED, |it| it.1.load(field, scalar)),
        Probe::Memory(space, address) => {
            observed
                .writes
                .over(space, address, scalar, || match space {
                    Space::Payload => Word::UNDEFINED,
                    _ => world.initial(space, address, scalar, Role::Plain),
                })
        }
    };
    word.field(0, scalar.bits())
}

/// Whether `b` is a legal stand-in for `a`, unless `a` leaves it free.
fn agree(scalar: Scalar, a: Word, b: Word, options: &Options) -> Option<bool> {
    if !scalar.is_float() {
        let defined = !a.undefined & scalar.mask();
        return (defined != 0).then_some((b.undefined | (a.bits ^ b.bits)) & defined == 0);
    }
    let x = a.float(scalar).filter(|x| options.exact || x.is_finite())?;
    let Some(y) = b.float(scalar) else {
        return Some(false);
    };
    if options.exact {
        return Some(a == b || (x.is_nan() && y.is_nan()));
    }
    let tolerance = if scalar == Scalar::F16 {
        options.tolerance.max(4e-3)
    } else {
        options.tolerance
    };
    Some((x - y).abs() <= tolerance * x.abs().max(SMALL))
}

/// Whether `other`, which the first pipeline may also give, is about as far off as the second is.
fn is_excused(suspect: &Suspect, other: Word) -> bool {
    let floats = [suspect.first, suspect.second, other].map(|word| word.float(suspect.scalar));
    match floats {
        _ if other == suspect.first => false,
        _ if !suspect.scalar.is_float() => true,
        [_, _, None] => true,
        [Some(a), Some(b), Some(moved)] if b.is_finite() => {
            !moved.is_finite() || (b - a).abs() <= NUDGE_MARGIN * (moved - a).abs()
        }
        [_, _, Some(moved)] => !moved.is_finite(),
    }
}
