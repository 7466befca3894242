//! The page for a whole build.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use slotwise::linker::Change;

use super::files::Files;
use super::job::Product;
use crate::command::page::Page;

/// A result, and the names of its files.
type Row<'a> = (&'a Product<'a>, &'a Vec<String>);

/// A table of the entries, and then each entry's results, grouped by what became of their varyings.
pub(super) fn draw(title: impl Display, products: &[Product<'_>], files: &Files<'_>) -> Page {
    let rows: Vec<Row<'_>> = products.iter().zip(&files.names).collect();
    let entries = || rows.chunk_by(|(one, _), (other, _)| std::ptr::eq(one.loaded, other.loaded));

    let mut overview = vec![
        [
            "entry",
            "results",
            "distinct modules",
            "bytes read",
            "bytes stored",
        ]
        .map(String::from),
    ];
    overview.extend(entries().map(overview_row));
    let mut page = Page::new(title).table("The build", &overview);
    for of_entry in entries() {
        for group in groups(of_entry) {
            page = page.folded(group_summary(&group), |page| {
                let page = page.interfaces(&group[0].0.interfaces);
                page.table("Results", &result_rows(&group))
            });
        }
    }
    page
}

fn overview_row(rows: &[Row<'_>]) -> [String; 5] {
    let loaded = rows[0].0.loaded;
    let modules = rows.iter().flat_map(|(product, _)| &product.modules);
    let distinct: HashSet<_> = modules
        .map(|module| (&module.contents.hash, module.contents.bytes.len()))
        .collect();
    [
        loaded.entry.name.clone(),
        rows.len().to_string(),
        distinct.len().to_string(),
        loaded.input_bytes.iter().sum::<usize>().to_string(),
        distinct
            .iter()
            .map(|(_, bytes)| bytes)
            .sum::<usize>()
            .to_string(),
    ]
}

/// The rows whose interfaces are the same, in the order of each group's first.
fn groups<'a>(rows: &[Row<'a>]) -> Vec<Vec<Row<'a>>> {
    let mut groups: Vec<Vec<Row<'a>>> = Vec::new();
    let mut positions = HashMap::new();
    for &row in rows {
        let tables: String = row.0.interfaces.iter().map(ToString::to_string).collect();
        let position = *positions.entry(tables).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[position].push(row);
    }
    groups
}

fn group_summary(group: &[Row<'_>]) -> String {
    let (first, _) = group[0];
    let plural = if group.len() == 1 { "" } else { "s" };
    let summary = format!(
        "{}: {} result{plural}",
        first.loaded.entry.name,
        group.len()
    );
    if first.interfaces.is_empty() {
        return summary;
    }
    let slots: Change = first
        .interfaces
        .iter()
        .map(|interface| interface.slots)
        .sum();
    format!("{summary}, slots {} → {}", slots.before, slots.after)
}

fn result_rows(group: &[Row<'_>]) -> Vec<[String; 3]> {
    let mut rows = vec![["constants", "files", "bytes"].map(String::from)];
    for (product, names) in group {
        let sizes = product
            .modules
            .iter()
            .map(|module| module.contents.bytes.len());
        rows.push([
            product.permutation.to_string(),
            names.join(", "),
            sizes.sum::<usize>().to_string(),
        ]);
    }
    rows
}
