//! The hardware's limits, and what it lacks. Turnip reports them in `tu_device.cc`.

use ir_backend::Limits;
use ir_builder::PassError;
use ir_core::{AluOp, Inst, IoKind, Op, Scalar, Shader, Stage, Type};

pub(crate) const LIMITS: Limits = {
    let mut limits = Limits::COMMON;
    limits.geometry_input_components = 64;
    limits.shared_bytes = 32 * 1024;
    limits
};

/// The dwords of the varying store that a fragment shader may read, which leaves four for the
/// position. Unlike those of [`LIMITS`], this limit and the next count single dwords, not whole slots.
pub(crate) const FRAGMENT_INPUT_COMPONENTS: u32 = 124;
/// The dwords that the varying store has for a vertex.
pub(crate) const OUTPUT_COMPONENTS: u32 = 128;
/// The copies from registers to the varying store (`ir3_shader_linkage` in `ir3_shader.h`).
pub(crate) const VPC_ENTRIES: u32 = 32;
/// The bytes of a uniform buffer that a shader can reach.
pub(crate) const UBO_BYTES: u32 = 64 * 1024;

/// The vec4s in a stage's constant file (`ir3_compiler.c`).
pub(crate) fn constant_vec4s(stage: Stage) -> u32 {
    if stage == Stage::Compute { 256 } else { 512 }
}

/// Fails, naming the feature, if a stage with semantic I/O needs one that the hardware lacks.
pub(crate) fn check_features(shader: &Shader) -> Result<(), PassError> {
    let refuse = |construct: &str, advice| {
        Err(PassError::unsupported(
            format!("{construct} on Adreno GPUs"),
            advice,
        ))
    };
    for inst in shader.all_insts() {
        match shader.io_access(inst).map(|access| access.kind) {
            Some(IoKind::InputVertex(_)) => {
                return refuse("an input for each vertex", "interpolate it");
            }
            Some(IoKind::PerPrimitiveInput) => {
                return refuse("an input for each primitive", "make it flat");
            }
            _ => {}
        }
        if computes_doubles(shader, inst) {
            return refuse("`f64` arithmetic", "use 32-bit floats");
        }
    }
    Ok(())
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
