//! Questions about an image, which `txq` answers from the image's entry in the device's table.

use ir_builder::Builder;
use ir_core::{AluOp, Dim, ImageTraits, ImageType, Type, Value};

use super::registers;
use crate::hardware::texture::{CUBE_FACES, LEVELS_COMPONENT, SAMPLES_COMPONENT};
use crate::intrinsics::{LodMode, TexNv, TexOp, TexOptions};

pub(super) fn query(b: &mut Builder<'_>, op: TexOp, operands: &[Value]) -> Value {
    let query = TexNv {
        first: registers(b, operands),
        second: None,
        op,
        // A query ignores this.
        dim: Dim::D2,
        lod: LodMode::Auto,
        options: TexOptions::NONE,
        component: 0,
        bank_handle: 0,
    };
    b.emit(Type::U32.with_components(4), query)
}

fn dimension(b: &mut Builder<'_>, handle: Value, lod: Option<Value>) -> Value {
    let lod = lod.unwrap_or_else(|| b.imm_u32(0));
    query(b, TexOp::Dimension, &[handle, lod])
}

/// The size in texels, then the layers or the cubes.
pub(super) fn size(b: &mut Builder<'_>, ty: ImageType, handle: Value, lod: Option<Value>) -> Value {
    let answer = dimension(b, handle, lod);
    if !ty.traits.contains(ImageTraits::STORAGE) {
        return answer;
    }
    // The table describes a storage image as a plain array of two dimensions.
    let mut size = b.components(answer);
    if ty.dim == Dim::Cube {
        size[2] = b.udiv_imm(size[2], CUBE_FACES);
    }
    if ty.traits.contains(ImageTraits::MULTISAMPLED) {
        let samples = samples(b, handle);
        for (extent, shift) in size.iter_mut().zip(pixel_size_log2(b, samples)) {
            *extent = b.ushr(*extent, shift);
        }
    }
    b.vector(&size)
}

pub(super) fn levels(b: &mut Builder<'_>, handle: Value) -> Value {
    let answer = dimension(b, handle, None);
    b.extract(answer, LEVELS_COMPONENT)
}

pub(super) fn samples(b: &mut Builder<'_>, handle: Value) -> Value {
    let answer = query(b, TexOp::TextureType, &[handle]);
    b.extract(answer, SAMPLES_COMPONENT)
}

/// A multisampled storage image has a texel for each sample. A pixel is a block of them that is
/// square or twice as wide as it is high, and this gives log2 of its width and height.
pub(super) fn pixel_size_log2(b: &mut Builder<'_>, samples: Value) -> [Value; 2] {
    // A null descriptor has no samples.
    let at_least_one = b.ior_imm(samples, 1);
    let area = b.alu(AluOp::FindUMsb, &[at_least_one]);
    let height = b.ushr_imm(area, 1);
    [b.isub(area, height), height]
}
