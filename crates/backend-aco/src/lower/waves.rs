//! Which lane does what, in a wave that can run two stages.
//!
//! All lanes of such a wave start active, whether or not they have a vertex or a primitive. The
//! argument `wave_info` says how many have each, so each stage runs behind a *guard*:
//!
//! ```text
//! if is_subgroup_invocation_lt_amd wave_info:        the vertex or evaluation shader
//! barrier
//! if is_subgroup_invocation_lt_amd wave_info >> 8:   the control or geometry shader
//! ```

use ir_builder::Builder;
use ir_core::{Scalar, Shader, Type, Value};
use ir_passes::function::lower_returns;

use crate::hardware::{message, packed};
use crate::intrinsics::{IsSubgroupInvocationLtAmd, MbcntAmd, SendmsgAmd};
use crate::layout::ArgumentKind::{GroupSize, WaveInfo};
use crate::layout::{HardwareStage, StageLayout};

/// Puts the whole shader in an `if`. `prologue` builds what comes before it, and its condition.
pub(super) fn guard(shader: &mut Shader, prologue: impl FnOnce(&mut Builder<'_>) -> Value) {
    lower_returns(shader);
    let main = shader.entry_points[0].function;
    let first = shader.after(shader.body_start(main));
    let terminator = shader.before(shader.body_end(main));
    let mut b = Builder::at(shader, first);
    let condition = prologue(&mut b);
    if first == terminator {
        return;
    }
    let last = b.before(terminator);
    b.if_then(condition, |b| {
        let region_end = b.cursor();
        b.move_range(first, last, region_end);
    });
}

/// Whether this lane runs the vertex or evaluation shader.
pub(super) fn has_vertex(b: &mut Builder<'_>) -> Value {
    let count = WaveInfo.load(b);
    b.emit(Type::BOOL, IsSubgroupInvocationLtAmd { count })
}

/// Whether this lane has a primitive, or runs the control or geometry shader.
pub(super) fn has_primitive(b: &mut Builder<'_>) -> Value {
    let info = WaveInfo.load(b);
    // The instruction ignores the fields above.
    let count = b.ushr_imm(info, packed::SECOND_HALF_LANES.first);
    b.emit(Type::BOOL, IsSubgroupInvocationLtAmd { count })
}

/// The type that has a bit for each lane of a wave.
pub(super) fn lane_mask_type(subgroup_size: u32) -> Type {
    if subgroup_size > u32::BITS {
        Scalar::U64.into()
    } else {
        Type::U32
    }
}

/// `start` plus the lane's number in its wave.
fn lane_from(b: &mut Builder<'_>, subgroup_size: u32, start: Value) -> Value {
    let mask = b.imm_int(lane_mask_type(subgroup_size), -1);
    b.emit(Type::U32, MbcntAmd { mask, start })
}

/// The lane's number in its wave.
pub(super) fn lane(b: &mut Builder<'_>, subgroup_size: u32) -> Value {
    let zero = b.imm_u32(0);
    lane_from(b, subgroup_size, zero)
}

/// The wave's number in its workgroup.
pub(super) fn wave(b: &mut Builder<'_>, stage: &StageLayout) -> Value {
    if stage.hardware_stage != HardwareStage::Compute {
        return WaveInfo.load_field(b, packed::WAVE);
    }
    let invocations: u32 = stage
        .resources
        .workgroup_size
        .into_iter()
        .flatten()
        .product();
    if invocations <= stage.subgroup_size {
        b.imm_u32(0)
    } else {
        GroupSize.load_field(b, packed::COMPUTE_WAVE)
    }
}

/// The thread's number in its workgroup.
pub(super) fn thread(b: &mut Builder<'_>, stage: &StageLayout) -> Value {
    let wave = wave(b, stage);
    let start = b.imul_imm(wave, stage.subgroup_size);
    lane_from(b, stage.subgroup_size, start)
}

/// Makes the first wave of a primitive shader ask for room for the whole workgroup's exports.
pub(super) fn allocate_exports(b: &mut Builder<'_>, vertices: Value, primitives: Value) {
    let wave = WaveInfo.load_field(b, packed::WAVE);
    let is_first = b.ieq_imm(wave, 0);
    b.if_then(is_first, |b| {
        const { assert!(message::ALLOCATED_VERTICES.first == 0) };
        let high = b.ishl_imm(primitives, message::ALLOCATED_PRIMITIVES.first);
        let payload = b.ior(high, vertices);
        b.effect(SendmsgAmd {
            payload,
            base: message::ALLOCATE,
        });
    });
}
