//! Decides the layout, while I/O is still semantic.

use ir_builder::PassError;
use ir_core::{EntryPoint, Shader, Stage};
use ir_passes::io::{Direction, Interface, IoUsage};
use linker::backend::{BufferTable, CompileError, IoTable, in_stage};

use super::{Fragment, Geometry, Layout, Mesh, Raster, StageLayout, Tessellation, VertexInput};
use crate::hardware::limits;
use crate::{Key, NextStage};

/// The stages that are compiled together.
pub(super) struct Stages<'a> {
    pub(super) shaders: &'a [Shader],
    pub(super) separate: bool,
    usages: Vec<IoUsage>,
}

impl Stages<'_> {
    fn position(&self, stage: Stage) -> Option<usize> {
        self.shaders.iter().position(|shader| shader.stage() == Some(stage))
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
    /// Everything but the arguments and exports that lowering will make.
    pub(crate) fn plan(
        shaders: &[Shader],
        declared: &[Interface],
        io: IoTable,
        key: &Key,
        separate: bool,
    ) -> Result<Self, CompileError> {
        let usages =
            shaders.iter().enumerate().map(|(at, it)| IoUsage::of(it).map_err(in_stage(at)));
        let stages = Stages { shaders, separate, usages: usages.collect::<Result<_, _>>()? };
        let buffers = BufferTable::of(shaders).map_err(in_stage(0))?;
        let mut layout = Self { subgroup_size: key.subgroup_size, io, buffers, ..Self::default() };
        for (position, declared) in declared.iter().enumerate() {
            layout.add_stage(&stages, position, declared, key).map_err(in_stage(position))?;
        }
        layout.describe_addresses(declared);
        Ok(layout)
    }

    fn add_stage(
        &mut self,
        stages: &Stages<'_>,
        position: usize,
        declared: &Interface,
        key: &Key,
    ) -> Result<(), PassError> {
        let (shader, usage) = (&stages.shaders[position], &stages.usages[position]);
        let (entry, feeds) = (&shader.entry_points[0], stages.feeds(position, key)?);
        let mut lds_bytes = limits::allocate_lds(shader.storage.shared_bytes)?;
        match entry.stage {
            Stage::Vertex => self.vertex_input = VertexInput::new(&usage.inputs, &self.io, key),
            Stage::TessEval => self.tessellation = Some(Tessellation::new(stages, key)?),
            Stage::Mesh => {
                lds_bytes = self.mesh.insert(Mesh::new(shader, &usage.outputs)?).lds_bytes;
            }
            Stage::Fragment => {
                let raster = self.raster.as_ref();
                self.fragment = Some(Fragment::new(shader, declared, usage, raster, key)?);
            }
            _ => {}
        }
        match (entry.stage, feeds) {
            (Stage::TessControl, _) | (_, Some(NextStage::TessControl)) => {
                lds_bytes = self.tessellation.insert(Tessellation::new(stages, key)?).lds_bytes;
            }
            (Stage::Geometry, _) | (_, Some(NextStage::Geometry)) => {
                lds_bytes = self.geometry.insert(Geometry::new(stages)?).lds_bytes;
            }
            _ => {}
        }
        if matches!(entry.stage, Stage::Geometry | Stage::Mesh)
            || feeds == Some(NextStage::Fragment)
        {
            let read = stages.usage(Stage::Fragment).map(|it| &it.inputs);
            let distances = declared.distance_counts(Direction::Output);
            self.raster = Some(Raster::new(shader, distances, read, stages.separate)?);
        }
        self.stages.push(StageLayout {
            stage: entry.stage,
            feeds,
            arguments: Vec::new(),
            exports: Vec::new(),
            workgroup_size: shader.workgroup_size(entry),
            lds_bytes,
            scratch_bytes: shader.storage.scratch_bytes,
            payload_bytes: shader.storage.payload_bytes,
        });
        Ok(())
    }
}
