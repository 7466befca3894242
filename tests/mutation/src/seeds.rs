//! Sound inputs to start from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ir_core::Shader;
use slotwise::Module;
use walkdir::WalkDir;

use crate::Form;

/// The repository's examples, tests and samples, and the programs that the generator's `dump` example
/// wrote for seeds 0 to 7.
pub(crate) static PIPELINES: LazyLock<Vec<Vec<Shader>>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = [
        "examples",
        "crates",
        "tests/judges",
        "tests/mutation/generated",
    ];
    folders
        .into_iter()
        .flat_map(|folder| pipelines_in(&root.join(folder)))
        .collect()
});

/// The repository's own shaders, as inputs in `form`.
pub fn seeds(form: Form) -> Vec<Vec<u8>> {
    PIPELINES
        .iter()
        .filter_map(|stages| form.write_all(stages))
        .collect()
}

/// The pipelines under `folder`: each `.sir` file, and the `.spv` files that share a name up to its
/// first dot.
pub fn pipelines_in(folder: &Path) -> Vec<Vec<Shader>> {
    let mut pipelines: BTreeMap<PathBuf, Vec<Shader>> = BTreeMap::new();
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
    {
        let path = entry.path();
        let bytes = || fs::read(path).expect("a seed can be read");
        let stages = match path.extension().and_then(|extension| extension.to_str()) {
            Some("spv") => Vec::from_iter(read(&bytes())),
            Some("sir") => text_stages(&String::from_utf8_lossy(&bytes())),
            _ => continue,
        };
        let name = path.with_file_name(path.file_prefix().unwrap_or_default());
        pipelines.entry(name).or_default().extend(stages);
    }
    pipelines
        .into_values()
        .filter(|stages| !stages.is_empty())
        .collect()
}

fn read(bytes: &[u8]) -> Option<Shader> {
    Module::from_bytes(bytes).map(Module::into_shader).ok()
}

/// The linker's tests hold several stages, each from its `shader` line.
fn text_stages(text: &str) -> Vec<Shader> {
    let parts: Vec<_> = text.split("\nshader ").skip(1).collect();
    if parts.len() < 2 {
        return Vec::from_iter(read(text.as_bytes()));
    }
    parts
        .iter()
        .filter_map(|part| read(format!("shader {part}").as_bytes()))
        .collect()
}
