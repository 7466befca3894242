//! The sizes and alignments of loads and stores (`nak_mem_access_size_align` in `nak_nir.c`).
//!
//! An access moves 1, 2, 4, 8 or 16 bytes, from an address that is a multiple of that. A constant
//! buffer gives at most 8, and nothing narrower than a dword but a byte at a dynamic offset.

use ir_core::Type;
use ir_passes::target::{AccessRequest, AccessRule, AccessShape, MemorySpace};

use super::DWORD_BYTES;
use crate::Key;

pub(crate) const MAX_BYTES: u32 = 16;
pub(crate) const MAX_CONSTANT_BYTES: u32 = 8;

/// The bits of the `base` that an instruction adds to its address, or to its offset in a constant
/// buffer. The highest is a sign unless the rest is constant (`nir_opt_offsets.c`).
pub(crate) const BASE_BITS: u32 = 24;
pub(crate) const CONSTANT_BASE_BITS: u32 = 16;

/// The bytes that a scalar or a vector takes in memory.
pub(crate) fn bytes_of(ty: Type) -> u32 {
    ty.components() * ty.bits() / u8::BITS
}

/// Whether the code compares each access to a storage buffer with the buffer's size. The hardware
/// knows only addresses, and a null descriptor is a buffer of size 0 (`nvk_shader.c`).
pub(crate) fn checks_storage_buffers(key: &Key) -> bool {
    key.robustness.storage_buffers || key.robustness.null_descriptors
}

pub(crate) fn rule(key: &Key) -> AccessRule {
    if checks_storage_buffers(key) {
        // Bytes that are loaded and not wanted must not put the wanted ones out of bounds.
        |request| shape(request, request.space != MemorySpace::Ssbo)
    } else {
        unchecked
    }
}

/// The rule where no bounds are checked. A load may then take a few more bytes than it needs.
pub(crate) fn unchecked(request: AccessRequest) -> AccessShape {
    shape(request, true)
}

fn shape(request: AccessRequest, may_load_more: bool) -> AccessShape {
    let is_constant = matches!(
        request.space,
        MemorySpace::Ubo | MemorySpace::PushConstant | MemorySpace::ConstantData
    );
    let wanted = if may_load_more && !request.is_store {
        request.bytes.next_power_of_two()
    } else {
        1 << request.bytes.ilog2()
    };
    let most = if is_constant {
        MAX_CONSTANT_BYTES
    } else {
        MAX_BYTES
    };
    let bytes = wanted.min(request.align).min(most);
    if is_constant && bytes < DWORD_BYTES && (request.align > 1 || request.is_offset_constant) {
        return AccessShape::DWORD;
    }
    // A 64-bit value is a pair of registers either way.
    if request.bits == u64::BITS && bytes > DWORD_BYTES {
        return AccessShape::new(u64::BITS, bytes / (2 * DWORD_BYTES), bytes);
    }
    AccessShape::of_bytes(bytes, bytes)
}

/// The rule for the shared memory and the payload of task and mesh shaders, which move a dword at a
/// time (`nak_nir_lower_mesh_intrinsics.c`). A narrower store is for its caller to merge into one.
pub(crate) fn in_isbe(request: AccessRequest) -> AccessShape {
    if !request.is_store {
        return AccessShape::DWORD;
    }
    let bytes = request
        .align
        .min(DWORD_BYTES)
        .min(1 << request.bytes.ilog2());
    AccessShape::of_bytes(bytes, bytes)
}
