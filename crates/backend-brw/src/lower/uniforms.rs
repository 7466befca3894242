//! Push constants, the driver's values and parts of uniform buffers, which arrive in registers.
//!
//! The hardware can copy up to four ranges of memory into a thread's registers before it starts, which
//! saves a message for each load. The driver builds the first range, and the others are the parts of
//! uniform buffers that are read at known offsets. With 32 bytes of push constants:
//!
//! ```text
//! load_push_constant 8  ->  load_push_data_intel 0, base=8
//! load_ubo 0, 68        ->  load_push_data_intel 0, base=36   (pushed from the buffer's byte 64 on)
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use ir_backend::lowering::{bytes_at, push_constant_bytes};
use ir_builder::{Builder, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{LoadPushConstant, LoadSystemValue, LoadUbo};
use ir_core::{BuiltIn, Inst, Scalar, Shader, Stage, Type, Value};

use super::images::{lower_image_sizes, resolve_image_params};
use crate::Key;
use crate::hardware::REGISTER_BYTES;
use crate::hardware::limits::{LIMITS, PUSH_RANGES, PUSH_REGISTERS};
use crate::intrinsics::LoadPushDataIntel;
use crate::layout::{PushLayout, UboRange};

/// Lays out the pushed data, and makes the shader read it.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_uniforms(shader: &mut Shader, push: &mut PushLayout, key: &Key) {
    push.constant_bytes = lower_push_constants(shader);
    lower_driver_values(shader, push);
    push.image_params = match push.driver_values {
        Some(start) => start + REGISTER_BYTES,
        None => push.constant_bytes,
    };
    if key.image_params {
        lower_image_sizes(shader, &mut push.images);
    }
    resolve_image_params(shader, push);
    // As in Mesa's `anv_nir_compute_push_layout.c`, these stages get only the first range.
    let has_workgroups = matches!(
        shader.stage(),
        Some(Stage::Compute | Stage::Task | Stage::Mesh)
    );
    if key.push_ubos && !has_workgroups {
        choose_ubo_ranges(shader, push);
        load_pushed_ubos(shader, &push.ubos);
    }
}

/// Loads pushed data at a known byte.
fn load_at(b: &mut Builder<'_>, ty: Type, base: u32) -> Value {
    let load = LoadPushDataIntel {
        offset: b.imm_u32(0),
        base,
        range: bytes_at(0, ty).end,
    };
    b.emit(ty, load)
}

/// Returns how many bytes must be pushed.
fn lower_push_constants(shader: &mut Shader) -> u32 {
    let end = push_constant_bytes(shader, LIMITS.push_constant_bytes);
    rewrite(shader, |b, LoadPushConstant { offset, .. }| {
        let ty = b.current_type();
        if let Some(start) = b.const_u32(offset) {
            return Rewrite::Value(load_at(b, ty, start));
        }
        let load = LoadPushDataIntel {
            offset,
            base: 0,
            range: end,
        };
        Rewrite::Value(b.emit(ty, load))
    });
    end.next_multiple_of(REGISTER_BYTES)
}

/// Reads the system values that only the driver knows from a register after the push constants.
fn lower_driver_values(shader: &mut Shader, push: &mut PushLayout) {
    // The grid of mesh workgroups comes with their payload, since a task shader may choose it.
    let is_dispatched = shader.stage() == Some(Stage::Compute);
    rewrite(shader, |b, LoadSystemValue { which }| {
        let field = match which {
            BuiltIn::VIEW_INDEX => PushLayout::VIEW_INDEX,
            BuiltIn::NUM_WORKGROUPS if is_dispatched => PushLayout::NUM_WORKGROUPS,
            BuiltIn::DRAW_INDEX => PushLayout::DRAW_INDEX,
            _ => return Rewrite::Keep,
        };
        let ty = b.current_type();
        let start = push.constant_bytes;
        push.driver_values = Some(start);
        let value = load_at(b, ty.with_scalar(Scalar::U32), start + field);
        Rewrite::Value(b.convert(value, ty.scalar().unwrap_or(Scalar::U32)))
    });
}

/// The buffer and the bytes that a load reads, if they are known.
fn constant_read(shader: &Shader, inst: Inst) -> Option<(u32, Range<u32>)> {
    let LoadUbo { buffer, offset, .. } = shader.intrinsic(inst)?;
    let bytes = bytes_at(shader.const_u32(offset)?, shader.ty(inst));
    Some((shader.const_u32(buffer)?, bytes))
}

/// Pushes the buffers that have the most loads. Each range starts at the first register that is read,
/// and ends with the last load that there are registers for.
fn choose_ubo_ranges(shader: &Shader, push: &mut PushLayout) {
    let mut reads: BTreeMap<u32, Vec<Range<u32>>> = BTreeMap::new();
    for inst in shader.all_insts() {
        if let Some((buffer, bytes)) = constant_read(shader, inst) {
            reads.entry(buffer).or_default().push(bytes);
        }
    }
    let mut buffers = Vec::from_iter(reads);
    buffers.sort_by_key(|(_, loads)| Reverse(loads.len()));
    // The first range is the driver's own.
    for (buffer, loads) in buffers.into_iter().take(PUSH_RANGES - 1) {
        let first_byte = loads
            .iter()
            .map(|bytes| bytes.start)
            .min()
            .expect("a buffer is listed because of a load");
        let start = first_byte - first_byte % REGISTER_BYTES;
        let taken = push.registers();
        let longest_that_fits = loads
            .iter()
            .map(|bytes| (bytes.end - start).div_ceil(REGISTER_BYTES))
            .filter(|registers| taken + registers <= PUSH_REGISTERS)
            .max();
        if let Some(registers) = longest_that_fits {
            push.ubos.push(UboRange {
                buffer,
                offset: start,
                registers,
                pushed_at: taken * REGISTER_BYTES,
            });
        }
    }
}

/// Replaces each load that lies within one of `ranges`.
fn load_pushed_ubos(shader: &mut Shader, ranges: &[UboRange]) {
    rewrite_each(shader, |b, inst| {
        let Some((buffer, bytes)) = constant_read(b, inst) else {
            return Rewrite::Keep;
        };
        let Some(range) = ranges.iter().find(|range| range.buffer == buffer) else {
            return Rewrite::Keep;
        };
        debug_assert!(
            range.offset <= bytes.start,
            "a range starts at its first load"
        );
        if bytes.end - range.offset > range.registers * REGISTER_BYTES {
            return Rewrite::Keep;
        }
        let base = range.pushed_at + (bytes.start - range.offset);
        Rewrite::Value(load_at(b, b.ty(inst), base))
    });
}
