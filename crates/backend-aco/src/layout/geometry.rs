//! The LDS of a geometry shader's workgroup.

use ir_backend::lowering::{input_corners, output_corners};
use ir_builder::PassError;
use ir_core::{ExecModeKind, Stage};
use serde::Serialize;

use super::plan::Stages;
use super::slots::SlotMap;
use crate::hardware::{SLOT_BYTES, STREAMS, limits};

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
    /// If the geometry shader is not among `stages`, only the input vertices mean anything.
    pub(super) fn new(stages: &Stages<'_>) -> Result<Self, PassError> {
        let usage = stages.usage(Stage::Geometry);
        let entry = stages.entry(Stage::Geometry);
        let producer = stages
            .usage(Stage::TessEval)
            .or(stages.usage(Stage::Vertex));
        let written = producer.map(|usage| &usage.outputs);
        let read = usage.map(|usage| &usage.inputs);
        let inputs = SlotMap::between(written, read, stages.separate, |_| true);
        let outputs = usage.into_iter().flat_map(|usage| usage.outputs.keys());
        let at_least_one = |mode| {
            let declared = entry.and_then(|entry| entry.mode_number(mode));
            declared.unwrap_or(1).max(1)
        };
        let invocations = at_least_one(ExecModeKind::INVOCATIONS);
        let max_vertices = at_least_one(ExecModeKind::OUTPUT_VERTICES);
        let mut layout = Self {
            primitives: 1,
            input_corners: entry.map_or(3, input_corners),
            input_stride: inputs.stride(),
            inputs,
            invocations,
            group_per_invocation: invocations * max_vertices > limits::THREADS,
            max_vertices,
            output_corners: entry.map_or(3, output_corners),
            outputs: SlotMap::dense(outputs.copied()),
            outputs_offset: 0,
            lds_bytes: 0,
        };
        layout.fit_primitives()?;
        Ok(layout)
    }

    /// Puts as many input primitives in a workgroup as its threads and its LDS allow.
    fn fit_primitives(&mut self) -> Result<(), PassError> {
        let output_vertices = self.vertices_per_primitive();
        let input_bytes = self.input_corners * self.input_stride;
        let primitive_bytes = input_bytes + output_vertices * self.output_stride();
        if !self.group_per_invocation {
            let by_threads = limits::THREADS / output_vertices.max(self.input_corners);
            let by_lds = limits::PREFERRED_LDS_BYTES / primitive_bytes;
            self.primitives = by_threads.min(by_lds).max(1);
        }
        self.outputs_offset = self.primitives * input_bytes;
        self.lds_bytes = limits::allocate_lds(self.primitives * primitive_bytes)?;
        Ok(())
    }

    /// The most vertices that one workgroup emits for one input primitive.
    pub(crate) fn vertices_per_primitive(&self) -> u32 {
        if self.group_per_invocation {
            self.max_vertices
        } else {
            self.max_vertices * self.invocations
        }
    }

    /// The bytes from the start of an output vertex to its flags.
    pub fn flags_offset(&self) -> u32 {
        SLOT_BYTES * self.outputs.count()
    }

    /// The bytes from one output vertex to the next.
    pub fn output_stride(&self) -> u32 {
        self.flags_offset() + STREAMS.len() as u32
    }
}
