//! The LDS of a geometry shader's workgroup.

use ir_backend::lowering::{input_corners, output_corners};
use ir_builder::PassError;
use ir_core::{ExecModeKind as Kind, Stage};
use serde::Serialize;

use super::plan::Stages;
use super::slots::SlotMap;
use crate::hardware::{SLOT_BYTES, limits};

/// How a workgroup of geometry invocations lies in LDS: input vertices, then output vertices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GeometryLayout {
    /// The input primitives in a workgroup.
    pub primitives: u32,
    /// The vertices of each.
    pub input_corners: u32,
    /// An input vertex.
    pub inputs: SlotMap,
    /// The bytes from one input vertex to the next.
    pub input_stride: u32,
    /// How often the shader runs for each primitive.
    pub invocations: u32,
    /// Whether each of those needs a workgroup of its own, for lack of threads to export with.
    pub group_per_invocation: bool,
    /// The most vertices that an invocation emits.
    pub max_vertices: u32,
    /// The vertices of an output primitive.
    pub output_corners: u32,
    /// An output vertex. A byte of flags for each stream follows it.
    pub outputs: SlotMap,
    /// Where the output vertices start.
    pub outputs_offset: u32,
    /// The LDS of a workgroup.
    pub lds_bytes: u32,
}

impl GeometryLayout {
    pub(super) fn new(stages: &Stages<'_>) -> Result<Self, PassError> {
        let (own, entry) = (stages.usage(Stage::Geometry), stages.entry(Stage::Geometry));
        let producer = stages
            .usage(Stage::TessEval)
            .or(stages.usage(Stage::Vertex));
        let (written, read) = (producer.map(|it| &it.outputs), own.map(|it| &it.inputs));
        let inputs = SlotMap::between(written, read, stages.separate, |_| true);
        let number = |kind| {
            entry
                .and_then(|it| it.mode_number(kind))
                .unwrap_or(1)
                .max(1)
        };
        let (invocations, max_vertices) =
            (number(Kind::INVOCATIONS), number(Kind::OUTPUT_VERTICES));
        let mut layout = Self {
            primitives: 1,
            input_corners: entry.map_or(3, input_corners),
            input_stride: inputs.stride(),
            inputs,
            invocations,
            group_per_invocation: invocations * max_vertices > limits::THREADS,
            max_vertices,
            output_corners: entry.map_or(3, output_corners),
            outputs: SlotMap::dense(own.into_iter().flat_map(|it| it.outputs.keys().copied())),
            outputs_offset: 0,
            lds_bytes: 0,
        };
        let exported = max_vertices
            * if layout.group_per_invocation {
                1
            } else {
                invocations
            };
        let input_bytes = layout.input_corners * layout.input_stride;
        let each = input_bytes + exported * layout.output_stride();
        if !layout.group_per_invocation {
            let by_threads = limits::THREADS / exported.max(layout.input_corners);
            layout.primitives = by_threads.min(limits::PREFERRED_LDS_BYTES / each).max(1);
        }
        layout.outputs_offset = layout.primitives * input_bytes;
        layout.lds_bytes = limits::allocate_lds(layout.primitives * each)?;
        Ok(layout)
    }

    /// The bytes from the start of an output vertex to its flags.
    pub fn flags_offset(&self) -> u32 {
        SLOT_BYTES * self.outputs.count()
    }

    /// The bytes from one output vertex to the next.
    pub fn output_stride(&self) -> u32 {
        self.flags_offset() + 4
    }
}
