//! Gives every result its file.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::job::Product;
use super::manifest::ManifestText;
use super::store::Contents;
use crate::command::output::SharedOutput;

/// The modules that a build leaves in its output folder.
pub(super) struct Files<'p> {
    /// What each holds, by its path under the folder.
    pub(super) contents: BTreeMap<String, &'p Arc<Contents>>,
    /// For each product, the path of each of its modules.
    pub(super) names: Vec<Vec<String>>,
}

impl<'p> Files<'p> {
    /// Several results may have one name, but only if they are equal.
    pub(super) fn name(text: &ManifestText, products: &'p [Product<'_>]) -> Result<Self> {
        let mut contents = BTreeMap::new();
        let mut names = Vec::with_capacity(products.len());
        for product in products {
            let mut own_names = Vec::with_capacity(product.modules.len());
            for module in &product.modules {
                let output = &product.loaded.entry.inputs[module.input].output;
                let name = output.fill(product.permutation, &module.contents.hash);
                let name = name.map_err(|error| text.blame(output.place, error))?;
                let held = *contents.entry(name.clone()).or_insert(&module.contents);
                if !Arc::ptr_eq(held, &module.contents) {
                    let advice =
                        "name them apart, or put `{hash}` or more `{CONSTANT}`s in the name";
                    let fault = format!("different results would go to `{name}`; {advice}");
                    return text.refuse(output.place, fault);
                }
                own_names.push(name);
            }
            names.push(own_names);
        }
        Ok(Self { contents, names })
    }

    /// Each distinct content, with its paths under `folder`.
    pub(super) fn outputs(&self, folder: &Path) -> Vec<SharedOutput<'p>> {
        let mut outputs = Vec::new();
        let mut positions = HashMap::new();
        for (name, &contents) in &self.contents {
            let position = *positions.entry(Arc::as_ptr(contents)).or_insert_with(|| {
                outputs.push(SharedOutput {
                    bytes: &contents.bytes,
                    paths: Vec::new(),
                });
                outputs.len() - 1
            });
            outputs[position].paths.push(folder.join(name));
        }
        outputs
    }
}
