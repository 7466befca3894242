//! Pipeline state that shaders do not declare.

use std::fmt::Display;

use ir_core::{ExecModeKind, Shader, Stage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Why a key could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct KeyError(String);

impl KeyError {
    /// An error with this message.
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

/// A backend's struct of pipeline state.
pub trait PipelineKey: Clone + Default + Send + Sync {
    /// Reads a JSON object. Fields that it leaves out keep their defaults, and unknown ones are errors.
    fn from_json(text: &str) -> Result<Self, KeyError>;

    /// The key as a JSON object, which shows every field that can be set.
    fn to_json(&self) -> String;

    /// Applies `name=value`. The value is JSON or a bare word, and the name may be a path into
    /// objects and lists, such as `colors.0`.
    fn set(&mut self, setting: &str) -> Result<(), KeyError> {
        let fail = |why: &dyn Display| KeyError(format!("`{setting}`: {why}"));
        let (path, text) = setting
            .split_once('=')
            .ok_or_else(|| fail(&"write it as NAME=VALUE"))?;
        let mut whole: Value = serde_json::from_str(&self.to_json()).map_err(|it| fail(&it))?;
        let mut place = &mut whole;
        for step in path.trim().replace('-', "_").split('.') {
            place = match place {
                Value::Array(items) => {
                    let count = items.len();
                    let item = step.parse().ok().and_then(|at: usize| items.get_mut(at));
                    item.ok_or_else(|| fail(&format!("`{step}` is not an index below {count}")))?
                }
                Value::Object(_) | Value::Null => &mut place[step],
                _ => return Err(fail(&format!("there is no `{step}` in it"))),
            };
        }
        *place = serde_json::from_str(text).unwrap_or_else(|_| text.trim().into());
        // The line and column are those of text that the user never saw.
        let unplaced = |KeyError(why)| fail(&why.rsplit_once(" at line ").map_or(&*why, |it| it.0));
        *self = Self::from_json(&whole.to_string()).map_err(unplaced)?;
        Ok(())
    }
}

/// What any backend's key says, and lowered code takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assumptions {
    /// The invocations in a subgroup.
    pub subgroup_size: u32,
    /// The vertices in an input patch, if the key gives them.
    pub patch_vertices: Option<u32>,
    /// The steps in a pixel that interpolation offsets are rounded to, if they are coarse.
    pub offset_steps: Option<u32>,
    /// The domain, if no stage that is compiled declares one.
    pub tess_domain: TessDomain,
    /// How many clip distances come before the cull distances in the first stage's inputs, if that
    /// is not as many as it declares.
    pub input_clip_distances: Option<u8>,
}

impl Assumptions {
    /// Assumes a subgroup size, and triangles.
    pub fn new(subgroup_size: u32) -> Self {
        Self {
            subgroup_size,
            patch_vertices: None,
            offset_steps: None,
            tess_domain: TessDomain::Triangles,
            input_clip_distances: None,
        }
    }

    /// Makes the executor assume the same, so that it can compare lowered code with its source.
    pub fn configure(&self, executor: &mut ir_exec::Options) {
        // A target's division and interpolation round in their own way, even if it is exact.
        executor.exact = false;
        executor.subgroup_size = self.subgroup_size;
        executor.patch_vertices = self.patch_vertices;
        executor.offset_steps = self.offset_steps;
    }
}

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
    pub(super) fn declared_by(stages: &[Shader]) -> Option<Self> {
        let entries = stages.iter().flat_map(|shader| &shader.entry_points);
        let both = entries.filter(|it| matches!(it.stage, Stage::TessControl | Stage::TessEval));
        both.flat_map(|entry| &entry.modes)
            .find_map(|mode| match mode.kind {
                ExecModeKind::TRIANGLES => Some(Self::Triangles),
                ExecModeKind::QUADS => Some(Self::Quads),
                ExecModeKind::ISOLINES => Some(Self::Isolines),
                _ => None,
            })
    }
}

/// What can follow a vertex or evaluation shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NextStage {
    /// A control shader.
    TessControl,
    /// A geometry shader.
    Geometry,
    /// The rasteriser.
    Fragment,
}
