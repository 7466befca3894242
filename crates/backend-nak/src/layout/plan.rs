//! A stage's layout, from its code.

use ir_backend::StageFacts;
use ir_backend::lowering::output_corners;
use ir_backend::slot::{SHADING_RATE, VIEWPORT};
use ir_builder::PassError;
use ir_core::{ExecModeKind, Shader, Stage};
use ir_passes::io::{Direction, IoUsage};

use super::{
    FragmentLayout, FragmentState, GeometryLayout, Header, Resources, StageLayout, Topology,
    feedback,
};
use crate::hardware::address::{self, Addresses};
use crate::intrinsics::{AttributeFlags, IsbeFlags, NakOp};

/// The tessellation levels take this many dwords of a patch, whatever else it has.
const LEAST_PATCH_DWORDS: u32 = 6;

impl StageLayout {
    /// What can be told while I/O is still semantic.
    pub(crate) fn plan(
        shader: &Shader,
        facts: &StageFacts,
        outputs: Addresses,
    ) -> Result<Self, PassError> {
        let (entry, stage, usage) = (&shader.entry_points[0], facts.stage, IoUsage::of(shader)?);
        let writes = |slot| usage.outputs.get(&slot).is_some_and(|it| it.written != 0);
        let (writes_viewport, writes_shading_rate) = (writes(VIEWPORT), writes(SHADING_RATE));
        if writes_viewport
            && writes_shading_rate
            && address::shading_rate(outputs.sm) == address::VIEWPORT
        {
            let construct = format!(
                "writing both the shading rate and the viewport on SM {}",
                outputs.sm
            );
            return Err(PassError::unsupported(construct, "set `sm` to 86 or more"));
        }
        let ir_backend::DistanceMasks {
            clip: clip_mask,
            cull: cull_mask,
        } = facts.output_distances.masks(shader);
        let geometry = || GeometryLayout {
            topology: match output_corners(entry) {
                1 => Topology::Points,
                2 => Topology::LineStrip,
                _ => Topology::TriangleStrip,
            },
            invocations: entry.mode_number(ExecModeKind::INVOCATIONS).unwrap_or(1),
            stream_mask: 0,
        };
        let fragment = || FragmentLayout {
            state: FragmentState::of(shader, facts),
        };
        Ok(Self {
            stage,
            resources: Resources::default(),
            header: Header::new(stage),
            stored_dwords: None,
            patch_dwords: (stage == Stage::TessControl).then_some(LEAST_PATCH_DWORDS),
            output_vertices: entry.mode_number(ExecModeKind::OUTPUT_VERTICES),
            clip_mask,
            cull_mask,
            writes_viewport,
            writes_shading_rate,
            feedback_buffers: feedback::buffers(shader, outputs)?,
            banks: Vec::new(),
            geometry: (stage == Stage::Geometry).then(geometry),
            mesh: None,
            fragment: (stage == Stage::Fragment).then(fragment),
        })
    }

    /// Fills in what the final code uses.
    pub(crate) fn record_use(&mut self, shader: &Shader) -> Result<(), PassError> {
        self.resources = Resources::of(shader);
        for op in shader
            .all_insts()
            .filter_map(|inst| shader.intrinsic_of(inst))
        {
            match op {
                NakOp::AldNv(it) => self.record_attributes(it.range_base, it.range, it.flags),
                NakOp::AstNv(it) => self.record_attributes(it.range_base, it.range, it.flags),
                NakOp::IsberdNv(it) if !it.flags.contains(IsbeFlags::OUTPUT) => {
                    self.record_attributes(it.range_base, it.range, AttributeFlags::NONE);
                }
                NakOp::IsbewrNv(it) => {
                    self.record_attributes(it.range_base, it.range, AttributeFlags::OUTPUT);
                }
                NakOp::IpaNv(it) => self.header.set_mode(it.base, it.mode)?,
                NakOp::LdtramNv(it) => self.header.set_per_vertex(it.base),
                NakOp::FsOutNv(it) => self.header.set_fragment_output(it.base),
                NakOp::EmitVertexNv(it) if let Some(geometry) = &mut self.geometry => {
                    geometry.stream_mask |= 1 << it.stream;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn record_attributes(&mut self, first: u32, bytes: u32, flags: AttributeFlags) {
        if flags.contains(AttributeFlags::PATCH) {
            self.patch_dwords = self
                .patch_dwords
                .map(|dwords| dwords.max((first + bytes) / 4));
            return;
        }
        let is_output = flags.contains(AttributeFlags::OUTPUT);
        for address in (first..first + bytes).step_by(4) {
            self.header.set(
                if is_output {
                    Direction::Output
                } else {
                    Direction::Input
                },
                address,
            );
            if is_output {
                let [low, high] = self.stored_dwords.unwrap_or([address / 4; 2]);
                self.stored_dwords = Some([low.min(address / 4), high.max(address / 4)]);
            }
        }
    }
}
