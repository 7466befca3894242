//! What linking did.

mod ledger;
mod table;

use std::collections::BTreeMap;

use ir_core::{Location, SlotComponents, Stage};
use serde::{Serialize, Serializer};

pub(crate) use self::ledger::{Ledger, output_slots};
use crate::interface::Cell;

/// What linking did. It displays as a table, and serialises with the same names as its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Each stage, in pipeline order.
    pub stages: Vec<StageReport>,
    /// What lies between each stage and the next. Stages that are shared have an entry for each
    /// fragment shader in turn, or one if there is none.
    pub interfaces: Vec<InterfaceReport>,
}

impl Report {
    /// The varying slots of all interfaces.
    pub fn slots(&self) -> Change {
        self.interfaces
            .iter()
            .map(|interface| interface.slots)
            .sum()
    }

    /// The varying components of all interfaces.
    pub fn components(&self) -> Change {
        self.interfaces
            .iter()
            .map(|interface| interface.components)
            .sum()
    }

    /// The IR instructions of all stages.
    pub fn instructions(&self) -> Change {
        self.stages.iter().map(|stage| stage.instructions).sum()
    }
}

/// A count before and after linking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// As the stages were given.
    pub before: usize,
    /// As they were left.
    pub after: usize,
}

impl std::iter::Sum for Change {
    fn sum<I: Iterator<Item = Self>>(changes: I) -> Self {
        changes.fold(Self::default(), |sum, change| Self {
            before: sum.before + change.before,
            after: sum.after + change.after,
        })
    }
}

/// One stage's part of a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StageReport {
    /// Which stage.
    #[serde(serialize_with = "as_text")]
    pub stage: Stage,
    /// Its IR instructions.
    pub instructions: Change,
}

/// The varyings between two stages. Built-ins are not counted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct InterfaceReport {
    /// The stage that writes them.
    #[serde(serialize_with = "as_text")]
    pub producer: Stage,
    /// The stage that reads them.
    #[serde(serialize_with = "as_text")]
    pub consumer: Stage,
    /// The locations that they take.
    pub slots: Change,
    /// The 32-bit components that they take.
    pub components: Change,
    /// What became of them, by location.
    pub varyings: Vec<VaryingReport>,
    /// For each scalar that is still passed, where it is now and where the source had it.
    #[serde(skip)]
    pub(crate) sources: BTreeMap<Cell, Cell>,
}

impl InterfaceReport {
    /// The slot and the component where the source declared the scalar that now starts at
    /// `component` of `slot`. There is none if nothing starts there, or if the linker added it.
    pub fn source_of(&self, slot: Location, component: u8) -> Option<(Location, u8)> {
        let source = self.sources.get(&Cell::new(slot, component))?;
        Some((source.location(), source.component()))
    }
}

/// What became of a varying, or of some neighbouring components of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VaryingReport {
    /// The name in the source, which may be empty.
    pub name: String,
    /// Where it was, such as `generic3.xy`, unless the linker added it.
    #[serde(serialize_with = "as_optional_text")]
    pub before: Option<SlotComponents>,
    /// Where the value is passed now, if it still is: a component for each of those before. A 64-bit
    /// scalar is listed by the first of its two components.
    #[serde(serialize_with = "as_optional_text")]
    pub after: Option<SlotComponents>,
    /// What happened to it.
    #[serde(flatten)]
    pub fate: Fate,
    /// The fate, in words for people, which a later release may change.
    pub why: &'static str,
}

/// What the linker did with a varying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "fate", content = "pin", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fate {
    /// It is still passed.
    Kept,
    /// It is the same at every vertex, and is now passed flat.
    Flattened,
    /// It is still passed, and its slot could not be rearranged.
    Pinned(Pin),
    /// Nothing read it.
    Unread,
    /// Nothing wrote it, so it reads as zero.
    Unwritten,
    /// The next stage now has it as a constant.
    Constant,
    /// The next stage now computes it from uniforms.
    Uniform,
    /// Another varying has the same value.
    Duplicate,
    /// The code that read it moved to the producer.
    MovedBack,
    /// The next stage now computes it from other varyings.
    MovedForward,
    /// It carries the result of code that moved to the producer.
    Added,
}

/// Why a slot stays where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pin {
    /// Transform feedback captures part of it.
    TransformFeedback,
    /// It is reached by an index that is not constant, or by view.
    Indexed,
    /// It goes to a geometry stream other than 0.
    Stream,
    /// Only the stage that writes it reads it.
    ReadBack,
    /// It is interpolated at more than one place.
    InterpolateAt,
    /// It makes the fragment shader run for each sample.
    SampleShading,
    /// It holds varyings that the packing rules would keep apart.
    Mixed,
    /// A stage may only load, store and convert its type.
    StorageOnly,
    /// One of its two stages has an input or output of an extension that is not modelled.
    Extension,
    /// The fragment shaders that share its producer interpolate it in different ways.
    Disputed,
}

impl Fate {
    fn why(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Flattened => "made flat: the same at every vertex",
            Self::Pinned(Pin::TransformFeedback) => "left in place: transform feedback",
            Self::Pinned(Pin::Indexed) => "left in place: indexed dynamically",
            Self::Pinned(Pin::Stream) => "left in place: on another geometry stream",
            Self::Pinned(Pin::ReadBack) => "left in place: read back by its own stage",
            Self::Pinned(Pin::InterpolateAt) => "left in place: interpolated at chosen places",
            Self::Pinned(Pin::SampleShading) => "left in place: turns on sample shading",
            Self::Pinned(Pin::Mixed) => "left in place: its slot mixes kinds of varying",
            Self::Pinned(Pin::StorageOnly) => "left in place: no arithmetic on its type",
            Self::Pinned(Pin::Extension) => "left in place: an extension that is not modelled",
            Self::Pinned(Pin::Disputed) => {
                "left in place: fragment shaders interpolate it differently"
            }
            Self::Unread => "removed: never read",
            Self::Unwritten => "removed: never written, so read as 0",
            Self::Constant => "removed: a constant",
            Self::Uniform => "removed: computed from uniforms",
            Self::Duplicate => "removed: the same as another",
            Self::MovedBack => "removed: the code that read it moved back",
            Self::MovedForward => "removed: computed from other varyings",
            Self::Added => "added: the result of code that moved back",
        }
    }
}

fn as_text<S: Serializer>(stage: &Stage, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(stage)
}

fn as_optional_text<S: Serializer>(
    slot: &Option<SlotComponents>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match slot {
        Some(slot) => serializer.collect_str(slot),
        None => serializer.serialize_none(),
    }
}
