//! Texture and image operations, with the operands that the hardware takes.
//!
//! ```text
//! tex_sample %array, (u, v, layer), offset=(1, -1)
//!     ->  image_sample_amd %low, %high, %sampler, (u, v, round(layer)), offset=0x3f01, dim=d2_array
//! ```
//!
//! A sparse access is made twice, once for its texel and once for its residency code, since a value
//! has at most four components. A selector may join the two.

use ir_backend::StageFacts;
use ir_backend::resources::{
    DescriptorRef, ImageAccess, ImageOperation, ImageResult, Level, rewrite_images,
};
use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite};
use ir_core::intrinsics::{Access, DescriptorPart, SparseResident, TexFlags};
use ir_core::{AluOp, BuiltIn, Dim, ImageTraits, Scalar, Shader, Type, Value, Values};

use super::{cube, queries};
use crate::descriptor_field::{HIGH, LOW, MASK_HIGH, MASK_LOW};
use crate::hardware::Bits;
use crate::hardware::descriptor::{Field, TRUNCATE_COORDS, image};
use crate::intrinsics::{
    ImageAtomicAmd, ImageDim, ImageFetchAmd, ImageLoadAmd, ImageQueryLodAmd, ImageSampleAmd,
    ImageStoreAmd,
};
use crate::lower::arguments::DESCRIPTOR;
use crate::lower::build::pack_fields;

/// The bits of a fragment mask for each sample, of which the low three name its fragment.
const MASK_BITS_PER_SAMPLE: u32 = 4;
/// The fragment mask of a texture that has none: each sample is its own fragment.
const IDENTITY_MASK: u32 = 0x7654_3210;

#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_images(shader: &mut Shader, facts: &StageFacts) -> Result<Progress, PassError> {
    let progress = rewrite_images(shader, facts, |b, access| Ok(lower_access(b, access)))?;
    Ok(progress
        | rewrite(shader, |b, SparseResident { code }| {
            Rewrite::Value(b.ieq_imm(code, 0))
        }))
}

fn lower_access(b: &mut Builder<'_>, mut access: ImageAccess) -> ImageResult {
    // A query only reads the descriptor, which each lane can do for itself.
    if let Some(answer) = queries::answer(b, &access) {
        return answer.into();
    }
    if access.ty.dim == Dim::Subpass {
        access.add_fragment_to_coords(b);
        access.layer = Some(b.system_value(Type::I32, BuiltIn::LAYER));
    }
    let Some(sampler) = access.sampler else {
        access.add_offset_to_coords(b);
        return access.uniformly(b, |b, access| access_texel(b, &access));
    };
    // The loop over descriptors takes quads apart, so derivatives come before it.
    if access.image.non_uniform || sampler.non_uniform {
        access.use_gradients(b);
    }
    let flat_footprint = (access.operation == ImageOperation::QueryLod)
        .then(|| queries::has_no_footprint(b, &access.coords));
    let mut result = access.uniformly(b, |b, access| match access.as_four_gathers(b) {
        Some(gathers) => four_gathers(b, &gathers),
        None => sample(b, access),
    });
    if let (Some(is_flat), Some(levels)) = (flat_footprint, &mut result.value) {
        *levels = queries::fix_level_of_detail(b, *levels, is_flat);
    }
    result
}

fn dim_of(access: &ImageAccess) -> ImageDim {
    let has_layer = access.layer.is_some() || access.ty.traits.contains(ImageTraits::ARRAYED);
    match (access.ty.dim, has_layer, access.sample.is_some()) {
        (Dim::Buffer, ..) => ImageDim::Buffer,
        (Dim::D3, ..) => ImageDim::D3,
        (Dim::Cube, ..) if access.sampler.is_some() => ImageDim::Cube,
        (Dim::D1, false, _) => ImageDim::D1,
        (Dim::D1, true, _) => ImageDim::D1Array,
        (_, false, false) => ImageDim::D2,
        (_, true, false) => ImageDim::D2Array,
        (_, false, true) => ImageDim::D2Msaa,
        (_, true, true) => ImageDim::D2MsaaArray,
    }
}

/// One field of an image's descriptor.
pub(super) fn image_dwords(b: &mut Builder<'_>, image: DescriptorRef, field: u32) -> Value {
    image.load(b, DESCRIPTOR, DescriptorPart::Image, field)
}

/// Four dwords of a descriptor, with one field cleared.
fn without(b: &mut Builder<'_>, dwords: Value, field: Field) -> Value {
    let index = field.dword % DESCRIPTOR.components();
    let dword = b.extract(dwords, index);
    let cleared = b.iand_imm(dword, !field.bits.place(field.bits.mask()));
    b.with_part(dwords, index, cleared)
}

/// The type that the hardware has for a channel of `ty`: at least a dword.
fn channel_scalar(ty: Type) -> Scalar {
    match ty.scalar().expect("a texel is made of numbers") {
        wide if wide.bits() >= u32::BITS => wide,
        narrow if narrow.is_float() => Scalar::F32,
        narrow if narrow.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    }
}

/// Reads the channels that are used, and any residency code. `read` takes the type of its result, a
/// mask of channels, and whether it is to give the code.
fn read_channels(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    mut read: impl FnMut(&mut Builder<'_>, Type, u32, bool) -> Value,
) -> ImageResult {
    let scalar = channel_scalar(access.result);
    // The hardware reads at least one channel. It can skip none of a buffer's, nor half a 64-bit one.
    let mut channels = access.used.max(1);
    if access.ty.dim == Dim::Buffer || scalar.bits() > u32::BITS {
        channels = (2 << channels.ilog2()) - 1;
    }
    let packed = read(
        b,
        Type::vector(scalar, channels.count_ones()),
        channels,
        false,
    );
    let mut in_order = b.components(packed).to_vec().into_iter();
    let texel: Values = (0..access.result.components())
        .map(|channel| match channels >> channel & 1 {
            1 => in_order.next().expect("it has a value for each bit"),
            _ => b.undef(scalar.into()),
        })
        .collect();
    ImageResult {
        value: Some(b.vector(&texel)),
        residency: access.is_sparse().then(|| read(b, Type::U32, 1, true)),
    }
}

/// An operation that takes a sampler.
fn sample(b: &mut Builder<'_>, mut access: ImageAccess) -> ImageResult {
    let dim = dim_of(&access);
    // The hardware would cut the fraction off, where Vulkan rounds.
    access.layer = access.layer.map(|layer| b.alu(AluOp::FRoundEven, &[layer]));
    if dim == ImageDim::Cube {
        cube::project(b, &mut access);
    }
    let coords: Values = access.coords.iter().copied().chain(access.layer).collect();
    let sampler = access.sampler.expect("the operation has a sampler");
    let mut base = ImageSampleAmd {
        image: image_dwords(b, access.image, LOW),
        image_high: image_dwords(b, access.image, HIGH),
        sampler: sampler.load(b, DESCRIPTOR, DescriptorPart::Sampler, LOW),
        coords: b.vector(&coords),
        offset: packed_offset(b, &access.offset),
        bias: None,
        dref: access.dref,
        ddx: None,
        ddy: None,
        lod: None,
        min_lod: access.min_lod,
        dim,
        channels: 1,
        gather: false,
        residency: false,
    };
    match &access.operation {
        ImageOperation::Sample(Level::Implicit) => {}
        ImageOperation::Sample(Level::Bias(bias)) => base.bias = Some(*bias),
        ImageOperation::Sample(Level::Explicit(lod)) => base.lod = Some(*lod),
        ImageOperation::Sample(Level::Gradients { ddx, ddy }) => {
            base.ddx = Some(b.vector(ddx));
            base.ddy = Some(b.vector(ddy));
        }
        ImageOperation::Gather { component, .. } => return gather(b, &access, base, *component),
        _ => {
            let query = ImageQueryLodAmd {
                image: base.image,
                image_high: base.image_high,
                sampler: base.sampler,
                coords: base.coords,
                dim,
            };
            return b.emit(Type::F32.with_components(2), query).into();
        }
    }
    read_channels(b, &access, |b, ty, channels, residency| {
        b.emit(
            ty,
            ImageSampleAmd {
                channels,
                residency,
                ..base
            },
        )
    })
}

/// The offsets of all axes in one dword, unless they are 0.
fn packed_offset(b: &mut Builder<'_>, offset: &[Value]) -> Option<Value> {
    let fields: Vec<_> = (0..)
        .zip(offset)
        .map(|(axis, &step)| {
            (
                Some(b.bitcast(step, Type::U32)),
                Bits::new(u8::BITS * axis, 6),
            )
        })
        .collect();
    Some(pack_fields(b, &fields)).filter(|&packed| b.const_u32(packed) != Some(0))
}

fn gather(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    base: ImageSampleAmd,
    component: u32,
) -> ImageResult {
    let gather = ImageSampleAmd {
        // A gather picks the texels that linear filtering would, whatever the sampler's filter.
        sampler: without(b, base.sampler, TRUNCATE_COORDS),
        channels: 1 << component,
        gather: true,
        ..base
    };
    ImageResult {
        value: Some(b.emit(Type::vector(channel_scalar(access.result), 4), gather)),
        residency: access.is_sparse().then(|| {
            b.emit(
                Type::U32,
                ImageSampleAmd {
                    residency: true,
                    ..gather
                },
            )
        }),
    }
}

/// A gather with an offset for each texel. The hardware has one for all four.
fn four_gathers(b: &mut Builder<'_>, gathers: &[ImageAccess; 4]) -> ImageResult {
    let results = gathers.clone().map(|gather| sample(b, gather));
    let texels = results.map(|result| b.extract(result.value.expect("a gather has a result"), 3));
    let codes = results.iter().filter_map(|result| result.residency);
    ImageResult {
        value: Some(b.vector(&texels)),
        residency: codes.reduce(|one, other| b.ior(one, other)),
    }
}

/// An operation on one texel.
fn access_texel(b: &mut Builder<'_>, access: &ImageAccess) -> ImageResult {
    let dim = dim_of(access);
    let is_read_only =
        matches!(access.operation, ImageOperation::Fetch { .. }) || access.ty.dim == Dim::Subpass;
    let image = image_dwords(b, access.image, LOW);
    let image_high = (dim != ImageDim::Buffer).then(|| image_dwords(b, access.image, HIGH));
    let mut coords: Values = access.coords.iter().copied().chain(access.layer).collect();
    if let Some(sample) = access.sample {
        let stored_as = if is_read_only {
            fragment_of(b, access, &coords, sample)
        } else {
            sample
        };
        coords.push(stored_as);
    }
    let coords = b.vector(&coords);
    let qualifiers =
        access.access | Access::NON_TEMPORAL.when(access.flags.contains(TexFlags::NON_TEMPORAL));

    match access.operation {
        _ if is_read_only => {
            let lod = match access.operation {
                ImageOperation::Fetch { lod } => lod.filter(|&lod| b.const_bits(lod) != Some(0)),
                _ => None,
            };
            let lod = lod.map(|lod| b.bitcast(lod, Type::U32));
            read_channels(b, access, |b, ty, channels, residency| {
                b.emit(
                    ty,
                    ImageFetchAmd {
                        image,
                        coords,
                        image_high,
                        lod,
                        dim,
                        channels,
                        residency,
                    },
                )
            })
        }
        ImageOperation::Store { value } => {
            let value = b.convert(value, channel_scalar(b.ty(value)));
            b.effect(ImageStoreAmd {
                value,
                image,
                coords,
                image_high,
                dim,
                access: qualifiers,
            });
            ImageResult::default()
        }
        ImageOperation::Atomic {
            op,
            data,
            compare,
            order,
        } => {
            let atomic = ImageAtomicAmd {
                image,
                coords,
                image_high,
                data,
                compare,
                dim,
                op,
                scope: access.scope,
                order,
            };
            if access.result == Type::VOID {
                b.effect(atomic);
                return ImageResult::default();
            }
            b.emit(access.result, atomic).into()
        }
        _ => {
            // Navi 23, Van Gogh and Rembrandt load wrongly with this bit set, and no load needs it.
            let image_high = image_high.map(|high| without(b, high, image::WRITE_COMPRESS));
            read_channels(b, access, |b, ty, channels, residency| {
                b.emit(
                    ty,
                    ImageLoadAmd {
                        image,
                        coords,
                        image_high,
                        dim,
                        channels,
                        residency,
                        access: qualifiers,
                    },
                )
            })
        }
    }
}

/// Where a multisampled texture keeps `sample`. Samples of the same colour share one *fragment*,
/// and a second image, the fragment mask, says which.
fn fragment_of(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    coords: &[Value],
    sample: Value,
) -> Value {
    let fetch = ImageFetchAmd {
        image: image_dwords(b, access.image, MASK_LOW),
        coords: b.vector(coords),
        image_high: Some(image_dwords(b, access.image, MASK_HIGH)),
        lod: None,
        dim: if access.layer.is_some() {
            ImageDim::D2Array
        } else {
            ImageDim::D2
        },
        channels: 1,
        residency: false,
    };
    let fetched = b.emit(Type::U32, fetch);
    let presence = b.extract(fetch.image, image::PRESENCE.dword);
    let has_mask = b.ine_imm(presence, 0);
    let identity = b.imm_u32(IDENTITY_MASK);
    let mask = b.select(has_mask, fetched, identity);
    let first_bit = b.imul_imm(sample, MASK_BITS_PER_SAMPLE);
    let shifted = b.ushr(mask, first_bit);
    let fragment = Bits::new(0, 3).extract(b, shifted);
    b.bitcast(fragment, Type::I32)
}
