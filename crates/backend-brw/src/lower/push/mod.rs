//! Push constants, the driver's values and parts of uniform buffers, which arrive in registers.
//!
//! The hardware can copy up to four ranges of memory into a thread's registers before it starts, which
//! saves a message for each load. The driver builds the first range, and the [others](ranges) are parts
//! of uniform buffers. With 32 bytes of push constants:
//!
//! ```text
//! load_push_constant 8  ->  load_push_data_intel 0, base=8
//! load_ubo 0, 68        ->  load_push_data_intel 0, base=36   (pushed from the buffer's byte 64 on)
//! ```
//!
//! Compute, task and mesh shaders get only the first range, and that as [inline data](inline).

mod inline;
mod ranges;

use std::collections::BTreeSet;

use ir_backend::lowering::{bytes_at, push_constant_bytes};
use ir_builder::{Builder, PassError, Rewrite, rewrite};
use ir_core::intrinsics::{Align, LoadConstantData, LoadPushConstant};
use ir_core::{Shader, Type, Value};
use ir_passes::{opt, target};

use super::has_workgroups;
use super::images::resolve_image_params;
use crate::Key;
use crate::hardware::instructions::access_shape;
use crate::hardware::limits::LIMITS;
use crate::hardware::{DWORD_BYTES, REGISTER_BYTES, SLOT_BYTES};
use crate::intrinsics::{
    DriverField, LoadDriverValueIntel, LoadGlobalConstantIntel, LoadPushDataIntel,
    LoadRelocConstIntel, Relocation,
};
use crate::layout::{DriverValue, PushLayout, StageLayout};

/// Reads one of the driver's values. It gets its place when the pushed data is laid out.
pub(crate) fn driver_value(b: &mut Builder<'_>, field: DriverField, index: u32) -> Value {
    let load = LoadDriverValueIntel {
        offset: b.imm_u32(0),
        field,
        first: index,
        count: 1,
    };
    b.emit(Type::U32, load)
}

/// Lays out the pushed data, and makes the shader read it.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_uniforms(
    shader: &mut Shader,
    layout: &mut StageLayout,
    key: &Key,
) -> Result<(), PassError> {
    let is_inline = has_workgroups(layout.stage);
    if is_inline || !shader.storage.constant_data.is_empty() {
        // These loads become messages that the shared steps do not know, so this is their last fit.
        target::fit_accesses(shader, access_shape);
        lower_constant_data(shader);
    }
    if is_inline {
        // Inline data is scarce, so a value that nothing uses should take none.
        opt::tidy(shader);
    }
    layout.push.constant_bytes = lower_push_constants(shader);
    let mut values = driver_values_read(shader);
    place_first_range(&mut layout.push, &values);

    if key.push_ubos && !is_inline {
        let is_robust = key.robustness.uniform_buffers;
        let chosen = ranges::choose(shader, layout, is_robust);
        if is_robust {
            values.extend(chosen.iter().filter_map(ranges::size_value));
            place_first_range(&mut layout.push, &values);
        }
        for mut range in chosen {
            range.pushed_at = layout.push.registers() * REGISTER_BYTES;
            layout.push.ubos.push(range);
        }
        ranges::load_from_registers(shader, &layout.push.ubos, is_robust);
    }
    resolve_driver_values(shader, &layout.push);
    if key.image_params {
        resolve_image_params(shader, &layout.push)?;
    }
    if is_inline {
        layout.push.inline = Some(inline::lower(shader, &layout.push));
    }
    Ok(())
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

/// Loads from memory that does not cross a multiple of 4 GiB, so that its address needs no carry.
fn load_within_4_gib(
    b: &mut Builder<'_>,
    [low, high]: [Value; 2],
    offset: Value,
    align: Align,
) -> Value {
    let low = b.iadd(low, offset);
    let halves = b.vector(&[low, high]);
    let address = b.bitcast(halves, Type::U64);
    b.emit(b.current_type(), LoadGlobalConstantIntel { address, align })
}

/// The driver uploads a shader's constant tables after its code. An index past a table may give
/// anything, but must not leave that memory.
fn lower_constant_data(shader: &mut Shader) {
    let size = shader.storage.constant_data.len() as u32;
    rewrite(shader, |b, LoadConstantData { offset, .. }| {
        let ty = b.current_type();
        let scalar_bytes = ty.bits() / u8::BITS;
        let last = size.saturating_sub(bytes_at(0, ty).end);
        let last = b.imm_u32(last - last % scalar_bytes);
        let offset = b.umin(last, offset);
        let halves = [Relocation::ConstantDataLow, Relocation::ConstantDataHigh]
            .map(|which| b.emit(Type::U32, LoadRelocConstIntel { which }));
        Rewrite::Value(load_within_4_gib(
            b,
            halves,
            offset,
            Align::bytes(scalar_bytes),
        ))
    });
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

fn driver_values_read(shader: &Shader) -> BTreeSet<DriverValue> {
    let loads = shader.all_insts().filter_map(|inst| shader.intrinsic(inst));
    let values = loads.flat_map(
        |LoadDriverValueIntel {
             field,
             first,
             count,
             ..
         }| { (first..first + count).map(move |index| DriverValue { field, index }) },
    );
    values.collect()
}

/// Puts `values`, and then the images' parameters, after the push constants.
fn place_first_range(push: &mut PushLayout, values: &BTreeSet<DriverValue>) {
    push.values = values.iter().copied().collect();
    push.driver_values = (!values.is_empty()).then_some(push.constant_bytes);
    let end = push.constant_bytes + DWORD_BYTES * values.len() as u32;
    push.image_params = end.next_multiple_of(SLOT_BYTES);
}

fn resolve_driver_values(shader: &mut Shader, push: &PushLayout) {
    let Some(start) = push.driver_values else {
        return;
    };
    rewrite(shader, |b, load: LoadDriverValueIntel| {
        // The values are in order, so those of one load lie in a row.
        let first = DriverValue {
            field: load.field,
            index: load.first,
        };
        let position = push
            .values
            .binary_search(&first)
            .expect("every value that is read was listed");
        let pushed = LoadPushDataIntel {
            offset: b.imul_imm(load.offset, DWORD_BYTES),
            base: start + DWORD_BYTES * position as u32,
            range: DWORD_BYTES * load.count,
        };
        Rewrite::Value(b.emit(Type::U32, pushed))
    });
}
