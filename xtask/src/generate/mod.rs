//! Files that are committed, but made from others.

mod api;
mod intrinsics;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
pub(crate) use intrinsics::{Declared, declared_sets};

use crate::workspace::{self, root};

/// Each generated text, by its path from the root.
fn docs() -> Result<Vec<(PathBuf, String)>> {
    let mut files = api::listings()?;
    files.push((
        "docs/intrinsics.md".into(),
        intrinsics::page(&declared_sets()),
    ));
    Ok(files)
}

pub(crate) fn write_docs() -> Result<()> {
    docs()?
        .iter()
        .try_for_each(|(path, text)| Ok(fs::write(root().join(path), text)?))
}

/// Each file that `cargo xtask docs` would change, with the lines that it would lose.
pub(crate) fn stale_docs() -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for (path, fresh) in docs()? {
        let committed = fs::read_to_string(root().join(&path)).unwrap_or_default();
        if !committed.lines().eq(fresh.lines()) {
            faults.push(format!(
                "{} is stale; run `cargo xtask docs`",
                path.display()
            ));
            let gone = api::breaks(&committed, &fresh).into_iter().take(20);
            faults.extend(gone.map(|line| format!("  gone: {line}")));
        }
    }
    Ok(faults)
}

pub(crate) fn compile_shaders() -> Result<()> {
    let judges = workspace::judges()?;
    let mut files = judges::own_pipelines()
        .into_iter()
        .flat_map(|pipeline| pipeline.stages);
    files.try_for_each(|file| {
        judges
            .compile_glsl(&file.with_extension(""), &[], &file)
            .map_err(|error| anyhow!(error))
    })
}
