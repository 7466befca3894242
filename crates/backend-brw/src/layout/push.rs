//! The uniforms that arrive in registers.

use std::fmt;

use ir_backend::serialize::as_text;
use serde::{Deserialize, Serialize};

use crate::hardware::REGISTER_BYTES;
use crate::intrinsics::{DriverField, ImageParam};

/// What `load_push_data_intel` reads. The driver fills the first range with push constants, its
/// own values and image parameters; the other ranges are parts of uniform buffers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PushLayout {
    /// The bytes of push constants, which come first.
    pub constant_bytes: u32,
    /// Where the first of `values` is, if there are any.
    pub driver_values: Option<u32>,
    /// The driver's values, a dword each.
    pub values: Vec<DriverValue>,
    /// Where the first image's parameters are.
    pub image_params: u32,
    /// The images that have parameters, in order.
    pub images: Vec<ImageBinding>,
    /// The other ranges.
    pub ubos: Vec<UboRange>,
    /// How a compute, task or mesh shader gets the first range. Nothing is pushed to those.
    pub inline: Option<InlineData>,
}

impl PushLayout {
    /// The bytes of the first range.
    pub fn first_range_bytes(&self) -> u32 {
        self.image_params + ImageParam::BYTES * self.images.len() as u32
    }

    /// The registers that all ranges take.
    pub fn registers(&self) -> u32 {
        let ubo_registers: u32 = self.ubos.iter().map(|range| range.registers).sum();
        self.first_range_bytes().div_ceil(REGISTER_BYTES) + ubo_registers
    }
}

/// One dword that the driver pushes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DriverValue {
    /// Which series.
    #[serde(with = "as_text")]
    pub field: DriverField,
    /// Which of the series.
    pub index: u32,
}

impl fmt::Display for DriverValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.field, self.index)
    }
}

/// What `load_inline_data_intel` reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InlineData {
    /// Whether it starts with the address of the first range in memory. That is a multiple of 64,
    /// and the range must not cross a multiple of 4 GiB.
    pub has_address: bool,
    /// The dwords of the first range that follow, by number.
    pub dwords: Vec<u32>,
}

impl InlineData {
    /// The dwords that the address takes.
    pub fn address_dwords(&self) -> u32 {
        if self.has_address { 2 } else { 0 }
    }
}

/// A storage image whose parameters are pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImageBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// The element of the binding's array.
    pub element: u32,
}

/// The memory that a range is pushed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PushSource {
    /// The uniform buffer at this index of the binding table. For a null one the driver pushes zeros.
    Surface(u32),
    /// The part of the surface heap that the set in this slot has, with its inline blocks.
    Set(u32),
}

/// A part of a uniform buffer that is pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UboRange {
    /// Which buffer.
    pub source: PushSource,
    /// The first byte of the buffer that is pushed.
    pub offset: u32,
    /// How many registers it fills.
    pub registers: u32,
    /// Where in the pushed data it is.
    pub pushed_at: u32,
}
