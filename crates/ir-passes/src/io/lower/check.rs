//! Checks that a shader has only the inputs, outputs and operations that its stage can have.
//!
//! The linker and the backends rely on this, and check none of it again.

use ir_builder::PassError;
use ir_core::intrinsics::{
    LoadBarycentric, LoadBarycentricAtOffset, LoadBarycentricAtSample, StageOp,
};
use ir_core::{BuiltIn, Inst, IoAccess, IoFlags, IoKind, Location, Op, Shader, Stage};

use super::builtin_types::{builtin_type, check_builtin};
use crate::io::declared::can_be_interpolated;

/// Refuses semantic I/O, system values and stage operations that no API gives to `stage`.
pub(super) fn check_stage(shader: &Shader, stage: Stage) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        if !matches!(shader.op(inst), Op::Intrinsic(..)) {
            continue;
        }
        match shader.io_access(inst) {
            Some(access) => check_access(shader, stage, inst, access)?,
            None => check_operation(shader, stage, inst)?,
        }
    }
    Ok(())
}

fn check_access(
    shader: &Shader,
    stage: Stage,
    inst: Inst,
    access: IoAccess,
) -> Result<(), PassError> {
    let location = access.io.location;
    if !reachable_slots(stage, access).contains(&SlotKind::of(location)) {
        let name = shader.op_name(inst);
        return Err(misplaced(format!("`{name}` of `{location}`"), stage));
    }
    let ty = access.ty(shader, inst);
    if matches!(access.kind, IoKind::Interpolated(_)) && !can_be_interpolated(ty) {
        let construct = format!("interpolating a `{}`", shader.type_name(ty));
        return Err(PassError::unsupported(construct, "declare it flat"));
    }
    let builtin = match location {
        Location::BuiltIn(builtin) => builtin,
        Location::Clip(_) | Location::Cull(_) | Location::ClipCull(_) => BuiltIn::CLIP_DISTANCE,
        _ => return Ok(()),
    };
    check_builtin(shader, builtin, ty, access.io.component.into())
}

fn check_operation(shader: &Shader, stage: Stage, inst: Inst) -> Result<(), PassError> {
    use StageOp::*;
    let only_stage = match shader.intrinsic_of(inst) {
        Some(LoadSystemValue(load)) => {
            return check_builtin(shader, load.which, shader.ty(inst), 0);
        }
        Some(Discard(_) | DiscardIf(_) | Demote(_) | DemoteIf(_) | IsHelper(_)) => Stage::Fragment,
        Some(EmitVertex(_) | EmitVertexWithCounter(_) | SetVertexCount(_)) => Stage::Geometry,
        Some(EndPrimitive(_) | EndPrimitiveWithCounter(_)) => Stage::Geometry,
        Some(LoadVertexIdZeroBased(_)) => Stage::Vertex,
        Some(SetMeshOutputs(_)) => Stage::Mesh,
        Some(EmitMeshTasks(_)) => Stage::Task,
        None if is_barycentric(shader, inst) => Stage::Fragment,
        _ => return Ok(()),
    };
    if stage != only_stage {
        return Err(misplaced(format!("`{}`", shader.op_name(inst)), stage));
    }
    Ok(())
}

fn misplaced(what: String, stage: Stage) -> PassError {
    let advice = "remove it, or check the entry point's stage";
    PassError::unsupported(format!("{what} in the {stage} stage"), advice)
}

/// Whether `inst` gives the weights that an input is interpolated with.
#[inline]
pub(in crate::io) fn is_barycentric(shader: &Shader, inst: Inst) -> bool {
    shader.is::<LoadBarycentric>(inst)
        || shader.is::<LoadBarycentricAtSample>(inst)
        || shader.is::<LoadBarycentricAtOffset>(inst)
}

/// What a slot holds a value for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SlotKind {
    Attribute,
    /// A generic varying, which is of a vertex or of the primitive of a mesh.
    Varying,
    /// A built-in of a vertex.
    Vertex,
    /// A built-in of a primitive.
    Primitive,
    Patch,
    /// A fragment shader's result.
    Pixel,
    /// A built-in of an extension that is not modelled.
    Unknown,
    /// A built-in that no stage writes, and so no access can reach.
    SystemValue,
}

impl SlotKind {
    fn of(location: Location) -> Self {
        match location {
            Location::Attribute(_) => Self::Attribute,
            Location::Generic(_) => Self::Varying,
            Location::Patch(_) => Self::Patch,
            Location::Color(_) => Self::Pixel,
            Location::BuiltIn(builtin) => Self::of_builtin(builtin),
            // Clip and cull distances.
            _ => Self::Vertex,
        }
    }

    fn of_builtin(builtin: BuiltIn) -> Self {
        match builtin {
            BuiltIn::TESS_LEVEL_OUTER | BuiltIn::TESS_LEVEL_INNER => Self::Patch,
            BuiltIn::FRAG_DEPTH | BuiltIn::SAMPLE_MASK | BuiltIn::FRAG_STENCIL_REF => Self::Pixel,
            BuiltIn::POSITION | BuiltIn::POINT_SIZE => Self::Vertex,
            BuiltIn::PRIMITIVE_ID
            | BuiltIn::LAYER
            | BuiltIn::VIEWPORT_INDEX
            | BuiltIn::PRIMITIVE_SHADING_RATE
            | BuiltIn::CULL_PRIMITIVE
            | BuiltIn::PRIMITIVE_POINT_INDICES
            | BuiltIn::PRIMITIVE_LINE_INDICES
            | BuiltIn::PRIMITIVE_TRIANGLE_INDICES => Self::Primitive,
            other if builtin_type(other).is_some() => Self::SystemValue,
            _ => Self::Unknown,
        }
    }
}

/// The kinds of slot that an access like `access` can reach in `stage`.
fn reachable_slots(stage: Stage, access: IoAccess) -> &'static [SlotKind] {
    use IoKind::*;
    use SlotKind::{Attribute, Patch, Pixel, Primitive, Unknown, Varying};
    use Stage::*;
    match (stage, access.kind) {
        (_, PerViewOutput(_)) if !access.io.flags.contains(IoFlags::PER_VIEW) => &[],
        (Vertex, Input) => &[Attribute],
        (TessControl | TessEval | Geometry, PerVertexInput(_))
        | (TessControl | Mesh | LegacyMesh, PerVertexOutput(_))
        | (Fragment, Interpolated(_) | InputVertex(_)) => &[Varying, SlotKind::Vertex, Unknown],
        (TessControl, Output) | (TessEval, Input) => &[Patch],
        (Vertex | TessEval | Geometry, Output | PerViewOutput(_)) | (Fragment, Input) => {
            &[Varying, SlotKind::Vertex, Primitive, Unknown]
        }
        (Mesh | LegacyMesh, PerPrimitiveOutput(_)) | (Fragment, PerPrimitiveInput) => {
            &[Varying, Primitive, Unknown]
        }
        (Fragment, Output) => &[Pixel, Unknown],
        (LegacyTask | LegacyMesh, Input | Output) => &[Varying, Unknown],
        _ => &[],
    }
}
