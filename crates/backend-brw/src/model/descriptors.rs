//! The binding tables and the bindless heaps, as a driver fills them from the layout.

use ir_backend::DescriptorTable;
use ir_backend::resources::DescriptorByte;
use ir_core::{Scalar, Stage, Value};
use ir_exec::{Binding, Invocation, Memory, Stop, Word};

use super::{BrwModel, require};
use crate::intrinsics::{Heap, ResourceIntel};
use crate::layout::TableEntry;

/// The model's handle has the heap in its low bits, which the offset of a state leaves free. Its
/// offsets lie past every index of a table.
const HEAP_BITS: u32 = 0b11;
/// The bytes before each set in a heap, so that a wrong offset finds nothing.
const GAP_BYTES: u32 = 0x1040;
/// The offset of the internal surface state that shows the surface heap.
pub(super) const HEAP_VIEW: u32 = 0x540;

fn tag(heap: Heap) -> u32 {
    heap as u32 + 1
}

/// What a `resource_intel` gives.
pub(super) fn handle(run: &dyn Invocation, resource: ResourceIntel) -> Word {
    run.src(resource.offset)[0].map(|offset| offset | u64::from(tag(resource.heap)))
}

/// Whether a message's operand is the view of the surface heap.
pub(super) fn is_heap_view(run: &dyn Invocation, surface: Value) -> bool {
    super::defined(run, surface) == Some(HEAP_VIEW | tag(Heap::Internal))
}

/// Whether a surface operand reaches the heap, and not the binding table.
pub(super) fn is_bindless(operand: u32) -> bool {
    operand >= GAP_BYTES
}

/// The slot and the start of each of a stage's sets in one heap.
fn set_starts(table: &DescriptorTable, stage: Stage) -> impl Iterator<Item = (u32, u32)> {
    table.sets_of(stage).scan(0u32, |end, set| {
        let start = end.saturating_add(GAP_BYTES);
        *end = start.saturating_add(set.bytes.next_multiple_of(64));
        Some((set.slot, start))
    })
}

/// Where the set in `slot` starts in a heap.
pub(super) fn set_start(table: &DescriptorTable, stage: Stage, slot: u32) -> Option<u32> {
    set_starts(table, stage).find_map(|(other, start)| (other == slot).then_some(start))
}

fn byte_of_heap(table: &DescriptorTable, stage: Stage, offset: u32) -> Option<DescriptorByte> {
    let (slot, start) = set_starts(table, stage)
        .take_while(|&(_, start)| start <= offset)
        .last()?;
    table.byte_at(stage, slot, offset - start)
}

fn binding_of(byte: DescriptorByte) -> Binding {
    Binding {
        set: byte.binding.declared.set,
        binding: byte.binding.declared.binding,
        element: byte.element,
    }
}

impl BrwModel {
    /// The descriptor that an operand of a message names, in a table or in `heap`.
    fn resolve(&self, stage: Stage, operand: u32, heap: Heap) -> Result<Binding, Stop> {
        if self.layout.descriptors.sets().is_empty() {
            return Err(Stop::unsupported(
                "the layout does not say where the descriptors are",
            ));
        }
        let tables = &self.stage(stage)?.tables;
        let (table, placed) = match heap {
            Heap::Sampler => (&tables.samplers, &tables.sampler_heap),
            _ => (&tables.surfaces, &self.layout.descriptors),
        };
        let found = if is_bindless(operand) {
            let byte = byte_of_heap(placed, stage, operand & !HEAP_BITS);
            byte.filter(|byte| byte.byte == 0 && operand & HEAP_BITS == tag(heap))
                .map(binding_of)
        } else {
            require(
                !matches!(stage, Stage::Task | Stage::Mesh),
                "a task or a mesh has no tables",
            )?;
            match table.get(operand as usize) {
                Some(&TableEntry::Descriptor {
                    set,
                    binding,
                    element,
                }) => Some(Binding {
                    set,
                    binding,
                    element,
                }),
                _ => None,
            }
        };
        found.ok_or_else(|| Stop::undefined(format!("{operand:#x} names no {heap} state")))
    }

    pub(super) fn surface_at(&self, stage: Stage, operand: u32) -> Result<Binding, Stop> {
        self.resolve(stage, operand, Heap::Surface)
    }

    /// The descriptor that a message names for all its lanes.
    pub(super) fn state(
        &self,
        run: &dyn Invocation,
        operand: Value,
        heap: Heap,
    ) -> Result<Binding, Stop> {
        run.require_uniform(operand)?;
        self.resolve(run.stage(), run.u32(operand)?, heap)
    }

    /// A scalar of the surface heap: part of an inline block, or a dword of a surface state.
    pub(super) fn read_heap(
        &mut self,
        run: &mut dyn Invocation,
        offset: u32,
        scalar: Scalar,
    ) -> Word {
        let Some(byte) = byte_of_heap(&self.layout.descriptors, run.stage(), offset) else {
            return Word::UNDEFINED;
        };
        let binding = binding_of(byte);
        if byte.binding.is_inline() {
            return run.read(Memory::Buffer(binding), byte.byte.into(), scalar);
        }
        if scalar.bits() != u32::BITS || !byte.byte.is_multiple_of(4) {
            return Word::UNDEFINED;
        }
        let dword = byte.byte / 4;
        match self.image_state(run, binding, dword) {
            Some(word) => word,
            None => buffer_state(run, binding, byte.binding.declared.dynamic, dword),
        }
    }
}

/// A dword of a buffer's `RENDER_SURFACE_STATE`, which leaves out any dynamic offset.
fn buffer_state(run: &mut dyn Invocation, buffer: Binding, is_dynamic: bool, dword: u32) -> Word {
    let offset = if is_dynamic {
        run.dynamic_offset(buffer)
    } else {
        0
    };
    let mut address = || run.address(Memory::Buffer(buffer)) - u64::from(offset);
    match dword {
        8 => (address() as u32).into(),
        9 => ((address() >> u32::BITS) as u32).into(),
        11 => run.buffer_size(buffer).into(),
        _ => Word::UNDEFINED,
    }
}
