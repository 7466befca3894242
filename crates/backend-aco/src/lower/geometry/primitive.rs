//! A geometry shader as a primitive shader.
//!
//! An invocation may emit many vertices, but a thread exports only one vertex and one primitive. So
//! an emit leaves its vertex in a *record* in LDS, with a byte of [flags](vertex_flag). Invocation t
//! owns the records from t × `max_vertices` on, and the workgroup has a thread for each record.
//!
//! The hardware takes vertices only from the first threads, without gaps, so they are *compacted*:
//! the nth vertex that was emitted goes to thread n. Primitives may have gaps, which are culled. For
//! two invocations with `max_vertices` 4, which each emit one triangle:
//!
//! | thread | flags of its record | exports the primitive | exports the record |
//! |---|---|---|---|
//! | 0, 1 | emitted | culled | 0, 1 |
//! | 2 | emitted, ends a primitive | 0, 1, 2 | 2 |
//! | 3 | none | culled | 4 |
//! | 4, 5 | emitted | culled | 5, 6 |
//! | 6 | emitted, ends a primitive | 3, 4, 5 | |
//! | 7 | none | culled | |

use ir_backend::ProvokingVertex;
use ir_backend::lowering::gather_all;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{Ballot, Reduce, ReduceOp, Scan, StageOp, WriteMask};
use ir_core::{AluOp, Name, Scalar, Shader, Type, Value};

use crate::hardware::{Bits, STREAMS, packed, primitive, vertex_flag};
use crate::intrinsics::MbcntAmd;
use crate::layout::ArgumentKind::{GeometryOutputs, GeometryState, GroupInfo, WaveInfo};
use crate::layout::{GeometryLayout, RasterLayout, StageLayout};
use crate::lower::build::{add_scaled, at_end, for_range, pack_fields};
use crate::lower::exports::{export_packed_primitive, export_vertex};
use crate::lower::outputs::{Outputs, Written, written};
use crate::lower::{lds, waves};

pub(super) struct Lowering<'a> {
    pub(super) layout: &'a GeometryLayout,
    pub(super) raster: &'a RasterLayout,
    pub(super) stage: &'a StageLayout,
    pub(super) provoking_vertex: ProvokingVertex,
}

/// Where a thread's vertex goes.
struct Compacted {
    /// How many vertices the records before its own hold.
    rank: Value,
    /// How many the workgroup has.
    total: Value,
}

impl Lowering<'_> {
    pub(super) fn run(&self, shader: &mut Shader) -> Result<(), PassError> {
        let written = written(shader, 0);
        gather_all(shader, |b, gathered| {
            if let Some(StageOp::EmitVertexWithCounter(emit)) = b.intrinsic_of(b.current()) {
                let record = self.own_record(b, emit.count);
                Outputs::gathered(b, gathered).store(b, record, &self.layout.outputs);
            }
        })?;
        self.lower_emits(shader);
        super::guard(shader);
        at_end(shader, |b| self.export(b, &written));
        Ok(())
    }

    /// The address in LDS that follows the input vertices.
    fn start(&self, b: &mut Builder<'_>) -> Value {
        if self.layout.inputs.is_fixed() {
            GeometryOutputs.load(b)
        } else {
            b.imm_u32(self.layout.outputs_offset)
        }
    }

    /// The address in LDS of the record that has this number in the workgroup.
    fn record(&self, b: &mut Builder<'_>, number: Value) -> Value {
        let start = self.start(b);
        let first = b.iadd_imm(start, GeometryLayout::COMPACTION_BYTES);
        add_scaled(b, first, number, self.layout.output_stride())
    }

    /// The address in LDS of the vertex that this invocation emits after `count` others.
    fn own_record(&self, b: &mut Builder<'_>, count: Value) -> Value {
        let thread = waves::thread(b, self.stage);
        let number = add_scaled(b, count, thread, self.layout.max_vertices);
        self.record(b, number)
    }

    /// Turns emits into stores of flags.
    fn lower_emits(&self, shader: &mut Shader) {
        let layout = self.layout;
        let main = shader.entry_points[0].function;
        let mut b = Builder::at_start(shader, main);
        let zero = b.imm_u32(0);
        // A local for each stream: the vertices of its current strip.
        let strip_lengths = STREAMS.map(|_| {
            let length = b.local(Name::NONE, Type::U32);
            b.store(length, zero);
            length
        });
        let store_flags = |b: &mut Builder<'_>, count, stream: u32, flags| {
            let record = self.own_record(b, count);
            store_byte(b, flags, record, layout.flags_offset() + stream);
        };
        rewrite_each(shader, |b, inst| {
            match b.intrinsic_of(inst) {
                Some(StageOp::EmitVertexWithCounter(emit)) => {
                    let strip_length = strip_lengths[emit.stream as usize];
                    let earlier = b.load(strip_length);
                    let flags = vertex_flags(b, earlier, layout.output_corners);
                    let longer = b.iadd_imm(earlier, 1);
                    store_flags(b, emit.count, emit.stream, flags);
                    b.store(strip_length, longer);
                }
                Some(StageOp::EndPrimitiveWithCounter(end)) => {
                    b.store(strip_lengths[end.stream as usize], zero);
                }
                // LDS starts undefined, so the records that were not emitted must say so.
                Some(StageOp::SetVertexCount(total)) => {
                    let end = b.imm_u32(layout.max_vertices);
                    for_range(b, total.count..end, 1, |b, unused| {
                        store_flags(b, unused, total.stream, zero)
                    });
                }
                _ => return Rewrite::Keep,
            }
            Rewrite::Remove
        });
    }

    /// What every thread runs once the invocations have ended.
    fn export(&self, b: &mut Builder<'_>, written: &Written) {
        lds::barrier(b);
        let zero = b.imm_u32(0);
        let thread = waves::thread(b, self.stage);
        let records = GroupInfo.load_field(b, packed::GROUP_VERTICES);
        let has_record = b.ult(thread, records);
        let load_flags = |b: &mut Builder<'_>| {
            let record = self.record(b, thread);
            [load_byte(b, record, self.layout.flags_offset())].into()
        };
        let flags = b.if_else(has_record, &[Type::U32], load_flags, |_| [zero].into())[0];
        let emitted = b.iand_imm(flags, vertex_flag::EMITTED);
        let has_vertex = b.ine_imm(emitted, 0);
        let Compacted { rank, total } = self.compact(b, has_vertex);

        // A workgroup without vertices must not have primitives, even culled ones.
        let has_any = b.ine_imm(total, 0);
        let primitives = b.select(has_any, records, zero);
        waves::allocate_exports(b, total, primitives);

        let start = self.start(b);
        let origins = b.iadd_imm(start, GeometryLayout::WAVE_COUNTS_BYTES);
        b.if_then(has_vertex, |b| {
            let origin = b.iadd(origins, rank);
            store_byte(b, thread, origin, 0);
        });
        lds::barrier(b);

        let exports_primitive = b.ult(thread, primitives);
        b.if_then(exports_primitive, |b| {
            let packed = self.strip_primitive(b, rank, flags);
            export_packed_primitive(b, packed);
        });
        let exports_vertex = b.ult(thread, total);
        b.if_then(exports_vertex, |b| {
            let origin = b.iadd(origins, thread);
            let number = load_byte(b, origin, 0);
            let record = self.record(b, number);
            let outputs = Outputs::load(&self.layout.outputs, written, |bytes| {
                lds::load(b, Type::U32, record, bytes)
            });
            export_vertex(b, self.raster, &outputs);
        });
    }

    /// Counts the threads that have a vertex. Each wave leaves its own count in LDS, and then lane n
    /// of every wave reads that of wave n.
    fn compact(&self, b: &mut Builder<'_>, has_vertex: Value) -> Compacted {
        let zero = b.imm_u32(0);
        let counts = self.start(b);
        let wave = waves::wave(b, self.stage);
        let lane = waves::lane(b, self.stage.subgroup_size);
        let mask_type = waves::lane_mask_type(self.stage.subgroup_size);
        let mask = b.emit(
            mask_type,
            Ballot {
                condition: has_vertex,
            },
        );
        let own_count = b.alu_as(AluOp::BitCount, Type::U32, &[mask]);
        let is_first_lane = b.ieq_imm(lane, 0);
        b.if_then(is_first_lane, |b| {
            let address = b.iadd(counts, wave);
            store_byte(b, own_count, address, 0);
        });
        lds::barrier(b);

        let wave_count = WaveInfo.load_field(b, packed::WAVES);
        let is_a_wave = b.ult(lane, wave_count);
        let load_count = |b: &mut Builder<'_>| {
            let address = b.iadd(counts, lane);
            [load_byte(b, address, 0)].into()
        };
        let count = b.if_else(is_a_wave, &[Type::U32], load_count, |_| [zero].into())[0];
        let is_earlier = b.ult(lane, wave);
        let earlier_count = b.select(is_earlier, count, zero);
        let start = sum_over_wave(b, earlier_count);
        Compacted {
            rank: b.emit(Type::U32, MbcntAmd { mask, start }),
            total: sum_over_wave(b, count),
        }
    }

    /// The primitive that ends at the vertex which thread `last` exports. It is culled if none does.
    ///
    /// Every other triangle of a strip swaps two corners to keep its winding. Those are the two that
    /// are not the provoking one.
    fn strip_primitive(&self, b: &mut Builder<'_>, last: Value, flags: Value) -> Value {
        let corners = self.layout.output_corners;
        let mut threads: Vec<Value> = (0..corners)
            .rev()
            .map(|back| b.iadd_imm(last, back.wrapping_neg()))
            .collect();
        if let [first, second, third] = threads[..] {
            let odd = Bits::new(vertex_flag::ODD.ilog2(), 1).extract(b, flags);
            let keeping_first = [first, b.iadd(second, odd), b.isub(third, odd)];
            let keeping_last = [b.iadd(first, odd), b.isub(second, odd), third];
            let keeps_first = match self.provoking_vertex {
                ProvokingVertex::First => b.imm_bool(true),
                ProvokingVertex::Last => b.imm_bool(false),
                ProvokingVertex::Dynamic => {
                    let corner = GeometryState.load_field(b, packed::PROVOKING_CORNER);
                    b.ieq_imm(corner, 0)
                }
            };
            for (corner, thread) in threads.iter_mut().enumerate() {
                *thread = b.select(keeps_first, keeping_first[corner], keeping_last[corner]);
            }
        }
        // The field takes only the lowest bit.
        const { assert!(vertex_flag::ENDS_PRIMITIVE == 1) };
        let mut fields = vec![(Some(b.inot(flags)), primitive::CULLED)];
        fields.extend(
            (0..)
                .zip(threads)
                .map(|(corner, thread)| (Some(thread), primitive::corner(corner))),
        );
        pack_fields(b, &fields)
    }
}

fn sum_over_wave(b: &mut Builder<'_>, value: Value) -> Value {
    b.emit(
        Type::U32,
        Reduce {
            value,
            op: ReduceOp::IAdd,
            scan: Scan::Reduce,
            cluster: 0,
        },
    )
}

fn load_byte(b: &mut Builder<'_>, address: Value, bytes: u32) -> Value {
    let byte = lds::load(b, Scalar::U8.into(), address, bytes);
    b.convert(byte, Scalar::U32)
}

fn store_byte(b: &mut Builder<'_>, value: Value, address: Value, bytes: u32) {
    let byte = b.convert(value, Scalar::U8);
    lds::store(b, byte, WriteMask::ALL, address, bytes);
}

/// The flags of a vertex that has `earlier` ones in its strip.
fn vertex_flags(b: &mut Builder<'_>, earlier: Value, corners: u32) -> Value {
    let emitted = b.imm_u32(vertex_flag::EMITTED);
    let starts_strip = b.imm_u32(vertex_flag::EMITTED | vertex_flag::STARTS_STRIP);
    let no_flags = b.imm_u32(0);
    let is_first = b.ieq_imm(earlier, 0);
    let is_incomplete = b.ult_imm(earlier, corners - 1);
    // Only triangles have a winding that alternates along the strip.
    let parity = b.iand_imm(earlier, u32::from(corners == 3));
    let odd = b.imul_imm(parity, vertex_flag::ODD);
    let ends_primitive = b.ior_imm(odd, vertex_flag::ENDS_PRIMITIVE);
    let of_vertex = b.select(is_first, starts_strip, emitted);
    let of_primitive = b.select(is_incomplete, no_flags, ends_primitive);
    b.ior(of_vertex, of_primitive)
}
