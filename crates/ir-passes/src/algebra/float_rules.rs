//! What the source allows a float rewrite to assume.

use ir_core::{Flags, FloatDefaults, Inst, Shader};

/// The restrictions on each float instruction, from its flags and the entry points' modes.
#[derive(Clone, Debug)]
pub struct FloatRules {
    exact: bool,
    /// Few shaders have any.
    defaults: Option<FloatDefaults>,
}

impl FloatRules {
    /// With `exact`, every instruction has every restriction.
    pub fn new(shader: &Shader, exact: bool) -> Self {
        Self {
            exact,
            defaults: Some(FloatDefaults::of(shader)).filter(|defaults| !defaults.is_empty()),
        }
    }

    /// Which of [`Flags::STRICT_FLOAT`] bind `inst`.
    #[inline]
    pub fn restrictions(&self, shader: &Shader, inst: Inst) -> Flags {
        let flags = shader.flags(inst);
        if self.exact || flags.intersects(Flags::EXACT | Flags::INVARIANT) {
            return Flags::STRICT_FLOAT;
        }
        let own = flags & Flags::STRICT_FLOAT;
        let Some(defaults) = &self.defaults else {
            return own;
        };
        match shader.float_width(inst) {
            Some(bits) if defaults.rounds_otherwise(bits) => Flags::STRICT_FLOAT,
            Some(bits) if !flags.contains(Flags::OWN_FLOAT_MODE) => {
                defaults.restrictions(bits) | own
            }
            _ => own,
        }
    }

    /// Whether `inst` flushes denormals or rounds toward zero, so that not even `x * 1` is `x`.
    pub fn rounds_otherwise(&self, shader: &Shader, inst: Inst) -> bool {
        self.defaults.as_ref().is_some_and(|defaults| {
            let width = shader.float_width(inst);
            width.is_some_and(|bits| defaults.rounds_otherwise(bits))
        })
    }
}
