//! A layout as text for people.

use std::fmt::{self, Display, LowerHex};

use crate::backend::{Capture, FragmentState, PipelineLayout, Resources};

/// The headed lists of facts that follow a layout's I/O table.
#[derive(Debug, Default)]
pub struct Sheet(String);

/// A number as in `0x1f`.
pub fn hex(number: impl LowerHex) -> String {
    format!("{number:#x}")
}

impl Sheet {
    /// Displays `layout`: its I/O table, what `fill` adds, and its buffers.
    pub fn write(
        f: &mut fmt::Formatter<'_>,
        layout: &impl PipelineLayout,
        fill: impl FnOnce(&mut Self),
    ) -> fmt::Result {
        let mut sheet = Self::default();
        fill(&mut sheet);
        if !layout.buffers().bindings().is_empty() {
            sheet.0 += &format!("\n{}", layout.buffers());
        }
        let facts = if layout.io().rows().is_empty() {
            sheet.0.trim_start()
        } else {
            &sheet.0
        };
        write!(f, "{}{facts}", layout.io())
    }

    pub fn heading(&mut self, heading: impl Display) {
        self.0 += &format!("\n{heading}\n");
    }

    pub fn line(&mut self, label: impl Display, text: impl Display) {
        self.0 += &format!("  {:<21} {text}\n", label.to_string());
    }

    /// Adds a line for each number that is not 0.
    pub fn counts(&mut self, counts: &[(&str, u32)]) {
        counts
            .iter()
            .filter(|it| it.1 != 0)
            .for_each(|(label, count)| self.line(label, count));
    }

    /// Adds a line, unless there are no items.
    pub fn list(&mut self, label: impl Display, items: impl IntoIterator<Item = impl Display>) {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        if !items.is_empty() {
            self.line(label, items.join(", "));
        }
    }

    pub fn resources(&mut self, resources: &Resources) {
        self.list(
            "workgroup",
            resources
                .workgroup_size
                .map(|[x, y, z]| format!("{x} x {y} x {z}")),
        );
        self.counts(&[
            ("shared bytes", resources.shared_bytes),
            ("scratch bytes", resources.scratch_bytes),
            ("payload bytes", resources.payload_bytes),
        ]);
    }

    pub fn distances(&mut self, clip_mask: u8, cull_mask: u8) {
        if clip_mask | cull_mask != 0 {
            self.line(
                "distances",
                format_args!("clip {clip_mask:#x}, cull {cull_mask:#x}"),
            );
        }
    }

    pub fn captures(&mut self, captures: &[Capture]) {
        for buffer in captures.chunk_by(|one, other| one.buffer == other.buffer) {
            let dwords = buffer.iter().map(|it| {
                let letter = char::from(b"xyzw"[usize::from(it.component % 4)]);
                format!("{}.{letter} at {}", it.slot, it.offset)
            });
            self.list(format_args!("feedback {}", buffer[0].buffer), dwords);
        }
    }

    pub fn fragment(&mut self, state: &FragmentState) {
        let facts = [
            (state.per_sample, "runs for each sample"),
            (state.discards, "discards"),
            (state.early_tests, "tests early"),
            (state.writes_depth, "writes depth"),
            (state.writes_stencil, "writes stencil"),
            (state.writes_sample_mask, "writes the sample mask"),
            (state.dual_source, "blends two sources"),
        ];
        self.list(
            "state",
            facts.iter().filter(|fact| fact.0).map(|fact| fact.1),
        );
    }
}
