//! Compares a run's outputs with its inputs, and with each other, before anything is written.
//!
//! An output may replace a file that the run reads only if it is that file's own result, and no
//! other job reads the file. No two outputs may go to one file. A job that breaks either rule is
//! refused, and the others go on.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::command::is_standard_stream;
use crate::command::locate::Locator;

/// The files that one job will read and write.
#[derive(Debug, Default)]
pub(crate) struct JobFiles {
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) outputs: Vec<Planned>,
}

/// A file that a job will write.
#[derive(Debug)]
pub(crate) struct Planned {
    pub(crate) path: PathBuf,
    /// The position among the job's inputs of the one that this can stand in for. A layout, a page
    /// and lowered code stand in for none.
    pub(crate) result_of: Option<usize>,
}

/// The hash of a path. A batch has many files, and this is all that is held of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct FileKey(u64);

impl FileKey {
    fn of(path: &Path) -> Self {
        let mut hasher = DefaultHasher::new();
        // These systems' usual file systems take `A.spv` and `a.spv` for one name.
        if cfg!(any(windows, target_os = "macos")) {
            path.to_string_lossy().to_lowercase().hash(&mut hasher);
        } else {
            path.hash(&mut hasher);
        }
        Self(hasher.finish())
    }
}

/// What the run does with one file.
#[derive(Debug, Default)]
struct Uses {
    reads: u32,
    writes: u32,
    /// How the first job that writes it spells its path.
    first_spelling: Option<FileKey>,
    /// The input that the first output stands in for.
    source: Option<FileKey>,
    /// Whether two of the outputs would be different.
    has_rivals: bool,
}

/// Why not every job can simply write a file.
#[derive(Clone, Copy, Debug)]
enum Conflict {
    /// The run reads it, and an output is not its result.
    Input,
    /// The run prints to it.
    StandardOutput,
    /// Different outputs go to it.
    Rivals,
    /// Links lead several jobs from one input to one output. The first does the work.
    Repeated { first_spelling: Option<FileKey> },
}

/// The files of a run that are in conflict, which are usually none.
#[derive(Debug)]
pub(crate) struct Plan {
    conflicts: HashMap<FileKey, Conflict>,
}

/// Whether a job that may run has anything to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Admission {
    Run,
    /// An earlier job makes the same file from the same input.
    Skip,
}

impl Plan {
    /// `common` are the files that the run reads besides its jobs' inputs, such as a list.
    pub(crate) fn new(common: &[&Path], jobs: impl Iterator<Item = JobFiles>) -> Self {
        let mut locator = Locator::default();
        let mut uses: HashMap<FileKey, Uses> = HashMap::new();
        for path in common {
            uses.entry(input_key(&mut locator, path)).or_default().reads += 1;
        }
        for files in jobs {
            let inputs: Vec<_> = files
                .inputs
                .iter()
                .map(|path| input_key(&mut locator, path))
                .collect();
            for &input in &inputs {
                uses.entry(input).or_default().reads += 1;
            }
            for output in &files.outputs {
                let Some(place) = output_place(&mut locator, &output.path) else {
                    continue;
                };
                let source = output.result_of.map(|position| inputs[position]);
                let file = uses.entry(FileKey::of(&place)).or_default();
                if file.writes == 0 {
                    file.first_spelling = Some(FileKey::of(&output.path));
                    file.source = source;
                } else {
                    let is_repeat =
                        files.outputs.len() == 1 && source.is_some() && source == file.source;
                    file.has_rivals |= !is_repeat;
                }
                file.writes += 1;
            }
        }

        let printed_to = FileKey::of(&locator.locate(Path::new("/dev/stdout")).path);
        let conflicts = uses
            .into_iter()
            .filter_map(|(key, file)| Some((key, file.conflict(key, printed_to)?)));
        Self {
            conflicts: conflicts.collect(),
        }
    }

    /// Checks a run that has one job.
    pub(crate) fn check_one(common: &[&Path], files: impl Fn() -> JobFiles) -> Result<()> {
        Self::new(common, std::iter::once(files()))
            .admit(files)
            .map(drop)
    }

    /// Refuses a job if one of its outputs is in conflict.
    pub(crate) fn admit(&self, files: impl FnOnce() -> JobFiles) -> Result<Admission> {
        if self.conflicts.is_empty() {
            return Ok(Admission::Run);
        }
        let mut locator = Locator::default();
        for Planned { path, .. } in files().outputs {
            let Some(place) = output_place(&mut locator, &path) else {
                continue;
            };
            // A device, such as `/dev/null`, has no contents to lose.
            if path.exists() && !path.is_file() {
                continue;
            }
            let (why, remedy) = match self.conflicts.get(&FileKey::of(&place)) {
                Some(Conflict::Input) => ("the run also reads this file", "write elsewhere"),
                Some(Conflict::StandardOutput) => (
                    "standard output also goes to this file",
                    "redirect it elsewhere",
                ),
                Some(Conflict::Rivals) => {
                    ("two outputs would go to this file", "rename one of them")
                }
                Some(&Conflict::Repeated { first_spelling })
                    if first_spelling != Some(FileKey::of(&path)) =>
                {
                    return Ok(Admission::Skip);
                }
                Some(Conflict::Repeated { .. }) | None => continue,
            };
            let is_plain = std::path::absolute(&path).is_ok_and(|spelt| spelt == place);
            let alias = if is_plain {
                String::new()
            } else {
                format!(" ({})", place.display())
            };
            bail!(
                "{}{alias}: cannot write, since {why}; {remedy}",
                path.display()
            );
        }
        Ok(Admission::Run)
    }
}

impl Uses {
    fn conflict(&self, key: FileKey, printed_to: FileKey) -> Option<Conflict> {
        // Each job that writes a file's result over it reads it once.
        let own_reads = if self.source == Some(key) {
            self.writes
        } else {
            0
        };
        if self.writes == 0 {
            None
        } else if self.has_rivals {
            Some(Conflict::Rivals)
        } else if self.reads > own_reads {
            Some(Conflict::Input)
        } else if key == printed_to {
            Some(Conflict::StandardOutput)
        } else {
            (self.writes > 1).then_some(Conflict::Repeated {
                first_spelling: self.first_spelling,
            })
        }
    }
}

/// Standard input may be redirected from a file.
fn input_key(locator: &mut Locator, path: &Path) -> FileKey {
    let path = if is_standard_stream(path) {
        Path::new("/dev/stdin")
    } else {
        path
    };
    FileKey::of(&locator.locate(path).path)
}

/// The file that an output replaces. One that goes to an open stream replaces none.
fn output_place(locator: &mut Locator, path: &Path) -> Option<PathBuf> {
    let location = locator.locate(path);
    (location.descriptor.is_none() && !is_standard_stream(path)).then_some(location.path)
}
