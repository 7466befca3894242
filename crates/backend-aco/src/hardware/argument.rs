//! What a wave finds in its registers when it starts.

use std::fmt;

use ir_core::BuiltIn;
use ir_core::intrinsics::{Interpolation, Sampling};

use super::input_enable;

/// One dword that the driver or the hardware hands to a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// One component of a system value, with the meaning that the API gives it.
    System(BuiltIn, u32),
    /// The vertex index, less the base vertex.
    VertexId,
    /// The thread's number in its workgroup.
    Thread,
    /// How many vertices the workgroup exports.
    GroupVertices,
    /// How many primitives it exports.
    GroupPrimitives,
    /// The thread's primitive, packed as it is exported.
    PackedPrimitive,
    /// Where a geometry shader's output vertices start in LDS.
    GeometryOutputs,
    /// The weight of the second (0) or the third (1) vertex.
    Barycentric(Interpolation, Sampling, u32),
    /// A fragment's shading rate, sample and layer.
    Ancillary,
    /// This dword of the push constants.
    PushConstant(u32),
    /// The address of the push constants.
    PushConstants,
    /// The address of the vertex buffers' descriptors.
    VertexBuffers,
    /// The address of the transform feedback buffers' descriptors.
    FeedbackBuffers,
}

impl Argument {
    /// Whether the whole wave shares it, in a scalar register.
    pub fn is_scalar(self) -> bool {
        match self {
            Self::System(which, _) => matches!(
                which,
                BuiltIn::BASE_VERTEX
                    | BuiltIn::BASE_INSTANCE
                    | BuiltIn::DRAW_INDEX
                    | BuiltIn::VIEW_INDEX
                    | BuiltIn::PATCH_VERTICES
                    | BuiltIn::NUM_WORKGROUPS
                    | BuiltIn::WORKGROUP_ID
            ),
            Self::VertexId
            | Self::Thread
            | Self::PackedPrimitive
            | Self::Barycentric(..)
            | Self::Ancillary => false,
            Self::GroupVertices
            | Self::GroupPrimitives
            | Self::GeometryOutputs
            | Self::PushConstant(_)
            | Self::PushConstants
            | Self::VertexBuffers
            | Self::FeedbackBuffers => true,
        }
    }

    /// The bit of `SPI_PS_INPUT_ENA` that a fragment shader needs for it, or 0.
    pub(crate) fn enable_bit(self) -> u32 {
        match self {
            Self::Barycentric(Interpolation::Linear, place, _) => match place {
                Sampling::Sample => input_enable::LINEAR_SAMPLE,
                Sampling::Centroid => input_enable::LINEAR_CENTROID,
                _ => input_enable::LINEAR_CENTRE,
            },
            Self::Barycentric(_, place, _) => match place {
                Sampling::Sample => input_enable::PERSPECTIVE_SAMPLE,
                Sampling::Centroid => input_enable::PERSPECTIVE_CENTROID,
                _ => input_enable::PERSPECTIVE_CENTRE,
            },
            Self::System(BuiltIn::FRAG_COORD, component) => input_enable::FRAG_COORD_X << component,
            Self::System(BuiltIn::FRONT_FACING, _) => input_enable::FRONT_FACE,
            Self::Ancillary => input_enable::ANCILLARY,
            Self::System(BuiltIn::SAMPLE_MASK | BuiltIn::FULLY_COVERED, _) => {
                input_enable::COVERAGE
            }
            _ => 0,
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::System(which, component) => return write!(f, "{which}[{component}]"),
            Self::Barycentric(mode, place, weight) => return write!(f, "{mode}_{place}[{weight}]"),
            Self::PushConstant(dword) => return write!(f, "push_constant[{dword}]"),
            Self::VertexId => "vertex_id_zero_based",
            Self::Thread => "thread",
            Self::GroupVertices => "group_vertices",
            Self::GroupPrimitives => "group_primitives",
            Self::PackedPrimitive => "packed_primitive",
            Self::GeometryOutputs => "geometry_outputs",
            Self::Ancillary => "ancillary",
            Self::PushConstants => "push_constants",
            Self::VertexBuffers => "vertex_buffers",
            Self::FeedbackBuffers => "feedback_buffers",
        })
    }
}

impl serde::Serialize for Argument {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
