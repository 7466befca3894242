//! Where Toy has each input and output, and what the driver must program.

use std::fmt;

use ir_backend::ir_core::Location;
use ir_backend::{BufferTable, DescriptorTable, IoTable, LayoutText, PipelineLayout, hex, slot};
use serde::{Deserialize, Serialize};

pub(crate) const WORDS_IN_A_SLOT: u32 = 4;
/// The most slots in a vertex's record.
pub(crate) const RECORD_SLOTS: u32 = 32;
/// Where the rasteriser looks for the position in a record.
pub(crate) const POSITION_SLOT: u32 = 0;

/// All that a driver must program for a pipeline. A driver can keep it in its pipeline cache.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Where each input and output is.
    pub io: IoTable,
    /// The buffers that the code uses.
    pub buffers: BufferTable,
    /// Where each descriptor lies.
    pub descriptors: DescriptorTable,
    /// The slot of a record that holds the varying at location 0.
    pub first_varying_slot: u32,
    /// How many slots to allocate for each vertex's record.
    pub record_slots: u32,
    /// A bit for each colour that the fragment shader writes.
    pub color_mask: u32,
}

impl Layout {
    /// The slot that holds a location: among the attributes, in the record, or among the colours.
    /// Toy has no built-in input or output but the position.
    pub(crate) fn slot_of(&self, location: Location) -> Option<u32> {
        match location {
            Location::Attribute(number) | Location::Color(number) => Some(number.into()),
            Location::Generic(number) => Some(self.first_varying_slot + u32::from(number)),
            slot::POSITION => Some(POSITION_SLOT),
            _ => None,
        }
    }
}

impl PipelineLayout for Layout {
    fn io(&self) -> &IoTable {
        &self.io
    }

    fn buffers(&self) -> &BufferTable {
        &self.buffers
    }

    fn descriptors(&self) -> &DescriptorTable {
        &self.descriptors
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |text| {
            text.heading("registers");
            text.line("record slots", self.record_slots);
            text.line("colour mask", hex(self.color_mask));
        })
    }
}
