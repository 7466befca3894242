//! A backend for Toy, an imaginary GPU. `docs/writing-a-backend.md` walks through it.
//!
//! Toy has vertex and fragment shaders. Its I/O is in *words* of 32 bits, four to a *slot*.
//! Attributes and colours are in the slots of their API locations. Everything else goes through a
//! record of 32 slots, which the vertex shader fills for each vertex:
//!
//! | slots of the record | hold |
//! |---|---|
//! | 0 | the position |
//! | the next [`Key::reserved_slots`] | whatever the driver likes |
//! | the rest | the varyings, in order of location |
//!
//! It has uniform buffers and 2D textures, which it reaches by [handles](HANDLE_FIELD).

mod backend;
mod handles;
pub mod intrinsics;
mod key;
mod layout;
mod lower;
mod model;

pub use backend::Toy;
pub use handles::{HANDLE_BYTES, HANDLE_FIELD};
pub use ir_backend::driver_api::*;
pub use key::Key;
pub use layout::Layout;
