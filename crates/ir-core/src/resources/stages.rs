//! Sets of stages.

use std::fmt;
use std::ops::BitOr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Stage, UnknownWord};

/// A set of stages. With serde it is a list of their names, which may include `all` and
/// `all_graphics`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stages(u32);

impl Stages {
    /// No stage.
    pub const NONE: Self = Self(0);

    /// Every stage.
    pub const fn all() -> Self {
        Self((1 << Stage::ALL.len()) - 1)
    }

    /// The set that holds only `stage`.
    pub const fn only(stage: Stage) -> Self {
        Self(1 << stage as u32)
    }

    /// Whether it holds `stage`.
    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & Self::only(stage).0 != 0
    }

    /// Its stages, in order.
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        let stages = Stage::ALL.iter().copied();
        stages.filter(move |&stage| self.contains(stage))
    }

    fn names(self) -> Vec<&'static str> {
        if self == Self::all() {
            return vec!["all"];
        }
        self.iter().map(Stage::name).collect()
    }

    fn named(name: &str) -> Result<Self, UnknownWord> {
        Ok(match name.trim().to_ascii_lowercase().as_str() {
            "all" => Self::all(),
            "all_graphics" => {
                let stages = Stage::ALL.iter().copied();
                stages.filter(|stage| stage.is_graphics()).collect()
            }
            "tessellation_control" => Self::only(Stage::TessControl),
            "tessellation_evaluation" => Self::only(Stage::TessEval),
            name => Self::only(name.parse()?),
        })
    }
}

impl BitOr for Stages {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Stage> for Stages {
    fn from_iter<I: IntoIterator<Item = Stage>>(stages: I) -> Self {
        let sets = stages.into_iter().map(Self::only);
        sets.fold(Self::NONE, Self::bitor)
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NONE {
            return f.pad("none");
        }
        f.pad(&self.names().join(", "))
    }
}

impl fmt::Debug for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{self}]")
    }
}

impl Serialize for Stages {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.names().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stages {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stages = Self::NONE;
        for name in Vec::<String>::deserialize(deserializer)? {
            stages = stages | Self::named(&name).map_err(D::Error::custom)?;
        }
        Ok(stages)
    }
}
