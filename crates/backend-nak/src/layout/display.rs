//! The layout as text for people.

use std::fmt::{self, Display, Formatter};

use ir_core::Stage;
use ir_passes::io::Direction;

use super::{Bank, Layout, MeshArea, StageLayout};

impl Display for Layout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.io)?;
        for stage in &self.stages {
            write!(f, "\n{stage}")?;
        }
        if !self.buffers.bindings().is_empty() {
            write!(f, "\n{}", self.buffers)?;
        }
        Ok(())
    }
}

fn line(f: &mut Formatter<'_>, label: &str, text: impl Display) -> fmt::Result {
    writeln!(f, "  {label:<18}{text}")
}

fn hex(words: impl IntoIterator<Item = impl fmt::LowerHex>) -> String {
    words.into_iter().map(|word| format!("{word:#x}")).collect::<Vec<_>>().join(" ")
}

impl Display for StageLayout {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.stage)?;
        self.show_masks(f)?;
        if let Some([first, last]) = self.stored_dwords {
            line(f, "stored dwords", format_args!("{first} to {last}"))?;
        }
        if self.clip_mask | self.cull_mask != 0 {
            line(
                f,
                "distances",
                format_args!("clip {:#x}, cull {:#x}", self.clip_mask, self.cull_mask),
            )?;
        }
        if let Some([x, y, z]) = self.workgroup_size {
            line(f, "workgroup", format_args!("{x} x {y} x {z}"))?;
        }
        let counts = [
            ("output vertices", self.output_vertices.unwrap_or(0)),
            ("patch dwords", self.patch_dwords.unwrap_or(0)),
            ("shared bytes", self.shared_bytes),
            ("scratch bytes", self.scratch_bytes),
            ("payload bytes", self.payload_bytes),
        ];
        counts
            .iter()
            .filter(|it| it.1 != 0)
            .try_for_each(|(label, count)| line(f, label, count))?;
        if let Some(it) = self.geometry {
            line(f, "topology", format_args!("{:?}", it.topology))?;
            line(f, "invocations", it.invocations)?;
            line(f, "stream mask", hex([it.stream_mask]))?;
        }
        if let Some(mesh) = &self.mesh {
            line(f, "vertex area", &mesh.vertices)?;
            line(f, "primitive area", &mesh.primitives)?;
        }
        for it in &self.feedback {
            let (stride, stream, dwords) = (it.stride, it.stream, hex(&it.dwords));
            let label = format!("feedback {}", it.buffer);
            line(f, &label, format_args!("stride {stride}, stream {stream}: {dwords}"))?;
        }
        self.banks.iter().try_for_each(|Bank { bank, set, binding, element }| {
            line(
                f,
                &format!("bank {bank}"),
                format_args!("set {set}, binding {binding}[{element}]"),
            )
        })
    }
}

impl StageLayout {
    fn show_masks(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let header = &self.header;
        let masks = |side| {
            format!(
                "system {:#x}, generic {:#x}",
                header.system_mask(side),
                header.generic_mask(side)
            )
        };
        if matches!(self.stage, Stage::Compute | Stage::Task) {
            return Ok(());
        }
        line(f, "input masks", masks(Direction::Input))?;
        let Some(fragment) = self.fragment else {
            return line(f, "output masks", masks(Direction::Output));
        };
        let words = header.interpolation_words();
        let used = words.iter().rposition(|&word| word != 0).map_or(1, |last| last + 1);
        line(f, "interpolation", hex(&words[..used]))?;
        line(f, "colour mask", hex([header.color_mask()]))?;
        let facts = [
            ("writes depth", header.writes_depth()),
            ("writes sample mask", header.writes_sample_mask()),
            ("discards", fragment.discards),
            ("runs for each sample", fragment.per_sample),
            ("tests early", fragment.early_tests),
            ("blends two sources", fragment.dual_source),
        ];
        facts.iter().filter(|fact| fact.1).try_for_each(|fact| writeln!(f, "  {}", fact.0))
    }
}

impl Display for MeshArea {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} dwords, from byte {}", self.capacity, self.addresses.len(), self.offset)
    }
}
