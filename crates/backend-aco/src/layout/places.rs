//! Where each input and output is.

use ir_backend::slot::*;
use ir_backend::{Component, HardwareAddress};
use ir_core::{Location, Stage};
use ir_passes::io::Direction;

use super::{FragmentLayout, Layout, RasterLayout, SlotMap};
use crate::NextStage;
use crate::hardware::target;

fn export(target: u32, dword: u32) -> HardwareAddress {
    HardwareAddress::slot("exports", "export ", target, dword)
}

impl Layout {
    pub(crate) fn locate(&self, it: Component) -> Option<HardwareAddress> {
        let Component {
            stage,
            direction,
            slot,
            component,
            ..
        } = it;
        let in_lds = |space, map: &SlotMap| {
            Some(HardwareAddress::byte(
                space,
                "LDS +",
                map.offset(slot, component as u8)?,
            ))
        };
        let lds = |map| in_lds("each vertex in LDS", map);
        let tessellation = self.tessellation.as_ref();
        let ring = || {
            let (space, prefix, map) = match slot.is_per_patch() {
                true => (
                    "each patch in the ring",
                    "ring patch ",
                    &tessellation?.ring_patch,
                ),
                false => (
                    "each vertex in the ring",
                    "ring vertex ",
                    &tessellation?.ring_vertex,
                ),
            };
            Some(HardwareAddress::slot(
                space,
                prefix,
                map.rank(slot)?,
                component,
            ))
        };
        match (stage, direction, self.stage(stage)?.feeds) {
            (Stage::Vertex, Direction::Input, _) => {
                let it = self.vertex_input.attributes.get(&slot.number()?)?;
                let name = format!("binding {} +{}", it.binding, it.offset);
                Some(HardwareAddress::named(
                    "vertex buffers",
                    name,
                    it.binding << 11 | it.offset,
                    component,
                ))
            }
            (Stage::TessControl, Direction::Input, _)
            | (_, Direction::Output, Some(NextStage::TessControl)) => lds(&tessellation?.inputs),
            (Stage::TessControl, ..) => ring()
                .or_else(|| lds(&tessellation?.kept_vertex))
                .or_else(|| in_lds("each patch in LDS", &tessellation?.kept_patch)),
            (Stage::TessEval, Direction::Input, _) => ring(),
            (Stage::Geometry, Direction::Input, _) | (.., Some(NextStage::Geometry)) => {
                lds(&self.geometry.as_ref()?.inputs)
            }
            (Stage::Fragment, ..) => self.fragment.as_ref()?.locate(it),
            _ => self.raster.as_ref()?.locate(slot, component),
        }
    }
}

impl FragmentLayout {
    fn locate(&self, it: Component) -> Option<HardwareAddress> {
        match (it.direction, it.slot) {
            (Direction::Input, LAYER) => {
                Some(HardwareAddress::named("arguments", "ancillary", 0, 0))
            }
            (Direction::Input, slot) => Some(HardwareAddress::slot(
                "parameters",
                "input ",
                self.input(slot)?,
                it.component,
            )),
            (_, Location::Color(attachment)) => {
                let attachment = usize::from(attachment) + usize::from(it.dual_source);
                let (target, format) = (self.color_target(attachment)?, self.colors[attachment]);
                let channel = format
                    .components()
                    .iter()
                    .position(|&at| u32::from(at) == it.component)?;
                Some(export(
                    target,
                    channel as u32 >> u32::from(format.is_compressed()),
                ))
            }
            (_, slot) => self
                .depth_place(slot)
                .map(|(target, dword)| export(target, dword)),
        }
    }
}

impl RasterLayout {
    fn locate(&self, slot: Location, component: u32) -> Option<HardwareAddress> {
        Some(match (slot, self.parameter(slot)) {
            (POSITION, _) => export(target::POSITION, component),
            (POINT_SIZE, _) => export(self.misc_target()?, 0),
            (SHADING_RATE | LAYER | VIEWPORT, _) if self.stage == Stage::Mesh => {
                export(target::PRIMITIVE, 1)
            }
            (SHADING_RATE, _) => export(self.misc_target()?, 1),
            (LAYER | VIEWPORT, _) => export(self.misc_target()?, 2),
            (Location::ClipCull(n), _) => export(self.distance_targets().nth(n.into())?, component),
            (Location::Generic(_) | PRIMITIVE_ID, Self::NO_PARAMETER) => return None,
            (Location::Generic(_) | PRIMITIVE_ID, entry @ Self::FIRST_CONSTANT..) => {
                let number = entry - Self::FIRST_CONSTANT;
                HardwareAddress::named(
                    "constant parameters",
                    format!("constant {number}"),
                    number.into(),
                    component,
                )
            }
            (Location::Generic(_) | PRIMITIVE_ID, entry) => {
                export(target::PARAMETER + u32::from(entry), component)
            }
            _ => export(target::PRIMITIVE, 0),
        })
    }
}
