//! Bad input, for the fuzz targets and for the seeded tests.
//!
//! An input is the stages of a pipeline in one [`Form`], end to end. [`mutate`] damages one, and
//! [`check`] takes it as far as it goes.

mod check;
mod form;
mod mutate;
mod seeds;

pub use check::check;
pub use form::Form;
pub use mutate::mutate;
pub use seeds::{pipelines_in, seeds};
