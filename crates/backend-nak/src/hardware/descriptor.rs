//! What NVK's descriptors hold (`nvk_descriptor_types.h`).

/// An image, a sampler, both, or a texel buffer: one dword of indices into the device's tables.
pub(crate) const HANDLE_BYTES: u32 = 4;
/// The bits of that which hold the image's index. The sampler's is above them.
pub(crate) const IMAGE_INDEX_BITS: u32 = 20;
pub(crate) const IMAGE_INDEX_MASK: u32 = (1 << IMAGE_INDEX_BITS) - 1;

/// A storage buffer has its address, its size and 0. A uniform buffer has a [`ConstantHandle`] and
/// padding.
pub(crate) const BUFFER_BYTES: u32 = 16;
/// Where a storage buffer has its size.
pub(crate) const BUFFER_SIZE: u32 = 8;

/// A constant buffer, and so an inline block, starts at a multiple of this (`nvk_physical_device.h`).
pub(crate) const CONSTANT_ALIGN: u32 = 64;

/// Hopper, which has another form of [`ConstantHandle`].
const WIDE_ADDRESS_SM: u32 = 90;

/// The 64 bits that `ldcx_nv` knows a constant buffer by: its address, and above that its size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConstantHandle {
    /// The low bits of the address that are left out.
    pub(crate) address_shift: u32,
    /// The bits that the rest of the address takes.
    pub(crate) address_bits: u32,
}

impl ConstantHandle {
    /// The low bits of the size that are left out.
    pub(crate) const SIZE_SHIFT: u32 = 4;

    pub(crate) fn of(sm: u32) -> Self {
        if sm >= WIDE_ADDRESS_SM {
            Self {
                address_shift: 6,
                address_bits: 51,
            }
        } else {
            Self {
                address_shift: 4,
                address_bits: 45,
            }
        }
    }
}
