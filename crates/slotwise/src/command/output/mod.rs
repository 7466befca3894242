//! Files that are written whole or not at all.

mod form;
mod partners;
mod plan;
mod staging;

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub(crate) use self::form::{Form, text_name};
pub(crate) use self::partners::LostStamps;
pub(crate) use self::plan::{Admission, JobFiles, Plan, Planned};
use self::staging::{Destination, Staging};
pub(crate) use self::staging::{Folders, TEMPORARY_PREFIX};
use super::console::{self, Usage};
use super::{escape, is_standard_stream};

const STANDARD_OUTPUT: u32 = 1;
const STANDARD_ERROR: u32 = 2;

/// The files of one job, in memory until [`Outputs::write`].
#[derive(Debug, Default)]
pub(crate) struct Outputs {
    files: Vec<(PathBuf, Vec<u8>)>,
    pub(crate) stranding: Stranding,
}

/// What happens if a job would replace a linked stage, and leave that stage's partner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stranding {
    /// It writes nothing, since the partner is part of another pipeline that still works.
    Refuse,
    /// The run ends with a warning. This is for a job that writes one file, since the partner's
    /// turn may be next, and for a folder that holds one pipeline, where the partner is left over.
    #[default]
    Warn,
}

impl Outputs {
    /// Adds a file. `-` is standard output.
    pub(crate) fn add(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.files.push((path, bytes));
    }

    /// Each is written beside its place, and none is moved there before all are, so a failure or an
    /// interrupt leaves what was there before.
    pub(crate) fn write(self, folders: &mut Folders) -> Result<LostStamps> {
        let mut staging = Staging::default();
        let mut streams = Vec::new();
        for (path, bytes) in &self.files {
            let destination = if is_standard_stream(path) {
                Destination::Descriptor(STANDARD_OUTPUT)
            } else {
                Destination::prepare(path, folders).with_context(|| cannot_write(path))?
            };
            match destination {
                Destination::File { place, old } => {
                    staging
                        .add(path, place, old, bytes)
                        .with_context(|| cannot_write(path))?;
                }
                stream => streams.push((stream, path, bytes)),
            }
        }
        if self.stranding == Stranding::Refuse
            && let Some(stranded) = staging.lost.stranded().first()
        {
            let [stage, partner] = [&stranded.stage, &stranded.partner].map(|path| path.display());
            bail!(
                "{partner}: cannot write, since {stage} was linked with this file and would stop \
                 working; give each pipeline its own folder, or delete {stage} if it is left over"
            );
        }
        let lost = staging.commit()?;

        // A stream can block for ever, so it waits until interrupts are no longer put off.
        for (stream, path, bytes) in streams {
            write_stream(&stream, path, bytes).with_context(|| cannot_write(path))?;
        }
        Ok(lost)
    }
}

fn write_stream(stream: &Destination, path: &Path, bytes: &[u8]) -> Result<()> {
    match stream {
        Destination::Descriptor(STANDARD_OUTPUT) => {
            require_text_on_terminal(&io::stdout(), bytes)?;
            console::print_bytes(bytes)
        }
        Destination::Descriptor(STANDARD_ERROR) => {
            require_text_on_terminal(&io::stderr(), bytes)?;
            Ok(io::stderr().write_all(bytes)?)
        }
        _ => {
            let is_shared = matches!(stream, Destination::Descriptor(_));
            let mut file = fs::File::options()
                .write(true)
                .append(is_shared)
                .open(path)?;
            require_text_on_terminal(&file, bytes)?;
            Ok(file.write_all(bytes)?)
        }
    }
}

/// A binary module holds its names as they are, and cannot be escaped.
fn require_text_on_terminal(stream: &impl IsTerminal, bytes: &[u8]) -> Result<()> {
    let is_plain = || str::from_utf8(bytes).is_ok_and(|text| escape::lines(text) == text);
    ensure!(
        !stream.is_terminal() || is_plain(),
        "a binary module is not shown on a terminal; redirect it, or see it with `slotwise print`"
    );
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    let name = if is_standard_stream(path) {
        Path::new("standard output")
    } else {
        path
    };
    format!("{}: cannot write", name.display())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Whether an `-o` is a folder, or is spelt as one that is yet to be made: `new/` or `new/.`.
pub(crate) fn names_folder(output: &Path) -> bool {
    let spelling = output.to_string_lossy();
    let last = spelling.rsplit(std::path::is_separator).next();
    matches!(last, Some("" | "." | "..")) || (!is_standard_stream(output) && output.is_dir())
}

/// Whether an `-o` is a folder, or can become one.
pub(crate) fn can_be_folder(output: &Path) -> bool {
    !is_standard_stream(output) && fs::metadata(output).ok().is_none_or(|found| found.is_dir())
}

/// Refuses an `-o` that cannot hold several files.
pub(crate) fn require_folder(output: Option<&Path>) -> Result<()> {
    match output.filter(|path| !can_be_folder(path)) {
        Some(path) => Err(Usage(format!("`-o {}` must be a folder", path.display())).into()),
        None => Ok(()),
    }
}
