//! Where Turnip keeps descriptors (`tu_descriptor_set.cc`), and how the code names them.
//!
//! The hardware has five *bases*, each the address of an array of 64-byte descriptors. An
//! instruction names a base and an index, and the hardware reads the descriptor itself. Set n is at
//! base n. Dynamic buffers have no room in their sets: the driver adds their offsets as it binds
//! them, and writes the descriptors at the last base.

use std::fmt;

use ir_backend::DescriptorTable;
use ir_backend::resources::{Footprint, PlacedBinding};
use ir_builder::PassError;
use ir_core::{DescriptorType, ResourceBinding, ResourceLayout, Shader, Value};
use serde::{Deserialize, Serialize};

use crate::StorageDescriptors;
use crate::intrinsics::BindlessResourceIr3;

/// The size of every descriptor.
pub const DESCRIPTOR_BYTES: u32 = 64;
/// The base of the dynamic buffers. A pipeline that has none may use it for a fifth set.
pub const DYNAMIC_BASE: u32 = 4;
/// The entry of a stage's table of uniform buffers that holds the shader's own constant data.
pub const CONSTANT_DATA_BUFFER: u32 = 1;

/// A descriptor that is known when compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Handle {
    /// The base that the index counts from. Without one, it is an index of the stage's own table.
    pub base: Option<u32>,
    /// The index.
    pub index: u32,
}

impl Handle {
    /// What the operand `handle` of an intrinsic names, if that is constant.
    pub fn of(shader: &Shader, handle: Value) -> Option<Self> {
        let bindless = shader.intrinsic::<BindlessResourceIr3>(handle);
        Some(Self {
            base: bindless.map(|bindless| bindless.base),
            index: shader.const_u32(bindless.map_or(handle, |bindless| bindless.index))?,
        })
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.base {
            Some(base) => write!(f, "descriptor {} of base {base}", self.index),
            None => write!(f, "table entry {}", self.index),
        }
    }
}

/// A binding whose descriptors are not in its set's memory, but in a table that the driver writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TableBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// The index of its first element.
    pub first: u32,
    /// The entries from one element to the next.
    pub stride: u32,
    /// How many elements it has.
    pub count: u32,
}

impl TableBinding {
    pub(crate) fn new(declared: &ResourceBinding, first: u32, stride: u32) -> Self {
        Self {
            set: declared.set,
            binding: declared.binding,
            first,
            stride,
            count: declared.count,
        }
    }

    /// Whether it is the place of `declared`.
    pub(crate) fn holds(&self, declared: &ResourceBinding) -> bool {
        (self.set, self.binding) == declared.number()
    }

    /// The index after its last element.
    pub(crate) fn end(&self) -> u32 {
        self.first
            .saturating_add(self.stride.saturating_mul(self.count))
    }

    /// The element whose first descriptor is at `index`.
    pub fn element_at(&self, index: u32) -> Option<u32> {
        let inside = index.checked_sub(self.first)?;
        (index < self.end() && inside.is_multiple_of(self.stride)).then(|| inside / self.stride)
    }
}

/// Whether each element of `binding` has an image, and then a sampler. The layout does not say which
/// types a mutable descriptor can take, so it has room for both.
pub(crate) fn has_sampler_second(binding: &ResourceBinding) -> bool {
    matches!(
        binding.ty,
        DescriptorType::CombinedImageSampler | DescriptorType::Mutable
    )
}

/// The descriptors in one element of `binding`.
fn descriptors_in(binding: &ResourceBinding, storage: StorageDescriptors) -> u32 {
    match binding.ty {
        _ if has_sampler_second(binding) => 2,
        DescriptorType::StorageBuffer => storage.count(),
        _ => 1,
    }
}

/// Lays out the sets. Immutable samplers take the same room as others: the driver writes them.
pub(crate) fn place(
    resources: &ResourceLayout,
    storage: StorageDescriptors,
) -> Result<DescriptorTable, PassError> {
    let has_dynamic = resources.bindings().iter().any(|binding| binding.dynamic);
    let bases = if has_dynamic {
        DYNAMIC_BASE
    } else {
        DYNAMIC_BASE + 1
    };
    DescriptorTable::pack(resources, bases, |binding| {
        let stride = match binding.ty {
            _ if binding.dynamic => 0,
            DescriptorType::InlineUniformBlock => 1,
            _ => DESCRIPTOR_BYTES * descriptors_in(binding, storage),
        };
        Footprint::new(stride, DESCRIPTOR_BYTES)
    })
}

/// What lies at [`DYNAMIC_BASE`]: the dynamic buffers, in the order of their offsets.
pub(crate) fn dynamic_buffers(
    table: &DescriptorTable,
    storage: StorageDescriptors,
) -> Vec<TableBinding> {
    let mut placed: Vec<TableBinding> = Vec::new();
    for PlacedBinding { declared, .. } in table.sets().iter().flat_map(|set| &set.bindings) {
        if declared.dynamic {
            let first = placed.last().map_or(0, TableBinding::end);
            placed.push(TableBinding::new(
                declared,
                first,
                descriptors_in(declared, storage),
            ));
        }
    }
    placed
}
