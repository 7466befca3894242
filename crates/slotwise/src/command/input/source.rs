//! A module as the user names it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use slotwise::{Error, Module};

use super::{read_file, read_stream};
use crate::command::is_standard_stream;

/// What standard input's result is called in a folder.
const STANDARD_INPUT_NAME: &str = "stdin.spv";

/// `FILE`, `FILE:ENTRY`, or `-` for standard input.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    entry_point: Option<String>,
}

impl Source {
    /// A whole file, even if its name has a colon.
    pub(crate) fn whole_file(path: PathBuf) -> Self {
        Self {
            path,
            entry_point: None,
        }
    }

    /// Reads an argument. Both a path and an entry point's name may have colons, so the longest
    /// start of it that names a file is the file.
    pub(crate) fn parse(argument: &Path) -> Self {
        if let Some(text) = argument.to_str() {
            for (colon, _) in text.rmatch_indices(':') {
                let path = Path::new(&text[..colon]);
                if (path.is_file() || is_standard_stream(path)) && !argument.exists() {
                    return Self {
                        path: path.to_owned(),
                        entry_point: Some(text[colon + 1..].to_owned()),
                    };
                }
            }
        }
        Self::whole_file(argument.to_owned())
    }

    pub(crate) fn parse_all(arguments: &[PathBuf]) -> Vec<Self> {
        arguments.iter().map(|path| Self::parse(path)).collect()
    }

    pub(crate) fn names_entry_point(&self) -> bool {
        self.entry_point.is_some()
    }

    /// The file's contents.
    pub(crate) fn read(&self) -> Result<Vec<u8>> {
        let bytes = if is_standard_stream(&self.path) {
            read_stream(std::io::stdin(), 0)
        } else {
            read_file(&self.path)
        };
        bytes.with_context(|| self.to_string())
    }

    /// The module in `bytes`, with only the entry point that was named, if one was.
    pub(crate) fn decode(&self, bytes: &[u8]) -> Result<Module, Error> {
        self.select(Module::from_bytes(bytes)?)
    }

    /// The file's `module`, with only the entry point that was named, if one was.
    pub(crate) fn select(&self, mut module: Module) -> Result<Module, Error> {
        if let Some(name) = &self.entry_point {
            module.select_entry_point(name)?;
        }
        Ok(module)
    }

    /// Reads and decodes the file.
    pub(crate) fn load(&self) -> Result<Module> {
        self.decode(&self.read()?).with_context(|| self.to_string())
    }

    /// The module's warnings, each with this file's name.
    pub(crate) fn warnings(&self, module: &Module) -> impl Iterator<Item = String> {
        let warnings = module.warnings().iter();
        warnings.map(move |warning| format!("{self}: {warning}"))
    }

    /// The name that this stage's output gets in a folder. `a/all.spv` gives `all.spv`, and
    /// `a/all.spv:main@fragment` gives `all.main-fragment.spv`.
    pub(crate) fn output_name(&self) -> PathBuf {
        let name = match self.path.file_name() {
            Some(name) if !is_standard_stream(&self.path) => Path::new(name),
            _ => Path::new(STANDARD_INPUT_NAME),
        };
        let Some(entry_point) = &self.entry_point else {
            return name.to_owned();
        };
        let is_unsafe_in_name = |letter: char| !(letter.is_alphanumeric() || letter == '_');
        name.with_extension(entry_point.replace(is_unsafe_in_name, "-"))
            .with_added_extension(name.extension().unwrap_or_default())
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_standard_stream(&self.path) {
            f.write_str("standard input")?;
        } else {
            self.path.display().fmt(f)?;
        }
        if let Some(entry_point) = &self.entry_point {
            write!(f, ":{entry_point}")?;
        }
        Ok(())
    }
}
