//! Reads a manifest, and checks all of it that can be checked without the shaders.

mod matrix;
mod name;
mod syntax;
mod text;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use slotwise::{Options, ResourceLayout};
use toml::{Spanned, Value};

pub(super) use self::matrix::{Matrix, Permutation};
pub(super) use self::name::{OutputName, inside_folder};
use self::syntax::{Document, EntryTable, Text};
pub(super) use self::text::{ManifestText, Place};
use crate::command::flags::read_layout;
use crate::command::input::{Source, read_text};
use crate::command::output::form_named_by;
use crate::command::pipelines::list_folder;

/// The output folder, beside the manifest, if nothing names one.
const DEFAULT_OUTPUT_FOLDER: &str = "out";

/// What a manifest asks for.
pub(super) struct Manifest {
    pub(super) text: ManifestText,
    pub(super) output_folder: PathBuf,
    /// The index's name in the output folder.
    pub(super) index_name: PathBuf,
    /// In the order that they are written.
    pub(super) entries: Vec<Entry>,
    /// The files of resource layouts that it names.
    pub(super) layout_files: Vec<PathBuf>,
}

/// A named shader or pipeline.
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) place: Place,
    pub(super) kind: Kind,
    /// A shader has one.
    pub(super) inputs: Vec<Input>,
    /// Its flags and its layout, with none of its constants yet.
    pub(super) options: Options,
    pub(super) layout: Option<ResourceLayout>,
    pub(super) matrix: Matrix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// One module, which is optimised and keeps its interface.
    Shader,
    /// Stages that are linked, for each permutation apart.
    Pipeline,
    /// The same, but permutations that differ only in their fragment shaders share the rest.
    SharedPipeline,
}

/// One module of an entry.
pub(super) struct Input {
    /// As the manifest has it.
    pub(super) spelling: String,
    pub(super) place: Place,
    pub(super) source: Source,
    pub(super) output: OutputName,
}

impl Manifest {
    /// Modules are looked for under `input_folder`, or else beside the manifest.
    pub(super) fn read(path: &Path, input_folder: Option<&Path>) -> Result<Self> {
        let text = ManifestText {
            path: path.to_owned(),
            text: read_text(path)?,
        };
        let document: Document = toml::from_str(&text.text).map_err(|error| {
            let place = Place(error.span().map_or(0, |span| span.start));
            text.blame(place, anyhow!("{}", error.message().trim_end()))
        })?;

        let mut reader = Reader {
            text: &text,
            document: &document,
            input_folder: input_folder.unwrap_or(list_folder(path)),
            layouts: HashMap::new(),
        };
        let entries = reader.entries()?;
        let index_name = reader.index_name()?;
        let mut layout_files: Vec<_> = reader.layouts.into_keys().collect();
        layout_files.sort();
        let output_folder = document.output_dir.as_deref();
        Ok(Self {
            output_folder: list_folder(path).join(output_folder.unwrap_or(DEFAULT_OUTPUT_FOLDER)),
            index_name,
            entries,
            layout_files,
            text,
        })
    }
}

/// Turns what is written into what it means.
struct Reader<'a> {
    text: &'a ManifestText,
    document: &'a Document,
    input_folder: &'a Path,
    /// The files that have been read so far.
    layouts: HashMap<PathBuf, ResourceLayout>,
}

impl Reader<'_> {
    fn index_name(&self) -> Result<PathBuf> {
        let Some(name) = &self.document.index else {
            let stem = self.text.path.file_stem().unwrap_or_default();
            return Ok(Path::new(stem).with_added_extension("json"));
        };
        // Indexes are known by their place and their extension: see `stale`.
        let path = Path::new(name.get_ref());
        if path.components().count() > 1 || path.extension().is_none_or(|end| end != "json") {
            let advice =
                "the index lies in the output folder itself, so give a name such as \"index.json\"";
            return self.text.refuse(name, advice);
        }
        Ok(path.to_owned())
    }

    fn entries(&mut self) -> Result<Vec<Entry>> {
        let document = self.document;
        let mut entries = Vec::new();
        for (kind, tables) in [
            (Kind::Shader, &document.shader),
            (Kind::Pipeline, &document.pipeline),
        ] {
            for (name, table) in tables.in_order() {
                entries.push(self.entry(kind, name, table)?);
            }
        }
        ensure!(
            !entries.is_empty(),
            "{}: there is nothing to build; add a `[shader.NAME]` or a `[pipeline.NAME]`",
            self.text.path.display()
        );
        entries.sort_by_key(|entry| entry.place);

        let mut names = HashSet::new();
        if let Some(second) = entries.iter().find(|entry| !names.insert(&entry.name)) {
            let fault = format!("a shader and a pipeline are both called `{}`", second.name);
            return self.text.refuse(second.place, fault);
        }
        Ok(entries)
    }

    fn entry(&mut self, mut kind: Kind, name: &Text, table: &EntryTable) -> Result<Entry> {
        let matrix = Matrix::read(self.text, table)?;
        let (modules, outputs) = self.files(kind, name, table)?;
        let mut inputs = Vec::with_capacity(modules.len());
        for (position, module) in modules.iter().enumerate() {
            let source = Source::parse(&self.input_folder.join(module.get_ref()));
            let output = match outputs.get(position) {
                Some(output) => {
                    OutputName::parse(output.get_ref(), output.into(), &matrix.constants)
                        .map_err(|error| self.text.blame(output, error))?
                }
                None => {
                    let file = default_file(kind, name.get_ref(), &source);
                    OutputName::default_for(&file, module.into(), matrix.permutations().len() > 1)
                }
            };
            inputs.push(Input {
                spelling: module.get_ref().clone(),
                place: module.into(),
                source,
                output,
            });
        }

        let mut options = self.options(table)?;
        let written_layout = table.layout.as_ref().or(self.document.layout.as_ref());
        let layout = written_layout
            .map(|layout| self.layout(layout))
            .transpose()?;
        if let Some(layout) = &layout {
            options = options.resources(layout.clone());
        }
        if table
            .share_stages
            .as_ref()
            .is_some_and(|share| *share.get_ref())
        {
            kind = Kind::SharedPipeline;
        }
        Ok(Entry {
            name: name.get_ref().clone(),
            place: name.into(),
            kind,
            inputs,
            options,
            layout,
            matrix,
        })
    }

    /// An entry's modules, and the names of their outputs: one for each, or none.
    fn files<'t>(
        &self,
        kind: Kind,
        name: &Text,
        table: &'t EntryTable,
    ) -> Result<(&'t [Text], &'t [Text])> {
        let text = self.text;
        if kind == Kind::Shader {
            let lists = table.stages.iter().chain(&table.outputs).map(Place::from);
            if let Some(place) = lists
                .chain(table.share_stages.as_ref().map(Place::from))
                .next()
            {
                return text.refuse(
                    place,
                    "only a pipeline has this; a shader has `input` and `output`",
                );
            }
            if table.input.is_none() {
                return text.refuse(name, "this shader has no `input`");
            }
            return Ok((table.input.as_slice(), table.output.as_slice()));
        }
        if let Some(field) = table.input.as_ref().or(table.output.as_ref()) {
            return text.refuse(
                field,
                "only a shader has this; a pipeline has `stages` and `outputs`",
            );
        }
        let stages = table.stages.as_ref().map(Spanned::get_ref);
        let Some(stages) = stages.filter(|stages| !stages.is_empty()) else {
            return text.refuse(name, "this pipeline has no `stages`");
        };
        match &table.outputs {
            None => Ok((stages, &[])),
            Some(outputs) if outputs.get_ref().len() == stages.len() => {
                Ok((stages, outputs.get_ref()))
            }
            Some(outputs) => text.refuse(
                outputs,
                "give one output for each of `stages`, in their order",
            ),
        }
    }

    /// What the manifest's flags and then the entry's ask for.
    fn options(&self, table: &EntryTable) -> Result<Options> {
        let written: Vec<&Text> = self.document.flags.iter().chain(&table.flags).collect();
        let flags: Vec<&String> = written.iter().map(|flag| flag.get_ref()).collect();
        // A second file of flags would be an input that the depfile does not list.
        if let Some(position) = flags
            .iter()
            .position(|flag| flag.trim().starts_with("-Oconfig"))
        {
            return self.text.refuse(
                written[position],
                "a manifest takes no `-Oconfig`; list that file's flags here",
            );
        }
        let options = Options::default().with_flags(&flags);
        options.map_err(|error| self.text.blame(written[error.position], error))
    }

    fn layout(&mut self, written: &Spanned<Value>) -> Result<ResourceLayout> {
        let layout = self.layout_of(written.get_ref());
        layout.map_err(|error| self.text.blame(written, error))
    }

    fn layout_of(&mut self, written: &Value) -> Result<ResourceLayout> {
        let name = match written {
            Value::String(name) => name,
            Value::Table(_) => return Ok(serde_json::from_value(serde_json::to_value(written)?)?),
            _ => bail!("a layout is the name of a JSON file, or a table"),
        };
        let path = list_folder(&self.text.path).join(name);
        if !self.layouts.contains_key(&path) {
            self.layouts.insert(path.clone(), read_layout(&path)?);
        }
        Ok(self.layouts[&path].clone())
    }
}

/// `NAME.spv` for a shader, and `NAME/lit.vert.spv` for a stage of a pipeline.
fn default_file(kind: Kind, entry: &str, source: &Source) -> PathBuf {
    if kind == Kind::Shader {
        return format!("{entry}.spv").into();
    }
    let file = Path::new(entry).join(source.output_name());
    match form_named_by(&file) {
        Some(_) => file,
        None => file.with_added_extension("spv"),
    }
}
