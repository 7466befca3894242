//! Where each input and output is, for the layout's I/O table.

use ir_backend::slot::{DEPTH, INDICES, LAYER, SAMPLE_MASK, STENCIL, VIEWPORT};
use ir_backend::{Component, HardwareAddress};
use ir_core::Location;
use ir_passes::io::Direction;

use super::plan::StageIo;
use super::{FragmentLayout, SlotMap, StageLayout, VertexElement};

const TARGETS: &str = "render targets";
/// The row of what every write carries comes after those of the eight targets.
const EVERY_TARGET_RANK: u32 = 8;

impl StageLayout {
    /// Where a component of this stage is. `io` is what the stage read and wrote before lowering.
    pub(crate) fn locate(&self, io: &StageIo, wanted: Component) -> Option<HardwareAddress> {
        let Component {
            direction,
            slot,
            component,
            ..
        } = wanted;
        Some(match slot {
            Location::Attribute(number) => {
                let position = self
                    .elements
                    .iter()
                    .position(|&element| element == VertexElement::Attribute(number))?;
                HardwareAddress::slot("vertex elements", "element ", position as u32, component)
            }
            Location::Color(_) if wanted.dual_source => {
                HardwareAddress::named(TARGETS, "second source", 1, component)
            }
            Location::Color(target) => {
                HardwareAddress::slot(TARGETS, "target ", target.into(), component)
            }
            _ if INDICES.contains(&slot) => {
                HardwareAddress::named("indices", "dword 1", 0, component)
            }
            _ if io.is_per_primitive(direction, slot) => {
                let dword = self.primitives.dword(slot, component)?;
                HardwareAddress::slot("primitive record", "primitive slot ", 0, dword)
            }
            _ => match &self.fragment {
                Some(fragment) => fragment.locate(wanted)?,
                None if direction == Direction::Input => self.inputs.locate(slot, component)?,
                None => self.outputs.locate(slot, component)?,
            },
        })
    }
}

impl FragmentLayout {
    /// Where a component is that is neither a colour nor per primitive.
    fn locate(&self, wanted: Component) -> Option<HardwareAddress> {
        Some(match (wanted.direction, wanted.slot) {
            (Direction::Input, LAYER) => HardwareAddress::named("thread payload", "payload", 0, 0),
            (Direction::Input, VIEWPORT) => {
                HardwareAddress::named("thread payload", "payload", 0, 1)
            }
            (Direction::Input, slot) => {
                let number = self.urb_setup.attributes.get(&slot)?;
                HardwareAddress::slot("attributes", "attribute ", *number, wanted.component)
            }
            (_, slot) => {
                let column = [SAMPLE_MASK, DEPTH, STENCIL]
                    .iter()
                    .position(|&output| output == slot)?;
                HardwareAddress::named(TARGETS, "every target", EVERY_TARGET_RANK, column as u32)
            }
        })
    }
}

impl SlotMap {
    fn locate(&self, slot: Location, component: u32) -> Option<HardwareAddress> {
        let is_patch = self.patch_slots() > 0;
        // An unlinked evaluation shader does not know where the vertices start.
        if let Location::Generic(number) = slot
            && is_patch
            && !self.is_fixed()
        {
            let space = "each vertex of the patch entry";
            return Some(HardwareAddress::slot(
                space,
                "vertex slot ",
                number.into(),
                component,
            ));
        }
        let space = if is_patch { "patch entry" } else { "VUE" };
        let dword = self.dword(slot, component)?;
        Some(HardwareAddress::slot(space, "slot ", 0, dword))
    }
}
