//! What a wave finds in its registers when it starts.

use std::fmt;
use std::str::FromStr;

use ir_backend::serialize::as_text;
use ir_builder::Builder;
use ir_core::{Type, UnknownWord, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Bits, input_enable};
use crate::intrinsics::{LoadScalarArgAmd, LoadVectorArgAmd};

ir_core::symbols! {
    /// What an [`Argument`] holds. An address is the low half of one, unless it is said to have
    /// 64 bits.
    ///
    /// First comes the *user data*, which the driver writes; then the scalars that the hardware
    /// supplies; and then what each lane has its own of.
    pub enum ArgumentKind {
        /// The 64-bit address of the table of ring descriptors and sample positions.
        RingTable = "ring_table",
        /// The same for a task shader, which runs on a queue of its own.
        TaskRingTable = "task_ring_table",
        /// The address of the vertex buffers' descriptors.
        VertexBuffers = "vertex_buffers",
        /// The draw's first vertex, or its vertex offset.
        BaseVertex = "base_vertex",
        /// The draw's number in its command.
        DrawIndex = "draw_index",
        /// The draw's first instance.
        BaseInstance = "base_instance",
        /// The address of a set's memory, by the set's slot.
        DescriptorSet = "descriptor_set",
        /// The address of a table of those addresses, when registers are too few.
        DescriptorSets = "descriptor_sets",
        /// The address of the push constants.
        PushConstants = "push_constants",
        /// The address of the dynamic buffers' descriptors, with their offsets applied.
        DynamicBuffers = "dynamic_buffers",
        /// A dword of the push constants.
        PushConstant = "push_constant",
        /// The address of the transform feedback buffers' descriptors.
        FeedbackBuffers = "feedback_buffers",
        /// The size of the dispatch.
        NumWorkgroups = "num_workgroups",
        /// The task rings' write pointer in a task shader, and their read pointer in a mesh
        /// shader.
        TaskRingEntry = "task_ring_entry",
        /// The view that is being drawn.
        ViewIndex = "view_index",
        /// [`TessellationLayout::state`](crate::layout::TessellationLayout::state).
        TessState = "tess_state",
        /// Bits 3 to 5 are 0 if the first vertex is the provoking one.
        GeometryState = "geometry_state",
        /// The dwords from one of a geometry shader's input vertices to the next.
        GeometryInputStride = "geometry_input_stride",
        /// Where a geometry shader's part of LDS starts.
        GeometryOutputs = "geometry_outputs",
        /// [`FragmentLayout::state_word`](crate::layout::FragmentLayout::state_word).
        FragmentState = "fragment_state",
        /// Where the code continues after a part that was compiled apart. Only the driver reads
        /// it.
        NextAddress = "next_address",
        /// A primitive shader's workgroup: its number in bits 0 to 11, its vertices in 12 to
        /// 20, and its primitives in 22 to 30.
        GroupInfo = "group_info",
        /// Where the wave's part of the geometry ring starts.
        GeometryRingOffset = "geometry_ring_offset",
        /// A byte each for the lanes that run the first and the second half, and for the
        /// geometry wave id; then 4 bits each for the wave and the number of waves.
        WaveInfo = "wave_info",
        /// The lanes that write transform feedback in bits 16 to 22, and their stream in 24 and
        /// 25.
        FeedbackConfig = "feedback_config",
        /// The record that the wave's first lane writes.
        FeedbackIndex = "feedback_index",
        /// Where the records of a transform feedback buffer start, in dwords.
        FeedbackOffset = "feedback_offset",
        /// Where the workgroup's part of the off-chip ring starts.
        OffchipOffset = "offchip_offset",
        /// Where the workgroup's part of the factor ring starts.
        FactorOffset = "factor_offset",
        /// The workgroup's id, which includes the base of the dispatch.
        WorkgroupId = "workgroup_id",
        /// A compute wave's number in its workgroup, in bits 20 to 24.
        GroupSize = "group_size",
        /// Where a wave's parameters are. Bit 31 says that it has no centroid weights.
        PrimitiveMask = "primitive_mask",
        /// The waves that this one overlaps. Only the driver reads it, for `begin_interlock`.
        InterlockWave = "interlock_wave",
        /// Two bits for each quad: how far the corners of its triangle are rotated.
        ProvokingVertex = "provoking_vertex",
        /// A control shader's primitive id.
        PatchId = "patch_id",
        /// The patch's number in its workgroup in bits 0 to 7, and the invocation id in 8 to
        /// 12.
        PatchIds = "patch_ids",
        /// The threads that have the vertices of the input primitive, 16 bits each. In
        /// passthrough mode, the first is the primitive as it is exported.
        Corners = "corners",
        /// The id of the thread's primitive in a primitive or geometry shader.
        PrimitiveId = "primitive_id",
        /// The invocation id, in bits 0 to 4.
        GeometryInvocation = "geometry_invocation",
        /// The vertex index, less the base vertex. A mesh's first thread has its workgroup's
        /// index here, and a copy shader its vertex's dword in the ring.
        VertexId = "vertex_id_zero_based",
        /// The thread's number in a workgroup of patches.
        VertexThread = "vertex_thread",
        /// The primitive id, in a vertex shader that is no primitive shader.
        VertexPrimitiveId = "vertex_primitive_id",
        /// The instance index, less the base instance.
        InstanceId = "instance_id",
        /// What the vertex prolog has fetched: four dwords for each location.
        Attribute = "attribute",
        /// The first two tessellation coordinates.
        TessCoord = "tess_coord",
        /// The number of an evaluation shader's patch in the control shader's workgroup.
        TessPatch = "tess_patch",
        /// An evaluation shader's primitive id.
        TessPatchId = "tess_patch_id",
        /// The local invocation id, in the order of the lanes.
        LocalId = "local_id",
        /// The weights of the second and third vertex at the sample.
        PerspectiveSample = "perspective_sample",
        /// The same at the pixel's centre.
        PerspectiveCentre = "perspective_pixel",
        /// The same at the centroid.
        PerspectiveCentroid = "perspective_centroid",
        /// The weights at the centre divided by w, and 1 / w.
        PullModel = "pull_model",
        /// The weights at the sample, without perspective.
        LinearSample = "linear_sample",
        /// The same at the pixel's centre.
        LinearCentre = "linear_pixel",
        /// The same at the centroid.
        LinearCentroid = "linear_centroid",
        /// The fragment's x, y, z and w. The API has 1 / w.
        FragPosition = "frag_position",
        /// A float that is positive for a front face.
        Face = "face",
        /// A fragment's shading rate, sample and layer.
        Ancillary = "ancillary",
        /// The samples that the whole pixel covers.
        Coverage = "coverage",
        /// What the colour epilog takes: the depth, the stencil reference and the sample mask,
        /// and from 4 on four dwords for each attachment.
        Output = "output",
    }
}

impl ArgumentKind {
    /// How many arguments of this kind there are.
    pub fn dwords(self) -> u32 {
        match self {
            Self::RingTable
            | Self::TaskRingTable
            | Self::TessCoord
            | Self::PerspectiveSample
            | Self::PerspectiveCentre
            | Self::PerspectiveCentroid
            | Self::LinearSample
            | Self::LinearCentre
            | Self::LinearCentroid => 2,
            Self::NumWorkgroups
            | Self::WorkgroupId
            | Self::Corners
            | Self::LocalId
            | Self::PullModel => 3,
            Self::FeedbackOffset | Self::FragPosition => 4,
            Self::DescriptorSet => 32,
            Self::Output => 36,
            Self::PushConstant => 64,
            Self::Attribute => 128,
            _ => 1,
        }
    }

    /// Whether the driver writes it.
    pub fn is_user_data(self) -> bool {
        self < Self::GroupInfo
    }

    /// Whether the whole wave shares it, in a scalar register.
    pub fn is_scalar(self) -> bool {
        self < Self::PatchId
    }

    /// One dword of it.
    ///
    /// # Panics
    /// Unless `index` is below [`Self::dwords`].
    pub fn at(self, index: u32) -> Argument {
        assert!(index < self.dwords(), "`{self}` has no dword {index}");
        Argument { kind: self, index }
    }

    /// Loads its first dword. See [`Argument::load`].
    pub fn load(self, b: &mut Builder<'_>) -> Value {
        self.at(0).load(b)
    }

    /// Loads a field of its first dword.
    pub(crate) fn load_field(self, b: &mut Builder<'_>, bits: Bits) -> Value {
        let word = self.load(b);
        bits.extract(b, word)
    }

    /// Loads all its dwords, as a vector of `scalar`.
    pub(crate) fn load_all(self, b: &mut Builder<'_>, scalar: Type) -> Value {
        let dwords: Vec<Value> = (0..self.dwords())
            .map(|index| self.at(index).load_as(b, scalar))
            .collect();
        b.vector(&dwords)
    }
}

/// One dword that the driver or the hardware hands to a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Argument {
    /// What it holds.
    pub kind: ArgumentKind,
    /// Which dword of that.
    pub index: u32,
}

/// The bits of an argument's code that hold its index.
const INDEX_BITS: u32 = 8;

impl Argument {
    /// Loads it as a `u32`, in a stage that is being compiled: for a driver's own lowering of
    /// descriptors. Compiling then gives it a register, and a place in the layout's list.
    pub fn load(self, b: &mut Builder<'_>) -> Value {
        self.load_as(b, Type::U32)
    }

    pub(crate) fn load_as(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let base = self.code();
        if self.kind.is_scalar() {
            b.emit(ty, LoadScalarArgAmd { base })
        } else {
            b.emit(ty, LoadVectorArgAmd { base })
        }
    }

    /// The `base` that stands for it until the stage's list of arguments is known.
    pub(crate) fn code(self) -> u32 {
        (self.kind as u32) << INDEX_BITS | self.index
    }

    pub(crate) fn from_code(code: u32) -> Option<Self> {
        let kind = *ArgumentKind::ALL.get((code >> INDEX_BITS) as usize)?;
        let index = code % (1 << INDEX_BITS);
        (index < kind.dwords()).then_some(Self { kind, index })
    }

    /// Whether the whole wave shares it, in a scalar register.
    pub fn is_scalar(self) -> bool {
        self.kind.is_scalar()
    }

    /// The bit of `SPI_PS_INPUT_ENA` that a fragment shader needs for it, or 0.
    pub(crate) fn enable_bit(self) -> u32 {
        use ArgumentKind::*;
        match self.kind {
            PerspectiveSample => input_enable::PERSPECTIVE_SAMPLE,
            PerspectiveCentre => input_enable::PERSPECTIVE_CENTRE,
            PerspectiveCentroid => input_enable::PERSPECTIVE_CENTROID,
            PullModel => input_enable::PULL_MODEL,
            LinearSample => input_enable::LINEAR_SAMPLE,
            LinearCentre => input_enable::LINEAR_CENTRE,
            LinearCentroid => input_enable::LINEAR_CENTROID,
            FragPosition => input_enable::FRAG_COORD_X << self.index,
            Face => input_enable::FRONT_FACE,
            Ancillary => input_enable::ANCILLARY,
            Coverage => input_enable::COVERAGE,
            _ => 0,
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.dwords() {
            1 => write!(f, "{}", self.kind),
            _ => write!(f, "{}[{}]", self.kind, self.index),
        }
    }
}

impl FromStr for Argument {
    type Err = UnknownWord;

    fn from_str(text: &str) -> Result<Self, UnknownWord> {
        let indexed = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
        let (name, index) = indexed.unwrap_or((text, "0"));
        let kind: ArgumentKind = name.parse()?;
        match index.parse() {
            Ok(index) if index < kind.dwords() => Ok(Self { kind, index }),
            _ => Err(UnknownWord::new(
                text,
                "an argument such as `push_constant[2]`",
            )),
        }
    }
}

impl Serialize for Argument {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        as_text::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Argument {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        as_text::deserialize(deserializer)
    }
}
