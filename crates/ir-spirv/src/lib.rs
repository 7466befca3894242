//! The SPIR-V reader and writer for the slotwise shader IR.
//!
//! [`read()`] takes SPIR-V 1.0 to 1.6 of any shader stage and gives a validated shader; [`write()`]
//! goes back. Instructions that the IR does not model, such as ray tracing's, pass through both.
//! On the way to a GPU, [`lower_opaque`] turns most of those into the IR's own.
//!
//! ```
//! let shader = ir_core::text::parse("shader compute\nfn @main() {\n}", &[])?;
//! let words = ir_spirv::write(&shader)?;
//! let module = ir_spirv::read_words(&words)?;
//! assert_eq!(module.shader.stage(), Some(ir_core::Stage::Compute));
//!
//! let error = ir_spirv::read(b"#version 450\nvoid main() {}").unwrap_err();
//! assert!(error.to_string().contains("GLSL source text"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod finish;
mod grammar;
mod lower;
mod read;
mod strip;
mod tables;
mod write;

pub use finish::{canonicalize_ids, trim_capabilities, trim_declared_capabilities};
pub use lower::{PASSES, lower_opaque};
pub use read::{Module, ReadError, read, read_words};
pub use strip::{Strip, strip};
pub use write::{WriteError, write};
