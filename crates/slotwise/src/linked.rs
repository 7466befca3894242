//! Writes stages that work only with each other, with the stamps that say so.

use ir_core::Shader;
use linker::Report;

use crate::{Compiled, Error, Form, Module, Options, stamp};

/// What [`Pipeline::link`](crate::Pipeline::link) gives.
#[derive(Clone, Debug)]
pub struct Linked {
    /// In pipeline order, with stamps whose hash is still blank.
    modules: Vec<Module>,
    /// Where each module was among the stages given.
    positions: Vec<usize>,
    report: Report,
}

impl Linked {
    pub(crate) fn new(mut stages: Vec<Shader>, positions: Vec<usize>, report: Report) -> Self {
        stamp::reserve(&mut stages);
        Self {
            modules: stages.into_iter().map(Module::from).collect(),
            positions,
            report,
        }
    }

    /// What became of each varying.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Writes a file's contents for each stage, in pipeline order, without what `options` strip.
    /// `form_of` is asked for each index in that order. Neighbours get the same
    /// [`Stamp`](crate::Stamp).
    pub fn to_bytes(
        &self,
        form_of: impl Fn(usize) -> Form,
        options: &Options,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let mut files = Vec::with_capacity(self.modules.len());
        for (index, module) in self.modules.iter().enumerate() {
            let file = module.to_bytes(form_of(index), options);
            files.push(file.map_err(|error| error.in_stage(self.positions[index]))?);
        }
        stamp::seal(&mut files);
        Ok(files)
    }
}

/// Writes each stage of a compiled pipeline as text IR. If the stages were linked, neighbours get
/// the same [`Stamp`](crate::Stamp).
pub fn compiled_to_text<Layout>(compiled: &Compiled<Layout>) -> Vec<String> {
    if compiled.report.is_none() {
        return compiled.stages.iter().map(Shader::to_string).collect();
    }
    let mut stages = compiled.stages.clone();
    stamp::reserve(&mut stages);
    let texts = stages.iter().map(Shader::to_string);
    let mut files: Vec<_> = texts.map(String::into_bytes).collect();
    stamp::seal(&mut files);
    let as_text = |file| String::from_utf8(file).expect("sealing only replaces digits");
    files.into_iter().map(as_text).collect()
}
