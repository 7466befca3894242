//! Writes files beside their places, and then moves them all there.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::partners::LostStamps;
use super::{cannot_write, folder_of};
use crate::command::input::read_file;
use crate::command::interrupt::Delay;
use crate::command::locate::Locator;

/// How the name of a file that is being written starts.
pub(crate) const TEMPORARY_PREFIX: &str = ".slotwise-";

/// Makes the folders that outputs go into, and remembers the latest.
#[derive(Default)]
pub(crate) struct Folders {
    latest: Option<PathBuf>,
    is_new: bool,
}

impl Folders {
    /// Returns whether `folder` was just made, so that nothing in it needs looking at.
    fn make(&mut self, folder: &Path) -> io::Result<bool> {
        if self.latest.as_deref() != Some(folder) {
            self.is_new = fs::create_dir(folder).is_ok();
            if !self.is_new && !folder.is_dir() {
                // The path may lead through a link to a folder that is yet to be made.
                fs::create_dir_all(Locator::default().locate(folder).path)?;
                fs::create_dir_all(folder)?;
            }
            self.latest = Some(folder.to_owned());
        }
        Ok(self.is_new)
    }
}

/// Where an output goes.
pub(super) enum Destination {
    /// A file to make or replace, with any link followed: renaming over a link would cut it.
    File {
        place: PathBuf,
        old: Option<fs::Metadata>,
    },
    /// A file descriptor of this process. Whatever it leads to, others go on writing there.
    Descriptor(u32),
    /// A device or a pipe, which cannot be replaced.
    Device,
}

impl Destination {
    /// Looks at `path`, after making its folder.
    pub(super) fn prepare(path: &Path, folders: &mut Folders) -> Result<Self> {
        let is_new = folders.make(folder_of(path))?;
        let mut old = if is_new {
            None
        } else {
            existing(fs::symlink_metadata(path))?
        };
        let mut place = path.to_owned();
        // Outside Linux, the entries of `/dev/fd` are not links.
        if old.as_ref().is_some_and(fs::Metadata::is_symlink) || path.starts_with("/dev/fd") {
            let location = Locator::default().locate(path);
            if let Some(descriptor) = location.descriptor {
                return Ok(Self::Descriptor(descriptor));
            }
            place = location.path;
            folders.make(folder_of(&place))?;
            old = existing(fs::metadata(path))?;
        }
        ensure!(
            !old.as_ref().is_some_and(fs::Metadata::is_dir),
            "it is a folder"
        );
        Ok(if old.as_ref().is_none_or(fs::Metadata::is_file) {
            Self::File { place, old }
        } else {
            Self::Device
        })
    }
}

fn existing(metadata: io::Result<fs::Metadata>) -> io::Result<Option<fs::Metadata>> {
    match metadata {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// Files that are written, and not yet in their places.
#[derive(Default)]
pub(super) struct Staging {
    files: Vec<(Staged, PathBuf)>,
    /// The stamps of the files that are to be replaced.
    pub(super) lost: LostStamps,
    /// It comes last, so that it outlives the temporary files.
    delay: Option<Delay>,
}

enum Staged {
    Replacement(TempPath),
    /// The file holds the right bytes already, and this is its first. Replacing a file makes some
    /// file systems wait for the disk, which would be most of a rebuild's time.
    Same(fs::File, u8),
}

impl Staged {
    fn if_same(path: &Path, old: &fs::Metadata, bytes: &[u8]) -> Option<Self> {
        let &first = bytes.first().filter(|_| old.len() == bytes.len() as u64)?;
        let mut file = fs::File::options().read(true).write(true).open(path).ok()?;
        let mut held = vec![0; bytes.len()];
        file.read_exact(&mut held).ok()?;
        (held == bytes).then_some(Self::Same(file, first))
    }
}

impl Staging {
    /// Writes `bytes` for the output `path`, whose [`Destination::File`] has `place` and `old`.
    pub(super) fn add(
        &mut self,
        path: &Path,
        place: PathBuf,
        old: Option<fs::Metadata>,
        bytes: &[u8],
    ) -> Result<()> {
        // The plan has refused this for every name that it can tell to be the same.
        let is_taken = self.files.iter().any(|(_, other)| *other == place);
        ensure!(
            !is_taken,
            "two outputs would go to this file; rename one of them"
        );

        if let Some(same) = old
            .as_ref()
            .and_then(|old| Staged::if_same(&place, old, bytes))
        {
            self.files.push((same, place));
            return Ok(());
        }

        // What cannot be read is nobody's partner.
        if let Some(held) = old.as_ref().and_then(|_| read_file(&place).ok()) {
            self.lost.replace(path, &held, bytes);
            // The partner may be beside the link, or beside the file that it leads to.
            let is_elsewhere = place != path
                && !same_file::is_same_file(folder_of(path), folder_of(&place)).unwrap_or(false);
            if is_elsewhere {
                self.lost.replace(&place, &held, bytes);
            }
        }

        self.delay.get_or_insert_with(Delay::start);
        let mut builder = tempfile::Builder::new();
        let create = |name: &Path| fs::File::create_new(name);
        let mut file = builder
            .prefix(TEMPORARY_PREFIX)
            .make_in(folder_of(&place), create)?;
        file.as_file_mut().write_all(bytes)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        self.files
            .push((Staged::Replacement(file.into_temp_path()), place));
        Ok(())
    }

    /// Moves each file to its place.
    pub(super) fn commit(mut self) -> Result<LostStamps> {
        for (file, place) in self.files.drain(..) {
            let committed = match file {
                Staged::Replacement(new) => new.persist(&place).map_err(io::Error::from),
                // Build systems go by the time of the last write.
                Staged::Same(mut file, first) => {
                    file.rewind().and_then(|()| file.write_all(&[first]))
                }
            };
            committed.with_context(|| cannot_write(&place))?;
        }
        Ok(self.lost)
    }
}
