//! A fragment shader's state.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::serialize::by_name;
use ir_backend::slot::{POINT_COORD, PRIMITIVE_ID};
use ir_core::Location;
use ir_core::intrinsics::{Interpolation, Sampling};
use serde::{Deserialize, Serialize};

use super::{FragmentState, SlotMap};
use crate::hardware::PAIR_SLOTS;

/// The most attributes that the hardware can reorder. It does not do so after a mesh shader (Mesa's
/// `brw_compile_fs.cpp`).
const MAX_REORDERED: usize = 16;

/// The attribute number of each varying.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
        // Set-up can generate these for an attribute although the VUE lacks them.
        for generated in [PRIMITIVE_ID, POINT_COORD] {
            if read.contains(&generated) && !setup.attributes.contains_key(&generated) {
                setup.attributes.insert(generated, setup.count);
                setup.count += 1;
            }
        }
        setup
    }
}

/// A fragment shader's state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether the draw's state decides if all inputs are interpolated at the sample. See
    /// [`FragmentLayout::barycentric_mask_for`].
    pub dynamic_sample_shading: bool,
    /// Whether it reads `load_fs_config_intel`.
    pub reads_config: bool,
    /// Whether alpha gives coverage. The hardware leaves that to a shader that writes the sample mask.
    pub alpha_to_coverage: bool,
    /// Four bits for each render target: the components that it writes.
    pub color_mask: u32,
}

impl FragmentLayout {
    /// The bit of the barycentric mask: perspective pixel, centroid and sample, then the linear ones.
    pub fn barycentric_bit(mode: Interpolation, place: Sampling) -> u32 {
        const PLACES: u32 = 3;
        1 << (PLACES * mode as u32 + place as u32)
    }

    /// The last place that the mask has for `mode`. With dynamic sample shading, the weights at the
    /// sample arrive in its registers.
    pub(crate) fn last_place(&self, mode: Interpolation) -> Option<Sampling> {
        [Sampling::Sample, Sampling::Centroid, Sampling::Pixel]
            .into_iter()
            .find(|&place| self.barycentric_mask & Self::barycentric_bit(mode, place) != 0)
    }

    /// The mask to program for a draw whose state does or does not ask for sample shading.
    ///
    /// Weights at the sample may be enabled only while the shader runs for each sample. So they take
    /// the place of the last others of their mode, which leaves every register where it is.
    pub fn barycentric_mask_for(&self, sample_shading: bool) -> u32 {
        let mut mask = self.barycentric_mask;
        if self.dynamic_sample_shading && sample_shading {
            for mode in [Interpolation::Perspective, Interpolation::Linear] {
                if let Some(last) = self.last_place(mode) {
                    mask &= !Self::barycentric_bit(mode, last);
                    mask |= Self::barycentric_bit(mode, Sampling::Sample);
                }
            }
        }
        mask
    }
}
