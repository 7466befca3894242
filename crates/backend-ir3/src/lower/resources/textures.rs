//! Lowers sampling, fetches and queries of textures, and loads of input attachments.
//!
//! The texture unit takes cube directions, gradients, offsets and comparisons as they are
//! (`emit_tex` in `ir3_compiler_nir.c`). What it needs besides:
//!
//! | it | so |
//! |---|---|
//! | has no 1D textures | they get a y, in the middle of their one row |
//! | rounds a layer down | the layer is rounded to the nearest first |
//! | gives 0 if the lowest level of detail is past the last level | that is clamped first |
//! | has one offset for a whole gather | four offsets make four gathers |

use ir_backend::resources::{ImageAccess, ImageOperation, ImageResult, Level};
use ir_builder::Builder;
use ir_core::intrinsics::DescriptorPart;
use ir_core::{AluOp, BuiltIn, Dim, Scalar, Type, Value, Values};

use super::{is_arrayed, read_texel};
use crate::intrinsics::*;
use crate::{Key, descriptor_field};

const U32X4: Type = Type::vector(Scalar::U32, 4);
/// The components of `texture_size_ir3` and `texture_info_ir3`.
const LAYERS: u32 = 3;
const LEVELS: u32 = 2;
const SAMPLES: u32 = 3;
/// The texel of a gather that its offset picks.
const LOW_CORNER: u32 = 3;

/// `has_quads` says whether the stage has neighbours to find a level of detail from.
pub(super) fn lower(b: &mut Builder<'_>, access: ImageAccess, has_quads: bool) -> ImageResult {
    if let Some(gathers) = access.as_four_gathers(b) {
        return join_gathers(b, gathers);
    }
    let texture = access.image.load(
        b,
        Type::U32,
        DescriptorPart::Image,
        descriptor_field::HANDLE,
    );
    match access.operation {
        ImageOperation::Fetch { lod } => fetch(b, &access, texture, lod),
        ImageOperation::Size { lod } => size(b, &access, texture, lod).into(),
        ImageOperation::Levels => info(b, texture, LEVELS).into(),
        ImageOperation::Samples => info(b, texture, SAMPLES).into(),
        _ => filter(b, &access, texture, has_quads),
    }
}

fn join_gathers(b: &mut Builder<'_>, gathers: [ImageAccess; 4]) -> ImageResult {
    let mut texels = Values::new();
    let mut residency = None;
    for gather in gathers {
        let result = lower(b, gather, false);
        texels.push(b.extract(result.value.expect("a gather has a result"), LOW_CORNER));
        // A code is 0 if the texels are resident.
        if let Some(code) = result.residency {
            residency = Some(residency.map_or(code, |others| b.ior(others, code)));
        }
    }
    ImageResult {
        value: Some(b.vector(&texels)),
        residency,
    }
}

/// A vector of one scalar for each axis, with `y` as the second if there is only one.
fn at_least_2d(b: &mut Builder<'_>, axes: &[Value], y: f64) -> Value {
    let &[x] = axes else {
        return b.vector(axes);
    };
    let ty = b.ty(x);
    let y = if ty.is_float() {
        b.imm_float(ty, y)
    } else {
        b.zero(ty)
    };
    b.vector(&[x, y])
}

fn texel_offset(b: &mut Builder<'_>, access: &ImageAccess) -> Option<Value> {
    (access.constant_offset(b) != Some([0; 3])).then(|| at_least_2d(b, &access.offset, 0.0))
}

/// Lowers an operation that has a sampler.
fn filter(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    texture: Value,
    has_quads: bool,
) -> ImageResult {
    let sampler = access
        .sampler
        .expect("the other operations on a texture have a sampler");
    let sampler = sampler.load(
        b,
        Type::U32,
        DescriptorPart::Sampler,
        descriptor_field::HANDLE,
    );
    let coord = at_least_2d(b, &access.coords, 0.5);
    let layer = access.layer.map(|layer| b.alu(AluOp::FRoundEven, &[layer]));
    let offset = texel_offset(b, access);
    let min_lod = access
        .min_lod
        .map(|lod| clamp_to_last_level(b, texture, lod));
    let dref = access.dref;
    let dim = access.ty.dim;

    let level = match access.operation {
        ImageOperation::Sample(ref level) => level,
        ImageOperation::Gather { component, .. } => {
            return read_texel(b, access, |b, ty, residency| {
                b.emit(
                    ty,
                    GatherIr3 {
                        texture,
                        sampler,
                        coord,
                        dref,
                        layer,
                        offset,
                        dim,
                        component,
                        residency,
                    },
                )
            });
        }
        _ => {
            let query = QueryLodIr3 {
                texture,
                sampler,
                coord,
                dim,
            };
            return b.emit(Type::F32.with_components(2), query).into();
        }
    };
    let (lod, [ddx, ddy]) = match *level {
        Level::Implicit | Level::Bias(_) if has_quads => {
            let bias = if let Level::Bias(bias) = *level {
                Some(bias)
            } else {
                None
            };
            return read_texel(b, access, |b, ty, residency| {
                b.emit(
                    ty,
                    SampleIr3 {
                        texture,
                        sampler,
                        coord,
                        dref,
                        layer,
                        offset,
                        bias,
                        min_lod,
                        dim,
                        residency,
                    },
                )
            });
        }
        // OpenGL allows these in any stage, and takes the first level there.
        Level::Implicit => (Some(b.imm_f32(0.0)), [None; 2]),
        Level::Bias(lod) | Level::Explicit(lod) => (Some(lod), [None; 2]),
        Level::Gradients { ref ddx, ref ddy } => (
            None,
            [ddx, ddy].map(|slopes| Some(at_least_2d(b, slopes, 0.0))),
        ),
    };
    read_texel(b, access, |b, ty, residency| {
        b.emit(
            ty,
            SampleLodIr3 {
                texture,
                sampler,
                coord,
                dref,
                layer,
                offset,
                lod,
                ddx,
                ddy,
                min_lod,
                dim,
                residency,
            },
        )
    })
}

fn clamp_to_last_level(b: &mut Builder<'_>, texture: Value, lod: Value) -> Value {
    let levels = info(b, texture, LEVELS);
    let last = b.iadd_imm(levels, u32::MAX);
    let last = b.alu_as(AluOp::S2F, Type::F32, &[last]);
    b.fmin(lod, last)
}

fn fetch(
    b: &mut Builder<'_>,
    access: &ImageAccess,
    texture: Value,
    lod: Option<Value>,
) -> ImageResult {
    let fetch = FetchIr3 {
        texture,
        coord: at_least_2d(b, &access.coords, 0.0),
        layer: access.layer,
        offset: texel_offset(b, access),
        lod: lod.filter(|&lod| b.const_bits(lod) != Some(0)),
        sample: access.sample,
        dim: access.ty.dim,
        residency: false,
    };
    read_texel(b, access, |b, ty, residency| {
        b.emit(ty, FetchIr3 { residency, ..fetch })
    })
}

/// An input attachment is an array texture, fetched at the fragment's own pixel. With multiview, each
/// view is a layer.
pub(super) fn load_attachment(b: &mut Builder<'_>, access: &ImageAccess, key: &Key) -> ImageResult {
    let is_unsigned = !access.ty.texel.is_float() && !access.ty.texel.is_signed();
    let field = if is_unsigned {
        descriptor_field::UNSIGNED_ATTACHMENT_HANDLE
    } else {
        descriptor_field::HANDLE
    };
    let which = if key.view_mask == 0 {
        BuiltIn::LAYER
    } else {
        BuiltIn::VIEW_INDEX
    };
    // An index into the stage's own table has no way to say that it is not uniform.
    access.uniformly(b, |b, mut access| {
        access.add_fragment_to_coords(b);
        access.layer = Some(b.system_value(Type::U32, which));
        let texture = access
            .image
            .load(b, Type::U32, DescriptorPart::Image, field);
        fetch(b, &access, texture, None)
    })
}

fn size(b: &mut Builder<'_>, access: &ImageAccess, texture: Value, lod: Option<Value>) -> Value {
    let dim = access.ty.dim;
    let arrayed = is_arrayed(access);
    let lod = lod.unwrap_or_else(|| b.imm_u32(0));
    let size = b.emit(
        U32X4,
        TextureSizeIr3 {
            texture,
            lod,
            dim,
            arrayed,
        },
    );
    let axes = match dim {
        Dim::D1 | Dim::Buffer => 1,
        Dim::D3 => 3,
        _ => 2,
    };
    b.swizzle(size, (0..axes).chain(arrayed.then_some(LAYERS)))
}

fn info(b: &mut Builder<'_>, texture: Value, component: u32) -> Value {
    let info = b.emit(U32X4, TextureInfoIr3 { texture });
    b.extract(info, component)
}
