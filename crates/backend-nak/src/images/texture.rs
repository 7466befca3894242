//! Sampling, gathers and fetches: fills the two vectors of registers that [`TexNv`] describes.

use ir_backend::resources::{ImageAccess, ImageOperation, ImageResult, Level};
use ir_builder::Builder;
use ir_core::{AluOp, Dim, ImageTraits, Scalar, Type, Value, Values};

use super::{emit_read, queries, registers, widen_texel};
use crate::hardware::texture::{
    GATHER_OFFSET_BITS, LAYER_BITS, LEVEL_BITS, LEVEL_STEPS, MAX_LAYER, OFFSET_BITS,
};
use crate::intrinsics::{LodMode, TexNv, TexOp, TexOptions};

/// No image has this many levels, so a higher clamp would change nothing.
const LEVEL_LIMIT: u32 = 16;

pub(super) fn lower(b: &mut Builder<'_>, mut access: ImageAccess, handle: Value) -> ImageResult {
    if has_unusable_gradients(&access) {
        let size = queries::size(b, access.ty, handle, None);
        let size = b.components(size);
        access.use_explicit_level(b, &size);
    }
    if access.ty.dim == Dim::Cube && access.sampler.is_some() {
        normalize_direction(b, &mut access.coords);
    }
    let tex = instruction(b, &access, handle);
    let dwords = Type::U32.with_components(4);
    if tex.op == TexOp::QueryLod {
        let answer = b.emit(dwords, tex);
        return unpack_levels(b, answer).into();
    }
    if access.result.bits() == u64::BITS {
        let mut result = emit_read(b, &access, dwords, tex);
        result.value = result.value.map(|texel| widen_texel(b, texel));
        return result;
    }
    let scalar = if access.result.is_float() {
        Scalar::F32
    } else {
        Scalar::U32
    };
    emit_read(b, &access, dwords.with_scalar(scalar), tex)
}

/// `txd` has room for the gradients of two axes, and for no depth or clamp (`nak_nir.c`).
fn has_unusable_gradients(access: &ImageAccess) -> bool {
    matches!(
        access.operation,
        ImageOperation::Sample(Level::Gradients { .. })
    ) && (access.coords.len() > 2 || access.dref.is_some() || access.min_lod.is_some())
}

/// The hardware picks a cube's face, but does not divide by the coordinate that points at it.
fn normalize_direction(b: &mut Builder<'_>, direction: &mut [Value]) {
    let [x, y, z] = [0, 1, 2].map(|axis| b.fabs(direction[axis]));
    let longer = b.fmax(x, y);
    let longest = b.fmax(longer, z);
    let scale = b.frcp(longest);
    for coordinate in direction {
        *coordinate = b.fmul(*coordinate, scale);
    }
}

fn instruction(b: &mut Builder<'_>, access: &ImageAccess, handle: Value) -> TexNv {
    let mut component = 0;
    let mut texel_offsets = None;
    let op = match access.operation {
        ImageOperation::Sample(Level::Gradients { .. }) => TexOp::Gradients,
        ImageOperation::Sample(_) => TexOp::Sample,
        ImageOperation::Fetch { .. } => TexOp::Fetch,
        ImageOperation::QueryLod => TexOp::QueryLod,
        ImageOperation::Gather {
            component: wanted,
            offsets,
        } => {
            component = wanted;
            texel_offsets = offsets;
            TexOp::Gather
        }
        _ => unreachable!("queries and surface operations are lowered elsewhere"),
    };
    let (lod, level) = level_operand(b, access);
    let layer = layer_operand(b, access);
    let offset_bits = if op == TexOp::Gather {
        GATHER_OFFSET_BITS
    } else {
        OFFSET_BITS
    };
    let offset = pack_offsets(b, &access.offset, offset_bits);
    let clamp = access.min_lod.map(|level| pack_level(b, level));

    let mut first = Values::new();
    let mut second = Values::new();
    if let ImageOperation::Sample(Level::Gradients { ddx, ddy }) = &access.operation {
        first.push(handle);
        first.extend(access.coords.iter().copied());
        first.extend(above_layer(b, layer, offset));
        second.extend(ddx.iter().zip(ddy.iter()).flat_map(|(&x, &y)| [x, y]));
    } else {
        first.extend(above_layer(b, layer, clamp));
        first.extend(access.coords.iter().copied());
        second.push(handle);
        second.extend(level);
        second.extend(offset);
        for two_texels in texel_offsets.iter().flat_map(|offsets| offsets.chunks(2)) {
            let steps: Values = two_texels
                .iter()
                .flatten()
                .map(|&step| b.imm_i32(step))
                .collect();
            second.extend(pack_offsets(b, &steps, offset_bits));
        }
        second.extend(access.dref);
        second.extend(access.sample);
    }
    TexNv {
        first: registers(b, &first),
        second: Some(registers(b, &second)),
        op,
        dim: match access.ty.dim {
            // Whether coordinates count in texels is up to the sampler.
            Dim::Rect | Dim::Subpass => Dim::D2,
            dim => dim,
        },
        lod,
        options: TexOptions::ARRAY.when(layer.is_some())
            | TexOptions::CLAMP.when(clamp.is_some())
            | TexOptions::OFFSET.when(offset.is_some())
            | TexOptions::TEXEL_OFFSETS.when(texel_offsets.is_some())
            | TexOptions::COMPARE.when(access.dref.is_some())
            | TexOptions::MULTISAMPLE.when(access.sample.is_some())
            | TexOptions::SPARSE.when(access.is_sparse()),
        component,
        bank_handle: 0,
    }
}

/// The mode, and the level or the bias if the mode has one.
fn level_operand(b: &Builder<'_>, access: &ImageAccess) -> (LodMode, Option<Value>) {
    match access.operation {
        ImageOperation::Sample(Level::Bias(bias)) => (LodMode::Bias, Some(bias)),
        ImageOperation::Sample(Level::Explicit(level))
        | ImageOperation::Fetch { lod: Some(level) }
            if b.const_bits(level) != Some(0) && access.sample.is_none() =>
        {
            (LodMode::Lod, Some(level))
        }
        ImageOperation::Sample(Level::Implicit | Level::Gradients { .. })
        | ImageOperation::QueryLod => (LodMode::Auto, None),
        _ => (LodMode::Zero, None),
    }
}

/// The layer as an integer of [`LAYER_BITS`].
fn layer_operand(b: &mut Builder<'_>, access: &ImageAccess) -> Option<Value> {
    let is_arrayed = access.ty.traits.contains(ImageTraits::ARRAYED);
    let Some(layer) = access.layer else {
        // A query for the level of detail has none, and the instruction still wants one.
        return is_arrayed.then(|| b.imm_u32(0));
    };
    if b.ty(layer).is_float() {
        let nearest = b.alu(AluOp::FRoundEven, &[layer]);
        return Some(to_unsigned(b, nearest, MAX_LAYER));
    }
    let unsigned = b.bitcast(layer, Type::U32);
    let last = b.imm_u32(MAX_LAYER);
    Some(b.umin(unsigned, last))
}

fn pack_level(b: &mut Builder<'_>, level: Value) -> Value {
    let steps_per_level = b.imm_f32(LEVEL_STEPS as f32);
    let steps = b.fmul(level, steps_per_level);
    to_unsigned(b, steps, LEVEL_LIMIT * LEVEL_STEPS - 1)
}

/// A float as an integer from 0 to `most`.
fn to_unsigned(b: &mut Builder<'_>, float: Value, most: u32) -> Value {
    let lowest = b.imm_f32(0.0);
    let highest = b.imm_f32(most as f32);
    let positive = b.fmax(float, lowest);
    let clamped = b.fmin(positive, highest);
    b.convert(clamped, Scalar::U32)
}

/// The register that holds a layer and what shares it, unless there is neither.
fn above_layer(b: &mut Builder<'_>, layer: Option<Value>, high: Option<Value>) -> Option<Value> {
    let high = high.map(|high| b.ishl_imm(high, LAYER_BITS));
    layer
        .into_iter()
        .chain(high)
        .reduce(|low, high| b.ior(low, high))
}

/// Signed steps of `bits` each, with the first lowest. One that does not fit is clamped.
fn pack_offsets(b: &mut Builder<'_>, steps: &[Value], bits: u32) -> Option<Value> {
    let mut packed = None;
    for (position, &step) in (0..).zip(steps) {
        let lowest = b.imm_i32(-1 << (bits - 1));
        let highest = b.imm_i32((1 << (bits - 1)) - 1);
        let clamped = b.alu(AluOp::SClamp, &[step, lowest, highest]);
        let unsigned = b.bitcast(clamped, Type::U32);
        let field = b.iand_imm(unsigned, (1 << bits) - 1);
        let placed = b.ishl_imm(field, bits * position);
        packed = Some(packed.map_or(placed, |lower| b.ior(lower, placed)));
    }
    packed
}

/// The mip level and the level of detail as floats, from the answer of [`TexOp::QueryLod`].
fn unpack_levels(b: &mut Builder<'_>, answer: Value) -> Value {
    let first_bit = b.imm_u32(0);
    let bits = b.imm_u32(LEVEL_BITS);
    let per_step = b.imm_f32(1.0 / LEVEL_STEPS as f32);
    let fields = [
        (1, AluOp::UBitfieldExtract, Type::U32),
        (0, AluOp::SBitfieldExtract, Type::I32),
    ];
    let levels = fields.map(|(component, extract, ty)| {
        let dword = b.extract(answer, component);
        let dword = b.bitcast(dword, ty);
        let whole_steps = b.alu(extract, &[dword, first_bit, bits]);
        let steps = b.convert(whole_steps, Scalar::F32);
        b.fmul(steps, per_step)
    });
    b.vector(&levels)
}
