//! Loads, stores and atomics on storage images.
//!
//! This generation's data port converts every format of Vulkan but those of one 64-bit integer
//! (Mesa's `isl_lower_storage_image_format`). The driver describes those as two 32-bit channels, and
//! the code splits and joins them. Their atomics go by [address](super::texel_address).

use ir_backend::resources::{ImageAccess, ImageOperation, ImageResult};
use ir_builder::Builder;
use ir_core::intrinsics::GlobalAtomic;
use ir_core::{ImageFormat, Scalar, Type, Value, Values};

use super::{Shape, coordinate, queries, sampling, surface, texel_address};
use crate::intrinsics::{ImageAtomicIntel, ImageLoadIntel, ImageStoreIntel};

const HALVES: Type = Type::vector(Scalar::U32, 2);

fn is_wide(access: &ImageAccess) -> bool {
    access.ty.texel.bits() == 64
}

fn surface_format(access: &ImageAccess) -> ImageFormat {
    if is_wide(access) {
        ImageFormat::RG32UI
    } else {
        access.ty.format
    }
}

/// A message has 32 bits for each channel.
fn channel_scalar(ty: Type) -> Scalar {
    match ty.scalar().expect("a texel is numeric") {
        scalar if scalar.is_float() => Scalar::F32,
        scalar if scalar.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    }
}

pub(super) fn load(b: &mut Builder<'_>, access: &ImageAccess) -> ImageResult {
    let Shape { dim, arrayed } = Shape::of(access);
    let load = ImageLoadIntel {
        surface: surface(b, access),
        coord: coordinate(b, access),
        dim,
        arrayed,
        format: surface_format(access),
        access: access.access,
        scope: access.scope,
    };
    let value = if is_wide(access) {
        let halves = b.emit(HALVES, load);
        let red = b.bitcast(halves, Type::U64);
        let [zero, one] = [0, 1].map(|number| b.imm_int(Type::U64, number));
        b.vector(&[red, zero, zero, one])
    } else {
        b.emit(
            access.result.with_scalar(channel_scalar(access.result)),
            load,
        )
    };
    // Only the sampler reports residency.
    let residency = match access.is_sparse() {
        true => sampling::fetch(b, access.clone(), None).residency,
        false => None,
    };
    ImageResult {
        value: Some(value),
        residency,
    }
}

pub(super) fn store(b: &mut Builder<'_>, access: &ImageAccess, texel: Value) -> ImageResult {
    let Shape { dim, arrayed } = Shape::of(access);
    let value = if is_wide(access) {
        let red = b.extract(texel, 0);
        b.bitcast(red, HALVES)
    } else {
        b.convert(texel, channel_scalar(b.ty(texel)))
    };
    let store = ImageStoreIntel {
        value,
        surface: surface(b, access),
        coord: coordinate(b, access),
        dim,
        arrayed,
        format: surface_format(access),
        access: access.access,
        scope: access.scope,
    };
    b.effect(store);
    ImageResult::default()
}

pub(super) fn atomic(b: &mut Builder<'_>, access: &ImageAccess) -> ImageResult {
    let ImageOperation::Atomic {
        op,
        data,
        compare,
        order,
    } = access.operation
    else {
        unreachable!("it is an atomic");
    };
    let scope = access.scope;
    let result = (access.result != Type::VOID).then_some(access.result);
    if !is_wide(access) {
        let Shape { dim, arrayed } = Shape::of(access);
        let atomic = ImageAtomicIntel {
            surface: surface(b, access),
            coord: coordinate(b, access),
            data,
            compare,
            dim,
            arrayed,
            format: access.ty.format,
            op,
            scope,
            order,
        };
        let old = b.emit(access.result, atomic);
        return ImageResult {
            value: result.map(|_| old),
            residency: None,
        };
    }

    // Nothing else checks the bounds of an address, and Vulkan lets no texel outside be written.
    let size = queries::first_level(b, access);
    let mut is_inside = b.imm_bool(true);
    for (&coord, &extent) in access.coords.iter().chain(&access.layer).zip(size.iter()) {
        let is_before_end = b.ult(coord, extent);
        is_inside = b.and(is_inside, is_before_end);
    }
    let inside = |b: &mut Builder<'_>| -> Values {
        let address = texel_address::of(b, access);
        let old = b.emit(
            access.result,
            GlobalAtomic {
                address,
                data,
                compare,
                op,
                scope,
                order,
            },
        );
        result.map(|_| old).into_iter().collect()
    };
    let outside = |b: &mut Builder<'_>| result.map(|ty| b.zero(ty)).into_iter().collect();
    let old = b.if_else(is_inside, result.as_slice(), inside, outside);
    ImageResult {
        value: old.first().copied(),
        residency: None,
    }
}
