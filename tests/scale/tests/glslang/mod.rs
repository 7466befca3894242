//! Compiles shapes, for the tests and the benchmark.

use judges::Judges;
use scale::{Language, Shape};
use slotwise::{Module, Options};

/// A shape at a size, as SPIR-V.
pub(crate) fn compile(judges: &Judges, shape: &Shape, size: u64) -> Vec<u32> {
    let text = (shape.source)(size);
    if shape.language == Language::Ir {
        return Module::from_bytes(text.as_bytes())
            .unwrap()
            .to_words(&Options::default())
            .unwrap();
    }
    let scratch = tempfile::tempdir().unwrap();
    let [source, output] = ["shape.comp", "shape.spv"].map(|name| scratch.path().join(name));
    std::fs::write(&source, text).unwrap();
    judges
        .compile_glsl(&source, &["--target-env", "vulkan1.1"], &output)
        .unwrap();
    judges::read_words(&output)
}
