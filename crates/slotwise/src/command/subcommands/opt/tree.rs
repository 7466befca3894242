//! `opt` on a folder: a job for each SPIR-V module under it.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use same_file::Handle;
use slotwise::Form;
use walkdir::{DirEntry, WalkDir};

use crate::command::batch::{Batch, Outcome};
use crate::command::console::Usage;
use crate::command::input::Source;
use crate::command::locate::Locator;
use crate::command::output::{
    JobFiles, PlannedOutput, TEMPORARY_PREFIX, can_be_folder, form_named_by,
};

/// A batch that mirrors the modules under one folder in another.
pub(super) struct Tree<'a, Work> {
    input: &'a Path,
    output: &'a Path,
    /// The modules, or the messages of errors, if they had to be listed before any job ran.
    listed: Option<Vec<Result<Source, String>>>,
    /// Does one job, given the module and the path of its result.
    work: Work,
}

impl<'a, Work> Tree<'a, Work> {
    pub(super) fn new(input: &'a Path, output: &'a Path, work: Work) -> Result<Self> {
        ensure!(
            can_be_folder(output),
            Usage(format!(
                "{} is a folder, so `-o {}` must be one",
                input.display(),
                output.display()
            ))
        );
        ensure!(
            walk(input, output).next().is_some(),
            "{}: there is no .spv file or other SPIR-V in this folder",
            input.display()
        );
        // In `opt in -o .`, the result of `in/in/a.spv` lands inside `in`. A walk that is under way
        // would take it for one more input.
        let listed = is_strictly_inside(input, output).then(|| {
            let modules = walk(input, output);
            let to_message = |error| format!("{error:#}");
            modules.map(|module| module.map_err(to_message)).collect()
        });
        Ok(Self {
            input,
            output,
            listed,
            work,
        })
    }

    fn output_of(&self, source: &Source) -> PathBuf {
        let relative = source.path.strip_prefix(self.input);
        let relative = relative.expect("the walk starts at the input");
        self.output.join(relative)
    }
}

impl<Work> Batch for Tree<'_, Work>
where
    Work: Fn(&Source, PathBuf) -> Result<Outcome> + Sync,
{
    type Job = Source;

    const NOUN: &'static str = "file";

    fn shared_inputs(&self) -> Vec<&Path> {
        Vec::new()
    }

    fn jobs(&self) -> impl Iterator<Item = Result<Source>> + Send {
        let jobs: Box<dyn Iterator<Item = _> + Send> = match &self.listed {
            Some(listed) => {
                let modules = listed.iter().cloned();
                Box::new(modules.map(|module| module.map_err(anyhow::Error::msg)))
            }
            None => Box::new(walk(self.input, self.output)),
        };
        jobs
    }

    fn name(&self, source: &Source) -> String {
        source.to_string()
    }

    fn files(&self, source: &Source) -> JobFiles {
        JobFiles {
            inputs: vec![source.path.clone()],
            outputs: vec![PlannedOutput::result_of(0, self.output_of(source))],
        }
    }

    fn run(&self, source: &Source) -> Result<Outcome> {
        (self.work)(source, self.output_of(source))
    }
}

fn is_strictly_inside(inner: &Path, outer: &Path) -> bool {
    let mut locator = Locator::default();
    let inner = locator.locate(inner).path;
    let outer = locator.locate(outer).path;
    inner != outer && inner.starts_with(outer)
}

/// The modules under `input`, in order of name, less those in an `output` folder that lies inside it.
fn walk(input: &Path, output: &Path) -> impl Iterator<Item = Result<Source>> + Send {
    let mut output_handle = None;
    let mut is_output = move |folder: &Path| {
        // If the output folder is new, it appears only when the first job has run.
        if output_handle.is_none() {
            output_handle = Handle::from_path(output).ok();
        }
        output_handle.is_some() && Handle::from_path(folder).ok() == output_handle
    };
    WalkDir::new(input)
        .min_depth(1)
        .follow_links(true)
        // The entries of one folder differ only in their names, and whole paths need no parsing.
        .sort_by(|left, right| left.path().as_os_str().cmp(right.path().as_os_str()))
        .into_iter()
        .filter_entry(move |entry| !(entry.file_type().is_dir() && is_output(entry.path())))
        .filter_map(|entry| as_module(entry).transpose())
}

fn as_module(entry: walkdir::Result<DirEntry>) -> Result<Option<Source>> {
    // This error's message already ends with that of its cause.
    let entry = entry.map_err(|error| anyhow!("{error}"))?;
    let name = entry.file_name().to_string_lossy();
    if !entry.file_type().is_file() || name.starts_with(TEMPORARY_PREFIX) {
        return Ok(None);
    }
    let path = entry.into_path();
    // A `.spv` file that holds something else is taken too, so that it gets its error.
    let is_module = form_named_by(&path) == Some(Form::Spirv)
        || starts_as_spirv(&path).with_context(|| path.display().to_string())?;
    Ok(is_module.then(|| Source::whole_file(path)))
}

fn starts_as_spirv(path: &Path) -> std::io::Result<bool> {
    let mut first_word = [0; size_of::<u32>()];
    match File::open(path)?.read_exact(&mut first_word) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(false),
        result => result?,
    }
    let magic = spirv::MAGIC_NUMBER;
    Ok(first_word == magic.to_le_bytes() || first_word == magic.to_be_bytes())
}
