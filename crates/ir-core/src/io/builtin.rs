//! The inputs and outputs that the API names.

use crate::support::symbols::numbering;

numbering! {
    /// A built-in input, output or system value.
    pub struct BuiltIn {
        POSITION = 0, POINT_SIZE = 1, CLIP_DISTANCE = 3, CULL_DISTANCE = 4, VERTEX_ID = 5,
        INSTANCE_ID = 6, PRIMITIVE_ID = 7, INVOCATION_ID = 8, LAYER = 9, VIEWPORT_INDEX = 10,
        TESS_LEVEL_OUTER = 11, TESS_LEVEL_INNER = 12, TESS_COORD = 13, PATCH_VERTICES = 14,
        FRAG_COORD = 15, POINT_COORD = 16, FRONT_FACING = 17, SAMPLE_ID = 18, SAMPLE_POSITION = 19,
        SAMPLE_MASK = 20, FRAG_DEPTH = 22, HELPER_INVOCATION = 23, NUM_WORKGROUPS = 24,
        WORKGROUP_SIZE = 25, WORKGROUP_ID = 26, LOCAL_INVOCATION_ID = 27, GLOBAL_INVOCATION_ID = 28,
        LOCAL_INVOCATION_INDEX = 29, SUBGROUP_SIZE = 36, NUM_SUBGROUPS = 38, SUBGROUP_ID = 40,
        SUBGROUP_INVOCATION = 41, VERTEX_INDEX = 42, INSTANCE_INDEX = 43, SUBGROUP_EQ_MASK = 4416,
        SUBGROUP_GE_MASK = 4417, SUBGROUP_GT_MASK = 4418, SUBGROUP_LE_MASK = 4419,
        SUBGROUP_LT_MASK = 4420, BASE_VERTEX = 4424, BASE_INSTANCE = 4425, DRAW_INDEX = 4426,
        PRIMITIVE_SHADING_RATE = 4432, DEVICE_INDEX = 4438, VIEW_INDEX = 4440, SHADING_RATE = 4444,
        FRAG_STENCIL_REF = 5014, FULLY_COVERED = 5264, BARY_COORD = 5286,
        BARY_COORD_NO_PERSPECTIVE = 5287, FRAG_SIZE = 5292, FRAG_INVOCATION_COUNT = 5293,
        PRIMITIVE_POINT_INDICES = 5294, PRIMITIVE_LINE_INDICES = 5295,
        PRIMITIVE_TRIANGLE_INDICES = 5296, CULL_PRIMITIVE = 5299, LAUNCH_ID = 5319,
        LAUNCH_SIZE = 5320, RAY_TMAX = 5326,
    }
}

impl BuiltIn {
    /// Whether it is one of those above. Any other is an extension's, and only its number is known.
    pub fn is_modelled(self) -> bool {
        Self::NAMES.iter().any(|&(_, known)| known == self)
    }

    /// Whether an input can change while an invocation runs: by demotion, or by a reported hit.
    pub fn can_change(self) -> bool {
        matches!(self, Self::HELPER_INVOCATION | Self::RAY_TMAX)
    }
}
