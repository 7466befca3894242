//! Chooses the interpolated varyings to pass flat.

use std::collections::BTreeSet;

use ir_core::IoFlags;

use super::bins::Bundle;
use crate::interface::{Cell, Census, Class};
use crate::pair::Pair;

/// The cells of the bundles that are the same at every vertex, less those that had better fill a
/// hole among the interpolated ones.
pub(super) fn choose_flat(pair: &Pair<'_>, bundles: &[Bundle]) -> BTreeSet<Cell> {
    if !pair.to_fragment() || pair.keeps_special_floats() {
        return BTreeSet::new();
    }
    let (interface, rules) = (&pair.interface, pair.options.packing);
    let can_flatten = |cell: &Cell| {
        let varying = &interface.varyings[cell];
        let value = interface.only_value(pair.producer, varying);
        varying.rate.is_interpolated()
            && !varying.flags.contains(IoFlags::INVARIANT)
            && value.is_some_and(|term| interface.is_convergent(pair.producer, term))
    };
    let mut chosen: Vec<_> = bundles
        .iter()
        .filter(|it| it.cells.iter().all(can_flatten))
        .collect();
    if chosen.is_empty() {
        return BTreeSet::new();
    }
    let shift = |census: &mut Census, bundle: &Bundle, sign: i32| {
        let (varying, size) = (
            &interface.varyings[&bundle.cells[0]],
            bundle.size() as i32 * sign,
        );
        census.add(Class::of(varying, rules), -size);
        census.add(Class::flattened(varying, rules), size);
    };
    let mut census = Census::of(interface, rules);
    let with_none = census.slots();
    chosen
        .iter()
        .for_each(|bundle| shift(&mut census, bundle, 1));
    chosen.retain(|bundle| {
        let mut without = census.clone();
        shift(&mut without, bundle, -1);
        let stays_flat = without.slots() >= census.slots();
        if !stays_flat {
            census = without;
        }
        stays_flat
    });
    if census.slots() > with_none {
        chosen.clear();
    }
    chosen
        .into_iter()
        .flat_map(|bundle| bundle.cells.iter().copied())
        .collect()
}
