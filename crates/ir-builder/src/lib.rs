//! What passes are written with: a [`Builder`] that folds as it goes, the [`rewrite`] helper, and
//! the meaning of each ALU operation ([`eval`]).
//!
//! ```
//! use ir_builder::{Rewrite, rewrite};
//! use ir_core::intrinsics::{LoadShared, LoadSsbo};
//!
//! let text = "fn @main(): f32 {\n %a: f32 = load_shared 8\n return %a\n }";
//! let mut shader = ir_core::text::parse(text, &[])?;
//! let progress = rewrite(&mut shader, |b, LoadShared { offset, align, access }| {
//!     let buffer = b.imm_u32(3);
//!     let offset = b.iadd_imm(offset, 64);
//!     Rewrite::Value(b.emit(b.current_type(), LoadSsbo { buffer, offset, align, access }))
//! });
//! assert!(progress.changed() && shader.to_string().contains("load_ssbo 3, 72"));
//! # Ok::<(), ir_core::text::ParseError>(())
//! ```

mod build;
pub mod eval;
mod fold;
mod pass;

pub use build::Builder;
pub use build::control::LoopLabels;
pub use build::integers::Signedness;
pub use fold::fold;
pub use pass::error::{PassError, require_io_form, require_stage};
pub use pass::named::{Pass, PassArgs, PassCall};
pub use pass::observe::Observer;
pub use pass::rewrite::{Progress, Rewrite, rewrite, rewrite_each, try_rewrite, try_rewrite_each};
