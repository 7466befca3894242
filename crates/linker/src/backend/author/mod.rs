//! The parts that a backend's `compile` is made of, in the order that it uses them.
//!
//! 1. [`prepare`] inlines, optimises and links the stages, and checks the [`Limits`]. It leaves
//!    semantic I/O and explicit memory.
//! 2. [`normalize`] lowers what is not I/O, and [`Prepared::survey`] notes the I/O that is left.
//! 3. The backend puts its own intrinsics in place of that, with passes from [`ir_passes::target`].
//! 4. [`finish`] makes each stage ready for instruction selection, and checks that it is.
//! 5. [`Prepared::io_table`] asks for the [`Place`] of each input and output, and
//!    [`Prepared::complete`] gives the result.

mod alone;
mod facts;
mod finish;
mod hardware;
mod limits;
mod normalize;
mod place;
mod prepare;
mod survey;

pub use alone::compile_alone;
pub use facts::{Distances, StageFacts};
pub use finish::{InstructionSet, finish};
pub use hardware::Hardware;
pub use limits::Limits;
pub use normalize::normalize;
pub use place::{Component, Place};
pub use prepare::{Prepared, prepare, refuse_key};
