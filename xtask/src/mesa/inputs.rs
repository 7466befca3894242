//! Finding the pipelines to compare.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use slotwise::ListLine;
use spirv::{ExecutionModel, Op};

use crate::workspace;

/// One pipeline.
pub(super) struct Input {
    /// Its line in the list, or its position among the pipelines that were found, from 1.
    pub(super) number: usize,
    pub(super) stages: Vec<PathBuf>,
}

impl Input {
    pub(super) fn has_in_path(&self, text: &str) -> bool {
        self.stages
            .iter()
            .any(|path| path.to_string_lossy().contains(text))
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = &self.stages[0];
        let shown = first.strip_prefix(workspace::root()).unwrap_or(first);
        write!(f, "{} {}", self.number, shown.display())
    }
}

/// The pipelines of a list or a folder, or else the project's own.
pub(super) fn find(path: Option<&Path>) -> Result<Vec<Input>> {
    let Some(path) = path else {
        return Ok(numbered(
            judges::own_pipelines()
                .into_iter()
                .map(|pipeline| pipeline.stages),
        ));
    };
    let list = if path.is_dir() {
        path.join("pipelines.txt")
    } else {
        path.to_owned()
    };
    if path.is_dir() && !list.exists() {
        return by_name(path);
    }
    let mut inputs = Vec::new();
    for ListLine { number, stages, .. } in workspace::pipelines(&list)? {
        for stage in &stages {
            ensure!(
                stage.is_file(),
                "{}:{number}: there is no {}",
                list.display(),
                stage.display()
            );
        }
        inputs.push(Input { number, stages });
    }
    Ok(inputs)
}

/// Files of one folder whose names agree up to the first dot are a pipeline. A compute shader is
/// one by itself.
fn by_name(folder: &Path) -> Result<Vec<Input>> {
    let mut pipelines: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for file in workspace::files(folder, "spv")? {
        let words = slotwise::words_from_bytes(&std::fs::read(&file)?)
            .with_context(|| file.display().to_string())?;
        let is_compute = words.len() > judges::HEADER_WORDS
            && judges::instructions(&words).any(|(op, operands)| {
                op == Op::EntryPoint
                    && operands.first() == Some(&(ExecutionModel::GLCompute as u32))
            });
        let name = match file.file_prefix() {
            Some(prefix) if !is_compute => file.with_file_name(prefix),
            _ => file.clone(),
        };
        pipelines.entry(name).or_default().push(file);
    }
    Ok(numbered(pipelines.into_values()))
}

fn numbered(pipelines: impl Iterator<Item = Vec<PathBuf>>) -> Vec<Input> {
    pipelines
        .zip(1..)
        .map(|(stages, number)| Input { number, stages })
        .collect()
}
