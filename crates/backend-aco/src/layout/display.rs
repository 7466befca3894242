//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};
use ir_core::Stage;

use super::{FragmentLayout, Layout, StageLayout};
use crate::ColorFormat;

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |sheet| {
            self.stages.iter().for_each(|it| stage(sheet, self, it))
        })
    }
}

fn stage(sheet: &mut LayoutText, layout: &Layout, own: &StageLayout) {
    sheet.heading(own.stage);
    sheet.resources(&own.resources);
    sheet.counts(&[("LDS bytes", own.lds_bytes)]);
    sheet.list("arguments", &own.arguments);
    let exports = own.exports.iter().map(|it| match it.flags.is_empty() {
        true => format!("{}/{:#x}", it.target, it.channels),
        false => format!("{}/{:#x} {}", it.target, it.channels, it.flags),
    });
    sheet.list("exports", exports);
    if let Some(it) = layout.raster.as_ref().filter(|it| it.stage == own.stage) {
        sheet.list(
            "parameters",
            it.parameters
                .iter()
                .map(|(slot, entry)| format!("{slot} {entry}")),
        );
        sheet.distances(it.clip_mask, it.cull_mask);
        sheet.captures(&it.captures);
    }
    match own.stage {
        Stage::Vertex => {
            let attributes = layout.vertex_input.attributes.iter();
            sheet.list(
                "attribute formats",
                attributes.map(|(at, it)| format!("{at} {}", it.format)),
            );
            let buffers = layout.vertex_input.buffers.iter();
            sheet.list(
                "strides",
                buffers.map(|it| format!("binding {} {}", it.binding, it.stride)),
            );
        }
        Stage::TessControl if let Some(it) = &layout.tessellation => sheet.counts(&[
            ("patches", it.patches),
            ("input vertices", it.input_vertices),
            ("output vertices", it.output_vertices),
            ("input stride", it.input_stride),
            ("patch data at", it.patch_data_offset),
        ]),
        Stage::Geometry if let Some(it) = &layout.geometry => sheet.counts(&[
            ("primitives", it.primitives),
            ("input stride", it.input_stride),
            ("outputs at", it.outputs_offset),
            ("output stride", it.output_stride()),
        ]),
        Stage::Mesh if let Some(it) = &layout.mesh => sheet.counts(&[
            ("threads", it.threads),
            ("vertices at", it.vertices.offset),
            ("primitives at", it.primitives.offset),
        ]),
        Stage::Fragment if let Some(it) = &layout.fragment => fragment(sheet, it),
        _ => {}
    }
}

fn fragment(sheet: &mut LayoutText, it: &FragmentLayout) {
    let is_exported = |format: &ColorFormat| *format != ColorFormat::None;
    sheet.list("input words", it.inputs.iter().map(|input| hex(input.word)));
    sheet.counts(&[("primitive inputs", it.primitive_inputs)]);
    sheet.line("input enable", hex(it.input_enable));
    let formats = it.colors.iter().enumerate().filter(|it| is_exported(it.1));
    sheet.list(
        "colour formats",
        formats.map(|(at, format)| format!("{at} {format:?}")),
    );
    sheet.list(
        "depth format",
        Some(it.depth_format)
            .filter(is_exported)
            .map(|it| format!("{it:?}")),
    );
    sheet.fragment(&it.state);
}
