//! Counts the vertices that a geometry shader emits.

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{
    EmitVertexWithCounter, EndPrimitiveWithCounter, SetVertexCount, StageOp,
};
use ir_core::{ExecModeKind, Name, Op, Shader, Stage, Type};

const STREAMS: u32 = 4;

/// Gives each emit and each end of a primitive its stream's vertex count, and sets the final counts
/// at each return. Emits beyond the declared maximum are dropped. The counts are locals.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_geometry_counters(shader: &mut Shader) -> Result<Progress, PassError> {
    let main = crate::inlined::inlined_entry(shader, "lower_geometry_counters")?;
    let is_done = shader
        .all_insts()
        .any(|inst| shader.is::<SetVertexCount>(inst));
    if shader.stage() != Some(Stage::Geometry) || is_done {
        return Ok(Progress::Unchanged);
    }
    let most = shader.entry_points[0].mode_number(ExecModeKind::OUTPUT_VERTICES);
    let streams = shader
        .all_insts()
        .filter_map(|inst| match shader.intrinsic_of(inst)? {
            StageOp::EmitVertex(it) => Some(it.stream),
            StageOp::EndPrimitive(it) => Some(it.stream),
            _ => None,
        });
    let streams = u64::from(streams.max().unwrap_or(0)) + 1;
    PassError::check_limit("geometry streams", streams, STREAMS)?;

    let mut b = Builder::at_start(shader, main);
    let counter = |_| {
        let (counter, zero) = (b.local(Name::NONE, Type::U32), b.imm_u32(0));
        b.store(counter, zero);
        counter
    };
    let counters: Vec<_> = (0..streams).map(counter).collect();
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(StageOp::EmitVertex(it)) => {
            let (counter, stream) = (counters[it.stream as usize], it.stream);
            let count = b.load(counter);
            let has_room = b.ult_imm(count, most.unwrap_or(u32::MAX));
            b.if_then(has_room, |b| {
                b.effect(EmitVertexWithCounter { count, stream });
                let more = b.iadd_imm(count, 1);
                b.store(counter, more);
            });
            Rewrite::Remove
        }
        Some(StageOp::EndPrimitive(it)) => {
            let count = b.load(counters[it.stream as usize]);
            b.effect(EndPrimitiveWithCounter {
                count,
                stream: it.stream,
            });
            Rewrite::Remove
        }
        _ if b.op(inst) == Op::Return => {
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
