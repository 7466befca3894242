//! Decides the layout, while I/O is still semantic.

use ir_backend::{Capture, Compilation, CompileError, IoTable, Resources, StageFacts};
use ir_builder::PassError;
use ir_core::intrinsics::SubgroupOp;
use ir_core::{BuiltIn, EntryPoint, Shader, Stage};
use ir_passes::io::IoUsage;

use super::{
    FragmentLayout, GeometryLayout, HardwareStage, Layout, MeshLayout, RasterLayout, StageLayout,
    TessellationLayout, UserData, VertexInput,
};
use crate::hardware::limits;
use crate::{Key, NextStage};

/// The stages that are compiled together.
pub(super) struct Stages<'a> {
    shaders: &'a [Shader],
    /// Whether each must also work beside stages that were compiled at another time.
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
        Some(&self.usages[self.position(stage)?])
    }

    pub(super) fn shader(&self, stage: Stage) -> Option<&Shader> {
        Some(&self.shaders[self.position(stage)?])
    }

    pub(super) fn entry(&self, stage: Stage) -> Option<&EntryPoint> {
        self.shader(stage)?.entry_point()
    }

    /// What the stage at `position` hands its outputs to, if it is a vertex or evaluation shader.
    fn feeds(&self, position: usize, key: &Key) -> Option<NextStage> {
        let Some(stage @ (Stage::Vertex | Stage::TessEval)) = self.shaders[position].stage() else {
            return None;
        };
        let next = self.shaders.get(position + 1).and_then(Shader::stage);
        Some(match (stage, next) {
            (_, Some(Stage::TessEval)) => unreachable!("linking checks the order of the stages"),
            (_, Some(Stage::TessControl)) => NextStage::TessControl,
            (_, Some(Stage::Geometry)) => NextStage::Geometry,
            (_, Some(_)) => NextStage::Fragment,
            // No control shader follows an evaluation shader, so that key is meant for a vertex shader.
            (Stage::TessEval, None) if key.next_stage == NextStage::TessControl => {
                NextStage::Fragment
            }
            (_, None) => key.next_stage,
        })
    }
}

impl Layout {
    /// Everything but the I/O table, and the arguments and exports that lowering will make.
    pub(crate) fn plan(
        shaders: &[Shader],
        compilation: &Compilation<'_, Key>,
    ) -> Result<Self, CompileError> {
        let key = compilation.key;
        let mut usages = Vec::new();
        for (shader, facts) in shaders.iter().zip(compilation.facts) {
            usages.push(IoUsage::of(shader).map_err(|error| facts.blame(error))?);
        }
        let stages = Stages {
            shaders,
            separate: compilation.options.separate,
            usages,
        };
        let mut layout = Self {
            subgroup_size: key.subgroup_size,
            io: IoTable::default(),
            buffers: compilation.buffers.clone(),
            descriptors: compilation.descriptors.clone(),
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
        layout.match_subgroup_sizes(shaders, compilation.facts)?;
        layout.plan_user_data(shaders, stages.separate);
        Ok(layout)
    }

    /// Gives the first half of each wave the size of the second half.
    fn match_subgroup_sizes(
        &mut self,
        shaders: &[Shader],
        facts: &[StageFacts],
    ) -> Result<(), CompileError> {
        for wave in self.waves() {
            let first = &facts[wave.start];
            let second = &facts[wave.end - 1];
            let size = second.subgroup_size;
            if first.subgroup_size != size && sees_subgroups(&shaders[wave.start], first) {
                let construct = format!(
                    "subgroups of {} in one wave with a {} shader that has {size}",
                    first.subgroup_size, second.stage
                );
                let advice = format!("set `subgroup_sizes.{}` to {size}", first.stage);
                return Err(first.blame(PassError::unsupported(construct, advice)));
            }
            self.stages[wave.start].subgroup_size = size;
        }
        Ok(())
    }

    fn add_stage(
        &mut self,
        stages: &Stages<'_>,
        facts: &StageFacts,
        key: &Key,
    ) -> Result<(), PassError> {
        let shader = &stages.shaders[facts.position];
        let usage = &stages.usages[facts.position];
        let feeds = stages.feeds(facts.position, key);
        let tessellation = || TessellationLayout::new(stages, key, facts.tess_domain);
        let mut lds_bytes = limits::allocate_lds(shader.storage.shared_bytes)?;
        match facts.stage {
            Stage::Vertex => {
                self.vertex_input = VertexInput::new(&usage.inputs, &facts.declared, key)?
            }
            Stage::TessEval => self.tessellation = Some(tessellation()?),
            Stage::Mesh => {
                let mesh = MeshLayout::new(shader, &usage.outputs)?;
                lds_bytes = mesh.lds_bytes;
                self.mesh = Some(mesh);
            }
            Stage::Fragment => {
                let raster = self.raster.as_ref();
                self.fragment = Some(FragmentLayout::new(shader, facts, usage, raster, key)?);
            }
            _ => {}
        }
        // Two stages that run in one workgroup have the same LDS.
        match (facts.stage, feeds) {
            (Stage::TessControl, _) | (_, Some(NextStage::TessControl)) => {
                let tessellation = tessellation()?;
                lds_bytes = tessellation.lds_bytes;
                self.tessellation = Some(tessellation);
            }
            (Stage::Geometry, _) | (_, Some(NextStage::Geometry)) => {
                let geometry = GeometryLayout::new(stages)?;
                lds_bytes = geometry.lds_bytes;
                self.geometry = Some(geometry);
            }
            _ => {}
        }
        let hardware_stage = self.hardware_stage(shader, facts.stage, feeds);
        if matches!(facts.stage, Stage::Geometry | Stage::Mesh)
            || feeds == Some(NextStage::Fragment)
        {
            let read = stages.usage(Stage::Fragment).map(|usage| &usage.inputs);
            self.raster = Some(RasterLayout::new(
                shader,
                facts,
                hardware_stage,
                read,
                stages.separate,
                key.may_draw_points,
            )?);
        }
        self.stages.push(StageLayout {
            stage: facts.stage,
            resources: Resources::of(shader),
            feeds,
            hardware_stage,
            subgroup_size: facts.subgroup_size,
            arguments: Vec::new(),
            registers: Vec::new(),
            user_data: UserData::default(),
            exports: Vec::new(),
            lds_bytes,
        });
        Ok(())
    }

    fn hardware_stage(
        &self,
        shader: &Shader,
        stage: Stage,
        feeds: Option<NextStage>,
    ) -> HardwareStage {
        let is_legacy = self
            .geometry
            .as_ref()
            .is_some_and(|geometry| geometry.is_legacy);
        match (stage, feeds) {
            (Stage::Compute | Stage::Task, _) => HardwareStage::Compute,
            (Stage::Fragment, _) => HardwareStage::Pixel,
            (Stage::TessControl, _) | (_, Some(NextStage::TessControl)) => HardwareStage::Hull,
            _ if is_legacy => HardwareStage::LegacyGeometry,
            // On this generation a primitive shader has no transform feedback.
            (_, Some(NextStage::Fragment)) if !Capture::all(shader).is_empty() => {
                HardwareStage::LegacyVertex
            }
            _ => HardwareStage::Primitive,
        }
    }
}

/// Whether a stage could tell how large its subgroups are.
fn sees_subgroups(shader: &Shader, facts: &StageFacts) -> bool {
    let is_of_subgroup = |which| {
        matches!(
            which,
            BuiltIn::SUBGROUP_SIZE
                | BuiltIn::SUBGROUP_INVOCATION
                | BuiltIn::SUBGROUP_EQ_MASK
                | BuiltIn::SUBGROUP_GE_MASK
                | BuiltIn::SUBGROUP_GT_MASK
                | BuiltIn::SUBGROUP_LE_MASK
                | BuiltIn::SUBGROUP_LT_MASK
        )
    };
    facts
        .declared
        .system_values
        .iter()
        .any(|&(which, _)| is_of_subgroup(which))
        || shader
            .all_insts()
            .any(|inst| shader.is_of::<SubgroupOp>(inst))
}
