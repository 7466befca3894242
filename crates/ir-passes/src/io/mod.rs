//! Lowering inputs and outputs, passes on semantic I/O, and the way back to variables.
//!
//! *Semantic I/O* is loads and stores that name a *slot*, four 32-bit components, by its location in
//! the API. Linking and every backend work on that form.
//!
//! | to | use |
//! |---|---|
//! | get semantic I/O | [`lower_io_semantics`] |
//! | see what is declared, and what is used | [`Interface`], [`IoUsage`] |
//! | make accesses direct | [`fold_io_offsets`], [`lower_indirect_io`] |
//! | change their width | [`lower_io_to_scalar`], [`vectorize_io`], [`lower_io_to_32_bits`] |
//! | write each output once | [`lower_io_to_temporaries`], [`gather_outputs`] |
//! | put clip and cull distances together | [`pack_clip_cull`] |
//! | go back to variables, for SPIR-V | [`redeclare_varyings`] or [`redeclare_locations`], then [`raise_io_to_variables`] |

mod components;
mod declared;
mod distances;
mod extensions;
mod gather;
mod indirect;
mod interface;
mod lower;
mod offsets;
mod raise;
mod redeclare;
mod sizes;
mod temporaries;
mod usage;
mod vectorize;
mod words;

use ir_builder::Pass;

pub use components::lower_io_to_scalar;
pub use distances::pack_clip_cull;
pub use extensions::{has_unmodelled_io, is_passthrough};
pub use gather::{GatheredOutput, gather_outputs};
pub use indirect::lower_indirect_io;
pub use interface::{Arraying, Direction, Interface, Leaf, Piece};
pub use lower::lower_io_semantics;
pub use offsets::fold_io_offsets;
pub use raise::raise_io_to_variables;
pub use redeclare::{
    VaryingNames, redeclare_locations, redeclare_shared_locations, redeclare_varyings,
};
pub use temporaries::lower_io_to_temporaries;
pub use usage::{IoUsage, SlotUsage};
pub use vectorize::vectorize_io;
pub use words::lower_io_to_32_bits;
#[cfg(feature = "legacy_io")]
pub(crate) use {components::scalarize, offsets::divide_by_stride};

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "lower_io_semantics",
        "Turns input and output variables into semantic I/O and system values",
        |shader, _| lower_io_semantics(shader),
    ),
    Pass::new(
        "raise_io_to_variables",
        "Turns semantic I/O back into the declared variables",
        |shader, _| raise_io_to_variables(shader),
    ),
    Pass::new(
        "fold_io_offsets",
        "Moves constant slot offsets into locations",
        |shader, _| fold_io_offsets(shader),
    ),
    Pass::new(
        "lower_io_to_scalar",
        "Splits semantic accesses into components",
        |shader, _| lower_io_to_scalar(shader),
    ),
    Pass::new(
        "vectorize_io",
        "Joins semantic accesses to one slot",
        |shader, _| vectorize_io(shader),
    ),
    Pass::new(
        "pack_clip_cull",
        "Puts cull distances after clip distances (clip_inputs=N, if not as declared)",
        |shader, args| pack_clip_cull(shader, args.optional("clip_inputs")?),
    ),
    Pass::new(
        "lower_io_to_temporaries",
        "Stores each output once, when it is complete",
        |shader, _| lower_io_to_temporaries(shader),
    ),
    Pass::new(
        "lower_indirect_io",
        "Turns dynamic slot offsets into trees of ifs",
        |shader, _| lower_indirect_io(shader, |_| true),
    ),
    Pass::new(
        "lower_io_to_32_bits",
        "Splits 64-bit I/O and widens 16-bit I/O",
        |shader, _| lower_io_to_32_bits(shader),
    ),
];
