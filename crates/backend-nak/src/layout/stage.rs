//! Fills in a stage's layout from its code: first while its I/O is semantic, then once it is final.

use ir_backend::lowering::output_corners;
use ir_backend::{StageFacts, slot};
use ir_builder::PassError;
use ir_core::{EntryPoint, ExecModeKind, Shader, Stage};
use ir_passes::io::{Direction, IoUsage};

use super::{
    FragmentLayout, FragmentState, GeometryLayout, Header, Resources, StageLayout, Topology,
    feedback,
};
use crate::hardware::DWORD_BYTES;
use crate::hardware::address::{self, Addresses};
use crate::intrinsics::{AttributeFlags, IsbeFlags, NakOp};

/// A patch always has its four outer and two inner tessellation levels (`nak/from_nir.rs`).
const MIN_PATCH_DWORDS: u32 = 6;

impl StageLayout {
    /// What can be told while I/O is still semantic.
    pub(crate) fn before_lowering(
        shader: &Shader,
        facts: &StageFacts,
        outputs: Addresses,
    ) -> Result<Self, PassError> {
        let usage = IoUsage::of(shader)?;
        let writes = |slot| {
            usage
                .outputs
                .get(&slot)
                .is_some_and(|used| used.written != 0)
        };
        let writes_viewport = writes(slot::VIEWPORT);
        let writes_shading_rate = writes(slot::SHADING_RATE);
        let sm = outputs.sm;
        if writes_viewport && writes_shading_rate && address::shading_rate(sm) == address::VIEWPORT
        {
            return Err(PassError::unsupported(
                format!("writing both the shading rate and the viewport on SM {sm}"),
                format!("set `sm` to {} or more", address::OWN_SHADING_RATE_SM),
            ));
        }

        let entry = &shader.entry_points[0];
        let stage = facts.stage;
        let distances = facts.output_distances.masks(shader);
        Ok(Self {
            stage,
            resources: Resources::default(),
            header: Header::new(stage),
            stored_dwords: None,
            patch_dwords: (stage == Stage::TessControl).then_some(MIN_PATCH_DWORDS),
            output_vertices: entry.mode_number(ExecModeKind::OUTPUT_VERTICES),
            clip_mask: distances.clip,
            cull_mask: distances.cull,
            writes_viewport,
            writes_shading_rate,
            feedback_buffers: feedback::buffers(shader, outputs)?,
            banks: Vec::new(),
            geometry: (stage == Stage::Geometry).then(|| GeometryLayout::declared_by(entry)),
            mesh: None,
            fragment: (stage == Stage::Fragment).then(|| FragmentLayout {
                state: FragmentState::of(shader, facts),
            }),
        })
    }

    /// Fills in what the final code uses. The header waits until now, so that it enables no
    /// attribute whose accesses were optimised away.
    pub(crate) fn record_use(&mut self, shader: &Shader) -> Result<(), PassError> {
        self.resources = Resources::of(shader);
        for inst in shader.all_insts() {
            let Some(op) = shader.intrinsic_of(inst) else {
                continue;
            };
            match op {
                NakOp::AldNv(load) => self.record_range(load.range_base, load.range, load.flags),
                NakOp::AstNv(store) => {
                    self.record_range(store.range_base, store.range, store.flags)
                }
                NakOp::IsberdNv(read) if !read.flags.contains(IsbeFlags::OUTPUT) => {
                    self.record_range(read.range_base, read.range, AttributeFlags::NONE);
                }
                NakOp::IsbewrNv(write) => {
                    self.record_range(write.range_base, write.range, AttributeFlags::OUTPUT);
                }
                NakOp::IpaNv(load) => self.header.enable_interpolated(load.base, load.mode)?,
                NakOp::LdtramNv(load) => self.header.enable_per_vertex(load.base),
                NakOp::FsOutNv(store) => self.header.enable_fragment_output(store.base),
                NakOp::EmitVertexNv(emit) if let Some(geometry) = &mut self.geometry => {
                    geometry.stream_mask |= 1 << emit.stream;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Notes that the code can reach `bytes` of attributes, from the address `first` on.
    fn record_range(&mut self, first: u32, bytes: u32, flags: AttributeFlags) {
        let end = first + bytes;
        // A patch's attributes have no bits. The control shader only says how many there are.
        if flags.contains(AttributeFlags::PATCH) {
            if let Some(dwords) = &mut self.patch_dwords {
                *dwords = (*dwords).max(end / DWORD_BYTES);
            }
            return;
        }
        for address in (first..end).step_by(DWORD_BYTES as usize) {
            if flags.contains(AttributeFlags::OUTPUT) {
                self.header.enable(Direction::Output, address);
                let dword = address / DWORD_BYTES;
                let [lowest, highest] = self.stored_dwords.unwrap_or([dword, dword]);
                self.stored_dwords = Some([lowest.min(dword), highest.max(dword)]);
            } else {
                self.header.enable(Direction::Input, address);
            }
        }
    }
}

impl GeometryLayout {
    /// It has no streams yet.
    fn declared_by(entry: &EntryPoint) -> Self {
        Self {
            topology: match output_corners(entry) {
                1 => Topology::Points,
                2 => Topology::LineStrip,
                _ => Topology::TriangleStrip,
            },
            // One is SPIR-V's default.
            invocations: entry.mode_number(ExecModeKind::INVOCATIONS).unwrap_or(1),
            stream_mask: 0,
        }
    }
}
