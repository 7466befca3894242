//! Where each input and output is.

use ir_backend::slot::{DEPTH, INDICES, LAYER, SAMPLE_MASK, STENCIL, VIEWPORT};
use ir_backend::{Component, HardwareAddress};
use ir_core::Location;
use ir_passes::io::Direction;

use super::plan::Survey;
use super::{Layout, VertexElement};

const TARGETS: &str = "render targets";

impl Layout {
    pub(crate) fn locate(&self, surveys: &[Survey], it: Component) -> Option<HardwareAddress> {
        let Component {
            stage,
            direction,
            slot,
            component,
            ..
        } = it;
        let (own, is_input) = (self.stage(stage)?, direction == Direction::Input);
        let map = if is_input { &own.inputs } else { &own.outputs };
        let entry = if map.patch_slots() > 0 {
            "patch entry"
        } else {
            "VUE"
        };
        Some(match (slot, &own.fragment) {
            (Location::Attribute(number), _) => {
                let at = own
                    .elements
                    .iter()
                    .position(|&it| it == VertexElement::Attribute(number))?;
                HardwareAddress::slot("vertex elements", "element ", at as u32, component)
            }
            (Location::Color(_), _) if it.dual_source => {
                HardwareAddress::named(TARGETS, "second source", 1, component)
            }
            (Location::Color(target), _) => {
                HardwareAddress::slot(TARGETS, "target ", target.into(), component)
            }
            _ if INDICES.contains(&slot) => {
                HardwareAddress::named("indices", "dword 1", 0, component)
            }
            _ if surveys
                .iter()
                .any(|it| it.is_per_primitive(stage, direction, slot)) =>
            {
                let dword = own.primitives.dword(slot, component)?;
                HardwareAddress::slot("primitive record", "primitive slot ", 0, dword)
            }
            (_, Some(_)) if !is_input => {
                let at = [SAMPLE_MASK, DEPTH, STENCIL]
                    .iter()
                    .position(|&it| it == slot)?;
                HardwareAddress::named(TARGETS, "every target", 8, at as u32)
            }
            (LAYER | VIEWPORT, Some(_)) => {
                HardwareAddress::named("thread payload", "payload", 0, (slot == VIEWPORT).into())
            }
            (_, Some(fragment)) => {
                let number = fragment.urb_setup.attributes.get(&slot)?;
                HardwareAddress::slot("attributes", "attribute ", *number, component)
            }
            (Location::Generic(number), _) if !map.is_fixed() && map.patch_slots() > 0 => {
                HardwareAddress::slot(
                    "each vertex of the patch entry",
                    "vertex slot ",
                    number.into(),
                    component,
                )
            }
            _ => HardwareAddress::slot(entry, "slot ", 0, map.dword(slot, component)?),
        })
    }
}
