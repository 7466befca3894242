//! A manifest as it is written. Each value that can be wrong keeps its place in the text.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

pub(super) type Text = Spanned<String>;
pub(super) type List<T> = Spanned<Vec<T>>;

/// A table whose keys are the user's own.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Named<T>(BTreeMap<Text, T>);

impl<T> Named<T> {
    /// Its entries, in the order that they are written.
    pub(super) fn in_order(&self) -> Vec<(&Text, &T)> {
        let mut entries: Vec<_> = self.0.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        entries
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Document {
    pub(super) output_dir: Option<String>,
    pub(super) index: Option<Text>,
    pub(super) flags: Vec<Text>,
    pub(super) layout: Option<Spanned<Value>>,
    pub(super) shader: Named<EntryTable>,
    pub(super) pipeline: Named<EntryTable>,
}

/// A `[shader.NAME]` or a `[pipeline.NAME]`. The first two fields are a shader's, and the next three
/// a pipeline's.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EntryTable {
    pub(super) input: Option<Text>,
    pub(super) output: Option<Text>,
    pub(super) stages: Option<List<Text>>,
    pub(super) outputs: Option<List<Text>>,
    pub(super) share_stages: Option<Spanned<bool>>,
    pub(super) flags: Vec<Text>,
    pub(super) layout: Option<Spanned<Value>>,
    pub(super) constants: Named<Spanned<Value>>,
    pub(super) matrix: Named<List<Spanned<Value>>>,
    pub(super) exclude: Vec<Spanned<Named<Spanned<Value>>>>,
}
