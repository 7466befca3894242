//! The order of the slots that go through LDS or a ring.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::serialize::by_name;
use ir_backend::slot::{TESS_INNER, TESS_OUTER};
use ir_core::{BuiltIn, Location};
use ir_passes::io::SlotUsage;
use serde::Serialize;

use crate::hardware::SLOT_BYTES;

pub(crate) type Usage = BTreeMap<Location, SlotUsage>;

/// Which 16 bytes of a vertex or a patch each location has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct SlotMap {
    /// Whether the places are those that unlinked stages agree on, which leave gaps.
    fixed: bool,
    #[serde(serialize_with = "by_name")]
    ranks: BTreeMap<Location, u32>,
}

impl SlotMap {
    /// Leaves no gaps.
    pub(crate) fn dense(locations: impl IntoIterator<Item = Location>) -> Self {
        let ordered: BTreeSet<_> = locations
            .into_iter()
            .map(|it| (fixed_rank(it), it))
            .collect();
        Self {
            fixed: false,
            ranks: ordered.into_iter().map(|it| it.1).zip(0..).collect(),
        }
    }

    /// For what `producer` writes and `consumer` reads among the locations that `belongs` accepts.
    pub(crate) fn between(
        producer: Option<&Usage>,
        consumer: Option<&Usage>,
        separate: bool,
        belongs: impl Fn(Location) -> bool,
    ) -> Self {
        if let (Some(producer), Some(consumer), false) = (producer, consumer, separate) {
            return Self::for_reads(producer, consumer.keys().copied().filter(|&it| belongs(it)));
        }
        let used = producer.or(consumer).into_iter().flat_map(Usage::keys);
        let ranks = used
            .filter(|&&it| belongs(it))
            .filter_map(|&it| Some((it, fixed_rank(it)?)));
        Self {
            fixed: true,
            ranks: ranks.collect(),
        }
    }

    /// A dynamic store cannot tell which slots are read, so it needs room for all that it reaches.
    pub(crate) fn for_reads(written: &Usage, reads: impl Iterator<Item = Location>) -> Self {
        let mut slots: BTreeSet<_> = reads.collect();
        let dynamic = || written.iter().filter(|it| it.1.is_indirect).map(|it| *it.0);
        if let Some(read) = dynamic().find(|it| slots.contains(it)) {
            slots.extend(dynamic().filter(|&it| it.is_per_patch() == read.is_per_patch()));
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
        Some(SLOT_BYTES * self.rank(location)? + 4 * u32::from(component))
    }

    /// The bytes from one vertex to the next in LDS: an odd number of dwords, which spreads
    /// neighbouring threads over the banks.
    pub fn stride(&self) -> u32 {
        if self.ranks.is_empty() {
            0
        } else {
            SLOT_BYTES * self.count() + 4
        }
    }
}

fn fixed_rank(location: Location) -> Option<u32> {
    Some(match location {
        Location::BuiltIn(BuiltIn::POSITION) | TESS_OUTER => 0,
        Location::ClipCull(n) => 1 + u32::from(n),
        Location::BuiltIn(BuiltIn::POINT_SIZE) => 3,
        Location::Generic(n) => 4 + u32::from(n),
        TESS_INNER => 1,
        Location::Patch(n) => 2 + u32::from(n),
        _ => return None,
    })
}
