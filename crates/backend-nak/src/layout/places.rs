//! Where each input and output is.

use ir_backend::slot::{CULL_PRIMITIVE, INDICES, VIEWPORT};
use ir_backend::{Component, HardwareAddress};
use ir_core::{IoFlags, IoSemantics, Stage};
use ir_passes::io::Direction;

use crate::hardware::address::Addresses;
use crate::hardware::isbe;

pub(crate) fn locate(sm: u32, it: Component) -> Option<HardwareAddress> {
    if INDICES.contains(&it.slot) {
        return Some(HardwareAddress::named(
            "index bytes",
            format!("map {:#x}", isbe::INDICES),
            0,
            it.component,
        ));
    }
    let slot = if (it.stage, it.slot) == (Stage::Mesh, VIEWPORT) {
        CULL_PRIMITIVE
    } else {
        it.slot
    };
    let mut io = IoSemantics::new(slot, it.component as u8);
    io.flags = IoFlags::DUAL_SOURCE.when(it.dual_source);
    let address = Addresses { sm, clip_count: 0 }.of(io).ok()?;
    let space = match (it.stage, it.direction) {
        (Stage::Fragment, Direction::Output) => "output space",
        _ if slot.is_per_patch() => "patch space",
        _ => "attribute space",
    };
    Some(HardwareAddress::address(space, address))
}
