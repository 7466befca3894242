//! The layout in words.

use std::fmt;

use ir_core::{BuiltIn, Location, Stage};
use ir_passes::io::{Direction, Interface};

use super::raster::{LAYER, POINT_SIZE, POSITION, RATE, VIEWPORT};
use super::slots::is_per_patch;
use super::{IoRow, Layout, Raster, SlotMap, StageLayout};
use crate::hardware::target;
use crate::{ColorFormat, NextStage};

impl Layout {
    /// Fills in the address column of the I/O table.
    pub(super) fn describe_addresses(&mut self, declared: &[Interface]) {
        let mut io = std::mem::take(&mut self.io);
        for row in io.rows_mut() {
            let position = self.stages.iter().position(|it| it.stage == row.stage).unwrap_or(0);
            let clips = crate::compile::clip_count(declared, position, row.direction);
            let address = self.address(&self.stages[position], row, clips);
            row.address = address.unwrap_or_else(|| "none".into());
        }
        self.io = io;
    }

    fn address(&self, stage: &StageLayout, row: &IoRow, clips: u32) -> Option<String> {
        let packed = |slot: u16, skipped| {
            let at = 4 * u32::from(slot) + u32::from(row.component) + skipped;
            (Location::ClipCull((at / 4) as u16), (at % 4) as u8)
        };
        let (slot, component) = match row.slot {
            Location::Clip(slot) => packed(slot, 0),
            Location::Cull(slot) => packed(slot, clips),
            slot => (slot, row.component),
        };
        let lds = |map: &SlotMap| Some(format!("LDS +{}", map.offset(slot, component)?));
        let tessellation = self.tessellation.as_ref();
        let ring = || {
            let (name, map) = match is_per_patch(slot) {
                true => ("patch", &tessellation?.ring_patch),
                false => ("vertex", &tessellation?.ring_vertex),
            };
            Some(format!("ring {name} {}.{}", map.rank(slot)?, letter(component.into())))
        };
        match (row.stage, row.direction, stage.feeds) {
            (Stage::Vertex, Direction::Input, _) => {
                let it = self.vertex_input.attributes.get(&slot.number()?)?;
                Some(format!("binding {} +{} {}", it.binding, it.offset, it.format))
            }
            (Stage::TessControl, Direction::Input, _)
            | (_, Direction::Output, Some(NextStage::TessControl)) => lds(&tessellation?.inputs),
            (Stage::TessControl, ..) => ring()
                .or_else(|| lds(&tessellation?.kept_vertex).or(lds(&tessellation?.kept_patch))),
            (Stage::TessEval, Direction::Input, _) => ring(),
            (Stage::Geometry, Direction::Input, _) | (.., Some(NextStage::Geometry)) => {
                lds(&self.geometry.as_ref()?.inputs)
            }
            (Stage::Fragment, Direction::Input, _) if slot == LAYER => Some("ancillary".into()),
            (Stage::Fragment, Direction::Input, _) => {
                let number = self.fragment.as_ref()?.input(slot)?;
                Some(format!("input {number}.{}", letter(component.into())))
            }
            (Stage::Fragment, ..) => {
                let fragment = self.fragment.as_ref()?;
                let Location::Color(attachment) = slot else {
                    return fragment.depth_place(slot).map(|it| export(it.0, it.1));
                };
                let attachment = usize::from(attachment) + usize::from(row.dual_source);
                Some(format!("export {}", fragment.color_target(attachment)?))
            }
            _ => self.raster.as_ref()?.address(slot, component.into()),
        }
    }
}

impl Raster {
    fn address(&self, slot: Location, component: u32) -> Option<String> {
        Some(match (slot, self.parameter(slot)) {
            (POSITION, _) => export(target::POSITION, component),
            (POINT_SIZE, _) => export(self.misc_target()?, 0),
            (RATE | LAYER | VIEWPORT, _) if self.stage == Stage::Mesh => {
                export(target::PRIMITIVE, 1)
            }
            (RATE, _) => export(self.misc_target()?, 1),
            (LAYER | VIEWPORT, _) => export(self.misc_target()?, 2),
            (Location::ClipCull(n), _) => export(self.distance_targets().nth(n.into())?, component),
            (Location::Generic(_) | Location::BuiltIn(BuiltIn::PRIMITIVE_ID), entry) => match entry
            {
                Self::NO_PARAMETER => return None,
                Self::FIRST_CONSTANT.. => format!("constant {}", entry - Self::FIRST_CONSTANT),
                _ => export(target::PARAMETER + u32::from(entry), component),
            },
            _ => export(target::PRIMITIVE, 0),
        })
    }
}

fn letter(component: u32) -> char {
    ['x', 'y', 'z', 'w'][component as usize % 4]
}

fn export(target: u32, component: u32) -> String {
    format!("export {target}.{}", letter(component))
}

/// Writes an indented line, unless there are no items.
fn list(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    items: impl Iterator<Item = String>,
) -> fmt::Result {
    let items: Vec<_> = items.collect();
    if items.is_empty() { Ok(()) } else { writeln!(f, "  {name}: {}", items.join(", ")) }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.io, self.buffers)?;
        for stage in &self.stages {
            let StageLayout { lds_bytes, scratch_bytes, .. } = stage;
            write!(f, "\n{}: wave{}, ", stage.stage, self.subgroup_size)?;
            writeln!(f, "{lds_bytes} bytes of LDS, {scratch_bytes} of scratch")?;
            list(f, "arguments", stage.arguments.iter().map(ToString::to_string))?;
            let exports = stage.exports.iter().map(|it| match it.flags.is_empty() {
                true => format!("{}/{:#x}", it.target, it.channels),
                false => format!("{}/{:#x} {}", it.target, it.channels, it.flags),
            });
            list(f, "exports", exports)?;
            self.write_particulars(f, stage.stage)?;
        }
        Ok(())
    }
}

impl Layout {
    fn write_particulars(&self, f: &mut fmt::Formatter<'_>, stage: Stage) -> fmt::Result {
        if let Some(raster) = self.raster.as_ref().filter(|it| it.stage == stage) {
            let entries = raster.parameters.iter().map(|(slot, entry)| format!("{slot} {entry}"));
            list(f, "parameters", entries)?;
        }
        match stage {
            Stage::Vertex => {
                let buffers = self.vertex_input.buffers.iter();
                list(
                    f,
                    "strides",
                    buffers.map(|it| format!("binding {} {}", it.binding, it.stride)),
                )
            }
            Stage::TessControl if let Some(it) = &self.tessellation => writeln!(
                f,
                "  {} patches of {} to {} vertices, input stride {}, patch data at {}",
                it.patches,
                it.input_vertices,
                it.output_vertices,
                it.input_stride,
                it.patch_data_offset
            ),
            Stage::Geometry if let Some(it) = &self.geometry => writeln!(
                f,
                "  {} primitives, input stride {}, outputs at {} with stride {}",
                it.primitives,
                it.input_stride,
                it.outputs_offset,
                it.output_stride()
            ),
            Stage::Mesh if let Some(it) = &self.mesh => writeln!(
                f,
                "  {} threads, vertices at {}, primitives at {}",
                it.threads, it.vertices.offset, it.primitives.offset
            ),
            Stage::Fragment if let Some(it) = &self.fragment => {
                list(f, "input words", it.inputs.iter().map(|input| format!("{:#x}", input.word)))?;
                let formats = it.colors.iter().enumerate().filter(|it| *it.1 != ColorFormat::None);
                list(f, "colour formats", formats.map(|(at, format)| format!("{at} {format:?}")))?;
                writeln!(
                    f,
                    "  input enable {:#x}, depth format {:?}",
                    it.input_enable, it.depth_format
                )
            }
            _ => Ok(()),
        }
    }
}
