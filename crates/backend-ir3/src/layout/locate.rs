//! Where each input and output is.

use ir_backend::slot::{DEPTH, SAMPLE_MASK, TESS_INNER, TESS_OUTER};
use ir_backend::{Component, HardwareAddress};
use ir_core::Location;
use ir_passes::io::Direction;

use super::{Layout, Preload, StageLayout, TessFactors, map_index};

const PATCH: &str = "buffer of varyings";

pub(super) fn register(number: u32) -> HardwareAddress {
    HardwareAddress::slot("registers", "r", 0, number)
}

fn varying(location: u32) -> HardwareAddress {
    HardwareAddress::dword("varying store", "vpc ", location)
}

impl Layout {
    /// An output register's value is copied to the varying store too, if anything reads it.
    pub(crate) fn locate(&self, it: Component) -> impl Iterator<Item = HardwareAddress> + use<> {
        let copied = || {
            let output = self
                .stage(it.stage)
                .filter(|_| it.direction == Direction::Output)?
                .output(it.slot)?;
            self.vpc
                .as_ref()?
                .location_of(output.register + it.component)
                .map(varying)
        };
        self.first_place(it).into_iter().chain(copied())
    }

    fn first_place(&self, it: Component) -> Option<HardwareAddress> {
        let Component {
            stage,
            slot,
            component,
            ..
        } = it;
        let (own, is_input) = (self.stage(stage)?, it.direction == Direction::Input);
        let writer = if is_input {
            self.producer(stage)
        } else {
            Some(own)
        };
        Some(match (slot, &own.fragment) {
            (Location::Attribute(n), _) => {
                register(own.input_register(Preload::Attribute(n))? + component)
            }
            (_, Some(fragment)) if is_input => varying(
                fragment
                    .varyings
                    .iter()
                    .find(|it| it.slot == slot)?
                    .location
                    + component,
            ),
            (Location::Color(n), Some(fragment)) => {
                let target = usize::from(n) + usize::from(it.dual_source);
                register(fragment.outputs.colors.get(target)?.register + component)
            }
            (DEPTH, Some(fragment)) => register(fragment.outputs.depth),
            (SAMPLE_MASK, Some(fragment)) => register(fragment.outputs.sample_mask),
            (_, Some(fragment)) => register(fragment.outputs.stencil),
            (Location::Patch(n), _) => {
                HardwareAddress::dword(PATCH, "patch dword ", 4 * u32::from(n) + component)
            }
            (Location::BuiltIn(which), _) if matches!(slot, TESS_OUTER | TESS_INNER) => {
                let dword = TessFactors::of(own.domain?).offset(which, component)?;
                HardwareAddress::dword("buffer of levels", "factor dword ", dword)
            }
            _ => match writer {
                None => {
                    let index = map_index(slot).ok()?;
                    HardwareAddress::named(
                        "primitive map",
                        format!("map[{index}]"),
                        index,
                        component,
                    )
                }
                Some(StageLayout {
                    local: Some(it), ..
                }) => HardwareAddress::byte(
                    "local memory",
                    "local byte ",
                    it.map.offset(slot)? + 4 * component,
                ),
                Some(StageLayout {
                    patch: Some(it), ..
                }) => {
                    HardwareAddress::dword(PATCH, "patch dword ", it.map.offset(slot)? + component)
                }
                Some(writer) => register(writer.output(slot)?.register + component),
            },
        })
    }
}
