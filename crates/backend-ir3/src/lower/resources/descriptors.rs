//! Gives each image, sampler and buffer its handle, as Turnip does (`tu_lower_io` in `tu_shader.cc`).
//!
//! The hardware reads a descriptor itself, and checks the access against its size. So a handle is all
//! that the code needs, also for robust access and null descriptors:
//!
//! ```text
//! vulkan_resource_index %i, set=1, binding=2    =>    bindless_resource_ir3 offset / 64 + %i, base=1
//! ```
//!
//! Two kinds of binding have no descriptor in memory. An inline block is read from the constant
//! file. An input attachment is in the stage's own table of textures, because the driver learns
//! only at the end of a render pass whether the attachment lies in tile memory.

use ir_backend::StageFacts;
use ir_backend::resources::{DescriptorRef, PlacedBinding};
use ir_builder::{Builder, PassError, Progress, Rewrite, try_rewrite_each};
use ir_core::intrinsics::{DescriptorPart, LoadDescriptor, LoadUbo, StoreSsbo};
use ir_core::{Attr, DescriptorType, Shader, Type, Value};

use super::image_offsets::first_image_index;
use crate::intrinsics::{BindlessResourceIr3, LoadImageStrideIr3, LoadInlineBlockIr3, StrideDim};
use crate::layout::descriptors::{dynamic_buffers, has_sampler_second};
use crate::layout::{DESCRIPTOR_BYTES, DYNAMIC_BASE, ImageBinding, TableBinding};
use crate::{Key, descriptor_field};

/// An attachment has two entries in the table of textures. The second is read as unsigned integers.
const ATTACHMENT_ENTRIES: u32 = 2;
/// The entries of that table that an instruction can name.
const TABLE_ENTRIES: u32 = 128;

/// What a stage's descriptors need besides the sets.
#[derive(Debug, Default)]
pub struct Bound {
    /// The blocks that `load_inline_block_ir3` counts.
    pub(crate) inline_blocks: Vec<PlacedBinding>,
    pub(crate) input_attachments: Vec<TableBinding>,
    /// The images that `load_image_stride_ir3` counts.
    pub(crate) images: Vec<ImageBinding>,
}

#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_descriptors(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &Key,
    bound: &mut Bound,
) -> Result<Progress, PassError> {
    let dynamic = dynamic_buffers(&facts.descriptors, key.storage_descriptors);
    try_rewrite_each(shader, |b, inst| {
        let Some(descriptor) = DescriptorRef::of(b, facts, inst) else {
            return Ok(Rewrite::Keep);
        };
        if let Some(load) = b.intrinsic(inst) {
            return bound.answer(b, descriptor, load).map(Rewrite::Value);
        }
        if let Some(LoadUbo { offset, .. }) = b.intrinsic(inst)
            && descriptor.binding.is_inline()
        {
            let block = bound.inline_block(descriptor.binding);
            return Ok(Rewrite::Value(
                b.emit(b.ty(inst), LoadInlineBlockIr3 { offset, block }),
            ));
        }
        let handle = match dynamic
            .iter()
            .find(|placed| placed.holds(&descriptor.binding.declared))
        {
            Some(placed) => bindless(b, descriptor, DYNAMIC_BASE, placed.first, placed.stride),
            None => in_set(b, descriptor, 0),
        };
        // A store has its value first.
        let position = usize::from(b.is::<StoreSsbo>(inst));
        b.set_src(inst, position, handle);
        Ok(Rewrite::Changed)
    })
}

fn element_index(b: &mut Builder<'_>, descriptor: DescriptorRef, first: u32, stride: u32) -> Value {
    let element = b.bitcast(descriptor.element, Type::U32);
    let skipped = b.imul_imm(element, stride);
    b.iadd_imm(skipped, first)
}

fn bindless(
    b: &mut Builder<'_>,
    descriptor: DescriptorRef,
    base: u32,
    first: u32,
    stride: u32,
) -> Value {
    let index = element_index(b, descriptor, first, stride);
    let non_uniform = descriptor.non_uniform;
    b.emit(
        Type::U32,
        BindlessResourceIr3 {
            index,
            base,
            non_uniform,
        },
    )
}

/// The handle of what lies `skipped` descriptors into an element in its set's memory.
fn in_set(b: &mut Builder<'_>, descriptor: DescriptorRef, skipped: u32) -> Value {
    let PlacedBinding {
        slot,
        offset,
        stride,
        ..
    } = descriptor.binding;
    bindless(
        b,
        descriptor,
        slot,
        offset / DESCRIPTOR_BYTES + skipped,
        stride / DESCRIPTOR_BYTES,
    )
}

impl Bound {
    fn answer(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: DescriptorRef,
        load: LoadDescriptor,
    ) -> Result<Value, PassError> {
        let declared = descriptor.binding.declared;
        let dim = match load.field {
            descriptor_field::PIXEL_STRIDE => StrideDim::Pixel,
            descriptor_field::Y_STRIDE => StrideDim::Y,
            descriptor_field::Z_STRIDE => StrideDim::Z,
            field if declared.ty == DescriptorType::InputAttachment => {
                let is_unsigned = field == descriptor_field::UNSIGNED_ATTACHMENT_HANDLE;
                let first = self.attachment(b, descriptor.binding, is_unsigned)?;
                return Ok(element_index(b, descriptor, first, ATTACHMENT_ENTRIES));
            }
            _ => {
                let is_second =
                    load.part == DescriptorPart::Sampler && has_sampler_second(&declared);
                return Ok(in_set(b, descriptor, is_second.into()));
            }
        };
        let first = first_image_index(&mut self.images, declared.number(), declared.count)?;
        let image = element_index(b, descriptor, first, 1);
        Ok(b.emit(Type::U32, LoadImageStrideIr3 { image, dim }))
    }

    /// The position of `block` among those that are read, which it joins on first use.
    fn inline_block(&mut self, block: PlacedBinding) -> u32 {
        let known = self.inline_blocks.iter().position(|&other| other == block);
        let position = known.unwrap_or_else(|| {
            self.inline_blocks.push(block);
            self.inline_blocks.len() - 1
        });
        position as u32
    }

    /// The first entry of an input attachment, which joins the table on first use. As in Turnip, it
    /// lies at its attachment index, unless another binding is there.
    fn attachment(
        &mut self,
        shader: &Shader,
        binding: PlacedBinding,
        is_unsigned: bool,
    ) -> Result<u32, PassError> {
        let declared = &binding.declared;
        let parity = u32::from(is_unsigned);
        let alike = || {
            self.input_attachments
                .iter()
                .filter(|other| other.first % ATTACHMENT_ENTRIES == parity)
        };
        if let Some(known) = alike().find(|known| known.holds(declared)) {
            return Ok(known.first);
        }
        let index = attachment_index(shader, declared.number()).unwrap_or(0);
        let first = index.saturating_mul(ATTACHMENT_ENTRIES) | parity;
        let mut placed = TableBinding::new(declared, first, ATTACHMENT_ENTRIES);
        if alike().any(|other| other.first < placed.end() && placed.first < other.end()) {
            placed.first = alike().map(TableBinding::end).max().expect("one overlaps");
        }
        let attachments = placed.end() / ATTACHMENT_ENTRIES;
        PassError::check_limit(
            "input attachments",
            attachments,
            TABLE_ENTRIES / ATTACHMENT_ENTRIES,
        )?;
        self.input_attachments.push(placed);
        Ok(placed.first)
    }
}

/// The attachment index that the shader declares for a binding.
fn attachment_index(shader: &Shader, (set, binding): (u32, u32)) -> Option<u32> {
    shader
        .variables()
        .map(|variable| shader[variable].attrs)
        .filter(|attrs| {
            attrs.get(Attr::Set).unwrap_or(0) == set && attrs.get(Attr::Binding) == Some(binding)
        })
        .find_map(|attrs| attrs.get(Attr::InputAttachment))
}
