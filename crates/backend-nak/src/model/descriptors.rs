//! The memory of descriptor sets, as a driver fills it from the published layout.

use ir_backend::resources::PlacedBinding;
use ir_core::intrinsics::BufferKind;
use ir_core::{DescriptorType, Scalar};
use ir_exec::{Binding, Invocation, Memory, Stop, Word};

use super::NakModel;
use crate::hardware::DWORD_BYTES;
use crate::hardware::descriptor::{ConstantHandle, IMAGE_INDEX_BITS, IMAGE_INDEX_MASK};

/// The model's own choice of an index that leads nowhere, for the half of a handle that a descriptor
/// does not define. So code that forgets to mask it off goes wrong.
const NO_INDEX: u32 = u32::MAX >> IMAGE_INDEX_BITS;

pub(super) fn binding_of(placed: PlacedBinding, element: u32) -> Binding {
    Binding {
        set: placed.declared.set,
        binding: placed.declared.binding,
        element,
    }
}

/// The device's tables of images and samplers, which are one here. An entry is made when the code
/// first reads its descriptor.
#[derive(Clone, Debug, Default)]
pub(super) struct DeviceTable(Vec<Binding>);

impl DeviceTable {
    pub(super) fn image(&self, handle: u32) -> Option<Binding> {
        self.0.get((handle & IMAGE_INDEX_MASK) as usize).copied()
    }

    pub(super) fn sampler(&self, handle: u32) -> Option<Binding> {
        self.0.get((handle >> IMAGE_INDEX_BITS) as usize).copied()
    }

    /// What the driver writes for a descriptor of an image or a sampler.
    fn handle(&mut self, ty: DescriptorType, binding: Binding) -> Result<Word, Stop> {
        let known = self.0.iter().position(|&entry| entry == binding);
        let index = known.unwrap_or(self.0.len()) as u32;
        if index >= NO_INDEX {
            return Err(Stop::unsupported(
                "more descriptors are used than there are samplers",
            ));
        }
        if known.is_none() {
            self.0.push(binding);
        }
        let [image, sampler] = match ty {
            DescriptorType::Sampler => [IMAGE_INDEX_MASK, index],
            DescriptorType::CombinedImageSampler | DescriptorType::Mutable => [index, index],
            _ => [index, NO_INDEX],
        };
        Ok((image | sampler << IMAGE_INDEX_BITS).into())
    }
}

impl NakModel {
    /// The scalar at `offset` in the memory of the set in `slot`.
    pub(super) fn read_set(
        &mut self,
        run: &mut dyn Invocation,
        slot: u32,
        offset: u32,
        scalar: Scalar,
    ) -> Result<Word, Stop> {
        let Some(found) = self.layout.descriptors.byte_at(run.stage(), slot, offset) else {
            return Ok(Word::UNDEFINED);
        };
        let binding = binding_of(found.binding, found.element);
        let kind = match found.binding.declared.ty {
            DescriptorType::InlineUniformBlock => {
                return Ok(run.read(Memory::Buffer(binding), found.byte.into(), scalar));
            }
            DescriptorType::UniformBuffer => BufferKind::Uniform,
            DescriptorType::StorageBuffer => BufferKind::Storage,
            // It holds whatever the code takes it for, and only a handle is read as its first dword.
            DescriptorType::Mutable if found.byte != 0 || scalar.bits() == u64::BITS => {
                self.only_buffer_kind(binding)?
            }
            ty => return self.table.handle(ty, binding),
        };
        let dword = found.byte / DWORD_BYTES;
        let low = self.buffer_dword(run, kind, binding, dword);
        if scalar.bits() < u64::BITS {
            return Ok(low);
        }
        let high = self.buffer_dword(run, kind, binding, dword + 1);
        Ok(low.with_field(u32::BITS, u32::BITS, high))
    }

    fn buffer_kinds(&self, binding: Binding) -> impl Iterator<Item = BufferKind> {
        let all = self.layout.buffers.bindings().iter();
        all.filter(move |used| (used.set, used.binding) == (binding.set, binding.binding))
            .map(|used| used.kind)
    }

    fn only_buffer_kind(&self, binding: Binding) -> Result<BufferKind, Stop> {
        match self.buffer_kinds(binding).collect::<Vec<_>>()[..] {
            [kind] => Ok(kind),
            _ => Err(Stop::unsupported(
                "a descriptor is read as both kinds of buffer",
            )),
        }
    }

    /// Whether `offset` is past a uniform buffer's end, but inside the size in its handle, which is
    /// rounded up.
    pub(super) fn is_uniform_padding(
        &self,
        run: &mut dyn Invocation,
        binding: Binding,
        offset: u64,
    ) -> bool {
        let size = u64::from(run.buffer_size(binding));
        (size..size.next_multiple_of(1 << ConstantHandle::SIZE_SHIFT)).contains(&offset)
            && self
                .buffer_kinds(binding)
                .any(|kind| kind == BufferKind::Uniform)
    }

    /// One of the four dwords of a buffer's descriptor.
    pub(super) fn buffer_dword(
        &self,
        run: &mut dyn Invocation,
        kind: BufferKind,
        binding: Binding,
        dword: u32,
    ) -> Word {
        let address = run.address(Memory::Buffer(binding));
        let size = u64::from(run.buffer_size(binding));
        let [first, second] = match kind {
            BufferKind::Uniform => {
                let format = ConstantHandle::of(self.layout.sm);
                let units = if run.is_bounded(binding) {
                    size.div_ceil(1 << ConstantHandle::SIZE_SHIFT)
                } else {
                    u64::MAX
                };
                [
                    address >> format.address_shift | units << format.address_bits,
                    0,
                ]
            }
            _ => [address, size],
        };
        let pair = if dword < 2 { first } else { second };
        Word::new(pair).field(u32::BITS * (dword % 2), u32::BITS)
    }
}
