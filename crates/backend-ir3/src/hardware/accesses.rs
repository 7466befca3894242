//! The sizes and alignments of loads and stores (`ir3_mem_access_size_align` in `ir3_nir.c`).
//!
//! An access has up to four components of 8, 16 or 32 bits, and needs only their alignment.
//! Uniform buffers and the constant file have only dwords, and storage buffers nothing below the
//! unit of their descriptor's format.

use ir_passes::target::{AccessRequest, AccessRule, AccessShape, MemorySpace};

use super::{DWORD_BYTES, VEC4_DWORDS};
use crate::StorageDescriptors;

pub(crate) fn rule(descriptors: StorageDescriptors) -> AccessRule {
    match descriptors {
        StorageDescriptors::Dwords => |request| shape(request, StorageDescriptors::Dwords),
        _ => |request| shape(request, StorageDescriptors::Halves),
    }
}

fn shape(request: AccessRequest, descriptors: StorageDescriptors) -> AccessShape {
    let narrowest = match request.space {
        MemorySpace::Ubo | MemorySpace::PushConstant | MemorySpace::ConstantData => DWORD_BYTES,
        MemorySpace::Ssbo => descriptors.unit_bytes(),
        _ => 1,
    };
    let wanted = (request.bits / u8::BITS).max(narrowest);
    let widest = request
        .align
        .min(DWORD_BYTES)
        .min(1 << request.bytes.ilog2());
    let bytes = wanted.min(widest);
    if bytes >= narrowest {
        let components = (request.bytes / bytes).min(VEC4_DWORDS);
        AccessShape::new(u8::BITS * bytes, components, bytes)
    } else if request.is_store {
        // The lowering of storage buffers makes this of atomics on the dword around it.
        AccessShape::of_bytes(bytes, bytes)
    } else {
        AccessShape::DWORD
    }
}
