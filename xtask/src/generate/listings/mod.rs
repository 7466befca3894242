//! Listings of what later releases must keep: the command's flags and JSON, and the words of stored IR.
//!
//! Each line is one promise, so a change that breaks users takes a line away.

mod flags;
mod json;
mod stored_ir;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::{DeclaredSet, GeneratedFile};
use crate::workspace;

/// The lines of a listing.
type Lines = BTreeSet<String>;

pub(super) fn all(sets: &[DeclaredSet]) -> Result<Vec<GeneratedFile>> {
    let slotwise = workspace::build("slotwise", "slotwise", "dev")?;
    Ok(vec![
        listing("command.txt", flags::lines(&slotwise)?),
        listing("json.txt", json::lines(&slotwise)?),
        listing("stored-ir.txt", stored_ir::lines(sets)?),
    ])
}

fn listing(name: &str, lines: Lines) -> GeneratedFile {
    GeneratedFile {
        path: Path::new("docs/api").join(name),
        text: lines.into_iter().map(|line| line + "\n").collect(),
    }
}
