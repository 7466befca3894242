//! The hardware's limits.

use ir_backend::Limits;
use ir_builder::PassError;

use crate::Key;

pub(crate) const LIMITS: Limits = {
    let mut most = Limits::COMMON;
    (most.geometry_input_components, most.shared_bytes) = (64, LDS_BYTES);
    (most.geometry_vertices, most.mesh_invocations) = (THREADS, THREADS);
    (most.mesh_vertices, most.mesh_primitives) = (THREADS, THREADS);
    most
};
pub(crate) const PARAMETERS: u32 = 32;

/// The threads of a workgroup that works on vertices.
pub(crate) const THREADS: u32 = 256;
pub(crate) const PATCHES: u32 = 64;
/// What a workgroup may take of the ring between the tessellation stages.
pub(crate) const RING_BYTES: u32 = 32 << 10;
/// With no more than this, two workgroups can run on a compute unit.
pub(crate) const PREFERRED_LDS_BYTES: u32 = LDS_BYTES / 2;
const LDS_BYTES: u32 = 64 << 10;
const LDS_STEP: u32 = 1 << 10;

/// Fails, naming the limit, if the key asks for more than there is.
pub(crate) fn check_key(key: &Key) -> Result<(), PassError> {
    if key.patches == Some(0) {
        return Err(PassError::unsupported(
            "an empty workgroup",
            "raise `patches`",
        ));
    }
    PassError::check_limit("patches in a workgroup", key.patches.unwrap_or(0), PATCHES)?;
    for attribute in key.attributes.values() {
        PassError::check_limit("vertex buffers", u64::from(attribute.binding) + 1, 32u32)?;
        PassError::check_limit("bytes before a vertex attribute", attribute.offset, 2047u32)?;
    }
    key.bindings.values().try_for_each(|binding| {
        PassError::check_limit(
            "bytes of vertex stride",
            binding.stride.unwrap_or(0),
            2048u32,
        )
    })
}

/// The LDS that a workgroup gets if it needs `bytes`.
pub(crate) fn allocate_lds(bytes: u32) -> Result<u32, PassError> {
    PassError::check_limit("bytes of shared memory (LDS)", bytes, LDS_BYTES)?;
    Ok(bytes.next_multiple_of(LDS_STEP))
}
