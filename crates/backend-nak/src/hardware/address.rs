//! The space of attribute addresses, in bytes.
//!
//! Each built-in and each location has one address, which is the same in every stage. The numbers
//! are `nak_attr` and `nak_fs_out` in `nak_private.h`.

use ir_backend::{Distances, slot};
use ir_builder::PassError;
use ir_core::{IoFlags, IoSemantics, Location};

use super::{DWORD_BYTES, SLOT_BYTES};

// A patch has a space of its own.
pub(crate) const TESS_OUTER: u32 = 0x000;
pub(crate) const TESS_INNER: u32 = 0x010;
pub(crate) const PATCH: u32 = 0x020;

// The space of a vertex, or of a mesh's primitive.
pub(crate) const SHADING_RATE: u32 = 0x05c;
pub(crate) const PRIMITIVE_ID: u32 = 0x060;
pub(crate) const LAYER: u32 = 0x064;
pub(crate) const VIEWPORT: u32 = 0x068;
pub(crate) const POINT_SIZE: u32 = 0x06c;
pub(crate) const POSITION: u32 = 0x070;
/// A fragment shader finds `1 / w` here.
pub(crate) const POSITION_W: u32 = 0x07c;
/// Vertex attributes and varyings, by location.
pub(crate) const GENERIC: u32 = 0x080;
pub(crate) const GENERIC_END: u32 = 0x280;
/// The clip distances, and straight after them the cull distances.
pub(crate) const DISTANCES: u32 = 0x2c0;
pub(crate) const POINT_COORD: u32 = 0x2e0;
pub(crate) const TESS_COORD: u32 = 0x2f0;
pub(crate) const INSTANCE_ID: u32 = 0x2f8;
pub(crate) const VERTEX_ID: u32 = 0x2fc;
/// A bit for each viewport that a mesh's primitive is drawn to.
pub(crate) const VIEWPORT_MASK: u32 = 0x3a0;
/// The barycentric weights, three of each kind.
pub(crate) const LINEAR_WEIGHTS: u32 = 0x3a8;
pub(crate) const PERSPECTIVE_WEIGHTS: u32 = 0x3b4;
pub(crate) const WEIGHTS_END: u32 = 0x3c0;
pub(crate) const FRONT_FACE: u32 = 0x3fc;

// A fragment's outputs are a space of their own, which starts with the colours.
pub(crate) const SAMPLE_MASK_OUT: u32 = 0x80;
pub(crate) const DEPTH_OUT: u32 = 0x84;

/// The first shader model in which the shading rate has an address of its own.
pub(crate) const OWN_SHADING_RATE_SM: u32 = 86;

/// The address of the shading rate. Earlier shader models put it in the viewport's place.
pub(crate) fn shading_rate(sm: u32) -> u32 {
    if sm >= OWN_SHADING_RATE_SM {
        SHADING_RATE
    } else {
        VIEWPORT
    }
}

/// The addresses of a stage's inputs, or of its outputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Addresses {
    pub(crate) sm: u32,
    /// How many clip distances come before the cull distances.
    clip_count: u32,
}

impl Addresses {
    pub(crate) fn new(sm: u32, distances: Distances) -> Self {
        Self {
            sm,
            clip_count: distances.clip,
        }
    }

    /// The address of the first component of `io`.
    pub(crate) fn of(self, io: IoSemantics) -> Result<u32, PassError> {
        let nth_slot = |first: u32, number: u16| first + SLOT_BYTES * u32::from(number);
        let slot_address = match io.location {
            Location::Generic(number) | Location::Attribute(number) => nth_slot(GENERIC, number),
            Location::Patch(number) => nth_slot(PATCH, number),
            Location::Clip(number) | Location::ClipCull(number) => nth_slot(DISTANCES, number),
            Location::Cull(number) => nth_slot(DISTANCES + DWORD_BYTES * self.clip_count, number),
            // The second source of blending takes the place of the next colour.
            Location::Color(number) if io.flags.contains(IoFlags::DUAL_SOURCE) => {
                nth_slot(SLOT_BYTES, number)
            }
            Location::Color(number) => nth_slot(0, number),
            slot::TESS_OUTER => TESS_OUTER,
            slot::TESS_INNER => TESS_INNER,
            slot::SHADING_RATE => shading_rate(self.sm),
            slot::PRIMITIVE_ID => PRIMITIVE_ID,
            slot::LAYER => LAYER,
            slot::VIEWPORT => VIEWPORT,
            slot::POINT_SIZE => POINT_SIZE,
            slot::POSITION => POSITION,
            // A primitive is culled by an empty mask.
            slot::CULL_PRIMITIVE => VIEWPORT_MASK,
            slot::SAMPLE_MASK => SAMPLE_MASK_OUT,
            slot::DEPTH => DEPTH_OUT,
            other => {
                return Err(PassError::unsupported(
                    format!("the built-in `{other}`"),
                    "NVIDIA GPUs have no place for it",
                ));
            }
        };
        Ok(slot_address + DWORD_BYTES * u32::from(io.component))
    }
}
