//! How the operands of texture instructions are packed (`nak_nir_lower_tex.c`).

/// The bits of a layer. A lowest level of detail, or the offset of `txd`, lies above them.
pub(crate) const LAYER_BITS: u32 = 16;
pub(crate) const MAX_LAYER: u32 = (1 << LAYER_BITS) - 1;

/// A packed level of detail counts in this many steps a level, and takes this many bits.
pub(crate) const LEVEL_STEPS: u32 = 256;
pub(crate) const LEVEL_BITS: u32 = 16;

/// The bits of an offset along one axis.
pub(crate) const OFFSET_BITS: u32 = 4;
pub(crate) const GATHER_OFFSET_BITS: u32 = 8;

/// The components of the queries' results that hold the number of levels, and of samples.
pub(crate) const LEVELS_COMPONENT: u32 = 3;
pub(crate) const SAMPLES_COMPONENT: u32 = 2;

/// In `bank_handle`, the bits of the offset. The bank lies above them.
pub(crate) const BANK_OFFSET_BITS: u32 = 16;
/// Blackwell, from which on NAK reads no handle from a bank.
pub(crate) const NO_BANK_HANDLES_SM: u32 = 100;

/// A storage cube is an array of this many layers.
pub(crate) const CUBE_FACES: u32 = 6;
