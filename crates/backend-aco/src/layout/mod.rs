//! All that the driver must program.

mod arguments;
mod display;
mod fragment;
mod geometry;
mod mesh;
mod places;
mod plan;
mod raster;
mod slots;
mod tessellation;
mod vertex_input;

pub use crate::hardware::argument::{Argument, ArgumentKind};
pub use crate::hardware::registers::HardwareStage;
pub use arguments::UserData;
pub use fragment::{FragmentInput, FragmentLayout};
pub use geometry::{GeometryLayout, RingComponent};
pub use ir_backend::{
    BufferBinding, BufferTable, Capture, DescriptorTable, FragmentState, IoRow, IoTable, Resources,
};
pub(crate) use mesh::MeshWord;
pub use mesh::{MeshArray, MeshLayout};
pub use raster::RasterLayout;
pub use slots::SlotMap;
pub use tessellation::TessellationLayout;
pub use vertex_input::{AttributeRead, VertexBuffer, VertexInput};

use ir_backend::PipelineLayout;
use ir_backend::serialize::as_text;
use ir_builder::PassError;
use ir_core::{Shader, Stage};
use serde::{Deserialize, Serialize};

use crate::hardware::limits;
use crate::intrinsics::{ExportAmd, ExportFlags};
use crate::{Key, NextStage};

/// All that the driver must program for a pipeline. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// The lanes of a wave, as the key gives them. [`StageLayout::subgroup_size`] is what counts.
    pub subgroup_size: u32,
    /// Where each input and output is.
    pub io: IoTable,
    /// The buffer bindings that are used.
    pub buffers: BufferTable,
    /// Where each descriptor lies.
    pub descriptors: DescriptorTable,
    /// Each stage, in pipeline order.
    pub stages: Vec<StageLayout>,
    /// What the vertex shader fetches.
    pub vertex_input: VertexInput,
    /// The memory of the tessellation stages.
    pub tessellation: Option<TessellationLayout>,
    /// The memory of the geometry shader and the stage before it.
    pub geometry: Option<GeometryLayout>,
    /// The memory of the mesh shader.
    pub mesh: Option<MeshLayout>,
    /// What goes to the rasteriser.
    pub raster: Option<RasterLayout>,
    /// The fragment shader's inputs and exports.
    pub fragment: Option<FragmentLayout>,
}

impl PipelineLayout for Layout {
    fn io(&self) -> &IoTable {
        &self.io
    }

    fn buffers(&self) -> &BufferTable {
        &self.buffers
    }

    fn descriptors(&self) -> &DescriptorTable {
        &self.descriptors
    }
}

impl Layout {
    /// One stage's part.
    pub fn stage(&self, stage: Stage) -> Option<&StageLayout> {
        self.stages.iter().find(|layout| layout.stage == stage)
    }

    /// This layout when its stages are bound after those of `earlier`, which were compiled in another
    /// call. The result has the input words, strides and workgroups that suit both. With more than
    /// two layouts, `earlier` is itself such a result.
    pub fn bound_after(&self, earlier: &Self) -> Result<Self, PassError> {
        if let (Some(before), Some(own)) = (earlier.stages.last(), self.stages.first())
            && own.is_second_half()
            && before.subgroup_size != own.subgroup_size
        {
            let construct = format!(
                "a {} shader and a {} shader in one wave, with two subgroup sizes,",
                before.stage, own.stage
            );
            let advice = format!(
                "compile the first with `subgroup_sizes.{}` set to {}",
                before.stage, own.subgroup_size
            );
            return Err(PassError::unsupported(construct, advice));
        }
        let mut layout = self.clone();
        let first = self.stages.first().map(|stage| stage.stage);
        match (first, &earlier.tessellation, &mut layout.tessellation) {
            (Some(Stage::TessControl), Some(before), Some(own)) => {
                own.follow_vertex_shader(before)?
            }
            (Some(Stage::TessEval), Some(before), Some(own)) => {
                *own = TessellationLayout {
                    domain: own.domain,
                    ..before.clone()
                }
            }
            _ => {}
        }
        if let (Some(Stage::Geometry), Some(before), Some(own)) =
            (first, &earlier.geometry, &mut layout.geometry)
        {
            own.follow(before)?;
        }
        if let (Some(Stage::Fragment), Some(raster), Some(own)) =
            (first, &earlier.raster, &mut layout.fragment)
        {
            own.follow(raster);
        }
        layout.update_lds();
        Ok(layout)
    }

    /// Gives both halves of each wave the LDS that their workgroup now needs.
    fn update_lds(&mut self) {
        for stage in self
            .stages
            .iter_mut()
            .filter(|stage| stage.is_first_half() || stage.is_second_half())
        {
            let bytes = match stage.hardware_stage {
                HardwareStage::Hull => self
                    .tessellation
                    .as_ref()
                    .map(|tessellation| tessellation.lds_bytes),
                _ => self.geometry.as_ref().map(|geometry| geometry.lds_bytes),
            };
            stage.lds_bytes = bytes.unwrap_or(stage.lds_bytes);
        }
    }

    /// This layout for one draw: whatever was compiled as dynamic takes its state from `key`. The
    /// stages' code stays as it is. The result gives the prolog, the epilog, the vertex buffers,
    /// the colour formats and the workgroups of patches for that state.
    pub fn with_draw_state(&self, key: &Key) -> Result<Self, PassError> {
        limits::check_key(key)?;
        let mut layout = self.clone();
        if layout.vertex_input.has_prolog {
            layout.vertex_input.bind(key)?;
        }
        if let Some(fragment) = &mut layout.fragment
            && fragment.has_epilog
        {
            fragment.bind(key);
        }
        if let Some(tessellation) = &mut layout.tessellation
            && tessellation.has_dynamic_input
        {
            tessellation.bind(key)?;
        }
        layout.update_lds();
        Ok(layout)
    }
}

/// What every stage has in a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// Which stage.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// Its invocations and memory, as the source has them.
    pub resources: Resources,
    /// For a vertex or evaluation shader, what it hands its outputs to.
    pub feeds: Option<NextStage>,
    /// The kind of wave that runs it.
    pub hardware_stage: HardwareStage,
    /// The lanes of that wave.
    pub subgroup_size: u32,
    /// What `load_scalar_arg_amd`, `load_vector_arg_amd` and `store_vector_arg_amd` name, by base.
    /// Those that only a prolog or the driver reads come last.
    pub arguments: Vec<Argument>,
    /// The number of each argument's scalar or vector register.
    pub registers: Vec<u32>,
    /// What the driver writes for its wave.
    pub user_data: UserData,
    /// Its exports, in the order of the code.
    pub exports: Vec<Export>,
    /// The LDS of the workgroup that it runs in, in steps of 1 KiB.
    pub lds_bytes: u32,
}

/// The indices of one `export_amd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Export {
    /// Its target.
    pub target: u32,
    /// A bit for each channel.
    pub channels: u32,
    /// Its flags.
    #[serde(with = "as_text")]
    pub flags: ExportFlags,
}

impl StageLayout {
    /// Whether the stage after it runs in the same wave.
    pub fn is_first_half(&self) -> bool {
        self.feeds.is_some_and(|next| next != NextStage::Fragment)
    }

    /// Whether the stage before it runs in the same wave.
    pub fn is_second_half(&self) -> bool {
        matches!(self.stage, Stage::TessControl | Stage::Geometry)
    }
}

impl Export {
    /// Those of `shader`, in the order of its code.
    pub(crate) fn all(shader: &Shader) -> Vec<Self> {
        shader
            .all_insts()
            .filter_map(|inst| shader.intrinsic::<ExportAmd>(inst))
            .map(|export| Self {
                target: export.target,
                channels: export.channels,
                flags: export.flags,
            })
            .collect()
    }
}
