//! Shaders that make compilers go quadratic or overflow their stack, and what they cost slotwise.

mod inserts;
mod job;
mod shapes;

pub use job::{Cost, Job, Verify};
pub use shapes::{Language, SHAPES, Shape};
