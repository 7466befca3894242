//! The uniforms that arrive in registers.

use ir_core::ImageType;
use serde::Serialize;

use crate::hardware::REGISTER_BYTES;
use crate::intrinsics::ImageParam;

/// What `load_push_data_intel` reads. The driver fills the first range with push constants, its
/// own values and image parameters; the other ranges are parts of uniform buffers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PushLayout {
    /// The bytes of push constants, which come first.
    pub constant_bytes: u32,
    /// Where the view index, the three workgroup counts and the draw index are, if any is read.
    pub driver_values: Option<u32>,
    /// Where the first image's parameters are.
    pub image_params: u32,
    /// The images that have parameters, in order.
    pub images: Vec<ImageBinding>,
    /// The other ranges.
    pub ubos: Vec<UboRange>,
}

impl PushLayout {
    // The byte offsets of the driver's values.
    pub(crate) const VIEW_INDEX: u32 = 0;
    pub(crate) const NUM_WORKGROUPS: u32 = 4;
    pub(crate) const DRAW_INDEX: u32 = 16;

    /// The registers that all ranges take.
    pub fn registers(&self) -> u32 {
        let first_range_bytes = self.image_params + ImageParam::BYTES * self.images.len() as u32;
        let ubo_registers: u32 = self.ubos.iter().map(|range| range.registers).sum();
        first_range_bytes.div_ceil(REGISTER_BYTES) + ubo_registers
    }
}

/// A storage image whose parameters are pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ImageBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// The element of the binding's array.
    pub element: u32,
    /// What kind of image it is.
    #[serde(skip)]
    pub(crate) ty: ImageType,
}

/// A part of a uniform buffer that is pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UboRange {
    /// The buffer's index in the layout's table.
    pub buffer: u32,
    /// The first byte of the buffer that is pushed.
    pub offset: u32,
    /// How many registers it fills.
    pub registers: u32,
    /// Where in the pushed data it is.
    pub pushed_at: u32,
}
