//! Finds the linked stages whose partners a run replaces.
//!
//! Two files carry each [`Stamp`]. A run that replaces both, as linking a pipeline again does, harms
//! nothing. If it replaces only one, the other is *stranded*: it works with no file that is left.
//! It is looked for in the same folder. A stamp that more files share is always looked for.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use slotwise::{Module, Stamp};

use super::folder_of;
use crate::command::console;
use crate::command::input::read_file;

const PRINTED_IR_START: &[u8] = b"slotwise-ir ";

/// The stamps that some files in a folder have lost and others may still have, each with the former.
#[derive(Debug, Default)]
pub(crate) struct LostStamps(BTreeMap<StampInFolder, Vec<PathBuf>>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct StampInFolder {
    folder: PathBuf,
    stamp: Stamp,
}

/// A linked stage that stays, although its partner goes.
#[derive(Debug)]
pub(super) struct Stranded {
    pub(super) stage: PathBuf,
    pub(super) replaced_partner: PathBuf,
}

impl LostStamps {
    /// Notes that the file at `path`, which holds `old`, gets `new`.
    pub(super) fn note_replacement(&mut self, path: &Path, old: &[u8], new: &[u8]) {
        let old_stamps: BTreeSet<_> = Stamp::find_in(old).collect();
        for stamp in old_stamps {
            if !Stamp::find_in(new).any(|kept| kept == stamp) {
                let folder = folder_of(path).to_owned();
                self.add(StampInFolder { folder, stamp }, path.to_owned());
            }
        }
    }

    /// Adds the losses of another job.
    pub(crate) fn merge(&mut self, other: Self) {
        for (lost, paths) in other.0 {
            for path in paths {
                self.add(lost.clone(), path);
            }
        }
    }

    /// A second loss of a stamp cancels the first, since then both partners are replaced.
    fn add(&mut self, lost: StampInFolder, path: PathBuf) {
        if lost.stamp.may_be_shared() || self.0.remove(&lost).is_none() {
            self.0.entry(lost).or_default().push(path);
        }
    }

    pub(crate) fn warn_of_stranded(&self) {
        for stranded in self.stranded() {
            let stage = stranded.stage.display();
            let partner = stranded.replaced_partner.display();
            console::warning(format_args!(
                "{stage}: it was linked with the old {partner}, and does not work with the new one; \
                 replace or delete it"
            ));
        }
    }

    /// The files that still carry a lost stamp, in order of name.
    pub(super) fn stranded(&self) -> Vec<Stranded> {
        let folders: BTreeSet<_> = self.0.keys().map(|lost| &lost.folder).collect();
        let mut stranded = Vec::new();
        for folder in folders {
            for stage in files_in(folder) {
                if let Some(partner) = self.replaced_partner_of(folder, &stage) {
                    let replaced_partner = partner.to_owned();
                    stranded.push(Stranded {
                        stage,
                        replaced_partner,
                    });
                }
            }
        }
        stranded
    }

    /// The replaced file that `stage` was linked with. A file that cannot be read has none.
    fn replaced_partner_of(&self, folder: &Path, stage: &Path) -> Option<&Path> {
        let bytes = read_file(stage).ok()?;
        let partner = Stamp::find_in(&bytes).find_map(|stamp| {
            let folder = folder.to_owned();
            let replaced = self.0.get(&StampInFolder { folder, stamp })?;
            let is_itself = |path| same_file::is_same_file(path, stage).unwrap_or(false);
            replaced.first().filter(|_| !replaced.iter().any(is_itself))
        })?;
        // A disassembly quotes the stamp, and is no stage. Printed IR is one even if it cannot be
        // read, as with the intrinsics of a backend from elsewhere.
        let is_stage = bytes.starts_with(PRINTED_IR_START) || Module::from_bytes(&bytes).is_ok();
        is_stage.then_some(partner)
    }
}

/// The files of a folder that can be listed.
fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return BTreeSet::new();
    };
    let paths = entries.flatten().map(|entry| entry.path());
    paths.filter(|path| path.is_file()).collect()
}
