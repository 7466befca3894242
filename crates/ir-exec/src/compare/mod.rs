//! Whether two pipelines behave alike.

mod trial;
mod uniformity;
pub(crate) mod verdict;
pub(crate) mod verifier;

use self::trial::{Outcome, Trial};
use self::verdict::{Difference, Verdict};
use crate::draw::Prepared;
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
    let ends = |chain: &[Entry<'_>]| [chain[0].1.stage, chain[chain.len() - 1].1.stage];
    let name = |chain: &[Entry<'_>]| chain[0].0.name(chain[0].1.name).to_owned();
    let (mut total, mut unchecked) = (0, None);
    for chain in &firsts {
        let is_only = firsts.len() == 1 && seconds.len() == 1;
        let found = seconds
            .iter()
            .find(|other| ends(other) == ends(chain) && (is_only || name(other) == name(chain)));
        let Some(other) = found else {
            let summary = match ends(chain) {
                [stage, last] if stage == last => {
                    format!("the second has no {stage} entry point to match `{}`", name(chain))
                }
                [from, to] => format!(
                    "the first runs from a {from} to a {to} shader, and the second does not"
                ),
            };
            return Verdict::Differs(Difference::new(summary, options.first_seed));
        };
        match compare_chains((first, chain), (second, other), options) {
            Ok(Verdict::Same { values }) => total += values,
            Ok(verdict) => return verdict,
            Err(stop) if firsts.len() > 1 => {
                unchecked = Some(format!("in `{}`, {stop}", name(chain)))
            }
            Err(stop) => unchecked = Some(stop.to_string()),
        }
    }
    unchecked.map_or(Verdict::Same { values: total }, Verdict::NotChecked)
}

fn compare_chains<'a, 'b>(
    first: (&Pipeline<'a>, &[Entry<'a>]),
    second: (&Pipeline<'b>, &[Entry<'b>]),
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
            Some(second.1),
        )?;
        let other = Prepared::new(second.0, second.1, &mut world)?;
        let mut trial =
            Trial { first: &prepared, second: &other, world: &mut world, options, steps: 0 };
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
    if values > 0 { Ok(Verdict::Same { values }) } else { Err(why_void) }
}
