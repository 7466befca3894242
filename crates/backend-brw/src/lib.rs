//! The backend for Intel GPUs of generation 12.5. `docs/backend-brw.md` describes its output.
//!
//! Stages pass data in URB entries made of 16-byte slots, and a map says what each slot holds.
//!
//! ```
//! use backend_brw::{Key, Options, compile, ir_core};
//! use ir_core::Location;
//!
//! let text = r#"
//!     var input @uv: f32x2 [location=5]
//!     var output @out: f32x2 [location=3]
//!     entry vertex "main" @main(@uv, @out)
//!     fn @main() {
//!       %uv: f32x2 = load @uv
//!       store @out, %uv
//!     }"#;
//! let stages = vec![ir_core::text::parse(text, &[])?];
//! let compiled = compile(stages, &Key::default(), &Options::default(), &mut ())?;
//! assert_eq!(compiled.layout.stages[0].outputs.slot(Location::Generic(3)), Some(7));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
pub mod descriptors;
mod hardware;
pub mod intrinsics;
mod key;
pub mod layout;
mod lower;
#[cfg(feature = "model")]
mod model;

pub use backend::{Brw, compile};
pub use ir_backend::driver_api::*;
pub use key::{Chip, Key};
pub use layout::Layout;
