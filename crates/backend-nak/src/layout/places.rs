//! Where each input and output is.

use ir_core::{IoFlags, IoSemantics, Stage};
use ir_passes::io::Direction;
use linker::backend::author::{Component, Place};
use linker::backend::support::slot::{CULL, INDICES, VIEWPORT, is_per_patch};

use crate::hardware::address::Addresses;
use crate::hardware::isbe;

pub(crate) fn locate(sm: u32, it: Component) -> Option<Place> {
    if INDICES.contains(&it.slot) {
        return Some(Place::named(
            "index bytes",
            format!("map {:#x}", isbe::INDICES),
            0,
            it.component,
        ));
    }
    let slot = if (it.stage, it.slot) == (Stage::Mesh, VIEWPORT) {
        CULL
    } else {
        it.slot
    };
    let mut io = IoSemantics::new(slot, it.component as u8);
    io.flags = IoFlags::DUAL_SOURCE.when(it.dual_source);
    let address = Addresses { sm, clip_count: 0 }.of(io).ok()?;
    let space = match (it.stage, it.direction) {
        (Stage::Fragment, Direction::Output) => "output space",
        _ if is_per_patch(slot) => "patch space",
        _ => "attribute space",
    };
    Some(Place::address(space, address))
}
