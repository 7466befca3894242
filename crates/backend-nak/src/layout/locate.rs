//! Where each input and output is, for the I/O table.

use ir_backend::{Component, Distances, HardwareAddress, slot};
use ir_core::{IoFlags, IoSemantics, Stage};
use ir_passes::io::Direction;

use crate::hardware::address::Addresses;
use crate::hardware::isbe;

pub(crate) fn locate(sm: u32, wanted: Component) -> Option<HardwareAddress> {
    if slot::INDICES.contains(&wanted.slot) {
        let name = format!("map {:#x}", isbe::INDICES);
        return Some(HardwareAddress::named(
            "index bytes",
            name,
            0,
            wanted.component,
        ));
    }
    // A mesh's viewport ends up in the viewport mask, as its cull flag does.
    let location = match (wanted.stage, wanted.slot) {
        (Stage::Mesh, slot::VIEWPORT) => slot::CULL_PRIMITIVE,
        (_, location) => location,
    };
    let mut io = IoSemantics::new(location, wanted.component as u8);
    io.flags = IoFlags::DUAL_SOURCE.when(wanted.dual_source);
    // The distances of a `Component` are packed already, so their counts do not matter.
    let address = Addresses::new(sm, Distances::default()).of(io).ok()?;

    let space = if wanted.stage == Stage::Fragment && wanted.direction == Direction::Output {
        "output space"
    } else if location.is_per_patch() {
        "patch space"
    } else {
        "attribute space"
    };
    Some(HardwareAddress::address(space, address))
}
