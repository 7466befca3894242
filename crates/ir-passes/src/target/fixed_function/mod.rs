//! Fixed-function state, as code at the end of a shader.
//!
//! An API may have state that the hardware has no unit for. The driver then compiles a variant of
//! the shader for that state. Each pass takes the final outputs from
//! [`gather_outputs`](crate::io::gather_outputs), and so leaves locals to be cleaned up.

pub(super) mod alpha_test;
pub(super) mod blend;
pub(super) mod clip_planes;

use ir_builder::Builder;
use ir_core::{IoAccess, IoFlags, Location, Scalar, Shader, Value};

use crate::io::GatheredOutput;

/// The outputs of one slot as an `f32x4`. Unwritten components are those of (0, 0, 0, 1), and the
/// second source of dual-source blending is left out.
fn as_vec4(b: &mut Builder<'_>, outputs: &[GatheredOutput]) -> Value {
    let mut scalars = [0.0, 0.0, 0.0, 1.0].map(|value| b.imm_f32(value));
    for output in outputs {
        if !output.io.flags.contains(IoFlags::DUAL_SOURCE) {
            scalars[usize::from(output.io.component)] = b.convert(output.value, Scalar::F32);
        }
    }
    b.vector(&scalars)
}

/// Whether the shader stores floats to a location that `is_wanted` accepts.
fn stores_floats(shader: &Shader, is_wanted: impl Fn(Location) -> bool) -> bool {
    let is_float_store = |access: IoAccess| {
        access
            .value
            .is_some_and(|value| shader.ty(value).is_float())
    };
    shader
        .io_accesses()
        .any(|(_, access)| is_wanted(access.io.location) && is_float_store(access))
}
