//! The parts that a backend's `compile` is made of, in the order that it uses them.
//!
//! 1. [`prepare`] inlines, optimises and links the stages, and checks the [`Limits`]. It leaves
//!    semantic I/O and explicit memory.
//! 2. [`normalize`] lowers what is not I/O, and [`Prepared::survey`] notes the I/O that is left.
//! 3. The backend puts its own intrinsics in place of that, with passes from [`ir_passes::target`].
//! 4. [`finish`] makes each stage ready for instruction selection, and checks that it is.
//! 5. [`Prepared::io_table`] asks for the [`Place`] of each input and output, and
//!    [`Prepared::complete`] gives the result.
//!
//! A backend for compute shaders has no I/O to lay out, and needs only this:
//!
//! ```
//! use ir_passes::target::AluSet;
//! use linker::backend::author::{Hardware, InstructionSet, finish, prepare};
//! use linker::backend::{Assumptions, Options, Resources};
//!
//! let text = "
//!     shader compute
//!     var shared @counts: array<u32, 4>
//!     fn @main() {
//!       %last: ptr<shared, u32> = element @counts, 3
//!       %old: u32 = deref_atomic %last, data=1, op=add
//!       store_ssbo %old, 0, 0
//!     }";
//! let mut stages = vec![ir_core::text::parse(text, &[])?];
//! let (gpu, options) = (Hardware::new("a small GPU"), Options::default());
//! let instructions = InstructionSet::new(AluSet::minimal(), |_, _| true);
//!
//! let prepared = prepare(&mut stages, &gpu, &Assumptions::new(32), &options, &mut ())?;
//! let layout = prepared.each(&mut stages, |shader, _| {
//!     finish(shader, &instructions, &options, &mut ())?;
//!     Ok(Resources::of(shader))
//! })?;
//! assert_eq!(prepared.complete(stages, layout).layout[0].shared_bytes, 16);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
