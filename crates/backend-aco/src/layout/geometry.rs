//! The LDS of a geometry shader's workgroup, and of a mesh shader's.

use ir_builder::PassError;
use ir_core::{EntryPoint, ExecModeKind as Kind, IoFlags, Shader, Stage};
use serde::Serialize;

use super::plan::Stages;
use super::slots::{SlotMap, Usage};
use crate::hardware::{SLOT_BYTES, limits};

/// How a workgroup of geometry invocations lies in LDS: input vertices, then output vertices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Geometry {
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

impl Geometry {
    pub(super) fn new(stages: &Stages<'_>) -> Result<Self, PassError> {
        let (own, entry) = (stages.usage(Stage::Geometry), stages.entry(Stage::Geometry));
        let producer = stages.usage(Stage::TessEval).or(stages.usage(Stage::Vertex));
        let (written, read) = (producer.map(|it| &it.outputs), own.map(|it| &it.inputs));
        let inputs = SlotMap::between(written, read, stages.separate, |_| true);
        let number = |kind| entry.and_then(|it| it.mode_number(kind)).unwrap_or(1).max(1);
        let (invocations, max_vertices) =
            (number(Kind::INVOCATIONS), number(Kind::OUTPUT_VERTICES));
        let shapes = [
            (Kind::INPUT_POINTS, 1),
            (Kind::INPUT_LINES, 2),
            (Kind::INPUT_LINES_ADJACENCY, 4),
            (Kind::INPUT_TRIANGLES_ADJACENCY, 6),
        ];
        let mut layout = Self {
            primitives: 1,
            input_corners: corners(entry, &shapes),
            input_stride: inputs.stride(),
            inputs,
            invocations,
            group_per_invocation: invocations * max_vertices > limits::THREADS,
            max_vertices,
            output_corners: output_corners(entry),
            outputs: SlotMap::dense(own.into_iter().flat_map(|it| it.outputs.keys().copied())),
            outputs_offset: 0,
            lds_bytes: 0,
        };
        let exported = max_vertices * if layout.group_per_invocation { 1 } else { invocations };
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

/// Where a mesh waits in LDS until it is exported. The shader's own shared memory comes first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mesh {
    /// The threads to launch: one for each invocation, vertex and primitive.
    pub threads: u32,
    /// The vertices of a primitive.
    pub corners: u32,
    /// Where the numbers of vertices and of primitives are.
    pub counts_offset: u32,
    /// The vertices.
    pub vertices: MeshArray,
    /// The primitives.
    pub primitives: MeshArray,
    /// The LDS of a workgroup.
    pub lds_bytes: u32,
}

/// The vertices or the primitives of a mesh.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MeshArray {
    /// Where the first is.
    pub offset: u32,
    /// The most that there can be.
    pub length: u32,
    /// One of them.
    pub slots: SlotMap,
}

impl Mesh {
    pub(super) fn new(shader: &Shader, outputs: &Usage) -> Result<Self, PassError> {
        let entry = &shader.entry_points[0];
        let counts_offset = shader.storage.shared_bytes.next_multiple_of(8);
        let mut end = counts_offset + 8;
        let [vertices, primitives] = [Kind::OUTPUT_VERTICES, Kind::OUTPUT_PRIMITIVES].map(|kind| {
            let belongs = |flags: IoFlags| {
                flags.contains(IoFlags::PER_PRIMITIVE) == (kind == Kind::OUTPUT_PRIMITIVES)
            };
            let slots = outputs.iter().filter(|it| belongs(it.1.flags)).map(|it| *it.0);
            let length = entry.mode_number(kind).unwrap_or(0);
            let array = MeshArray { offset: end, length, slots: SlotMap::dense(slots) };
            end += length * array.slots.stride();
            array
        });
        let invocations: u32 = shader.workgroup_size(entry).into_iter().flatten().product();
        Ok(Self {
            threads: invocations.max(vertices.length).max(primitives.length),
            corners: output_corners(Some(entry)),
            counts_offset,
            vertices,
            primitives,
            lds_bytes: limits::allocate_lds(end)?,
        })
    }
}

fn output_corners(entry: Option<&EntryPoint>) -> u32 {
    let shapes = [(Kind::OUTPUT_POINTS, 1), (Kind::OUTPUT_LINE_STRIP, 2), (Kind::OUTPUT_LINES, 2)];
    corners(entry, &shapes)
}

/// The vertices of the one of `shapes` that `entry` declares, or of a triangle.
fn corners(entry: Option<&EntryPoint>, shapes: &[(Kind, u32)]) -> u32 {
    shapes.iter().find_map(|&(kind, corners)| entry?.mode(kind).map(|_| corners)).unwrap_or(3)
}
