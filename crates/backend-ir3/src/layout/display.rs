//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};

use super::locate::{half_register, register};
use super::vpc::LOCATIONS_PER_WORD;
use super::{
    ConstantFile, Layout, NO_LOCATION, PrimitiveMap, RegisterFile, Section, StageLayout,
    TableBinding, TessFactors, Vpc,
};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |text| {
            for stage in &self.stages {
                write_stage(text, stage);
            }
            if let Some(vpc) = &self.vpc {
                write_varying_store(text, vpc);
            }
            if !self.dynamic_buffers.is_empty() {
                text.heading("dynamic buffers");
                write_table(text, "descriptor", &self.dynamic_buffers);
            }
        })
    }
}

fn write_stage(text: &mut LayoutText, stage: &StageLayout) {
    text.heading(stage.stage);
    text.resources(&stage.resources);
    for input in &stage.inputs {
        let contents = format!("{:?}, mask {:#x}", input.value, input.mask);
        match input.file {
            RegisterFile::Half => text.line(half_register(input.register), contents),
            _ => text.line(register(input.register), contents),
        }
    }
    text.list(
        "view positions",
        stage.view_positions.iter().copied().map(register),
    );
    if let Some(compute) = stage.compute {
        text.line("invocation order", format_args!("{:?}", compute.order));
    }
    write_table(text, "texture", &stage.input_attachments);
    if let Some(local) = &stage.local {
        text.line("vertex stride", local.vertex_stride);
        text.line("primitive stride", local.primitive_stride);
        write_map(text, &local.map);
    }
    if let Some(patch) = &stage.patch
        && let Some(domain) = stage.domain
    {
        text.line("patch stride", patch.stride);
        text.line("factor stride", TessFactors::of(domain).stride());
        write_map(text, &patch.map);
    }
    text.distances(stage.clip_mask, stage.cull_mask);
    text.captures(&stage.captures);
    if let Some(geometry) = stage.geometry {
        let threads = format!("{} x {}", geometry.invocations, geometry.threads);
        text.line("threads", threads);
        text.line("flags", register(geometry.flags_register));
    }
    if let Some(fragment) = &stage.fragment {
        text.line("colour mask", hex(fragment.outputs.color_mask));
        text.fragment(&fragment.state);
        for (number, prefetch) in fragment.prefetches.iter().enumerate() {
            let source = format!("{} at vpc {}", prefetch.texture, prefetch.location);
            text.line(format_args!("prefetch {number}"), source);
        }
    }
    write_constants(text, &stage.constants);
}

fn write_table(text: &mut LayoutText, entry: &str, bindings: &[TableBinding]) {
    for placed in bindings {
        let source = format!("set {}, binding {}", placed.set, placed.binding);
        text.line(format_args!("{entry} {}", placed.first), source);
    }
}

fn write_map(text: &mut LayoutText, map: &PrimitiveMap) {
    for entry in &map.entries {
        let contents = format!("{} ({})", entry.offset, entry.slot);
        text.line(format_args!("map[{}]", entry.index), contents);
    }
}

fn write_constants(text: &mut LayoutText, file: &ConstantFile) {
    write_section(text, file.push_constants, "push constants");
    write_section(text, file.driver_parameters, "driver parameters");
    for block in &file.inline_blocks {
        let source = format!(
            "inline block at byte {} of slot {}",
            block.offset, block.slot
        );
        write_section(text, block.section, &source);
    }
    for range in &file.ubo_ranges {
        let source = format!("{}, from byte {}", range.buffer, range.offset);
        write_section(text, range.section, &source);
    }
    write_section(text, file.image_dimensions, "image dimensions");
    write_section(text, file.primitive_parameters, "primitive parameters");
    write_section(text, file.primitive_map, "primitive map");
}

fn write_section(text: &mut LayoutText, section: Section, contents: &str) {
    let Section { first, vec4s } = section;
    match vec4s {
        0 => {}
        1 => text.line(format_args!("c{first}"), contents),
        _ => text.line(format_args!("c{first} to c{}", first + vec4s - 1), contents),
    }
}

fn write_varying_store(text: &mut LayoutText, vpc: &Vpc) {
    text.heading("varying store");
    text.line("stride", vpc.stride);
    let words_in_use = vpc.stride.div_ceil(LOCATIONS_PER_WORD) as usize;
    text.list("modes", vpc.modes.iter().take(words_in_use).map(hex));
    for entry in &vpc.entries {
        let source = format!("{}, mask {:#x}", register(entry.register), entry.mask);
        text.line(format_args!("vpc {}", entry.location), source);
    }
    for (label, location) in [
        ("position", vpc.position),
        ("point size", vpc.point_size),
        ("layer", vpc.layer),
        ("viewport", vpc.viewport),
        ("shading rate", vpc.shading_rate),
        ("primitive id", vpc.primitive_id),
        ("view index", vpc.view_index),
        ("distances 0 to 3", vpc.distances[0]),
        ("distances 4 to 7", vpc.distances[1]),
    ] {
        if location != NO_LOCATION {
            text.line(label, format_args!("vpc {location}"));
        }
    }
}
