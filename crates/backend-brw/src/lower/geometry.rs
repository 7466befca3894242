//! A geometry shader, which writes all its vertices and their control bits into one entry.

use ir_backend::lowering::input_corners;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{EmitVertex, EndPrimitive, StageOp};
use ir_core::{ExecModeKind, IoKind, Name, Op, Shader, Type, Value};
use ir_passes::function::lower_returns;
use ir_passes::target::gather_outputs;

use super::mode_number;
use super::urb::{Origin, load_pushed};

use crate::layout::{ControlFormat, GeometryLayout, StageLayout};

/// The pairs of slots that can arrive in registers, for all vertices together.
const PUSHED_PAIRS: u32 = 3;

pub(super) fn lower(shader: &mut Shader, layout: &mut StageLayout) -> Result<(), PassError> {
    lower_inputs(shader, layout);
    lower_returns(shader);
    let entry = measure(shader, layout.outputs.stride())?;
    layout.entry_slots = entry.vertex_slot(entry.max_vertices);
    layout.geometry = Some(entry);

    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let [count, bits] = [(); 2].map(|()| {
        let (local, zero) = (b.local(Name::NONE, Type::U32), b.imm_u32(0));
        b.store(local, zero);
        local
    });
    let emitter = Emitter { entry, count, bits };
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            emitter.if_room(b, |b, vertex| {
                let earlier = b.imul_imm(vertex, layout.outputs.stride());
                let slot = b.iadd_imm(earlier, entry.vertex_slot(0));
                Origin::output(b)
                    .plus(b, slot)
                    .store_vue(b, &layout.outputs, outputs);
            });
            Ok(())
        },
    )?;
    rewrite_each(shader, |b, inst| {
        match b.intrinsic_of(inst) {
            Some(StageOp::EmitVertex(it)) => emitter.emit(b, it.stream),
            Some(StageOp::EndPrimitive(_)) => emitter.cut(b),
            _ if b.op(inst) == Op::Return && entry.static_vertex_count.is_none() => {
                let count = b.load(count);
                Origin::output(b).store(b, 0, &[[Some(count), None, None, None]]);
                return Rewrite::Changed;
            }
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    });
    Ok(())
}

fn lower_inputs(shader: &mut Shader, layout: &mut StageLayout) {
    let (vue, vertices) = (&layout.inputs, input_corners(&shader.entry_points[0]));
    if mode_number(shader, ExecModeKind::INVOCATIONS) <= 1 {
        layout.pushed_pairs = vue.slots().div_ceil(2).min(PUSHED_PAIRS / vertices);
    }
    let pushed = 2 * layout.pushed_pairs;
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let IoKind::PerVertexInput(vertex) = access.kind else {
            return Rewrite::Keep;
        };
        match (
            b.const_u32(vertex),
            b.const_u32(access.offset),
            vue.slot(access.io.location),
        ) {
            (Some(vertex), Some(0), Some(slot)) if vertex < vertices && slot < pushed => {
                let slot = b.imm_u32(vertex * pushed + slot);
                load_pushed(b, vue, slot, access.io)
            }
            _ => Origin::input_vertex(b, vertex).access(b, vue, access),
        }
    });
}

fn measure(shader: &Shader, stride: u32) -> Result<GeometryLayout, PassError> {
    let (mut depth, mut fixed_count, mut last_stream, mut cuts) = (0, Some(0), 0, false);
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Body(_) => depth = 0,
            Op::Block(_) | Op::If(_) | Op::Loop(_) | Op::Switch(_) => depth += 1,
            Op::End(_) => depth -= 1,
            _ => cuts |= shader.is::<EndPrimitive>(inst),
        }
        if let Some(EmitVertex { stream }) = shader.intrinsic(inst) {
            fixed_count = fixed_count
                .filter(|_| depth == 0)
                .map(|count: u32| count + 1);
            last_stream = last_stream.max(stream);
        }
    }
    let is_points = shader.entry_points[0]
        .mode(ExecModeKind::OUTPUT_POINTS)
        .is_some();
    let control_format = match (is_points, last_stream) {
        (true, 1..) => ControlFormat::Stream,
        (false, 1..) => {
            return Err(PassError::unsupported(
                "strips on a stream other than 0",
                "emit points",
            ));
        }
        (false, 0) if cuts => ControlFormat::Cut,
        _ => ControlFormat::None,
    };
    let max_vertices = mode_number(shader, ExecModeKind::OUTPUT_VERTICES);
    Ok(GeometryLayout {
        control_format,
        control_header_size: (max_vertices * control_format as u32).div_ceil(256),
        vertex_size: stride / 2,
        static_vertex_count: fixed_count.map(|count| count.min(max_vertices)),
        max_vertices,
    })
}

#[derive(Clone, Copy)]
struct Emitter {
    entry: GeometryLayout,
    /// A local: the vertices so far, of all streams.
    count: Value,
    /// A local: the dword of control bits that the last vertex is in.
    bits: Value,
}

impl Emitter {
    /// Runs `body` with the next vertex's number, unless the entry is full.
    fn if_room(self, b: &mut Builder<'_>, body: impl FnOnce(&mut Builder<'_>, Value)) {
        let vertex = b.load(self.count);
        let has_room = b.ult_imm(vertex, self.entry.max_vertices);
        b.if_then(has_room, |b| body(b, vertex));
    }

    fn emit(self, b: &mut Builder<'_>, stream: u32) {
        self.if_room(b, |b, vertex| {
            if self.entry.control_format != ControlFormat::None {
                let position = b.imul_imm(vertex, self.entry.control_format as u32);
                let (within, zero, kept) =
                    (b.iand_imm(position, 31), b.imm_u32(0), b.load(self.bits));
                let is_new_dword = b.ieq_imm(within, 0);
                let kept = b.select(is_new_dword, zero, kept);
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
                let (last, kept) = (b.iadd_imm(count, u32::MAX), b.load(self.bits));
                self.set_bits(b, kept, last, 1);
            });
        }
    }

    /// Adds `field` at bit `position` of the control bits, and writes that dword out.
    fn set_bits(self, b: &mut Builder<'_>, kept: Value, position: Value, field: u32) {
        let (field, within) = (b.imm_u32(field), b.iand_imm(position, 31));
        let placed = b.ishl(field, within);
        let (bits, dword) = (b.ior(kept, placed), b.ushr_imm(position, 5));
        b.store(self.bits, bits);
        let dword = b.iadd_imm(dword, 4 * self.entry.control_slot());
        Origin::output(b).store_dword(b, dword, bits);
    }
}
