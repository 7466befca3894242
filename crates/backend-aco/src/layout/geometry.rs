//! The LDS and the ring of a geometry shader's workgroup.

use std::collections::BTreeSet;

use ir_backend::lowering::{input_corners, output_corners};
use ir_backend::serialize::as_text;
use ir_builder::PassError;
use ir_core::{EntryPoint, ExecModeKind, Location, Shader, Stage};
use serde::{Deserialize, Serialize};

use super::plan::Stages;
use super::slots::SlotMap;
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, STREAMS, descriptor, limits};

/// How a workgroup of geometry invocations lies in LDS: input vertices, and then, in a primitive
/// shader, room for compaction and the output vertices.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Where the input vertices end.
    pub outputs_offset: u32,
    /// The LDS of a workgroup.
    pub lds_bytes: u32,
    /// Whether it is no primitive shader. Its outputs then go through the geometry ring to
    /// [`Layout::copy_shader`](super::Layout::copy_shader).
    pub is_legacy: bool,
    /// The dwords that it emits, by stream. That is also their order in the ring.
    pub components: Vec<RingComponent>,
}

/// One dword of an emitted vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RingComponent {
    /// The stream.
    pub stream: u8,
    /// The output's slot.
    #[serde(with = "as_text")]
    pub slot: Location,
    /// Its component.
    pub component: u8,
}

fn at_least_one(entry: Option<&EntryPoint>, mode: ExecModeKind) -> u32 {
    let declared = entry.and_then(|entry| entry.mode_number(mode));
    declared.unwrap_or(1).max(1)
}

/// Whether the invocations of one primitive can emit more vertices than a workgroup has threads.
fn is_large(entry: Option<&EntryPoint>) -> bool {
    let invocations = at_least_one(entry, ExecModeKind::INVOCATIONS);
    invocations.saturating_mul(at_least_one(entry, ExecModeKind::OUTPUT_VERTICES)) > limits::THREADS
}

fn has_feedback(shader: &Shader) -> bool {
    shader
        .io_accesses()
        .any(|(_, access)| access.io.xfb.is_some())
}

fn emitted_components(shader: &Shader) -> Vec<RingComponent> {
    let mut components = BTreeSet::new();
    for (inst, access) in shader.io_accesses().filter(|(_, access)| access.is_store()) {
        let parts = 0..access.ty(shader, inst).components();
        for part in parts.filter(|&part| access.mask.contains(part)) {
            components.insert(RingComponent {
                stream: access.io.stream,
                slot: access.io.location,
                component: access.io.component + part as u8,
            });
        }
    }
    components.into_iter().collect()
}

impl GeometryLayout {
    /// The bytes of LDS after the inputs in which each wave counts its vertices.
    pub(crate) const WAVE_COUNTS_BYTES: u32 = 8;
    /// Those, and a byte for each thread that says whose vertex it exports.
    pub const COMPACTION_BYTES: u32 = Self::WAVE_COUNTS_BYTES + limits::THREADS;

    /// Whether `shader` is a geometry shader that, in some pipeline, is no primitive shader.
    pub(crate) fn may_be_legacy(shader: &Shader) -> bool {
        shader.stage() == Some(Stage::Geometry)
            && (has_feedback(shader) || is_large(shader.entry_point()))
    }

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
        let shader = stages.shader(Stage::Geometry);
        let invocations = at_least_one(entry, ExecModeKind::INVOCATIONS);
        let max_vertices = at_least_one(entry, ExecModeKind::OUTPUT_VERTICES);
        // A workgroup for each invocation can hang after tessellation (`radv_pipeline_graphics.c`).
        let may_follow_tessellation = stages.separate
            || stages.usage(Stage::Vertex).is_none()
            || stages.usage(Stage::TessEval).is_some();
        let is_legacy =
            shader.is_some_and(has_feedback) || (is_large(entry) && may_follow_tessellation);
        let mut layout = Self {
            primitives: 1,
            input_corners: entry.map_or(3, input_corners),
            input_stride: inputs.stride(),
            inputs,
            invocations,
            group_per_invocation: is_large(entry) && !is_legacy,
            max_vertices,
            output_corners: entry.map_or(3, output_corners),
            outputs: SlotMap::dense(outputs.copied()),
            outputs_offset: 0,
            lds_bytes: 0,
            is_legacy,
            components: shader.map(emitted_components).unwrap_or_default(),
        };
        layout.fit()?;
        Ok(layout)
    }

    /// Takes the input vertices from a stage that was compiled apart.
    pub(super) fn follow(&mut self, before: &Self) -> Result<(), PassError> {
        self.inputs = before.inputs.clone();
        self.input_stride = before.input_stride;
        self.fit()
    }

    fn fit(&mut self) -> Result<(), PassError> {
        if self.is_legacy {
            self.fit_legacy_primitives()
        } else {
            self.fit_primitives()
        }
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
        self.lds_bytes =
            limits::allocate_lds(self.primitives * primitive_bytes + Self::COMPACTION_BYTES)?;
        Ok(())
    }

    /// Without output vertices in LDS, a workgroup gains nothing from more than one wave.
    fn fit_legacy_primitives(&mut self) -> Result<(), PassError> {
        let input_bytes = self.input_corners * self.input_stride;
        let by_threads = limits::LEGACY_GEOMETRY_LANES / self.invocations.max(self.input_corners);
        self.primitives = by_threads
            .min(limits::PREFERRED_LDS_BYTES / input_bytes.max(1))
            .max(1);
        self.outputs_offset = self.primitives * input_bytes;
        self.lds_bytes = limits::allocate_lds(self.outputs_offset)?;
        for stream in STREAMS {
            let what = "bytes that a geometry invocation emits to one stream";
            PassError::check_limit(
                what,
                self.ring_stride(stream),
                descriptor::buffer::STRIDE.bits.mask(),
            )?;
        }
        Ok(())
    }

    /// The dwords of a vertex of `stream`, in the order of the ring.
    pub fn components_of(&self, stream: u8) -> impl Iterator<Item = &RingComponent> {
        self.components
            .iter()
            .filter(move |component| component.stream == stream)
    }

    /// The bytes of the geometry ring that one invocation has for `stream`.
    pub fn ring_stride(&self, stream: u8) -> u32 {
        DWORD_BYTES * self.max_vertices * self.components_of(stream).count() as u32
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
