//! Stages, storage classes, image dimensions and decorations.

use ir_core::{Attr, Dim, Flags, FunctionFlags, Mode, Qualifiers, Stage};
use spirv::{Decoration, Dim as SpvDim, ExecutionModel, StorageClass};

use super::two_way;

two_way! {
    /// Stages.
    stage_to_spirv, stage_from_spirv: Stage = ExecutionModel {
        Vertex = Vertex, TessControl = TessellationControl, TessEval = TessellationEvaluation,
        Geometry = Geometry, Task = TaskEXT, Mesh = MeshEXT, LegacyTask = TaskNV,
        LegacyMesh = MeshNV, Fragment = Fragment, Compute = GLCompute,
        RayGeneration = RayGenerationKHR, Intersection = IntersectionKHR, AnyHit = AnyHitKHR,
        ClosestHit = ClosestHitKHR, Miss = MissKHR, Callable = CallableKHR,
    }
}

two_way! {
    /// Every mode but `Mode::Other`, which holds its own number.
    mode_to_spirv, mode_from_spirv: Mode = StorageClass {
        Function = Function, Private = Private, Input = Input, Output = Output,
        Uniform = UniformConstant, Ubo = Uniform, Ssbo = StorageBuffer,
        PushConstant = PushConstant, Shared = Workgroup, Global = PhysicalStorageBuffer,
        Image = Image, AtomicCounter = AtomicCounter, TaskPayload = TaskPayloadWorkgroupEXT,
    }
}

two_way! {
    /// Image dimensions.
    dim_to_spirv, dim_from_spirv: Dim = SpvDim {
        D1 = Dim1D, D2 = Dim2D, D3 = Dim3D, Cube = DimCube, Rect = DimRect, Buffer = DimBuffer,
        Subpass = DimSubpassData,
    }
}

two_way! {
    /// Decorations with one number.
    attr_to_spirv, attr_from_spirv: Attr = Decoration {
        BuiltIn = BuiltIn, Location = Location, Component = Component, Index = Index,
        Set = DescriptorSet, Binding = Binding, InputAttachment = InputAttachmentIndex,
        Offset = Offset, MatrixStride = MatrixStride, XfbBuffer = XfbBuffer, XfbStride = XfbStride,
        Stream = Stream, SpecId = SpecId,
    }
}

two_way! {
    /// Decorations of declarations, one qualifier at a time.
    qualifier_to_spirv, qualifier_from_spirv: Qualifiers = Decoration {
        FLAT = Flat, NO_PERSPECTIVE = NoPerspective, CENTROID = Centroid, SAMPLE = Sample,
        PATCH = Patch, INVARIANT = Invariant, PER_PRIMITIVE = PerPrimitiveEXT,
        PER_VIEW = PerViewNV, PER_VERTEX = PerVertexKHR, ROW_MAJOR = RowMajor,
        COLUMN_MAJOR = ColMajor, READ_ONLY = NonWritable, WRITE_ONLY = NonReadable,
        COHERENT = Coherent, VOLATILE = Volatile, RESTRICT = Restrict, ALIASED = Aliased,
        RESTRICT_POINTER = RestrictPointer, ALIASED_POINTER = AliasedPointer,
        RELAXED = RelaxedPrecision, BLOCK = Block, BUFFER_BLOCK = BufferBlock,
    }
}

two_way! {
    /// Decorations of results, one flag at a time.
    flag_to_spirv, flag_from_spirv: Flags = Decoration {
        EXACT = NoContraction, RELAXED = RelaxedPrecision, NON_UNIFORM = NonUniform,
        NO_SIGNED_WRAP = NoSignedWrap, NO_UNSIGNED_WRAP = NoUnsignedWrap,
        ALIASED_POINTER = AliasedPointer, RESTRICT_POINTER = RestrictPointer,
    }
}

/// The bits of a function control.
pub(crate) const FUNCTION_CONTROL: [(u32, FunctionFlags); 4] = [
    (0x1, FunctionFlags::INLINE),
    (0x2, FunctionFlags::DONT_INLINE),
    (0x4, FunctionFlags::PURE),
    (0x8, FunctionFlags::CONST),
];

/// `OpTypeImage`'s Depth operand, for a depth image.
pub(crate) const IMAGE_IS_DEPTH: u32 = 1;
/// The same operand, for an image that may or may not be one.
pub(crate) const IMAGE_DEPTH_UNKNOWN: u32 = 2;
/// `OpTypeImage`'s Sampled operand, for a texture.
pub(crate) const IMAGE_WITH_SAMPLER: u32 = 1;
/// The same operand, for a storage image.
pub(crate) const IMAGE_STORAGE: u32 = 2;
