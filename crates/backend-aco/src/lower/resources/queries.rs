//! An image's size, levels and samples, which are fields of its descriptor. Reading those is faster
//! than asking the texture unit.

use ir_backend::resources::{DescriptorRef, ImageAccess, ImageOperation};
use ir_builder::Builder;
use ir_core::intrinsics::{Axis, Derivative, Detail};
use ir_core::{Dim, ImageTraits, ImageType, Scalar, Type, Value, Values};

use super::images::image_dwords;
use crate::hardware::descriptor::{Field, buffer, image};
use crate::lower::arguments::DESCRIPTOR;
use crate::lower::build::add_scaled;

const CUBE_FACES: u32 = 6;

/// The answer, if `access` is one of those queries.
pub(super) fn answer(b: &mut Builder<'_>, access: &ImageAccess) -> Option<Value> {
    let fields = Fields(access.image);
    let answers: Values = match access.operation {
        ImageOperation::Size { .. } if access.ty.dim == Dim::Buffer => {
            return Some(fields.get(b, buffer::RECORDS));
        }
        ImageOperation::Size { lod } => fields.size(b, access.ty, lod),
        ImageOperation::Levels => {
            let last = fields.get(b, image::LAST_LEVEL);
            [fields.count_up_to(b, image::BASE_LEVEL, last)].into()
        }
        ImageOperation::Samples => {
            let one = b.imm_u32(1);
            let logarithm = fields.get(b, image::LAST_LEVEL);
            [b.ishl(one, logarithm)].into()
        }
        _ => return None,
    };
    // Every answer for a null descriptor is 0.
    let presence = fields.get(b, image::PRESENCE);
    let is_null = b.ieq_imm(presence, 0);
    let zero = b.imm_u32(0);
    let answers: Values = answers
        .iter()
        .map(|&answer| b.select(is_null, zero, answer))
        .collect();
    Some(b.vector(&answers))
}

#[derive(Clone, Copy)]
struct Fields(DescriptorRef);

impl Fields {
    fn get(self, b: &mut Builder<'_>, field: Field) -> Value {
        let dwords = image_dwords(b, self.0, field.dword / DESCRIPTOR.components());
        let dword = b.extract(dwords, field.dword % DESCRIPTOR.components());
        field.bits.extract(b, dword)
    }

    /// How many numbers there are from the field `first` to `last`.
    fn count_up_to(self, b: &mut Builder<'_>, first: Field, last: Value) -> Value {
        let first = self.get(b, first);
        let difference = b.isub(last, first);
        b.iadd_imm(difference, 1)
    }

    fn size(self, b: &mut Builder<'_>, ty: ImageType, lod: Option<Value>) -> Values {
        let low = self.get(b, image::WIDTH_LOW);
        let high = self.get(b, image::WIDTH_HIGH);
        let last_x = add_scaled(b, low, high, 1 << image::WIDTH_LOW.bits.count);
        let last_y = self.get(b, image::HEIGHT);
        // A plain 2D image may stand in for an array or a 3D image, and has its pitch in this field.
        let kind = self.get(b, image::TYPE);
        let is_2d = b.ieq_imm(kind, image::TYPE_2D);
        let zero = b.imm_u32(0);
        let depth_field = self.get(b, image::DEPTH);
        let last_z = b.select(is_2d, zero, depth_field);
        let layers = self.count_up_to(b, image::BASE_LAYER, last_z);

        let last_texel: &[Value] = match ty.dim {
            Dim::D1 => &[last_x],
            Dim::D3 => &[last_x, last_y, last_z],
            // A cube is square, and the height is cheaper to read.
            Dim::Cube => &[last_y, last_y],
            _ => &[last_x, last_y],
        };
        let mut size: Values = last_texel.iter().map(|&last| b.iadd_imm(last, 1)).collect();
        if !ty.traits.contains(ImageTraits::MULTISAMPLED) {
            self.minify(b, &mut size, lod);
        }
        if ty.dim == Dim::D3 {
            // A view of some slices has as many as it says, whatever its level.
            let sliced = self.get(b, image::SLICED);
            let is_sliced = b.ieq_imm(sliced, 1);
            size[2] = b.select(is_sliced, layers, size[2]);
        } else if ty.traits.contains(ImageTraits::ARRAYED) {
            let layers_each = if ty.dim == Dim::Cube { CUBE_FACES } else { 1 };
            size.push(b.udiv_imm(layers, layers_each));
        }
        size
    }

    /// Turns the size of the whole image into that of level `lod` of the view.
    fn minify(self, b: &mut Builder<'_>, size: &mut [Value], lod: Option<Value>) {
        let base = self.get(b, image::BASE_LEVEL);
        let level = lod.map_or(base, |lod| b.iadd(base, lod));
        let one = b.imm_u32(1);
        for texels in size {
            let halved = b.ushr(*texels, level);
            *texels = b.umax(halved, one);
        }
    }
}

/// Whether `coords` are the same in the whole quad.
pub(super) fn has_no_footprint(b: &mut Builder<'_>, coords: &[Value]) -> Value {
    let zero = b.imm_f32(0.0);
    let mut is_flat = b.imm_bool(true);
    for &value in coords {
        let width = b.emit(
            Type::F32,
            Derivative {
                value,
                axis: Axis::Width,
                detail: Detail::Any,
            },
        );
        let is_constant = b.feq(width, zero);
        is_flat = b.and(is_flat, is_constant);
    }
    is_flat
}

/// With no footprint the level of detail is minus infinity, which the hardware's fixed point lacks.
pub(super) fn fix_level_of_detail(b: &mut Builder<'_>, levels: Value, is_flat: Value) -> Value {
    let levels = b.convert(levels, Scalar::F32);
    let computed = b.extract(levels, 1);
    let lowest = b.imm_f32(f32::MIN);
    let fixed = b.select(is_flat, lowest, computed);
    b.with_part(levels, 1, fixed)
}
