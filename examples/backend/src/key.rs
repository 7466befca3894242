//! The pipeline state that Toy's code depends on.

use ir_backend::PipelineKey;
use serde::{Deserialize, Serialize};

/// What the driver says about a pipeline. Stages that are compiled apart need the same key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Key {
    /// The slots after the position that the driver keeps for itself in each vertex's record.
    pub reserved_slots: u32,
}

impl PipelineKey for Key {}
