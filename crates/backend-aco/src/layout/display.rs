//! The layout as text for people.

use std::fmt;

use ir_backend::{LayoutText, hex};
use ir_core::Stage;

use super::{Argument, Export, FragmentLayout, Layout, RasterLayout, StageLayout, VertexInput};
use crate::ColorFormat;

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |text| {
            for stage in &self.stages {
                write_stage(text, self, stage);
            }
        })?;
        let parts = [
            ("vertex prolog", self.vertex_prolog()),
            ("copy shader", self.copy_shader()),
            ("colour epilog", self.color_epilog()),
        ];
        for (name, part) in parts {
            if let Some(part) = part {
                let arguments = describe_arguments(&part.arguments, &part.registers);
                write!(
                    f,
                    "\n{name}, with the arguments {}\n{}",
                    arguments.join(", "),
                    part.shader
                )?;
            }
        }
        Ok(())
    }
}

fn write_stage(text: &mut LayoutText, layout: &Layout, stage: &StageLayout) {
    text.heading(stage.stage);
    text.resources(&stage.resources);
    text.counts(&[("LDS bytes", stage.lds_bytes)]);
    let wave = format!("{:?}, {} lanes", stage.hardware_stage, stage.subgroup_size);
    text.line("wave", wave);
    text.list(
        "arguments",
        describe_arguments(&stage.arguments, &stage.registers),
    );
    text.list("exports", stage.exports.iter().map(describe_export));
    if let Some(raster) = &layout.raster
        && raster.stage == stage.stage
    {
        write_raster(text, raster);
    }
    match stage.stage {
        Stage::Vertex => write_vertex_input(text, &layout.vertex_input),
        Stage::TessControl if let Some(tessellation) = &layout.tessellation => text.counts(&[
            ("patches", tessellation.patches),
            ("input vertices", tessellation.input_vertices),
            ("output vertices", tessellation.output_vertices),
            ("input stride", tessellation.input_stride),
            ("patch data at", tessellation.patch_data_offset),
        ]),
        Stage::Geometry if let Some(geometry) = &layout.geometry => text.counts(&[
            ("primitives", geometry.primitives),
            ("input stride", geometry.input_stride),
            ("outputs at", geometry.outputs_offset),
            ("output stride", geometry.output_stride()),
        ]),
        Stage::Mesh if let Some(mesh) = &layout.mesh => text.counts(&[
            ("threads", mesh.threads),
            ("vertices at", mesh.vertices.offset),
            ("primitives at", mesh.primitives.offset),
        ]),
        Stage::Fragment if let Some(fragment) = &layout.fragment => write_fragment(text, fragment),
        _ => {}
    }
}

/// Each argument with its register, as in `base_vertex s9`.
fn describe_arguments(arguments: &[Argument], registers: &[u32]) -> Vec<String> {
    let describe = |(argument, register): (&Argument, &u32)| {
        let file = if argument.is_scalar() { 's' } else { 'v' };
        format!("{argument} {file}{register}")
    };
    arguments.iter().zip(registers).map(describe).collect()
}

fn describe_export(export: &Export) -> String {
    let Export {
        target,
        channels,
        flags,
    } = export;
    if flags.is_empty() {
        format!("{target}/{channels:#x}")
    } else {
        format!("{target}/{channels:#x} {flags}")
    }
}

fn write_raster(text: &mut LayoutText, raster: &RasterLayout) {
    let parameters = raster
        .parameters
        .iter()
        .map(|(slot, entry)| format!("{slot} {entry}"));
    text.list("parameters", parameters);
    text.distances(raster.clip_mask, raster.cull_mask);
    text.captures(&raster.captures);
}

fn write_vertex_input(text: &mut LayoutText, input: &VertexInput) {
    let formats = input
        .attributes
        .iter()
        .map(|(location, attribute)| format!("{location} {}", attribute.format));
    text.list("attribute formats", formats);
    let strides = input
        .buffers
        .iter()
        .map(|buffer| format!("binding {} {}", buffer.binding, buffer.stride));
    text.list("strides", strides);
}

fn write_fragment(text: &mut LayoutText, fragment: &FragmentLayout) {
    let words = fragment.inputs.iter().map(|input| hex(input.word));
    text.list("input words", words);
    text.counts(&[("primitive inputs", fragment.primitive_inputs)]);
    text.line("input enable", hex(fragment.input_enable));
    let formats = (0..)
        .zip(fragment.colors)
        .filter(|&(_, format)| format != ColorFormat::None)
        .map(|(attachment, format)| format!("{attachment} {format:?}"));
    text.list("colour formats", formats);
    if fragment.depth_format != ColorFormat::None {
        text.line("depth format", format!("{:?}", fragment.depth_format));
    }
    text.fragment(&fragment.state);
}
