//! Exports and messages, and the rules that they must keep.

use std::collections::BTreeSet;

use ir_core::Stage;
use ir_core::intrinsics::{MemoryOp, Ordering, Scope};
use ir_exec::{Invocation, Stop, Word};

use super::arguments::corner_pair;
use super::{AcoModel, Space, rule};
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS, limits, message, primitive, target};
use crate::intrinsics::{AcoOp, ExportAmd, ExportFlags, SendmsgAmd};
use crate::layout::{Argument, ArgumentKind, HardwareStage};

/// Without a geometry shader, the executor draws triangles.
pub(super) const CORNERS: u32 = 3;

/// What a group has exported so far.
#[derive(Clone, Debug, Default)]
pub(super) struct ExportLog {
    /// The vertices and the primitives that it has asked room for.
    pub(super) allocated: Option<(u32, u32)>,
    /// The threads that have exported anything of a vertex.
    vertices: BTreeSet<u32>,
    /// Those whose last position was marked as done.
    finished: BTreeSet<u32>,
    primitives: BTreeSet<u32>,
    /// Whether a fragment's last export has come.
    pub(super) has_final_export: bool,
    /// Whether any export of a fragment has.
    pub(super) has_any_export: bool,
    /// Whether a thread has reached the end of its code.
    pub(super) has_ended: bool,
}

impl AcoModel {
    /// The number that the first thread's vertex and primitive are known by.
    pub(super) fn first_numbers(&self) -> (u32, u32) {
        let work = self.work();
        match work.stage {
            Stage::Mesh => (0, 0),
            Stage::Geometry => (self.earlier_groups * limits::THREADS, 0),
            _ => (work.first_vertex, work.first_primitive),
        }
    }

    pub(super) fn export(&mut self, run: &dyn Invocation, export: ExportAmd) -> Result<(), Stop> {
        let space = if run.stage() == Stage::Fragment {
            self.group.exports.has_final_export |= export
                .flags
                .contains(ExportFlags::DONE | ExportFlags::VALID_MASK);
            self.group.exports.has_any_export = true;
            Space::Fragment(run.lane())
        } else {
            self.log_export(run, export)?
        };
        let channel_bits = if export.flags.contains(ExportFlags::COMPRESSED) {
            u16::BITS
        } else {
            u32::BITS
        };
        for channel in (0..SLOT_DWORDS).filter(|channel| export.channels >> channel & 1 == 1) {
            let first_bit = channel * channel_bits;
            let dword = run.src(export.value)[(first_bit / u32::BITS) as usize];
            let value = dword.field(first_bit % u32::BITS, channel_bits);
            let byte = SLOT_BYTES * export.target + first_bit / u8::BITS;
            self.ram.write(space, byte.into(), channel_bits, value);
        }
        Ok(())
    }

    /// Notes an export before the rasteriser, and says where it goes.
    fn log_export(&mut self, run: &dyn Invocation, export: ExportAmd) -> Result<Space, Stop> {
        let raster = self.raster()?;
        let thread = run.thread();
        let (first_vertex, first_primitive) = self.first_numbers();
        if export.target == target::PRIMITIVE
            || export.target >= target::PARAMETER + raster.vertex_parameters
        {
            rule(
                self.stage()?.hardware_stage == HardwareStage::Primitive,
                "only a primitive shader can export a primitive",
            )?;
            self.group.exports.primitives.insert(thread);
            return Ok(Space::Primitive(first_primitive + thread));
        }
        if export.flags.contains(ExportFlags::DONE) {
            let has_parameters = raster.vertex_parameters != 0;
            let is_storing = self.group.storing.contains(&self.wave(run)?) && !self.is_copying();
            rule(
                has_parameters || !is_storing,
                "fragments can start before the vertex's stores are done",
            )?;
            self.group.exports.finished.insert(thread);
        }
        self.group.exports.vertices.insert(thread);
        if self.is_copying() {
            return Ok(Space::Vertex(self.copied_vertex(run)?.0));
        }
        Ok(Space::Vertex(first_vertex + thread))
    }

    /// One dword of what was exported to `target`.
    pub(super) fn exported(&self, space: Space, target: u32, dword: u32) -> Word {
        let byte = SLOT_BYTES * target + DWORD_BYTES * dword;
        self.ram.read(space, byte.into(), u32::BITS)
    }

    /// Keeps track of the stores that a wave has not waited for.
    pub(super) fn note_ordering(&mut self, run: &dyn Invocation) -> Result<(), Stop> {
        use AcoOp::{ImageAtomicAmd, ImageStoreAmd, SsboAtomicAmd, StoreSsboAmd};
        if !run.stage().is_graphics() || run.stage() == Stage::Fragment {
            return Ok(());
        }
        let shader = run.shader();
        let is_store = match shader.intrinsic_of(run.inst()) {
            Some(MemoryOp::Barrier(barrier))
                if barrier.memory >= Scope::Device && barrier.order.contains(Ordering::RELEASE) =>
            {
                self.group.storing.remove(&self.wave(run)?);
                false
            }
            Some(op) => matches!(op, MemoryOp::StoreGlobal(_) | MemoryOp::GlobalAtomic(_)),
            None => matches!(
                shader.intrinsic_of(run.inst()),
                Some(StoreSsboAmd(_) | SsboAtomicAmd(_) | ImageStoreAmd(_) | ImageAtomicAmd(_))
            ),
        };
        if is_store {
            self.group.storing.insert(self.wave(run)?);
        }
        Ok(())
    }

    pub(super) fn receive(
        &mut self,
        run: &mut dyn Invocation,
        sent: SendmsgAmd,
    ) -> Result<(), Stop> {
        run.require_uniform(sent.payload)?;
        let payload = run.u32(sent.payload)?;
        if self.stage()?.hardware_stage == HardwareStage::LegacyGeometry {
            return self.receive_from_geometry(run, sent.base, payload);
        }
        rule(
            self.stage()?.hardware_stage == HardwareStage::Primitive
                && sent.base == message::ALLOCATE,
            "it sends a message that its wave does not have",
        )?;
        rule(
            self.wave(run)? == 0,
            "only the first wave may ask for room for exports",
        )?;
        // The wave sends one message, whatever its active lanes.
        if run.lane() != run.active_lanes().trailing_zeros() {
            return Ok(());
        }
        let vertices = message::ALLOCATED_VERTICES.get(payload);
        let primitives = message::ALLOCATED_PRIMITIVES.get(payload);
        rule(
            (vertices == 0) == (primitives == 0),
            "it has room for vertices without primitives, or the reverse",
        )?;
        let earlier = self.group.exports.allocated.replace((vertices, primitives));
        rule(earlier.is_none(), "it asks for room for exports twice")?;
        if run.stage() == Stage::Mesh {
            run.set_mesh_outputs(vertices, primitives);
        }
        Ok(())
    }

    /// The argument `corners` or `primitive_id` of a vertex or evaluation shader.
    pub(super) fn assembled_primitive(
        &self,
        run: &dyn Invocation,
        argument: Argument,
    ) -> Result<Word, Stop> {
        let is_id = argument.kind == ArgumentKind::PrimitiveId;
        let passthrough = self.raster()?.passthrough;
        if run.thread() >= self.group.second_half || (passthrough && (is_id || argument.index != 0))
        {
            return Ok(Word::UNDEFINED);
        }
        let number = self.primitive_of(run.thread());
        Ok(Word::from(match (is_id, passthrough) {
            (true, _) => self.work().first_primitive + number,
            (false, true) => packed_triangle(number),
            (false, false) => corner_pair(CORNERS * number, argument.index),
        }))
    }

    /// Which of the group's primitives a thread of a vertex or evaluation shader has.
    fn primitive_of(&self, thread: u32) -> u32 {
        thread % (self.work().invocations / CORNERS).max(1)
    }

    /// Checks the exports of the group that has ended.
    pub(super) fn check_exports(&self) -> Result<(), Stop> {
        let stage = self.stage()?;
        let log = &self.group.exports;
        rule(
            log.vertices == log.finished,
            "a vertex's last position is not marked as done",
        )?;
        if stage.stage == Stage::Fragment {
            return self.check_final_export();
        }
        if stage.hardware_stage != HardwareStage::Primitive || stage.is_first_half() {
            return Ok(());
        }
        let Some((vertices, primitives)) = log.allocated else {
            let is_silent = log.vertices.is_empty() && log.primitives.is_empty();
            // A mesh has no spare thread that would go on if its invocations are undefined.
            return rule(
                is_silent && stage.stage == Stage::Mesh,
                "it does not ask for room for its exports",
            );
        };
        rule(
            log.vertices.last().is_none_or(|&last| last < vertices),
            "a thread exports a vertex that it does not have",
        )?;
        rule(
            log.primitives.last().is_none_or(|&last| last < primitives),
            "a thread exports a primitive that it does not have",
        )?;
        if stage.feeds.is_none() {
            return Ok(());
        }
        rule(
            (vertices, primitives) == (self.group.first_half, self.group.second_half),
            "it asks for room for other exports than it has",
        )?;
        let passes_on = |thread| {
            let exported = self.exported(
                Space::Primitive(self.work().first_primitive + thread),
                target::PRIMITIVE,
                0,
            );
            exported.u32() == Some(packed_triangle(self.primitive_of(thread)))
        };
        rule(
            (0..primitives).all(passes_on),
            "it does not export the primitives that it was given",
        )
    }
}

/// Triangle `number` of a workgroup, as it is exported.
fn packed_triangle(number: u32) -> u32 {
    (0..CORNERS)
        .map(|corner| primitive::corner(corner).place(CORNERS * number + corner))
        .sum()
}
