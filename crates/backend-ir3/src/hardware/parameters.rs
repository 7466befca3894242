//! What the driver puts in a stage's constant file, as dwords from the start of each section.

/// The driver parameters of a vertex shader (`ir3_driver_params_vs` in `ir3_shader.h`).
pub(crate) mod draw {
    pub(crate) const DRAW_ID: u32 = 0;
    pub(crate) const BASE_VERTEX: u32 = 1;
    pub(crate) const BASE_INSTANCE: u32 = 2;
}

/// The driver parameters of a fragment shader. Turnip knows this state when it compiles, and has none.
pub(crate) mod fragment {
    pub(crate) const SAMPLE_SHADING: u32 = 0;
}

/// The driver parameters of a compute shader (`ir3_driver_params_cs` in `ir3_shader.h`).
pub(crate) mod dispatch {
    /// Each parameter has a dword for x, y and z.
    pub(crate) const AXES: u32 = 3;
    pub(crate) const GROUP_COUNT: u32 = 0;
    pub(crate) const BASE_GROUP: u32 = 4;
}

/// The primitive parameters, which describe local memory and the tessellation buffers
/// (`ir3_compiler_nir.c`).
pub(crate) mod primitive {
    /// In bytes of local memory.
    pub(crate) const PRIMITIVE_STRIDE: u32 = 0;
    pub(crate) const VERTEX_STRIDE: u32 = 1;
    /// In dwords of the buffer of varyings.
    pub(crate) const PATCH_STRIDE: u32 = 2;
    pub(crate) const PATCH_VERTICES: u32 = 3;
    /// The address of the buffer of varyings, in two dwords.
    pub(crate) const PARAM_BASE: u32 = 4;
    /// The address of the buffer of levels, in two dwords.
    pub(crate) const FACTOR_BASE: u32 = 6;
}

/// The dwords that describe one storage image: bytes per pixel, y stride and z stride.
pub(crate) const IMAGE_DWORDS: u32 = 3;
