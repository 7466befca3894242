//! What brw selects instructions for. The source is Mesa's `brw_from_nir.cpp`.

use ir_backend::{InstructionSet, LeftToDriver, Listed, listed};
use ir_core::intrinsics::*;
use ir_core::{AluOp, BuiltIn, Inst, Shader, Stage};
use ir_passes::target::{
    AccessRequest, AccessShape, AluSet, MemorySpace, SubgroupLowering, SystemValueLowering, Widths,
};

use super::{DWORD_BYTES, SLOT_BYTES};
use crate::Chip;
use crate::intrinsics::*;

/// The system values that arrive in a thread's payload.
const IN_PAYLOAD: &[BuiltIn] = &[
    BuiltIn::PRIMITIVE_ID,
    BuiltIn::INVOCATION_ID,
    BuiltIn::TESS_COORD,
    BuiltIn::FRONT_FACING,
    BuiltIn::LAYER,
    BuiltIn::VIEWPORT_INDEX,
    BuiltIn::SAMPLE_ID,
    BuiltIn::SAMPLE_POSITION,
    BuiltIn::SAMPLE_MASK,
    BuiltIn::SHADING_RATE,
    BuiltIn::FULLY_COVERED,
    BuiltIn::HELPER_INVOCATION,
    BuiltIn::LOCAL_INVOCATION_ID,
    BuiltIn::WORKGROUP_ID,
    BuiltIn::NUM_WORKGROUPS,
    BuiltIn::SUBGROUP_ID,
    BuiltIn::SUBGROUP_INVOCATION,
];

/// The system values that the shared steps compute from others.
const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::VERTEX_INDEX
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

/// The subgroup operations that are built from others.
const SUBGROUPS: SubgroupLowering = SubgroupLowering::ELECT
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST)
    .with(SubgroupLowering::MASKS);

const MEMORY: &[Listed] = listed![
    LoadUbo,
    LoadSsbo,
    StoreSsbo,
    SsboAtomic,
    LoadGlobal,
    StoreGlobal,
    GlobalAtomic,
    LoadGlobalConstantIntel,
    LoadScratchIntel,
    StoreScratchIntel,
    Barrier,
    ResourceIntel,
    LoadRelocConstIntel,
];

const IMAGES: &[Listed] = listed![
    SampleIntel,
    SampleExplicitIntel,
    FetchIntel,
    QuerySurfaceIntel,
    ImageLoadIntel,
    ImageStoreIntel,
    ImageAtomicIntel,
];

const ACROSS_LANES: &[Listed] = listed![
    Vote,
    Ballot,
    Reduce,
    FirstInvocation,
    ReadFirst,
    ReadInvocation,
    SubgroupShuffle,
    QuadBroadcast,
    QuadSwap,
    Derivative,
];

const OTHERS: &[Listed] = listed![
    LoadSystemValue,
    ShaderClock,
    PackedDot,
    BitfieldExtractIntel
];

const URB: &[Listed] = listed![
    LoadUrbVec4Intel,
    LoadUrbOutputVec4Intel,
    StoreUrbVec4Intel,
    LoadUrbInputHandleIntel,
    LoadUrbOutputHandleIntel,
];

/// For vertex, tessellation and geometry shaders.
const GEOMETRY: &[Listed] = listed![
    LoadPushDataIntel,
    LoadAttributePayloadIntel,
    LoadUrbInputHandleIndexedIntel,
    LoadTessConfigIntel,
];

const FRAGMENT: &[Listed] = listed![
    LoadPushDataIntel,
    LoadAttributePayloadIntel,
    LoadFsInputInterpDeltasIntel,
    LoadFsInputFlatIntel,
    LoadBarycentricIntel,
    LoadBarycentricAtSampleIntel,
    LoadBarycentricAtOffsetIntel,
    StoreRenderTargetIntel,
    LoadFsConfigIntel,
    LoadPixelCoordIntel,
    LoadFragCoordZIntel,
    LoadFragCoordWIntel,
    LoadSimdWidthIntel,
    Demote,
    DemoteIf,
    IsHelper,
    BeginInterlock,
    EndInterlock,
];

const WORKGROUP: &[Listed] = listed![LoadInlineDataIntel, LoadShared, StoreShared, SharedAtomic];

const TASK_AND_MESH: &[Listed] = listed![LoadLocalInvocationIndexIntel, LoadWorkgroupIndexIntel];

/// The operands of cooperative matrices' loads and stores.
const MATRIX_POINTERS: &[Listed] = listed![SsboPointer, SharedPointer, GlobalPointer];

pub(crate) fn instruction_set(stage: Stage, chip: Chip) -> InstructionSet {
    let has_matrices = chip.has_cooperative_matrices() && stage == Stage::Compute;
    let of_stage: &[&[Listed]] = match stage {
        Stage::Compute if has_matrices => &[WORKGROUP, MATRIX_POINTERS],
        Stage::Compute => &[WORKGROUP],
        Stage::Task | Stage::Mesh => &[WORKGROUP, URB, TASK_AND_MESH],
        Stage::Fragment => &[FRAGMENT],
        _ => &[URB, GEOMETRY],
    };
    let intrinsics = [&[MEMORY, IMAGES, ACROSS_LANES, OTHERS], of_stage]
        .concat()
        .concat();
    let left_to_driver = LeftToDriver::RAY_QUERIES
        | LeftToDriver::DEBUG_PRINTF
        | LeftToDriver::COOPERATIVE_MATRICES.when(has_matrices);
    InstructionSet::new(alu_operations(chip), &intrinsics)
        .replacing_late(
            Widths::B32,
            &[AluOp::UBitfieldExtract, AluOp::SBitfieldExtract],
        )
        .with_operand_rule(has_operands)
        .with_access_rule(access_shape)
        .leaving(left_to_driver)
        .lowering_system_values(SYSTEM_VALUES)
        .lowering_subgroups(SUBGROUPS)
}

/// No GPU of this generation has 64-bit integers, and only moves take bytes.
fn alu_operations(chip: Chip) -> AluSet {
    use AluOp::*;
    let narrow = Widths::B16 | Widths::B32;
    let set = AluSet::common()
        .with(Widths::B8 | narrow, &[U2U, S2S, U2F, S2F, F2U, F2S])
        .with(narrow, &[Select, F2F, F2FRte, F2FRtz])
        .with(narrow, &[FAdd, FMul, FFma, FNeg, FAbs, FSat, FMin, FMax])
        .with(narrow, &[FRcp, FRsq, FSqrt, FExp2, FLog2, FSin, FCos])
        .with(narrow, &[FEq, FNeU, FLt, FGe])
        .with(
            narrow,
            &[IAdd, ISub, IMul, INeg, IAbs, UMin, UMax, SMin, SMax],
        )
        .with(narrow, &[IAnd, IOr, IXor, INot, IShl, UShr, SShr])
        .with(narrow, &[IEq, INe, ULt, UGe, SLt, SGe])
        .with(
            Widths::B32,
            &[FFract, UMulHigh, SMulHigh, FindLsb, FindSMsb],
        );
    match chip.has_doubles() {
        true => set.with_doubles().with(Widths::B64, &[F2FRte, F2FRtz]),
        false => set,
    }
}

fn has_operands(shader: &Shader, inst: Inst) -> bool {
    if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
        return IN_PAYLOAD.contains(&which);
    }
    if let Some(dot) = shader.intrinsic::<PackedDot>(inst) {
        return matches!(
            dot.packing,
            DotPacking::U8 | DotPacking::S8 | DotPacking::S8U8
        );
    }
    match shader.intrinsic_of(inst) {
        Some(BrwOp::LoadFsInputInterpDeltasIntel(load)) => shader.is_constant(load.attribute),
        Some(BrwOp::LoadFsInputFlatIntel(load)) => shader.is_constant(load.attribute),
        _ => true,
    }
}

/// A message moves up to four aligned dwords for each lane, or one byte or half (Mesa's
/// `get_mem_access_size_align`).
pub(crate) fn access_shape(request: AccessRequest) -> AccessShape {
    if request.bytes >= DWORD_BYTES && request.align >= DWORD_BYTES {
        // A lane's dwords of scratch memory are not next to each other.
        let most = match request.space {
            MemorySpace::Scratch => DWORD_BYTES,
            _ => SLOT_BYTES,
        };
        let whole_dwords = request.bytes - request.bytes % DWORD_BYTES;
        return AccessShape::of_bytes(whole_dwords.min(most), DWORD_BYTES);
    }
    if request.space == MemorySpace::TaskPayload && !request.is_store {
        // The URB is read by dwords.
        return AccessShape::DWORD;
    }
    let bytes = request.bytes.min(request.align).min(2);
    AccessShape::of_bytes(bytes, bytes)
}
