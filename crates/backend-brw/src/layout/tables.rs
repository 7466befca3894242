//! A stage's binding table and sampler table.

use std::fmt;

use ir_backend::DescriptorTable;
use serde::{Deserialize, Serialize};

/// The tables that the driver fills for a stage when it draws. What is not in them is reached by
/// its offset in a bindless heap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BindingTables {
    /// The binding table.
    pub surfaces: Vec<TableEntry>,
    /// The sampler table.
    pub samplers: Vec<TableEntry>,
    /// Where each sampler state lies in the bindless sampler heap. It is empty if the code reads
    /// none from there.
    pub sampler_heap: DescriptorTable,
}

/// What one entry of a table points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TableEntry {
    /// The render target of this number, or a null surface if there is none.
    RenderTarget(u32),
    /// A descriptor. A dynamic buffer's entry has its offset applied.
    Descriptor {
        /// The descriptor set.
        set: u32,
        /// The binding.
        binding: u32,
        /// The element of the binding's array.
        element: u32,
    },
}

impl fmt::Display for TableEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RenderTarget(target) => write!(f, "render target {target}"),
            Self::Descriptor {
                set,
                binding,
                element,
            } => write!(f, "binding {set}.{binding}[{element}]"),
        }
    }
}
