use judges::Judges;
use scale::Shape;

/// A shape at a size, as SPIR-V.
pub(crate) fn compile(judges: &Judges, shape: &Shape, size: u64) -> Vec<u32> {
    let scratch = tempfile::tempdir().unwrap();
    let [source, output] = ["shape.comp", "shape.spv"].map(|name| scratch.path().join(name));
    std::fs::write(&source, (shape.source)(size)).unwrap();
    judges.compile_glsl(&source, &["--target-env", "vulkan1.1"], &output).unwrap();
    judges::read_words(&output)
}
