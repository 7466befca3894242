//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};

use super::locate::register;
use super::vpc::LOCATIONS_PER_WORD;
use super::{
    ConstantFile, Layout, NO_LOCATION, NO_REGISTER, PrimitiveMap, Section, StageLayout,
    TessFactors, Vpc,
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
        })
    }
}

fn write_stage(text: &mut LayoutText, stage: &StageLayout) {
    text.heading(stage.stage);
    text.resources(&stage.resources);
    for input in &stage.inputs {
        let contents = format!("{:?}, mask {:#x}", input.value, input.mask);
        text.line(register(input.register), contents);
    }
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
    }
    write_constants(text, &stage.constants);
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
    for range in &file.ubo_ranges {
        let source = format!("buffer {:#x}, from byte {}", range.buffer, range.offset);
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
        if entry.register != NO_REGISTER {
            let source = format!("{}, mask {:#x}", register(entry.register), entry.mask);
            text.line(format_args!("vpc {}", entry.location), source);
        }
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
