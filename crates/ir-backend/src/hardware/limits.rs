//! How much a GPU has, and the check that a stage needs no more.

use std::collections::BTreeMap;

use ir_builder::PassError;
use ir_core::intrinsics::{LoadPushConstant, MemoryOp, StageOp};
use ir_core::{ExecModeKind, Inst, IoFlags, Location, Shader, Stage};
use ir_passes::io::{IoUsage, SlotUsage};

use crate::StageFacts;
use crate::lowering::bytes_at;

/// The most that a stage may use. Start from [`Limits::COMMON`], and set the fields that differ.
///
/// Per-view outputs, framebuffer fetch and built-ins that are not modelled are refused too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Vertex attribute locations, up to the highest in use.
    pub attribute_locations: u32,
    /// Vertex attributes in use.
    pub attributes: u32,
    /// Components of varyings, up to the highest slot in use.
    pub varying_components: u32,
    /// The same for patch varyings.
    pub patch_components: u32,
    /// Components of the slots that a geometry shader reads.
    pub geometry_input_components: u32,
    /// Components of the slots that a fragment shader reads.
    pub fragment_input_components: u32,
    /// Clip and cull distances together.
    pub distances: u32,
    /// Colour outputs.
    pub colors: u32,
    /// Vertices in a patch.
    pub patch_vertices: u32,
    /// Vertices that a geometry invocation emits.
    pub geometry_vertices: u32,
    /// Geometry invocations for a primitive.
    pub geometry_invocations: u32,
    /// Geometry streams.
    pub geometry_streams: u32,
    /// Transform feedback buffers.
    pub feedback_buffers: u32,
    /// Vertices in a mesh.
    pub mesh_vertices: u32,
    /// Primitives in a mesh.
    pub mesh_primitives: u32,
    /// Invocations in a mesh workgroup.
    pub mesh_invocations: u32,
    /// Invocations in any other workgroup.
    pub workgroup_invocations: u32,
    /// Bytes of shared memory.
    pub shared_bytes: u32,
    /// Bytes of task payload.
    pub payload_bytes: u32,
    /// Bytes of push constants.
    pub push_constant_bytes: u32,
}

/// Only a task shader may write the task payload, and only it and a mesh shader may read it.
fn check_payload(shader: &Shader, stage: Stage) -> Result<(), PassError> {
    let is_misplaced = |&inst: &Inst| match shader.intrinsic_of(inst) {
        Some(MemoryOp::StoreTaskPayload(_) | MemoryOp::TaskPayloadAtomic(_)) => {
            stage != Stage::Task
        }
        Some(MemoryOp::LoadTaskPayload(_)) => !matches!(stage, Stage::Task | Stage::Mesh),
        _ => false,
    };
    match shader.all_insts().find(is_misplaced) {
        Some(inst) => Err(PassError::unsupported(
            format!("`{}` in the {stage} stage", shader.op_name(inst)),
            "write the payload in a task shader, and read it there or in the mesh shader",
        )),
        None => Ok(()),
    }
}

fn limit(what: &str, needed: u32, most: u32) -> Result<(), PassError> {
    PassError::check_limit(what, needed, most)
}

impl Limits {
    /// What most GPUs have.
    pub const COMMON: Self = Self {
        attribute_locations: 32,
        attributes: 32,
        varying_components: 128,
        patch_components: 120,
        geometry_input_components: 128,
        fragment_input_components: 128,
        distances: 8,
        colors: 8,
        patch_vertices: 32,
        geometry_vertices: 256,
        geometry_invocations: 32,
        geometry_streams: 4,
        feedback_buffers: 4,
        mesh_vertices: 256,
        mesh_primitives: 256,
        mesh_invocations: 1024,
        workgroup_invocations: 1024,
        shared_bytes: 64 << 10,
        payload_bytes: 16 << 10,
        push_constant_bytes: 256,
    };

    /// Fails, naming the limit, if a stage with semantic I/O and explicit memory needs more.
    pub(crate) fn check(&self, shader: &Shader, facts: &StageFacts) -> Result<(), PassError> {
        for side in [facts.input_distances, facts.output_distances] {
            limit(
                "clip and cull distances",
                side.clip + side.cull,
                self.distances,
            )?;
        }
        let usage = IoUsage::of(shader)?;
        for (&slot, used) in usage.inputs.iter().chain(&usage.outputs) {
            self.check_slot(slot, used)?;
        }
        self.check_inputs(facts.stage, &usage.inputs)?;
        self.check_launch(shader)?;
        check_payload(shader, facts.stage)?;
        self.check_code(shader)
    }

    fn check_slot(&self, slot: Location, used: &SlotUsage) -> Result<(), PassError> {
        if used.flags.contains(IoFlags::PER_VIEW) {
            return Err(PassError::unsupported(
                "a value for each view",
                "use the view index",
            ));
        }
        if used.flags.contains(IoFlags::FB_FETCH) {
            return Err(PassError::unsupported(
                "framebuffer fetch",
                "use an input attachment",
            ));
        }
        // How many slots of its kind there must be for this one to exist.
        let end = slot.number().map_or(1, |number| u32::from(number) + 1);
        match slot {
            Location::Attribute(_) => limit("vertex attributes", end, self.attribute_locations),
            Location::Generic(_) => limit("varying components", 4 * end, self.varying_components),
            Location::Patch(_) => limit("patch components", 4 * end, self.patch_components),
            Location::Clip(_) | Location::Cull(_) | Location::ClipCull(_) => limit(
                "clip and cull distances",
                4 * end,
                self.distances.next_multiple_of(4),
            ),
            Location::Color(_) if used.flags.contains(IoFlags::DUAL_SOURCE) => {
                limit("dual-source colour outputs", end, 1)
            }
            Location::Color(_) => limit("colour outputs", end, self.colors),
            Location::BuiltIn(builtin) if !builtin.is_modelled() => {
                let construct = format!("built-in number {builtin}, of an extension,");
                Err(PassError::unsupported(
                    construct,
                    "the target has no place for it",
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_inputs(
        &self,
        stage: Stage,
        inputs: &BTreeMap<Location, SlotUsage>,
    ) -> Result<(), PassError> {
        // Built-ins have places of their own.
        let slots = inputs
            .keys()
            .filter(|slot| matches!(slot, Location::Attribute(_) | Location::Generic(_)))
            .count() as u32;
        match stage {
            Stage::Vertex => limit("vertex attributes", slots, self.attributes),
            Stage::Geometry => limit(
                "geometry input components",
                4 * slots,
                self.geometry_input_components,
            ),
            Stage::Fragment => limit(
                "fragment input components",
                4 * slots,
                self.fragment_input_components,
            ),
            _ => Ok(()),
        }
    }

    fn check_launch(&self, shader: &Shader) -> Result<(), PassError> {
        let entry = &shader.entry_points[0];
        // A stage that does not declare a count needs none.
        let declared = |kind| entry.mode_number(kind).unwrap_or(0);
        let vertices = declared(ExecModeKind::OUTPUT_VERTICES);
        let primitives = declared(ExecModeKind::OUTPUT_PRIMITIVES);
        let instances = declared(ExecModeKind::INVOCATIONS);
        let size = match shader.workgroup_size(entry) {
            Some([x, y, z]) => x.saturating_mul(y).saturating_mul(z),
            None => 1,
        };
        match entry.stage {
            Stage::TessControl | Stage::TessEval => {
                limit("patch vertices", vertices, self.patch_vertices)?;
            }
            Stage::Geometry => {
                limit("geometry vertices", vertices, self.geometry_vertices)?;
                limit("geometry invocations", instances, self.geometry_invocations)?;
            }
            Stage::Mesh => {
                limit("mesh vertices", vertices, self.mesh_vertices)?;
                limit("mesh primitives", primitives, self.mesh_primitives)?;
                limit(
                    "invocations in a mesh workgroup",
                    size,
                    self.mesh_invocations,
                )?;
            }
            _ => {}
        }
        if entry.stage != Stage::Mesh {
            limit(
                "invocations in a workgroup",
                size,
                self.workgroup_invocations,
            )?;
        }
        limit(
            "bytes of shared memory",
            shader.storage.shared_bytes,
            self.shared_bytes,
        )?;
        limit(
            "bytes of task payload",
            shader.storage.payload_bytes,
            self.payload_bytes,
        )
    }

    fn check_code(&self, shader: &Shader) -> Result<(), PassError> {
        let mut push_constant_end = 0;
        let mut last_stream = 0;
        let mut last_buffer = 0;
        for inst in shader.all_insts() {
            if let Some(LoadPushConstant { offset, .. }) = shader.intrinsic(inst) {
                // A dynamic offset is only known to be 0 or more.
                let start = shader.const_u32(offset).unwrap_or(0);
                push_constant_end = push_constant_end.max(bytes_at(start, shader.ty(inst)).end);
            }
            if let Some(xfb) = shader.io_access(inst).and_then(|access| access.io.xfb) {
                last_buffer = last_buffer.max(xfb.buffer.into());
            }
            match shader.intrinsic_of(inst) {
                Some(StageOp::EmitVertex(emit)) => last_stream = last_stream.max(emit.stream),
                Some(StageOp::EndPrimitive(end)) => last_stream = last_stream.max(end.stream),
                _ => {}
            }
        }
        limit(
            "bytes of push constants",
            push_constant_end,
            self.push_constant_bytes,
        )?;
        limit(
            "geometry streams",
            last_stream.saturating_add(1),
            self.geometry_streams,
        )?;
        limit(
            "transform feedback buffers",
            last_buffer + 1,
            self.feedback_buffers,
        )
    }
}
