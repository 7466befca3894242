//! The backend for Intel GPUs of generation 12.5. `docs/backend-brw.md` describes its output.
//!
//! Stages pass data in URB entries made of 16-byte slots, and a map says what each slot holds.
//!
//! ```
//! use backend_brw::{Key, Options, compile};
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
pub struct Brw;

impl Backend for Brw {
    type Key = Key;
    type Layout = Layout;

    const NAME: &'static str = "brw";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::BRW];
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
        model::BrwModel::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }
}
