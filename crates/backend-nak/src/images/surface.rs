//! Loads, stores and atomics on storage images, which the hardware calls *surfaces*.
//!
//! A surface has 1, 2 or 4 dwords a texel, and neither faces nor samples. So a cube is an array, a
//! 64-bit texel is two dwords, and a multisampled image is a larger one with a texel for each sample.

use ir_backend::resources::{ImageAccess, ImageOperation, ImageResult};
use ir_builder::Builder;
use ir_core::intrinsics::{Access, TexFlags};
use ir_core::{Dim, Scalar, Type, Value};

use super::{emit_read, queries, registers, widen_texel};
use crate::atomics::{ATOMIC_ACCESS, Atomic, Plain};
use crate::hardware::{OFFSET_BITS, OFFSET_STEPS};
use crate::intrinsics::{SuatomNv, SuldNv, SustNv, TexOp, TexOptions};

pub(super) fn lower(b: &mut Builder<'_>, access: &ImageAccess, handle: Value) -> ImageResult {
    let mut coords = access.coords.clone();
    if let Some(sample) = access.sample {
        step_to_sample(b, handle, sample, &mut coords);
    }
    coords.extend(access.layer);
    let is_non_temporal = access.flags.contains(TexFlags::NON_TEMPORAL);
    let texel = SuldNv {
        handle,
        coords: registers(b, &coords),
        dim: match access.ty.dim {
            Dim::Cube | Dim::Rect => Dim::D2,
            dim => dim,
        },
        options: TexOptions::ARRAY.when(access.layer.is_some())
            | TexOptions::SPARSE.when(access.is_sparse()),
        access: access.access | Access::NON_TEMPORAL.when(is_non_temporal),
    };
    match access.operation {
        ImageOperation::Store { value } => store(b, texel, value),
        ImageOperation::Atomic {
            op,
            data,
            compare,
            order,
        } => {
            let atomic = Atomic {
                op,
                data,
                compare,
                scope: access.scope,
                order,
            };
            atomic.lower(b, access.result, |b, plain| {
                lower_atomic(b, access, texel, plain)
            })
        }
        _ => load(b, access, texel),
    }
}

fn load(b: &mut Builder<'_>, access: &ImageAccess, texel: SuldNv) -> ImageResult {
    let is_wide = access.result.bits() == u64::BITS;
    // A sparse load's uses are those of its struct, so they count as all.
    let needed = (access.used | 1).ilog2() + 1;
    let count = if is_wide {
        4
    } else {
        needed.next_power_of_two()
    };
    let scalar = if access.result.is_float() && !is_wide {
        Scalar::F32
    } else {
        Scalar::U32
    };
    let mut result = emit_read(b, access, Type::vector(scalar, count), texel);
    result.value = result.value.map(|loaded| match is_wide {
        true => widen_texel(b, loaded),
        false => pad(b, loaded, 4),
    });
    result
}

fn store(b: &mut Builder<'_>, texel: SuldNv, value: Value) -> ImageResult {
    let ty = b.ty(value);
    let scalar = ty.scalar().expect("a texel is numeric");
    let dwords = if ty.bits() == u64::BITS {
        let red = b.extract(value, 0);
        b.bitcast(red, Type::U32.with_components(2))
    } else if scalar.is_float() {
        b.convert(value, Scalar::F32)
    } else if scalar.is_signed() {
        b.convert(value, Scalar::I32)
    } else {
        b.convert(value, Scalar::U32)
    };
    let value = pad(b, dwords, b.ty(dwords).components().next_power_of_two());
    b.effect(SustNv {
        value,
        handle: texel.handle,
        coords: texel.coords,
        dim: texel.dim,
        options: texel.options,
        access: texel.access,
    });
    ImageResult::default()
}

fn lower_atomic(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    texel: SuldNv,
    plain: Plain,
) -> ImageResult {
    let coherent = SuldNv {
        access: ATOMIC_ACCESS,
        ..texel
    };
    match plain {
        Plain::Load => load(b, access, coherent),
        Plain::Store(value) => store(b, coherent, value),
        Plain::Update(update) => {
            let atomic = SuatomNv {
                handle: texel.handle,
                coords: texel.coords,
                data: update.data,
                compare: update.compare,
                dim: texel.dim,
                options: texel.options,
                op: update.op,
            };
            b.emit(access.result, atomic).into()
        }
    }
}

/// `vector`, with undefined components added until it has `count`.
fn pad(b: &mut Builder<'_>, vector: Value, count: u32) -> Value {
    let mut scalars = b.components(vector);
    let scalar = b.ty(scalars[0]);
    let undefined = b.undef(scalar);
    while scalars.len() < count as usize {
        scalars.push(undefined);
    }
    b.vector(&scalars)
}

/// Turns a pixel's x and y into those of the texel that holds one of its samples. Each sample's
/// texel lies in the pixel's block where the sample lies in the pixel.
fn step_to_sample(b: &mut Builder<'_>, handle: Value, sample: Value, coords: &mut [Value]) {
    let samples = queries::samples(b, handle);
    let block = queries::pixel_size_log2(b, samples);
    let answer = queries::query(b, TexOp::SamplePosition, &[handle, sample]);
    let from_centre = b.extract(answer, 0);
    let fraction_bits = OFFSET_STEPS.ilog2();
    for (axis, (coord, shift)) in (0..).zip(coords.iter_mut().zip(block)) {
        let signed = b.ushr_imm(from_centre, OFFSET_BITS * axis);
        let moved = b.iadd_imm(signed, OFFSET_STEPS / 2);
        let from_corner = b.iand_imm(moved, OFFSET_STEPS - 1);
        let scaled = b.ishl(from_corner, shift);
        let in_block = b.ushr_imm(scaled, fraction_bits);
        let pixel = b.bitcast(*coord, Type::U32);
        let corner = b.ishl(pixel, shift);
        *coord = b.iadd(corner, in_block);
    }
    // A sample that the image lacks is out of bounds.
    let exists = b.ult(sample, samples);
    let outside = b.imm_u32(u32::MAX);
    coords[0] = b.select(exists, coords[0], outside);
}
