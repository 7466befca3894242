//! The order of the slots that go through LDS or a ring.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::serialize::by_name;
use ir_backend::slot::{POINT_SIZE, POSITION, TESS_INNER, TESS_OUTER};
use ir_core::Location;
use ir_passes::io::SlotUsage;
use serde::{Deserialize, Serialize};

use crate::hardware::{DWORD_BYTES, SLOT_BYTES};

/// How one side of a stage uses each of its slots.
pub(crate) type Usage = BTreeMap<Location, SlotUsage>;

/// Which 16 bytes of a vertex or a patch each location has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlotMap {
    /// Whether the places are those that unlinked stages agree on, which leave gaps.
    fixed: bool,
    #[serde(with = "by_name")]
    ranks: BTreeMap<Location, u32>,
}

impl SlotMap {
    /// Packs these locations without gaps.
    pub(crate) fn dense(locations: impl IntoIterator<Item = Location>) -> Self {
        let ordered: BTreeSet<_> = locations
            .into_iter()
            .map(|location| (fixed_rank(location), location))
            .collect();
        let in_order = ordered.into_iter().map(|(_, location)| location);
        Self {
            fixed: false,
            ranks: in_order.zip(0..).collect(),
        }
    }

    /// The map between two stages, for the locations that `belongs` accepts. It is packed if both
    /// stages are at hand and linked, and fixed otherwise.
    pub(crate) fn between(
        producer: Option<&Usage>,
        consumer: Option<&Usage>,
        separate: bool,
        belongs: impl Fn(Location) -> bool,
    ) -> Self {
        if !separate
            && let Some(written) = producer
            && let Some(read) = consumer
        {
            let reads = read.keys().copied().filter(|&location| belongs(location));
            return Self::for_reads(written, reads);
        }
        let mut ranks = BTreeMap::new();
        for &location in producer.or(consumer).into_iter().flat_map(Usage::keys) {
            if belongs(location)
                && let Some(rank) = fixed_rank(location)
            {
                ranks.insert(location, rank);
            }
        }
        Self { fixed: true, ranks }
    }

    /// Packs the locations that are read. A store with a dynamic index cannot skip those that are
    /// not, so if one of its slots is read, all that such stores reach get room.
    pub(crate) fn for_reads(written: &Usage, reads: impl Iterator<Item = Location>) -> Self {
        let mut slots: BTreeSet<_> = reads.collect();
        let indexed = || {
            written
                .iter()
                .filter(|(_, used)| used.is_indirect)
                .map(|(&slot, _)| slot)
        };
        if let Some(read) = indexed().find(|slot| slots.contains(slot)) {
            slots.extend(indexed().filter(|slot| slot.is_per_patch() == read.is_per_patch()));
        }
        Self::dense(slots)
    }

    /// The place of a location, counted in slots, unless it is not passed this way.
    pub fn rank(&self, location: Location) -> Option<u32> {
        if self.fixed {
            fixed_rank(location)
        } else {
            self.ranks.get(&location).copied()
        }
    }

    /// How many slots there are, gaps included.
    pub fn count(&self) -> u32 {
        self.ranks.values().max().map_or(0, |last| last + 1)
    }

    /// Whether the places are those that unlinked stages agree on.
    pub fn is_fixed(&self) -> bool {
        self.fixed
    }

    /// The bytes from the start of a vertex to one component.
    pub fn offset(&self, location: Location, component: u8) -> Option<u32> {
        Some(SLOT_BYTES * self.rank(location)? + DWORD_BYTES * u32::from(component))
    }

    /// The bytes from one vertex to the next in LDS: an odd number of dwords, which spreads
    /// neighbouring threads over the banks.
    pub fn stride(&self) -> u32 {
        if self.ranks.is_empty() {
            0
        } else {
            SLOT_BYTES * self.count() + DWORD_BYTES
        }
    }
}

/// The place that unlinked stages agree on. Vertices and patches each count from 0, and a vertex's
/// numbers are those of Mesa's `radv_nir_lower_io.c`.
fn fixed_rank(location: Location) -> Option<u32> {
    Some(match location {
        POSITION => 0,
        Location::ClipCull(number) => 1 + u32::from(number),
        POINT_SIZE => 3,
        Location::Generic(number) => 4 + u32::from(number),

        TESS_OUTER => 0,
        TESS_INNER => 1,
        Location::Patch(number) => 2 + u32::from(number),
        _ => return None,
    })
}
