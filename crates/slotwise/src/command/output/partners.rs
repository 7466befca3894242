//! Finds the linked stages whose partners a run replaces.
//!
//! Two files carry each [stamp](slotwise::stamp). A run that replaces both, as linking a pipeline
//! again does, harms nothing, and costs no search. If it replaces only one, the other is looked for
//! in the same folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

use slotwise::Module;
use slotwise::stamp::{self, Stamp};

use super::folder_of;
use crate::command::input::read_file;

/// The stamps that one file in a folder has lost and no second file has, with that file.
#[derive(Debug, Default)]
pub(crate) struct LostStamps(BTreeMap<(PathBuf, Stamp), PathBuf>);

/// A linked stage that stays, although its partner goes.
#[derive(Debug)]
pub(crate) struct Stranded {
    pub(crate) stage: PathBuf,
    pub(crate) partner: PathBuf,
}

impl LostStamps {
    /// Notes that the file at `path`, which holds `old`, gets `new`.
    pub(super) fn replace(&mut self, path: &Path, old: &[u8], new: &[u8]) {
        let stamps: BTreeSet<_> = stamp::in_bytes(old).collect();
        for lost in stamps {
            if !stamp::in_bytes(new).any(|kept| kept == lost) {
                self.add((folder_of(path).to_owned(), lost), path.to_owned());
            }
        }
    }

    /// Adds the losses of another job.
    pub(crate) fn merge(&mut self, other: Self) {
        other
            .0
            .into_iter()
            .for_each(|(key, path)| self.add(key, path));
    }

    fn add(&mut self, key: (PathBuf, Stamp), path: PathBuf) {
        if self.0.remove(&key).is_none() {
            self.0.insert(key, path);
        }
    }

    /// The files that still carry a lost stamp, in order of name.
    pub(crate) fn stranded(&self) -> Vec<Stranded> {
        let folders: BTreeSet<_> = self.0.keys().map(|(folder, _)| folder).collect();
        folders
            .into_iter()
            .flat_map(|folder| self.stranded_in(folder))
            .collect()
    }

    /// What cannot be read is nobody's partner.
    fn stranded_in(&self, folder: &Path) -> Vec<Stranded> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let files: BTreeSet<_> = entries
            .map(|entry| entry.path())
            .filter(|path| path.is_file())
            .collect();
        let as_stranded = |stage: PathBuf| {
            let bytes = read_file(&stage).ok()?;
            let partner = stamp::in_bytes(&bytes).find_map(|stamp| {
                let loser = self.0.get(&(folder.to_owned(), stamp))?;
                (!same_file::is_same_file(loser, &stage).unwrap_or(false)).then_some(loser)
            })?;
            // A disassembly quotes the stamp, and is no stage.
            Module::from_bytes(&bytes).ok()?;
            Some(Stranded {
                stage,
                partner: partner.clone(),
            })
        };
        files.into_iter().filter_map(as_stranded).collect()
    }
}

/// The warning for one whose partner is gone.
impl Display for Stranded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: it was linked with the old {}, and does not work with the new one; replace or delete it",
            self.stage.display(),
            self.partner.display()
        )
    }
}
