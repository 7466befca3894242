//! The layout as text.

use std::fmt;

use super::{FragmentLayout, Layout, PushLayout, SlotMap, StageLayout};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.io, self.buffers)?;
        self.stages.iter().try_for_each(|stage| write!(f, "\n{stage}"))
    }
}

impl fmt::Display for StageLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:", self.stage)?;
        write_map(f, "output", &self.outputs)?;
        write_map(f, "primitive", &self.primitives)?;
        let geometry = self.geometry.as_ref();
        let numbers = [
            ("entry size in 64 bytes", self.entry_size),
            ("slots of the patch", self.outputs.patch_slots()),
            ("pushed input pairs", self.pushed_pairs),
            ("control bits for each vertex", geometry.map_or(0, |it| it.control_format as u32)),
            ("control header size in 32 bytes", geometry.map_or(0, |it| it.control_header_size)),
            ("vertex size in 32 bytes", geometry.map_or(0, |it| it.vertex_size)),
            ("static vertex count", geometry.and_then(|it| it.static_vertex_count).unwrap_or(0)),
            ("first primitive's slot", self.mesh.map_or(0, |it| it.primitive_slot)),
            ("first vertex's slot", self.mesh.map_or(0, |it| it.vertex_slot)),
            ("captured dwords", self.feedback.len() as u32),
            ("shared bytes", self.shared_bytes),
            ("scratch bytes", self.scratch_bytes),
        ];
        for (what, number) in numbers.into_iter().filter(|it| it.1 != 0) {
            writeln!(f, "  {what}: {number}")?;
        }
        if self.clip_mask | self.cull_mask != 0 {
            writeln!(f, "  clip mask {:#x}, cull mask {:#x}", self.clip_mask, self.cull_mask)?;
        }
        self.fragment.iter().try_for_each(|it| write_fragment(f, it))?;
        write_push(f, &self.push)
    }
}

fn write_map(f: &mut fmt::Formatter<'_>, side: &str, map: &SlotMap) -> fmt::Result {
    let mut slots = (0..map.slots()).map(|at| (at, map.names(at))).filter(|it| !it.1.is_empty());
    slots.try_for_each(|(at, names)| writeln!(f, "  {side} slot {at}: {}", names.join(", ")))
}

fn write_fragment(f: &mut fmt::Formatter<'_>, it: &FragmentLayout) -> fmt::Result {
    match it.urb_setup.first_slot {
        Some(slot) => writeln!(f, "  attributes: {}, from slot {slot}", it.urb_setup.count)?,
        None => writeln!(f, "  attributes: {}, reordered", it.urb_setup.count)?,
    }
    write!(f, "  flat mask {:#x}, barycentric mask {:#x}", it.flat_mask, it.barycentric_mask)?;
    writeln!(f, ", colour mask {:#x}", it.color_mask)?;
    let facts = [
        (it.per_sample, "runs for each sample"),
        (it.discards, "discards"),
        (it.writes_depth, "writes depth"),
        (it.writes_stencil, "writes stencil"),
        (it.writes_sample_mask, "writes the sample mask"),
        (it.dual_source, "blends two sources"),
    ];
    facts.iter().filter(|fact| fact.0).try_for_each(|fact| writeln!(f, "  {}", fact.1))
}

fn write_push(f: &mut fmt::Formatter<'_>, push: &PushLayout) -> fmt::Result {
    if push.constant_bytes != 0 {
        writeln!(f, "  pushed at 0: {} bytes of push constants", push.constant_bytes)?;
    }
    if let Some(at) = push.driver_values {
        writeln!(f, "  pushed at {at}: view index, workgroup counts and draw index")?;
    }
    if !push.images.is_empty() {
        let images =
            push.images.iter().map(|it| format!("{}.{}[{}]", it.set, it.binding, it.element));
        let images = Vec::from_iter(images).join(", ");
        writeln!(f, "  pushed at {}: parameters of images {images}", push.image_params)?;
    }
    push.ubos.iter().try_for_each(|it| {
        write!(f, "  pushed at {}: {} registers", it.pushed_at, it.registers)?;
        writeln!(f, " of buffer {:#x}, from byte {}", it.buffer, it.start)
    })
}
