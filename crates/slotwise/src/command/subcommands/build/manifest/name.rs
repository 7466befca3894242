//! The names of outputs, with placeholders such as `{RADIUS}` and `{hash}`.

use std::path::{Component, Path};

use anyhow::{Result, bail, ensure};

use super::matrix::{Constant, Permutation};
use super::text::Place;

const HASH: &str = "hash";

/// How one stage's output is named in each permutation.
pub(crate) struct OutputName {
    parts: Vec<Part>,
    pub(crate) place: Place,
}

enum Part {
    Text(String),
    /// The value of the constant at this position.
    Constant(usize),
    /// The hash of the file's contents.
    Hash,
}

impl OutputName {
    pub(super) fn parse(template: &str, place: Place, constants: &[Constant]) -> Result<Self> {
        let mut parts = Vec::new();
        let mut rest = template;
        while let Some((text, opened)) = rest.split_once('{') {
            let Some((key, after)) = opened.split_once('}') else {
                bail!("a `{{` is never closed");
            };
            let key = key.trim();
            parts.push(Part::Text(text.to_owned()));
            parts.push(
                match constants.iter().position(|constant| constant.name == key) {
                    Some(position) => Part::Constant(position),
                    None if key == HASH => Part::Hash,
                    None => bail!(
                        "`{{{key}}}` is neither `{{{HASH}}}` nor one of this entry's constants"
                    ),
                },
            );
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self { parts, place })
    }

    /// The name that an output gets if the manifest gives none: `file`, with a hash before its
    /// extension if several permutations need telling apart.
    pub(super) fn default_for(file: &Path, place: Place, has_hash: bool) -> Self {
        let stem = file.with_extension("").display().to_string();
        let mut parts = vec![Part::Text(stem)];
        if has_hash {
            parts.extend([Part::Text(".".to_owned()), Part::Hash]);
        }
        parts.push(Part::Text(".spv".to_owned()));
        Self { parts, place }
    }

    /// The name of a file whose contents have `hash`.
    pub(crate) fn fill(&self, permutation: Permutation<'_>, hash: &str) -> Result<String> {
        let pieces = self.parts.iter().map(|part| match part {
            Part::Text(text) => text.as_str(),
            Part::Constant(position) => &permutation.value(*position).text,
            Part::Hash => hash,
        });
        inside_folder(&pieces.collect::<String>())
    }
}

/// The plain spelling, with `/` between its parts, of a file's path under the output folder. Any
/// path that could lead out of the folder is an error.
pub(crate) fn inside_folder(name: &str) -> Result<String> {
    let mut parts = Vec::new();
    for component in Path::new(name).components() {
        match component {
            Component::Normal(part) => parts.push(part.to_string_lossy()),
            Component::CurDir => {}
            _ => {
                bail!("`{name}` is not inside the output folder; give a path with no root or `..`")
            }
        }
    }
    ensure!(
        !parts.is_empty() && !name.ends_with(std::path::is_separator),
        "`{name}` does not name a file"
    );
    Ok(parts.join("/"))
}
