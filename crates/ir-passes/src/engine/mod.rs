//! Passes that an engine asks for by name, because a device or a translator needs their result.
//!
//! Each does what the pass of that name in `spirv-opt` does. Unlike the optimiser's, they may change
//! precision, bindings or what reflection finds, so none runs unless it is asked for. They work on
//! variables, before I/O and memory are lowered. One that fails may leave its work half done.

mod bindings;
mod combined;
mod descriptors;
mod discards;
mod half;
mod interface;
mod members;
mod relax;
mod robust;
mod shared;

use ir_builder::Pass;

pub use bindings::{binding_conflicts, resolve_binding_conflicts};
pub use combined::split_combined_image_samplers;
pub use descriptors::{Aggregates, split_descriptors};
pub use discards::wrap_discards;
pub use half::convert_relaxed_to_half;
pub use interface::{remove_unused_interface_variables, shorten_input_arrays};
pub use members::remove_dead_members;
pub use relax::relax_float_ops;
pub use robust::clamp_indices;

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "split_descriptors",
        "Gives each part of `arrays` and `structs` of descriptors a binding",
        |shader, args| {
            let aggregates = Aggregates {
                arrays: args.optional("arrays")?.unwrap_or(true),
                structs: args.optional("structs")?.unwrap_or(true),
            };
            split_descriptors(shader, aggregates)
        },
    ),
    Pass::new(
        "split_combined_image_samplers",
        "Declares an image and a sampler for each combined one",
        |shader, _| split_combined_image_samplers(shader),
    ),
    Pass::new(
        "resolve_binding_conflicts",
        "Moves each sampler that shares a binding to the next one",
        |shader, _| Ok(resolve_binding_conflicts(shader)),
    ),
    Pass::new(
        "relax_float_ops",
        "Marks 32-bit float operations as relaxed",
        |shader, _| Ok(relax_float_ops(shader)),
    ),
    Pass::new(
        "convert_relaxed_to_half",
        "Does relaxed arithmetic in 16 bits",
        |shader, _| Ok(convert_relaxed_to_half(shader)),
    ),
    Pass::new(
        "remove_dead_members",
        "Removes struct members that no code uses",
        |shader, _| Ok(remove_dead_members(shader)),
    ),
    Pass::new(
        "clamp_indices",
        "Keeps every index within its array, matrix or vector",
        |shader, _| clamp_indices(shader),
    ),
    Pass::new(
        "wrap_discards",
        "Calls a function for each discard that a loop's continue part can reach",
        |shader, _| Ok(wrap_discards(shader)),
    ),
    Pass::new(
        "shorten_input_arrays",
        "Drops the unused last elements of vertex attribute arrays",
        |shader, _| Ok(shorten_input_arrays(shader)),
    ),
    Pass::new(
        "remove_unused_interface_variables",
        "Removes the inputs and outputs that have no use and no effect",
        |shader, _| Ok(remove_unused_interface_variables(shader)),
    ),
];
