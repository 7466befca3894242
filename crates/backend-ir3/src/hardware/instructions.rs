//! What ir3 selects instructions for. The shared steps build everything else from these.

use ir_backend::{InstructionSet, LeftToDriver, Listed, listed};
use ir_core::intrinsics::*;
use ir_core::{AluOp, BuiltIn, Inst, Shader, Stage, Type};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{AluSet, SubgroupLowering, SystemValueLowering, Widths};

use super::accesses;
use crate::Key;
use crate::intrinsics::*;

/// The system values that are computed from others.
const LOWERED_SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::HELPER
    .with(SystemValueLowering::LOCAL_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::FRAGMENT_DENSITY)
    .with(SystemValueLowering::DEVICE_INDEX);

/// The subgroup operations that are built from others.
pub(crate) const LOWERED_SUBGROUP_OPS: SubgroupLowering = SubgroupLowering::MASKS
    .with(SubgroupLowering::FIRST_INVOCATION)
    .with(SubgroupLowering::VOTE_INT_EQUAL)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::SHUFFLE)
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST);

/// What any stage can have. `load_global` and `store_global` are Mesa's `_ir3` forms with an offset
/// of 0, and the one system value is the lane's number, `getfiberid`.
#[rustfmt::skip]
const IN_EVERY_STAGE: &[Listed] = listed![
    LoadInputRegIr3, LoadConstIr3, LoadSystemValue,
    Umul16x16Ir3, ImadshMix16Ir3, Imul24Ir3, Imad24Ir3,
    BindlessResourceIr3, LoadUboVec4Ir3, LoadSsboIr3, StoreSsboIr3, SsboAtomicIr3, SsboSizeIr3,
    LoadGlobal, StoreGlobal, GlobalAtomic, LoadScratch, StoreScratch, Barrier,
    SampleLodIr3, GatherIr3, FetchIr3, TextureSizeIr3, TextureInfoIr3,
    ImageLoadIr3, ImageStoreIr3, ImageAtomicIr3, ImageSizeIr3,
    Elect, Vote, Ballot, ReadInvocation, ReadFirst, QuadBroadcast, QuadSwap, Reduce,
];

#[rustfmt::skip]
fn only_in(stage: Stage) -> &'static [Listed] {
    match stage {
        Stage::Vertex => listed![
            StoreOutputRegIr3, StoreSharedIr3, LoadTcsHeaderIr3, LoadGsHeaderIr3,
        ],
        Stage::TessControl => listed![
            LoadTcsHeaderIr3, LoadRelPatchIdIr3, LoadSharedIr3, LoadGlobalIr3, StoreGlobalIr3,
        ],
        Stage::TessEval => listed![
            StoreOutputRegIr3, StoreSharedIr3, LoadGsHeaderIr3, LoadRelPatchIdIr3, LoadGlobalIr3,
        ],
        Stage::Geometry => listed![StoreOutputRegIr3, LoadGsHeaderIr3, LoadSharedIr3, KillThreadIr3],
        Stage::Fragment => listed![
            StoreOutputRegIr3, LoadVaryingIr3, LoadFlatVaryingIr3, LoadSampleOffsetIr3,
            Demote, DemoteIf, Derivative, SampleIr3, SamplePrefetchIr3, QueryLodIr3,
        ],
        _ => listed![LoadShared, StoreShared, SharedAtomic, Derivative, SampleIr3, QueryLodIr3],
    }
}

pub(crate) fn instruction_set(stage: Stage, key: &Key) -> InstructionSet {
    let dot_products: &[Listed] = if key.a650 { listed![PackedDot] } else { &[] };
    InstructionSet::new(alu(), IN_EVERY_STAGE)
        .with_intrinsics(only_in(stage))
        .with_intrinsics(dot_products)
        .with_operand_rule(has_operands)
        .with_access_rule(accesses::rule(key.storage_descriptors))
        .replacing_late(Widths::B32, &[AluOp::IMul])
        .leaving(LeftToDriver::DEBUG_PRINTF)
        .with_divergence(divergence)
        .lowering_system_values(LOWERED_SYSTEM_VALUES)
        .lowering_subgroups(LOWERED_SUBGROUP_OPS)
}

/// Whether `load_input_reg_ir3` is uniform depends on its register, which its flags cannot say.
fn divergence(shader: &Shader, inst: Inst) -> Divergence {
    match shader.intrinsic::<LoadInputRegIr3>(inst) {
        Some(load) if load.uniform => Divergence::Uniform,
        _ => Divergence::of(shader, inst),
    }
}

/// There are half registers, but nothing of 64 bits. `ffma` is `mad`, which rounds its product.
fn alu() -> AluSet {
    use AluOp::*;
    let half_floats = [
        FAdd, FMul, FFma, FNeg, FAbs, FSat, FMin, FMax, FFloor, FCeil, FTrunc, FRoundEven,
    ];
    let half_integers = [
        IAdd, ISub, IMul, INeg, IAbs, IAnd, IOr, IXor, INot, UMin, UMax, SMin, SMax,
    ];
    let half_comparisons = [FEq, FNeU, FLt, FGe, IEq, INe, ULt, UGe, SLt, SGe];
    AluSet::common()
        .with(Widths::B32, &[FindSMsb])
        .with(Widths::B8 | Widths::B16, &[U2U, S2S, Select])
        .with(Widths::B16, &half_floats)
        .with(Widths::B16, &half_integers)
        .with(Widths::B16, &half_comparisons)
}

/// Whether the selector's `reduce` does this one. It has no clusters, and needs a register's width.
pub(crate) fn has_reduction(reduce: Reduce, ty: Type) -> bool {
    reduce.cluster == 0 && matches!(ty.bits(), 1 | 16 | 32)
}

fn has_operands(shader: &Shader, inst: Inst) -> bool {
    let ty = shader.ty(inst);
    if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
        which == BuiltIn::SUBGROUP_INVOCATION
    } else if let Some(Derivative { axis, .. }) = shader.intrinsic(inst) {
        ty == Type::F32 && axis != Axis::Width
    } else if let Some(PackedDot { packing, .. }) = shader.intrinsic(inst) {
        matches!(packing, DotPacking::U8 | DotPacking::S8U8)
    } else if let Some(reduce) = shader.intrinsic(inst) {
        has_reduction(reduce, ty)
    } else {
        true
    }
}
