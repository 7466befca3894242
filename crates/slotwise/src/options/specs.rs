//! What is to become of specialisation constants.

use ir_builder::PassError;
use ir_core::Shader;
use ir_passes::algebra::{self, SpecValue};

pub(super) fn spec_value(constant: impl ToString, value: impl ToString) -> SpecValue {
    SpecValue::new(constant.to_string().as_str().into(), value)
}

/// What is to become of specialisation constants.
#[derive(Clone, Debug, Default)]
pub(crate) struct Specs {
    /// Constants that become ordinary ones, with these values.
    pub(crate) baked: Vec<SpecValue>,
    /// Constants that stay symbolic, with new defaults.
    pub(super) defaults: Vec<SpecValue>,
    /// Whether all that are left become ordinary ones too.
    pub(super) freeze: bool,
}

impl Specs {
    /// Whether they leave every constant as it is.
    pub(super) fn is_empty(&self) -> bool {
        self.baked.is_empty() && self.defaults.is_empty() && !self.freeze
    }

    /// Whether they turn any constant into an ordinary one.
    pub(crate) fn bakes_any(&self) -> bool {
        !self.baked.is_empty() || self.freeze
    }

    /// Applies them to a module on its own, which must have each constant to bake.
    pub(crate) fn apply(&self, shader: &mut Shader) -> Result<(), PassError> {
        self.apply_baking(shader, &self.baked)
    }

    /// Applies them to one stage of a pipeline. A constant to bake may be another stage's.
    pub(crate) fn apply_to_stage(&self, shader: &mut Shader) -> Result<(), PassError> {
        let baked = those_for(shader, &self.baked);
        self.apply_baking(shader, &baked)
    }

    fn apply_baking(&self, shader: &mut Shader, baked: &[SpecValue]) -> Result<(), PassError> {
        let defaults = those_for(shader, &self.defaults);
        algebra::set_spec_defaults(shader, &defaults)?;
        if !baked.is_empty() {
            algebra::specialize(shader, baked)?;
        }
        if self.freeze {
            algebra::freeze_spec_constants(shader)?;
        }
        Ok(())
    }
}

/// Those of `values` whose constants the shader has.
fn those_for(shader: &Shader, values: &[SpecValue]) -> Vec<SpecValue> {
    let known = values.iter().filter(|value| value.applies_to(shader));
    known.cloned().collect()
}
