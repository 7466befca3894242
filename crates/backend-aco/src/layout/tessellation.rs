//! The LDS and the rings of the tessellation stages.

use ir_backend::TessDomain;
use ir_backend::slot::{TESS_INNER, TESS_OUTER};
use ir_builder::PassError;
use ir_core::{ExecModeKind, Location, Stage};
use serde::{Deserialize, Serialize};

use super::plan::Stages;
use super::slots::SlotMap;
use crate::Key;
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, limits, tess_state};

/// How a workgroup of patches lies in LDS and in the rings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TessellationLayout {
    /// What the tessellator divides.
    pub domain: TessDomain,
    /// The patches in a workgroup.
    pub patches: u32,
    /// The vertices of an input patch.
    pub input_vertices: u32,
    /// Whether that is known only when drawing. See [`Layout::with_draw_state`](super::Layout::with_draw_state).
    pub has_dynamic_input: bool,
    /// The vertices of an output patch.
    pub output_vertices: u32,
    /// An input vertex, in LDS.
    pub inputs: SlotMap,
    /// The bytes from one input vertex to the next.
    pub input_stride: u32,
    /// The per-vertex outputs that the control shader keeps in LDS.
    pub kept_vertex: SlotMap,
    /// The per-patch outputs that it keeps there.
    pub kept_patch: SlotMap,
    /// The per-vertex outputs in the ring.
    pub ring_vertex: SlotMap,
    /// The per-patch outputs in the ring.
    pub ring_patch: SlotMap,
    /// Where those start.
    pub patch_data_offset: u32,
    /// The LDS of a workgroup.
    pub lds_bytes: u32,
}

impl TessellationLayout {
    /// The bytes of LDS before the first input vertex. Mesa keeps them for a vote on the levels
    /// (`AC_TESS_LEVEL_VOTE_LDS_BYTES`).
    pub const RESERVED_BYTES: u32 = 16;
    /// Each slot's data starts at a multiple of this in the ring.
    pub(crate) const RING_ALIGN: u32 = 256;

    pub(super) fn new(
        stages: &Stages<'_>,
        key: &Key,
        domain: TessDomain,
    ) -> Result<Self, PassError> {
        let control = stages.usage(Stage::TessControl);
        let vertex_outputs = stages.usage(Stage::Vertex).map(|usage| &usage.outputs);
        let control_inputs = control.map(|usage| &usage.inputs);
        let control_outputs = control.map(|usage| &usage.outputs);
        let evaluation_inputs = stages.usage(Stage::TessEval).map(|usage| &usage.inputs);

        // Either stage may declare the size of the output patch.
        let declared = [Stage::TessControl, Stage::TessEval]
            .into_iter()
            .find_map(|stage| {
                stages
                    .entry(stage)?
                    .mode_number(ExecModeKind::OUTPUT_VERTICES)
            });
        let output_vertices = declared.unwrap_or(3).max(1);
        let ring = |per_patch| {
            let belongs = |location: Location| location.is_per_patch() == per_patch;
            SlotMap::between(control_outputs, evaluation_inputs, stages.separate, belongs)
        };
        // LDS has what is read back, and the levels, which wait for the invocation that writes the
        // factors.
        let kept = |per_patch| {
            let Some(outputs) = control_outputs else {
                return SlotMap::default();
            };
            let read_back = outputs
                .iter()
                .filter(|(_, used)| used.read != 0)
                .map(|(&slot, _)| slot);
            let wanted = read_back
                .chain([TESS_OUTER, TESS_INNER])
                .filter(|slot| slot.is_per_patch() == per_patch);
            SlotMap::for_reads(outputs, wanted)
        };
        let inputs = SlotMap::between(vertex_outputs, control_inputs, stages.separate, |_| true);
        let mut layout = Self {
            domain,
            patches: 0,
            input_vertices: 0,
            has_dynamic_input: key.dynamic_patch_vertices,
            output_vertices,
            input_stride: inputs.stride(),
            inputs,
            kept_vertex: kept(false),
            kept_patch: kept(true),
            ring_vertex: ring(false),
            ring_patch: ring(true),
            patch_data_offset: 0,
            lds_bytes: 0,
        };
        layout.bind(key)?;
        Ok(layout)
    }

    /// Sizes the workgroup for the input patches of `key`.
    pub(super) fn bind(&mut self, key: &Key) -> Result<(), PassError> {
        self.input_vertices = key.patch_vertices.unwrap_or(self.output_vertices.max(3));
        if self.input_vertices == 0 {
            return Err(PassError::unsupported(
                "an empty patch",
                "raise `patch_vertices`",
            ));
        }
        PassError::check_limit(
            "patch vertices",
            self.input_vertices,
            limits::LIMITS.patch_vertices,
        )?;
        self.fit_patches(key.patches)
    }

    /// Takes the input vertices from a vertex shader that was compiled apart.
    pub(super) fn follow_vertex_shader(&mut self, before: &Self) -> Result<(), PassError> {
        self.inputs = before.inputs.clone();
        self.input_stride = before.input_stride;
        let own_count = self.patches;
        self.fit_patches(Some(own_count))
            .or_else(|_| self.fit_patches(None))
    }

    /// Whether the code was compiled without knowing how many patches a workgroup has.
    pub(crate) fn loads_patch_count(&self) -> bool {
        self.has_dynamic_input || self.inputs.is_fixed() || self.ring_vertex.is_fixed()
    }

    /// The argument `tess_state` of the control or the evaluation shader.
    pub fn state(&self, stage: Stage) -> u32 {
        let vertices = match stage {
            Stage::TessEval => self.output_vertices,
            _ => self.input_vertices,
        };
        tess_state::PATCHES.place(self.patches)
            | tess_state::LAST_VERTEX.place(vertices - 1)
            | tess_state::ROW_SIZE.place(self.vertex_slot_bytes() / Self::RING_ALIGN)
            | tess_state::INPUT_SLOTS.place(self.inputs.count())
            | tess_state::OUTPUT_SLOTS.place(self.ring_vertex.count())
    }

    /// Puts `wanted` patches in a workgroup, or else as many as its threads, LDS and ring allow.
    fn fit_patches(&mut self, wanted: Option<u32>) -> Result<(), PassError> {
        let threads = self.input_vertices.max(self.output_vertices);
        self.patches = wanted.unwrap_or((limits::THREADS / threads).min(limits::PATCHES));
        let is_too_large = |layout: &Self| {
            layout.lds_used() > limits::PREFERRED_LDS_BYTES
                || layout.ring_bytes() > limits::RING_BYTES
        };
        while wanted.is_none() && self.patches > 1 && is_too_large(self) {
            self.patches -= 1;
        }
        let what = "threads in a workgroup of patches";
        PassError::check_limit(what, self.patches * threads, limits::THREADS)?;
        let what = "bytes of the tessellation ring for a workgroup";
        PassError::check_limit(what, self.ring_bytes(), limits::RING_BYTES)?;
        self.patch_data_offset = self.ring_vertex.count() * self.vertex_slot_bytes();
        self.lds_bytes = limits::allocate_lds(self.lds_used())?;
        Ok(())
    }

    /// The bytes of the ring from one per-vertex slot to the next.
    pub fn vertex_slot_bytes(&self) -> u32 {
        (SLOT_BYTES * self.patches * self.output_vertices).next_multiple_of(Self::RING_ALIGN)
    }

    /// The bytes of the ring from one per-patch slot to the next.
    pub fn patch_slot_bytes(&self) -> u32 {
        (SLOT_BYTES * self.patches).next_multiple_of(Self::RING_ALIGN)
    }

    /// The bytes of the ring that a workgroup takes.
    pub fn ring_bytes(&self) -> u32 {
        self.ring_vertex.count() * self.vertex_slot_bytes()
            + self.ring_patch.count() * self.patch_slot_bytes()
    }

    /// The bytes of LDS from one patch's outputs to the next one's. Like [`SlotMap::stride`], it is
    /// an odd number of dwords.
    pub fn output_stride(&self) -> u32 {
        let slots = self.output_vertices * self.kept_vertex.count() + self.kept_patch.count();
        SLOT_BYTES * slots + DWORD_BYTES
    }

    fn lds_used(&self) -> u32 {
        let patch_bytes = self.input_vertices * self.input_stride + self.output_stride();
        Self::RESERVED_BYTES + self.patches * patch_bytes
    }

    /// The slot and component of each dword that a patch has in the factor ring. The tessellator takes
    /// the two levels of isolines in the opposite order to Vulkan.
    pub(crate) fn factors(&self) -> &'static [(Location, u8)] {
        match self.domain {
            TessDomain::Isolines => &[(TESS_OUTER, 1), (TESS_OUTER, 0)],
            TessDomain::Triangles => &[
                (TESS_OUTER, 0),
                (TESS_OUTER, 1),
                (TESS_OUTER, 2),
                (TESS_INNER, 0),
            ],
            TessDomain::Quads => &[
                (TESS_OUTER, 0),
                (TESS_OUTER, 1),
                (TESS_OUTER, 2),
                (TESS_OUTER, 3),
                (TESS_INNER, 0),
                (TESS_INNER, 1),
            ],
        }
    }
}
