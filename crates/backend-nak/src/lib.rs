//! The backend for NVIDIA GPUs, Turing and later. `docs/backend-nak.md` describes its output.
//!
//! All I/O lies in one fixed space of byte addresses, so a stage needs little from its neighbours.
//!
//! ```
//! use backend_nak::{Key, Options, compile};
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

mod compile;
mod hardware;
pub mod intrinsics;
mod key;
pub mod layout;
mod lower;
mod model;
mod passes;

pub use compile::compile;
use ir_builder::{Observer, Pass};
use ir_core::Shader;
use ir_core::intrinsic::IntrinsicSet;
pub use key::Key;
pub use layout::Layout;
use linker::backend::Assumptions;
pub use linker::backend::{
    Backend, CompileError, Compiled, Options, PipelineKey, PipelineLayout, TessDomain,
};

/// This backend, for code that works with any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nak;

impl Backend for Nak {
    type Key = Key;
    type Layout = Layout;

    const NAME: &'static str = "nak";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::NAK];
    const PASSES: &'static [Pass] = passes::PASSES;

    fn compile(
        stages: Vec<Shader>,
        key: &Key,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Compiled<Layout>, CompileError> {
        compile(stages, key, options, observer)
    }

    fn model(layout: &Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static {
        model::NakModel::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }
}
