//! Listings of all that users can depend on, in which every break takes a line away.

mod command;
mod library;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

const FOLDER: &str = "docs/api";

/// Each listing, by its path from the root.
pub(super) fn listings() -> Result<Vec<(PathBuf, String)>> {
    let file = |(name, lines): (String, BTreeSet<String>)| {
        let text = lines.iter().map(|line| format!("{line}\n")).collect();
        (Path::new(FOLDER).join(name).with_extension("txt"), text)
    };
    Ok(library::listings()?
        .into_iter()
        .chain(command::listings()?)
        .map(file)
        .collect())
}

/// What the listing `old` promises and `new` does not.
pub(super) fn breaks(old: &str, new: &str) -> Vec<String> {
    let kept: BTreeSet<_> = promises(new).collect();
    promises(old)
        .filter(|promise| !kept.contains(promise))
        .collect()
}

/// A line is one promise, but for a list of traits, which is one for each.
fn promises(listing: &str) -> impl Iterator<Item = String> {
    listing
        .lines()
        .flat_map(|line| match line.split_once(library::IMPLEMENTS) {
            Some((name, traits)) => traits
                .split(" + ")
                .map(|it| format!("{name}{}{it}", library::IMPLEMENTS))
                .collect(),
            None => vec![line.to_owned()],
        })
}
