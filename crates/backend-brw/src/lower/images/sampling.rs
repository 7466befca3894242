//! Filtering, gathering and fetching: the sampler's messages.
//!
//! What no message takes is turned into what one does, as in Mesa's `brw_postprocess_nir_opts`:
//!
//! | access | becomes |
//! |---|---|
//! | gradients on a cube, a 3D image or an array, or with a lowest level | a computed level |
//! | a comparison with both a bias and a lowest level | gradients, and then a computed level |
//! | a gather's offset that is not a constant from -8 to 7; any offset of a fetch | other coordinates |
//! | a gather with four offsets | four gathers |
//! | a sparse comparison | a second message for the residency, which does not compare |

use ir_backend::resources::{ImageAccess, ImageOperation, ImageResult, Level};
use ir_builder::Builder;
use ir_core::intrinsics::{DescriptorPart, TexFlags};
use ir_core::{BuiltIn, Dim, Scalar, Type, Value, Values};

use super::{Shape, coordinate, queries, surface, texel_and_residency};
use crate::descriptors::field;
use crate::intrinsics::{
    FetchIntel, LoadPixelCoordIntel, SampleExplicitIntel, SampleIntel, SamplerMessage,
};
use crate::lower::with_uniform;

/// The bits that a message's header has for the offset along one axis.
const OFFSET_BITS: u32 = 4;
/// The offsets that fit them.
const HEADER_OFFSETS: std::ops::RangeInclusive<i32> = -8..=7;

/// Computes what all lanes of a quad must compute, which inside a loop over handles some would not.
pub(super) fn prepare(b: &mut Builder<'_>, access: &mut ImageAccess) {
    let has_bias = matches!(access.operation, ImageOperation::Sample(Level::Bias(_)));
    if has_bias && access.dref.is_some() && access.min_lod.is_some() {
        access.use_gradients(b);
    }
    if access.ty.dim == Dim::Cube && access.sampler.is_some() {
        normalize_direction(b, access);
    }
}

/// The sampler finds a cube's face by the component that is 1 or -1.
fn normalize_direction(b: &mut Builder<'_>, access: &mut ImageAccess) {
    // Gradients are of the direction as it is given, and become a level first.
    if matches!(
        access.operation,
        ImageOperation::Sample(Level::Gradients { .. })
    ) {
        return;
    }
    let [x, y, z] = [0, 1, 2].map(|axis| b.fabs(access.coords[axis]));
    let longer = b.fmax(x, y);
    let longest = b.fmax(longer, z);
    let scale = b.frcp(longest);
    for coord in access.coords.iter_mut() {
        *coord = b.fmul(*coord, scale);
    }
}

/// Lowers a filtered access, or a query for its level.
pub(super) fn sample(b: &mut Builder<'_>, mut access: ImageAccess) -> ImageResult {
    let has_gradients = matches!(
        access.operation,
        ImageOperation::Sample(Level::Gradients { .. })
    );
    if has_gradients
        && (access.coords.len() > 2 || access.layer.is_some() || access.min_lod.is_some())
    {
        let size = queries::first_level(b, &access);
        access.use_explicit_level(b, &size);
        if access.ty.dim == Dim::Cube {
            normalize_direction(b, &mut access);
        }
    }
    if let ImageOperation::Sample(Level::Explicit(level)) = &mut access.operation
        && let Some(min_lod) = access.min_lod.take()
    {
        *level = b.fmax(*level, min_lod);
    }
    filter(b, access)
}

pub(super) fn gather(b: &mut Builder<'_>, mut access: ImageAccess) -> ImageResult {
    if let Some(gathers) = access.as_four_gathers(b) {
        let mut texels = Values::new();
        let mut residency = None;
        for one in gathers {
            let corner = one.used.trailing_zeros();
            let result = gather(b, one);
            texels.push(b.extract(result.value.expect("a gather has texels"), corner));
            if let Some(lanes) = result.residency {
                residency = Some(residency.map_or(lanes, |earlier| b.iand(earlier, lanes)));
            }
        }
        return ImageResult {
            value: Some(b.vector(&texels)),
            residency,
        };
    }
    let fits_header = |offset: [i32; 3]| offset.iter().all(|step| HEADER_OFFSETS.contains(step));
    if !access.constant_offset(b).is_some_and(fits_header) {
        add_offset_to_floats(b, &mut access);
    }
    filter(b, access)
}

fn add_offset_to_floats(b: &mut Builder<'_>, access: &mut ImageAccess) {
    let offset = std::mem::take(&mut access.offset);
    for (axis, &step) in offset.iter().enumerate() {
        let mut step = b.convert(step, Scalar::F32);
        // A rectangle's coordinates count texels already.
        if access.ty.dim != Dim::Rect {
            let texels = queries::first_level(b, access)[axis];
            let texels = b.convert(texels, Scalar::F32);
            let texel_width = b.frcp(texels);
            step = b.fmul(step, texel_width);
        }
        access.coords[axis] = b.fadd(access.coords[axis], step);
    }
}

/// Sends an access that some message takes, but for its offset and its residency.
fn filter(b: &mut Builder<'_>, mut access: ImageAccess) -> ImageResult {
    if access.ty.dim == Dim::Rect {
        add_offset_to_floats(b, &mut access);
    }
    // With a comparison, the sampler can report the wrong residency (`intel_nir_lower_sparse.c`).
    if access.is_sparse() && access.dref.is_some() {
        let mut probe = access.clone();
        probe.dref = None;
        access.flags = access.flags.without(TexFlags::SPARSE);
        return ImageResult {
            value: filter(b, access).value,
            residency: filter(b, probe).residency,
        };
    }
    if access.constant_offset(b) == Some([0; 3]) {
        return send(b, &access, None);
    }

    let mut packed = b.imm_u32(0);
    for (&step, position) in access.offset.iter().zip([2, 1, 0]) {
        let nibble = b.iand_imm(step, (1 << OFFSET_BITS) - 1);
        let placed = b.ishl_imm(nibble, position * OFFSET_BITS);
        packed = b.ior(packed, placed);
    }
    let types = [texel_type(&access), Type::U32];
    let types = &types[..1 + usize::from(access.is_sparse())];
    let values = with_uniform(b, packed, types, |b, offset| {
        let result = send(b, &access, Some(offset));
        result.value.into_iter().chain(result.residency).collect()
    });
    ImageResult {
        value: Some(values[0]),
        residency: values.get(1).copied(),
    }
}

/// The sampler returns 16 or 32 bits for each channel.
fn texel_type(access: &ImageAccess) -> Type {
    match access.result.bits() {
        16 | 32 => access.result,
        _ if access.result.is_float() => access.result.with_scalar(Scalar::F32),
        _ => access.result.with_scalar(Scalar::U32),
    }
}

/// Sends the one message for `access`, with `offset` in its header.
fn send(b: &mut Builder<'_>, access: &ImageAccess, offset: Option<Value>) -> ImageResult {
    use SamplerMessage::*;
    let Shape { dim, arrayed } = Shape::of(access);
    let surface = surface(b, access);
    let sampler = access.sampler.expect("a filtered access has a sampler");
    let sampler = sampler.load(b, Type::U32, DescriptorPart::Sampler, field::HANDLE);
    let coord = coordinate(b, access);
    let reference = access.dref;
    let pick = |plain, comparing| {
        if reference.is_some() {
            comparing
        } else {
            plain
        }
    };

    let implicit = SampleIntel {
        surface,
        sampler,
        coord,
        bias: None,
        reference,
        min_lod: access.min_lod,
        offset,
        message: pick(Sample, SampleC),
        dim,
        arrayed,
    };
    let explicit = SampleExplicitIntel {
        surface,
        sampler,
        coord,
        lod: None,
        ddx: None,
        ddy: None,
        reference,
        offset,
        message: pick(SampleLz, SampleCLz),
        dim,
        arrayed,
        channel: 0,
    };
    texel_and_residency(
        b,
        texel_type(access),
        access.is_sparse(),
        |b, ty| match &access.operation {
            ImageOperation::QueryLod => b.emit(
                ty,
                SampleIntel {
                    message: Lod,
                    ..implicit
                },
            ),
            ImageOperation::Sample(Level::Implicit) => b.emit(ty, implicit),
            &ImageOperation::Sample(Level::Bias(bias)) => b.emit(
                ty,
                SampleIntel {
                    bias: Some(bias),
                    message: pick(SampleB, SampleBC),
                    ..implicit
                },
            ),
            &ImageOperation::Sample(Level::Explicit(lod)) if b.const_bits(lod) == Some(0) => {
                b.emit(ty, explicit)
            }
            &ImageOperation::Sample(Level::Explicit(lod)) => b.emit(
                ty,
                SampleExplicitIntel {
                    lod: Some(lod),
                    message: pick(SampleL, SampleLC),
                    ..explicit
                },
            ),
            ImageOperation::Sample(Level::Gradients { ddx, ddy }) => {
                let [ddx, ddy] = [ddx, ddy].map(|slopes| Some(b.vector(slopes)));
                b.emit(
                    ty,
                    SampleExplicitIntel {
                        ddx,
                        ddy,
                        message: pick(SampleD, SampleDC),
                        ..explicit
                    },
                )
            }
            &ImageOperation::Gather { component, .. } => b.emit(
                ty,
                SampleExplicitIntel {
                    channel: component,
                    message: pick(Gather4, Gather4C),
                    ..explicit
                },
            ),
            other => unreachable!("{other:?} takes no sampler"),
        },
    )
}

pub(super) fn fetch(
    b: &mut Builder<'_>,
    mut access: ImageAccess,
    lod: Option<Value>,
) -> ImageResult {
    access.add_offset_to_coords(b);
    let Shape { dim, arrayed } = Shape::of(&access);
    let lod = lod.filter(|&lod| b.const_bits(lod) != Some(0));
    let mut fetch = FetchIntel {
        surface: surface(b, &access),
        coord: coordinate(b, &access),
        lod,
        sample: None,
        mcs: None,
        message: if lod.is_some() {
            SamplerMessage::Ld
        } else {
            SamplerMessage::LdLz
        },
        dim,
        arrayed,
    };
    if let Some(sample) = access.sample {
        // Equal samples of a texel are stored once, and its MCS word says which lies where.
        fetch.coord = b.convert(fetch.coord, Scalar::U16);
        fetch.message = SamplerMessage::LdMcs;
        let words = b.emit(Type::vector(Scalar::U32, 2), fetch);
        let mut halves = Values::new();
        for &word in b.components(words).iter() {
            let upper = b.ushr_imm(word, u16::BITS);
            halves.extend([word, upper].map(|half| b.convert(half, Scalar::U16)));
        }
        fetch.mcs = Some(b.vector(&halves));
        fetch.sample = Some(b.convert(sample, Scalar::U16));
        fetch.message = SamplerMessage::Ld2dmsW;
    }
    texel_and_residency(b, texel_type(&access), access.is_sparse(), |b, ty| {
        b.emit(ty, fetch)
    })
}

/// An input attachment is an array texture, which is fetched at the fragment's own pixel and layer.
pub(super) fn read_attachment(b: &mut Builder<'_>, mut access: ImageAccess) -> ImageResult {
    let pixel = b.emit(Type::vector(Scalar::U16, 2), LoadPixelCoordIntel {});
    let pixel = b.convert(pixel, Scalar::I32);
    access.offset = b.components(pixel);
    access.layer = Some(b.system_value(Type::I32, BuiltIn::LAYER));
    fetch(b, access, None)
}
