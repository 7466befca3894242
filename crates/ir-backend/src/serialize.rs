//! Modules for `#[serde(with)]`, which store the IR's types as the text IR spells them.

/// A value, such as a stage or a location, as it displays.
pub mod as_text {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    /// Writes it.
    pub fn serialize<S: Serializer>(
        value: &impl Display,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    /// Reads it.
    pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}

/// A value as it displays, or null.
pub mod as_optional_text {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    /// Writes it.
    pub fn serialize<S: Serializer>(
        value: &Option<impl Display>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        value
            .as_ref()
            .map(ToString::to_string)
            .serialize(serializer)
    }

    /// Reads it.
    pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        deserializer: D,
    ) -> Result<Option<T>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        text.map(|text| text.parse())
            .transpose()
            .map_err(D::Error::custom)
    }
}

/// A table as an object whose keys are the locations' names.
pub mod by_name {
    use std::collections::BTreeMap;

    use ir_core::Location;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    /// Writes it.
    pub fn serialize<S: Serializer>(
        table: &BTreeMap<Location, impl Serialize>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let entries = table.iter();
        serializer.collect_map(entries.map(|(location, entry)| (location.to_string(), entry)))
    }

    /// Reads it.
    pub fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
        deserializer: D,
    ) -> Result<BTreeMap<Location, T>, D::Error> {
        let named = BTreeMap::<String, T>::deserialize(deserializer)?;
        named
            .into_iter()
            .map(|(name, entry)| Ok((name.parse().map_err(D::Error::custom)?, entry)))
            .collect()
    }
}

#[cfg(feature = "json")]
pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value)
        .expect("every map in a key or a layout has strings or numbers as keys")
}
