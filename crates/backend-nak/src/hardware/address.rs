//! The space of attribute addresses, in bytes.

use ir_builder::PassError;
use ir_core::{BuiltIn, IoFlags, IoSemantics, Location};

pub(crate) const TESS_OUTER: u32 = 0x000;
pub(crate) const TESS_INNER: u32 = 0x010;
pub(crate) const PATCH: u32 = 0x020;
pub(crate) const SHADING_RATE: u32 = 0x05c;
pub(crate) const PRIMITIVE_ID: u32 = 0x060;
pub(crate) const LAYER: u32 = 0x064;
pub(crate) const VIEWPORT: u32 = 0x068;
pub(crate) const POINT_SIZE: u32 = 0x06c;
pub(crate) const POSITION: u32 = 0x070;
pub(crate) const POSITION_W: u32 = 0x07c;
pub(crate) const GENERIC: u32 = 0x080;
pub(crate) const GENERIC_END: u32 = 0x280;
pub(crate) const DISTANCES: u32 = 0x2c0;
pub(crate) const POINT_COORD: u32 = 0x2e0;
pub(crate) const TESS_COORD: u32 = 0x2f0;
pub(crate) const INSTANCE_ID: u32 = 0x2f8;
pub(crate) const VERTEX_ID: u32 = 0x2fc;
pub(crate) const VIEWPORT_MASK: u32 = 0x3a0;
pub(crate) const LINEAR_WEIGHTS: u32 = 0x3a8;
pub(crate) const PERSPECTIVE_WEIGHTS: u32 = 0x3b4;
pub(crate) const FRONT_FACE: u32 = 0x3fc;

/// In a fragment's outputs, which are a space of their own.
pub(crate) const SAMPLE_MASK_OUT: u32 = 0x80;
pub(crate) const DEPTH_OUT: u32 = 0x84;

/// Before this shader model, the shading rate takes the viewport's place.
const OWN_SHADING_RATE_SM: u32 = 86;

pub(crate) fn shading_rate(sm: u32) -> u32 {
    if sm >= OWN_SHADING_RATE_SM {
        SHADING_RATE
    } else {
        VIEWPORT
    }
}

/// The addresses on one side of a stage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Addresses {
    pub(crate) sm: u32,
    /// How many clip distances come before the cull distances.
    pub(crate) clip_count: u32,
}

impl Addresses {
    /// The address of the first component of `io`.
    pub(crate) fn of(self, io: IoSemantics) -> Result<u32, PassError> {
        let slots = 16 * u32::from(io.location.number().unwrap_or(0));
        let first = match io.location {
            Location::Generic(_) | Location::Attribute(_) => GENERIC + slots,
            Location::Patch(_) => PATCH + slots,
            Location::Clip(_) | Location::ClipCull(_) => DISTANCES + slots,
            Location::Cull(_) => DISTANCES + 4 * self.clip_count + slots,
            Location::Color(_) => slots + 16 * u32::from(io.flags.contains(IoFlags::DUAL_SOURCE)),
            Location::BuiltIn(BuiltIn::TESS_LEVEL_OUTER) => TESS_OUTER,
            Location::BuiltIn(BuiltIn::TESS_LEVEL_INNER) => TESS_INNER,
            Location::BuiltIn(BuiltIn::PRIMITIVE_SHADING_RATE) => shading_rate(self.sm),
            Location::BuiltIn(BuiltIn::PRIMITIVE_ID) => PRIMITIVE_ID,
            Location::BuiltIn(BuiltIn::LAYER) => LAYER,
            Location::BuiltIn(BuiltIn::VIEWPORT_INDEX) => VIEWPORT,
            Location::BuiltIn(BuiltIn::POINT_SIZE) => POINT_SIZE,
            Location::BuiltIn(BuiltIn::POSITION) => POSITION,
            Location::BuiltIn(BuiltIn::CULL_PRIMITIVE) => VIEWPORT_MASK,
            Location::BuiltIn(BuiltIn::SAMPLE_MASK) => SAMPLE_MASK_OUT,
            Location::BuiltIn(BuiltIn::FRAG_DEPTH) => DEPTH_OUT,
            other => {
                let construct = format!("the built-in `{other}`");
                return Err(PassError::unsupported(
                    construct,
                    "NVIDIA GPUs have no place for it",
                ));
            }
        };
        Ok(first + 4 * u32::from(io.component))
    }
}
