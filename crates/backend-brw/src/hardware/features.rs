//! The Vulkan features that ANV does not report on generation 12.5 (`anv_physical_device.c`).

use ir_backend::lacks_feature;
use ir_builder::PassError;
use ir_core::intrinsics::{AtomicOp, ImageAtomic, LoadSystemValue, MemoryOp};
use ir_core::{BuiltIn, Inst, IoKind, Op, Scalar, Shader, Stage};

use super::HARDWARE;
use crate::Key;

/// Fails, naming the feature, if a stage with semantic I/O needs one that the driver lacks.
pub(crate) fn check(shader: &Shader, stage: Stage, key: &Key) -> Result<(), PassError> {
    if key.view_mask != 0 && matches!(stage, Stage::Task | Stage::Mesh) {
        return Err(lacks("multiviewMeshShader"));
    }
    for inst in shader.all_insts() {
        if !key.chip.has_doubles() && computes_doubles(shader, inst) {
            return Err(lacks_feature("shaderFloat64", "DG2"));
        }
        // The hardware may rotate a triangle's vertices, and only generation 20 can undo that.
        if stage == Stage::Fragment && tells_vertices_apart(shader, inst) {
            return Err(lacks("fragmentShaderBarycentric"));
        }
        if let Some(feature) = missing_atomic(shader, inst) {
            return Err(lacks(feature));
        }
    }
    Ok(())
}

/// The error for a feature that no GPU of this generation has.
pub(crate) fn lacks(feature: &str) -> PassError {
    lacks_feature(
        feature,
        format_args!("{} of generation 12.5", HARDWARE.name),
    )
}

fn computes_doubles(shader: &Shader, inst: Inst) -> bool {
    let mut values = shader.srcs(inst).chain([inst.value()]);
    matches!(shader.op(inst), Op::Alu(_))
        && values.any(|value| shader.ty(value).scalar() == Some(Scalar::F64))
}

fn tells_vertices_apart(shader: &Shader, inst: Inst) -> bool {
    if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
        return matches!(
            which,
            BuiltIn::BARY_COORD | BuiltIn::BARY_COORD_NO_PERSPECTIVE
        );
    }
    let access = shader.io_access(inst);
    access.is_some_and(|access| matches!(access.kind, IoKind::InputVertex(_)))
}

/// The memories whose atomics differ.
enum Memory {
    Buffer,
    /// Also the task payload, which moves to shared memory if it has atomics.
    Shared,
    Image,
}

fn missing_atomic(shader: &Shader, inst: Inst) -> Option<&'static str> {
    use AtomicOp::{FAdd, FMax, FMin};
    let (memory, op, data) = match shader.intrinsic_of(inst) {
        Some(MemoryOp::SsboAtomic(atomic)) => (Memory::Buffer, atomic.op, atomic.data),
        Some(MemoryOp::GlobalAtomic(atomic)) => (Memory::Buffer, atomic.op, atomic.data),
        Some(MemoryOp::SharedAtomic(atomic)) => (Memory::Shared, atomic.op, atomic.data),
        Some(MemoryOp::TaskPayloadAtomic(atomic)) => (Memory::Shared, atomic.op, atomic.data),
        _ => {
            let atomic: ImageAtomic = shader.intrinsic(inst)?;
            (Memory::Image, atomic.op, atomic.data)
        }
    };
    let ty = shader.ty(data.unwrap_or(inst.value()));
    Some(match (memory, op, ty.scalar()?) {
        _ if ty.is_vector() => "shaderFloat16VectorAtomics",
        (Memory::Buffer, FAdd, Scalar::F16) => "shaderBufferFloat16AtomicAdd",
        (Memory::Buffer, FAdd, Scalar::F64) => "shaderBufferFloat64AtomicAdd",
        (Memory::Shared, FAdd, Scalar::F16) => "shaderSharedFloat16AtomicAdd",
        (Memory::Shared, FAdd, Scalar::F32) => "shaderSharedFloat32AtomicAdd",
        (Memory::Shared, _, Scalar::F64) => "shaderSharedFloat64Atomics",
        (Memory::Shared, _, Scalar::U64 | Scalar::I64) => "shaderSharedInt64Atomics",
        (Memory::Image, FAdd, _) => "shaderImageFloat32AtomicAdd",
        (Memory::Image, FMin | FMax, _) => "shaderImageFloat32AtomicMinMax",
        _ => return None,
    })
}
