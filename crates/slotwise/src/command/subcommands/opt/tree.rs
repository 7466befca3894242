//! The SPIR-V modules under a folder.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use crate::command::input::Source;
use crate::command::output::{Form, TEMPORARY_PREFIX};

/// The modules under `input`, in order of name, less those in an `output` folder that lies inside it.
pub(super) fn modules(input: &Path, output: &Path) -> impl Iterator<Item = Result<Source>> + Send {
    let mut output_handle = None;
    let mut is_output = move |folder: &Path| {
        // If the output folder is new, the first jobs make it.
        output_handle = output_handle
            .take()
            .or_else(|| same_file::Handle::from_path(output).ok());
        output_handle.is_some() && same_file::Handle::from_path(folder).ok() == output_handle
    };
    let walk = WalkDir::new(input)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let walk = walk.filter_entry(move |at| !(at.file_type().is_dir() && is_output(at.path())));
    walk.filter_map(|entry| as_module(entry).transpose())
}

fn as_module(entry: walkdir::Result<DirEntry>) -> Result<Option<Source>> {
    let entry = entry.map_err(|error| anyhow!("{error}"))?;
    let is_temporary = entry
        .file_name()
        .to_string_lossy()
        .starts_with(TEMPORARY_PREFIX);
    if !entry.file_type().is_file() || is_temporary {
        return Ok(None);
    }
    let path = entry.into_path();
    // A `.spv` file that holds something else is taken too, so that it gets its error.
    let is_module = Form::named_by(&path) == Some(Form::Spirv)
        || starts_as_spirv(&path).with_context(|| path.display().to_string())?;
    Ok(is_module.then(|| Source::file(path)))
}

fn starts_as_spirv(path: &Path) -> std::io::Result<bool> {
    let mut first = [0; size_of::<u32>()];
    match File::open(path)?.read_exact(&mut first) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(false),
        read => read?,
    }
    Ok([u32::from_le_bytes(first), u32::from_be_bytes(first)].contains(&spirv::MAGIC_NUMBER))
}
