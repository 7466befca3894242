//! The most that an opaque instruction can do.
//!
//! Passes move, merge and remove instructions by these bounds, so a bound that is too small is a
//! wrong shader, and the default is "anything". Families are matched by the start of their names,
//! so that an extension's new members are covered.

use ir_core::{Effects, Modes, Traits};
use spirv::{GlslStd450Op, Op};

use crate::tables;

/// Whether `op` is a terminator with an effect, after which the invocation does not go on.
#[inline]
pub(super) fn ends_invocation(op: Op) -> bool {
    matches!(
        op,
        Op::Kill
            | Op::TerminateInvocation
            | Op::EmitMeshTasksEXT
            | Op::IgnoreIntersectionKHR
            | Op::TerminateRayKHR
    )
}

fn is_in_family(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// The effects of the instruction called `name`, at module level.
pub(super) fn of_declaration(name: &str) -> Effects {
    if is_in_family(name, &["Type", "Constant", "SpecConstantComposite"]) {
        Effects::PURE
    } else {
        Effects::ANYTHING
    }
}

/// The effects of instruction `number` of the extended set called `set`, inside a function.
pub(super) fn of_extended(set: &str, number: u32) -> Effects {
    let as_alu = || GlslStd450Op::from_u32(number).and_then(tables::alu_from_glsl);
    match set {
        "SPV_AMD_shader_trinary_minmax" => Effects::PURE,
        tables::GLSL_SET if as_alu().is_some() => Effects::PURE,
        "NonSemantic.DebugPrintf" => Effects::new(Modes::NONE, Modes::OTHER, Traits::NONE),
        _ => Effects::ANYTHING,
    }
}

/// The effects of the instruction `op` called `name`, inside a function.
pub(super) fn of_instruction(op: Option<Op>, name: &str, operands: &[u32]) -> Effects {
    // Memory that only this invocation sees, which is where a ray query lives.
    let private = Modes::FUNCTION | Modes::PRIVATE;
    // Invocations do it together, and each may get a different result.
    let collective = Traits::CONVERGENT | Traits::DIVERGENT;
    // It can go if its result is unused, but may not move.
    let removable = Traits::CAN_ELIMINATE | Traits::DIVERGENT;
    let family = |prefixes| is_in_family(name, prefixes);
    match op {
        Some(op) if ends_invocation(op) => {
            Effects::new(Modes::VISIBLE, Modes::OTHER, Traits::NO_RETURN | collective)
        }
        // Arithmetic is opaque when it works on a cooperative matrix, which invocations share.
        Some(op) if tables::alu_from_core(op).is_some() => {
            Effects::new(Modes::NONE, Modes::NONE, removable | collective)
        }
        Some(
            Op::MatrixTimesScalar | Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV,
        ) => Effects::new(Modes::NONE, Modes::NONE, removable | collective),
        // A load with no memory operands.
        Some(Op::Load) if operands.len() == 1 => {
            Effects::new(Modes::ALL, Modes::NONE, Traits::DIVERGENT)
        }
        Some(Op::CooperativeMatrixLoadKHR) => {
            Effects::new(Modes::ALL.without(private), Modes::VISIBLE, collective)
        }
        Some(
            Op::CooperativeMatrixStoreKHR
            | Op::TraceRayKHR
            | Op::ExecuteCallableKHR
            | Op::ReportIntersectionKHR,
        ) => Effects::new(Modes::VISIBLE, Modes::VISIBLE, collective),
        Some(Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain)
        | Some(Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR)
        | Some(Op::UntypedPtrAccessChainKHR | Op::ImageTexelPointer)
        | Some(Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff | Op::ExpectKHR)
        | Some(Op::ConvertUToAccelerationStructureKHR | Op::CooperativeMatrixLengthKHR)
        | Some(Op::VectorShuffle) => Effects::PURE,
        _ if family(&["SDot", "UDot", "SUDot", "FDot"]) => Effects::PURE,
        _ if family(&["CreateTensor", "TensorLayout", "TensorView"]) => Effects::PURE,
        _ if family(&["Composite", "SampledImage"]) => {
            Effects::new(Modes::NONE, Modes::NONE, removable)
        }
        _ if family(&["RayQueryGet"]) => Effects::new(private, Modes::NONE, removable),
        _ if family(&["RayQuery"]) => Effects::new(private, private, Traits::DIVERGENT),
        _ => Effects::ANYTHING,
    }
}
