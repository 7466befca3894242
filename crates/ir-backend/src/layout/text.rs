//! A layout as text for people.

use std::fmt::{self, Display, LowerHex};

use ir_core::SlotComponents;

use crate::{Capture, FragmentState, PipelineLayout, Resources};

/// The columns that a line's label is padded to.
const LABEL_WIDTH: usize = 21;

/// The headed lists of facts that follow a layout's I/O table when it is displayed.
#[derive(Debug, Default)]
pub struct LayoutText(String);

/// A number as in `0x1f`.
pub fn hex(number: impl LowerHex) -> String {
    format!("{number:#x}")
}

impl LayoutText {
    /// Displays `layout`: its I/O table, what `fill` adds, and its buffers. This is the body of a
    /// layout's `Display`.
    pub fn write(
        f: &mut fmt::Formatter<'_>,
        layout: &impl PipelineLayout,
        fill: impl FnOnce(&mut Self),
    ) -> fmt::Result {
        let mut text = Self::default();
        fill(&mut text);
        if !layout.buffers().bindings().is_empty() {
            text.0 += &format!("\n{}", layout.buffers());
        }
        if !layout.descriptors().sets().is_empty() {
            text.0 += &format!("\n{}", layout.descriptors());
        }
        // A heading starts with a blank line, which needs a table before it.
        let facts = if layout.io().rows().is_empty() {
            text.0.trim_start()
        } else {
            &text.0
        };
        write!(f, "{}{facts}", layout.io())
    }

    /// Starts a list.
    pub fn heading(&mut self, heading: impl Display) {
        self.0 += &format!("\n{heading}\n");
    }

    /// Adds a line.
    pub fn line(&mut self, label: impl Display, text: impl Display) {
        // Not every `Display` obeys a width, and a string's does.
        let label = label.to_string();
        self.0 += &format!("  {label:<LABEL_WIDTH$} {text}\n");
    }

    /// Adds a line for each number that is not 0.
    pub fn counts(&mut self, counts: &[(&str, u32)]) {
        for &(label, count) in counts {
            if count != 0 {
                self.line(label, count);
            }
        }
    }

    /// Adds a line, unless there are no items.
    pub fn list(&mut self, label: impl Display, items: impl IntoIterator<Item = impl Display>) {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        if !items.is_empty() {
            self.line(label, items.join(", "));
        }
    }

    /// Adds a stage's workgroup size and memory.
    pub fn resources(&mut self, resources: &Resources) {
        if let Some([x, y, z]) = resources.workgroup_size {
            self.line("workgroup", format_args!("{x} x {y} x {z}"));
        }
        self.counts(&[
            ("shared bytes", resources.shared_bytes),
            ("scratch bytes", resources.scratch_bytes),
            ("payload bytes", resources.payload_bytes),
        ]);
    }

    /// Adds the masks of clip and cull distances, unless both are empty.
    pub fn distances(&mut self, clip_mask: u8, cull_mask: u8) {
        if clip_mask | cull_mask != 0 {
            self.line(
                "distances",
                format_args!("clip {clip_mask:#x}, cull {cull_mask:#x}"),
            );
        }
    }

    /// Adds a line for each buffer of transform feedback. `captures` is in order of buffer.
    pub fn captures(&mut self, captures: &[Capture]) {
        for in_buffer in captures.chunk_by(|one, other| one.buffer == other.buffer) {
            let dwords = in_buffer.iter().map(|capture| {
                let output = SlotComponents::new(capture.slot, [capture.component]);
                format!("{output} at {}", capture.offset)
            });
            self.list(format_args!("feedback {}", in_buffer[0].buffer), dwords);
        }
    }

    /// Adds what is true of a fragment shader.
    pub fn fragment(&mut self, state: &FragmentState) {
        let facts = [
            state.per_sample.then_some("runs for each sample"),
            state.discards.then_some("discards"),
            state.early_tests.then_some("tests early"),
            state.writes_depth.then_some("writes depth"),
            state.writes_stencil.then_some("writes stencil"),
            state.writes_sample_mask.then_some("writes the sample mask"),
            state.dual_source.then_some("blends two sources"),
        ];
        self.list("state", facts.into_iter().flatten());
    }
}
