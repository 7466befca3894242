//! The backend for Adreno 6xx GPUs. `docs/backend-ir3.md` describes its output.
//!
//! Stages meet in three places: local memory leads into control and geometry shaders, two buffers
//! lead into the evaluation shader, and the varying store (VPC) leads into the fragment shader.
//!
//! ```
//! use backend_ir3::{Key, Options, compile};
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
    Backend, CompileError, Compiled, NextStage, Options, PipelineKey, PipelineLayout, TessDomain,
};

/// This backend, for code that works with any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ir3;

impl Backend for Ir3 {
    type Key = Key;
    type Layout = Layout;

    const NAME: &'static str = "ir3";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::IR3];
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
        model::Ir3Model::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }
}
