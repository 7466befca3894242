//! Small things that slotwise's own backends share. This is not public API: it changes with them.

mod json;
mod lowering;
mod model;
mod sheet;
pub mod slot;

pub use json::{as_text, by_name, from_json, to_json};
pub use lowering::*;
pub use model::{narrowed, set_distances, widened};
pub use sheet::{Sheet, hex};
