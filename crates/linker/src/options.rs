//! What the caller decides.

use ir_core::{IoForm, ResourceLayout, Shader};
use ir_passes::opt::{OptOptions, Splitting};

use crate::resources::given_or_derived;

/// How to link.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Makes no change that could alter the bits of a float.
    pub exact: bool,
    /// Leaves each varying that survives at its location and component, and adds none.
    pub keep_locations: bool,
    /// Derives a resource layout that shows every uniform buffer and push constant to all stages,
    /// so that a stage may start to read what only its neighbour read. It never widens `resources`.
    pub move_uniforms: bool,
    /// The pipeline's resource layout. Every stage must fit it, and a stage may start to read a
    /// uniform buffer or push constant exactly if the layout shows it to that stage. Without
    /// one, it is derived from the stages.
    pub resources: Option<ResourceLayout>,
    /// What may share a slot.
    pub packing: PackingRules,
    /// How each stage is optimised. It is exact if either `exact` is set. Its tuning also decides
    /// how varyings are packed.
    pub optimizer: OptOptions,
}

/// [`LinkOptions`], with all that they leave open decided.
pub(crate) struct Settings {
    /// Whether the linker or the optimiser was asked to be exact.
    pub(crate) exact: bool,
    pub(crate) keep_locations: bool,
    pub(crate) resources: ResourceLayout,
    pub(crate) packing: PackingRules,
    pub(crate) splitting: Splitting,
    /// Whether a varying that is the same at every vertex is passed flat.
    pub(crate) flattens: bool,
}

impl Settings {
    /// `stages` have not been optimised, so they still use all that their source does.
    pub(crate) fn new<'s>(
        options: &LinkOptions,
        form: IoForm,
        stages: impl Iterator<Item = &'s Shader> + Clone,
    ) -> Self {
        let costs = options.optimizer.costs();
        // A backend that names no GPU gets the fewest slots, since those may be all that it has.
        let is_untuned_backend = form == IoForm::Semantic && options.optimizer.tuning.is_none();
        Self {
            splitting: if is_untuned_backend {
                Splitting::ToSaveSlots
            } else {
                costs.splitting
            },
            flattens: costs.is_flat_cheaper,
            exact: options.exact || options.optimizer.exact,
            keep_locations: options.keep_locations,
            resources: given_or_derived(stages, options),
            packing: options.packing,
        }
    }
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
    /// A flat value that is the same at every vertex may lie in an interpolated slot, where the
    /// hardware reads it from any one of them. This needs `mix_types`.
    pub mix_convergent_flat: bool,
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
        mix_convergent_flat: false,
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
