//! How flags and their values are read, in every subcommand.

use clap::{Arg, ArgAction};
use ir_core::Scalar;
use ir_passes::algebra::{Dialect, LiteralError, parse_literal};

/// For `mut_args`: lets a switch be given twice, as happens when a build system joins lists of flags.
///
/// A flag with one value stays an error the second time, since one of the values would be dropped.
pub(crate) fn allow_repeated_switch(argument: Arg) -> Arg {
    if matches!(argument.get_action(), ArgAction::SetTrue) {
        let id = argument.get_id().clone();
        argument.overrides_with(id)
    } else {
        argument
    }
}

/// Reads a flag's number as `--spec` reads a value.
pub(crate) fn number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let number = parse_literal(text, Scalar::U64, Dialect::Common);
    let number = number.and_then(|number| T::try_from(number).or(Err(LiteralError::OutOfRange)));
    number.map_err(|error| error.to_string())
}

/// Makes a reader of numbers from 1 to `most`.
pub(crate) fn count_up_to(most: u32) -> impl Fn(&str) -> Result<u32, String> + Clone {
    move |text| match number(text)? {
        count if (1..=most).contains(&count) => Ok(count),
        _ => Err(format!("it must be from 1 to {most}")),
    }
}

/// The ways to write a typed value in JSON, for a place whose type is not known: as a number, as a
/// truth value, or as a word.
pub(crate) fn json_spellings(text: &str) -> impl Iterator<Item = String> {
    let read = |scalar| parse_literal(text, scalar, Dialect::Common).ok();
    let number = read(Scalar::U64).map(|number| number.to_string());
    let truth = read(Scalar::Bool).map(|bit| (bit == 1).to_string());
    [number, truth, Some(text.to_lowercase())]
        .into_iter()
        .flatten()
}
