//! Sets one field of a key from text, by way of the key's JSON form.

use std::fmt::Display;

use serde_json::Value;

use super::PipelineKey;

/// Why a key could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct KeyError(String);

impl KeyError {
    /// An error with this message.
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

/// `key` with `setting` applied, or why that cannot be.
pub(super) fn with_setting<Key: PipelineKey>(key: &Key, setting: &str) -> Result<Key, String> {
    let (path, text) = setting.split_once('=').ok_or("write it as NAME=VALUE")?;
    let mut whole = serde_json::to_value(key).map_err(|error| error.to_string())?;

    let mut field = &mut whole;
    for step in path.trim().replace('-', "_").split('.') {
        field = step_into(field, step)?;
    }
    // What is not JSON is a bare word, such as `quads`.
    *field = serde_json::from_str(text).unwrap_or_else(|_| text.trim().into());

    serde_json::from_value(whole).map_err(|error| error.to_string())
}

/// The element or field of `value` that `step` names. A missing field is added: reading the key
/// back then says whether it may have one.
fn step_into<'v>(value: &'v mut Value, step: &str) -> Result<&'v mut Value, String> {
    match value {
        Value::Array(items) => {
            let count = items.len();
            let index = step.parse::<usize>().ok();
            index
                .and_then(|index| items.get_mut(index))
                .ok_or_else(|| format!("`{step}` is not an index below {count}"))
        }
        Value::Object(_) | Value::Null => Ok(&mut value[step]),
        _ => Err(format!("there is no `{step}` in it")),
    }
}
