//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};
use ir_core::Stage;
use ir_passes::io::Direction;

use super::{Bank, Layout, MeshArea, StageLayout};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |sheet| {
            self.stages.iter().for_each(|it| stage(sheet, it))
        })
    }
}

fn stage(sheet: &mut LayoutText, own: &StageLayout) {
    sheet.heading(own.stage);
    sheet.resources(&own.resources);
    if !matches!(own.stage, Stage::Compute | Stage::Task) {
        header(sheet, own);
    }
    sheet.list(
        "stored dwords",
        own.stored_dwords
            .map(|[first, last]| format!("{first} to {last}")),
    );
    sheet.distances(own.clip_mask, own.cull_mask);
    sheet.list("output vertices", own.output_vertices);
    sheet.list("patch dwords", own.patch_dwords);
    if let Some(it) = own.geometry {
        sheet.line("topology", format_args!("{:?}", it.topology));
        sheet.line("invocations", it.invocations);
        sheet.line("stream mask", hex(it.stream_mask));
    }
    if let Some(mesh) = &own.mesh {
        sheet.line("vertex area", area(&mesh.vertices));
        sheet.line("primitive area", area(&mesh.primitives));
    }
    for it in &own.feedback_buffers {
        let label = format!("feedback {}", it.buffer);
        sheet.line(
            &label,
            format_args!("stride {}, stream {}", it.stride, it.stream),
        );
        sheet.list(label + " dwords", it.dwords.iter().map(hex));
    }
    for Bank {
        bank,
        set,
        binding,
        element,
    } in &own.banks
    {
        sheet.line(
            format!("bank {bank}"),
            format!("set {set}, binding {binding}[{element}]"),
        );
    }
}

fn header(sheet: &mut LayoutText, own: &StageLayout) {
    let header = &own.header;
    let masks = |side| {
        format!(
            "system {:#x}, generic {:#x}",
            header.system_mask(side),
            header.generic_mask(side)
        )
    };
    sheet.line("input masks", masks(Direction::Input));
    let Some(fragment) = own.fragment else {
        return sheet.line("output masks", masks(Direction::Output));
    };
    let words = header.interpolation_words();
    let used = words
        .iter()
        .rposition(|&word| word != 0)
        .map_or(0, |last| last + 1);
    sheet.list("interpolation", words[..used].iter().map(hex));
    sheet.line("colour mask", hex(header.color_mask()));
    sheet.fragment(&fragment.state);
}

fn area(it: &MeshArea) -> String {
    format!(
        "{} of {} dwords, from byte {}",
        it.capacity,
        it.addresses.len(),
        it.offset
    )
}
