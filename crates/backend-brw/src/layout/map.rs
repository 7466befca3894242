//! What each slot of a URB entry holds.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::slot::*;
use ir_core::Location;
use serde::ser::{Serialize, SerializeStruct, Serializer};

const VERTEX_HEADER: [Location; 4] = [SHADING_RATE, LAYER, VIEWPORT, POINT_SIZE];
const PRIMITIVE_HEADER: [Location; 4] = [SHADING_RATE, LAYER, VIEWPORT, CULL_PRIMITIVE];
const DISTANCES: [Location; 2] = [Location::ClipCull(0), Location::ClipCull(1)];
/// What follows the generics of each vertex of a separate patch entry. The first three always do.
pub(crate) const PATCH_BUILT_INS: [Location; 6] = [
    POSITION,
    DISTANCES[0],
    DISTANCES[1],
    POINT_SIZE,
    LAYER,
    VIEWPORT,
];

/// How varyings are given their slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SlotMap {
    arrangement: Arrangement,
    /// The first dword of each location.
    dwords: BTreeMap<Location, u32>,
    len: u32,
    /// In a patch entry, the slots before those of the first vertex.
    patch_slots: u32,
    swaps_outer: bool,
}

fn is_generic(location: &Location) -> bool {
    matches!(location, Location::Generic(_))
}

impl SlotMap {
    fn new(arrangement: Arrangement) -> Self {
        Self {
            arrangement,
            ..Self::default()
        }
    }

    pub(crate) fn vue(arrangement: Arrangement, used: &BTreeSet<Location>) -> Self {
        let mut map = Self::new(arrangement);
        map.push_header(VERTEX_HEADER);
        map.push(&[POSITION]);
        let last = DISTANCES
            .iter()
            .rposition(|it| used.contains(it) || !map.is_fixed());
        map.push(&DISTANCES[..last.map_or(0, |last| last + 1)]);
        map.len = map.len.next_multiple_of(2);
        if arrangement == Arrangement::SeparateMesh {
            map.push_numbered(used, is_generic);
        }
        map.push(used.iter().filter(|it| !is_generic(it)));
        map.push_numbered(used, is_generic);
        map
    }

    pub(crate) fn patch(arrangement: Arrangement, used: &BTreeSet<Location>, lines: bool) -> Self {
        let mut map = Self {
            swaps_outer: lines,
            ..Self::new(arrangement)
        };
        map.push(&[TESS_OUTER, TESS_INNER]);
        map.push_numbered(used, |it| matches!(it, Location::Patch(_)));
        map.patch_slots = map.len;
        if map.is_fixed() {
            map.push(used);
        } else {
            map.push_numbered(used, is_generic);
            let last = PATCH_BUILT_INS.iter().rposition(|it| used.contains(it));
            map.push(&PATCH_BUILT_INS[..=last.unwrap_or(0).max(2)]);
        }
        map
    }

    pub(crate) fn primitive(arrangement: Arrangement, used: &BTreeSet<Location>) -> Self {
        let mut map = Self::new(arrangement);
        if !map.is_fixed() || PRIMITIVE_HEADER.iter().any(|it| used.contains(it)) {
            map.push_header(PRIMITIVE_HEADER);
            map.len += 1;
        }
        if !map.is_fixed() || used.contains(&PRIMITIVE_ID) {
            map.push(&[PRIMITIVE_ID]);
        }
        map.push_numbered(used, is_generic);
        map
    }

    fn push_header(&mut self, fields: [Location; 4]) {
        self.dwords.extend(fields.into_iter().zip(0..));
        self.len = 1;
    }

    /// Gives the next slots to those that have none.
    fn push<'a>(&mut self, locations: impl IntoIterator<Item = &'a Location>) {
        for &location in locations {
            self.dwords.entry(location).or_insert_with(|| {
                self.len += 1;
                4 * (self.len - 1)
            });
        }
    }

    fn push_numbered(&mut self, used: &BTreeSet<Location>, wanted: fn(&Location) -> bool) {
        let first = self.len;
        for location in used.iter().filter(|it| wanted(it)) {
            if !self.is_fixed() && !self.dwords.contains_key(location) {
                self.len = first + u32::from(location.number().unwrap_or(0));
            }
            self.push([location]);
        }
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.arrangement == Arrangement::Fixed
    }

    /// How the slots were given out.
    pub fn arrangement(&self) -> Arrangement {
        self.arrangement
    }

    /// The slot of a location. In a patch entry, that of the first vertex.
    pub fn slot(&self, location: Location) -> Option<u32> {
        self.dwords.get(&location).map(|dword| dword / 4)
    }

    /// The dword of one component of a location.
    pub fn dword(&self, location: Location, component: u32) -> Option<u32> {
        let is_swapped = self.swaps_outer && location == TESS_OUTER && component < 2;
        self.dwords
            .get(&location)
            .map(|first| first + (component ^ u32::from(is_swapped)))
    }

    /// What a slot holds: nothing, one location, or the four of a header.
    pub fn locations(&self, slot: u32) -> impl Iterator<Item = Location> {
        self.dwords
            .iter()
            .filter(move |it| it.1 / 4 == slot)
            .map(|it| *it.0)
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
        self.len.next_multiple_of(2)
    }

    pub(crate) fn names(&self, slot: u32) -> Vec<String> {
        self.locations(slot)
            .map(|location| location.to_string())
            .collect()
    }
}

/// The map both ways.
impl Serialize for SlotMap {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let dwords: BTreeMap<_, _> = self
            .dwords
            .iter()
            .map(|it| (it.0.to_string(), it.1))
            .collect();
        let mut fields = to.serialize_struct("SlotMap", 5)?;
        fields.serialize_field("arrangement", &self.arrangement)?;
        fields.serialize_field(
            "slots",
            &Vec::from_iter((0..self.len).map(|at| self.names(at))),
        )?;
        fields.serialize_field("first_dwords", &dwords)?;
        fields.serialize_field("patch_slots", &self.patch_slots)?;
        fields.serialize_field("swaps_outer_levels", &self.swaps_outer)?;
        fields.end()
    }
}
