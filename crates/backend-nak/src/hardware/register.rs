//! The special registers, which `load_sysval_nv` reads. The numbers are `nak_sv` in `nak_private.h`.

use ir_core::BuiltIn;

/// The invocation's place in its warp.
pub(crate) const LANE: u32 = 0x00;

pub(crate) const PRIMITIVE_TYPE: u32 = 0x10;
/// The byte of [`PRIMITIVE_TYPE`] that counts the vertices of an input patch.
pub(crate) const PATCH_VERTICES_BYTE: u32 = 1;

pub(crate) const INVOCATION_ID: u32 = 0x11;
/// Not 0 in a helper invocation.
pub(crate) const HELPER: u32 = 0x13;

/// The product of two of its bytes is where the primitive's vertices start in the
/// [map area](super::isbe).
pub(crate) const INVOCATION_INFO: u32 = 0x1d;
pub(crate) const MAP_INDEX_BYTE: u32 = 0;
pub(crate) const MAP_STRIDE_BYTE: u32 = 2;

/// An id has a register for each of x, y and z.
pub(crate) const AXES: u32 = 3;
pub(crate) const LOCAL_ID: u32 = 0x21;
pub(crate) const WORKGROUP_ID: u32 = 0x25;

/// The first of the subgroup masks, which follow in the order of [`MASK_ORDER`].
pub(crate) const MASKS: u32 = 0x38;
pub(crate) const MASK_ORDER: [BuiltIn; 5] = [
    BuiltIn::SUBGROUP_EQ_MASK,
    BuiltIn::SUBGROUP_LT_MASK,
    BuiltIn::SUBGROUP_LE_MASK,
    BuiltIn::SUBGROUP_GT_MASK,
    BuiltIn::SUBGROUP_GE_MASK,
];

pub(crate) const CLOCK_LOW: u32 = 0x50;
pub(crate) const CLOCK_HIGH: u32 = 0x51;

/// Two of its bytes are a fragment's width and height in pixels.
pub(crate) const SHADING_RATE: u32 = 0x84;
pub(crate) const FRAGMENT_WIDTH_BYTE: u32 = 1;
pub(crate) const FRAGMENT_HEIGHT_BYTE: u32 = 2;
