//! A manifest's text, for showing a mistake in its line.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow};
use toml::Spanned;

use crate::command::console::TextPlace;

/// Where something starts in the manifest, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub(super) usize);

impl<T> From<&Spanned<T>> for Place {
    fn from(value: &Spanned<T>) -> Self {
        Self(value.span().start)
    }
}

/// The manifest, as the file has it.
pub(crate) struct ManifestText {
    pub(crate) path: PathBuf,
    pub(super) text: String,
}

impl ManifestText {
    /// `error`, shown in its line.
    pub(crate) fn blame(&self, place: impl Into<Place>, error: impl Into<Error>) -> Error {
        let Place(offset) = place.into();
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let line_start = before.rsplit('\n').next().unwrap_or_default();
        let line_end = after.lines().next().unwrap_or_default();
        error.into().context(TextPlace {
            file: self.path.clone(),
            line: before.matches('\n').count() + 1,
            column: line_start.chars().count() + 1,
            line_text: format!("{line_start}{line_end}"),
        })
    }

    /// Fails with `message`, shown in its line.
    pub(crate) fn refuse<T>(&self, place: impl Into<Place>, message: impl Display) -> Result<T> {
        Err(self.blame(place, anyhow!("{message}")))
    }
}
