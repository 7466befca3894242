//! Gives the varyings that are left the fewest and lowest slots.
//!
//! ```text
//! before                     after
//! normal  generic1.xyz       generic0.xyz
//! uv      generic4.xy        generic1.xy
//! fog     generic6.x         generic0.w
//! ```
//!
//! Scalars that are loaded or stored together form a [`Bundle`]. Bundles are sorted by [`Class`], each
//! class is packed into slots of its own, and every access is then rewritten to its new cells.
//!
//! This is sound because both stages are rewritten by one map, which gives each scalar a cell of its own,
//! and because a slot gets only varyings that the target lets share one. Whatever something else may
//! know by its location, such as transform feedback or a dynamic index, lies in a pinned slot and stays.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::{Location, Op, Scalar, Shader};
use ir_passes::opt::Splitting;

use super::bins::{Bin, Bundle, least_slots, pack};
use super::coordinates::join_coordinates;
use super::fillers::fill_interpolated_slots;
use super::flatten::choose_flat;
use crate::Fate;
use crate::analysis::demand::LaneSet;
use crate::interface::relocate::{Placement, relocate};
use crate::interface::{Cell, Class, Interface};
use crate::pair::{Changed, Fan};

/// Narrows every access to its live components, and moves them to their final places.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn compact(fan: &mut Fan<'_>) -> Changed {
    let layout = if fan.options.keep_locations {
        BTreeMap::new()
    } else {
        plan(fan)
    };
    let place = |cell| layout.get(&cell).copied().unwrap_or(Placement::at(cell));
    for (&cell, varying) in &fan.interface.varyings {
        // An element of an indexed array is stored even if nothing reads it.
        if !varying.is_needed() && !varying.opaque {
            continue;
        }
        let fate = match fan.interface.pins.get(&cell.location()) {
            Some(&pin) => Fate::Pinned(pin),
            None if place(cell).flattened => Fate::Flattened,
            None => Fate::Kept,
        };
        fan.ledger.note_place(cell, place(cell).cell, fate);
    }
    let mut changed = Changed::NONE;
    for access in fan
        .interface
        .outputs
        .iter()
        .filter(|access| access.is_varying())
    {
        changed |= Changed::PRODUCER.when(relocate(fan.producer, access, place));
    }
    for access in fan
        .interface
        .inputs
        .iter()
        .filter(|access| access.is_varying())
    {
        let consumer = &mut fan.consumers[access.consumer];
        changed |= Changed::CONSUMER.when(relocate(consumer, access, place));
    }
    changed
}

/// The new place of each varying that may move.
fn plan(fan: &Fan<'_>) -> BTreeMap<Cell, Placement> {
    let interface = fan.interface;
    let rules = fan.options.packing;
    let mut bundles = bundles(interface, fan.producer);
    // An arrayed varying is accessed once for each vertex, and so would be each part of it.
    let splitting = if fan.is_rasterised() {
        join_coordinates(fan, &mut bundles);
        fan.options.splitting
    } else {
        Splitting::Never
    };
    let flat = choose_flat(fan, &bundles);

    let mut classes = BTreeMap::<Class, Vec<Bundle>>::new();
    for bundle in bundles {
        let first = bundle.cells[0];
        let varying = &interface.varyings[&first];
        let class = if flat.contains(&first) {
            Class::flattened(varying, rules)
        } else {
            Class::of(varying, rules)
        };
        classes.entry(class).or_default().push(bundle);
    }
    fill_interpolated_slots(fan, &flat, &mut classes);
    let least = classes.values().map(least_slots).sum();
    let pack_all = |splitting| -> Vec<Bin> {
        let classes = classes.values();
        classes
            .flat_map(|bundles| pack_class(fan, bundles, splitting, least))
            .collect()
    };
    let mut bins = pack_all(splitting);
    // Code that has moved may pass vectors that fit the source's slots only in parts.
    if splitting != Splitting::ToSaveSlots && bins.len() + interface.pins.len() > fan.declared_slots
    {
        bins = pack_all(Splitting::ToSaveSlots);
    }
    // Slots keep about the order that the source gave them.
    bins.sort_by_key(|bin| {
        let first = bin[0].cells[0];
        (first.location().number(), first)
    });

    let mut slots = FreeSlots::new(interface, rules.separate_patch_locations);
    let mut layout = BTreeMap::new();
    for bin in bins {
        let location = slots.take(bin[0].cells[0].location());
        let cast = (!rules.mix_types).then(|| common_type(interface, &bin));
        let mut component = 0;
        for bundle in &bin {
            for &cell in &bundle.cells {
                let placement = Placement {
                    cell: Cell::new(location, component),
                    cast,
                    flattened: flat.contains(&cell),
                };
                layout.insert(cell, placement);
                component += bundle.width as u8;
            }
        }
    }
    layout
}

/// Packs the bundles of one class. All classes together need at `least` this many slots.
fn pack_class(fan: &Fan<'_>, bundles: &[Bundle], splitting: Splitting, least: usize) -> Vec<Bin> {
    let together = pack(bundles, splitting, least);
    let mut by_type = BTreeMap::<Scalar, Vec<Bundle>>::new();
    for bundle in bundles {
        let scalar = scalar_of(fan.interface, bundle);
        by_type.entry(scalar).or_default().push(bundle.clone());
    }
    if fan.options.packing.mix_types || by_type.len() == 1 {
        return together;
    }
    // Mixing types takes bitcasts, so it has to save a slot.
    let apart: Vec<_> = by_type
        .values()
        .flat_map(|bundles| pack(bundles, splitting, least))
        .collect();
    if together.len() < apart.len() {
        together
    } else {
        apart
    }
}

fn scalar_of(interface: &Interface, bundle: &Bundle) -> Scalar {
    interface.varyings[&bundle.cells[0]].scalar
}

/// The one type that all of a slot is passed as.
fn common_type(interface: &Interface, bin: &Bin) -> Scalar {
    let first = scalar_of(interface, &bin[0]);
    if bin
        .iter()
        .all(|bundle| scalar_of(interface, bundle) == first)
    {
        first
    } else {
        // As an integer, a float's bits pass unchanged; the reverse might be flushed to zero.
        Scalar::U32
    }
}

/// A bundle that is being found, as one of its cells sees it.
struct Group {
    /// The components of the slot that belong to it.
    components: LaneSet,
    split_cost: u32,
}

/// The movable varyings, grouped by the accesses that they share, in order of location.
fn bundles(interface: &Interface, producer: &Shader) -> Vec<Bundle> {
    let alone = |cell: Cell| Group {
        components: LaneSet::only(cell.component().into()),
        split_cost: 0,
    };
    let mut groups: BTreeMap<_, _> = interface
        .movable()
        .map(|(cell, _)| (cell, alone(cell)))
        .collect();

    // Each access merges the groups that it touches.
    for access in interface.outputs.iter().chain(&interface.inputs) {
        let mut merged = LaneSet::NONE;
        for lane in access.live.iter() {
            if let Some(group) = groups.get(&access.cell(lane)) {
                merged |= group.components;
            }
        }
        // A split takes one more access, and an instruction to part or join the vector. One that is put
        // together only to be stored comes apart for nothing.
        let is_built = |value| matches!(producer.op(value), Op::Construct | Op::Shuffle(_));
        let cost = if access.op.value.is_some_and(is_built) {
            1
        } else {
            2
        };
        for component in merged.iter() {
            let cell = Cell::new(access.op.io.location, component as u8);
            let group = groups
                .get_mut(&cell)
                .expect("a group has only movable cells");
            group.components = merged;
            group.split_cost += cost;
        }
    }

    let mut bundles = Vec::new();
    for (cell, group) in &groups {
        let is_first_of_group = group.components.iter().next() == Some(cell.component().into());
        if is_first_of_group {
            let in_slot = |component: u32| Cell::new(cell.location(), component as u8);
            bundles.push(Bundle {
                cells: group.components.iter().map(in_slot).collect(),
                width: interface.varyings[cell].width().into(),
                split_cost: group.split_cost,
                is_coordinate: false,
            });
        }
    }
    bundles
}

/// Hands out the lowest locations that no pinned slot has.
struct FreeSlots {
    generic: Numbering,
    /// Only if patch varyings are numbered apart from the others.
    patch: Option<Numbering>,
}

#[derive(Default)]
struct Numbering {
    pinned: BTreeSet<u16>,
    next: u16,
}

impl FreeSlots {
    fn new(interface: &Interface, separate_patch_locations: bool) -> Self {
        let shares_number = |cell: &Cell| match cell.location() {
            Location::Patch(number) => {
                let generic = |component| Cell::new(Location::Generic(number), component);
                interface
                    .varyings
                    .range(generic(0)..=generic(3))
                    .next()
                    .is_some()
            }
            _ => false,
        };
        // If the source counts them apart, counting them together would raise the highest location.
        let is_separate = separate_patch_locations || interface.varyings.keys().any(shares_number);
        let mut slots = Self {
            generic: Numbering::default(),
            patch: is_separate.then(Numbering::default),
        };
        for &location in interface.pins.keys() {
            slots.numbering(location).pinned.extend(location.number());
        }
        slots
    }

    fn numbering(&mut self, location: Location) -> &mut Numbering {
        match (location, &mut self.patch) {
            (Location::Patch(_), Some(patch)) => patch,
            _ => &mut self.generic,
        }
    }

    /// A slot of the same kind as `like`.
    fn take(&mut self, like: Location) -> Location {
        let numbering = self.numbering(like);
        let free = (numbering.next..=u16::MAX).find(|number| !numbering.pinned.contains(number));
        let number = free.expect("packing needs no more slots than there were");
        numbering.next = number.saturating_add(1);
        match like {
            Location::Patch(_) => Location::Patch(number),
            _ => Location::Generic(number),
        }
    }
}
