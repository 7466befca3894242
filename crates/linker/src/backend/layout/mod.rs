//! The parts that every backend's layout has.

pub(super) mod buffers;
pub(super) mod grid;
pub(super) mod io_table;
pub(super) mod stage;

use std::fmt::Display;

use self::buffers::BufferTable;
use self::io_table::IoTable;

/// All that a driver must program for a pipeline. It displays as text for people, whose wording
/// may change.
pub trait PipelineLayout: Clone + Display + Send + Sync {
    /// Where each input and output is.
    fn io(&self) -> &IoTable;

    /// What the buffer index of a `load_ubo`, a `load_ssbo` and the like stands for.
    fn buffers(&self) -> &BufferTable;

    /// The layout as a JSON object. A later version may add fields, and values to its enums.
    fn to_json(&self) -> String;
}
