//! Sets a field of a backend's key from text that a person has typed.

use ir_backend::{KeyError, PipelineKey};
use ir_core::Scalar;
use ir_passes::algebra::{Dialect, parse_literal};

/// Applies `FIELD=VALUE`, as `--key` does. It is [`PipelineKey::set`], but a value that JSON spells
/// in another way, such as `TRUE` or `0x10`, is tried as each thing that it could mean.
pub fn set_key_field(key: &mut impl PipelineKey, setting: &str) -> Result<(), KeyError> {
    let Err(error) = key.set(setting) else {
        return Ok(());
    };
    let is_set = setting.split_once('=').is_some_and(|(field, value)| {
        json_spellings(value).any(|json| key.set(&format!("{field}={json}")).is_ok())
    });
    if is_set { Ok(()) } else { Err(error) }
}

/// What a value could mean in JSON, when its type is not known: a number, a truth value or a word.
/// For `ON` those are `true` and `on`.
fn json_spellings(text: &str) -> impl Iterator<Item = String> {
    let read_as = |scalar| parse_literal(text, scalar, Dialect::Common).ok();
    let number = read_as(Scalar::U64).map(|number| number.to_string());
    let truth = read_as(Scalar::Bool).map(|bit| (bit == 1).to_string());
    let word = text.to_lowercase();
    number.into_iter().chain(truth).chain([word])
}
