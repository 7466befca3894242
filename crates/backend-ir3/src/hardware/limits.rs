//! The hardware's limits, and what it lacks.

use ir_backend::Limits;
use ir_builder::PassError;
use ir_core::{AluOp, Inst, IoKind, Op, Scalar, Shader, Stage};

pub(crate) const LIMITS: Limits = {
    let mut most = Limits::COMMON;
    (most.geometry_input_components, most.shared_bytes) = (64, 32 << 10);
    most
};
/// These two count the dwords of the varying store, and not whole slots.
pub(crate) const FRAGMENT_INPUT_COMPONENTS: u32 = 124;
pub(crate) const OUTPUT_COMPONENTS: u32 = 128;
pub(crate) const VPC_ENTRIES: u32 = 32;

/// The vec4s in a stage's constant file.
pub(crate) fn constant_vec4s(stage: Stage) -> u32 {
    if stage == Stage::Compute { 256 } else { 512 }
}

/// Fails, naming the feature, if a stage with semantic I/O needs one that the hardware lacks.
pub(crate) fn check_features(shader: &Shader) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        let (construct, advice) = match shader.io_access(inst).map(|it| it.kind) {
            Some(IoKind::InputVertex(_)) => ("an input for each vertex", "interpolate it"),
            Some(IoKind::PerPrimitiveInput) => ("an input for each primitive", "make it flat"),
            _ if computes_doubles(shader, inst) => ("`f64` arithmetic", "use 32-bit floats"),
            _ => continue,
        };
        return Err(PassError::unsupported(
            format!("{construct} on Adreno GPUs"),
            advice,
        ));
    }
    Ok(())
}

/// A double that is only moved is two dwords like any others.
fn computes_doubles(shader: &Shader, inst: Inst) -> bool {
    use AluOp::{Bitcast, ExtractDynamic, InsertDynamic, Select};
    let mut types = shader
        .srcs(inst)
        .map(|src| shader.ty(src))
        .chain([shader.ty(inst)]);
    matches!(shader.op(inst), Op::Alu(op) if !matches!(op, Bitcast | Select | ExtractDynamic | InsertDynamic))
        && types.any(|ty| ty.scalar() == Some(Scalar::F64))
}
