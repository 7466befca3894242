//! The backend for Adreno 6xx GPUs. `docs/backend-ir3.md` describes its output.
//!
//! Stages meet in three places: local memory leads into control and geometry shaders, two buffers
//! lead into the evaluation shader, and the varying store (VPC) leads into the fragment shader.
//!
//! ```
//! use backend_ir3::{Key, Options, compile, ir_core};
//!
//! let text = r#"
//!     var output @position: f32x4 [builtin=position]
//!     entry vertex "main" @main(@position)
//!     fn @main() {
//!       store @position, f32x4(0.0, 0.0, 0.0, 1.0)
//!     }"#;
//! let stages = vec![ir_core::text::parse(text, &[])?];
//! let compiled = compile(stages, &Key::default(), &Options::default(), &mut ())?;
//! let vpc = compiled.layout.vpc.unwrap();
//! assert_eq!((vpc.position, vpc.stride), (0, 4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
pub mod descriptor_field;
mod hardware;
pub mod intrinsics;
mod key;
pub mod layout;
mod lower;
#[cfg(feature = "model")]
mod model;

pub use backend::{Ir3, compile};
pub use ir_backend::driver_api::*;
pub use key::{Key, StorageDescriptors};
pub use layout::Layout;
