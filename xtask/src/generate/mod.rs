//! Files that are committed, but made from others.

mod c_header;
mod intrinsics;
mod listings;
mod operations;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Error, Result};
pub(crate) use intrinsics::{DeclaredSet, declared_sets};

use crate::workspace::{self, root};

/// How many of the lines that a stale file would lose are shown.
const MAX_LOST_LINES: usize = 20;

struct GeneratedFile {
    /// From the root of the workspace.
    path: PathBuf,
    text: String,
}

impl GeneratedFile {
    /// Nothing if the file is as `committed`. Otherwise says so, and lists the lines that it loses.
    fn staleness(&self, committed: &str) -> Vec<String> {
        if committed.lines().eq(self.text.lines()) {
            return Vec::new();
        }
        let kept: HashSet<_> = self.text.lines().collect();
        let lost = committed.lines().filter(|line| !kept.contains(line));
        let mut faults = vec![format!(
            "{} is stale; run `cargo xtask docs`",
            self.path.display()
        )];
        faults.extend(
            lost.take(MAX_LOST_LINES)
                .map(|line| format!("  gone: {line}")),
        );
        faults
    }
}

fn docs() -> Result<Vec<GeneratedFile>> {
    let sets = declared_sets();
    let mut files = listings::all(&sets)?;
    files.extend(c_header::files(&sets)?);
    files.push(GeneratedFile {
        path: "docs/intrinsics.md".into(),
        text: intrinsics::page(&sets),
    });
    files.push(GeneratedFile {
        path: "docs/operations.md".into(),
        text: operations::page(),
    });
    Ok(files)
}

pub(crate) fn write_docs() -> Result<()> {
    write(docs()?)
}

pub(crate) fn write_c_header() -> Result<()> {
    write(c_header::files(&declared_sets())?)
}

fn write(files: impl IntoIterator<Item = GeneratedFile>) -> Result<()> {
    for file in files {
        fs::write(root().join(file.path), file.text)?;
    }
    Ok(())
}

/// Each file that `cargo xtask docs` would change, with the lines that it would lose.
pub(crate) fn stale_docs() -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for file in docs()? {
        // A missing file is as stale as an empty one.
        let committed = fs::read_to_string(root().join(&file.path)).unwrap_or_default();
        faults.extend(file.staleness(&committed));
    }
    Ok(faults)
}

/// Compiles each committed `NAME.spv` again, from the GLSL in `NAME`.
pub(crate) fn compile_shaders() -> Result<()> {
    let judges = workspace::judges()?;
    for pipeline in judges::own_pipelines() {
        for output in pipeline.stages {
            let source = output.with_extension("");
            judges
                .compile_glsl(&source, &[], &output)
                .map_err(Error::msg)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_file_is_reported_with_the_lines_that_it_loses() {
        let file = GeneratedFile {
            path: "list.txt".into(),
            text: "added\nkept\n".to_owned(),
        };
        assert_eq!(file.staleness("added\r\nkept\r\n"), [""; 0]);
        assert_eq!(
            file.staleness("kept\nlost\n"),
            ["list.txt is stale; run `cargo xtask docs`", "  gone: lost"]
        );
    }
}
