//! Whether two pipelines behave alike.

mod described;
mod entries;
mod extra;
mod mismatch;
mod trial;
mod uniformity;
pub(crate) mod verdict;
pub(crate) mod verifier;

use hashbrown::HashMap;
use ir_core::{Shader, Stage};

use self::entries::EntryModules;
use self::trial::{Outcome, Trial};
use self::verdict::{Difference, Verdict};
use crate::draw::Prepared;
use crate::inputs::specs::SpecIds;
use crate::pipeline::{Chain, Entry};
use crate::state::choices::Choices;
use crate::{Options, Pipeline, Stop};

/// How many seeds may reach the step limit before the rest are given up.
const MAX_TIMEOUTS: u32 = 2;

/// Whether `second` does all that `first` is defined to do, on inputs made for `first`.
///
/// The order matters: where `first` is undefined, `second` is free.
#[tracing::instrument(level = "debug", skip_all)]
pub fn compare(first: &Pipeline<'_>, second: &Pipeline<'_>, options: &Options) -> Verdict {
    let (firsts, seconds) = match (first.chains(), second.chains()) {
        (Ok(firsts), Ok(seconds)) => (firsts, seconds),
        (Err(stop), _) | (_, Err(stop)) => return Verdict::NotChecked(stop.to_string()),
    };
    let partners = match find_partners(&firsts, &seconds) {
        Ok(partners) => partners,
        Err(summary) => return Verdict::Differs(Difference::new(summary, options.first_seed)),
    };
    let second_specs: Vec<_> = partners[0]
        .iter()
        .map(|entry| SpecIds::of(entry.shader))
        .collect();
    if let [entries] = &firsts[..] {
        let first = Chain {
            pipeline: first,
            entries,
        };
        let second = Chain {
            pipeline: second,
            entries: partners[0],
        };
        return compare_chains(first, second, &second_specs, options)
            .unwrap_or_else(|stop| Verdict::NotChecked(stop.to_string()));
    }

    // Only a lone module has several chains, and each of those is one entry point.
    let first_modules = EntryModules::new(firsts.iter().map(|chain| chain[0]), &options.inputs);
    let second_modules = EntryModules::new(partners.iter().map(|chain| chain[0]), &options.inputs);
    let mut total = 0;
    let mut unchecked = None;
    for (first_module, second_module) in first_modules.zip(second_modules) {
        let entry = only_entry(&first_module);
        let name = entry.name();
        let verdict = compare_chains(
            Chain {
                pipeline: &first.with_shaders([&first_module]),
                entries: &[entry],
            },
            Chain {
                pipeline: &second.with_shaders([&second_module]),
                entries: &[only_entry(&second_module)],
            },
            &second_specs,
            options,
        );
        match verdict {
            Ok(Verdict::Same { values }) => total += values,
            Ok(Verdict::Differs(mut difference)) => {
                let stage = entry.stage();
                difference.summary = format!(
                    "in the {stage} entry point `{name}`, {}",
                    difference.summary
                );
                return Verdict::Differs(difference);
            }
            Ok(verdict) => return verdict,
            // A later entry point may still show a difference.
            Err(stop) => unchecked = Some(format!("in `{name}`, {stop}")),
        }
    }
    unchecked.map_or(Verdict::Same { values: total }, Verdict::NotChecked)
}

/// For each of `firsts`, the one of `seconds` to compare it with. The error says which has none.
fn find_partners<'c, 'b>(
    firsts: &[Vec<Entry<'_>>],
    seconds: &'c [Vec<Entry<'b>>],
) -> Result<Vec<&'c [Entry<'b>]>, String> {
    let mut by_name = HashMap::new();
    for chain in seconds {
        by_name
            .entry((end_stages(chain), chain[0].name()))
            .or_insert(&chain[..]);
    }
    // Names matter only where there is a choice.
    let is_only_pair = firsts.len() == 1 && seconds.len() == 1;
    let mut partners = Vec::new();
    for chain in firsts {
        let name = chain[0].name();
        let wanted_name = if is_only_pair {
            seconds[0][0].name()
        } else {
            name
        };
        let [from, to] = end_stages(chain);
        match by_name.get(&([from, to], wanted_name)) {
            Some(&partner) => partners.push(partner),
            None if from == to => {
                return Err(format!(
                    "the second has no {from} entry point to match `{name}`"
                ));
            }
            None => {
                return Err(format!(
                    "the first runs from a {from} to a {to} shader, and the second does not"
                ));
            }
        }
    }
    Ok(partners)
}

fn end_stages(chain: &[Entry<'_>]) -> [Stage; 2] {
    [chain[0].stage(), chain[chain.len() - 1].stage()]
}

fn only_entry(module: &Shader) -> Entry<'_> {
    Entry::only(module).expect("a module is split until it has one entry point")
}

/// Tries seed after seed. `second_specs` has the specialisation constants of each stage of `second`.
/// An error says why nothing could be compared.
fn compare_chains(
    first: Chain<'_, '_>,
    second: Chain<'_, '_>,
    second_specs: &[SpecIds],
    options: &Options,
) -> Result<Verdict, Stop> {
    let mut values = 0;
    let mut steps = 0;
    let mut timeouts = 0;
    let mut why_void = Stop::unsupported("no seed was tried");
    // The second half of the seeds is tried only while nothing has been compared.
    for round in 0..2 * u64::from(options.seeds) {
        let has_enough = round >= options.seeds.into() || steps >= options.effort;
        if (values > 0 && has_enough) || timeouts == MAX_TIMEOUTS {
            break;
        }
        let seed = options.first_seed.wrapping_add(round);
        let (mut world, first) =
            options
                .inputs
                .prepare(options, seed, first, Some(second_specs))?;
        let second = Prepared::new(second, &mut world)?;
        let mut trial = Trial {
            first: &first,
            second: &second,
            world: &mut world,
            options,
            steps: 0,
            choices: Choices::default(),
        };
        match trial.run()? {
            Outcome::Agreed { values: more } => values += more,
            Outcome::Differs(difference) => return Ok(Verdict::Differs(difference)),
            Outcome::Void(stop) => {
                if stop == Stop::StepLimit {
                    timeouts += 1;
                }
                why_void = stop;
            }
        }
        steps += trial.steps;
    }
    if values == 0 {
        return Err(why_void);
    }
    Ok(Verdict::Same { values })
}
