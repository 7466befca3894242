//! Push constants, the driver's values and parts of uniform buffers, which arrive in registers.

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
    push.image_params = push.constant_bytes + push.driver_values.map_or(0, |_| REGISTER_BYTES);
    if key.image_params {
        lower_image_sizes(shader, &mut push.images);
    }
    resolve_image_params(shader, push);
    // A workgroup's registers are filled from one range only.
    if key.push_ubos
        && !matches!(
            shader.stage(),
            Some(Stage::Compute | Stage::Task | Stage::Mesh)
        )
    {
        choose_ubo_ranges(shader, push);
        load_pushed_ubos(shader, &push.ubos);
    }
}

fn load_at(b: &mut Builder<'_>, ty: Type, base: u32) -> Value {
    let (offset, range) = (b.imm_u32(0), bytes_at(0, ty).end);
    b.emit(
        ty,
        LoadPushDataIntel {
            offset,
            base,
            range,
        },
    )
}

/// Returns how many bytes must be pushed.
fn lower_push_constants(shader: &mut Shader) -> u32 {
    let end = push_constant_bytes(shader, LIMITS.push_constant_bytes);
    rewrite(shader, |b, LoadPushConstant { offset, .. }| {
        let (ty, known) = (b.current_type(), b.const_u32(offset));
        Rewrite::Value(match known {
            Some(start) => load_at(b, ty, start),
            None => b.emit(
                ty,
                LoadPushDataIntel {
                    offset,
                    base: 0,
                    range: end,
                },
            ),
        })
    });
    end.next_multiple_of(REGISTER_BYTES)
}

fn lower_driver_values(shader: &mut Shader, push: &mut PushLayout) {
    // The grid of mesh workgroups comes with their payload, since a task shader may choose it.
    let is_dispatched = shader.stage() == Some(Stage::Compute);
    rewrite(shader, |b, LoadSystemValue { which }| {
        let field = match which {
            BuiltIn::VIEW_INDEX => 0,
            BuiltIn::NUM_WORKGROUPS if is_dispatched => 4,
            BuiltIn::DRAW_INDEX => 16,
            _ => return Rewrite::Keep,
        };
        let (ty, start) = (
            b.current_type(),
            *push.driver_values.insert(push.constant_bytes),
        );
        let value = load_at(b, ty.with_scalar(Scalar::U32), start + field);
        Rewrite::Value(b.convert(value, ty.scalar().unwrap_or(Scalar::U32)))
    });
}

/// The buffer and the bytes that a load reads, if they are known.
fn constant_read(shader: &Shader, inst: Inst) -> Option<(u32, Range<u32>)> {
    let LoadUbo { buffer, offset, .. } = shader.intrinsic(inst)?;
    Some((
        shader.const_u32(buffer)?,
        bytes_at(shader.const_u32(offset)?, shader.ty(inst)),
    ))
}

/// Takes the buffers with the most loads, each from the first register that is read.
fn choose_ubo_ranges(shader: &Shader, push: &mut PushLayout) {
    let mut reads: BTreeMap<u32, Vec<Range<u32>>> = BTreeMap::new();
    for (buffer, bytes) in shader
        .all_insts()
        .filter_map(|inst| constant_read(shader, inst))
    {
        reads.entry(buffer).or_default().push(bytes);
    }
    let mut reads = Vec::from_iter(reads);
    reads.sort_by_key(|(_, loads)| Reverse(loads.len()));
    for (buffer, loads) in reads.into_iter().take(PUSH_RANGES - 1) {
        let start = loads.iter().map(|it| it.start).min().unwrap_or(0) & !(REGISTER_BYTES - 1);
        let (taken, needs) = (push.registers(), loads.iter().map(|it| it.end - start));
        let needs = needs.map(|bytes| bytes.div_ceil(REGISTER_BYTES));
        if let Some(registers) = needs.filter(|more| taken + more <= PUSH_REGISTERS).max() {
            push.ubos.push(UboRange {
                buffer,
                offset: start,
                registers,
                pushed_at: taken * REGISTER_BYTES,
            });
        }
    }
}

fn load_pushed_ubos(shader: &mut Shader, ranges: &[UboRange]) {
    rewrite_each(shader, |b, inst| {
        let Some((buffer, bytes)) = constant_read(b, inst) else {
            return Rewrite::Keep;
        };
        let holds = |it: &&UboRange| {
            it.buffer == buffer && bytes.end - it.offset <= it.registers * REGISTER_BYTES
        };
        ranges.iter().find(holds).map_or(Rewrite::Keep, |range| {
            Rewrite::Value(load_at(
                b,
                b.ty(inst),
                range.pushed_at + (bytes.start - range.offset),
            ))
        })
    });
}
