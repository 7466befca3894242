//! Byte offsets in the ISBE, the buffer between stages.
//!
//! It has an attribute area, for values, and a map area, for bytes that lead to vertices. The
//! offsets are those of `nak_nir_lower_mesh_intrinsics.c`.

/// In the attribute area: the workgroup's number in its grid.
pub(crate) const WORKGROUP_INDEX: u32 = 0;
/// In the attribute area: how many mesh workgroups a task shader launches.
pub(crate) const LAUNCH_TOTAL: u32 = 4;
/// In the attribute area: that grid's size, as a dword for each of x, y and z.
pub(crate) const LAUNCH_SIZE: u32 = 8;

/// In the attribute area: the task payload, after the room for the words above
/// (`nvk_nir_lower_mesh_shader.c`).
pub(crate) const PAYLOAD: u32 = 0x20;
/// Shared memory starts on a line of this many bytes.
pub(crate) const LINE_BYTES: u32 = 128;

/// In the map area: how many primitives a mesh has. It is written as a dword although the indices
/// start at the next byte, as NAK writes it.
pub(crate) const PRIMITIVE_COUNT: u32 = 3;
/// In the map area: a mesh's indices, a byte each.
pub(crate) const INDICES: u32 = 4;
