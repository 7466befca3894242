//! Files that are written whole or not at all.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use slotwise::{Module, Options};
use tempfile::TempPath;

use super::console::{self, Usage};
use super::interrupt::Delay;
use super::is_standard_stream;

/// The files of one job, in memory until [`Outputs::write`].
#[derive(Debug, Default)]
pub(crate) struct Outputs(Vec<(PathBuf, Vec<u8>)>);

impl Outputs {
    /// Adds a file. `-` is standard output.
    pub(crate) fn add(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.0.push((path, bytes));
    }

    pub(crate) fn contents(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|(_, bytes)| &bytes[..])
    }

    /// Each is written beside its place, and none is moved there before all are, so a failure or an
    /// interrupt leaves what was there before.
    pub(crate) fn write(self, folders: &mut Folders) -> Result<()> {
        let blame = |path: &Path| format!("{}: cannot write", path.display());
        let mut staging = Staging::default();
        for (path, bytes) in &self.0 {
            if is_standard_stream(path) {
                console::print(bytes)?;
            } else {
                staging.add(path, bytes, folders).with_context(|| blame(path))?;
            }
        }
        let mut staged = staging.files.drain(..);
        staged.try_for_each(|(file, path)| file.commit(&path).with_context(|| blame(&path)))
    }
}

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
            self.is_new = match fs::create_dir(folder) {
                Ok(()) => true,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => false,
                Err(_) => fs::create_dir_all(folder).map(|()| false)?,
            };
            self.latest = Some(folder.to_owned());
        }
        Ok(self.is_new)
    }
}

/// Files that are written, and not yet in their places.
#[derive(Default)]
struct Staging {
    files: Vec<(Staged, PathBuf)>,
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

    fn commit(self, path: &Path) -> io::Result<()> {
        match self {
            Self::Replacement(new) => Ok(new.persist(path)?),
            // Build systems go by the time of the last write.
            Self::Same(mut file, first) => file.rewind().and_then(|()| file.write_all(&[first])),
        }
    }
}

impl Staging {
    fn add(&mut self, path: &Path, bytes: &[u8], folders: &mut Folders) -> Result<()> {
        let is_new = folders.make(folder_of(path))?;
        let entry = if is_new { None } else { fs::symlink_metadata(path).ok() };
        let is_link = entry.as_ref().is_some_and(fs::Metadata::is_symlink);
        let (path, old) = match if is_link { fs::metadata(path).ok() } else { entry } {
            // A device or a pipe cannot be replaced, and a folder gives the right error.
            Some(old) if !old.is_file() => return Ok(fs::write(path, bytes)?),
            // Renaming over a link would cut it, so its target is what gets replaced.
            Some(old) if is_link => (fs::canonicalize(path)?, Some(old)),
            old => (path.to_owned(), old),
        };
        let taken = self.files.iter().any(|(_, other)| *other == path);
        ensure!(!taken, "two stages would get this name; rename one of them");
        if let Some(same) = old.as_ref().and_then(|old| Staged::if_same(&path, old, bytes)) {
            self.files.push((same, path));
            return Ok(());
        }

        self.delay.get_or_insert_with(Delay::start);
        let mut builder = tempfile::Builder::new();
        let create = |name: &Path| fs::File::create_new(name);
        let mut file = builder.prefix(".slotwise-").make_in(folder_of(&path), create)?;
        file.as_file_mut().write_all(bytes)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        self.files.push((Staged::Replacement(file.into_temp_path()), path));
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses an `-o` that cannot hold several files.
pub(crate) fn require_folder(output: Option<&Path>) -> Result<()> {
    match output.filter(|path| is_standard_stream(path) || path.is_file()) {
        Some(path) => Err(Usage(format!("`-o {}` must be a folder", path.display())).into()),
        None => Ok(()),
    }
}

/// What a module is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Spirv,
    Text,
    Binary,
}

impl Form {
    /// The form that a file's name asks for.
    pub(crate) fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("sir") => Self::Text,
            Some("sirb") => Self::Binary,
            _ => Self::Spirv,
        }
    }

    pub(crate) fn encode(
        self,
        module: &Module,
        options: &Options,
    ) -> Result<Vec<u8>, slotwise::Error> {
        Ok(match self {
            Self::Spirv => slotwise::bytes_from_words(&module.to_words(options)?),
            Self::Text => module.shader().to_string().into_bytes(),
            Self::Binary => ir_core::binary::write(module.shader()),
        })
    }
}
