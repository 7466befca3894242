//! The hardware's limits. Turnip reports them in `tu_device.cc`.

use ir_backend::Limits;

pub(crate) const LIMITS: Limits = {
    let mut limits = Limits::COMMON;
    limits.geometry_input_components = 64;
    limits.shared_bytes = 32 * 1024;
    limits
};

/// The dwords of the varying store that a fragment shader can read. Unlike those of [`LIMITS`], this
/// limit counts built-ins too.
pub(crate) const FRAGMENT_INPUT_COMPONENTS: u32 = 128;
/// The copies from registers to the varying store (`ir3_shader_linkage` in `ir3_shader.h`).
pub(crate) const VPC_ENTRIES: u32 = 32;
/// The bytes of a uniform buffer that a shader can reach.
pub(crate) const UBO_BYTES: u32 = 64 * 1024;
/// The views of multiview.
pub(crate) const VIEWS: u32 = 16;
/// The vec4s of constants that all stages of a graphics pipeline have between them. With more, the
/// GPU hangs (`max_const_pipeline` in `ir3_compiler.c`).
pub(crate) const PIPELINE_VEC4S: u32 = 512;
/// The vec4s of constants that a compute shader has.
pub(crate) const COMPUTE_VEC4S: u32 = 256;
