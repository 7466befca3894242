//! What a stage can have. The linker and the backends rely on this, and check none of it again.

use ir_builder::PassError;
use ir_core::intrinsics::{
    LoadBarycentric, LoadBarycentricAtOffset, LoadBarycentricAtSample, StageOp,
};
use ir_core::{
    BuiltIn, Inst, IoAccess, IoFlags, IoKind, Location, Op, Scalar, Shader, Stage, Type,
};

/// Refuses semantic I/O, system values and stage operations that no API gives to `stage`.
pub(super) fn check_stage(shader: &Shader, stage: Stage) -> Result<(), PassError> {
    let mut intrinsics = shader
        .all_insts()
        .filter(|&inst| matches!(shader.op(inst), Op::Intrinsic(..)));
    intrinsics.try_for_each(|inst| check_inst(shader, stage, inst))
}

fn check_inst(shader: &Shader, stage: Stage, inst: Inst) -> Result<(), PassError> {
    use StageOp::*;
    let misplaced = |what: String| {
        let advice = "remove it, or check the entry point's stage";
        Err(PassError::unsupported(
            format!("{what} in the {stage} stage"),
            advice,
        ))
    };
    if let Some(access) = shader.io_access(inst) {
        if !has_slot(stage, access) {
            return misplaced(format!(
                "`{}` of `{}`",
                shader.op_name(inst),
                access.io.location
            ));
        }
        let ty = access
            .value
            .map_or(shader.ty(inst), |value| shader.ty(value));
        let builtin = match access.io.location {
            _ if matches!(access.kind, IoKind::Interpolated(_))
                && !(ty.is_float() && ty.bits() < 64) =>
            {
                let construct = format!("interpolating a `{}`", shader.type_name(ty));
                return Err(PassError::unsupported(construct, "declare it flat"));
            }
            Location::BuiltIn(builtin) => builtin,
            Location::Clip(_) | Location::Cull(_) | Location::ClipCull(_) => BuiltIn::CLIP_DISTANCE,
            _ => return Ok(()),
        };
        return check_builtin(shader, builtin, ty, access.io.component.into());
    }
    let home = match shader.intrinsic_of(inst) {
        Some(LoadSystemValue(it)) => return check_builtin(shader, it.which, shader.ty(inst), 0),
        Some(Discard(_) | DiscardIf(_) | Demote(_) | DemoteIf(_) | IsHelper(_)) => Stage::Fragment,
        Some(EmitVertex(_) | EmitVertexWithCounter(_) | SetVertexCount(_)) => Stage::Geometry,
        Some(EndPrimitive(_) | EndPrimitiveWithCounter(_)) => Stage::Geometry,
        Some(LoadVertexIdZeroBased(_)) => Stage::Vertex,
        Some(SetMeshOutputs(_)) => Stage::Mesh,
        Some(EmitMeshTasks(_)) => Stage::Task,
        None if is_barycentric(shader, inst) => Stage::Fragment,
        _ => stage,
    };
    if home == stage {
        Ok(())
    } else {
        misplaced(format!("`{}`", shader.op_name(inst)))
    }
}

/// Whether `inst` gives the weights that an input is interpolated with.
#[inline]
pub(super) fn is_barycentric(shader: &Shader, inst: Inst) -> bool {
    shader.is::<LoadBarycentric>(inst)
        || shader.is::<LoadBarycentricAtSample>(inst)
        || shader.is::<LoadBarycentricAtOffset>(inst)
}

/// Who has a value in a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Attribute,
    /// A vertex, or the primitive of a mesh.
    Varying,
    Vertex,
    Primitive,
    Patch,
    Pixel,
    /// A built-in of an extension that is not modelled.
    Unknown,
    /// A system value.
    Nobody,
}

fn owner(location: Location) -> Owner {
    use BuiltIn as B;
    match location {
        Location::Attribute(_) => Owner::Attribute,
        Location::Generic(_) => Owner::Varying,
        Location::Patch(_) | Location::BuiltIn(B::TESS_LEVEL_OUTER | B::TESS_LEVEL_INNER) => {
            Owner::Patch
        }
        Location::Color(_)
        | Location::BuiltIn(B::FRAG_DEPTH | B::SAMPLE_MASK | B::FRAG_STENCIL_REF) => Owner::Pixel,
        Location::BuiltIn(B::POSITION | B::POINT_SIZE) => Owner::Vertex,
        Location::BuiltIn(
            B::PRIMITIVE_ID
            | B::LAYER
            | B::VIEWPORT_INDEX
            | B::PRIMITIVE_SHADING_RATE
            | B::CULL_PRIMITIVE
            | B::PRIMITIVE_POINT_INDICES
            | B::PRIMITIVE_LINE_INDICES
            | B::PRIMITIVE_TRIANGLE_INDICES,
        ) => Owner::Primitive,
        Location::BuiltIn(builtin) if builtin_type(builtin).is_some() => Owner::Nobody,
        Location::BuiltIn(_) => Owner::Unknown,
        _ => Owner::Vertex,
    }
}

fn has_slot(stage: Stage, access: IoAccess) -> bool {
    use {IoKind as K, Owner as O, Stage::*};
    let owners: &[Owner] = match (stage, access.kind) {
        (_, K::PerViewOutput(_)) if !access.io.flags.contains(IoFlags::PER_VIEW) => &[],
        (Vertex, K::Input) => &[O::Attribute],
        (TessControl | TessEval | Geometry, K::PerVertexInput(_))
        | (TessControl | Mesh | LegacyMesh, K::PerVertexOutput(_))
        | (Fragment, K::Interpolated(_) | K::InputVertex(_)) => {
            &[O::Varying, O::Vertex, O::Unknown]
        }
        (TessControl, K::Output) | (TessEval, K::Input) => &[O::Patch],
        (Vertex | TessEval | Geometry, K::Output | K::PerViewOutput(_)) | (Fragment, K::Input) => {
            &[O::Varying, O::Vertex, O::Primitive, O::Unknown]
        }
        (Mesh | LegacyMesh, K::PerPrimitiveOutput(_)) | (Fragment, K::PerPrimitiveInput) => {
            &[O::Varying, O::Primitive, O::Unknown]
        }
        (Fragment, K::Output) => &[O::Pixel, O::Unknown],
        (LegacyTask | LegacyMesh, K::Input | K::Output) => &[O::Varying, O::Unknown],
        _ => &[],
    };
    owners.contains(&owner(access.io.location))
}

/// Refuses a value of type `ty`, from component `first` on, that is not part of `builtin`.
fn check_builtin(shader: &Shader, builtin: BuiltIn, ty: Type, first: u32) -> Result<(), PassError> {
    let Some(whole) = builtin_type(builtin) else {
        return Ok(());
    };
    let fits = match ty.bits() {
        // A subgroup's masks may come in longer words.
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
    let construct = format!(
        "`{}` at component {first} of `{builtin}`",
        shader.type_name(ty)
    );
    Err(PassError::unsupported(
        construct,
        format!("keep within its `{}`", shader.type_name(whole)),
    ))
}

/// The type of a built-in, or of one slot of it. An integer may have either signedness.
fn builtin_type(builtin: BuiltIn) -> Option<Type> {
    use {BuiltIn as B, Scalar::*};
    let (scalar, components) = match builtin {
        B::POSITION | B::FRAG_COORD | B::CLIP_DISTANCE | B::CULL_DISTANCE | B::TESS_LEVEL_OUTER => {
            (F32, 4)
        }
        B::TESS_COORD | B::BARY_COORD | B::BARY_COORD_NO_PERSPECTIVE => (F32, 3),
        B::TESS_LEVEL_INNER | B::POINT_COORD | B::SAMPLE_POSITION => (F32, 2),
        B::POINT_SIZE | B::FRAG_DEPTH | B::RAY_TMAX => (F32, 1),
        B::FRONT_FACING | B::HELPER_INVOCATION | B::FULLY_COVERED | B::CULL_PRIMITIVE => (Bool, 1),
        B::SUBGROUP_EQ_MASK
        | B::SUBGROUP_GE_MASK
        | B::SUBGROUP_GT_MASK
        | B::SUBGROUP_LE_MASK
        | B::SUBGROUP_LT_MASK => (U32, 4),
        B::NUM_WORKGROUPS
        | B::WORKGROUP_SIZE
        | B::WORKGROUP_ID
        | B::LOCAL_INVOCATION_ID
        | B::GLOBAL_INVOCATION_ID
        | B::PRIMITIVE_TRIANGLE_INDICES
        | B::LAUNCH_ID
        | B::LAUNCH_SIZE => (U32, 3),
        B::FRAG_SIZE | B::PRIMITIVE_LINE_INDICES => (U32, 2),
        B::VERTEX_ID
        | B::INSTANCE_ID
        | B::PRIMITIVE_ID
        | B::INVOCATION_ID
        | B::LAYER
        | B::VIEWPORT_INDEX
        | B::PATCH_VERTICES
        | B::SAMPLE_ID
        | B::SAMPLE_MASK
        | B::LOCAL_INVOCATION_INDEX
        | B::SUBGROUP_SIZE
        | B::NUM_SUBGROUPS
        | B::SUBGROUP_ID
        | B::SUBGROUP_INVOCATION
        | B::VERTEX_INDEX
        | B::INSTANCE_INDEX
        | B::BASE_VERTEX
        | B::BASE_INSTANCE
        | B::DRAW_INDEX
        | B::PRIMITIVE_SHADING_RATE
        | B::DEVICE_INDEX
        | B::VIEW_INDEX
        | B::SHADING_RATE
        | B::FRAG_STENCIL_REF
        | B::FRAG_INVOCATION_COUNT
        | B::PRIMITIVE_POINT_INDICES => (U32, 1),
        _ => return None,
    };
    Some(Type::vector(scalar, components))
}
