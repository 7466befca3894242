//! The shared intrinsics, in sets by subject, and the types of their indices.

mod deref;
mod image;
mod io;
mod memory;
mod qualifiers;
mod stage;
mod subgroup;
mod target;

pub use deref::*;
pub use image::*;
pub use io::*;
pub use memory::*;
pub use qualifiers::*;
pub use stage::*;
pub use subgroup::*;
pub use target::*;

use crate::intrinsic::IntrinsicSet;

/// Every shared set. Parsers know these without being handed them.
pub static SHARED_SETS: &[&IntrinsicSet] =
    &[&DEREF, &IO, &MEMORY, &IMAGE, &STAGE, &SUBGROUP, &TARGET];
