//! Pipeline state that the shaders themselves declare.

use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, ExecModeKind, Qualifiers, Shader, Stage};
use ir_passes::io::Interface;
use serde::{Deserialize, Serialize};

/// What the tessellator divides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TessDomain {
    /// Triangles.
    Triangles,
    /// Quads.
    Quads,
    /// Isolines.
    Isolines,
}

impl TessDomain {
    /// The domain that either tessellation stage among `stages` declares.
    pub fn declared_by(stages: &[Shader]) -> Option<Self> {
        let entries = stages.iter().flat_map(|shader| &shader.entry_points);
        let both = entries.filter(|it| matches!(it.stage, Stage::TessControl | Stage::TessEval));
        both.flat_map(|entry| &entry.modes).find_map(|mode| match mode.kind {
            ExecModeKind::TRIANGLES => Some(Self::Triangles),
            ExecModeKind::QUADS => Some(Self::Quads),
            ExecModeKind::ISOLINES => Some(Self::Isolines),
            _ => None,
        })
    }
}

/// Whether a fragment shader asks to run for each sample. `declared` is its source's interface.
pub fn shades_samples(shader: &Shader, declared: &Interface) -> bool {
    let is_per_sample = |which| [BuiltIn::SAMPLE_ID, BuiltIn::SAMPLE_POSITION].contains(&which);
    let mut loads = shader.all_insts().filter_map(|inst| shader.intrinsic::<LoadSystemValue>(inst));
    shader.stage() == Some(Stage::Fragment)
        && (declared.inputs.iter().any(|leaf| leaf.qualifiers.contains(Qualifiers::SAMPLE))
            || declared.system_values.iter().any(|&(which, _)| is_per_sample(which))
            || loads.any(|load| is_per_sample(load.which)))
}
