//! Shares out the constants of a pipeline among its stages.
//!
//! The graphics stages have [`PIPELINE_VEC4S`] between them (`ir3_trim_constlen` in `ir3_shader.c`).
//! Stages that are linked into a whole pipeline get equal shares. Any other stage may meet four more
//! later, so it gets a fifth.

use ir_backend::{Compilation, CompileError};
use ir_builder::PassError;
use ir_core::Stage;

use super::push_constants::SHARED;
use crate::Key;
use crate::hardware::UPLOAD_VEC4S;
use crate::hardware::limits::{COMPUTE_VEC4S, PIPELINE_VEC4S};
use crate::layout::StageLayout;

const GRAPHICS_STAGES: u32 = 5;
/// Shared push constants cost the stages before the rasteriser twice their size
/// (`geom_shared_consts_size_quirk` in `ir3_compiler.c`).
const SHARED_COST_BEFORE_RASTERISER: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// How many stages the pipeline may have.
    stages: u32,
    shares_push_constants: bool,
}

impl Budget {
    pub(crate) fn of(compilation: &Compilation<'_, Key>) -> Self {
        let stages = compilation.facts;
        let is_whole = !compilation.options.separate
            && stages
                .first()
                .is_some_and(|first| first.stage == Stage::Vertex)
            && stages
                .last()
                .is_some_and(|last| last.stage == Stage::Fragment);
        Self {
            stages: if is_whole {
                stages.len() as u32
            } else {
                GRAPHICS_STAGES
            },
            shares_push_constants: compilation.key.shared_push_constants,
        }
    }

    /// The vec4s that `stage` and those before it have between them.
    pub(super) fn most(self, stage: Stage) -> u32 {
        match stage {
            Stage::Compute => COMPUTE_VEC4S,
            _ if !self.shares_push_constants => PIPELINE_VEC4S,
            Stage::Fragment => PIPELINE_VEC4S - SHARED.vec4s,
            _ => PIPELINE_VEC4S - SHARED_COST_BEFORE_RASTERISER,
        }
    }

    /// The vec4s that `stage` can take, whatever the others do.
    pub(super) fn share(self, stage: Stage) -> u32 {
        match stage {
            Stage::Compute => COMPUTE_VEC4S,
            _ => self.most(Stage::Vertex) / self.stages / UPLOAD_VEC4S * UPLOAD_VEC4S,
        }
    }
}

/// Only what cannot stay in memory takes a stage past its share. Fails if the stages do not fit then.
pub(crate) fn check_pipeline(stages: &[StageLayout], budget: Budget) -> Result<(), CompileError> {
    let mut total = 0;
    for (position, stage) in stages.iter().enumerate() {
        total += stage.constants.length();
        let what = "vec4s of constants, with those of the stages before";
        PassError::check_limit(what, total, budget.most(stage.stage))
            .map_err(|error| CompileError::in_stage(position, error))?;
    }
    Ok(())
}
