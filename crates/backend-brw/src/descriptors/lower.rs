//! Puts an index of a table, a bindless handle or an address in place of each set and binding.

use ir_backend::StageFacts;
use ir_backend::resources::{DescriptorRef, PlacedBinding};
use ir_builder::{Builder, PassError, Progress, Rewrite, try_rewrite_each};
use ir_core::intrinsics::{Access, Align, DescriptorPart, LoadDescriptor, LoadUbo, MemoryOp};
use ir_core::{Dim, Flags, Scalar, Shader, Type, Value};

use super::addressed::AddressedBuffer;
use super::surface_state::{self, Bits};
use super::tables::Table;
use super::{Bound, SURFACE_STATE_BYTES, field, place_samplers};
use crate::Key;
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::{
    DriverField, Heap, LoadRelocConstIntel, QuerySurfaceIntel, Relocation, ResourceIntel,
    SamplerMessage,
};
use crate::layout::ImageBinding;
use crate::lower::driver_value;

/// Replaces each `load_descriptor`, and the buffer of each access.
#[tracing::instrument(name = "lower_descriptors", level = "debug", skip_all)]
pub(crate) fn lower(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &Key,
    bound: &mut Bound,
) -> Result<Progress, PassError> {
    let (surfaces, samplers) = Table::choose(shader, facts, key);
    let mut lowering = Lowering {
        facts,
        surfaces,
        samplers,
        bound,
    };
    let progress = try_rewrite_each(shader, |b, inst| {
        let Some(descriptor) = DescriptorRef::of(b, facts, inst) else {
            return Ok(Rewrite::Keep);
        };
        b.use_flags(Flags::NONE);
        match b.intrinsic(inst) {
            Some(load) => lowering.answer(b, descriptor, load).map(Rewrite::Value),
            None => Ok(lowering.lower_access(b, descriptor)),
        }
    })?;
    lowering.bound.tables.surfaces = lowering.surfaces.entries;
    lowering.bound.tables.samplers = lowering.samplers.entries;
    Ok(progress)
}

struct Lowering<'a> {
    facts: &'a StageFacts,
    surfaces: Table,
    samplers: Table,
    bound: &'a mut Bound,
}

impl Lowering<'_> {
    fn answer(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: DescriptorRef,
        load: LoadDescriptor,
    ) -> Result<Value, PassError> {
        Ok(match (load.part, load.field) {
            (DescriptorPart::Sampler, field::HANDLE) => self.sampler(b, descriptor)?,
            (_, field::HANDLE) => self.surface(b, descriptor),
            (_, field::VIEW_DEPTH) => {
                let last_slice = read_bits(b, descriptor, surface_state::VIEW_EXTENT);
                b.iadd_imm(last_slice, 1)
            }
            (_, field::ADDRESS) => {
                let halves = read_state(b, descriptor, surface_state::ADDRESS_DWORD, 2);
                b.bitcast(halves, Type::U64)
            }
            (_, field::TILE_MODE) => read_bits(b, descriptor, surface_state::TILE_MODE),
            (_, field::ROW_PITCH) => {
                let last_byte = read_bits(b, descriptor, surface_state::PITCH);
                b.iadd_imm(last_byte, 1)
            }
            (_, field::LAYER_ROWS) => {
                let fours = read_bits(b, descriptor, surface_state::QPITCH);
                b.ishl_imm(fours, 2)
            }
            (_, field::FIRST_LAYER) => read_bits(b, descriptor, surface_state::MIN_ARRAY_ELEMENT),
            (_, field::PARAMETERS) => {
                let image = ImageBinding {
                    set: load.set,
                    binding: load.binding,
                    element: b
                        .const_u32(load.element)
                        .expect("only known images have parameters"),
                };
                let images = &mut self.bound.images;
                let known = images.iter().position(|&other| other == image);
                let position = known.unwrap_or(images.len());
                if known.is_none() {
                    images.push(image);
                }
                b.imm_u32(position as u32)
            }
            (_, other) => unreachable!("the lowering of images asks for no field {other}"),
        })
    }

    fn surface(&self, b: &mut Builder<'_>, descriptor: DescriptorRef) -> Value {
        if let Some(first) = self.surfaces.first_entry(&descriptor) {
            return b.iadd_imm(descriptor.element, first);
        }
        let offset = heap_offset(
            b,
            DriverField::SurfaceOffset,
            descriptor.binding,
            descriptor.element,
            0,
        );
        b.emit(
            Type::U32,
            ResourceIntel {
                offset,
                heap: Heap::Surface,
            },
        )
    }

    fn sampler(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: DescriptorRef,
    ) -> Result<Value, PassError> {
        if let Some(first) = self.samplers.first_entry(&descriptor) {
            return Ok(b.iadd_imm(descriptor.element, first));
        }
        let heap = &mut self.bound.tables.sampler_heap;
        if heap.sets().is_empty() {
            *heap = place_samplers(&self.facts.resources)?;
        }
        let (set, binding) = descriptor.binding.declared.number();
        let placed = heap
            .binding(self.facts.stage, set, binding)
            .expect("both heaps have every binding");
        let offset = heap_offset(b, DriverField::SamplerOffset, placed, descriptor.element, 0);
        Ok(b.emit(
            Type::U32,
            ResourceIntel {
                offset,
                heap: Heap::Sampler,
            },
        ))
    }

    /// Lowers the current instruction, which is an access to a buffer.
    fn lower_access(&self, b: &mut Builder<'_>, descriptor: DescriptorRef) -> Rewrite {
        let inst = b.current();
        let op: MemoryOp = b.intrinsic_of(inst).expect("it is an access to a buffer");
        if let MemoryOp::LoadUbo(load) = op
            && descriptor.binding.is_inline()
        {
            let start = driver_value(b, DriverField::SurfaceOffset, descriptor.binding.slot);
            let in_set = b.iadd_imm(load.offset, descriptor.binding.offset);
            let offset = b.iadd(start, in_set);
            let align = load.align.offset_by(SURFACE_STATE_BYTES);
            return Rewrite::Value(read_heap(b, b.current_type(), offset, align));
        }

        // A message has one surface for all lanes, and the heap's state lacks any dynamic offset.
        let is_in_table = self.surfaces.first_entry(&descriptor).is_some();
        if descriptor.non_uniform || (descriptor.binding.declared.dynamic && !is_in_table) {
            let buffer = AddressedBuffer::read(b, descriptor);
            return buffer.lower_access(b, op, self.facts.assumed.robustness);
        }

        // The hardware checks the bounds of a surface, so this is always robust.
        let surface = self.surface(b, descriptor);
        let position = match op {
            MemoryOp::GetBufferSize(_) => return Rewrite::Value(buffer_size(b, surface)),
            MemoryOp::StoreSsbo(_) => 1,
            _ => 0,
        };
        b.set_src(inst, position, surface);
        Rewrite::Changed
    }
}

/// Where byte `inside` of an element lies in a heap. `start` says where each set is in that heap.
fn heap_offset(
    b: &mut Builder<'_>,
    start: DriverField,
    binding: PlacedBinding,
    element: Value,
    inside: u32,
) -> Value {
    let set_start = driver_value(b, start, binding.slot);
    let earlier_elements = b.imul_imm(element, binding.stride);
    let in_set = b.iadd_imm(earlier_elements, binding.offset + inside);
    b.iadd(set_start, in_set)
}

/// Reads the surface heap as a uniform buffer.
fn read_heap(b: &mut Builder<'_>, ty: Type, offset: Value, align: Align) -> Value {
    let which = Relocation::HeapView;
    let view = ResourceIntel {
        offset: b.emit(Type::U32, LoadRelocConstIntel { which }),
        heap: Heap::Internal,
    };
    let load = LoadUbo {
        buffer: b.emit(Type::U32, view),
        offset,
        align,
        access: Access::NONE,
    };
    b.emit(ty, load)
}

/// Reads `count` dwords of a descriptor's surface state.
pub(super) fn read_state(
    b: &mut Builder<'_>,
    descriptor: DescriptorRef,
    dword: u32,
    count: u32,
) -> Value {
    let inside = DWORD_BYTES * dword;
    let offset = heap_offset(
        b,
        DriverField::SurfaceOffset,
        descriptor.binding,
        descriptor.element,
        inside,
    );
    let align = Align::bytes(SURFACE_STATE_BYTES).offset_by(inside);
    read_heap(b, Type::vector(Scalar::U32, count), offset, align)
}

fn read_bits(b: &mut Builder<'_>, descriptor: DescriptorRef, bits: Bits) -> Value {
    let dword = read_state(b, descriptor, bits.dword, 1);
    let shifted = b.ushr_imm(dword, bits.first);
    b.iand_imm(shifted, (1 << bits.count) - 1)
}

/// The hardware checks bounds by whole dwords, so the driver rounds a surface's size up. It then adds
/// the padding once more, which shows in the two low bits (Mesa's `brw_nir_lower_texture.c`).
fn buffer_size(b: &mut Builder<'_>, surface: Value) -> Value {
    let query = QuerySurfaceIntel {
        surface,
        message: SamplerMessage::Resinfo,
        dim: Dim::Buffer,
        arrayed: false,
    };
    let answer = b.emit(Type::vector(Scalar::U32, 4), query);
    let padded = b.extract(answer, 0);
    let padding = b.iand_imm(padded, DWORD_BYTES - 1);
    let excess = b.ishl_imm(padding, 1);
    b.isub(padded, excess)
}
