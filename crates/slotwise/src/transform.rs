//! The changes that only happen when they are asked for, and their order.

use ir_builder::{Observer, PassError, Progress};
use ir_core::Shader;
use ir_passes::engine::{self, Aggregates};
use ir_passes::opt::{Unroll, optimize};

use crate::Options;

/// A change to a module that goes beyond optimising it. Each has the meaning of a flag of `spirv-opt`.
///
/// They are made after the optimiser has run, in this order, whatever order they were asked for in.
///
/// ```
/// use slotwise::{Options, Transform};
///
/// # let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/lit.frag.spv"))?;
/// # let words = slotwise::words_from_bytes(&bytes)?;
/// let for_metal = Options::default()
///     .transform(Transform::RelaxFloatOps)
///     .transform(Transform::ConvertRelaxedToHalf);
/// let module = slotwise::Module::from_words(&slotwise::optimize(&words, &for_metal)?)?;
/// assert!(module.shader().to_string().contains("f16"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Transform {
    /// `--descriptor-array-scalar-replacement`: each element of an array of descriptors gets a binding.
    SplitDescriptorArrays,
    /// `--descriptor-composite-scalar-replacement`: each member of a struct of them gets a binding.
    SplitDescriptorStructs,
    /// `--split-combined-image-sampler`: an image and a sampler take the place of a combined one.
    SplitCombinedImageSamplers,
    /// `--resolve-binding-conflicts`: a sampler that shares its binding moves to the next one.
    ResolveBindingConflicts,
    /// `--relax-float-ops`: 32-bit float operations get relaxed precision.
    RelaxFloatOps,
    /// `--convert-relaxed-to-half`: relaxed arithmetic is done in 16 bits.
    ConvertRelaxedToHalf,
    /// `--eliminate-dead-members`: unused members of uniform blocks and other structs go.
    EliminateDeadMembers,
    /// `--eliminate-dead-input-components`: arrays of vertex attributes lose their unused ends.
    EliminateDeadInputComponents,
    /// `--graphics-robust-access`: every index is clamped to its bounds.
    RobustAccess,
    /// `--wrap-opkill`: a discard that a loop's continue part can reach gets a function of its own.
    WrapOpKill,
    /// `--remove-unused-interface-variables`: inputs and outputs that have no use and no effect go.
    RemoveUnusedInterfaceVariables,
    /// `--trim-capabilities`: capabilities and extensions that nothing needs go.
    TrimCapabilities,
    /// `--canonicalize-ids`: ids are numbered so that many modules compress better together.
    CanonicalizeIds,
}

impl Transform {
    /// Runs its pass, as one of those that `options` ask for. What the user should hear goes to `warnings`.
    pub(crate) fn run(
        self,
        shader: &mut Shader,
        options: &Options,
        observer: &mut dyn Observer,
        warnings: &mut Vec<String>,
    ) -> Result<Progress, PassError> {
        let (name, pass): (_, fn(&mut Shader) -> Progress) = match self {
            Self::SplitDescriptorArrays | Self::SplitDescriptorStructs => {
                // Each kind may hold the other, so both are taken apart at once.
                let aggregates = Aggregates {
                    arrays: options.asks_for(Self::SplitDescriptorArrays),
                    structs: options.asks_for(Self::SplitDescriptorStructs),
                };
                if aggregates.are_indexed_dynamically(shader) {
                    // The optimiser leaves most loops to the driver, which here would be too late.
                    let mut eager = options.for_optimizer();
                    eager.unroll = Unroll::Faster;
                    optimize(shader, &eager, observer);
                }
                return observer.try_run("split_descriptors", shader, |shader| {
                    split_descriptors(shader, aggregates, warnings)
                });
            }
            Self::SplitCombinedImageSamplers => {
                let pass = engine::split_combined_image_samplers;
                return observer.try_run("split_combined_image_samplers", shader, pass);
            }
            Self::RobustAccess => {
                return observer.try_run("clamp_indices", shader, engine::clamp_indices);
            }
            Self::ResolveBindingConflicts => (
                "resolve_binding_conflicts",
                engine::resolve_binding_conflicts,
            ),
            Self::RelaxFloatOps => ("relax_float_ops", engine::relax_float_ops),
            Self::ConvertRelaxedToHalf => {
                ("convert_relaxed_to_half", engine::convert_relaxed_to_half)
            }
            Self::EliminateDeadMembers => ("remove_dead_members", engine::remove_dead_members),
            Self::EliminateDeadInputComponents => {
                ("shorten_input_arrays", engine::shorten_input_arrays)
            }
            Self::WrapOpKill => ("wrap_discards", engine::wrap_discards),
            Self::RemoveUnusedInterfaceVariables => (
                "remove_unused_interface_variables",
                engine::remove_unused_interface_variables,
            ),
            Self::TrimCapabilities | Self::CanonicalizeIds => return Ok(Progress::Unchanged),
        };
        Ok(observer.run(name, shader, pass))
    }

    /// Whether it changes the IR. The others change SPIR-V once that has been written.
    pub(crate) fn is_pass(self) -> bool {
        !matches!(self, Self::TrimCapabilities | Self::CanonicalizeIds)
    }

    /// What it changes that makes the result differ from the original on the same inputs, if anything.
    pub(crate) fn intended_difference(self) -> Option<&'static str> {
        match self {
            Self::SplitDescriptorArrays
            | Self::SplitDescriptorStructs
            | Self::ResolveBindingConflicts => Some("moves resources to other bindings"),
            Self::ConvertRelaxedToHalf => Some("rounds to 16 bits"),
            _ => None,
        }
    }
}

/// A part's binding is fixed by its position, so it may be one that another resource has.
fn split_descriptors(
    shader: &mut Shader,
    aggregates: Aggregates,
    warnings: &mut Vec<String>,
) -> Result<Progress, PassError> {
    let shared_before = engine::binding_conflicts(shader);
    let progress = engine::split_descriptors(shader, aggregates)?;
    if progress.changed() {
        for (set, binding) in engine::binding_conflicts(shader) {
            if shared_before.binary_search(&(set, binding)).is_err() {
                warnings.push(format!(
                    "two resources are now at set {set}, binding {binding}; leave a binding free \
                     for each descriptor of an array or a struct"
                ));
            }
        }
    }
    Ok(progress)
}
