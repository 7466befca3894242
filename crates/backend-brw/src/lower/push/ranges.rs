//! The parts of uniform buffers and of inline blocks that are pushed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use ir_backend::lowering::bytes_at;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::LoadUbo;
use ir_core::{AluOp, Inst, Op, Shader, Stage, Value};

use super::{driver_value, load_at};
use crate::hardware::limits::{PUSH_RANGES, PUSH_REGISTERS, REGISTERS};
use crate::hardware::{PAIR_SLOTS, REGISTER_BYTES, SLOT_DWORDS};
use crate::intrinsics::{DriverField, Heap, LoadDriverValueIntel, ResourceIntel};
use crate::layout::{DriverValue, PushSource, StageLayout, TableEntry, UboRange};

/// The registers of a vertex thread's header and URB handles.
const VERTEX_HEADER_REGISTERS: u32 = 2;

/// The memory and the bytes that a load reads, if they are known.
fn constant_read(shader: &Shader, inst: Inst) -> Option<(PushSource, Range<u32>)> {
    let LoadUbo { buffer, offset, .. } = shader.intrinsic(inst)?;
    let (source, start) = match shader.intrinsic(buffer) {
        Some(ResourceIntel {
            heap: Heap::Internal,
            ..
        }) => place_in_set(shader, offset)?,
        _ => (
            PushSource::Surface(shader.const_u32(buffer)?),
            shader.const_u32(offset)?,
        ),
    };
    Some((source, bytes_at(start, shader.ty(inst))))
}

/// The set and the byte of it, if `offset` is a set's start in the heap plus a constant.
fn place_in_set(shader: &Shader, offset: Value) -> Option<(PushSource, u32)> {
    if shader.op(offset) == Op::Alu(AluOp::IAdd) {
        let (set, earlier) = place_in_set(shader, shader.src(offset, 0))?;
        return Some((
            set,
            earlier.checked_add(shader.const_u32(shader.src(offset, 1))?)?,
        ));
    }
    let start: LoadDriverValueIntel = shader.intrinsic(offset)?;
    (start.field == DriverField::SurfaceOffset).then_some((PushSource::Set(start.first), 0))
}

/// How many ranges, and how many registers, are left for buffers.
fn room(layout: &StageLayout, is_robust: bool) -> (usize, u32) {
    // Robust code needs the buffers' sizes, which may take one more register of the first range.
    let mut taken = layout.push.registers() + u32::from(is_robust);
    let mut ranges = PUSH_RANGES - usize::from(taken != 0);
    if !layout.primitives.is_fixed() && layout.primitives.slots() != 0 {
        // If no mesh shader comes before, the driver pushes padding in place of the record.
        ranges -= 1;
        taken += layout.primitives.stride() / PAIR_SLOTS;
    }
    let mut most = PUSH_REGISTERS;
    if layout.stage == Stage::Vertex {
        let inputs = layout.pushed_pairs * PAIR_SLOTS * SLOT_DWORDS;
        most = most.min(REGISTERS.saturating_sub(VERTEX_HEADER_REGISTERS + inputs));
    }
    (ranges, most.saturating_sub(taken))
}

/// Picks the buffers that have the most loads. Each range starts at the first register that is read,
/// and ends with the last load that there are registers for. They have no place yet.
pub(super) fn choose(shader: &Shader, layout: &StageLayout, is_robust: bool) -> Vec<UboRange> {
    let mut reads: BTreeMap<PushSource, Vec<Range<u32>>> = BTreeMap::new();
    for inst in shader.all_insts() {
        if let Some((source, bytes)) = constant_read(shader, inst) {
            reads.entry(source).or_default().push(bytes);
        }
    }
    // Only a driver that lowered the descriptors itself knows what any other index means.
    reads.retain(|&source, _| match source {
        PushSource::Surface(index) => {
            matches!(
                layout.tables.surfaces.get(index as usize),
                Some(TableEntry::Descriptor { .. })
            )
        }
        PushSource::Set(_) => true,
    });
    let mut sources = Vec::from_iter(reads);
    sources.sort_by_key(|(_, loads)| Reverse(loads.len()));

    let (count, mut free_registers) = room(layout, is_robust);
    let mut ranges = Vec::new();
    for (source, loads) in sources.into_iter().take(count) {
        let first_byte = loads
            .iter()
            .map(|bytes| bytes.start)
            .min()
            .expect("a buffer is listed because of a load");
        let offset = first_byte - first_byte % REGISTER_BYTES;
        let longest_that_fits = loads
            .iter()
            .map(|bytes| (bytes.end - offset).div_ceil(REGISTER_BYTES))
            .filter(|registers| (1..=free_registers).contains(registers))
            .max();
        if let Some(registers) = longest_that_fits {
            free_registers -= registers;
            ranges.push(UboRange {
                source,
                offset,
                registers,
                pushed_at: 0,
            });
        }
    }
    ranges
}

/// The value that says where a range's buffer ends. An inline block's size is fixed.
pub(super) fn size_value(range: &UboRange) -> Option<DriverValue> {
    match range.source {
        PushSource::Surface(index) => Some(DriverValue {
            field: DriverField::BufferSize,
            index,
        }),
        PushSource::Set(_) => None,
    }
}

/// Replaces each load that lies within one of `ranges`.
pub(super) fn load_from_registers(shader: &mut Shader, ranges: &[UboRange], is_robust: bool) {
    if ranges.is_empty() {
        return;
    }
    rewrite_each(shader, |b, inst| {
        let Some((source, bytes)) = constant_read(b, inst) else {
            return Rewrite::Keep;
        };
        let Some(range) = ranges.iter().find(|range| range.source == source) else {
            return Rewrite::Keep;
        };
        debug_assert!(
            range.offset <= bytes.start,
            "a range starts at its first load"
        );
        if bytes.end - range.offset > range.registers * REGISTER_BYTES {
            return Rewrite::Keep;
        }
        let value = load_at(
            b,
            b.ty(inst),
            range.pushed_at + (bytes.start - range.offset),
        );
        Rewrite::Value(match size_value(range).filter(|_| is_robust) {
            Some(size) => zero_past_end(b, value, bytes.start, size),
            None => value,
        })
    });
}

/// Pushing checks no bounds. `value` was pushed from the buffer's byte `start` on.
fn zero_past_end(b: &mut Builder<'_>, value: Value, start: u32, size: DriverValue) -> Value {
    let size = driver_value(b, size.field, size.index);
    let scalar_type = b.ty(value).with_components(1);
    let zero = b.zero(scalar_type);
    let mut end = start;
    let mut scalars = b.components(value);
    for scalar in scalars.iter_mut() {
        end = bytes_at(end, scalar_type).end;
        let is_outside = b.ult_imm(size, end);
        *scalar = b.select(is_outside, zero, *scalar);
    }
    b.vector(&scalars)
}
