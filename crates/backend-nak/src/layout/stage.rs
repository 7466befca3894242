//! Fills in a stage's layout from its code: first while its I/O is semantic, then once it is final.

use ir_backend::lowering::output_corners;
use ir_backend::{SampleShading, StageFacts, slot};
use ir_builder::PassError;
use ir_core::{EntryPoint, ExecModeKind, Shader, Stage};
use ir_passes::io::{Direction, IoUsage};

use super::{
    FragmentLayout, FragmentState, GeometryLayout, Header, Resources, StageLayout, Topology,
    feedback,
};
use crate::descriptors::constant_data_bank;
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
            subgroup_size: facts.subgroup_size,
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
            set_banks: Vec::new(),
            constant_data_bank: None,
            task: None,
            geometry: (stage == Stage::Geometry).then(|| GeometryLayout::declared_by(entry)),
            mesh: None,
            fragment: (stage == Stage::Fragment).then(|| {
                let mut state = FragmentState::of(shader, facts);
                state.per_sample |= facts.assumed.sample_shading == SampleShading::On;
                FragmentLayout { state }
            }),
        })
    }

    /// Fills in what the final code uses. The header waits until now, so that it enables no
    /// attribute whose accesses were optimised away.
    pub(crate) fn record_use(&mut self, shader: &Shader) -> Result<(), PassError> {
        self.resources = Resources::of(shader);
        self.constant_data_bank = constant_data_bank(shader);
        for inst in shader.all_insts() {
            let Some(op) = shader.intrinsic_of(inst) else {
                continue;
            };
            match op {
                NakOp::AldNv(load) => self.record_range(load.range_base, load.range, load.flags),
                NakOp::AstNv(store) => {
                    self.record_range(store.range_base, store.range, store.flags);
                    if !store.flags.contains(AttributeFlags::PATCH) {
                        self.record_store(store.range_base, store.range);
                    }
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
        let direction = if flags.contains(AttributeFlags::OUTPUT) {
            Direction::Output
        } else {
            Direction::Input
        };
        for address in (first..end).step_by(DWORD_BYTES as usize) {
            self.header.enable(direction, address);
        }
    }

    /// Widens the stored dwords to `bytes` of attributes from `first` on. A load of an output does
    /// not count, nor does a write to the buffer between stages (`nak/from_nir.rs`).
    fn record_store(&mut self, first: u32, bytes: u32) {
        let low = first / DWORD_BYTES;
        let high = (first + bytes - 1) / DWORD_BYTES;
        let [lowest, highest] = self.stored_dwords.unwrap_or([low, high]);
        self.stored_dwords = Some([lowest.min(low), highest.max(high)]);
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
