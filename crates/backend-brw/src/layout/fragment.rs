//! A fragment shader's state.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::serialize::by_name;
use ir_backend::slot::PRIMITIVE_ID;
use ir_core::Location;
use ir_core::intrinsics::{Interpolation, Sampling};
use serde::Serialize;

use super::{FragmentState, SlotMap};

/// The most attributes that the hardware can reorder.
const REORDERED: usize = 16;

/// The attribute number of each varying.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UrbSetup {
    /// The numbers.
    #[serde(serialize_with = "by_name")]
    pub attributes: BTreeMap<Location, u32>,
    /// The VUE slot of attribute 0. Without one, the hardware reorders slots to suit the numbers.
    pub first_slot: Option<u32>,
    /// How many attributes there are.
    pub count: u32,
}

impl UrbSetup {
    pub(crate) fn new(read: &BTreeSet<Location>, vue: &SlotMap, after_mesh: bool) -> Self {
        let mut setup = Self::default();
        if read.len() <= REORDERED && !after_mesh {
            setup.attributes = read.iter().copied().zip(0..).collect();
        } else {
            let slots = || read.iter().filter_map(|&it| Some((it, vue.slot(it)?)));
            let first = slots().map(|it| it.1).min().unwrap_or(0) & !1;
            setup.attributes = slots()
                .map(|(location, slot)| (location, slot - first))
                .collect();
            setup.first_slot = Some(first);
        }
        setup.count = setup.attributes.values().max().map_or(0, |last| last + 1);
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
        1 << (3 * mode as u32 + place as u32)
    }
}
