//! One stage of a pipeline: a module and its entry point.

use super::decls::{Decls, Variable};
use super::module::Module;
use super::usage::Usage;
use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use spirv::{BuiltIn, ExecutionMode, ExecutionModel, Op, StorageClass};
use std::ffi::CString;
use std::path::{Path, PathBuf};

/// In pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Vertex,
    TessControl,
    TessEval,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
}

impl Stage {
    pub(crate) fn flag(self) -> vk::ShaderStageFlags {
        match self {
            Self::Vertex => vk::ShaderStageFlags::VERTEX,
            Self::TessControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
            Self::TessEval => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
            Self::Geometry => vk::ShaderStageFlags::GEOMETRY,
            Self::Task => vk::ShaderStageFlags::TASK_EXT,
            Self::Mesh => vk::ShaderStageFlags::MESH_EXT,
            Self::Fragment => vk::ShaderStageFlags::FRAGMENT,
            Self::Compute => vk::ShaderStageFlags::COMPUTE,
        }
    }

    fn from_model(model: u32) -> Result<Self> {
        Ok(
            match ExecutionModel::from_u32(model).context("unknown execution model")? {
                ExecutionModel::Vertex => Self::Vertex,
                ExecutionModel::TessellationControl => Self::TessControl,
                ExecutionModel::TessellationEvaluation => Self::TessEval,
                ExecutionModel::Geometry => Self::Geometry,
                ExecutionModel::TaskEXT => Self::Task,
                ExecutionModel::MeshEXT => Self::Mesh,
                ExecutionModel::Fragment => Self::Fragment,
                ExecutionModel::GLCompute => Self::Compute,
                ExecutionModel::Kernel | ExecutionModel::TaskNV | ExecutionModel::MeshNV => {
                    bail!("unsupported stage")
                }
                _ => bail!("ray tracing"),
            },
        )
    }
}

pub(crate) struct Shader {
    pub(crate) module: Module,
    pub(crate) stage: Stage,
    pub(crate) entry: CString,
    pub(crate) decls: Decls,
    pub(crate) usage: Usage,
}

impl Shader {
    /// Reads the stages of one pipeline and puts them in pipeline order.
    pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut shaders = paths
            .iter()
            .map(|path| Self::read(path))
            .collect::<Result<Vec<_>>>()?;
        shaders.sort_by_key(|shader| shader.stage);
        ensure!(
            shaders
                .windows(2)
                .all(|pair| pair[0].stage != pair[1].stage),
            "a stage is given twice"
        );
        Ok(shaders)
    }

    fn read(path: &Path) -> Result<Self> {
        let module = Module::read(path)?;
        let entries: Vec<_> = module
            .insts()
            .filter(|inst| inst.op == Op::EntryPoint)
            .collect();
        let [entry] = entries[..] else {
            bail!("a module has {} entry points, not one", entries.len())
        };
        let stage = Stage::from_model(entry.arg(0))?;
        let entry = CString::new(entry.string(2))?;
        let decls = Decls::new(&module);
        let usage = Usage::new(&module, &decls);
        Ok(Self {
            module,
            stage,
            entry,
            decls,
            usage,
        })
    }

    /// The operands of an execution mode, if the entry point has it.
    pub(crate) fn mode(&self, mode: ExecutionMode) -> Option<&[u32]> {
        (self.module.insts())
            .find(|inst| {
                matches!(inst.op, Op::ExecutionMode | Op::ExecutionModeId)
                    && inst.arg(1) == mode as u32
            })
            .map(|inst| inst.rest(2))
    }

    pub(crate) fn extensions(&self) -> impl Iterator<Item = String> {
        self.module
            .insts()
            .filter(|inst| inst.op == Op::Extension)
            .map(|inst| inst.string(0))
    }

    pub(crate) fn variables(&self, class: StorageClass) -> impl Iterator<Item = &Variable> {
        self.decls
            .variables
            .iter()
            .filter(move |variable| variable.class == class)
    }

    pub(crate) fn uses(&self, builtin: BuiltIn) -> bool {
        self.usage.builtins.contains(&builtin)
    }
}

pub(crate) fn find(shaders: &[Shader], stage: Stage) -> Option<&Shader> {
    shaders.iter().find(|shader| shader.stage == stage)
}
