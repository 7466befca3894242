//! Functions for `#[serde(serialize_with)]`, which write the IR's types as the text IR spells them.

use std::collections::BTreeMap;
use std::fmt::Display;

use ir_core::Location;
use serde::{Serialize, Serializer};

/// Writes a value, such as a stage or a location, as it displays.
pub fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

/// Writes a value as it displays, or null.
pub fn as_optional_text<S: Serializer>(
    value: &Option<impl Display>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => serializer.collect_str(value),
        None => serializer.serialize_none(),
    }
}

/// Writes a table as an object whose keys are the locations' names.
pub fn by_name<S: Serializer>(
    table: &BTreeMap<Location, impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let named = table
        .iter()
        .map(|(location, entry)| (location.to_string(), entry));
    serializer.collect_map(named)
}

#[cfg(feature = "json")]
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value)
        .expect("every map in a key or a layout has strings or numbers as keys")
}
