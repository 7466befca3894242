//! Removes what an earlier build of a manifest wrote, and this one does not.
//!
//! The only record is the earlier build's index. A file that it lists is removed only if:
//!
//! - it is still a plain file under the output folder, and holds what the index says;
//! - this build neither reads nor writes it, under any spelling;
//! - no other manifest's index in the folder lists it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::files::Files;
use super::index::{MARKER, Record};
use super::manifest::inside_folder;
use super::store::hash_of;
use crate::command::input::{read_file, read_text};
use crate::command::locate::Locator;

/// How far into a file the marker of an index is looked for.
const MARKER_REACH: u64 = 128;

/// What the indexes in an output folder say, before a build replaces its own.
pub(super) struct EarlierBuilds {
    folder: PathBuf,
    /// The way from the folder to this build's manifest.
    pub(super) manifest: String,
    own: Vec<Record>,
    /// Indexes of this manifest, under names that it no longer gives them.
    renamed_indexes: Vec<PathBuf>,
    /// The files of other manifests.
    foreign: Vec<PathBuf>,
}

impl EarlierBuilds {
    /// It is an error if the build's own `index` would replace anything but its earlier one.
    pub(super) fn read(folder: &Path, index: &Path, manifest: &Path) -> Result<Self> {
        let mut earlier = Self {
            folder: folder.to_owned(),
            manifest: way_between(folder, manifest),
            own: Vec::new(),
            renamed_indexes: Vec::new(),
            foreign: Vec::new(),
        };
        let advice = "give the manifest another `index`, or delete this file";
        for path in json_files(folder).with_context(|| folder.display().to_string())? {
            let is_target = same_file::is_same_file(&path, index).unwrap_or(false);
            match read_index(&path) {
                Found::Index(record) if record.manifest == earlier.manifest => {
                    earlier.own.push(record);
                    if !is_target {
                        earlier.renamed_indexes.push(path);
                    }
                }
                // A manifest that is gone has most likely been moved, and is this one.
                Found::Index(record) if is_target && !folder.join(&record.manifest).exists() => {
                    earlier.own.push(record);
                }
                Found::Index(Record { manifest, .. }) if is_target => {
                    bail!(
                        "{}: cannot write, since it is the index of {manifest}; {advice}",
                        path.display()
                    )
                }
                Found::Index(record) => {
                    earlier
                        .foreign
                        .extend(record.files.keys().map(|name| folder.join(name)));
                }
                Found::Other if is_target => {
                    bail!(
                        "{}: cannot write, since it is not an index; {advice}",
                        path.display()
                    )
                }
                Found::Other | Found::DamagedIndex => {}
            }
        }
        Ok(earlier)
    }

    /// Removes the stale files, now that `files` are written, and says how many there were.
    /// `others` are the rest of what the build read and wrote.
    pub(super) fn remove_stale(&self, files: &Files<'_>, others: &[&Path]) -> Result<usize> {
        let recorded = self.own.iter().flat_map(|record| &record.files);
        let candidates: Vec<_> = recorded
            .filter(|(name, _)| !files.contents.contains_key(*name))
            .collect();
        let mut spared = HashSet::new();
        if !candidates.is_empty() {
            let current = files.contents.keys().map(|name| self.folder.join(name));
            let all = current
                .chain(others.iter().map(PathBuf::from))
                .chain(self.foreign.clone());
            spared.extend(all.flat_map(fs::canonicalize));
        }

        let mut count = 0;
        for (name, hash) in candidates {
            // Someone may have edited the index.
            let Ok(name) = inside_folder(name) else {
                continue;
            };
            let path = self.folder.join(&name);
            let is_stale = fs::symlink_metadata(&path).is_ok_and(|found| found.is_file())
                && fs::canonicalize(&path).is_ok_and(|real| !spared.contains(&real))
                && read_file(&path).is_ok_and(|bytes| hash_of(&bytes) == *hash);
            if is_stale {
                remove(&path)?;
                self.remove_empty_folders(Path::new(&name));
                count += 1;
            }
        }
        self.renamed_indexes
            .iter()
            .try_for_each(|index| remove(index))?;
        Ok(count)
    }

    /// Removes the folders that held only the file `name`. The output folder itself stays.
    fn remove_empty_folders(&self, name: &Path) {
        for inner in name.ancestors().skip(1) {
            if inner.as_os_str().is_empty() || fs::remove_dir(self.folder.join(inner)).is_err() {
                break;
            }
        }
    }
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path)
        .with_context(|| format!("{}: cannot remove this stale file", path.display()))
}

/// The relative path from a folder to a file, so that an index does not depend on where a project is.
fn way_between(folder: &Path, file: &Path) -> String {
    let mut locator = Locator::default();
    let file = locator.locate(file).path;
    let way = pathdiff::diff_paths(&file, locator.locate(folder).path).unwrap_or(file);
    way.display()
        .to_string()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

fn json_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder.join(".")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut files = Vec::new();
    for entry in entries {
        let path = folder.join(entry?.file_name());
        let is_json = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("json"));
        if is_json && path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// What a JSON file in the output folder turns out to be.
enum Found {
    Index(Record),
    /// It is empty, or starts as an index does and cannot be read as one.
    DamagedIndex,
    Other,
}

fn read_index(path: &Path) -> Found {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MARKER_REACH).read_to_end(&mut start));
    let has_marker = String::from_utf8_lossy(&start).contains(MARKER);
    if read.is_err() || !(has_marker || start.is_empty()) {
        return Found::Other;
    }
    let record = read_text(path).and_then(|text| Ok(serde_json::from_str(&text)?));
    record.map_or(Found::DamagedIndex, Found::Index)
}
