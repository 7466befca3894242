//! Descriptors as ANV has them on this generation, where it calls them *direct*.
//!
//! An image or a buffer is described by a *surface state*, and a sampler by a *sampler state*. The
//! driver keeps each kind in a bindless heap, where a set has its states end to end. Code reaches a
//! state in one of three ways:
//!
//! | way | for | the operand |
//! |---|---|---|
//! | a table that the driver fills for each draw | the most used bindings, as far as they fit | an index |
//! | the heap | the others, and all in task and mesh shaders | `resource_intel` of an offset |
//! | the address in the state (Intel's *A64* messages) | a buffer whose index is non-uniform, or a dynamic one that is in no table | an address |
//!
//! A driver that lowers descriptors itself answers the [`field`]s.

mod addressed;
mod lower;
pub(crate) mod surface_state;
mod tables;

use ir_backend::DescriptorTable;
use ir_backend::resources::Footprint;
use ir_builder::PassError;
use ir_core::{DescriptorType, ResourceLayout};

pub(crate) use self::lower::lower;
use crate::hardware::limits;
use crate::layout::{BindingTables, ImageBinding};

/// The bytes of a surface state, which is also its alignment.
pub const SURFACE_STATE_BYTES: u32 = 64;
/// The bytes of a sampler state in the bindless heap, which is also its alignment.
pub const SAMPLER_STATE_BYTES: u32 = 32;

/// What `load_descriptor` asks for. Only [`HANDLE`](field::HANDLE) is asked of a sampler.
pub mod field {
    /// A `u32`: the index in the binding table or the sampler table, or else a `resource_intel`.
    pub const HANDLE: u32 = 0;
    /// A `u32`: how many slices the view of a 3D storage image has.
    pub const VIEW_DEPTH: u32 = 1;
    /// A `u64`: the address of a storage image. This and the next four serve 64-bit atomics.
    pub const ADDRESS: u32 = 2;
    /// A `u32`: 0 if the image is linear. Any other is taken to be Tile4.
    pub const TILE_MODE: u32 = 3;
    /// A `u32`: the bytes from one row to the next.
    pub const ROW_PITCH: u32 = 4;
    /// A `u32`: the rows from one layer or slice to the next.
    pub const LAYER_ROWS: u32 = 5;
    /// A `u32`: the view's first layer or slice.
    pub const FIRST_LAYER: u32 = 6;
    /// A `u32`: the `image` of a `load_image_param_intel`. It is asked only with the key's
    /// `image_params`, which needs the backend's own lowering of descriptors.
    pub const PARAMETERS: u32 = 7;
}

/// What the lowering of descriptors leaves for a stage's layout.
#[derive(Debug, Default)]
pub struct Bound {
    pub(crate) tables: BindingTables,
    pub(crate) images: Vec<ImageBinding>,
}

/// Where each binding lies in its set's part of the bindless surface heap. The sizes are those of
/// `anv_descriptor_set.c`.
pub(crate) fn place_surfaces(resources: &ResourceLayout) -> Result<DescriptorTable, PassError> {
    for binding in resources.bindings() {
        if binding.ty == DescriptorType::InlineUniformBlock {
            let (set, number) = binding.number();
            let what = format_args!("bytes in the inline block at set {set}, binding {number}");
            PassError::check_limit(what, binding.count, limits::INLINE_BLOCK_BYTES)?;
        }
    }
    let table = DescriptorTable::pack(
        resources,
        limits::DESCRIPTOR_SETS,
        |binding| match binding.ty {
            DescriptorType::Sampler => Footprint::new(0, 1),
            DescriptorType::InlineUniformBlock => Footprint::new(1, SURFACE_STATE_BYTES),
            // An address, a size and a dword of padding.
            DescriptorType::AccelerationStructure => Footprint::new(16, 8),
            _ => Footprint::new(SURFACE_STATE_BYTES, SURFACE_STATE_BYTES),
        },
    )?;
    PassError::check_limit(
        "dynamic buffers",
        table.dynamic_count(),
        limits::DYNAMIC_BUFFERS,
    )?;
    Ok(table)
}

/// Where each binding lies in its set's part of the bindless sampler heap. Immutable samplers lie
/// there like any others.
pub fn place_samplers(resources: &ResourceLayout) -> Result<DescriptorTable, PassError> {
    DescriptorTable::pack(resources, limits::DESCRIPTOR_SETS, |binding| match binding
        .ty
        .serves(DescriptorType::Sampler)
    {
        true => Footprint::new(SAMPLER_STATE_BYTES, SAMPLER_STATE_BYTES),
        false => Footprint::new(0, 1),
    })
}
