//! The LDS and the rings of the tessellation stages.

use ir_backend::TessDomain;
use ir_backend::slot::{TESS_INNER, TESS_OUTER};
use ir_builder::PassError;
use ir_core::{ExecModeKind, Location, Stage};
use serde::Serialize;

use super::plan::Stages;
use super::slots::{SlotMap, Usage};
use crate::Key;
use crate::hardware::{SLOT_BYTES, limits};

/// How a workgroup of patches lies in LDS and in the rings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TessellationLayout {
    /// What the tessellator divides.
    pub domain: TessDomain,
    /// The patches in a workgroup.
    pub patches: u32,
    /// The vertices of an input patch.
    pub input_vertices: u32,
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
    /// The bytes of LDS before the first input vertex.
    pub const RESERVED_BYTES: u32 = 16;
    /// Each slot's data starts at a multiple of this in the ring.
    pub(crate) const RING_ALIGN: u32 = 256;

    pub(super) fn new(
        stages: &Stages<'_>,
        key: &Key,
        domain: TessDomain,
    ) -> Result<Self, PassError> {
        let [vertex, control, evaluation] =
            [Stage::Vertex, Stage::TessControl, Stage::TessEval].map(|it| stages.usage(it));
        let both = [Stage::TessControl, Stage::TessEval].map(|it| stages.entry(it));
        let declared = both
            .iter()
            .find_map(|&it| it?.mode_number(ExecModeKind::OUTPUT_VERTICES));
        let output_vertices = declared.unwrap_or(3).max(1);
        let outputs = control.map(|it| &it.outputs);
        let ring = |per_patch| {
            let belongs = |location: Location| location.is_per_patch() == per_patch;
            SlotMap::between(
                outputs,
                evaluation.map(|it| &it.inputs),
                stages.separate,
                belongs,
            )
        };
        // The levels wait in LDS for the invocation that writes the factors.
        let kept = |per_patch| {
            let Some(outputs): Option<&Usage> = outputs else {
                return SlotMap::default();
            };
            let read = outputs.iter().filter(|it| it.1.read != 0).map(|it| *it.0);
            let wanted = read
                .chain([TESS_OUTER, TESS_INNER])
                .filter(|&it| it.is_per_patch() == per_patch);
            SlotMap::for_reads(outputs, wanted)
        };
        let (written, read) = (vertex.map(|it| &it.outputs), control.map(|it| &it.inputs));
        let inputs = SlotMap::between(written, read, stages.separate, |_| true);
        let mut layout = Self {
            domain,
            patches: 0,
            input_vertices: key.patch_vertices.unwrap_or(output_vertices.max(3)),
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
        layout.fit_patches(key.patches)?;
        Ok(layout)
    }

    fn fit_patches(&mut self, wanted: Option<u32>) -> Result<(), PassError> {
        let threads = self.input_vertices.max(self.output_vertices);
        self.patches = wanted.unwrap_or((limits::THREADS / threads).min(limits::PATCHES));
        let is_tight = |it: &Self| {
            it.lds_used() > limits::PREFERRED_LDS_BYTES || it.ring_bytes() > limits::RING_BYTES
        };
        while wanted.is_none() && self.patches > 1 && is_tight(self) {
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

    /// The bytes of LDS from one patch's outputs to the next one's.
    pub fn output_stride(&self) -> u32 {
        SLOT_BYTES * (self.output_vertices * self.kept_vertex.count() + self.kept_patch.count()) + 4
    }

    fn lds_used(&self) -> u32 {
        let each = self.input_vertices * self.input_stride + self.output_stride();
        Self::RESERVED_BYTES + self.patches * each
    }

    /// The levels that a patch has in the factor ring, a dword each.
    pub(crate) fn factors(&self) -> &'static [(Location, u8)] {
        match self.domain {
            TessDomain::Isolines => &[(TESS_OUTER, 1), (TESS_OUTER, 0)],
            TessDomain::Triangles => &[
                (TESS_OUTER, 0),
                (TESS_OUTER, 1),
                (TESS_OUTER, 2),
                (TESS_INNER, 0),
            ],
            _ => &[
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
