//! Decides the layout, while I/O is still semantic.

use ir_backend::{Compilation, StageFacts};
use ir_backend::{CompileError, IoTable, Resources};
use ir_builder::PassError;
use ir_core::{EntryPoint, Shader, Stage};
use ir_passes::io::IoUsage;

use super::{
    FragmentLayout, GeometryLayout, Layout, MeshLayout, RasterLayout, StageLayout,
    TessellationLayout, VertexInput,
};
use crate::hardware::limits;
use crate::{Key, NextStage};

/// The stages that are compiled together.
pub(super) struct Stages<'a> {
    shaders: &'a [Shader],
    pub(super) separate: bool,
    usages: Vec<IoUsage>,
}

impl Stages<'_> {
    fn position(&self, stage: Stage) -> Option<usize> {
        self.shaders
            .iter()
            .position(|shader| shader.stage() == Some(stage))
    }

    pub(super) fn usage(&self, stage: Stage) -> Option<&IoUsage> {
        self.position(stage).map(|at| &self.usages[at])
    }

    pub(super) fn entry(&self, stage: Stage) -> Option<&EntryPoint> {
        self.shaders[self.position(stage)?].entry_point()
    }

    fn feeds(&self, position: usize, key: &Key) -> Result<Option<NextStage>, PassError> {
        let [stage, next] = [0, 1].map(|ahead| self.shaders.get(position + ahead)?.stage());
        Ok(Some(match (stage, next) {
            (Some(Stage::Vertex), Some(Stage::TessEval)) => {
                let construct = "an evaluation shader straight after a vertex shader";
                return Err(PassError::unsupported(construct, "add a control shader"));
            }
            (Some(Stage::TessEval), None) if key.next_stage == NextStage::TessControl => {
                NextStage::Fragment
            }
            (Some(Stage::Vertex | Stage::TessEval), next) => match next {
                Some(Stage::TessControl) => NextStage::TessControl,
                Some(Stage::Geometry) => NextStage::Geometry,
                Some(_) => NextStage::Fragment,
                None => key.next_stage,
            },
            _ => return Ok(None),
        }))
    }
}

impl Layout {
    /// Everything but the I/O table, and the arguments and exports that lowering will make.
    pub(crate) fn plan(
        shaders: &[Shader],
        compilation: &Compilation<'_, Key>,
    ) -> Result<Self, CompileError> {
        let key = compilation.key;
        let usage =
            |it: &StageFacts| IoUsage::of(&shaders[it.position]).map_err(|error| it.blame(error));
        let usages = compilation
            .facts
            .iter()
            .map(usage)
            .collect::<Result<_, _>>()?;
        let stages = Stages {
            shaders,
            separate: compilation.options.separate,
            usages,
        };
        let mut layout = Self {
            subgroup_size: key.subgroup_size,
            io: IoTable::default(),
            buffers: compilation.buffers.clone(),
            stages: Vec::new(),
            vertex_input: VertexInput::default(),
            tessellation: None,
            geometry: None,
            mesh: None,
            raster: None,
            fragment: None,
        };
        for facts in compilation.facts {
            layout
                .add_stage(&stages, facts, key)
                .map_err(|error| facts.blame(error))?;
        }
        Ok(layout)
    }

    fn add_stage(
        &mut self,
        stages: &Stages<'_>,
        facts: &StageFacts,
        key: &Key,
    ) -> Result<(), PassError> {
        let (position, tessellation) = (facts.position, || {
            TessellationLayout::new(stages, key, facts.tess_domain)
        });
        let (shader, usage) = (&stages.shaders[position], &stages.usages[position]);
        let (entry, feeds) = (&shader.entry_points[0], stages.feeds(position, key)?);
        let mut lds_bytes = limits::allocate_lds(shader.storage.shared_bytes)?;
        match entry.stage {
            Stage::Vertex => {
                self.vertex_input = VertexInput::new(&usage.inputs, &facts.declared, key)
            }
            Stage::TessEval => self.tessellation = Some(tessellation()?),
            Stage::Mesh => {
                lds_bytes = self
                    .mesh
                    .insert(MeshLayout::new(shader, &usage.outputs)?)
                    .lds_bytes;
            }
            Stage::Fragment => {
                let raster = self.raster.as_ref();
                self.fragment = Some(FragmentLayout::new(shader, facts, usage, raster, key)?);
            }
            _ => {}
        }
        match (entry.stage, feeds) {
            (Stage::TessControl, _) | (_, Some(NextStage::TessControl)) => {
                lds_bytes = self.tessellation.insert(tessellation()?).lds_bytes;
            }
            (Stage::Geometry, _) | (_, Some(NextStage::Geometry)) => {
                lds_bytes = self.geometry.insert(GeometryLayout::new(stages)?).lds_bytes;
            }
            _ => {}
        }
        if matches!(entry.stage, Stage::Geometry | Stage::Mesh)
            || feeds == Some(NextStage::Fragment)
        {
            let read = stages.usage(Stage::Fragment).map(|it| &it.inputs);
            let distances = facts.output_distances;
            self.raster = Some(RasterLayout::new(shader, distances, read, stages.separate)?);
        }
        self.stages.push(StageLayout {
            stage: entry.stage,
            resources: Resources::of(shader),
            feeds,
            arguments: Vec::new(),
            exports: Vec::new(),

            lds_bytes,
        });
        Ok(())
    }
}
