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
//! watch each pass, use a [`Module`]. A driver needs none of this crate: it depends on its own backend.
//!
//! Later releases only add to the API of this crate and the others, and read the IR that this one stores.
//!
//! | feature | gives |
//! |---|---|
//! | `command` (default) | the `slotwise` binary; as a library, turn it off to build less |
//! | `legacy_io` | reading IR whose I/O is in legacy form |

mod error;
mod list;
mod module;
mod options;
mod pipeline;
#[doc(hidden)]
pub mod stamp;
mod strip;
mod target;
mod text;

pub use backend_aco as aco;
pub use backend_brw as brw;
pub use backend_ir3 as ir3;
pub use backend_nak as nak;
pub use error::Error;
pub use linker::backend::{Backend, Compiled, PipelineKey};
pub use module::Module;
pub use options::Options;
pub use strip::Strip;
pub use target::intrinsic_sets;
// The crates whose types appear here, so that one dependency is enough.
pub use {ir_builder, ir_core, ir_spirv, linker};
// What the command and this workspace's tools are built from. It is not API.
#[doc(hidden)]
pub use {
    list::{ListError, ListLine, PipelineList},
    pipeline::{pipeline_order, specialize},
    target::{ForBackend, Target, passes},
    text::{NotText, decode_text},
};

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
    module.to_words(options)
}

/// Optimises the stages of a pipeline together. They may come in any order, and go back in the same
/// one. The results work only with each other, and carry a stamp by which slotwise refuses any
/// other partner: see [`Error::NotLinkedTogether`].
///
/// Each has one entry point: see [`Module::select_entry_point`].
pub fn link(stages: &[impl AsRef<[u32]>], options: &Options) -> Result<Vec<Vec<u32>>, Error> {
    let (positions, mut shaders) = pipeline::prepare(stages, options)?;
    if let Err(error) = linker::link_to_variables(&mut shaders, &options.for_linker(), &mut ()) {
        return Err(Error::Link { error, positions });
    }
    stamp::reserve(&mut shaders);
    let mut files = Vec::with_capacity(shaders.len());
    for (&position, shader) in positions.iter().zip(shaders) {
        let words = Module::from(shader).to_words(options);
        files.push(bytes_from_words(
            &words.map_err(|error| error.in_stage(position))?,
        ));
    }
    stamp::seal(&mut files);

    let mut linked = vec![Vec::new(); stages.len()];
    for (position, bytes) in positions.into_iter().zip(files) {
        linked[position] = words_from_bytes(&bytes)?;
    }
    Ok(linked)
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
    let (positions, shaders) = pipeline::prepare(stages, options)?;
    B::compile(shaders, key, &options.for_backend(), &mut ())
        .map_err(|error| Error::Link { error, positions })
}

/// The words of a SPIR-V file, in this machine's byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let (chunks, rest) = bytes.as_chunks();
    let first = chunks.first().copied();
    let big_endian = first == Some(spirv::MAGIC_NUMBER.to_be_bytes());
    if !(rest.is_empty() && (big_endian || first == Some(spirv::MAGIC_NUMBER.to_le_bytes()))) {
        // The reader says what the bytes are instead.
        ir_spirv::read(bytes)?;
    }
    let convert = if big_endian {
        u32::from_be_bytes
    } else {
        u32::from_le_bytes
    };
    Ok(chunks.iter().copied().map(convert).collect())
}

/// The bytes of a SPIR-V file, little-endian.
pub fn bytes_from_words(words: &[u32]) -> Vec<u8> {
    words
        .iter()
        .map(|word| word.to_le_bytes())
        .collect::<Vec<_>>()
        .into_flattened()
}
