//! What Turnip lacks on the 6xx, by the names of Vulkan's features (`tu_device.cc`).

use ir_backend::lacks_feature;
use ir_builder::PassError;
use ir_core::intrinsics::{AtomicOp, LoadSystemValue, MemoryOp, TargetOp};
use ir_core::{AluOp, BuiltIn, Inst, IoKind, Op, Scalar, Shader, Stage, Type, Value};

use super::HARDWARE;
use crate::Key;

/// The error for a shader that needs `feature`.
pub(crate) fn lacks(feature: &str) -> PassError {
    lacks_feature(feature, HARDWARE.name)
}

/// Fails, naming the feature, if a stage with semantic I/O needs one that the hardware lacks.
pub(crate) fn check(shader: &Shader, stage: Stage, key: &Key) -> Result<(), PassError> {
    match stage {
        _ if key.view_mask == 0 => {}
        Stage::Geometry => return Err(lacks("multiviewGeometryShader")),
        Stage::TessControl | Stage::TessEval => return Err(lacks("multiviewTessellationShader")),
        _ => {}
    }
    shader
        .all_insts()
        .try_for_each(|inst| check_instruction(shader, inst))
}

fn check_instruction(shader: &Shader, inst: Inst) -> Result<(), PassError> {
    match shader.io_access(inst).map(|access| access.kind) {
        Some(IoKind::InputVertex(_)) => return Err(lacks("fragmentShaderBarycentric")),
        Some(IoKind::PerPrimitiveInput) => return Err(lacks("meshShader")),
        _ => {}
    }
    if let Some(LoadSystemValue { which }) = shader.intrinsic(inst)
        && matches!(
            which,
            BuiltIn::BARY_COORD | BuiltIn::BARY_COORD_NO_PERSPECTIVE
        )
    {
        return Err(lacks("fragmentShaderBarycentric"));
    }
    if let Some(TargetOp::BeginInterlock(_) | TargetOp::EndInterlock(_)) = shader.intrinsic_of(inst)
    {
        return Err(lacks("VK_EXT_fragment_shader_interlock"));
    }
    if computes_doubles(shader, inst) {
        return Err(lacks("shaderFloat64"));
    }
    let ty = |data: Option<Value>| shader.ty(data.unwrap_or(inst.value()));
    match shader.intrinsic_of(inst) {
        Some(MemoryOp::SsboAtomic(atomic)) => check_atomic("Buffer", atomic.op, ty(atomic.data)),
        Some(MemoryOp::GlobalAtomic(atomic)) => check_atomic("Buffer", atomic.op, ty(atomic.data)),
        Some(MemoryOp::SharedAtomic(atomic)) => check_atomic("Shared", atomic.op, ty(atomic.data)),
        _ => Ok(()),
    }
}

/// Atomics have 32 bits, and do no float arithmetic. `memory` is the word for where the value lies,
/// as the names of Vulkan's features have it.
pub(crate) fn check_atomic(memory: &str, op: AtomicOp, ty: Type) -> Result<(), PassError> {
    let kind = if ty.is_float() { "Float" } else { "Int" };
    let ending = match op {
        _ if ty.is_vector() => return Err(lacks("shaderFloat16VectorAtomics")),
        AtomicOp::FAdd => "AtomicAdd",
        AtomicOp::FMin | AtomicOp::FMax => "AtomicMinMax",
        _ if ty.bits() != u32::BITS => "Atomics",
        _ => return Ok(()),
    };
    Err(lacks(&format!("shader{memory}{kind}{}{ending}", ty.bits())))
}

fn computes_doubles(shader: &Shader, inst: Inst) -> bool {
    match shader.op(inst) {
        // A double that is only moved is two dwords like any others.
        Op::Alu(AluOp::Bitcast | AluOp::Select | AluOp::ExtractDynamic | AluOp::InsertDynamic) => {
            false
        }
        Op::Alu(_) => {
            let is_double = |ty: Type| ty.scalar() == Some(Scalar::F64);
            is_double(shader.ty(inst)) || shader.srcs(inst).any(|src| is_double(shader.ty(src)))
        }
        _ => false,
    }
}
