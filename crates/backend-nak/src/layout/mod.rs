//! All that the driver must program.

mod display;
mod feedback;
mod header;
mod mesh;
mod root;

pub use feedback::FeedbackBuffer;
pub use header::Header;
use ir_builder::PassError;
use ir_core::intrinsics::{Demote, DemoteIf};
use ir_core::{BuiltIn, ExecModeKind, Location, Shader, Stage};
use ir_passes::io::{Direction, Interface};
use linker::backend::as_text;
pub use linker::backend::{BufferBinding, BufferTable, IoRow, IoTable};
pub use mesh::{MeshArea, MeshLayout};
pub use root::{Bank, RootTable};
use serde::Serialize;

use crate::intrinsics::{AttributeFlags, NakOp};
use crate::lower::Context;

/// The tessellation levels take this many dwords of a patch, whatever else it has.
const LEAST_PATCH_DWORDS: u32 = 6;

/// All that the driver must program for a pipeline. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// The shader model that the code is for.
    pub sm: u32,
    /// Where each input and output is.
    pub io: IoTable,
    /// Where the code looks for the draw's parameters and the push constants.
    pub root_table: RootTable,
    /// What the buffer index of a `load_ubo`, a `load_ssbo` and the like stands for.
    pub buffers: BufferTable,
    /// Each stage, in pipeline order.
    pub stages: Vec<StageLayout>,
}

/// One stage's part of a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(serialize_with = "as_text")]
    pub stage: Stage,
    /// The masks of the attributes that it uses.
    pub header: Header,
    /// The first and the last dword that it stores, outside the patch's space.
    pub stored_dwords: Option<[u32; 2]>,
    /// For a control shader, the dwords in a patch's own space.
    pub patch_dwords: Option<u32>,
    /// For a control shader, the vertices in a patch; for a geometry or mesh shader, the most.
    pub output_vertices: Option<u32>,
    /// A bit for each of the eight distances that clips.
    pub clip_mask: u8,
    /// A bit for each that culls.
    pub cull_mask: u8,
    /// Whether it picks a viewport.
    pub writes_viewport: bool,
    /// Whether it sets the shading rate.
    pub writes_shading_rate: bool,
    /// What transform feedback captures.
    pub feedback: Vec<FeedbackBuffer>,
    /// The uniform buffers to bind to constant banks.
    pub banks: Vec<Bank>,
    /// The size of a compute, task or mesh workgroup.
    pub workgroup_size: Option<[u32; 3]>,
    /// Bytes of shared memory for each workgroup.
    pub shared_bytes: u32,
    /// Bytes of scratch memory for each invocation.
    pub scratch_bytes: u32,
    /// Bytes of task payload.
    pub payload_bytes: u32,
    /// What only a geometry shader has.
    pub geometry: Option<GeometryLayout>,
    /// What only a mesh shader has.
    pub mesh: Option<MeshLayout>,
    /// What only a fragment shader has.
    pub fragment: Option<FragmentLayout>,
}

/// What a geometry shader makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GeometryLayout {
    /// The kind of primitive.
    pub topology: Topology,
    /// How often it runs for each input primitive.
    pub invocations: u32,
    /// A bit for each stream that it emits to.
    pub stream_mask: u8,
}

/// The primitives that a geometry shader makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    /// Points.
    Points,
    /// Line strips.
    LineStrip,
    /// Triangle strips.
    TriangleStrip,
}

/// How a fragment shader runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FragmentLayout {
    /// It runs for each sample.
    pub per_sample: bool,
    /// It can drop fragments.
    pub discards: bool,
    /// The depth and stencil tests come before it.
    pub early_tests: bool,
    /// Colour 1 is the second source of blending for colour 0.
    pub dual_source: bool,
}

impl StageLayout {
    /// What can be told while I/O is still semantic.
    pub(crate) fn new(
        shader: &Shader,
        declared: &Interface,
        context: &Context,
    ) -> Result<Self, PassError> {
        let (entry, stage) = (&shader.entry_points[0], context.stage);
        let accesses = || shader.all_insts().filter_map(|inst| shader.io_access(inst));
        let stores = || accesses().filter(|it| it.value.is_some()).map(|it| it.io);
        let writes = |which| stores().any(|io| io.location == Location::BuiltIn(which));
        let (clips, culls) = declared.distance_counts(Direction::Output);
        let clip_mask = (1u32 << clips) - 1;
        let geometry = GeometryLayout {
            topology: match entry.mode(ExecModeKind::OUTPUT_LINE_STRIP) {
                Some(_) => Topology::LineStrip,
                None if entry.mode(ExecModeKind::OUTPUT_POINTS).is_some() => Topology::Points,
                None => Topology::TriangleStrip,
            },
            invocations: entry.mode_number(ExecModeKind::INVOCATIONS).unwrap_or(1),
            stream_mask: 0,
        };
        let fragment = FragmentLayout {
            per_sample: context.per_sample,
            discards: shader
                .all_insts()
                .any(|it| shader.is::<Demote>(it) || shader.is::<DemoteIf>(it)),
            early_tests: entry.mode(ExecModeKind::EARLY_FRAGMENT_TESTS).is_some(),
            dual_source: stores().any(|io| io.flags.contains(ir_core::IoFlags::DUAL_SOURCE)),
        };
        let writes_any = |kind: fn(Location) -> bool| stores().any(|io| kind(io.location));
        let (clip_mask, cull_mask) = (
            if writes_any(|at| matches!(at, Location::Clip(_))) { clip_mask } else { 0 },
            if writes_any(|at| matches!(at, Location::Cull(_))) {
                ((1 << culls) - 1) << clips
            } else {
                0
            },
        );
        Ok(Self {
            stage,
            header: Header::new(stage),
            stored_dwords: None,
            patch_dwords: (stage == Stage::TessControl).then_some(LEAST_PATCH_DWORDS),
            output_vertices: entry.mode_number(ExecModeKind::OUTPUT_VERTICES),
            clip_mask: clip_mask as u8,
            cull_mask: cull_mask as u8,
            writes_viewport: writes(BuiltIn::VIEWPORT_INDEX),
            writes_shading_rate: writes(BuiltIn::PRIMITIVE_SHADING_RATE),
            feedback: feedback::buffers(shader, context.outputs)?,
            banks: Vec::new(),
            workgroup_size: shader.workgroup_size(entry),
            shared_bytes: 0,
            scratch_bytes: 0,
            payload_bytes: 0,
            geometry: (stage == Stage::Geometry).then_some(geometry),
            mesh: None,
            fragment: (stage == Stage::Fragment).then_some(fragment),
        })
    }

    /// Fills in what the final code uses.
    pub(crate) fn record_use(&mut self, shader: &Shader) -> Result<(), PassError> {
        let storage = &shader.storage;
        (self.shared_bytes, self.scratch_bytes, self.payload_bytes) =
            (storage.shared_bytes, storage.scratch_bytes, storage.payload_bytes);
        for op in shader.all_insts().filter_map(|inst| shader.intrinsic_of(inst)) {
            match op {
                NakOp::AldNv(it) => self.record_attributes(it.range_base, it.range, it.flags),
                NakOp::AstNv(it) => self.record_attributes(it.range_base, it.range, it.flags),
                NakOp::IsbewrNv(it) => {
                    self.record_attributes(it.range_base, it.range, AttributeFlags::OUTPUT);
                }
                NakOp::IpaNv(it) => self.header.set_mode(it.base, it.mode)?,
                NakOp::LdtramNv(it) => self.header.set_per_vertex(it.base),
                NakOp::FsOutNv(it) => self.header.set_fragment_output(it.base),
                NakOp::EmitVertexNv(it) if let Some(geometry) = &mut self.geometry => {
                    PassError::check_limit("geometry streams", u64::from(it.stream) + 1, 4u8)?;
                    geometry.stream_mask |= 1 << it.stream;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn record_attributes(&mut self, first: u32, bytes: u32, flags: AttributeFlags) {
        if flags.contains(AttributeFlags::PATCH) {
            self.patch_dwords = self.patch_dwords.map(|dwords| dwords.max((first + bytes) / 4));
            return;
        }
        let is_output = flags.contains(AttributeFlags::OUTPUT);
        for address in (first..first + bytes).step_by(4) {
            self.header.set(if is_output { Direction::Output } else { Direction::Input }, address);
            if is_output {
                let [low, high] = self.stored_dwords.unwrap_or([address / 4; 2]);
                self.stored_dwords = Some([low.min(address / 4), high.max(address / 4)]);
            }
        }
    }
}
