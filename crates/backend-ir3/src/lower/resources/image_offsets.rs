//! Gives each access to a storage image its byte offset.
//!
//! Before the 6xx, an image load, store or atomic takes the texel's offset besides its coordinate,
//! and the shader must compute it (`ir3_a4xx.c`). The driver puts the three factors in the constant
//! file for each image.
//!
//! ```text
//! %offset = %x × bytes per pixel + %y × y stride + %z × z stride
//! ```
//!
//! The factors get their place in the file only later, so they are read with `load_image_stride_ir3`
//! until [`lower_image_strides`] resolves that. With the key's `image_offsets`, the lowering of images
//! makes the offset an operand of the access. [`lower_image_offsets`] is a pass for a shader that
//! still has its image values, and pairs the offset with the coordinate by `texel_address_ir3`.

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite, try_rewrite_each};
use ir_core::intrinsics::{ImageOp, Load};
use ir_core::{Attr, Dim, Scalar, Shader, Type, Value};

use crate::hardware::VEC4_DWORDS;
use crate::hardware::parameters::IMAGE_DWORDS;
use crate::intrinsics::{LoadImageStrideIr3, StrideDim, TexelAddressIr3};
use crate::layout::ImageBinding;
use crate::lower::constants::load_relative;

/// More than any constant file has room for. It keeps the arithmetic on indices from overflowing.
const MAX_IMAGES: u32 = 1024;
/// Loads, stores and atomics all have the coordinate after the image.
const COORD_OPERAND: usize = 1;

/// Pairs the coordinate of each load, store and atomic with its offset. Returns the images, in the
/// order of their indices.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_image_offsets(shader: &mut Shader) -> Result<Vec<ImageBinding>, PassError> {
    let mut images = Vec::new();
    try_rewrite_each(shader, |b, inst| -> Result<_, PassError> {
        let (image, coord) = match b.intrinsic_of(inst) {
            Some(ImageOp::ImageLoad(load)) => (load.image, load.coord),
            Some(ImageOp::ImageStore(store)) => (store.image, store.coord),
            // An atomic takes a pointer to its image.
            Some(ImageOp::ImageAtomic(atomic)) => (b.load(atomic.image), atomic.coord),
            _ => return Ok(Rewrite::Keep),
        };
        let is_lowered = b.is::<TexelAddressIr3>(coord);
        // An input attachment is read as an image too, but is no storage image.
        let is_storage = b
            .as_image(b.ty(image))
            .is_some_and(|ty| ty.dim != Dim::Subpass);
        if is_lowered || !is_storage {
            return Ok(Rewrite::Keep);
        }
        let index = image_index(b, image, &mut images)?;
        let offset = texel_offset(b, coord, |b, dim| {
            b.emit(Type::U32, LoadImageStrideIr3 { image: index, dim })
        });
        let address = b.emit(
            b.ty(coord),
            TexelAddressIr3 {
                image,
                coord,
                offset,
            },
        );
        b.set_src(inst, COORD_OPERAND, address);
        Ok(Rewrite::Changed)
    })?;
    Ok(images)
}

/// The offset of the texel at `coord`, in an image whose factors `load_stride` reads.
pub(super) fn texel_offset(
    b: &mut Builder<'_>,
    coord: Value,
    mut load_stride: impl FnMut(&mut Builder<'_>, StrideDim) -> Value,
) -> Value {
    let coord = b.convert(coord, Scalar::U32);
    let mut offset = b.imm_u32(0);
    let dims = [StrideDim::Pixel, StrideDim::Y, StrideDim::Z];
    for (&position, dim) in b.components(coord).iter().zip(dims) {
        let stride = load_stride(b, dim);
        let bytes = b.imul(position, stride);
        offset = b.iadd(offset, bytes);
    }
    offset
}

/// The index of `image` in the stage's table, which its binding joins on first use.
fn image_index(
    b: &mut Builder<'_>,
    image: Value,
    images: &mut Vec<ImageBinding>,
) -> Result<Value, PassError> {
    let Some(source) = ImageSource::of(b, image) else {
        return Err(PassError::unsupported(
            "a byte offset into an image that is not in a binding of fixed size",
            "give its array a length",
        ));
    };
    let first = first_image_index(images, (source.set, source.binding), source.count)?;
    Ok(b.iadd_imm(source.element, first))
}

/// The index of the first of a binding's `count` images. The binding joins `images` on first use.
pub(super) fn first_image_index(
    images: &mut Vec<ImageBinding>,
    (set, binding): (u32, u32),
    count: u32,
) -> Result<u32, PassError> {
    // Two variables may share a binding, and have different lengths.
    let covers = |known: &&ImageBinding| {
        known.set == set && known.binding == binding && known.count >= count
    };
    if let Some(known) = images.iter().find(covers) {
        return Ok(known.first_index);
    }
    let first_index = images.last().map_or(0, ImageBinding::end_index);
    PassError::check_limit(
        "images with byte offsets",
        first_index.saturating_add(count),
        MAX_IMAGES,
    )?;
    images.push(ImageBinding {
        set,
        binding,
        first_index,
        count,
    });
    Ok(first_index)
}

/// The descriptor that an image was loaded from.
struct ImageSource {
    set: u32,
    binding: u32,
    /// How many images the binding has.
    count: u32,
    /// Which of those it is, with an array of arrays counted as one.
    element: Value,
}

impl ImageSource {
    fn of(b: &mut Builder<'_>, image: Value) -> Option<Self> {
        if !b.is::<Load>(image) {
            return None;
        }
        let path = b.deref_path(b.src(image, 0));
        let shader: &Shader = b;
        let attrs = shader[shader.as_variable(path.root)?].attrs;
        let mut source = Self {
            // OpenGL has bindings, but no sets.
            set: attrs.get(Attr::Set).unwrap_or(0),
            binding: attrs.get(Attr::Binding)?,
            count: 1,
            element: b.imm_u32(0),
        };
        for &step in &path.steps {
            let array = b.pointee(b.src(step, 0))?;
            b.as_array(array)?;
            let length = b.part_count(array)?;
            let outer = b.imul_imm(source.element, length);
            let inner = b.convert(b.src(step, 1), Scalar::U32);
            source.element = b.iadd(outer, inner);
            source.count = source.count.saturating_mul(length);
        }
        Some(source)
    }
}

/// Replaces each `load_image_stride_ir3` with a load from the section that starts at vec4 `first`.
#[tracing::instrument(level = "debug", skip(shader))]
pub(crate) fn lower_image_strides(shader: &mut Shader, first: u32) -> Progress {
    let section = first.wrapping_mul(VEC4_DWORDS);
    rewrite(shader, |b, load: LoadImageStrideIr3| {
        let field = match load.dim {
            StrideDim::Pixel => 0,
            StrideDim::Y => 1,
            StrideDim::Z => 2,
        };
        let record = b.imul_imm(load.image, IMAGE_DWORDS);
        Rewrite::Value(load_relative(b, Type::U32, record, section + field))
    })
}
