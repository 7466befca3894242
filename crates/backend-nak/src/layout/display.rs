//! The layout as text for people.

use std::collections::BTreeMap;
use std::fmt;

use ir_backend::{LayoutText, hex};
use ir_core::Stage;
use ir_passes::io::Direction;

use super::{Header, Layout, MeshArea, StageLayout};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |text| {
            for stage in &self.stages {
                write_stage(text, stage);
            }
        })
    }
}

fn write_stage(text: &mut LayoutText, stage: &StageLayout) {
    text.heading(stage.stage);
    text.resources(&stage.resources);
    if !matches!(stage.stage, Stage::Compute | Stage::Task) {
        write_header(text, stage);
    }
    if let Some([first, last]) = stage.stored_dwords {
        text.line("stored dwords", format_args!("{first} to {last}"));
    }
    text.distances(stage.clip_mask, stage.cull_mask);
    text.list("output vertices", stage.output_vertices);
    text.list("patch dwords", stage.patch_dwords);
    if let Some(geometry) = stage.geometry {
        text.line("topology", format_args!("{:?}", geometry.topology));
        text.line("invocations", geometry.invocations);
        text.line("stream mask", hex(geometry.stream_mask));
    }
    if let Some(mesh) = &stage.mesh {
        text.line("vertex area", describe_area(&mesh.vertices));
        text.line("primitive area", describe_area(&mesh.primitives));
        text.line("shared offset", mesh.shared_offset);
        text.line("payload offset", mesh.payload_offset);
    }
    if let Some(task) = stage.task {
        text.line("shared offset", task.shared_offset);
        text.line("payload offset", task.payload_offset);
    }
    for feedback in &stage.feedback_buffers {
        let label = format!("feedback {}", feedback.buffer);
        let shape = format!("stride {}, stream {}", feedback.stride, feedback.stream);
        text.line(&label, shape);
        text.list(label + " dwords", feedback.dwords.iter().map(hex));
    }
    write_banks(text, stage);
}

fn write_banks(text: &mut LayoutText, stage: &StageLayout) {
    let mut contents = BTreeMap::new();
    if let Some(bank) = stage.constant_data_bank {
        contents.insert(bank, "constant data".to_owned());
    }
    for bound in &stage.set_banks {
        contents.insert(bound.bank, format!("the set in slot {}", bound.slot));
    }
    for bound in &stage.banks {
        let buffer = format!(
            "set {}, binding {}[{}]",
            bound.set, bound.binding, bound.element
        );
        contents.insert(bound.bank, buffer);
    }
    for (bank, content) in contents {
        text.line(format_args!("bank {bank}"), content);
    }
}

fn write_header(text: &mut LayoutText, stage: &StageLayout) {
    let header = &stage.header;
    text.line("input masks", describe_masks(header, Direction::Input));
    let Some(fragment) = stage.fragment else {
        text.line("output masks", describe_masks(header, Direction::Output));
        return;
    };
    let mut modes = header.interpolation_words();
    while let [earlier @ .., 0] = modes {
        modes = earlier;
    }
    text.list("interpolation", modes.iter().map(hex));
    text.line("colour mask", hex(header.color_mask()));
    text.fragment(&fragment.state);
}

fn describe_masks(header: &Header, side: Direction) -> String {
    let system = header.system_mask(side);
    let generic = header.generic_mask(side);
    format!("system {system:#x}, generic {generic:#x}")
}

fn describe_area(area: &MeshArea) -> String {
    let dwords = area.addresses.len();
    format!(
        "{} of {dwords} dwords, from byte {}",
        area.capacity, area.offset
    )
}
