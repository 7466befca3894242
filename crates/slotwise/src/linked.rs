//! Writes stages that work only with each other, with the stamps that say so.

use ir_builder::Observer;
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
        stamp::reserve(&mut stages, &report);
        Self {
            modules: stages.into_iter().map(Module::from).collect(),
            positions,
            report,
        }
    }

    /// Makes the transforms that `options` ask for in each stage.
    pub(crate) fn transformed(
        mut self,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        for (module, &position) in self.modules.iter_mut().zip(&self.positions) {
            let result = module.transform(options, observer);
            result.map_err(|error| error.in_stage(position))?;
        }
        Ok(self)
    }

    /// What the [transforms](crate::Transform) had to say about any stage.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.modules.iter().flat_map(Module::warnings)
    }

    /// The linked stages, in pipeline order, to look at. Their stamps are not finished, so write
    /// them with [`Linked::to_bytes`].
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        self.modules.iter().map(Module::shader)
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
        let mut files = self.write(form_of, options)?;
        stamp::seal(&mut files, &self.report);
        Ok(files)
    }

    /// Writes SPIR-V for each stage, for a build that stores equal files once.
    ///
    /// Under [`Linked::to_bytes`], a vertex shader's stamp changes with its fragment shader's code.
    /// Here it depends only on where the varyings lie, so permutations can share either file.
    pub fn to_shareable_bytes(&self, options: &Options) -> Result<Vec<Vec<u8>>, Error> {
        let mut files = self.write(|_| Form::Spirv, options)?;
        stamp::seal_by_varyings(&mut files, &self.report);
        Ok(files)
    }

    fn write(
        &self,
        form_of: impl Fn(usize) -> Form,
        options: &Options,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let mut files = Vec::with_capacity(self.modules.len());
        for (index, module) in self.modules.iter().enumerate() {
            let file = module.to_bytes(form_of(index), options);
            files.push(file.map_err(|error| error.in_stage(self.positions[index]))?);
        }
        Ok(files)
    }
}

/// Writes each stage of a compiled pipeline as text IR. If the stages were linked, neighbours get
/// the same [`Stamp`](crate::Stamp).
pub fn compiled_to_text<Layout>(compiled: &Compiled<Layout>) -> Vec<String> {
    let Some(report) = &compiled.report else {
        return compiled.stages.iter().map(Shader::to_string).collect();
    };
    let mut stages = compiled.stages.clone();
    stamp::reserve(&mut stages, report);
    let texts = stages.iter().map(Shader::to_string);
    let mut files: Vec<_> = texts.map(String::into_bytes).collect();
    stamp::seal(&mut files, report);
    let as_text = |file| String::from_utf8(file).expect("sealing only replaces digits");
    files.into_iter().map(as_text).collect()
}
