//! The types that Vulkan gives its built-ins.

use ir_builder::PassError;
use ir_core::{BuiltIn, Scalar, Shader, Type};

/// Refuses a value of type `ty`, from component `first` on, that is not part of `builtin`.
pub(super) fn check_builtin(
    shader: &Shader,
    builtin: BuiltIn,
    ty: Type,
    first: u32,
) -> Result<(), PassError> {
    let Some(whole) = builtin_type(builtin) else {
        return Ok(());
    };
    let fits = match ty.bits() {
        // A subgroup's masks may be declared as 64-bit integers.
        64 => ty.is_int() && whole == Type::vector(Scalar::U32, 4) && ty.components() <= 2,
        bits => {
            bits == whole.bits()
                && ty.is_float() == whole.is_float()
                && first + ty.components() <= whole.components()
        }
    };
    if fits {
        return Ok(());
    }
    let given = shader.type_name(ty);
    let construct = format!("`{given}` at component {first} of `{builtin}`");
    let advice = format!("keep within its `{}`", shader.type_name(whole));
    Err(PassError::unsupported(construct, advice))
}

/// The type of a built-in, or of one slot of it. An integer may have either signedness.
pub(super) fn builtin_type(builtin: BuiltIn) -> Option<Type> {
    use Scalar::{Bool, F32, U32};
    let (scalar, components) = match builtin {
        BuiltIn::POSITION
        | BuiltIn::FRAG_COORD
        | BuiltIn::CLIP_DISTANCE
        | BuiltIn::CULL_DISTANCE
        | BuiltIn::TESS_LEVEL_OUTER => (F32, 4),
        BuiltIn::TESS_COORD | BuiltIn::BARY_COORD | BuiltIn::BARY_COORD_NO_PERSPECTIVE => (F32, 3),
        BuiltIn::TESS_LEVEL_INNER | BuiltIn::POINT_COORD | BuiltIn::SAMPLE_POSITION => (F32, 2),
        BuiltIn::POINT_SIZE | BuiltIn::FRAG_DEPTH | BuiltIn::RAY_TMAX => (F32, 1),
        BuiltIn::FRONT_FACING
        | BuiltIn::HELPER_INVOCATION
        | BuiltIn::FULLY_COVERED
        | BuiltIn::CULL_PRIMITIVE => (Bool, 1),
        BuiltIn::SUBGROUP_EQ_MASK
        | BuiltIn::SUBGROUP_GE_MASK
        | BuiltIn::SUBGROUP_GT_MASK
        | BuiltIn::SUBGROUP_LE_MASK
        | BuiltIn::SUBGROUP_LT_MASK => (U32, 4),
        BuiltIn::NUM_WORKGROUPS
        | BuiltIn::WORKGROUP_SIZE
        | BuiltIn::WORKGROUP_ID
        | BuiltIn::LOCAL_INVOCATION_ID
        | BuiltIn::GLOBAL_INVOCATION_ID
        | BuiltIn::PRIMITIVE_TRIANGLE_INDICES
        | BuiltIn::LAUNCH_ID
        | BuiltIn::LAUNCH_SIZE => (U32, 3),
        BuiltIn::FRAG_SIZE | BuiltIn::PRIMITIVE_LINE_INDICES => (U32, 2),
        BuiltIn::VERTEX_ID
        | BuiltIn::INSTANCE_ID
        | BuiltIn::PRIMITIVE_ID
        | BuiltIn::INVOCATION_ID
        | BuiltIn::LAYER
        | BuiltIn::VIEWPORT_INDEX
        | BuiltIn::PATCH_VERTICES
        | BuiltIn::SAMPLE_ID
        | BuiltIn::SAMPLE_MASK
        | BuiltIn::LOCAL_INVOCATION_INDEX
        | BuiltIn::SUBGROUP_SIZE
        | BuiltIn::NUM_SUBGROUPS
        | BuiltIn::SUBGROUP_ID
        | BuiltIn::SUBGROUP_INVOCATION
        | BuiltIn::VERTEX_INDEX
        | BuiltIn::INSTANCE_INDEX
        | BuiltIn::BASE_VERTEX
        | BuiltIn::BASE_INSTANCE
        | BuiltIn::DRAW_INDEX
        | BuiltIn::PRIMITIVE_SHADING_RATE
        | BuiltIn::DEVICE_INDEX
        | BuiltIn::VIEW_INDEX
        | BuiltIn::SHADING_RATE
        | BuiltIn::FRAG_STENCIL_REF
        | BuiltIn::FRAG_INVOCATION_COUNT
        | BuiltIn::PRIMITIVE_POINT_INDICES => (U32, 1),
        _ => return None,
    };
    Some(Type::vector(scalar, components))
}
