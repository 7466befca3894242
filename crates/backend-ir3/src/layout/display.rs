//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};

use super::places::register;
use super::{
    ConstantFile, Layout, NO_LOCATION, NO_REGISTER, PrimitiveMap, Section, StageLayout,
    TessFactors, Vpc,
};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |sheet| {
            self.stages.iter().for_each(|it| stage(sheet, it));
            self.vpc.iter().for_each(|it| varying_store(sheet, it));
        })
    }
}

fn stage(sheet: &mut LayoutText, own: &StageLayout) {
    sheet.heading(own.stage);
    sheet.resources(&own.resources);
    for it in &own.inputs {
        sheet.line(
            register(it.register),
            format_args!("{:?}, mask {:#x}", it.value, it.mask),
        );
    }
    if let Some(local) = &own.local {
        sheet.line("vertex stride", local.vertex_stride);
        sheet.line("primitive stride", local.primitive_stride);
        map(sheet, &local.map);
    }
    if let Some((patch, domain)) = own.patch.as_ref().zip(own.domain) {
        sheet.line("patch stride", patch.stride);
        sheet.line("factor stride", TessFactors::of(domain).stride());
        map(sheet, &patch.map);
    }
    sheet.distances(own.clip_mask, own.cull_mask);
    sheet.captures(&own.captures);
    if let Some(it) = own.geometry {
        sheet.line(
            "threads",
            format_args!("{} x {}", it.invocations, it.threads),
        );
        sheet.line("flags", register(it.flags_register));
    }
    if let Some(it) = &own.fragment {
        sheet.line("colour mask", hex(it.outputs.color_mask));
        sheet.fragment(&it.state);
    }
    constants(sheet, &own.constants);
}

fn map(sheet: &mut LayoutText, map: &PrimitiveMap) {
    for it in &map.entries {
        sheet.line(
            format!("map[{}]", it.index),
            format!("{} ({})", it.offset, it.slot),
        );
    }
}

fn constants(sheet: &mut LayoutText, file: &ConstantFile) {
    let mut line = |Section { first, vec4s }, what: &str| match vec4s {
        0 => {}
        1 => sheet.line(format!("c{first}"), what),
        _ => sheet.line(format!("c{first} to c{}", first + vec4s - 1), what),
    };
    line(file.push_constants, "push constants");
    line(file.driver_parameters, "driver parameters");
    for range in &file.ubo_ranges {
        line(
            range.section,
            &format!("buffer {:#x}, from byte {}", range.buffer, range.offset),
        );
    }
    line(file.image_dimensions, "image dimensions");
    line(file.primitive_parameters, "primitive parameters");
    line(file.primitive_map, "primitive map");
}

fn varying_store(sheet: &mut LayoutText, vpc: &Vpc) {
    sheet.heading("varying store");
    sheet.line("stride", vpc.stride);
    sheet.list(
        "modes",
        vpc.modes
            .iter()
            .take(vpc.stride.div_ceil(16) as usize)
            .map(hex),
    );
    for it in vpc.entries.iter().filter(|it| it.register != NO_REGISTER) {
        sheet.line(
            format!("vpc {}", it.location),
            format!("{}, mask {:#x}", register(it.register), it.mask),
        );
    }
    let special = [
        ("position", vpc.position),
        ("point size", vpc.point_size),
        ("layer", vpc.layer),
        ("viewport", vpc.viewport),
        ("shading rate", vpc.shading_rate),
        ("primitive id", vpc.primitive_id),
        ("view index", vpc.view_index),
        ("distances 0 to 3", vpc.distances[0]),
        ("distances 4 to 7", vpc.distances[1]),
    ];
    for (what, location) in special.into_iter().filter(|it| it.1 != NO_LOCATION) {
        sheet.line(what, format_args!("vpc {location}"));
    }
}
