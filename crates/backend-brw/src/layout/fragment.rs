//! A fragment shader's state.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::serialize::by_name;
use ir_backend::slot::PRIMITIVE_ID;
use ir_core::Location;
use ir_core::intrinsics::{Interpolation, Sampling};
use serde::Serialize;

use super::{FragmentState, SlotMap};
use crate::hardware::PAIR_SLOTS;

/// The most attributes that the hardware can reorder. It does not do so after a mesh shader (Mesa's
/// `brw_compile_fs.cpp`).
const MAX_REORDERED: usize = 16;

/// The attribute number of each varying.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UrbSetup {
    /// The numbers.
    #[serde(with = "by_name")]
    pub attributes: BTreeMap<Location, u32>,
    /// The VUE slot of attribute 0. Without one, the hardware reorders slots to suit the numbers.
    pub first_slot: Option<u32>,
    /// How many attributes there are.
    pub count: u32,
}

impl UrbSetup {
    /// Numbers the locations that are `read` from `vue`.
    pub(crate) fn new(read: &BTreeSet<Location>, vue: &SlotMap, after_mesh: bool) -> Self {
        let mut setup = Self::default();
        if read.len() <= MAX_REORDERED && !after_mesh {
            setup.attributes = read.iter().copied().zip(0..).collect();
        } else {
            // The VUE arrives as it is, from the first pair of slots that is read.
            let slots = || {
                read.iter()
                    .filter_map(|&location| Some((location, vue.slot(location)?)))
            };
            let lowest = slots().map(|(_, slot)| slot).min().unwrap_or(0);
            let first = lowest - lowest % PAIR_SLOTS;
            setup.attributes = slots()
                .map(|(location, slot)| (location, slot - first))
                .collect();
            setup.first_slot = Some(first);
        }
        setup.count = setup.attributes.values().max().map_or(0, |last| last + 1);
        // The driver can route the primitive id to an attribute although the VUE lacks it.
        if read.contains(&PRIMITIVE_ID) && !setup.attributes.contains_key(&PRIMITIVE_ID) {
            setup.attributes.insert(PRIMITIVE_ID, setup.count);
            setup.count += 1;
        }
        setup
    }
}

/// A fragment shader's state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FragmentLayout {
    /// What it has on any GPU.
    pub state: FragmentState,
    /// Its attributes.
    pub urb_setup: UrbSetup,
    /// A bit for each attribute that is not interpolated.
    pub flat_mask: u32,
    /// The barycentrics in its payload. See [`FragmentLayout::barycentric_bit`].
    pub barycentric_mask: u32,
    /// Four bits for each render target: the components that it writes.
    pub color_mask: u32,
}

impl FragmentLayout {
    /// The bit of the barycentric mask: perspective pixel, centroid and sample, then the linear ones.
    pub fn barycentric_bit(mode: Interpolation, place: Sampling) -> u32 {
        const PLACES: u32 = 3;
        1 << (PLACES * mode as u32 + place as u32)
    }
}
