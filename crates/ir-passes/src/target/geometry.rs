//! Counts the vertices that a geometry shader emits.
//!
//! On Intel and AMD, a geometry shader writes its vertices into a buffer itself, and then reports
//! how many there are. So each emit needs its own number. The buffer has room only for the declared
//! maximum, and an emit beyond that would overwrite other memory.

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    EmitVertex, EmitVertexWithCounter, EndPrimitive, EndPrimitiveWithCounter, SetVertexCount,
    StageOp,
};
use ir_core::{ExecModeKind, Name, Op, Shader, Stage, Type};

use crate::inlined::inlined_entry;

/// The vertex streams that a shader may use.
const MAX_STREAMS: u32 = 4;

/// Gives each emit and each end of a primitive its stream's vertex count, and sets the final counts
/// at each return. Emits beyond the declared maximum are dropped. The counts are locals.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_geometry_counters(shader: &mut Shader) -> Result<Progress, PassError> {
    let main = inlined_entry(shader, "lower_geometry_counters")?;
    let is_lowered = shader
        .all_insts()
        .any(|inst| shader.is::<SetVertexCount>(inst));
    if shader.stage() != Some(Stage::Geometry) || is_lowered {
        return Ok(Progress::Unchanged);
    }
    let declared_maximum = shader.entry_points[0].mode_number(ExecModeKind::OUTPUT_VERTICES);
    let max_vertices = declared_maximum.unwrap_or(u32::MAX);
    let stream_count = u64::from(highest_stream(shader)) + 1;
    PassError::check_limit("geometry streams", stream_count, MAX_STREAMS)?;

    let mut b = Builder::at_start(shader, main);
    let mut counters = Vec::new();
    for _ in 0..stream_count {
        let counter = b.local(Name::NONE, Type::U32);
        let zero = b.imm_u32(0);
        b.store(counter, zero);
        counters.push(counter);
    }
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(StageOp::EmitVertex(EmitVertex { stream })) => {
            let counter = counters[stream as usize];
            let count = b.load(counter);
            let has_room = b.ult_imm(count, max_vertices);
            b.if_then(has_room, |b| {
                b.effect(EmitVertexWithCounter { count, stream });
                let next_count = b.iadd_imm(count, 1);
                b.store(counter, next_count);
            });
            Rewrite::Remove
        }
        Some(StageOp::EndPrimitive(EndPrimitive { stream })) => {
            let count = b.load(counters[stream as usize]);
            b.effect(EndPrimitiveWithCounter { count, stream });
            Rewrite::Remove
        }
        None if b.op(inst) == Op::Return => {
            for (stream, &counter) in (0..).zip(&counters) {
                let count = b.load(counter);
                b.effect(SetVertexCount { count, stream });
            }
            Rewrite::Changed
        }
        _ => Rewrite::Keep,
    });
    Ok(Progress::Changed)
}

/// Stream 0 always counts, even in a shader that emits nothing.
fn highest_stream(shader: &Shader) -> u32 {
    let stream_of = |inst| match shader.intrinsic_of(inst)? {
        StageOp::EmitVertex(emit) => Some(emit.stream),
        StageOp::EndPrimitive(end) => Some(end.stream),
        _ => None,
    };
    shader.all_insts().filter_map(stream_of).fold(0, u32::max)
}
