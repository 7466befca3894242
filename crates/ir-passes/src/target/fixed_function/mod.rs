//! Fixed-function state, as code at the end of a shader. The passes leave locals to be cleaned up.

pub(super) mod alpha_test;
pub(super) mod blend;
pub(super) mod clip_planes;

use ir_builder::Builder;
use ir_core::{IoAccess, IoFlags, Location, Scalar, Shader, Value};

use super::GatheredOutput;

/// The first-source components of one slot as an `f32x4`; unwritten ones are (0, 0, 0, 1).
fn vec4(b: &mut Builder<'_>, outputs: &[GatheredOutput]) -> Value {
    let mut scalars = [0.0, 0.0, 0.0, 1.0].map(|value| b.imm_f32(value));
    for output in outputs
        .iter()
        .filter(|it| !it.io.flags.contains(IoFlags::DUAL_SOURCE))
    {
        scalars[usize::from(output.io.component)] = b.convert(output.value, Scalar::F32);
    }
    b.vector(&scalars)
}

/// Whether the shader stores floats to a location that `wanted` accepts.
fn writes(shader: &Shader, wanted: impl Fn(Location) -> bool) -> bool {
    let is_float = |it: IoAccess| it.value.is_some_and(|value| shader.ty(value).is_float());
    let mut accesses = shader.all_insts().filter_map(|inst| shader.io_access(inst));
    accesses.any(|it| wanted(it.io.location) && is_float(it))
}
