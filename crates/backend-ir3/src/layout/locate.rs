//! Where each input and output is, for the I/O table.

use ir_backend::{Component, HardwareAddress, slot};
use ir_core::{BuiltIn, Location};
use ir_passes::io::Direction;

use super::{FragmentLayout, Layout, Preload, StageLayout, TessFactors, map_index};
use crate::hardware::{DWORD_BYTES, VEC4_DWORDS};

/// The register `number`, shown as in `r1.y`.
pub(super) fn register(number: u32) -> HardwareAddress {
    HardwareAddress::slot("registers", "r", number / VEC4_DWORDS, number % VEC4_DWORDS)
}

/// The half register `number`, shown as in `hr1.y`.
pub(super) fn half_register(number: u32) -> HardwareAddress {
    HardwareAddress::slot(
        "half registers",
        "hr",
        number / VEC4_DWORDS,
        number % VEC4_DWORDS,
    )
}

fn in_varying_store(location: u32) -> HardwareAddress {
    HardwareAddress::dword("varying store", "vpc ", location)
}

fn in_patch(dword: u32) -> HardwareAddress {
    HardwareAddress::dword("buffer of varyings", "patch dword ", dword)
}

impl Layout {
    /// Where the code has a component, and then where the hardware copies it to.
    pub(crate) fn locate(
        &self,
        wanted: Component,
    ) -> impl Iterator<Item = HardwareAddress> + use<> {
        let in_code = self.locate_in_code(wanted);
        in_code.into_iter().chain(self.locate_copy(wanted))
    }

    /// An output register is copied to the varying store, if anything reads it.
    fn locate_copy(&self, wanted: Component) -> Option<HardwareAddress> {
        if wanted.direction != Direction::Output {
            return None;
        }
        let output = self.stage(wanted.stage)?.output(wanted.slot)?;
        let location = self
            .vpc
            .as_ref()?
            .location_of(output.register + wanted.component)?;
        Some(in_varying_store(location))
    }

    fn locate_in_code(&self, wanted: Component) -> Option<HardwareAddress> {
        let own = self.stage(wanted.stage)?;
        if let Some(fragment) = &own.fragment {
            return locate_in_fragment(fragment, wanted);
        }
        let component = wanted.component;
        match wanted.slot {
            Location::Attribute(location) => {
                let first = own.input_register(Preload::Attribute(location))?;
                Some(register(first + component))
            }
            Location::Patch(location) => {
                Some(in_patch(VEC4_DWORDS * u32::from(location) + component))
            }
            Location::BuiltIn(which @ (BuiltIn::TESS_LEVEL_OUTER | BuiltIn::TESS_LEVEL_INNER)) => {
                let dword = TessFactors::of(own.domain?).offset(which, component)?;
                Some(HardwareAddress::dword(
                    "buffer of levels",
                    "factor dword ",
                    dword,
                ))
            }
            _ if wanted.direction == Direction::Output => locate_as_written(own, wanted),
            _ => match self.producer(wanted.stage) {
                Some(producer) => locate_as_written(producer, wanted),
                // The producer will decide, so all that is known is its entry of the map.
                None => {
                    let index = map_index(wanted.slot).ok()?;
                    let name = format!("map[{index}]");
                    Some(HardwareAddress::named(
                        "primitive map",
                        name,
                        index,
                        component,
                    ))
                }
            },
        }
    }
}

/// Where `writer` leaves a component of its first vertex.
fn locate_as_written(writer: &StageLayout, wanted: Component) -> Option<HardwareAddress> {
    Some(if let Some(local) = &writer.local {
        let byte = local.map.offset(wanted.slot)? + DWORD_BYTES * wanted.component;
        HardwareAddress::byte("local memory", "local byte ", byte)
    } else if let Some(patch) = &writer.patch {
        in_patch(patch.map.offset(wanted.slot)? + wanted.component)
    } else {
        register(writer.output(wanted.slot)?.register + wanted.component)
    })
}

fn locate_in_fragment(fragment: &FragmentLayout, wanted: Component) -> Option<HardwareAddress> {
    if wanted.direction == Direction::Input {
        let input = fragment
            .varyings
            .iter()
            .find(|input| input.slot == wanted.slot)?;
        return Some(in_varying_store(input.location + wanted.component));
    }
    let outputs = &fragment.outputs;
    let number = match wanted.slot {
        Location::Color(color) => {
            let target = usize::from(color) + usize::from(wanted.dual_source);
            let color = outputs.colors.get(target)?;
            if color.half {
                return Some(half_register(color.register + wanted.component));
            }
            color.register + wanted.component
        }
        slot::DEPTH => outputs.depth,
        slot::SAMPLE_MASK => outputs.sample_mask,
        slot::STENCIL => outputs.stencil,
        _ => return None,
    };
    Some(register(number))
}
