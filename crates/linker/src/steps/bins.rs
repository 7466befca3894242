//! Fitting vectors into slots.
//!
//! Vectors go in largest first, each into the fullest slot that has room for it. With
//! [`Splitting::Never`], one that fits nowhere gets a new slot. Otherwise the number of slots is fixed
//! first, at the least that holds every component, and such a vector is split: of sizes 3, 3 and 2, the
//! last goes into the two spare components. A texture coordinate goes in before the others, so that
//! another vector is the one to be split.

use std::cmp::Reverse;

use ir_passes::opt::Splitting;
use smallvec::SmallVec;

use crate::interface::{Cell, SLOT_COMPONENTS};

const SLOT: usize = SLOT_COMPONENTS as usize;
/// In an interface that fills this many slots even when it is split freely, a slot is worth two
/// more accesses. In a smaller one it is worth one.
const MANY_SLOTS: usize = 4;

/// Scalars of one slot that are loaded or stored together, and so should stay side by side.
#[derive(Clone, Debug)]
pub(super) struct Bundle {
    pub(super) cells: SmallVec<[Cell; 4]>,
    /// The components that each scalar takes.
    pub(super) width: usize,
    /// About how many instructions it would add to take them apart.
    pub(super) split_cost: u32,
    /// Whether an image is sampled at them. Adreno starts such a sample before the shader, but only
    /// if they are neighbours.
    pub(super) is_coordinate: bool,
}

impl Bundle {
    /// The components that it takes.
    pub(super) fn size(&self) -> usize {
        self.cells.len() * self.width
    }
}

/// The contents of one slot, in order.
pub(super) type Bin = SmallVec<[Bundle; 2]>;

/// The slots that bundles need when they are split freely.
pub(super) fn least_slots<'a>(bundles: impl IntoIterator<Item = &'a Bundle>) -> usize {
    bundles
        .into_iter()
        .map(Bundle::size)
        .sum::<usize>()
        .div_ceil(SLOT)
}

/// Packs bundles that may all share slots, and that are in order of location. The whole
/// interface needs at least `interface_slots`.
pub(super) fn pack(bundles: &[Bundle], splitting: Splitting, interface_slots: usize) -> Vec<Bin> {
    let mut sorted = bundles.to_vec();
    // Largest first needs no split if any order does. Among equals the last is the one to be split.
    sorted.sort_by_key(|bundle| Reverse((bundle.size(), bundle.split_cost)));
    let mut bins = fill(sorted.clone(), bundles.len());
    let least = least_slots(bundles);
    if splitting != Splitting::Never && bins.len() > least {
        sorted.sort_by_key(|bundle| !bundle.is_coordinate);
        let split = fill(sorted, least);
        if splitting == Splitting::ToSaveSlots || is_cheap_split(&bins, &split, interface_slots) {
            bins = split;
        }
    }
    // What is already packed as tightly keeps its order.
    let as_they_are = || bundles.chunk_by(|a, b| a.cells[0].location() == b.cells[0].location());
    // A joined coordinate has cells from other slots.
    if as_they_are().count() == bins.len() && as_they_are().all(|slot| least_slots(slot) == 1) {
        return as_they_are()
            .map(|slot| slot.iter().cloned().collect())
            .collect();
    }
    bins
}

/// Whether `split` saves a slot over `whole` for few added parts, and splits no coordinate.
fn is_cheap_split(whole: &[Bin], split: &[Bin], interface_slots: usize) -> bool {
    let parts = |bins: &[Bin]| bins.iter().flatten().count();
    let coordinates = |bins: &[Bin]| {
        bins.iter()
            .flatten()
            .filter(|part| part.is_coordinate)
            .count()
    };
    let parts_per_slot = if interface_slots >= MANY_SLOTS { 2 } else { 1 };
    parts(split) - parts(whole) <= parts_per_slot * (whole.len() - split.len())
        && coordinates(split) == coordinates(whole)
}

/// Puts each bundle in turn into the fullest of `count` slots that has room for it.
fn fill(bundles: Vec<Bundle>, count: usize) -> Vec<Bin> {
    let mut bins = vec![Bin::new(); count];
    // The bins that have each amount of room, the lowest on top.
    let mut with_room: [Vec<usize>; SLOT + 1] = Default::default();
    with_room[SLOT].extend((0..count).rev());
    for mut bundle in bundles {
        while !bundle.cells.is_empty() {
            // The tightest fit, or failing that the largest room, which takes a part.
            let mut rooms = (bundle.size()..=SLOT).chain((1..bundle.size()).rev());
            let (room, bin) = rooms
                .find_map(|room| Some((room, with_room[room].pop()?)))
                .expect("the bins have room for every scalar");
            let taken = bundle.cells.len().min(room / bundle.width);
            let part = Bundle {
                cells: bundle.cells.drain(..taken).collect(),
                ..bundle
            };
            with_room[room - part.size()].push(bin);
            bins[bin].push(part);
        }
    }
    bins.retain(|bin| !bin.is_empty());
    bins
}

#[cfg(test)]
mod tests {
    use ir_core::Location;

    use super::*;

    /// The sizes of the parts in each slot, for one vector of each size at a location of its own.
    fn packed(sizes: &[u8], splitting: Splitting) -> Vec<Vec<usize>> {
        let bundle = |(number, &size)| {
            let cell = |component| Cell::new(Location::Generic(number), component);
            Bundle {
                cells: (0..size).map(cell).collect(),
                width: 1,
                split_cost: 0,
                is_coordinate: false,
            }
        };
        let bundles: Vec<_> = (0..).zip(sizes).map(bundle).collect();
        let bins = pack(&bundles, splitting, least_slots(&bundles));
        bins.iter()
            .map(|bin| bin.iter().map(Bundle::size).collect())
            .collect()
    }

    #[test]
    fn a_vector_is_split_only_to_save_a_slot() {
        let packed = |sizes| packed(sizes, Splitting::ToSaveSlots);
        assert_eq!(packed(&[3, 3, 3]), [[3], [3], [3]]);
        assert_eq!(packed(&[1, 2, 3, 2]), [[3, 1], [2, 2]]);
        assert_eq!(packed(&[3, 2, 3]), [[3, 1], [3, 1]]);
    }

    #[test]
    fn whole_vectors_take_the_fewest_slots_that_they_can() {
        let packed = |sizes| packed(sizes, Splitting::Never);
        assert_eq!(packed(&[3, 2, 3]), [[3], [2], [3]]);
        assert_eq!(packed(&[1, 2, 3, 2]), [[3, 1], [2, 2]]);
    }
}
