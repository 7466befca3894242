//! The backend for NVIDIA GPUs, Turing and later. `docs/backend-nak.md` describes its output.
//!
//! All I/O lies in one fixed space of byte addresses, so a stage needs little from its neighbours.
//!
//! ```
//! use backend_nak::{Key, Options, compile, ir_core};
//!
//! let text = r#"
//!     var input @corner: f32x4 [location=1]
//!     var output @position: f32x4 [builtin=position]
//!     entry vertex "main" @main(@corner, @position)
//!     fn @main() {
//!       %corner: f32x4 = load @corner
//!       store @position, %corner
//!     }"#;
//! let stages = vec![ir_core::text::parse(text, &[])?];
//! let compiled = compile(stages, &Key::default(), &Options::default(), &mut ())?;
//! assert!(compiled.stages[0].to_string().contains("ald_nv"));
//! assert_eq!(compiled.layout.io.rows()[0].address, "0x090");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomics;
mod backend;
pub mod descriptors;
mod hardware;
mod images;
pub mod intrinsics;
mod key;
mod late;
pub mod layout;
mod lower;
#[cfg(feature = "model")]
mod model;

pub use backend::{Nak, compile};
pub use ir_backend::driver_api::*;
pub use key::Key;
pub use layout::Layout;
