//! What the source allows a float rewrite to assume.

use ir_core::{ExecMode, ExecModeKind, Flags, Inst, Shader};

/// The restrictions on each float instruction, from its flags and the entry points' modes.
#[derive(Clone, Debug)]
pub struct FloatRules {
    exact: bool,
    /// For 16, 32 and 64 bits.
    widths: [Width; 3],
}

#[derive(Clone, Copy, Debug, Default)]
struct Width {
    default: Flags,
    rounds_otherwise: bool,
}

fn slot(bits: u32) -> usize {
    (bits / 32).min(2) as usize
}

impl FloatRules {
    /// With `exact`, every instruction has every restriction.
    pub fn new(shader: &Shader, exact: bool) -> Self {
        let mut rules = Self { exact, widths: Default::default() };
        for mode in shader.entry_points.iter().flat_map(|entry| &entry.modes) {
            rules.obey(shader, mode);
        }
        rules
    }

    fn obey(&mut self, shader: &Shader, mode: &ExecMode) {
        match (mode.kind, &mode.numbers[..], &mode.values[..]) {
            (ExecModeKind::SIGNED_ZERO_INF_NAN_PRESERVE, &[bits], _) => {
                self.widths[slot(bits)].default |=
                    Flags::KEEP_NAN | Flags::KEEP_INF | Flags::KEEP_SIGNED_ZERO;
            }
            (ExecModeKind::DENORM_FLUSH_TO_ZERO | ExecModeKind::ROUNDING_MODE_RTZ, &[bits], _) => {
                self.widths[slot(bits)].rounds_otherwise = true;
            }
            (ExecModeKind::FP_FAST_MATH_DEFAULT, _, &[ty, mask]) => {
                // A mask that waits for specialisation could be anything.
                let mask = shader.const_u32(shader.resolve(mask)).unwrap_or(0);
                for (bit, restriction) in Flags::FAST_MATH_BITS {
                    self.widths[slot(shader.ty(ty).bits())].default |=
                        restriction.when(mask & bit == 0);
                }
            }
            _ => {}
        }
    }

    fn width(&self, shader: &Shader, inst: Inst) -> Option<Width> {
        let mut types =
            std::iter::once(shader.ty(inst)).chain(shader.srcs(inst).map(|src| shader.ty(src)));
        types.find(|ty| ty.is_float()).map(|ty| self.widths[slot(ty.bits())])
    }

    /// Which of [`Flags::STRICT_FLOAT`] bind `inst`.
    pub fn restrictions(&self, shader: &Shader, inst: Inst) -> Flags {
        let flags = shader.flags(inst);
        match self.width(shader, inst) {
            _ if self.exact || flags.intersects(Flags::EXACT | Flags::INVARIANT) => {
                Flags::STRICT_FLOAT
            }
            Some(width) if width.rounds_otherwise => Flags::STRICT_FLOAT,
            Some(width) if !flags.contains(Flags::OWN_FLOAT_MODE) => {
                width.default | flags & Flags::STRICT_FLOAT
            }
            _ => flags & Flags::STRICT_FLOAT,
        }
    }

    /// Whether `inst` flushes denormals or rounds toward zero, so that not even `x * 1` is `x`.
    pub fn rounds_otherwise(&self, shader: &Shader, inst: Inst) -> bool {
        self.widths.iter().any(|width| width.rounds_otherwise)
            && self.width(shader, inst).is_some_and(|width| width.rounds_otherwise)
    }
}
