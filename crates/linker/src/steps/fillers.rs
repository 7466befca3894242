//! Puts flat varyings into the spare components of interpolated slots.
//!
//! ```text
//! before                              after
//! uv        generic0.xy               generic0.xy
//! instance  generic1.x, flat          generic0.z, flat
//! ```
//!
//! Some hardware finds the provoking vertex only for a slot that is wholly flat. From any other, a flat
//! load gets the value of a vertex of the hardware's choice. That is as good if they all have the same.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Location, Stage};

use super::bins::{Bundle, least_slots};
use crate::interface::{Cell, Class, Rate};
use crate::pair::Fan;

/// Moves the flat bundles that every vertex agrees on to an interpolated class, if that saves a slot.
/// `flattened` has the cells that were interpolated, and are to become flat.
pub(super) fn fill_interpolated_slots(
    fan: &Fan<'_>,
    flattened: &BTreeSet<Cell>,
    classes: &mut BTreeMap<Class, Vec<Bundle>>,
) {
    let rules = fan.options.packing;
    // A mesh shader stores each vertex's outputs whenever it likes.
    let is_mesh = fan.producer.stage() == Some(Stage::Mesh);
    if !rules.mix_convergent_flat || !rules.mix_types || !fan.is_rasterised() || is_mesh {
        return;
    }
    let interpolated = Rate::Interpolated(Interpolation::Perspective, Sampling::Pixel);
    let mut mixed = BTreeMap::<Class, Vec<Bundle>>::new();
    for (&class, bundles) in classes.iter() {
        for bundle in bundles {
            let first = &fan.interface.varyings[&bundle.cells[0]];
            let is_flat = first.rate == Rate::Flat || flattened.contains(&bundle.cells[0]);
            let can_fill = is_flat
                && first.scalar.bits() <= 32
                && bundle
                    .cells
                    .iter()
                    .all(|cell| is_at_every_vertex(fan, cell));
            let class = if can_fill {
                Class::new(interpolated, first.scalar, first.precision(), rules)
            } else {
                class
            };
            mixed.entry(class).or_default().push(bundle.clone());
        }
    }
    let slots =
        |classes: &BTreeMap<_, Vec<Bundle>>| classes.values().map(least_slots).sum::<usize>();
    if slots(&mixed) < slots(classes) {
        for bundles in mixed.values_mut() {
            bundles.sort_by_key(|bundle| bundle.cells[0]);
        }
        *classes = mixed;
    }
}

/// Whether each vertex that has a position also has the one same value in `cell`. A shader may write a
/// flat varying for the provoking vertex alone.
fn is_at_every_vertex(fan: &Fan<'_>, cell: &Cell) -> bool {
    let interface = fan.interface;
    let varying = &interface.varyings[cell];
    let value = interface.only_value(fan.producer, varying);
    if !value.is_some_and(|term| interface.is_convergent(fan.producer, term)) {
        return false;
    }
    let stores = varying.stores.iter();
    let stored_in: HashSet<_> = stores
        .map(|store| interface.outputs[store.access].segment)
        .collect();
    let mut positions = interface
        .outputs
        .iter()
        .filter(|access| access.is_store())
        .filter(|access| access.op.io.location == Location::BuiltIn(BuiltIn::POSITION))
        .peekable();
    positions.peek().is_some() && positions.all(|position| stored_in.contains(&position.segment))
}
