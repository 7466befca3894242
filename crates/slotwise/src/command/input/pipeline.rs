//! A pipeline, with the files that its stages came from.

use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use slotwise::ir_backend::CompileError;
use slotwise::ir_core::Shader;
use slotwise::linker::{LinkError, Mismatch};
use slotwise::{Error, Module, Options, Pipeline};

use super::Source;
use crate::command::console::MultiLine;
use crate::command::escape;

#[derive(Clone, Debug)]
pub(crate) struct LoadedPipeline {
    pub(crate) pipeline: Pipeline,
    pub(crate) files: StageFiles,
    /// The size of the files that were read for it.
    pub(crate) bytes: u64,
}

/// [`Pipeline::new`] or [`Pipeline::shared`].
pub(crate) type Assemble = fn(Vec<Module>) -> Result<Pipeline, Error>;

impl LoadedPipeline {
    pub(crate) fn load(arguments: &[PathBuf]) -> Result<Self> {
        Self::load_as(Pipeline::new, arguments)
    }

    pub(crate) fn load_as(assemble: Assemble, arguments: &[PathBuf]) -> Result<Self> {
        let given = Source::parse_all(arguments);
        let mut modules = Vec::with_capacity(given.len());
        let mut bytes = 0;
        for source in &given {
            let contents = source.read()?;
            bytes += contents.len() as u64;
            let module = source.decode(&contents);
            modules.push(module.with_context(|| source.to_string())?);
        }
        Ok(Self {
            bytes,
            ..Self::of_modules(assemble, given, modules)?
        })
    }

    /// A pipeline of `modules`, which have been read from `given`.
    pub(crate) fn of_modules(
        assemble: Assemble,
        given: Vec<Source>,
        modules: Vec<Module>,
    ) -> Result<Self> {
        let mut files = StageFiles {
            in_order: given.clone(),
            given,
        };
        let pipeline = assemble(modules).map_err(|error| files.blame(error))?;
        for (source, &position) in files.in_order.iter_mut().zip(pipeline.positions()) {
            source.clone_from(&files.given[position]);
        }
        Ok(Self {
            pipeline,
            files,
            bytes: 0,
        })
    }

    /// The stages, in pipeline order.
    pub(crate) fn shaders(&self) -> impl Iterator<Item = &Shader> {
        self.pipeline.modules().iter().map(Module::shader)
    }

    /// The warnings that reading gave.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let stages = self.files.in_order.iter().zip(self.pipeline.modules());
        let warnings = stages.flat_map(|(source, module)| source.warnings(module));
        warnings.collect()
    }

    /// Applies `--spec`.
    pub(crate) fn specialize(&mut self, options: &Options) -> Result<()> {
        let applied = self.pipeline.specialize(options);
        applied.map_err(|error| self.files.blame(error))
    }
}

/// Where each stage of a pipeline came from. It displays as the names of them all.
#[derive(Clone, Debug)]
pub(crate) struct StageFiles {
    /// In the order of the arguments, by which an [`Error`] counts.
    given: Vec<Source>,
    /// In pipeline order.
    in_order: Vec<Source>,
}

impl StageFiles {
    pub(crate) fn in_order(&self) -> &[Source] {
        &self.in_order
    }

    /// The same error, with the names of files in place of the numbers of stages.
    pub(crate) fn blame(&self, error: Error) -> anyhow::Error {
        let positions = error.stages();
        let cause = match error {
            Error::Link {
                error: LinkError::Mismatches(all),
                ..
            }
            | Error::Compile {
                error: CompileError::Link(LinkError::Mismatches(all)),
                ..
            } => return self.list_mismatches(all),
            Error::Link { error, .. } => return anyhow!(error.naming(&self.in_order)),
            Error::Compile { error, .. } => return anyhow!(error.naming(&self.in_order)),
            Error::InStage { error, .. } => *error,
            other => other,
        };
        let cause = match &cause {
            Error::EntryPoint { choices, .. } if !choices.is_empty() => {
                anyhow!("{cause}, as FILE:ENTRY")
            }
            _ => cause.into(),
        };
        if positions.is_empty() {
            return cause.context(self.to_string());
        }
        let at_fault = positions.iter().map(|&position| &self.given[position]);
        cause.context(join(at_fault, " and "))
    }

    /// An error with a line for each mismatch, whatever line breaks the names hold.
    fn list_mismatches(&self, all: Vec<Mismatch>) -> anyhow::Error {
        let line = |mismatch| {
            let text = LinkError::Mismatches(vec![mismatch]).naming(&self.in_order);
            escape::line(&text).into_owned()
        };
        let lines: Vec<_> = all.into_iter().map(line).collect();
        MultiLine(lines.join("\n")).into()
    }
}

impl Display for StageFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join(self.in_order.iter(), ", "))
    }
}

fn join<'s>(sources: impl Iterator<Item = &'s Source>, separator: &str) -> String {
    let names: Vec<_> = sources.map(Source::to_string).collect();
    names.join(separator)
}
