//! Where each input and output is, for the layout's I/O table.

use ir_backend::slot::{LAYER, POINT_SIZE, POSITION, PRIMITIVE_ID, SHADING_RATE, VIEWPORT};
use ir_backend::{Component, HardwareAddress};
use ir_core::{Location, Stage};
use ir_passes::io::Direction;

use super::{FragmentLayout, Layout, RasterLayout, SlotMap, TessellationLayout, VertexInput};
use crate::hardware::{misc, target};
use crate::{NextStage, VertexAttribute};

const VERTEX_IN_LDS: &str = "each vertex in LDS";
const PATCH_IN_LDS: &str = "each patch in LDS";

fn export(target: u32, dword: u32) -> HardwareAddress {
    HardwareAddress::slot("exports", "export ", target, dword)
}

fn in_lds(space: &'static str, slots: &SlotMap, wanted: Component) -> Option<HardwareAddress> {
    let byte = slots.offset(wanted.slot, wanted.component as u8)?;
    Some(HardwareAddress::byte(space, "LDS +", byte))
}

impl Layout {
    pub(crate) fn locate(&self, wanted: Component) -> Option<HardwareAddress> {
        let tessellation = self.tessellation.as_ref();
        match (
            wanted.stage,
            wanted.direction,
            self.stage(wanted.stage)?.feeds,
        ) {
            (Stage::Vertex, Direction::Input, _) => self.vertex_input.locate(wanted),
            (Stage::TessControl, Direction::Input, _)
            | (_, Direction::Output, Some(NextStage::TessControl)) => {
                in_lds(VERTEX_IN_LDS, &tessellation?.inputs, wanted)
            }
            (Stage::TessControl, ..) => tessellation?.locate_control_output(wanted),
            (Stage::TessEval, Direction::Input, _) => tessellation?.locate_in_ring(wanted),
            (Stage::Geometry, Direction::Input, _) | (.., Some(NextStage::Geometry)) => {
                in_lds(VERTEX_IN_LDS, &self.geometry.as_ref()?.inputs, wanted)
            }
            (Stage::Fragment, ..) => self.fragment.as_ref()?.locate(wanted),
            _ => self.raster.as_ref()?.locate(wanted.slot, wanted.component),
        }
    }
}

impl VertexInput {
    fn locate(&self, wanted: Component) -> Option<HardwareAddress> {
        let attribute = self.attributes.get(&wanted.slot.number()?)?;
        let name = format!("binding {} +{}", attribute.binding, attribute.offset);
        // Rows are in order of binding, and then of offset.
        let is_earlier = |other: &&VertexAttribute| {
            (other.binding, other.offset) < (attribute.binding, attribute.offset)
        };
        let rank = self.attributes.values().filter(is_earlier).count() as u32;
        Some(HardwareAddress::named(
            "vertex buffers",
            name,
            rank,
            wanted.component,
        ))
    }
}

impl TessellationLayout {
    /// An output that is both in the ring and in LDS is shown in the ring.
    fn locate_control_output(&self, wanted: Component) -> Option<HardwareAddress> {
        self.locate_in_ring(wanted)
            .or_else(|| in_lds(VERTEX_IN_LDS, &self.kept_vertex, wanted))
            .or_else(|| in_lds(PATCH_IN_LDS, &self.kept_patch, wanted))
    }

    fn locate_in_ring(&self, wanted: Component) -> Option<HardwareAddress> {
        let Component {
            slot, component, ..
        } = wanted;
        Some(if slot.is_per_patch() {
            let rank = self.ring_patch.rank(slot)?;
            HardwareAddress::slot("each patch in the ring", "ring patch ", rank, component)
        } else {
            let rank = self.ring_vertex.rank(slot)?;
            HardwareAddress::slot("each vertex in the ring", "ring vertex ", rank, component)
        })
    }
}

impl FragmentLayout {
    fn locate(&self, wanted: Component) -> Option<HardwareAddress> {
        Some(match (wanted.direction, wanted.slot) {
            (Direction::Input, LAYER) => HardwareAddress::named("arguments", "ancillary", 0, 0),
            (Direction::Input, slot) => {
                HardwareAddress::slot("parameters", "input ", self.input(slot)?, wanted.component)
            }
            (_, Location::Color(attachment)) => {
                let attachment = usize::from(attachment) + usize::from(wanted.dual_source);
                let target = self.color_target(attachment)?;
                let format = self.colors[attachment];
                let channel = format.channel(wanted.component)?;
                let channels_per_dword = if format.is_compressed() { 2 } else { 1 };
                export(target, channel / channels_per_dword)
            }
            (_, slot) => export(target::DEPTH, self.depth_dword(slot)?),
        })
    }
}

impl RasterLayout {
    fn locate(&self, slot: Location, component: u32) -> Option<HardwareAddress> {
        Some(match slot {
            POSITION => export(target::POSITION, component),
            POINT_SIZE if !self.writes_point_size => return None,
            POINT_SIZE => export(self.misc_target()?, 0),
            SHADING_RATE | LAYER | VIEWPORT if self.stage == Stage::Mesh => {
                export(target::PRIMITIVE, 1)
            }
            SHADING_RATE => export(self.misc_target()?, misc::RATE_DWORD),
            LAYER | VIEWPORT => export(self.misc_target()?, misc::LAYER_DWORD),
            Location::ClipCull(number) => {
                export(self.distance_targets().nth(number.into())?, component)
            }
            Location::Generic(_) | PRIMITIVE_ID => match self.parameter(slot) {
                Self::NO_PARAMETER => return None,
                parameter => export(target::PARAMETER + u32::from(parameter), component),
            },
            // What is left is a mesh's indices and its cull flag.
            _ => export(target::PRIMITIVE, 0),
        })
    }
}
