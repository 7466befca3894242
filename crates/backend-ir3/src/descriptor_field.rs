//! What the lowering of images asks of a descriptor: the values of `load_descriptor`'s `field`.
//!
//! A driver that lowers descriptors itself answers each with a `u32`.

/// The [handle](crate::intrinsics) of the image or the sampler.
pub const HANDLE: u32 = 0;
/// The handle of an input attachment that is read as unsigned integers. If the attachment has depth
/// and stencil, that is the stencil, which needs a descriptor with another format.
pub const UNSIGNED_ATTACHMENT_HANDLE: u32 = 1;
/// The bytes in a storage image's pixel. Only the key's `image_offsets` asks for this and the next two.
pub const PIXEL_STRIDE: u32 = 2;
/// The bytes from one of its rows to the next.
pub const Y_STRIDE: u32 = 3;
/// The bytes from one of its layers or slices to the next.
pub const Z_STRIDE: u32 = 4;
