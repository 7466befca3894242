//! Chooses the interpolated varyings to pass flat.
//!
//! A vertex shader that writes `out tint = material.color` gives every vertex the same value, so
//! interpolating it is wasted work. Passing it flat is sound because the weights of the vertices add up
//! to 1. Only an infinity or a -0 would come out otherwise, so it is not done where those must be kept.
//!
//! Flat and interpolated varyings may not share a slot, so one stays interpolated if that saves a slot.

use std::collections::BTreeSet;

use ir_core::IoFlags;

use super::bins::Bundle;
use crate::interface::{Cell, Class, SlotUsage};
use crate::pair::Fan;

/// The cells of the bundles that are the same at every vertex, less those that had better fill a
/// hole among the interpolated ones.
pub(super) fn choose_flat(fan: &Fan<'_>, bundles: &[Bundle]) -> BTreeSet<Cell> {
    if !fan.options.flattens || !fan.is_rasterised() || fan.keeps_special_floats() {
        return BTreeSet::new();
    }
    let interface = fan.interface;
    let rules = fan.options.packing;
    let can_flatten = |cell: &Cell| {
        let varying = &interface.varyings[cell];
        let value = interface.only_value(fan.producer, varying);
        varying.rate.is_interpolated()
            && !varying.flags.contains(IoFlags::INVARIANT)
            && value.is_some_and(|term| interface.is_convergent(fan.producer, term))
    };
    let mut chosen: Vec<_> = bundles
        .iter()
        .filter(|bundle| bundle.cells.iter().all(can_flatten))
        .collect();
    if chosen.is_empty() {
        return BTreeSet::new();
    }

    // Start with all of them flat, and take back each one that then saves a slot.
    let classes = |bundle: &Bundle| {
        let varying = &interface.varyings[&bundle.cells[0]];
        (Class::of(varying, rules), Class::flattened(varying, rules))
    };
    let mut usage = SlotUsage::of(interface, rules);
    let slots_before = usage.slots();
    for bundle in &chosen {
        let (interpolated, flat) = classes(bundle);
        usage.remove(interpolated, bundle.size() as u32);
        usage.add(flat, bundle.size() as u32);
    }
    chosen.retain(|bundle| {
        let (interpolated, flat) = classes(bundle);
        let mut taken_back = usage.clone();
        taken_back.remove(flat, bundle.size() as u32);
        taken_back.add(interpolated, bundle.size() as u32);
        let stays_flat = taken_back.slots() >= usage.slots();
        if !stays_flat {
            usage = taken_back;
        }
        stays_flat
    });
    if usage.slots() > slots_before {
        chosen.clear();
    }
    chosen
        .into_iter()
        .flat_map(|bundle| bundle.cells.iter().copied())
        .collect()
}
