//! What ACO selects instructions for.

use ir_backend::{InstructionSet, LeftToDriver, Listed, listed};
use ir_core::intrinsics::*;
use ir_core::{AluOp, BuiltIn, Inst, Shader};
use ir_passes::target::{
    AccessRequest, AccessShape, AluSet, MemorySpace, SubgroupLowering, SystemValueLowering, Widths,
};

use super::{DWORD_BYTES, SLOT_BYTES};
use crate::intrinsics::*;

/// The system values that no argument holds, and that are computed from others.
const SYSTEM_VALUES: SystemValueLowering = SystemValueLowering::VERTEX_INDEX
    .with(SystemValueLowering::INSTANCE_INDEX)
    .with(SystemValueLowering::GLOBAL_ID)
    .with(SystemValueLowering::DEVICE_INDEX)
    .with(SystemValueLowering::FRAGMENT_DENSITY);

/// The subgroup operations that are built from others.
const SUBGROUPS: SubgroupLowering = SubgroupLowering::MASKS
    .with(SubgroupLowering::RELATIVE_SHUFFLE)
    .with(SubgroupLowering::VOTE_FLOAT_EQUAL)
    .with(SubgroupLowering::VOTE_INT_EQUAL)
    .with(SubgroupLowering::DYNAMIC_QUAD_BROADCAST);

/// The shared intrinsics that remain. ACO takes global memory as `load_global_amd` and the like,
/// which add an offset to the address; a selector folds that in itself.
const SHARED: &[Listed] = listed![
    LoadShared,
    StoreShared,
    SharedAtomic,
    LoadScratch,
    StoreScratch,
    LoadGlobal,
    StoreGlobal,
    GlobalAtomic,
    LoadConstantData,
    Barrier,
    LoadSystemValue,
    Demote,
    DemoteIf,
    IsHelper,
    Derivative,
    ShaderClock,
    BeginInterlock,
    EndInterlock,
    PackedDot,
    Elect,
    FirstInvocation,
    Vote,
    Ballot,
    ReadInvocation,
    ReadFirst,
    SubgroupShuffle,
    QuadBroadcast,
    QuadSwap,
    Reduce,
];

const OWN: &[Listed] = listed![
    LoadScalarArgAmd,
    LoadVectorArgAmd,
    StoreVectorArgAmd,
    ExportAmd,
    SendmsgAmd,
    MbcntAmd,
    IsSubgroupInvocationLtAmd,
    LoadConstantAmd,
    LoadGlobalConstantAmd,
    LoadBufferAmd,
    LoadRingAmd,
    StoreBufferAmd,
    LoadTypedBufferAmd,
    LoadUboAmd,
    LoadSsboAmd,
    StoreSsboAmd,
    SsboAtomicAmd,
    ImageSampleAmd,
    ImageQueryLodAmd,
    ImageFetchAmd,
    ImageLoadAmd,
    ImageStoreAmd,
    ImageAtomicAmd,
    LoadInterpolatedInputAmd,
    LoadFlatInputAmd,
    LoadInputVertexAmd,
    CubeAmd,
    SinAmd,
    CosAmd,
    PackAmd,
];

pub(crate) fn instruction_set() -> InstructionSet {
    InstructionSet::new(alu_operations(), SHARED)
        .with_intrinsics(OWN)
        .with_operand_rule(has_operands)
        .with_access_rule(access_shape)
        .replacing_late(Widths::B16 | Widths::B32, &[AluOp::FSin, AluOp::FCos])
        // Cooperative matrices start with GFX11.
        .leaving(LeftToDriver::RAY_QUERIES | LeftToDriver::DEBUG_PRINTF)
        .lowering_system_values(SYSTEM_VALUES)
        .lowering_subgroups(SUBGROUPS)
}

pub(crate) fn alu_operations() -> AluSet {
    use AluOp::*;
    let narrow = Widths::B8 | Widths::B16;
    let wide = Widths::B32 | Widths::B64;
    // The only vectors are two 16-bit values in one register.
    let halves = Widths::B16 | Widths::PAIR16;
    AluSet::common()
        .with_doubles()
        .without(Widths::B32, &[INeg])
        .with(narrow | wide, &[U2U, S2S, Select])
        .with(
            Widths::B16 | wide,
            &[F2F, F2FRte, F2FRtz, FEq, FNeU, FLt, FGe],
        )
        .with(
            Widths::B16 | wide,
            &[FTrunc, FFloor, FCeil, FRoundEven, FSat],
        )
        .with(
            Widths::B16 | wide,
            &[IAdd, ISub, IAnd, IOr, IXor, INot, IShl, UShr, SShr],
        )
        .with(Widths::B16 | wide, &[IEq, INe, ULt, UGe, SLt, SGe])
        .with(
            Widths::B32,
            &[
                UMulHigh,
                SMulHigh,
                UBitfieldExtract,
                SBitfieldExtract,
                FindSMsb,
            ],
        )
        .with(Widths::B32, &[FQuantize16, FindLsb, ISign])
        .with(Widths::B16 | wide, &[FFract, FSign])
        .with(Widths::B16 | Widths::B32, &[FSub])
        .with(
            Widths::B16,
            &[
                FRcp, FRsq, FSqrt, FExp2, FLog2, FSin, FCos, U2F, S2F, F2U, F2S,
            ],
        )
        .with(halves, &[FAdd, FMul, FFma, FNeg, FAbs, FMin, FMax, FSat])
        .with(halves, &[IAdd, ISub, IMul, UMin, UMax, SMin, SMax])
}

fn has_operands(shader: &Shader, inst: Inst) -> bool {
    if let Some(dot) = shader.intrinsic::<PackedDot>(inst) {
        // The product of signed and unsigned bytes starts with GFX11.
        return dot.packing != DotPacking::S8U8;
    }
    match shader.intrinsic_of(inst) {
        Some(StageOp::LoadSystemValue(load)) => load.which == BuiltIn::HELPER_INVOCATION,
        Some(StageOp::Derivative(derivative)) => derivative.axis != Axis::Width,
        _ => true,
    }
}

/// The loads and stores that exist, as in `ac_nir_lower_mem_access_bit_sizes.c`.
pub(crate) fn access_shape(request: AccessRequest) -> AccessShape {
    let AccessRequest { bytes, align, .. } = request;
    let power_of_two_up_to = |most: u32| 1 << bytes.min(most).ilog2();
    let size = match request.space {
        // LDS needs an access to be aligned to its whole size. Wider loads are slower.
        MemorySpace::Shared => {
            let most = if request.is_store {
                SLOT_BYTES
            } else {
                2 * DWORD_BYTES
            };
            let size = power_of_two_up_to(most.min(align));
            return shape_of(request, size, size);
        }
        // These go through the scalar cache, which reads 1, 2 or 4 whole dwords.
        MemorySpace::Ubo | MemorySpace::PushConstant | MemorySpace::ConstantData => {
            if align < DWORD_BYTES || bytes < DWORD_BYTES {
                return AccessShape::DWORD;
            }
            // A buffer is checked dword by dword, so reading one too many does no harm.
            match bytes {
                12 if request.space == MemorySpace::Ubo => SLOT_BYTES,
                _ => power_of_two_up_to(SLOT_BYTES),
            }
        }
        _ if align < DWORD_BYTES || bytes < DWORD_BYTES => power_of_two_up_to(align),
        _ => bytes.min(SLOT_BYTES) / DWORD_BYTES * DWORD_BYTES,
    };
    shape_of(request, size, size.min(DWORD_BYTES))
}

/// An access of `size` bytes, which keeps 64-bit scalars whole.
fn shape_of(request: AccessRequest, size: u32, align: u32) -> AccessShape {
    match request.bits {
        64 if size.is_multiple_of(8) => AccessShape::new(64, size / 8, align),
        _ => AccessShape::of_bytes(size, align),
    }
}
