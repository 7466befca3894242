//! What the caller decides.

use ir_core::ResourceLayout;
use ir_passes::opt::OptOptions;

/// How to link.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Makes no change that could alter the bits of a float.
    pub exact: bool,
    /// Leaves each varying that survives at its location and component, and adds none.
    pub keep_locations: bool,
    /// Lets a stage start to read a uniform buffer or push constant that only its neighbour read.
    pub move_uniforms: bool,
    /// The pipeline's resource layout. Every stage must fit it, and a stage may start to read a
    /// uniform buffer or push constant exactly if the layout shows it to that stage.
    pub resources: Option<ResourceLayout>,
    /// What may share a slot.
    pub packing: PackingRules,
    /// How each stage is optimised. It is exact if either `exact` is set.
    pub optimizer: OptOptions,
}

/// What a target lets varyings share. Start from [`PackingRules::VULKAN`] and loosen it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackingRules {
    /// Perspective and linear values may share a slot.
    pub mix_interpolation: bool,
    /// Values taken at the pixel's centre and at the centroid may share a slot.
    pub mix_sampling: bool,
    /// Flat and interpolated values may share a slot.
    pub mix_flat: bool,
    /// Values of different types and widths may share a slot as they are. Otherwise a slot has one
    /// type, and 32-bit values are bitcast where that saves a slot.
    pub mix_types: bool,
    /// Patch varyings are numbered from 0, apart from the others.
    pub separate_patch_locations: bool,
    /// Neighbours in a slot are loaded and stored as one vector. In SPIR-V they can be separate
    /// variables, which takes fewer instructions.
    pub vectorize: bool,
}

impl PackingRules {
    /// What any Vulkan driver accepts.
    pub const VULKAN: Self = Self {
        mix_interpolation: false,
        mix_sampling: false,
        mix_flat: false,
        mix_types: false,
        separate_patch_locations: false,
        vectorize: false,
    };
}

impl Default for PackingRules {
    fn default() -> Self {
        Self::VULKAN
    }
}
