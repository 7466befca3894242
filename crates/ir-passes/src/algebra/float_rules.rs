//! What the source allows a float rewrite to assume.

use ir_core::{Flags, FloatDefaults, Inst, Shader};

/// The restrictions on each float instruction, from its flags and the entry points' modes.
#[derive(Clone, Debug)]
pub struct FloatRules {
    exact: bool,
    defaults: FloatDefaults,
}

impl FloatRules {
    /// With `exact`, every instruction has every restriction.
    pub fn new(shader: &Shader, exact: bool) -> Self {
        Self {
            exact,
            defaults: FloatDefaults::of(shader),
        }
    }

    /// Which of [`Flags::STRICT_FLOAT`] bind `inst`.
    pub fn restrictions(&self, shader: &Shader, inst: Inst) -> Flags {
        let flags = shader.flags(inst);
        if self.exact || flags.intersects(Flags::EXACT | Flags::INVARIANT) {
            return Flags::STRICT_FLOAT;
        }
        let own = flags & Flags::STRICT_FLOAT;
        match shader.float_width(inst) {
            Some(bits) if self.defaults.rounds_otherwise(bits) => Flags::STRICT_FLOAT,
            Some(bits) if !flags.contains(Flags::OWN_FLOAT_MODE) => {
                self.defaults.restrictions(bits) | own
            }
            _ => own,
        }
    }

    /// Whether `inst` flushes denormals or rounds toward zero, so that not even `x * 1` is `x`.
    pub fn rounds_otherwise(&self, shader: &Shader, inst: Inst) -> bool {
        self.defaults.any_rounds_otherwise()
            && shader
                .float_width(inst)
                .is_some_and(|bits| self.defaults.rounds_otherwise(bits))
    }
}
