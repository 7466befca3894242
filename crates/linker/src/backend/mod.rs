//! What all backends share.
//!
//! A backend's `compile` has three parts. [`prepare`] inlines, optimises and links the stages, and
//! leaves semantic I/O and explicit memory. The backend then puts its own intrinsics in their place,
//! with passes from [`ir_passes::target`]. [`finish`] makes each stage ready for instruction
//! selection, and checks that it is.

mod alone;
mod buffers;
mod finish;
mod io_table;
mod key;
mod prepare;
mod state;

use std::fmt::Display;

pub use alone::compile_alone;
pub use buffers::{BufferBinding, BufferTable};
pub use finish::{InstructionSet, finish};
pub use io_table::{IoRow, IoTable};
use ir_builder::{Observer, Pass};
use ir_core::Shader;
use ir_core::intrinsic::IntrinsicSet;
pub use key::{KeyError, PipelineKey};
pub use prepare::{DRIVER_SET, Hardware, Prepared, bind_loose_resources, prepare};
use serde::Serialize;
pub use state::{TessDomain, shades_samples};

use crate::Report;

/// Why a pipeline cannot be compiled. It knows a stage by its position in the pipeline.
pub type CompileError = crate::LinkError;

/// One GPU's lowering, for code that works with any.
pub trait Backend {
    /// The pipeline state that the code depends on.
    type Key: PipelineKey;
    /// All that the driver must program. It displays as a table.
    type Layout: Serialize + Display;

    /// What `--target` calls it.
    const NAME: &'static str;
    /// Its intrinsics, for parsers.
    const SETS: &'static [&'static IntrinsicSet];
    /// Its passes that can be run by name.
    const PASSES: &'static [Pass];

    /// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
    fn compile(
        stages: Vec<Shader>,
        key: &Self::Key,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Compiled<Self::Layout>, CompileError>;

    /// The hardware as the driver would program it from `layout`, for the executor.
    fn model(layout: &Self::Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static;

    /// What the executor must assume to run code that was compiled with `key`.
    fn assumptions(key: &Self::Key) -> Assumptions;
}

/// State that lowered code has built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assumptions {
    /// The invocations in a subgroup.
    pub subgroup_size: u32,
    /// The vertices in an input patch, if the code depends on that.
    pub patch_vertices: Option<u32>,
    /// The steps in a pixel that interpolation offsets are rounded to, if they are coarse.
    pub offset_steps: Option<u32>,
}

impl Assumptions {
    /// Assumptions from their parts.
    pub fn new(subgroup_size: u32, patch_vertices: Option<u32>) -> Self {
        Self { subgroup_size, patch_vertices, offset_steps: None }
    }

    /// These assumptions, with [`Assumptions::offset_steps`] set.
    #[must_use]
    pub fn with_offset_steps(self, steps: u32) -> Self {
        Self { offset_steps: Some(steps), ..self }
    }
}

/// How to compile, on any target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Makes no optimisation that could alter the bits of a float.
    pub exact: bool,
    /// Does not link: each stage works with any neighbour that the API would match it with.
    pub separate: bool,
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

impl<Layout> Compiled<Layout> {
    /// A lowered pipeline from its parts.
    pub fn new(stages: Vec<Shader>, layout: Layout, report: Option<Report>) -> Self {
        Self { stages, layout, report }
    }
}

/// For `#[serde(serialize_with)]`: writes a value, such as a stage or a location, as it displays.
pub fn as_text<S: serde::Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

/// For `map_err`: blames the stage at `position`.
pub fn in_stage(position: usize) -> impl Fn(ir_builder::PassError) -> CompileError {
    CompileError::in_stage(position)
}
