//! What every GPU backend is built from.
//!
//! A backend implements [`Backend`]: a few steps that are particular to its GPU. [`compile`] runs
//! those in order, between the steps that all GPUs share. `docs/writing-a-backend.md` follows a
//! small one from start to end.
//!
//! A driver needs only its own backend crate, which passes on what [`driver_api`] lists.
//!
//! | feature | gives |
//! |---|---|
//! | `json` (default) | keys from and to JSON, and layouts as JSON |
//! | `model` (default) | the executor, and `Backend::model` to run lowered code on |
//! | `legacy_io` | compiling shaders whose I/O is in legacy form |

mod backend;
mod driver;
mod error;
mod facts;
mod hardware;
mod key;
mod layout;
pub mod lowering;
#[cfg(feature = "model")]
pub mod model;
mod options;
pub mod resources;
pub mod serialize;
pub mod slot;

pub use backend::Backend;
pub use driver::alone::compile_alone;
pub use driver::loose::{DRIVER_SET, bind_loose_resources};
pub use driver::resources::{DescriptorStep, derive_resources};
pub use driver::{Compilation, Compiled, compile, compile_with_descriptors, legalize};
pub use error::CompileError;
pub use facts::{DistanceMasks, Distances, StageFacts};
pub use hardware::Hardware;
pub use hardware::instructions::InstructionSet;
pub use hardware::limits::Limits;
pub use hardware::operations::{LeftToDriver, Listed, Operation, lacks_feature};
#[cfg(feature = "json")]
pub use key::KeyError;
pub use key::state::{ProvokingVertex, Robustness, SampleShading, SubgroupSizes};
pub use key::{Assumptions, Neighbours, NextStage, PipelineKey, TessDomain};
pub use layout::PipelineLayout;
pub use layout::address::{Component, HardwareAddress};
pub use layout::buffers::{BufferBinding, BufferTable};
pub use layout::grid::{Grid, GridRow};
pub use layout::io_table::{IoRow, IoTable};
pub use layout::stage::{Capture, FragmentState, Resources};
pub use layout::text::{LayoutText, hex};
pub use options::Options;
pub use resources::table::DescriptorTable;
// The crates whose types appear here, so that one dependency is enough.
#[cfg(feature = "model")]
pub use ir_exec;
pub use {ir_builder, ir_core, ir_passes, ir_spirv, linker};

/// What a driver needs besides its backend's own key, layout and intrinsics: to read SPIR-V, to
/// compile it, and to walk the result. A backend crate re-exports all of it.
pub mod driver_api {
    #[cfg(feature = "model")]
    pub use ir_exec;
    pub use {ir_builder, ir_core, ir_passes, ir_spirv, linker};

    pub use crate::{
        Backend, CompileError, Compiled, DescriptorTable, InstructionSet, LeftToDriver, NextStage,
        Operation, Options, PipelineKey, PipelineLayout, ProvokingVertex, Robustness,
        SampleShading, StageFacts, SubgroupSizes, TessDomain, derive_resources, resources,
    };
}
