//! From a direction to a place on a cube's face.
//!
//! The hardware samples a cube as an array of faces. It takes two coordinates from 1 to 2, and then
//! 8 × layer + face. Faces 0 to 5 are +x, -x, +y, -y, +z and -z.

use ir_backend::resources::{ImageAccess, ImageOperation, Level};
use ir_builder::Builder;
use ir_core::{AluOp, Scalar, Type, Value, Values};

use crate::intrinsics::CubeAmd;

const FACE_CENTRE: f32 = 1.5;
const FACES_PER_LAYER: f32 = 8.0;

/// Puts the coordinates and the gradients of `access` in the hardware's form. The face becomes part
/// of its layer.
pub(super) fn project(b: &mut Builder<'_>, access: &mut ImageAccess) {
    let cube = CubeAmd {
        x: access.coords[0],
        y: access.coords[1],
        z: access.coords[2],
    };
    let projected = b.emit(Type::F32.with_components(4), cube);
    let [t, s, twice_major, face] = [0, 1, 2, 3].map(|part| b.extract(projected, part));
    let length = b.fabs(twice_major);
    let scale = b.frcp(length);

    if let ImageOperation::Sample(Level::Gradients { ddx, ddy }) = &mut access.operation {
        let from_centre = [s, t].map(|minor| b.fmul(minor, scale));
        for slopes in [ddx, ddy] {
            *slopes = face_slopes(b, slopes, face, from_centre, scale);
        }
    }
    let centre = b.imm_f32(FACE_CENTRE);
    access.coords = [s, t]
        .map(|minor| b.alu(AluOp::FFma, &[minor, scale, centre]))
        .into();
    let faces_per_layer = b.imm_f32(FACES_PER_LAYER);
    access.layer = Some(access.layer.map_or(face, |layer| {
        b.alu(AluOp::FFma, &[layer, faces_per_layer, face])
    }));
}

/// How the coordinates within `face` change as the direction changes by `slopes`.
///
/// A coordinate is minor / (2 × |major|), so by the quotient rule it changes by `scale` times
/// (d minor - `from_centre` × 2 d|major|). The axes are those of Vulkan's "Cube Map Face Selection".
fn face_slopes(
    b: &mut Builder<'_>,
    slopes: &[Value],
    face: Value,
    from_centre: [Value; 2],
    scale: Value,
) -> Values {
    let [dx, dy, dz] = [slopes[0], slopes[1], slopes[2]];
    let [first_y_face, first_z_face] = [2.0, 4.0].map(|number| b.imm_f32(number));
    let is_x = b.flt(face, first_y_face);
    let is_z = b.fge(face, first_z_face);
    let number = b.convert(face, Scalar::U32);
    let parity = b.iand_imm(number, 1);
    let is_negative = b.ine_imm(parity, 0);
    let [signed_x, signed_y, signed_z] = [dx, dy, dz].map(|slope| {
        let negated = b.fneg(slope);
        b.select(is_negative, negated, slope)
    });
    let minus_y = b.fneg(dy);
    let minus_signed_z = b.fneg(signed_z);
    let mut by_axis = |on_x, on_y, on_z| {
        let on_others = b.select(is_z, on_z, on_y);
        b.select(is_x, on_x, on_others)
    };
    let minors = [
        by_axis(minus_signed_z, dx, signed_x),
        by_axis(minus_y, signed_z, minus_y),
    ];
    let major = by_axis(signed_x, signed_y, signed_z);

    let twice_major = b.fadd(major, major);
    (0..2)
        .map(|axis| {
            let from_major = b.fmul(from_centre[axis], twice_major);
            let difference = b.fsub(minors[axis], from_major);
            b.fmul(difference, scale)
        })
        .collect()
}
