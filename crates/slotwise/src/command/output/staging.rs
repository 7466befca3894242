//! Writes files beside their targets, and then moves them all there.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::destination::FileDestination;
use super::partners::LostStamps;
use super::{cannot_write, folder_of};
use crate::command::input::read_file;
use crate::command::interrupt::DelayInterrupts;

/// How the name of a file that is being written starts.
pub(crate) const TEMPORARY_PREFIX: &str = ".slotwise-";

/// Files that are written, and not yet in their places. Dropping this deletes them.
#[derive(Default)]
pub(super) struct Staging {
    files: Vec<StagedFile>,
    targets: HashSet<PathBuf>,
    /// The stamps of the files that are to be replaced.
    pub(super) lost_stamps: LostStamps,
    /// Fields are dropped in order, so this outlives the temporary files.
    delay: Option<DelayInterrupts>,
}

struct StagedFile {
    target: PathBuf,
    update: Update,
}

enum Update {
    /// Renames this file to the target.
    Replace(TempPath),
    /// The target holds the right bytes, and only gets a new time, which build systems go by.
    /// Replacing a file makes some file systems wait for the disk, which would be most of the time
    /// of a rebuild.
    Touch(File),
}

impl Staging {
    /// Stages `bytes` for the output that the user calls `path`.
    pub(super) fn add(
        &mut self,
        path: &Path,
        FileDestination { target, old }: FileDestination,
        bytes: &[u8],
    ) -> Result<()> {
        self.claim(&target)?;

        // An old file that cannot be read is simply replaced.
        let old_bytes = old.as_ref().and_then(|_| read_file(&target).ok());
        let update = if old_bytes.as_deref() == Some(bytes)
            && let Ok(file) = File::options().write(true).open(&target)
        {
            Update::Touch(file)
        } else {
            if let Some(old_bytes) = &old_bytes {
                self.note_lost_stamps(path, &target, old_bytes, bytes);
            }
            self.delay.get_or_insert_with(DelayInterrupts::start);
            Update::Replace(write_beside(&target, old.as_ref(), bytes)?)
        };
        self.files.push(StagedFile { target, update });
        Ok(())
    }

    /// Stages `bytes`, unless the file holds them already. Returns where they are staged.
    ///
    /// `twin` is a staged file with the same bytes. The two are then one file under two names,
    /// where the file system allows that.
    pub(super) fn add_if_changed(
        &mut self,
        FileDestination { target, old }: FileDestination,
        bytes: &[u8],
        twin: Option<&Path>,
    ) -> Result<Option<PathBuf>> {
        self.claim(&target)?;
        let has_size = old
            .as_ref()
            .is_some_and(|old| old.len() == bytes.len() as u64);
        if has_size && read_file(&target).is_ok_and(|old_bytes| old_bytes == bytes) {
            return Ok(None);
        }
        self.delay.get_or_insert_with(DelayInterrupts::start);
        let staged = match twin.map(|twin| link_beside(&target, twin)) {
            Some(Ok(link)) => link,
            _ => write_beside(&target, old.as_ref(), bytes)?,
        };
        let path = staged.to_path_buf();
        let update = Update::Replace(staged);
        self.files.push(StagedFile { target, update });
        Ok(Some(path))
    }

    /// The plan has refused a second claim already, wherever it could tell that two names are one
    /// file.
    fn claim(&mut self, target: &Path) -> Result<()> {
        ensure!(
            self.targets.insert(target.to_owned()),
            "two outputs would go to this file; rename one of them"
        );
        Ok(())
    }

    fn note_lost_stamps(&mut self, path: &Path, target: &Path, old: &[u8], new: &[u8]) {
        self.lost_stamps.note_replacement(path, old, new);
        // If `path` is a link, the partner may be beside it, or beside the file that it leads to.
        let is_same_folder =
            || same_file::is_same_file(folder_of(path), folder_of(target)).unwrap_or(false);
        if target != path && !is_same_folder() {
            self.lost_stamps.note_replacement(target, old, new);
        }
    }

    /// Moves each file to its place.
    pub(super) fn commit(mut self) -> Result<LostStamps> {
        for StagedFile { target, update } in self.files.drain(..) {
            let updated = match update {
                Update::Replace(new) => new.persist(&target).map_err(io::Error::from),
                Update::Touch(file) => touch(&file),
            };
            updated.with_context(|| cannot_write(&target))?;
        }
        Ok(self.lost_stamps)
    }
}

/// Writes a temporary file in the target's folder, with the permissions of the `old` file there.
fn write_beside(target: &Path, old: Option<&Metadata>, bytes: &[u8]) -> io::Result<TempPath> {
    // `tempfile` would make a file that only its owner can read.
    let create = |name: &Path| File::create_new(name);
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder_of(target), create)?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file.into_temp_path())
}

/// Makes a temporary hard link to `twin` in the target's folder.
fn link_beside(target: &Path, twin: &Path) -> io::Result<TempPath> {
    let link = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder_of(target), |name| fs::hard_link(twin, name))?;
    Ok(link.into_temp_path())
}

/// Does what `touch` does. Unlike [`File::set_modified`], that takes the time from the file
/// system's clock, and works on another user's file.
#[cfg(unix)]
fn touch(file: &File) -> io::Result<()> {
    use nix::sys::{stat::futimens, time::TimeSpec};
    Ok(futimens(file, &TimeSpec::UTIME_NOW, &TimeSpec::UTIME_NOW)?)
}

#[cfg(not(unix))]
fn touch(file: &File) -> io::Result<()> {
    file.set_modified(std::time::SystemTime::now())
}
