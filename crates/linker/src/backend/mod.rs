//! What all backends share. `docs/targets.md` describes it.
//!
//! To use a backend, call [`Backend::compile`] with its [`PipelineKey`]. The result has a
//! [`PipelineLayout`], which is partly made of the types here.
//!
//! To write one, see [`author`].

pub mod author;
mod key;
mod layout;
mod loose;
#[doc(hidden)]
pub mod support;

use ir_builder::{Observer, Pass};
use ir_core::Shader;
use ir_core::intrinsic::IntrinsicSet;
pub use key::{Assumptions, KeyError, NextStage, PipelineKey, TessDomain};
pub use layout::PipelineLayout;
pub use layout::buffers::{BufferBinding, BufferTable};
pub use layout::grid::{Grid, GridRow};
pub use layout::io_table::{IoRow, IoTable};
pub use layout::stage::{Capture, FragmentState, Resources};
pub use loose::{DRIVER_SET, bind_loose_resources};

use crate::Report;

/// Why a pipeline cannot be compiled. It knows a stage by its position in the pipeline.
pub type CompileError = crate::LinkError;

/// One GPU's lowering, for code that works with any.
pub trait Backend {
    /// The pipeline state that the code depends on.
    type Key: PipelineKey;
    /// All that the driver must program.
    type Layout: PipelineLayout;

    /// What `--target` calls it.
    const NAME: &'static str;
    /// Its intrinsics, for parsers.
    const SETS: &'static [&'static IntrinsicSet];
    /// Its passes that can be run by name.
    const PASSES: &'static [Pass] = &[];

    /// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
    fn compile(
        stages: Vec<Shader>,
        key: &Self::Key,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Compiled<Self::Layout>, CompileError>;

    /// The hardware as the driver would program it from `layout`, for the executor.
    fn model(layout: &Self::Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static;

    /// What code that is compiled with `key` takes for granted.
    fn assumptions(key: &Self::Key) -> Assumptions;
}

/// How to compile, on any target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Makes no optimisation that could alter the bits of a float.
    pub exact: bool,
    /// Does not link: each stage works with any neighbour that the API would match it with.
    pub separate: bool,
    /// Lets a stage start to read a uniform buffer or push constant that only its neighbour read.
    /// The pipeline layout must then show it to both.
    pub move_uniforms: bool,
}

impl Options {
    /// These options, with [`Options::exact`] set.
    #[must_use]
    pub fn with_exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// These options, with [`Options::separate`] set.
    #[must_use]
    pub fn with_separate(self, separate: bool) -> Self {
        Self { separate, ..self }
    }

    /// These options, with [`Options::move_uniforms`] set.
    #[must_use]
    pub fn with_move_uniforms(self, move_uniforms: bool) -> Self {
        Self {
            move_uniforms,
            ..self
        }
    }

    /// What to give the optimiser between lowerings.
    pub fn optimizer(&self) -> ir_passes::opt::OptOptions {
        ir_passes::opt::OptOptions::for_target().with_exact(self.exact)
    }
}

/// A lowered pipeline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled<Layout> {
    /// The stages, with I/O in driver form.
    pub stages: Vec<Shader>,
    /// All that the driver must program.
    pub layout: Layout,
    /// What linking did, if there was any.
    pub report: Option<Report>,
}
