//! Descriptors, as NVK has them (`nvk_nir_lower_descriptors.c`).
//!
//! A set is memory in which the bindings lie end to end. The code reads a descriptor from a constant
//! bank that the set is bound to, or else through the set's address in the root table. A dynamic
//! buffer's descriptor is in the root table itself.
//!
//! ```text
//! %i = vulkan_resource_index 0, set=0, binding=1         %address: u64 = ldc_nv 1, 16
//! %v = load_ssbo %i, 8                              =>   %at = iadd %address, 8
//!                                                        %v = load_global %at
//! ```
//!
//! A driver with a scheme of its own replaces this step, and must then answer for [`HANDLE`].

mod banks;
mod buffers;
mod read;

use ir_backend::resources::{DescriptorRef, Footprint};
use ir_backend::{DescriptorTable, StageFacts};
use ir_builder::{PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::LoadDescriptor;
use ir_core::{DescriptorType, ResourceBinding, ResourceLayout, Shader, Type};

pub use self::banks::BoundBanks;
pub(crate) use self::banks::constant_data_bank;
use self::buffers::BufferLowering;
use self::read::Reader;
use crate::Key;
use crate::hardware::{descriptor, limits};

/// The only `field` of a `load_descriptor` that this backend asks for: one `u32`, with the index of
/// an image or a texel buffer in its low 20 bits and the index of a sampler above them.
///
/// The part `image` must give the first, and the part `sampler` the second. The part `image` of a
/// combined image and sampler must give both. Any other bits are ignored.
pub const HANDLE: u32 = 0;

/// Lays the sets out as `nvk_descriptor_set_layout.c` does.
pub(crate) fn place(resources: &ResourceLayout) -> Result<DescriptorTable, PassError> {
    let table = DescriptorTable::pack(resources, limits::SETS, footprint)?;
    PassError::check_limit(
        "dynamic buffers",
        table.dynamic_count(),
        limits::DYNAMIC_BUFFERS,
    )?;
    Ok(table)
}

/// An immutable sampler takes room like any other: the driver writes its index as it makes the set.
fn footprint(binding: &ResourceBinding) -> Footprint {
    let bytes = match binding.ty {
        _ if binding.dynamic => 0,
        // NVK has no ray queries, so no code can read one.
        DescriptorType::AccelerationStructure => 0,
        DescriptorType::InlineUniformBlock => return Footprint::new(1, descriptor::CONSTANT_ALIGN),
        DescriptorType::UniformBuffer | DescriptorType::StorageBuffer | DescriptorType::Mutable => {
            descriptor::BUFFER_BYTES
        }
        _ => descriptor::HANDLE_BYTES,
    };
    Footprint::new(bytes, bytes)
}

/// Leaves no set and no binding, and notes in `bound` what the driver must bind to banks.
#[tracing::instrument(name = "lower_descriptors", level = "debug", skip_all)]
pub(crate) fn lower(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &Key,
    bound: &mut BoundBanks,
) -> Result<Progress, PassError> {
    *bound = BoundBanks::choose(shader, facts);
    let reader = Reader::new(facts, bound);
    let mut buffers = BufferLowering::new(reader, key);
    Ok(rewrite_each(shader, |b, inst| {
        let Some(descriptor) = DescriptorRef::of(b, facts, inst) else {
            return Rewrite::Keep;
        };
        if b.is::<LoadDescriptor>(inst) {
            Rewrite::Value(reader.read(b, descriptor, Type::U32, 0))
        } else {
            buffers.lower(b, descriptor)
        }
    }))
}
