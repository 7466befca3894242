//! Computes a level of detail from gradients, for hardware that takes none for some images.
//!
//! The formulas are those of the Vulkan specification's "Scale Factor Operation" and "Cube Map
//! Derivative Transformation".

use ir_builder::Builder;
use ir_core::{AluOp, Dim, Scalar, Value, Values};

use super::{ImageAccess, ImageOperation, Level};

impl ImageAccess {
    /// Turns gradients into an explicit level of detail, which also obeys `min_lod`. Any other
    /// access stays as it is. `size` has the integer size of the image's first level.
    pub fn use_explicit_level(&mut self, b: &mut Builder<'_>, size: &[Value]) {
        let ImageOperation::Sample(Level::Gradients { ddx, ddy }) = &self.operation else {
            return;
        };
        let [along_x, along_y] = [ddx, ddy].map(|slopes| {
            let slopes = match self.ty.dim {
                Dim::Cube => face_slopes(b, &self.coords, slopes),
                _ => slopes.clone(),
            };
            squared_texels(b, &slopes, size)
        });
        let longest = b.fmax(along_x, along_y);
        let twice_the_level = b.alu(AluOp::FLog2, &[longest]);
        let half = b.imm_f32(0.5);
        let mut level = b.fmul(twice_the_level, half);
        if let Some(min_lod) = self.min_lod.take() {
            level = b.fmax(level, min_lod);
        }
        self.operation = ImageOperation::Sample(Level::Explicit(level));
    }
}

/// The square of how many texels one pixel steps over.
fn squared_texels(b: &mut Builder<'_>, slopes: &[Value], size: &[Value]) -> Value {
    let mut sum = None;
    for (&slope, &texels) in slopes.iter().zip(size) {
        let texels = b.convert(texels, Scalar::F32);
        let step = b.fmul(slope, texels);
        let square = b.fmul(step, step);
        sum = Some(sum.map_or(square, |others| b.fadd(others, square)));
    }
    sum.expect("an image has an axis")
}

/// How a cube face's two coordinates change, up to their signs, as `direction` changes by `slopes`.
fn face_slopes(b: &mut Builder<'_>, direction: &[Value], slopes: &[Value]) -> Values {
    let [x, y, z] = [0, 1, 2].map(|axis| b.fabs(direction[axis]));
    let longest_of_xy = b.fmax(x, y);
    let is_z_major = b.fge(z, longest_of_xy);
    let is_y_over_x = b.fge(y, x);
    // The two minor axes, and then the major one.
    let mut major_last = |vector: &[Value]| {
        let minor_of_xy = b.select(is_y_over_x, vector[0], vector[1]);
        let major_of_xy = b.select(is_y_over_x, vector[1], vector[0]);
        let other_minor = b.select(is_z_major, major_of_xy, vector[2]);
        let major = b.select(is_z_major, vector[2], major_of_xy);
        [minor_of_xy, other_minor, major]
    };
    let point = major_last(direction);
    let change = major_last(slopes);

    // A face coordinate is `minor / major / 2`, plus a constant.
    let inverse = b.frcp(point[2]);
    let half = b.imm_f32(0.5);
    let scale = b.fmul(inverse, half);
    let relative_change = b.fmul(change[2], inverse);
    let slope_of = |axis: usize| {
        let from_major = b.fmul(point[axis], relative_change);
        let difference = b.fsub(change[axis], from_major);
        b.fmul(difference, scale)
    };
    (0..2).map(slope_of).collect()
}
