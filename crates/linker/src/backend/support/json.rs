//! Keys and layouts as JSON.

use std::collections::BTreeMap;
use std::fmt::Display;

use ir_core::Location;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use crate::backend::KeyError;

/// The body of `PipelineKey::from_json`.
pub fn from_json<Key: DeserializeOwned>(text: &str) -> Result<Key, KeyError> {
    serde_json::from_str(text).map_err(KeyError::new)
}

/// The body of a key's or a layout's `to_json`.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every map has strings or numbers as keys")
}

/// For `#[serde(serialize_with)]`: writes a value, such as a stage or a location, as it displays.
pub fn as_text<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

/// For `#[serde(serialize_with)]`: writes a table as an object whose keys are the locations' names.
pub fn by_name<S: Serializer>(
    table: &BTreeMap<Location, impl Serialize>,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(
        table
            .iter()
            .map(|(location, entry)| (location.to_string(), entry)),
    )
}
