//! Atomics, subgroup operations and derivatives.

use ir_core::intrinsics::{Access, AtomicOp, Axis, Detail, ReduceOp, Scan, Scope, ShuffleKind};
use spirv::{GroupOperation, MemoryAccess, Op, Scope as SpvScope};

use super::two_way;

two_way! {
    /// `Scope::None` has no number.
    scope_to_spirv, scope_from_spirv: Scope = SpvScope {
        Invocation = Invocation, Subgroup = Subgroup, ShaderCall = ShaderCallKHR,
        Workgroup = Workgroup, QueueFamily = QueueFamily, Device = Device,
        CrossDevice = CrossDevice,
    }
}

two_way! {
    /// The bits of an `Ordering` are those of SPIR-V's memory semantics, and need no table.
    atomic_to_spirv, atomic_from_spirv: AtomicOp = Op {
        Load = AtomicLoad, Store = AtomicStore, Exchange = AtomicExchange,
        CompareSwap = AtomicCompareExchange, Increment = AtomicIIncrement,
        Decrement = AtomicIDecrement, Add = AtomicIAdd, Sub = AtomicISub, SMin = AtomicSMin,
        UMin = AtomicUMin, SMax = AtomicSMax, UMax = AtomicUMax, And = AtomicAnd, Or = AtomicOr,
        Xor = AtomicXor, FAdd = AtomicFAddEXT, FMin = AtomicFMinEXT, FMax = AtomicFMaxEXT,
    }
}

two_way! {
    /// Reductions of numbers.
    reduce_to_spirv, reduce_from_spirv: ReduceOp = Op {
        IAdd = GroupNonUniformIAdd, FAdd = GroupNonUniformFAdd, IMul = GroupNonUniformIMul,
        FMul = GroupNonUniformFMul, SMin = GroupNonUniformSMin, UMin = GroupNonUniformUMin,
        FMin = GroupNonUniformFMin, SMax = GroupNonUniformSMax, UMax = GroupNonUniformUMax,
        FMax = GroupNonUniformFMax, And = GroupNonUniformBitwiseAnd, Or = GroupNonUniformBitwiseOr,
        Xor = GroupNonUniformBitwiseXor,
    }
}

two_way! {
    /// Reductions of `bool`s.
    logical_reduce_to_spirv, logical_reduce_from_spirv: ReduceOp = Op {
        And = GroupNonUniformLogicalAnd, Or = GroupNonUniformLogicalOr,
        Xor = GroupNonUniformLogicalXor,
    }
}

two_way! {
    /// A reduction with a cluster size is `ClusteredReduce`.
    scan_to_spirv, scan_from_spirv: Scan = GroupOperation {
        Reduce = Reduce, Inclusive = InclusiveScan, Exclusive = ExclusiveScan,
    }
}

two_way! {
    /// Shuffles.
    shuffle_to_spirv, shuffle_from_spirv: ShuffleKind = Op {
        Index = GroupNonUniformShuffle, Xor = GroupNonUniformShuffleXor,
        Up = GroupNonUniformShuffleUp, Down = GroupNonUniformShuffleDown,
    }
}

/// The bits of a memory operands' mask that need no operand of their own.
#[inline]
pub(crate) fn access_from_spirv(mask: MemoryAccess) -> Access {
    Access::VOLATILE.when(mask.contains(MemoryAccess::VOLATILE))
        | Access::NON_TEMPORAL.when(mask.contains(MemoryAccess::NONTEMPORAL))
        | Access::NON_PRIVATE.when(mask.contains(MemoryAccess::NON_PRIVATE_POINTER))
}

/// Each derivative's opcode.
pub(crate) const DERIVATIVES: [(Op, Axis, Detail); 9] = [
    (Op::DPdx, Axis::X, Detail::Any),
    (Op::DPdy, Axis::Y, Detail::Any),
    (Op::Fwidth, Axis::Width, Detail::Any),
    (Op::DPdxFine, Axis::X, Detail::Fine),
    (Op::DPdyFine, Axis::Y, Detail::Fine),
    (Op::FwidthFine, Axis::Width, Detail::Fine),
    (Op::DPdxCoarse, Axis::X, Detail::Coarse),
    (Op::DPdyCoarse, Axis::Y, Detail::Coarse),
    (Op::FwidthCoarse, Axis::Width, Detail::Coarse),
];

/// The component of an `OpVectorShuffle` that has no source.
pub(crate) const UNDEFINED_COMPONENT: u32 = u32::MAX;

/// The plain sampling opcodes, and the sparse ones, are each a run of eight. The bits of an
/// opcode's position in its run say which variant it is.
pub(crate) mod sampling {
    pub(crate) const EXPLICIT_LOD: u32 = 1;
    pub(crate) const COMPARES: u32 = 2;
    pub(crate) const PROJECTIVE: u32 = 4;
    pub(crate) const RUN_LENGTH: u32 = 8;
}
