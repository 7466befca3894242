//! Reads each of a build's modules once, and gets each entry ready for its permutations.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use slotwise::ir_core::Stage;
use slotwise::ir_passes::algebra::SpecValue;
use slotwise::{Module, Options, Pipeline};

use super::manifest::{Entry, Input, Kind, ManifestText};
use crate::command::console;
use crate::command::input::{LoadedPipeline, Source};
use crate::command::locate::Locator;

/// The files that have been read.
#[derive(Default)]
pub(super) struct Modules {
    locator: Locator,
    /// By their resolved paths.
    read: HashMap<PathBuf, ModuleFile>,
    /// As they were first spelt, in that order.
    pub(super) paths: Vec<PathBuf>,
}

struct ModuleFile {
    module: Module,
    bytes: usize,
}

/// An entry's modules.
#[derive(Clone)]
pub(super) enum Stages {
    /// It may have several entry points.
    Shader(Box<Module>),
    Pipeline(LoadedPipeline),
}

/// An entry whose modules are read, and fit its layout and its constants.
pub(super) struct LoadedEntry<'m> {
    pub(super) entry: &'m Entry,
    pub(super) stages: Stages,
    /// The size of each input's file.
    pub(super) input_bytes: Vec<usize>,
}

impl Modules {
    pub(super) fn load<'m>(
        &mut self,
        text: &ManifestText,
        entry: &'m Entry,
    ) -> Result<LoadedEntry<'m>> {
        let mut modules = Vec::with_capacity(entry.inputs.len());
        let mut input_bytes = Vec::with_capacity(entry.inputs.len());
        for input in &entry.inputs {
            let (module, bytes) = self
                .module(entry, input)
                .map_err(|error| text.blame(input.place, error))?;
            modules.push(module);
            input_bytes.push(bytes);
        }
        let stages = if entry.kind == Kind::Shader {
            Stages::Shader(Box::new(modules.remove(0)))
        } else {
            let pipeline = pipeline(entry, modules);
            Stages::Pipeline(pipeline.map_err(|error| text.blame(entry.place, error))?)
        };
        check_constants(text, entry, &stages)?;
        Ok(LoadedEntry {
            entry,
            stages,
            input_bytes,
        })
    }

    /// An input's module, and the size of its file.
    fn module(&mut self, entry: &Entry, Input { source, .. }: &Input) -> Result<(Module, usize)> {
        let resolved = self.locator.locate(&source.path).path;
        if !self.read.contains_key(&resolved) {
            let file = Source::whole_file(source.path.clone());
            let contents = file.read()?;
            let module = file.decode(&contents).with_context(|| file.to_string())?;
            file.warnings(&module).for_each(console::warning);
            let bytes = contents.len();
            self.read
                .insert(resolved.clone(), ModuleFile { module, bytes });
            self.paths.push(file.path);
        }
        let file = &self.read[&resolved];
        let module = source
            .select(file.module.clone())
            .with_context(|| source.to_string())?;
        if let Some(layout) = &entry.layout {
            layout
                .check(module.shader())
                .with_context(|| source.to_string())?;
        }
        Ok((module, file.bytes))
    }
}

fn pipeline(entry: &Entry, modules: Vec<Module>) -> Result<LoadedPipeline> {
    let sources = entry.inputs.iter().map(|input| input.source.clone());
    let loaded = LoadedPipeline::of_modules(Pipeline::shared, sources.collect(), modules)?;
    if let [first, _, ..] = loaded.pipeline.modules()
        && first.shader().stage() == Some(Stage::Fragment)
    {
        bail!("these fragment shaders have no vertex or mesh shader to share; add it");
    }
    Ok(loaded)
}

/// Tries each value by itself, so that a wrong one is shown in its own line, and only once.
fn check_constants(text: &ManifestText, entry: &Entry, stages: &Stages) -> Result<()> {
    for constant in &entry.matrix.constants {
        if !stages
            .modules()
            .iter()
            .any(|module| has_constant(module, &constant.name))
        {
            let fault = format!(
                "`{}` has no specialisation constant `{}`",
                entry.name, constant.name
            );
            return text.refuse(constant.place, fault);
        }
        for value in &constant.values {
            let options = Options::default().specialize(&constant.name, &value.text);
            let outcome = stages.clone().specialize(&options);
            outcome.map_err(|error| text.blame(value.place, error))?;
        }
    }
    Ok(())
}

/// Whether a module has a specialisation constant with this name or id.
pub(super) fn has_constant(module: &Module, constant: &str) -> bool {
    SpecValue::new(constant.into(), "").applies_to(module.shader())
}

impl Stages {
    /// A pipeline's are in pipeline order.
    pub(super) fn modules(&self) -> &[Module] {
        match self {
            Self::Shader(module) => std::slice::from_ref(module),
            Self::Pipeline(loaded) => loaded.pipeline.modules(),
        }
    }

    pub(super) fn into_modules(self) -> Vec<Module> {
        match self {
            Self::Shader(module) => vec![*module],
            Self::Pipeline(loaded) => loaded.pipeline.into_modules(),
        }
    }

    /// Where each of [`Stages::modules`] is among the entry's inputs.
    pub(super) fn positions(&self) -> &[usize] {
        match self {
            Self::Shader(_) => &[0],
            Self::Pipeline(loaded) => loaded.pipeline.positions(),
        }
    }

    pub(super) fn specialize(&mut self, options: &Options) -> Result<()> {
        match self {
            Self::Shader(module) => Ok(module.specialize(options)?),
            Self::Pipeline(loaded) => loaded.specialize(options),
        }
    }

    pub(super) fn prepare_for_variants(&mut self, options: &Options) {
        match self {
            Self::Shader(module) => module.prepare_for_variants(options),
            Self::Pipeline(loaded) => loaded.pipeline.prepare_for_variants(options),
        }
    }
}
