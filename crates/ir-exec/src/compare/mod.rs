//! Whether two pipelines behave alike.

mod entries;
mod trial;
mod uniformity;
pub(crate) mod verdict;
pub(crate) mod verifier;

use hashbrown::HashMap;
use ir_core::Stage;

use self::entries::EntryModules;
use self::trial::{Outcome, Trial};
use self::verdict::{Difference, Verdict};
use crate::draw::Prepared;
use crate::inputs::specs::SpecIds;
use crate::pipeline::Entry;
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
    let open_specs: Vec<_> = partners[0]
        .iter()
        .map(|(shader, _)| SpecIds::of(shader))
        .collect();
    if let [chain] = &firsts[..] {
        return compare_chains((first, chain), (second, partners[0]), &open_specs, options)
            .unwrap_or_else(|stop| Verdict::NotChecked(stop.to_string()));
    }

    // Only a lone module has several chains, and each of those is one entry point.
    let first_entries = firsts.iter().map(|chain| chain[0].1.clone()).collect();
    let second_entries = partners.iter().map(|chain| chain[0].1.clone()).collect();
    let first_modules = EntryModules::new(firsts[0][0].0, first_entries, &options.inputs);
    let second_modules = EntryModules::new(partners[0][0].0, second_entries, &options.inputs);
    let mut total = 0;
    let mut unchecked = None;
    for (one, other) in first_modules.zip(second_modules) {
        let entry = &one.entry_points[0];
        let name = one.name(entry.name);
        let verdict = compare_chains(
            (&first.with_shader(&one), &[(&one, entry)]),
            (
                &second.with_shader(&other),
                &[(&other, &other.entry_points[0])],
            ),
            &open_specs,
            options,
        );
        match verdict {
            Ok(Verdict::Same { values }) => total += values,
            Ok(Verdict::Differs(mut difference)) => {
                difference.summary = format!(
                    "in the {} entry point `{name}`, {}",
                    entry.stage, difference.summary
                );
                return Verdict::Differs(difference);
            }
            Ok(verdict) => return verdict,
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
    // Names matter only where there is a choice.
    let is_only = firsts.len() == 1 && seconds.len() == 1;
    let mut by_name = HashMap::new();
    for chain in seconds {
        by_name
            .entry((end_stages(chain), entry_name(chain)))
            .or_insert(&chain[..]);
    }
    let partner = |chain: &Vec<Entry<'_>>| {
        let name = if is_only {
            entry_name(&seconds[0])
        } else {
            entry_name(chain)
        };
        let found = by_name.get(&(end_stages(chain), name));
        found.copied().ok_or_else(|| match end_stages(chain) {
            [stage, last] if stage == last => {
                format!(
                    "the second has no {stage} entry point to match `{}`",
                    entry_name(chain)
                )
            }
            [from, to] => {
                format!("the first runs from a {from} to a {to} shader, and the second does not")
            }
        })
    };
    firsts.iter().map(partner).collect()
}

fn end_stages(chain: &[Entry<'_>]) -> [Stage; 2] {
    [chain[0].1.stage, chain[chain.len() - 1].1.stage]
}

fn entry_name(chain: &[Entry<'_>]) -> String {
    let (shader, entry) = chain[0];
    shader.name(entry.name).to_owned()
}

/// `open_specs` has the specialisation constants of each stage of `second`.
fn compare_chains<'a, 'b>(
    first: (&Pipeline<'a>, &[Entry<'a>]),
    second: (&Pipeline<'b>, &[Entry<'b>]),
    open_specs: &[SpecIds],
    options: &Options,
) -> Result<Verdict, Stop> {
    let (mut values, mut steps, mut timeouts) = (0, 0, 0);
    let mut why_void = Stop::unsupported("no seed was tried");
    for round in 0..2 * u64::from(options.seeds) {
        let has_enough = round >= options.seeds.into() || steps >= options.effort;
        if (values > 0 && has_enough) || timeouts == MAX_TIMEOUTS {
            break;
        }
        let (mut world, prepared) = options.inputs.prepare(
            options.first_seed.wrapping_add(round),
            first,
            Some(open_specs),
        )?;
        let other = Prepared::new(second.0, second.1, &mut world)?;
        let mut trial = Trial {
            first: &prepared,
            second: &other,
            world: &mut world,
            options,
            steps: 0,
        };
        match trial.run()? {
            Outcome::Agreed { values: more } => values += more,
            Outcome::Differs(difference) => return Ok(Verdict::Differs(difference)),
            Outcome::Void(stop) => {
                timeouts += u32::from(stop == Stop::StepLimit);
                why_void = stop;
            }
        }
        steps += trial.steps;
    }
    if values > 0 {
        Ok(Verdict::Same { values })
    } else {
        Err(why_void)
    }
}
