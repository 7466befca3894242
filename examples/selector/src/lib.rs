//! An instruction selector, as a driver would write one on top of a backend crate.
//!
//! It takes a compiled stage, walks its basic blocks, gives each scalar a virtual register, and
//! prints pseudo-assembly. What is particular to a GPU is its [`Table`], a text file in `tables`
//! with a line for each operation. An operation without a line is an error. `README.md` describes
//! the output.

mod registers;
mod select;
mod table;

// Every backend crate passes on the same shared types, so any one of them will do.
cfg_select! {
    feature = "nak" => { pub use backend_nak as api; }
    feature = "ir3" => { pub use backend_ir3 as api; }
    feature = "brw" => { pub use backend_brw as api; }
    feature = "aco" => { pub use backend_aco as api; }
    _ => { compile_error!("turn on one of the features `nak`, `ir3`, `brw` and `aco`"); }
}

pub use select::select;
pub use table::{Row, Table};

/// A backend that there is a table for.
pub trait Target: api::Backend {
    /// The text of its table.
    const TABLE: &'static str;
}

#[cfg(feature = "nak")]
impl Target for backend_nak::Nak {
    const TABLE: &'static str = include_str!("../tables/nak.txt");
}

#[cfg(feature = "ir3")]
impl Target for backend_ir3::Ir3 {
    const TABLE: &'static str = include_str!("../tables/ir3.txt");
}

#[cfg(feature = "brw")]
impl Target for backend_brw::Brw {
    const TABLE: &'static str = include_str!("../tables/brw.txt");
}

#[cfg(feature = "aco")]
impl Target for backend_aco::Aco {
    const TABLE: &'static str = include_str!("../tables/aco.txt");
}
