//! Loading stages and pipelines, with errors that name their files.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ir_core::{IoForm, limits};
use serde::de::IgnoredAny;
use slotwise::{Error, Module, Options};

use super::batch::Outcome;
use super::is_standard_stream;

/// A stage as the user names it: `FILE`, `FILE:ENTRY`, or `-` for standard input.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    entry: Option<String>,
}

impl Source {
    /// A whole file, whatever its name.
    pub(crate) fn file(path: PathBuf) -> Self {
        Self { path, entry: None }
    }

    /// A colon starts an entry point's name only if there is a file before it, and none with it.
    pub(crate) fn new(argument: &Path) -> Self {
        let splits = argument.to_str().into_iter().flat_map(|text| {
            text.rmatch_indices(':')
                .map(|(at, _)| (Path::new(&text[..at]), &text[at + 1..]))
        });
        let mut splits = splits.filter(|(path, _)| path.is_file() || is_standard_stream(path));
        match splits.next().filter(|_| !argument.exists()) {
            Some((path, entry)) => Self {
                path: path.to_owned(),
                entry: Some(entry.to_owned()),
            },
            None => Self::file(argument.to_owned()),
        }
    }

    /// Whether no entry point was named.
    pub(crate) fn is_whole(&self) -> bool {
        self.entry.is_none()
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        let bytes = if is_standard_stream(&self.path) {
            read_stream(std::io::stdin())
        } else {
            read_file(&self.path)
        };
        bytes.with_context(|| self.to_string())
    }

    /// The module in `bytes`, with only the entry point that was named, if one was.
    pub(crate) fn parse(&self, bytes: &[u8]) -> Result<Module, Error> {
        let mut module = Module::from_bytes(bytes)?;
        if let Some(entry) = &self.entry {
            module.select_entry_point(entry)?;
        }
        Ok(module)
    }

    pub(crate) fn load(&self) -> Result<Module> {
        self.parse(&self.bytes()?).with_context(|| self.to_string())
    }

    /// The module's warnings, each with this file's name.
    pub(crate) fn warnings(&self, module: &Module) -> impl Iterator<Item = String> {
        module
            .warnings()
            .iter()
            .map(move |warning| format!("{self}: {warning}"))
    }

    /// The name that this stage's output gets in a folder: its own, with `ENTRY` before the extension.
    pub(crate) fn output_name(&self) -> PathBuf {
        let name = self
            .path
            .file_name()
            .filter(|_| !is_standard_stream(&self.path));
        let name = Path::new(name.unwrap_or("stdin.spv".as_ref()));
        let Some(entry) = &self.entry else {
            return name.to_owned();
        };
        let entry = entry.replace(|c: char| !(c.is_alphanumeric() || c == '_'), "-");
        name.with_extension(entry)
            .with_added_extension(name.extension().unwrap_or_default())
    }
}

/// Reads a list or a JSON file, or standard input for `-`. An error names it.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let source = Source::file(path.to_owned());
    let bytes = source.bytes()?;
    let text = slotwise::decode_text(&bytes).with_context(|| source.to_string())?;
    Ok(text.into_owned())
}

/// Reads a JSON file with `parse`. An error names the file, and quotes a place that is not JSON.
pub(crate) fn read_json<T, E>(path: &Path, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    const QUOTED_CHARACTERS: usize = 40;
    let text = read_text(path)?;
    let name = Source::file(path.to_owned());
    if let Err(error) = serde_json::from_str::<IgnoredAny>(&text) {
        let line = text
            .lines()
            .nth(error.line().saturating_sub(1))
            .unwrap_or_default();
        let start = line.floor_char_boundary(error.column().saturating_sub(1));
        let quoted: String = line[start..].chars().take(QUOTED_CHARACTERS).collect();
        let place = if quoted.is_empty() {
            quoted
        } else {
            format!(", at `{quoted}`")
        };
        bail!("{name}: this is not valid JSON: {error}{place}");
    }
    parse(&text)
        .map_err(anyhow::Error::from)
        .with_context(|| name.to_string())
}

/// A file that is too large is refused unread.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() == 0 {
        return read_stream(file);
    }
    let size = metadata.len().try_into().unwrap_or(usize::MAX);
    limits::BYTES.check(size)?;
    let mut bytes = vec![0; size];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// A stream may never end, so reading stops one byte past the limit.
fn read_stream(stream: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream
        .take(limits::BYTES.most() as u64 + 1)
        .read_to_end(&mut bytes)?;
    limits::BYTES.check(bytes.len())?;
    Ok(bytes)
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_standard_stream(&self.path) {
            f.write_str("standard input")?;
        } else {
            self.path.display().fmt(f)?;
        }
        self.entry
            .iter()
            .try_for_each(|entry| write!(f, ":{entry}"))
    }
}

/// The stages of one pipeline, in the order that data flows, each with one entry point.
#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) files: Files,
    pub(crate) modules: Vec<Module>,
    /// The size of the files.
    pub(crate) bytes: u64,
}

/// Where each stage of a [`Pipeline`] came from.
#[derive(Debug)]
pub(crate) struct Files(pub(crate) Vec<Source>);

impl Pipeline {
    pub(crate) fn load(arguments: &[PathBuf]) -> Result<Self> {
        let files = Files::new(arguments);
        let mut size = 0;
        let modules = files.0.iter().map(|source| {
            let bytes = source.bytes()?;
            size += bytes.len() as u64;
            source
                .parse(&bytes)
                .and_then(leave_legacy_form)
                .with_context(|| source.to_string())
        });
        let modules = modules.collect::<Result<Vec<_>>>()?;
        slotwise::pipeline_order(&modules).map_err(|error| files.blame(error))?;
        let mut stages: Vec<_> = files.0.into_iter().zip(modules).collect();
        stages.sort_by_key(|(_, module)| module.shader().stage());
        let (files, modules) = stages.into_iter().unzip();
        Ok(Self {
            files: Files(files),
            modules,
            bytes: size,
        })
    }

    /// Applies `--spec`. A constant need only be in one of the stages.
    pub(crate) fn specialize(&mut self, options: &Options) -> Result<()> {
        slotwise::specialize(&mut self.modules, options).map_err(|error| self.files.blame(error))
    }

    /// An outcome with the warnings that reading gave.
    pub(crate) fn outcome(&self) -> Outcome {
        let stages = self.files.0.iter().zip(&self.modules);
        let warnings = stages
            .flat_map(|(source, module)| source.warnings(module))
            .collect();
        Outcome {
            warnings,
            ..Outcome::default()
        }
    }
}

/// Linking, lowering and running all start from variables or semantic I/O.
fn leave_legacy_form(mut module: Module) -> Result<Module, Error> {
    if module.shader().io_form == IoForm::Legacy {
        ir_passes::legacy_io::legacy_io_to_semantic(module.shader_mut())?;
    }
    Ok(module)
}

impl Files {
    pub(crate) fn new(arguments: &[PathBuf]) -> Self {
        Self(
            arguments
                .iter()
                .map(|argument| Source::new(argument))
                .collect(),
        )
    }

    /// An error that starts with the files of the stages at fault.
    pub(crate) fn blame(&self, error: Error) -> anyhow::Error {
        let positions = error.stages();
        let error = match error {
            Error::InStage { error, .. } => *error,
            other => other,
        };
        match error {
            Error::EntryPoint { ref choices, .. } if !choices.is_empty() => {
                self.blame_stages(&positions, anyhow!("{error}, as FILE:ENTRY"))
            }
            _ => self.blame_stages(&positions, error),
        }
    }

    /// An error that starts with the files at these positions, or with them all if none is given.
    pub(crate) fn blame_stages(
        &self,
        positions: &[usize],
        error: impl Into<anyhow::Error>,
    ) -> anyhow::Error {
        let names: Vec<_> = positions.iter().map(|&at| self.0[at].to_string()).collect();
        error.into().context(if names.is_empty() {
            self.to_string()
        } else {
            names.join(" and ")
        })
    }
}

impl Display for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self
                .0
                .iter()
                .map(Source::to_string)
                .collect::<Vec<_>>()
                .join(", "),
        )
    }
}
