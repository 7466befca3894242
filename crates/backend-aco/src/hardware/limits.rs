//! The hardware's limits. Those that Vulkan names are as in Mesa's `radv_physical_device.c`.

use ir_backend::Limits;
use ir_builder::PassError;

use super::SLOT_BYTES;
use crate::Key;

pub(crate) const LIMITS: Limits = {
    let mut limits = Limits::COMMON;
    limits.geometry_input_components = 64;
    limits.shared_bytes = LDS_BYTES;
    // A thread exports one vertex and one primitive.
    limits.geometry_vertices = THREADS;
    limits.mesh_invocations = THREADS;
    limits.mesh_vertices = THREADS;
    limits.mesh_primitives = THREADS;
    limits
};

/// The export targets for varyings, and the inputs of a fragment shader.
pub(crate) const PARAMETERS: u32 = 32;
/// The threads of a workgroup that works on vertices.
pub(crate) const THREADS: u32 = 256;
/// The most patches that this backend puts in a workgroup.
pub(crate) const PATCHES: u32 = 64;
/// What a workgroup may take of the ring between the tessellation stages.
pub(crate) const RING_BYTES: u32 = 32 << 10;
/// A workgroup that takes no more than this leaves room for another on its compute unit.
pub(crate) const PREFERRED_LDS_BYTES: u32 = LDS_BYTES / 2;
const LDS_BYTES: u32 = 64 << 10;
/// LDS is allocated in multiples of this.
const LDS_STEP: u32 = 1 << 10;

/// `maxVertexInputBindings`.
const VERTEX_BUFFERS: u32 = 32;
/// `maxVertexInputBindingStride`.
const VERTEX_STRIDE: u32 = 2048;
/// An offset in a buffer has 32 bits, and the attribute's own bytes must fit after it.
const ATTRIBUTE_OFFSET: u32 = u32::MAX - SLOT_BYTES;
/// `AC_MULTIVIEW_MAX_VIEWS`.
const VIEWS: u32 = 8;
/// The LDS that a mesh shader can address (`ac_nir_lower_ngg_mesh.c`).
pub(crate) const MESH_LDS_BYTES: u32 = 32 << 10;
/// A workgroup's part of the mesh scratch ring: `AC_MESH_SCRATCH_ENTRY_BYTES`.
pub(crate) const MESH_SCRATCH_BYTES: u32 = 160 << 10;
/// The only size of wave that a legacy geometry shader has.
pub(crate) const LEGACY_GEOMETRY_LANES: u32 = 64;

/// Fails, naming the limit, if the key asks for more than there is.
pub(crate) fn check_key(key: &Key) -> Result<(), PassError> {
    match key.patches {
        Some(0) => {
            return Err(PassError::unsupported(
                "an empty workgroup",
                "raise `patches`",
            ));
        }
        Some(patches) => PassError::check_limit("patches in a workgroup", patches, PATCHES)?,
        None => {}
    }
    let views = u32::BITS - key.view_mask.leading_zeros();
    PassError::check_limit("views", views, VIEWS)?;
    for attribute in key.attributes.values() {
        let buffers = u64::from(attribute.binding) + 1;
        PassError::check_limit("vertex buffers", buffers, VERTEX_BUFFERS)?;
        PassError::check_limit(
            "bytes before a vertex attribute",
            attribute.offset,
            ATTRIBUTE_OFFSET,
        )?;
    }
    for stride in key.bindings.values().filter_map(|binding| binding.stride) {
        PassError::check_limit("bytes of vertex stride", stride, VERTEX_STRIDE)?;
    }
    Ok(())
}

/// The LDS that a workgroup gets if it needs `bytes`.
pub(crate) fn allocate_lds(bytes: u32) -> Result<u32, PassError> {
    PassError::check_limit("bytes of shared memory (LDS)", bytes, LDS_BYTES)?;
    Ok(bytes.next_multiple_of(LDS_STEP))
}
