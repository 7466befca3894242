//! The index: what a build made, and what each result needs.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use slotwise::Needs;

use super::files::Files;
use super::job::Product;
use crate::command::escape;

/// The name of the first field, by which an index is known.
pub(super) const MARKER: &str = "slotwise_index";
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Index<'a> {
    slotwise_index: u32,
    #[serde(flatten)]
    record: Record,
    results: Vec<IndexedResult<'a>>,
}

/// The part of an index that a later build reads.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The way from the output folder to the manifest.
    pub(super) manifest: String,
    /// The hash of each module, by its path under the output folder.
    pub(super) files: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct IndexedResult<'a> {
    name: &'a str,
    constants: BTreeMap<&'a str, &'a serde_json::Value>,
    stages: Vec<IndexedStage<'a>>,
    #[serde(flatten)]
    needs: &'a Needs,
}

#[derive(Serialize)]
struct IndexedStage<'a> {
    stage: &'static str,
    entry_point: &'a str,
    source: &'a str,
    file: &'a str,
}

/// The index of a build, as a file. `manifest` is for [`Record::manifest`].
pub(super) fn write(
    manifest: &str,
    products: &[Product<'_>],
    files: &Files<'_>,
) -> Result<Vec<u8>> {
    let hashes = files
        .contents
        .iter()
        .map(|(name, contents)| (name.clone(), contents.hash.clone()));
    let results = products.iter().zip(&files.names);
    let index = Index {
        slotwise_index: VERSION,
        record: Record {
            manifest: manifest.to_owned(),
            files: hashes.collect(),
        },
        results: results
            .map(|(product, names)| describe(product, names))
            .collect(),
    };
    let json = serde_json::to_string_pretty(&index)? + "\n";
    Ok(escape::lines(&json).into_owned().into_bytes())
}

fn describe<'a>(product: &'a Product<'_>, files: &'a [String]) -> IndexedResult<'a> {
    let entry = product.loaded.entry;
    let mut stages = Vec::new();
    for (module, file) in product.modules.iter().zip(files) {
        for (entry_point, stage) in &module.entry_points {
            stages.push(IndexedStage {
                stage: stage.name(),
                entry_point,
                source: &entry.inputs[module.input].spelling,
                file,
            });
        }
    }
    let values = product.permutation.values();
    IndexedResult {
        name: &entry.name,
        constants: values
            .map(|(constant, value)| (constant.name.as_str(), &value.json))
            .collect(),
        stages,
        needs: &product.needs,
    }
}
