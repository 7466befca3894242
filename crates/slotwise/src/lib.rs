//! Optimises, links and lowers SPIR-V shaders.
//!
//! [`optimize`] and [`link`] take words and give words, and [`compile`] gives a GPU's layout:
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders"))?;
//! let vertex = slotwise::words_from_bytes(&std::fs::read("lit.vert.spv")?)?;
//! let fragment = slotwise::words_from_bytes(&std::fs::read("lit.frag.spv")?)?;
//! let options = slotwise::Options::default().specialize("SPECULAR", false);
//! let linked: Vec<Vec<u32>> = slotwise::link(&[&vertex, &fragment], &options)?;
//! assert!(linked[0].len() < vertex.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To read a shader once and specialise it many times, to pick an entry point, to see warnings, or to
//! watch each pass, use a [`Module`]. A [`Pipeline`] is several modules, to link or compile.
//! A driver needs none of this crate: it depends on its own backend.
//!
//! | feature | gives |
//! |---|---|
//! | `command` (default) | the `slotwise` binary and the `command` module; turn it off to build less |
//! | `legacy_io` | reading IR whose I/O is in legacy form |

// The command names this crate as any other program does. `tests/outside.rs` also builds it as one.
#[cfg(feature = "command")]
extern crate self as slotwise;

#[cfg(feature = "command")]
pub mod command;
mod error;
mod key;
mod linked;
mod list;
mod module;
mod needs;
mod options;
mod pipeline;
mod stamp;
mod target;
mod text;
mod transform;
mod words;

pub use backend_aco as aco;
pub use backend_brw as brw;
pub use backend_ir3 as ir3;
pub use backend_nak as nak;
pub use error::Error;
pub use ir_backend::{Backend, Compiled, PipelineKey};
pub use ir_core::ResourceLayout;
pub use ir_passes::opt::Tuning;
pub use ir_spirv::Strip;
pub use key::set_key_field;
pub use linked::{Linked, compiled_to_text};
pub use list::{ListError, ListLine, PipelineList};
pub use module::{Form, Module};
pub use needs::{Attribute, Needs};
pub use options::{Flag, FlagError, Job, Options};
pub use pipeline::{Pipeline, pipeline_order};
pub use stamp::Stamp;
pub use target::{ForBackend, Target, intrinsic_sets, passes};
pub use text::{NotText, decode_text};
pub use transform::Transform;
pub use words::{bytes_from_words, words_from_bytes};
// The crates that this one is made of, so that one dependency is enough.
pub use {ir_backend, ir_builder, ir_core, ir_exec, ir_passes, ir_spirv, linker};

/// Optimises a module. Its entry points, interface and bindings stay as they are.
///
/// ```
/// let error = slotwise::optimize(&[1, 2, 3], &Default::default()).unwrap_err();
/// assert!(matches!(error, slotwise::Error::Read(_)));
/// ```
pub fn optimize(words: &[u32], options: &Options) -> Result<Vec<u32>, Error> {
    let mut module = Module::from_words(words)?;
    module.specialize(options)?;
    module.optimize(options, &mut ());
    module.transform(options, &mut ())?;
    module.to_words(options)
}

/// Optimises the stages of a pipeline together. They may come in any order, and go back in the same
/// one. The results work only with each other, and carry a stamp by which slotwise refuses any
/// other partner: see [`Error::NotLinkedTogether`].
///
/// Each has one entry point: see [`Module::select_entry_point`].
pub fn link(stages: &[impl AsRef<[u32]>], options: &Options) -> Result<Vec<Vec<u32>>, Error> {
    link_to_words(Pipeline::from_words(stages)?, options)
}

/// [`link`] for stages that several fragment shaders share, or that have none, as in a depth pass.
/// The results work with each of the fragment shaders, and with no other: see [`Pipeline::shared`].
///
/// ```
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders"))?;
/// let vertex = slotwise::words_from_bytes(&std::fs::read("lit.vert.spv")?)?;
/// let options = slotwise::Options::default();
/// let depth_only = slotwise::link_shared(&[&vertex], &options)?;
/// assert!(depth_only[0].len() < slotwise::optimize(&vertex, &options)?.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn link_shared(
    stages: &[impl AsRef<[u32]>],
    options: &Options,
) -> Result<Vec<Vec<u32>>, Error> {
    link_to_words(Pipeline::shared(pipeline::read_stages(stages)?)?, options)
}

/// Gives the results in the order that the stages were given.
fn link_to_words(mut pipeline: Pipeline, options: &Options) -> Result<Vec<Vec<u32>>, Error> {
    pipeline.specialize(options)?;
    let positions = pipeline.positions().to_vec();
    let linked = pipeline.link(options, &mut ())?;
    let files = linked.to_bytes(|_| Form::Spirv, options)?;

    let mut results = vec![Vec::new(); files.len()];
    for (position, bytes) in positions.into_iter().zip(files) {
        results[position] = words_from_bytes(&bytes)?;
    }
    Ok(results)
}

/// Links the stages of a pipeline, which may come in any order, and lowers them for a GPU.
///
/// ```
/// use slotwise::nak::{Key, Nak};
///
/// # let read = |name| {
/// #     let bytes = std::fs::read(format!("{}/shaders/{name}", env!("CARGO_MANIFEST_DIR")));
/// #     slotwise::words_from_bytes(&bytes.unwrap())
/// # };
/// let stages = [read("lit.vert.spv")?, read("lit.frag.spv")?];
/// let compiled = slotwise::compile::<Nak>(&stages, &Key::default(), &Default::default())?;
/// let first = &compiled.layout.io.rows()[0];
/// assert_eq!((&*first.name, &*first.address), ("position", "0x080"));
/// # Ok::<(), slotwise::Error>(())
/// ```
pub fn compile<B: Backend>(
    stages: &[impl AsRef<[u32]>],
    key: &B::Key,
    options: &Options,
) -> Result<Compiled<B::Layout>, Error> {
    let mut pipeline = Pipeline::from_words(stages)?;
    pipeline.specialize(options)?;
    pipeline.compile::<B>(key, options, &mut ())
}
