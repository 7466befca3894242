//! Turns the command line into cases: an original pipeline (A) and perhaps a candidate (B).

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(crate) struct Selection {
    /// The stages of one original pipeline, in any order
    #[arg(
        value_name = "STAGE",
        required_unless_present = "batch",
        conflicts_with = "batch"
    )]
    stages: Vec<PathBuf>,
    /// The candidate's stages
    #[arg(long, value_name = "STAGE", num_args = 1.., group = "candidate", conflicts_with = "batch")]
    against: Vec<PathBuf>,
    /// A list with one pipeline a line; `#` starts a comment
    #[arg(long, value_name = "LIST")]
    batch: Option<PathBuf>,
    /// What the list's paths are relative to [default: the list's folder]
    #[arg(long, value_name = "DIR", conflicts_with = "stages")]
    root: Option<PathBuf>,
    /// Candidates have the same relative paths under DIR
    #[arg(
        long,
        value_name = "DIR",
        group = "candidate",
        conflicts_with = "stages"
    )]
    against_tree: Option<PathBuf>,
    /// Candidates are DIR/<line number>/<file name>
    #[arg(
        long,
        value_name = "DIR",
        group = "candidate",
        conflicts_with = "stages"
    )]
    against_lines: Option<PathBuf>,
    /// Take only the lines that contain TEXT
    #[arg(long, value_name = "TEXT", conflicts_with = "stages")]
    only: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Case {
    /// The line in the list, from 1.
    pub(crate) line: usize,
    pub(crate) name: String,
    pub(crate) a: Vec<PathBuf>,
    /// Empty if there is no candidate.
    pub(crate) b: Vec<PathBuf>,
}

impl Selection {
    pub(crate) fn cases(&self) -> Result<Vec<Case>> {
        let Some(list) = &self.batch else {
            for path in &self.stages {
                ensure!(path.is_file(), "{}: no such file", path.display());
            }
            return Ok(vec![Case {
                line: 1,
                name: name(&self.stages),
                a: self.stages.clone(),
                b: self.against.clone(),
            }]);
        };
        let text = std::fs::read_to_string(list).with_context(|| list.display().to_string())?;
        let root = self
            .root
            .as_deref()
            .or(list.parent())
            .unwrap_or(Path::new(""));
        let mut cases = Vec::new();
        for (text, line) in text.lines().zip(1..) {
            let before_comment = text.split_once('#').map_or(text, |(before, _)| before);
            let paths: Vec<_> = before_comment
                .split_whitespace()
                .map(PathBuf::from)
                .collect();
            if paths.is_empty() || self.only.as_ref().is_some_and(|only| !text.contains(only)) {
                continue;
            }
            let a: Vec<PathBuf> = paths.iter().map(|path| root.join(path)).collect();
            for path in &a {
                ensure!(
                    path.is_file(),
                    "{}:{line}: {}: no such file",
                    list.display(),
                    path.display()
                );
            }
            let b = paths
                .iter()
                .filter_map(|path| self.candidate(line, path))
                .collect();
            cases.push(Case {
                line,
                name: name(&paths),
                a,
                b,
            });
        }
        ensure!(!cases.is_empty(), "{}: no pipelines", list.display());
        Ok(cases)
    }

    fn candidate(&self, line: usize, path: &Path) -> Option<PathBuf> {
        match (&self.against_tree, &self.against_lines) {
            (Some(tree), _) => Some(tree.join(path)),
            (_, Some(lines)) => Some(lines.join(line.to_string()).join(path.file_name()?)),
            _ => None,
        }
    }
}

/// The first path in full, then the other file names.
fn name(paths: &[PathBuf]) -> String {
    let others = paths[1..].iter().filter_map(|path| path.file_name());
    let parts: Vec<_> = [paths[0].as_os_str()]
        .into_iter()
        .chain(others)
        .map(|part| part.to_string_lossy())
        .collect();
    parts.join(" ")
}
