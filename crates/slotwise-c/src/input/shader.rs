//! One input of a job, and how it becomes a module that the job owns.

use std::ffi::{c_char, c_void};

use slotwise::ir_core::EntryPoint;
use slotwise::{Error, Module, Pipeline};

use super::module::{Contents, SlotwiseModule};
use super::specialization::{self, SlotwiseSpecialization};
use super::{Names, vulkan};
use crate::boundary::{Growing, read_array, text};
use crate::error::{Result, SlotwiseError};

/// One input of a job, much like a `VkPipelineShaderStageCreateInfo`. Give `module` or `code`. The
/// rest is optional.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseShader {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// A module that has been read.
    pub module: *const SlotwiseModule,
    /// What `slotwise_module_read` takes, for a shader that is used only once.
    pub code: *const c_void,
    /// Its size in bytes.
    pub code_size: usize,
    /// The name of the entry point to keep, of several.
    pub entry_point: *const c_char,
    /// The `VkShaderStageFlagBits` of the entry point to keep, of several.
    pub stage: u32,
    /// Values for this stage's specialisation constants. The others stay symbolic in SPIR-V, and
    /// have their defaults in lowered code. Give no constant a value both here and in the options.
    pub specialization: *const SlotwiseSpecialization,
    /// What messages call it. Without this, a pipeline has "stage 1", "stage 2" and so on.
    pub name: *const c_char,
}

// SAFETY: It starts with its size, and has only numbers and raw pointers.
unsafe impl Growing for SlotwiseShader {}

/// The inputs of a job, in the order given, with their entry points picked and their own
/// specialisation applied.
pub(crate) struct Inputs {
    pub(crate) contents: Vec<Contents>,
    pub(crate) names: Names,
}

impl Inputs {
    /// # Safety
    /// Unless it is null, `first` points at `count` shaders as the header describes them.
    pub(crate) unsafe fn load(first: *const SlotwiseShader, count: usize) -> Result<Self> {
        if count == 0 {
            return Err(SlotwiseError::bad_argument("there is no shader"));
        }
        // SAFETY: The caller vouches for the array.
        let shaders = unsafe { read_array(first, count, "shaders") }?;
        let mut names = Vec::with_capacity(count);
        for shader in &shaders {
            // SAFETY: The caller vouches for each shader's strings.
            names.push(unsafe { optional_text(shader.name, "name") }?.map(str::to_owned));
        }
        let names = Names::new(names);

        let mut contents = Vec::with_capacity(count);
        for (position, shader) in shaders.iter().enumerate() {
            // SAFETY: The caller vouches for each shader.
            let loaded = unsafe { shader.load() };
            contents.push(loaded.map_err(|error| names.blame_stage(position, error))?);
        }
        Ok(Self { contents, names })
    }

    pub(crate) fn into_modules(self) -> Result<(Vec<Module>, Names)> {
        let mut modules = Vec::with_capacity(self.contents.len());
        for (position, contents) in self.contents.into_iter().enumerate() {
            let module = contents.into_module();
            modules.push(module.map_err(|error| self.names.blame_stage(position, error))?);
        }
        Ok((modules, self.names))
    }

    /// The pipeline that `assemble` makes of the inputs, with the constants of `options` applied.
    pub(crate) fn into_pipeline(
        self,
        assemble: fn(Vec<Module>) -> Result<Pipeline, Error>,
        options: &slotwise::Options,
    ) -> Result<(Pipeline, Names)> {
        let (modules, mut names) = self.into_modules()?;
        let mut pipeline = assemble(modules).map_err(|error| names.blame(error))?;
        names.set_order(pipeline.positions());
        pipeline
            .specialize(options)
            .map_err(|error| names.blame(error))?;
        Ok((pipeline, names))
    }
}

impl SlotwiseShader {
    /// # Safety
    /// Each of its pointers is null, or is as the header describes.
    unsafe fn load(&self) -> Result<Contents> {
        // SAFETY: The caller vouches for the handle.
        let mut contents = match unsafe { self.module.as_ref() } {
            Some(module) if self.code.is_null() => module.contents.clone(),
            // SAFETY: The caller vouches for the code.
            None if !self.code.is_null() => unsafe { Contents::read(self.code, self.code_size) }?,
            _ => {
                return Err(SlotwiseError::bad_argument(
                    "give one of `module` and `code`",
                ));
            }
        };
        // SAFETY: The caller vouches for the string.
        let entry_point = unsafe { optional_text(self.entry_point, "entry_point") }?;
        // SAFETY: The caller vouches for the struct.
        let values = match unsafe { self.specialization.as_ref() } {
            // SAFETY: And for its arrays.
            Some(specialization) => unsafe { specialization.values() }?,
            None => Vec::new(),
        };

        let picks_entry_point = entry_point.is_some() || self.stage != 0;
        if picks_entry_point || !values.is_empty() {
            let mut module = contents.into_module()?;
            if picks_entry_point {
                select_entry_point(&mut module, entry_point, self.stage)?;
            }
            specialization::apply(&mut module, values)?;
            contents = Contents::Read(Box::new(module));
        }
        Ok(contents)
    }
}

/// Keeps the one entry point that has this name and `VkShaderStageFlagBits`, as far as they are given.
fn select_entry_point(module: &mut Module, name: Option<&str>, stage: u32) -> Result<()> {
    if let (Some(name), 0) = (name, stage) {
        return Ok(module.select_entry_point(name)?);
    }
    let shader = module.shader();
    let full_name = |entry: &EntryPoint| format!("{}@{}", shader.name(entry.name), entry.stage);
    let matches: Vec<_> = (shader.entry_points.iter())
        .filter(|entry| vulkan::stage_bit(entry.stage) == stage)
        .filter(|entry| name.is_none_or(|name| name == shader.name(entry.name)))
        .map(full_name)
        .collect();
    let [only] = &matches[..] else {
        let named = name.map_or(String::new(), |name| format!(" and the name `{name}`"));
        let choices: Vec<_> = shader.entry_points.iter().map(full_name).collect();
        return Err(SlotwiseError::bad_option(format_args!(
            "{} entry points have the stage {stage:#x}{named}; the module has [{}]",
            matches.len(),
            choices.join(", ")
        )));
    };
    Ok(module.select_entry_point(only)?)
}

/// # Safety
/// As for [`text`].
unsafe fn optional_text<'a>(string: *const c_char, name: &str) -> Result<Option<&'a str>> {
    if string.is_null() {
        return Ok(None);
    }
    // SAFETY: The caller vouches for it.
    unsafe { text(string, name) }.map(Some)
}
