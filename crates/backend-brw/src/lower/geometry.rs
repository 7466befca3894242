//! A geometry shader, which writes all its vertices into one entry.
//!
//! The hardware has no instruction that emits a vertex or ends a strip. It assembles primitives from
//! the entry once the shader has finished (Mesa's `brw_compile_gs.cpp`):
//!
//! ```text
//! | vertex count, unless it is static | control bits | VUE 0 | VUE 1 | ... |
//! ```
//!
//! So the shader counts its vertices in a local:
//!
//! ```text
//! emit_vertex    ->  if count < max_vertices: write VUE[count] and its control bits; count += 1
//! end_primitive  ->  if count != 0: set the cut bit of vertex count - 1
//! return         ->  write the count
//! ```

use ir_backend::lowering::{gather_all, input_corners};
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{EmitVertex, EndPrimitive, StageOp};
use ir_core::{ExecModeKind, IoKind, Name, Op, Shader, Type, Value};
use ir_passes::function::lower_returns;

use super::mode_number;
use super::urb::{UrbAddress, load_pushed};
use crate::hardware::{PAIR_SLOTS, SLOT_BYTES, SLOT_DWORDS};
use crate::layout::{ControlFormat, GeometryLayout, StageLayout};

/// The pairs of slots that are pushed, for all vertices together. Mesa allows them 24 registers, and
/// each dword takes one.
const PUSHED_PAIRS: u32 = 3;
/// The control bits are padded to whole pairs of slots.
const PAIR_BITS: u32 = PAIR_SLOTS * SLOT_BYTES * u8::BITS;

pub(super) fn lower(shader: &mut Shader, layout: &mut StageLayout) -> Result<(), PassError> {
    lower_inputs(shader, layout);
    if layout.captures.is_empty() {
        drop_other_streams(shader);
    }
    lower_returns(shader);
    let entry = plan_entry(shader, layout.outputs.stride())?;
    layout.entry_slots = entry.vertex_slot(entry.max_vertices);
    layout.geometry = Some(entry);

    let emitter = Emitter::new(shader, entry);
    gather_all(shader, |b, outputs| {
        emitter.if_room(b, |b, vertex| {
            let earlier_slots = b.imul_imm(vertex, layout.outputs.stride());
            let slot = b.iadd_imm(earlier_slots, entry.vertex_slot(0));
            let vue = UrbAddress::output(b).plus(b, slot);
            vue.store_vue(b, &layout.outputs, outputs);
        });
    })?;
    rewrite_each(shader, |b, inst| {
        if b.op(inst) == Op::Return && entry.static_vertex_count.is_none() {
            let count = b.load(emitter.count);
            UrbAddress::output(b).store(b, 0, [Some(count), None, None, None], None);
            return Rewrite::Changed;
        }
        match b.intrinsic_of(inst) {
            Some(StageOp::EmitVertex(emit)) => emitter.emit(b, emit.stream),
            Some(StageOp::EndPrimitive(_)) => emitter.cut(b),
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    });
    Ok(())
}

/// Only transform feedback can take the vertices of a stream other than 0. Without it the hardware
/// does not look at their streams, and would rasterise them.
fn drop_other_streams(shader: &mut Shader) {
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(
            StageOp::EmitVertex(EmitVertex { stream: 1.. })
            | StageOp::EndPrimitive(EndPrimitive { stream: 1.. }),
        ) => Rewrite::Remove,
        _ => Rewrite::Keep,
    });
}

/// Pushes the first slots of each input vertex, and pulls the rest. As in Mesa, a shader with several
/// invocations pulls everything.
fn lower_inputs(shader: &mut Shader, layout: &mut StageLayout) {
    let vue = &layout.inputs;
    let corners = input_corners(&shader.entry_points[0]);
    if mode_number(shader, ExecModeKind::INVOCATIONS) <= 1 {
        layout.pushed_pairs = vue.slots().div_ceil(PAIR_SLOTS).min(PUSHED_PAIRS / corners);
    }
    let pushed_slots = PAIR_SLOTS * layout.pushed_pairs;
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let IoKind::PerVertexInput(vertex) = access.kind else {
            return Rewrite::Keep;
        };
        if let Some(corner) = b.const_u32(vertex)
            && let Some(slot) = vue.slot(access.io.location)
            && b.const_u32(access.offset) == Some(0)
            && corner < corners
            && slot < pushed_slots
        {
            let slot = b.imm_u32(corner * pushed_slots + slot);
            return Rewrite::Value(load_pushed(b, vue, slot, access.io));
        }
        UrbAddress::input_vertex(b, vertex).lower_access(b, vue, access)
    });
}

/// Lays out the entry for what the shader emits. Each VUE takes `stride` slots.
fn plan_entry(shader: &Shader, stride: u32) -> Result<GeometryLayout, PassError> {
    let mut depth = 0;
    // The count is known as long as no emit is inside control flow.
    let mut static_count = Some(0u32);
    let mut last_stream = 0;
    let mut has_cuts = false;
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Body(_) => depth = 0,
            Op::Block(_) | Op::If(_) | Op::Loop(_) | Op::Switch(_) => depth += 1,
            Op::End(_) => depth -= 1,
            _ => has_cuts |= shader.is::<EndPrimitive>(inst),
        }
        if let Some(EmitVertex { stream }) = shader.intrinsic(inst) {
            static_count = match static_count {
                Some(count) if depth == 0 => Some(count + 1),
                _ => None,
            };
            last_stream = last_stream.max(stream);
        }
    }
    let is_points = shader.entry_points[0]
        .mode(ExecModeKind::OUTPUT_POINTS)
        .is_some();
    // The control bits hold either streams or cuts, and only points need no cuts.
    let control_format = match (is_points, last_stream) {
        (true, 1..) => ControlFormat::Stream,
        (false, 1..) => {
            return Err(PassError::unsupported(
                "strips on a stream other than 0",
                "emit points",
            ));
        }
        (false, 0) if has_cuts => ControlFormat::Cut,
        _ => ControlFormat::None,
    };
    let max_vertices = mode_number(shader, ExecModeKind::OUTPUT_VERTICES);
    Ok(GeometryLayout {
        control_format,
        control_header_size: (max_vertices * control_format.bits()).div_ceil(PAIR_BITS),
        vertex_size: stride / PAIR_SLOTS,
        static_vertex_count: static_count.map(|count| count.min(max_vertices)),
        max_vertices,
    })
}

/// Builds the code that counts vertices and writes their control bits.
#[derive(Clone, Copy)]
struct Emitter {
    entry: GeometryLayout,
    /// A local: the vertices so far, of all streams.
    count: Value,
    /// A local: the dword of control bits that the last vertex is in.
    bits: Value,
}

impl Emitter {
    fn new(shader: &mut Shader, entry: GeometryLayout) -> Self {
        let mut b = Builder::at_start(shader, shader.entry_points[0].function);
        let mut zeroed_local = || {
            let local = b.local(Name::NONE, Type::U32);
            let zero = b.imm_u32(0);
            b.store(local, zero);
            local
        };
        Self {
            entry,
            count: zeroed_local(),
            bits: zeroed_local(),
        }
    }

    /// Runs `body` with the next vertex's number, unless the entry is full.
    fn if_room(self, b: &mut Builder<'_>, body: impl FnOnce(&mut Builder<'_>, Value)) {
        let vertex = b.load(self.count);
        let has_room = b.ult_imm(vertex, self.entry.max_vertices);
        b.if_then(has_room, |b| body(b, vertex));
    }

    fn emit(self, b: &mut Builder<'_>, stream: u32) {
        self.if_room(b, |b, vertex| {
            if self.entry.control_format != ControlFormat::None {
                let position = b.imul_imm(vertex, self.entry.control_format.bits());
                let shift = b.iand_imm(position, u32::BITS - 1);
                let zero = b.imm_u32(0);
                let kept = b.load(self.bits);
                let is_new_dword = b.ieq_imm(shift, 0);
                let kept = b.select(is_new_dword, zero, kept);
                // With cut bits the stream is 0, so this writes "no cut" for the new vertex.
                self.set_bits(b, kept, position, stream);
            }
            let next = b.iadd_imm(vertex, 1);
            b.store(self.count, next);
        });
    }

    fn cut(self, b: &mut Builder<'_>) {
        if self.entry.control_format == ControlFormat::Cut {
            let count = b.load(self.count);
            let has_vertex = b.ine_imm(count, 0);
            b.if_then(has_vertex, |b| {
                let last = b.iadd_imm(count, 1u32.wrapping_neg());
                let kept = b.load(self.bits);
                self.set_bits(b, kept, last, 1);
            });
        }
    }

    /// Adds `field` at bit `position` of the control bits, and writes that dword out.
    fn set_bits(self, b: &mut Builder<'_>, kept: Value, position: Value, field: u32) {
        let field = b.imm_u32(field);
        let shift = b.iand_imm(position, u32::BITS - 1);
        let placed = b.ishl(field, shift);
        let bits = b.ior(kept, placed);
        let dword = b.ushr_imm(position, u32::BITS.ilog2());
        b.store(self.bits, bits);
        let dword = b.iadd_imm(dword, SLOT_DWORDS * self.entry.control_slot());
        UrbAddress::output(b).store_dword(b, dword, bits);
    }
}
