//! Files that are written whole or not at all.
//!
//! Before any job runs, a [`Plan`] refuses outputs that would replace an input or each other. A job
//! collects its files in [`Outputs`], which writes each beside its place and then renames them all.

mod destination;
mod form;
mod partners;
mod plan;
mod staging;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::destination::Destination;
pub(super) use self::form::{form_named_by, text_name};
pub(super) use self::partners::LostStamps;
pub(super) use self::plan::{Admission, JobFiles, Plan, PlannedOutput};
use self::staging::Staging;
pub(super) use self::staging::TEMPORARY_PREFIX;
use super::console::Usage;
use super::is_standard_stream;

/// The files of one job, in memory until [`Outputs::write`].
#[derive(Debug, Default)]
pub(crate) struct Outputs {
    files: Vec<Output>,
    pub(crate) if_stranding: IfStranding,
}

#[derive(Debug)]
struct Output {
    path: PathBuf,
    bytes: Vec<u8>,
}

/// What to do if a job would replace one linked stage and leave its partner, which then no longer
/// works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum IfStranding {
    /// Write nothing, since the partner is part of another pipeline that still works.
    Refuse,
    /// Warn when the run ends. This is for a job that writes one file, since the partner's turn may
    /// be next, and for a folder that holds one pipeline, where the partner is only left over.
    #[default]
    Warn,
}

impl Outputs {
    /// Adds a file. `-` is standard output.
    pub(crate) fn add(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.files.push(Output { path, bytes });
    }

    /// Writes the files. None is moved to its place before all are written, so a failure or an
    /// interrupt leaves what was there before.
    pub(crate) fn write(self) -> Result<LostStamps> {
        let mut staging = Staging::default();
        let mut streams = Vec::new();
        for output @ Output { path, bytes } in &self.files {
            match Destination::prepare(path).with_context(|| cannot_write(path))? {
                Destination::File(file) => staging
                    .add(path, file, bytes)
                    .with_context(|| cannot_write(path))?,
                Destination::Stream(stream) => streams.push((stream, output)),
            }
        }
        if self.if_stranding == IfStranding::Refuse {
            refuse_to_strand(&staging.lost_stamps)?;
        }
        let lost_stamps = staging.commit()?;

        // A stream can block for ever, so it waits until interrupts are no longer put off.
        for (stream, Output { path, bytes }) in streams {
            let written = stream.write(path, bytes);
            written.with_context(|| cannot_write(path))?;
        }
        Ok(lost_stamps)
    }
}

/// Contents, and all the files that are to hold them.
pub(crate) struct SharedOutput<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) paths: Vec<PathBuf>,
}

/// Writes the files that do not hold their contents yet, all or none, as [`Outputs::write`] does.
/// The others keep even their time. Returns the paths that were written.
///
/// The new files of one content are hard links to each other. None is a link to an old file, whose
/// time would hide the change from a build system.
pub(crate) fn write_changed<'o>(outputs: &'o [SharedOutput<'_>]) -> Result<Vec<&'o Path>> {
    let mut staging = Staging::default();
    let mut streams = Vec::new();
    let mut written = Vec::new();
    for &SharedOutput { bytes, ref paths } in outputs {
        let mut twin = None;
        for path in paths {
            match Destination::prepare(path).with_context(|| cannot_write(path))? {
                Destination::Stream(stream) => streams.push((stream, path, bytes)),
                Destination::File(file) => {
                    let staged = staging.add_if_changed(file, bytes, twin.as_deref());
                    if let Some(staged) = staged.with_context(|| cannot_write(path))? {
                        twin = Some(staged);
                        written.push(path.as_path());
                    }
                }
            }
        }
    }
    staging.commit()?;
    for (stream, path, bytes) in streams {
        stream
            .write(path, bytes)
            .with_context(|| cannot_write(path))?;
    }
    Ok(written)
}

fn refuse_to_strand(lost_stamps: &LostStamps) -> Result<()> {
    if let Some(stranded) = lost_stamps.stranded().first() {
        let stage = stranded.stage.display();
        let partner = stranded.replaced_partner.display();
        bail!(
            "{partner}: cannot write, since {stage} was linked with this file and would stop \
             working; give each pipeline its own folder, or delete {stage} if it is left over"
        );
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    if is_standard_stream(path) {
        "standard output: cannot write".to_owned()
    } else {
        format!("{}: cannot write", path.display())
    }
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// Whether an `-o` is a folder, or is spelt as one that is yet to be made: `new/` or `new/.`.
pub(super) fn names_folder(output: &Path) -> bool {
    // `Path::components` would drop a final `/` or `.`.
    let spelling = output.to_string_lossy();
    let last = spelling.rsplit(std::path::is_separator).next();
    matches!(last, Some("" | "." | "..")) || (!is_standard_stream(output) && output.is_dir())
}

/// Whether an `-o` is a folder, or can become one.
pub(super) fn can_be_folder(output: &Path) -> bool {
    let is_something_else = fs::metadata(output).is_ok_and(|found| !found.is_dir());
    !is_standard_stream(output) && !is_something_else
}

/// Refuses an `-o` that cannot hold several files.
pub(super) fn require_folder(output: Option<&Path>) -> Result<()> {
    if let Some(path) = output {
        ensure!(
            can_be_folder(path),
            Usage(format!("`-o {}` must be a folder", path.display()))
        );
    }
    Ok(())
}
