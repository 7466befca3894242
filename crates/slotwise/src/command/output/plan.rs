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
    pub(crate) outputs: Vec<PlannedOutput>,
}

/// A file that a job will write.
#[derive(Debug)]
pub(crate) struct PlannedOutput {
    path: PathBuf,
    /// The index among the job's inputs of the one that this may replace.
    result_of: Option<usize>,
}

impl PlannedOutput {
    /// An output that may replace no input, such as a layout, a page or lowered code.
    pub(crate) fn new(path: PathBuf) -> Self {
        Self {
            path,
            result_of: None,
        }
    }

    /// The new version of one of the job's inputs, which it may replace.
    pub(crate) fn result_of(input: usize, path: PathBuf) -> Self {
        Self {
            path,
            result_of: Some(input),
        }
    }
}

/// The files of a run that are in conflict, which are usually none.
#[derive(Debug)]
pub(crate) struct Plan {
    conflicts: HashMap<PathHash, Conflict>,
}

/// Why not every job can simply write a file.
#[derive(Clone, Copy, Debug)]
enum Conflict {
    /// The run reads it, and an output is not its result.
    Input,
    /// The run prints to it.
    StandardOutput,
    /// Different outputs go to it.
    DifferentOutputs,
    /// Symbolic links lead several jobs from one input to this one output. Only the first does the
    /// work, and it is known by how it spells the output's path.
    Repeated { first_spelling: PathHash },
}

/// Whether a job that may run has anything to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Admission {
    Run,
    /// An earlier job makes the same file from the same input.
    Skip,
}

impl Plan {
    /// `shared_inputs` are the files that the run reads besides its jobs' own, such as a list.
    pub(crate) fn new(shared_inputs: &[&Path], jobs: impl Iterator<Item = JobFiles>) -> Self {
        let mut tally = Tally::default();
        for path in shared_inputs {
            tally.add_input(path);
        }
        for job in jobs {
            tally.add_job(&job);
        }
        Self {
            conflicts: tally.conflicts(),
        }
    }

    /// Checks a run that has one job.
    pub(crate) fn check_one(shared_inputs: &[&Path], files: impl Fn() -> JobFiles) -> Result<()> {
        let plan = Self::new(shared_inputs, std::iter::once(files()));
        plan.admit(files)?;
        Ok(())
    }

    /// Refuses a job if one of its outputs is in conflict.
    pub(crate) fn admit(&self, files: impl FnOnce() -> JobFiles) -> Result<Admission> {
        if self.conflicts.is_empty() {
            return Ok(Admission::Run);
        }
        let mut locator = Locator::default();
        for PlannedOutput { path, .. } in files().outputs {
            let Some(target) = replaced_file(&mut locator, &path) else {
                continue;
            };
            // A device, such as `/dev/null`, has no contents to lose.
            if path.exists() && !path.is_file() {
                continue;
            }
            let why = match self.conflicts.get(&PathHash::of(&target)) {
                None => continue,
                Some(Conflict::Input) => "the run also reads this file; write elsewhere",
                Some(Conflict::StandardOutput) => {
                    "standard output also goes to this file; redirect it elsewhere"
                }
                Some(Conflict::DifferentOutputs) => {
                    "two outputs would go to this file; rename one of them"
                }
                Some(&Conflict::Repeated { first_spelling }) => {
                    if first_spelling == PathHash::of(&path) {
                        continue;
                    }
                    return Ok(Admission::Skip);
                }
            };
            bail!("{}: cannot write, since {why}", with_target(&path, &target));
        }
        Ok(Admission::Run)
    }
}

/// A path for a message, followed by the file that it leads to if that is not obvious.
fn with_target(path: &Path, target: &Path) -> String {
    if std::path::absolute(path).is_ok_and(|absolute| absolute == target) {
        path.display().to_string()
    } else {
        format!("{} ({})", path.display(), target.display())
    }
}

/// The file that an output replaces. One that goes to an open stream replaces none.
fn replaced_file(locator: &mut Locator, output: &Path) -> Option<PathBuf> {
    let resolved = locator.locate(output);
    let is_stream = resolved.descriptor.is_some() || is_standard_stream(output);
    (!is_stream).then_some(resolved.path)
}

/// A batch has many files, and this is all that is held of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PathHash(u64);

impl PathHash {
    fn of(path: &Path) -> Self {
        let mut hasher = DefaultHasher::new();
        // These systems' usual file systems take `A.spv` and `a.spv` for one name.
        if cfg!(any(windows, target_os = "macos")) {
            path.to_string_lossy().to_lowercase().hash(&mut hasher);
        } else {
            path.as_os_str().hash(&mut hasher);
        }
        Self(hasher.finish())
    }
}

/// What a run does with each file, by its resolved path.
#[derive(Default)]
struct Tally {
    locator: Locator,
    files: HashMap<PathHash, FileUses>,
}

#[derive(Default)]
struct FileUses {
    reads: u32,
    writes: u32,
    first_write: Option<Write>,
    /// Whether two of the writes would be different.
    has_different_writes: bool,
}

#[derive(Clone, Copy)]
struct Write {
    /// The output's path, as the job spells it.
    spelling: PathHash,
    /// The input that the output is the new version of.
    result_of: Option<PathHash>,
}

impl Tally {
    fn add_input(&mut self, path: &Path) -> PathHash {
        // Standard input may be redirected from a file.
        let path = if is_standard_stream(path) {
            Path::new("/dev/stdin")
        } else {
            path
        };
        let file = PathHash::of(&self.locator.locate(path).path);
        self.files.entry(file).or_default().reads += 1;
        file
    }

    fn add_job(&mut self, job: &JobFiles) {
        let inputs: Vec<_> = job.inputs.iter().map(|path| self.add_input(path)).collect();
        for output in &job.outputs {
            let Some(target) = replaced_file(&mut self.locator, &output.path) else {
                continue;
            };
            let result_of = output.result_of.map(|index| inputs[index]);
            let uses = self.files.entry(PathHash::of(&target)).or_default();
            uses.writes += 1;
            if let Some(first) = uses.first_write {
                let repeats_first =
                    job.outputs.len() == 1 && result_of.is_some() && result_of == first.result_of;
                uses.has_different_writes |= !repeats_first;
            } else {
                uses.first_write = Some(Write {
                    spelling: PathHash::of(&output.path),
                    result_of,
                });
            }
        }
    }

    fn conflicts(mut self) -> HashMap<PathHash, Conflict> {
        let standard_output = PathHash::of(&self.locator.locate(Path::new("/dev/stdout")).path);
        let mut conflicts = HashMap::new();
        for (file, uses) in self.files {
            if let Some(conflict) = uses.conflict(file, standard_output) {
                conflicts.insert(file, conflict);
            }
        }
        conflicts
    }
}

impl FileUses {
    fn conflict(&self, file: PathHash, standard_output: PathHash) -> Option<Conflict> {
        let first_write = self.first_write?;
        // Each job that replaces a file with its own result may read it once.
        let is_own_result = first_write.result_of == Some(file);
        let allowed_reads = if is_own_result { self.writes } else { 0 };
        if self.has_different_writes {
            Some(Conflict::DifferentOutputs)
        } else if self.reads > allowed_reads {
            Some(Conflict::Input)
        } else if file == standard_output {
            Some(Conflict::StandardOutput)
        } else if self.writes > 1 {
            let first_spelling = first_write.spelling;
            Some(Conflict::Repeated { first_spelling })
        } else {
            None
        }
    }
}
