//! The parts that every backend's layout has.

pub(crate) mod address;
pub(crate) mod buffers;
pub(crate) mod grid;
pub(crate) mod io_table;
pub(crate) mod stage;
pub(crate) mod survey;
pub(crate) mod text;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{BufferTable, DescriptorTable, IoTable};

/// All that a driver must program for a pipeline. It displays as text for people, whose wording
/// may change.
pub trait PipelineLayout:
    Clone + Display + PartialEq + Serialize + DeserializeOwned + Send + Sync
{
    /// Where each input and output is.
    fn io(&self) -> &IoTable;

    /// The buffer bindings that the code uses.
    fn buffers(&self) -> &BufferTable;

    /// Where each descriptor lies.
    fn descriptors(&self) -> &DescriptorTable;

    /// The layout as a JSON object. A later version may add fields, and values to its enums.
    #[cfg(feature = "json")]
    fn to_json(&self) -> String {
        crate::serialize::to_json(self)
    }

    /// Reads what [`PipelineLayout::to_json`] of the same version wrote, as a pipeline cache does.
    #[cfg(feature = "json")]
    fn from_json(text: &str) -> Result<Self, serde_json::Error> {
        serde_json::from_str(text)
    }
}
