//! Which stage feeds which.

use ir_core::{Shader, Stage};

/// How the stages of a slice follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Each feeds the next, and any stage may follow the last.
    Chain,
    /// Each feeds the next, up to `producer`. The rest are all the fragment shaders that may follow
    /// that one. There may be none.
    Fan { producer: usize },
}

impl Shape {
    /// The shape of stages that end with all the fragment shaders that they are ever used with.
    pub(crate) fn of_shared(stages: &[Shader]) -> Self {
        let is_fragment = |shader: &Shader| shader.stage() == Some(Stage::Fragment);
        let Some(producer) = stages.iter().rposition(|shader| !is_fragment(shader)) else {
            return Self::Chain;
        };
        let stage = stages[producer].stage();
        let feeds_rasteriser = stage.is_some_and(|stage| stage.can_precede(Stage::Fragment));
        // With one fragment shader, nothing is shared.
        if feeds_rasteriser && stages.len() != producer + 2 {
            Self::Fan { producer }
        } else {
            Self::Chain
        }
    }

    /// The position of the stage that feeds the one at `consumer`, which is not the first.
    pub(crate) fn producer_of(self, consumer: usize) -> usize {
        match self {
            Self::Chain => consumer - 1,
            Self::Fan { producer } => producer.min(consumer - 1),
        }
    }

    /// Whether any of `count` stages has varyings to match or to remove.
    pub(crate) fn has_interfaces(self, count: usize) -> bool {
        count > 1 || self != Self::Chain
    }
}
