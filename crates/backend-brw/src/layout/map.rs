//! What each slot of a URB entry holds. The orders are those of Mesa's `brw_vue_map.c`.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use ir_backend::serialize::by_name;
use ir_backend::slot::{
    CULL_PRIMITIVE, LAYER, POINT_SIZE, POSITION, PRIMITIVE_ID, SHADING_RATE, TESS_INNER,
    TESS_OUTER, VIEWPORT,
};
use ir_core::{BuiltIn, Location};
use serde::{Deserialize, Serialize};

use crate::hardware::{PAIR_SLOTS, SLOT_DWORDS};

/// The dwords of a VUE's first slot.
const VERTEX_HEADER: [Location; 4] = [SHADING_RATE, LAYER, VIEWPORT, POINT_SIZE];
/// The dwords of the first slot of a mesh primitive's record.
pub(crate) const PRIMITIVE_HEADER: [Location; 4] = [SHADING_RATE, LAYER, VIEWPORT, CULL_PRIMITIVE];
/// The position for the second view, when primitives are replicated: SPIR-V's `PositionPerViewNV`.
pub(crate) const SECOND_POSITION: Location = Location::BuiltIn(BuiltIn::from_number(5261));
const DISTANCES: [Location; 2] = [Location::ClipCull(0), Location::ClipCull(1)];
/// What follows the generics of each vertex of a separate patch entry.
pub(crate) const PATCH_BUILT_INS: [Location; 6] = [
    POSITION,
    DISTANCES[0],
    DISTANCES[1],
    POINT_SIZE,
    LAYER,
    VIEWPORT,
];
/// How many of those have their slots whether or not they are used.
const RESERVED_PATCH_BUILT_INS: usize = 3;

/// How varyings are given their slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Arrangement {
    /// They are packed, so both stages must build the map from the same locations.
    #[default]
    Fixed,
    /// Location n is n slots after the first generic one.
    Separate,
    /// The same, and no optional built-in comes before the generics.
    SeparateMesh,
}

/// The slots of a VUE, a patch entry or a mesh primitive's record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredMap", into = "StoredMap")]
pub struct SlotMap {
    arrangement: Arrangement,
    /// The first dword of each location.
    dwords: BTreeMap<Location, u32>,
    /// How many slots there are.
    len: u32,
    /// In a patch entry, the slots before those of the first vertex.
    patch_slots: u32,
    /// Whether the first two outer levels change places, as the tessellator wants for isolines.
    swaps_outer: bool,
}

fn is_generic(location: &Location) -> bool {
    matches!(location, Location::Generic(_))
}

/// How many of `order` there are up to the last one that is `used`.
fn needed_prefix(order: &[Location], used: &BTreeSet<Location>) -> usize {
    let last = order.iter().rposition(|location| used.contains(location));
    last.map_or(0, |last| last + 1)
}

impl SlotMap {
    fn new(arrangement: Arrangement) -> Self {
        Self {
            arrangement,
            ..Self::default()
        }
    }

    /// A vertex's entry: the header, the position and the distances, which fixed-function hardware
    /// reads, and then whatever else is `used`.
    pub(crate) fn vue(arrangement: Arrangement, used: &BTreeSet<Location>) -> Self {
        let mut map = Self::new(arrangement);
        map.push_header(VERTEX_HEADER);
        map.push(&[POSITION]);
        map.push(used.get(&SECOND_POSITION));
        // An unlinked stage cannot know whether its neighbour has distances.
        map.push(if map.is_fixed() {
            &DISTANCES[..needed_prefix(&DISTANCES, used)]
        } else {
            &DISTANCES
        });
        // The fixed-function part must end on a 32-byte boundary.
        map.len = map.len.next_multiple_of(PAIR_SLOTS);
        let built_ins = used.iter().filter(|location| !is_generic(location));
        if arrangement == Arrangement::SeparateMesh {
            map.push_numbered(used, is_generic);
            map.push(built_ins);
        } else {
            map.push(built_ins);
            map.push_numbered(used, is_generic);
        }
        map
    }

    /// A patch's entry: the levels, the patch varyings, and the slots of the first vertex.
    pub(crate) fn patch(
        arrangement: Arrangement,
        used: &BTreeSet<Location>,
        isolines: bool,
    ) -> Self {
        let mut map = Self {
            swaps_outer: isolines,
            ..Self::new(arrangement)
        };
        map.push(&[TESS_OUTER, TESS_INNER]);
        map.push_numbered(used, |location| matches!(location, Location::Patch(_)));
        map.patch_slots = map.len;
        if map.is_fixed() {
            map.push(used);
        } else {
            map.push_numbered(used, is_generic);
            let count = needed_prefix(&PATCH_BUILT_INS, used).max(RESERVED_PATCH_BUILT_INS);
            map.push(&PATCH_BUILT_INS[..count]);
        }
        map
    }

    /// A mesh primitive's record: a header of two slots if any of its fields is `used`, the primitive
    /// id, and the varyings. Unless the record is packed, the id has its slot if anything follows.
    pub(crate) fn primitive(arrangement: Arrangement, used: &BTreeSet<Location>) -> Self {
        let mut map = Self::new(arrangement);
        if PRIMITIVE_HEADER.iter().any(|field| used.contains(field)) {
            map.push_header(PRIMITIVE_HEADER);
            map.len = PAIR_SLOTS;
        }
        if used.contains(&PRIMITIVE_ID) || (!map.is_fixed() && used.iter().any(is_generic)) {
            map.push(&[PRIMITIVE_ID]);
        }
        map.push_numbered(used, is_generic);
        map
    }

    /// The slots of a mesh primitive's header, which a fragment's payload leaves out.
    pub fn primitive_header_slots(&self) -> u32 {
        match self.dwords.contains_key(&CULL_PRIMITIVE) {
            true => PAIR_SLOTS,
            false => 0,
        }
    }

    /// A mesh primitive's record as a fragment's payload has it.
    pub(crate) fn after_primitive_header(&self) -> Self {
        let skipped = self.primitive_header_slots();
        let moved = self.dwords.iter().filter_map(|(&location, dword)| {
            Some((location, dword.checked_sub(SLOT_DWORDS * skipped)?))
        });
        Self {
            dwords: moved.collect(),
            len: self.len - skipped,
            ..Self::new(self.arrangement)
        }
    }

    /// Gives each of `fields` a dword of slot 0.
    fn push_header(&mut self, fields: [Location; 4]) {
        assert_eq!(self.len, 0, "a header comes first");
        self.dwords.extend(fields.into_iter().zip(0..));
        self.len = 1;
    }

    /// Gives the next slots to those of `locations` that have none.
    fn push<'a>(&mut self, locations: impl IntoIterator<Item = &'a Location>) {
        for &location in locations {
            if let Entry::Vacant(entry) = self.dwords.entry(location) {
                entry.insert(SLOT_DWORDS * self.len);
                self.len += 1;
            }
        }
    }

    /// Gives slots to the varyings that `wanted` accepts. Unless the map is packed, location n is n
    /// slots from here.
    fn push_numbered(&mut self, used: &BTreeSet<Location>, wanted: fn(&Location) -> bool) {
        let first = self.len;
        for location in used.iter().filter(|location| wanted(location)) {
            if !self.is_fixed() {
                let number = location.number().expect("a varying has a number");
                self.len = first + u32::from(number);
            }
            self.push([location]);
        }
    }

    /// Whether the slots are packed, as they are between linked stages.
    pub(crate) fn is_fixed(&self) -> bool {
        self.arrangement == Arrangement::Fixed
    }

    /// How the slots were given out.
    pub fn arrangement(&self) -> Arrangement {
        self.arrangement
    }

    /// The slot of a location. In a patch entry, that of the first vertex.
    pub fn slot(&self, location: Location) -> Option<u32> {
        self.dwords.get(&location).map(|dword| dword / SLOT_DWORDS)
    }

    /// The dword of one component of a location.
    pub fn dword(&self, location: Location, component: u32) -> Option<u32> {
        let first = self.dwords.get(&location)?;
        Some(match (location, component) {
            (TESS_OUTER, 0) if self.swaps_outer => first + 1,
            (TESS_OUTER, 1) if self.swaps_outer => *first,
            _ => first + component,
        })
    }

    /// What a slot holds: nothing, one location, or the four of a header.
    pub fn locations(&self, slot: u32) -> impl Iterator<Item = Location> {
        self.dwords
            .iter()
            .filter(move |(_, dword)| *dword / SLOT_DWORDS == slot)
            .map(|(&location, _)| location)
    }

    /// How many slots there are. In a patch entry, those of the patch and of one vertex.
    pub fn slots(&self) -> u32 {
        self.len
    }

    /// The slots that belong to a whole patch.
    pub fn patch_slots(&self) -> u32 {
        self.patch_slots
    }

    /// The slots that each vertex of a patch has.
    pub fn vertex_slots(&self) -> u32 {
        self.len - self.patch_slots
    }

    /// The slots from one to the next, where an entry holds several.
    pub fn stride(&self) -> u32 {
        self.len.next_multiple_of(PAIR_SLOTS)
    }

    fn names(&self, slot: u32) -> Vec<String> {
        self.locations(slot)
            .map(|location| location.to_string())
            .collect()
    }
}

/// A map's stored form, which lists both the locations of each slot and the first dword of each
/// location.
#[derive(Serialize, Deserialize)]
struct StoredMap {
    arrangement: Arrangement,
    slots: Vec<Vec<String>>,
    #[serde(with = "by_name")]
    first_dwords: BTreeMap<Location, u32>,
    patch_slots: u32,
    swaps_outer_levels: bool,
}

impl From<SlotMap> for StoredMap {
    fn from(map: SlotMap) -> Self {
        Self {
            arrangement: map.arrangement,
            slots: (0..map.len).map(|slot| map.names(slot)).collect(),
            patch_slots: map.patch_slots,
            swaps_outer_levels: map.swaps_outer,
            first_dwords: map.dwords,
        }
    }
}

impl From<StoredMap> for SlotMap {
    fn from(stored: StoredMap) -> Self {
        Self {
            arrangement: stored.arrangement,
            dwords: stored.first_dwords,
            len: stored.slots.len() as u32,
            patch_slots: stored.patch_slots,
            swaps_outer: stored.swaps_outer_levels,
        }
    }
}
