//! What kind of thing an output's path leads to, and writing to those that are streams.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::folder_of;
use crate::command::locate::Locator;
use crate::command::{console, escape, is_standard_stream};

/// The numbers of these file descriptors, by POSIX.
const STANDARD_OUTPUT: u32 = 1;
const STANDARD_ERROR: u32 = 2;

/// Where an output goes.
pub(super) enum Destination {
    File(FileDestination),
    Stream(Stream),
}

/// A file to make or replace.
pub(super) struct FileDestination {
    /// Its path, with a final symbolic link followed: renaming over the link would cut it.
    pub(super) target: PathBuf,
    /// What is there now.
    pub(super) old: Option<Metadata>,
}

/// Something that cannot be replaced, only written to.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    /// A file descriptor of this process. Whatever it leads to, others go on writing there.
    Descriptor(u32),
    /// A device or a pipe.
    Device,
}

impl Destination {
    /// Looks at `path`, after making its folder.
    pub(super) fn prepare(path: &Path) -> Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::Stream(Stream::Descriptor(STANDARD_OUTPUT)));
        }
        make_folder(folder_of(path))?;
        let mut target = path.to_owned();
        let mut old = if_exists(fs::symlink_metadata(path))?;
        // Outside Linux, the entries of `/dev/fd` are not links.
        if old.as_ref().is_some_and(Metadata::is_symlink) || path.starts_with("/dev/fd") {
            let resolved = Locator::default().locate(path);
            if let Some(descriptor) = resolved.descriptor {
                return Ok(Self::Stream(Stream::Descriptor(descriptor)));
            }
            target = resolved.path;
            make_folder(folder_of(&target))?;
            old = if_exists(fs::metadata(path))?;
        }
        match old {
            Some(found) if found.is_dir() => bail!("it is a folder"),
            Some(found) if !found.is_file() => Ok(Self::Stream(Stream::Device)),
            old => Ok(Self::File(FileDestination { target, old })),
        }
    }
}

fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() || fs::create_dir_all(folder).is_ok() {
        return Ok(());
    }
    // The path may lead through a link to a folder that is yet to be made.
    fs::create_dir_all(Locator::default().locate(folder).path)?;
    fs::create_dir_all(folder)
}

fn if_exists(metadata: io::Result<Metadata>) -> io::Result<Option<Metadata>> {
    match metadata {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

impl Stream {
    /// Writes to this stream, which `path` leads to.
    pub(super) fn write(self, path: &Path, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Descriptor(STANDARD_OUTPUT) => {
                require_text_on_terminal(&io::stdout(), bytes)?;
                console::print_bytes(bytes)
            }
            Self::Descriptor(STANDARD_ERROR) => {
                require_text_on_terminal(&io::stderr(), bytes)?;
                Ok(io::stderr().write_all(bytes)?)
            }
            Self::Descriptor(_) | Self::Device => {
                // Opening `/dev/fd/N` may start at the beginning of a file that others have written.
                let is_shared = matches!(self, Self::Descriptor(_));
                let mut file = File::options().write(true).append(is_shared).open(path)?;
                require_text_on_terminal(&file, bytes)?;
                Ok(file.write_all(bytes)?)
            }
        }
    }
}

/// A binary module holds its names as they are, and cannot be escaped.
fn require_text_on_terminal(stream: &impl IsTerminal, bytes: &[u8]) -> Result<()> {
    let is_plain_text = || str::from_utf8(bytes).is_ok_and(|text| escape::lines(text) == text);
    ensure!(
        !stream.is_terminal() || is_plain_text(),
        "a binary module is not shown on a terminal; redirect it, or see it with `slotwise print`"
    );
    Ok(())
}
