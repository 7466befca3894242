//! What NAK selects instructions for. The shared steps build everything else from these.

use ir_backend::{InstructionSet, LeftToDriver, Listed, listed};
use ir_core::intrinsics::{
    Axis, Ballot, Barrier, Demote, DemoteIf, Derivative, DotPacking, GlobalPointer,
    LoadSystemValue, PackedDot, ReadInvocation, SharedPointer, SparseResident, StageOp,
    SubgroupShuffle, Vote,
};
use ir_core::{AluOp, BuiltIn, Inst, Shader, Stage, Type};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, SubgroupLowering, SystemValueLowering, Widths};

use super::access;
use crate::Key;
use crate::intrinsics::*;

/// The system values that the shared steps compute from others.
const LOWERED_SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::INSTANCE_INDEX
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

/// The subgroup operations that are built from votes, ballots and shuffles.
const LOWERED_SUBGROUP_OPS: SubgroupLowering = SubgroupLowering::ELECT
    .with(SubgroupLowering::FIRST_INVOCATION)
    .with(SubgroupLowering::READ_FIRST)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::QUAD)
    .with(SubgroupLowering::REDUCE);

/// What every stage can have (`nak/from_nir.rs`).
const IN_ANY_STAGE: &[Listed] = listed![
    LoadSysvalNv,
    LdcNv,
    LdcxNv,
    LoadGlobalNv,
    StoreGlobalNv,
    GlobalAtomicNv,
    LoadScratchNv,
    StoreScratchNv,
    TexNv,
    SuldNv,
    SustNv,
    SuatomNv,
    SparseResident,
    SinNv,
    CosNv,
    ImadNv,
    LeaNv,
    PackedDot,
    Barrier,
    SsaBarNv,
    Vote,
    Ballot,
    ReadInvocation,
    SubgroupShuffle,
];

/// What only some stages can have.
fn only_in(stage: Stage) -> &'static [Listed] {
    match stage {
        Stage::Fragment => listed![
            IpaNv,
            LdtramNv,
            FmulRtzNv,
            FsOutNv,
            CopyFsOutputsNv,
            LoadSystemValue,
            Demote,
            DemoteIf,
            Derivative,
        ],
        Stage::Compute => listed![
            LoadSharedNv,
            StoreSharedNv,
            SharedAtomicNv,
            Derivative,
            GlobalPointer,
            SharedPointer,
        ],
        Stage::Task | Stage::Mesh => listed![IsberdNv, IsbewrNv, MatchAnyNv, Derivative],
        Stage::Geometry => listed![
            AldNv,
            AstNv,
            Al2pNv,
            IsberdNv,
            EmitVertexNv,
            EndPrimitiveNv,
            FinalPrimitiveNv,
        ],
        _ => listed![AldNv, AstNv, Al2pNv, IsberdNv],
    }
}

pub(crate) fn instruction_set(stage: Stage, key: &Key) -> InstructionSet {
    InstructionSet::new(alu(), IN_ANY_STAGE)
        .with_intrinsics(only_in(stage))
        .with_operand_rule(has_operands)
        .with_access_rule(access::rule(key))
        .replacing_late(Widths::B32, &[AluOp::FSin, AluOp::FCos])
        .replacing_late(Widths::B64, &[AluOp::FMin, AluOp::FMax])
        .leaving(LeftToDriver::COOPERATIVE_MATRICES | LeftToDriver::DEBUG_PRINTF)
        .with_divergence(divergence)
        .lowering_system_values(LOWERED_SYSTEM_VALUES)
        .lowering_subgroups(LOWERED_SUBGROUP_OPS)
}

/// Whether `load_sysval_nv` is uniform depends on its register, which its flags cannot say.
fn divergence(shader: &Shader, inst: Inst) -> Divergence {
    match shader.intrinsic::<LoadSysvalNv>(inst) {
        Some(load) if !load.divergent => Divergence::Uniform,
        _ => Divergence::of(shader, inst),
    }
}

fn alu() -> AluSet {
    use AluOp::*;
    let any_width = Widths::B8 | Widths::B16 | Widths::B32 | Widths::B64;
    let conversions = [U2U, S2S, U2F, S2F, F2U, F2S, F2F, F2FRte, F2FRtz];
    let high_products_and_bits = [
        UMulHigh,
        SMulHigh,
        UBitfieldExtract,
        SBitfieldExtract,
        FindSMsb,
    ];
    let wide_integers = [IAdd, INeg, IShl, UShr, SShr, IEq, INe, ULt, UGe, SLt, SGe];
    let half_comparisons = [FEq, FNeU, FLt, FGe];
    let half_arithmetic = [FAdd, FMul, FFma, FNeg, FAbs, FSat];
    AluSet::common()
        .with_doubles()
        .with(any_width, &conversions)
        .with(any_width, &[Select])
        .with(Widths::B32, &high_products_and_bits)
        .with(Widths::B32, &[FQuantize16, FSign, FindLsb])
        .with(Widths::B64, &wide_integers)
        .with(Widths::B16, &half_comparisons)
        .with(Widths::B16 | Widths::PAIR16, &half_arithmetic)
}

/// Whether the hardware has the form of a listed intrinsic that `inst` is.
fn has_operands(shader: &Shader, inst: Inst) -> bool {
    if let Some(dot) = shader.intrinsic::<PackedDot>(inst) {
        let is_of_bytes = !matches!(dot.packing, DotPacking::U16 | DotPacking::S16);
        return is_of_bytes && !dot.saturate;
    }
    let fits = |ty: Type, max_bytes| {
        let bytes = access::bytes_of(ty);
        bytes.is_power_of_two() && bytes <= max_bytes
    };
    match shader.intrinsic_of(inst) {
        Some(NakOp::LdcNv(_) | NakOp::LdcxNv(_)) => {
            return fits(shader.ty(inst), access::MAX_CONSTANT_BYTES);
        }
        Some(NakOp::LoadGlobalNv(_)) => return fits(shader.ty(inst), access::MAX_BYTES),
        Some(NakOp::StoreGlobalNv(store)) => {
            return fits(shader.ty(store.value), access::MAX_BYTES);
        }
        _ => {}
    }
    match shader.intrinsic_of(inst) {
        // These two come from an instruction of their own, `pixld`.
        Some(StageOp::LoadSystemValue(load)) => {
            matches!(load.which, BuiltIn::SAMPLE_ID | BuiltIn::SAMPLE_MASK)
        }
        Some(StageOp::Derivative(derivative)) => {
            derivative.axis != Axis::Width && shader.ty(inst) == Type::F32
        }
        _ => true,
    }
}
