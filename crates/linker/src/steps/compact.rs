//! Gives the varyings that are left the fewest and lowest slots.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::{Location, Op, Scalar, Shader};

use super::bins::{Bin, Bundle, least_slots, pack};
use super::flatten::choose_flat;
use crate::Fate;
use crate::analysis::demand::LaneSet;
use crate::interface::relocate::{Placement, relocate};
use crate::interface::{Cell, Class, Interface};
use crate::pair::{Changed, Pair};

/// Narrows every access to its live components, and moves them to their final places.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn compact(pair: &mut Pair<'_>) -> Changed {
    let layout = if pair.options.keep_locations {
        BTreeMap::new()
    } else {
        plan(pair)
    };
    let place = |cell| layout.get(&cell).copied().unwrap_or(Placement::at(cell));
    for (&cell, varying) in &pair.interface.varyings {
        let fate = match pair.interface.pins.get(&cell.location()) {
            _ if !varying.is_needed() && !varying.opaque => continue,
            Some(&pin) => Fate::Pinned(pin),
            None if place(cell).flattened => Fate::Flattened,
            None => Fate::Kept,
        };
        pair.ledger.note_place(cell, place(cell).cell, fate);
    }
    let mut changed = Changed::NONE;
    for (shader, accesses, side) in [
        (
            &mut *pair.producer,
            &pair.interface.outputs,
            Changed::PRODUCER,
        ),
        (
            &mut *pair.consumer,
            &pair.interface.inputs,
            Changed::CONSUMER,
        ),
    ] {
        for access in accesses.iter().filter(|access| access.is_generic()) {
            changed |= side.when(relocate(shader, access, place));
        }
    }
    changed
}

fn plan(pair: &Pair<'_>) -> BTreeMap<Cell, Placement> {
    let (interface, rules) = (&pair.interface, pair.options.packing);
    let bundles = bundles(interface, pair.producer);
    let flat = choose_flat(pair, &bundles);
    let scalar = |bundle: &Bundle| interface.varyings[&bundle.cells[0]].scalar;
    let mut classes = BTreeMap::<Class, Vec<Bundle>>::new();
    for bundle in bundles {
        let first = bundle.cells[0];
        let class_of = if flat.contains(&first) {
            Class::flattened
        } else {
            Class::of
        };
        classes
            .entry(class_of(&interface.varyings[&first], rules))
            .or_default()
            .push(bundle);
    }

    let mut bins = Vec::<Bin>::new();
    for bundles in classes.into_values() {
        let mut types = BTreeMap::<Scalar, Vec<Bundle>>::new();
        for bundle in &bundles {
            types
                .entry(scalar(bundle))
                .or_default()
                .push(bundle.clone());
        }
        // Mixing types takes bitcasts, so it has to save a slot.
        if rules.mix_types || types.values().map(least_slots).sum::<usize>() > least_slots(&bundles)
        {
            bins.extend(pack(bundles));
        } else {
            bins.extend(types.into_values().flat_map(pack));
        }
    }
    bins.sort_by_key(|bin| (bin[0].cells[0].location().number(), bin[0].cells[0]));

    let mut slots = FreeSlots::new(interface, rules.separate_patch_locations);
    let mut layout = BTreeMap::new();
    for bin in bins {
        let location = slots.take(bin[0].cells[0].location());
        let one_type = bin.iter().all(|bundle| scalar(bundle) == scalar(&bin[0]));
        // As an integer, a float's bits pass unchanged; the reverse might be flushed to zero.
        let common = if one_type {
            scalar(&bin[0])
        } else {
            Scalar::U32
        };
        let mut component = 0;
        for bundle in &bin {
            for &cell in &bundle.cells {
                let (cast, flattened) =
                    ((!rules.mix_types).then_some(common), flat.contains(&cell));
                layout.insert(
                    cell,
                    Placement {
                        cell: Cell::new(location, component),
                        cast,
                        flattened,
                    },
                );
                component += bundle.width as u8;
            }
        }
    }
    layout
}

/// The movable varyings, grouped by the accesses that they share, in order of location.
fn bundles(interface: &Interface, producer: &Shader) -> Vec<Bundle> {
    let mut groups: BTreeMap<Cell, (LaneSet, u32)> = interface
        .movable()
        .map(|(cell, _)| (cell, (LaneSet::only(cell.component().into()), 0)))
        .collect();
    for access in interface.outputs.iter().chain(&interface.inputs) {
        let cells = access.live.iter().map(|lane| access.cell(lane));
        let known = cells.clone().filter_map(|cell| groups.get(&cell));
        let together = known.fold(LaneSet::NONE, |together, group| together | group.0);
        // A vector that is put together only to be stored comes apart for nothing.
        let is_built = |value| matches!(producer.op(value), Op::Construct | Op::Shuffle(_));
        let cost = if access.op.value.is_some_and(is_built) {
            1
        } else {
            2
        };
        for component in together.iter() {
            let cell = Cell::new(access.op.io.location, component as u8);
            groups
                .entry(cell)
                .and_modify(|group| *group = (together, group.1 + cost));
        }
    }
    let leaders = groups
        .iter()
        .filter(|(cell, group)| group.0.iter().next() == Some(cell.component().into()));
    let bundle = |(&first, &(together, split_cost)): (&Cell, &(LaneSet, u32))| Bundle {
        cells: together
            .iter()
            .map(|at| Cell::new(first.location(), at as u8))
            .collect(),
        width: interface.varyings[&first].width().into(),
        split_cost,
    };
    leaders.map(bundle).collect()
}

/// Hands out the lowest locations that no pinned slot has.
struct FreeSlots {
    /// Whether patch varyings count on their own.
    separate: bool,
    taken: BTreeSet<(bool, u16)>,
    next: [u16; 2],
}

impl FreeSlots {
    fn new(interface: &Interface, separate: bool) -> Self {
        let is_twinned = |cell: &Cell| match cell.location() {
            Location::Patch(n) => {
                let at = |component| Cell::new(Location::Generic(n), component);
                interface.varyings.range(at(0)..=at(3)).next().is_some()
            }
            _ => false,
        };
        // If the source counts them apart, counting them together would raise the highest location.
        let separate = separate || interface.varyings.keys().any(is_twinned);
        let key = |&slot: &Location| Some((separate && is_patch(slot), slot.number()?));
        Self {
            separate,
            taken: interface.pins.keys().filter_map(key).collect(),
            next: [0; 2],
        }
    }

    /// A slot of the same kind as `like`.
    fn take(&mut self, like: Location) -> Location {
        let apart = self.separate && is_patch(like);
        let next = &mut self.next[usize::from(apart)];
        let free = (*next..=u16::MAX).find(|&number| !self.taken.contains(&(apart, number)));
        let number = free.expect("packing needs no more slots than there were");
        *next = number.saturating_add(1);
        if is_patch(like) {
            Location::Patch(number)
        } else {
            Location::Generic(number)
        }
    }
}

fn is_patch(location: Location) -> bool {
    matches!(location, Location::Patch(_))
}
