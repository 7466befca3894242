//! The backend for AMD GPUs of the GFX10.3 generation. `docs/backend-aco.md` describes its output.
//!
//! This hardware has no I/O space. Shaders fetch their own attributes, hand varyings on through
//! shared memory (LDS) and ring buffers, and *export* what fixed-function hardware needs.
//!
//! ```
//! use backend_aco::{Key, Options, compile};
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
//! assert!(compiled.stages[0].to_string().contains("load_typed_buffer_amd"));
//! assert_eq!(compiled.layout.io.rows()[1].address, "export 12.x");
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
pub use hardware::format::{Channels, ColorFormat, Numeric, VertexFormat};
use ir_builder::{Observer, Pass};
use ir_core::Shader;
use ir_core::intrinsic::IntrinsicSet;
pub use key::{Key, VertexAttribute, VertexBinding};
pub use layout::Layout;
use linker::backend::Assumptions;
pub use linker::backend::{
    Backend, CompileError, Compiled, NextStage, Options, PipelineKey, PipelineLayout, TessDomain,
};

/// This backend, for code that works with any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aco;

impl Backend for Aco {
    type Key = Key;
    type Layout = Layout;

    const NAME: &'static str = "aco";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::ACO];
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
        model::AcoModel::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }
}
