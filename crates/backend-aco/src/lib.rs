//! The backend for AMD GPUs of the GFX10.3 generation. `docs/backend-aco.md` describes its output.
//!
//! This hardware has no I/O space. Shaders fetch their own attributes, hand varyings on through
//! shared memory (LDS) and ring buffers, and *export* what fixed-function hardware needs.
//!
//! ```
//! use backend_aco::{Key, Options, compile, ir_core};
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
//! assert!(compiled.stages[0].to_string().contains("load_buffer_amd"));
//! assert_eq!(compiled.layout.io.rows()[1].address, "export 12.x");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod hardware;
pub mod intrinsics;
mod key;
pub mod layout;
mod lower;
#[cfg(feature = "model")]
mod model;
mod parts;

pub use backend::{Aco, compile};
pub use hardware::descriptor::descriptor_field;
pub use hardware::format::{Channels, ColorFormat, Numeric, Packing, VertexFormat};
pub use ir_backend::driver_api::*;
pub use key::{Key, VertexAttribute, VertexBinding};
pub use layout::Layout;
pub use parts::Part;
