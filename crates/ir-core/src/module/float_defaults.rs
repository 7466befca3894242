//! What the entry points' execution modes say about floats.

use crate::{EntryPoint, ExecModeKind, Flags, Inst, Shader};

/// The float controls that hold where an instruction has no fast-math mode of its own. With several
/// entry points, they are the strictest of all.
#[derive(Clone, Copy, Debug, Default)]
pub struct FloatDefaults {
    /// For 16, 32 and 64 bits.
    widths: [Width; 3],
}

#[derive(Clone, Copy, Debug, Default)]
struct Width {
    restrictions: Flags,
    rounds_otherwise: bool,
}

/// Where floats of this width are in [`FloatDefaults::widths`].
fn position_of(bits: u32) -> usize {
    (bits / 32).min(2) as usize
}

impl FloatDefaults {
    /// Reads the modes of every entry point.
    pub fn of(shader: &Shader) -> Self {
        let mut defaults = Self::default();
        for entry in &shader.entry_points {
            defaults.obey(shader, entry);
        }
        defaults
    }

    fn obey(&mut self, shader: &Shader, entry: &EntryPoint) {
        let mut fast_math = [None; 3];
        for mode in &entry.modes {
            match (mode.kind, &mode.numbers[..], &mode.values[..]) {
                (ExecModeKind::SIGNED_ZERO_INF_NAN_PRESERVE, &[bits], _) => {
                    self.widths[position_of(bits)].restrictions |=
                        Flags::KEEP_NAN | Flags::KEEP_INF | Flags::KEEP_SIGNED_ZERO;
                }
                (
                    ExecModeKind::DENORM_FLUSH_TO_ZERO | ExecModeKind::ROUNDING_MODE_RTZ,
                    &[bits],
                    _,
                ) => {
                    self.widths[position_of(bits)].rounds_otherwise = true;
                }
                (ExecModeKind::FP_FAST_MATH_DEFAULT, _, &[ty, mask]) => {
                    // A mask that waits for specialisation could be anything.
                    let mask = shader.const_u32(shader.resolve(mask)).unwrap_or(0);
                    fast_math[position_of(shader.ty(ty).bits())] = Some(mask);
                }
                _ => {}
            }
        }
        if fast_math.iter().all(Option::is_none) {
            return;
        }
        // Once one type has a default, a type without one is allowed nothing.
        for (width, mask) in self.widths.iter_mut().zip(fast_math) {
            for (bit, restriction) in Flags::FAST_MATH_BITS {
                width.restrictions |= restriction.when(mask.unwrap_or(0) & bit == 0);
            }
        }
    }

    /// Which of [`Flags::STRICT_FLOAT`] bind floats of this width.
    pub fn restrictions(&self, bits: u32) -> Flags {
        self.widths[position_of(bits)].restrictions
    }

    /// Whether floats of this width have their denormals flushed, or are rounded toward zero.
    pub fn rounds_otherwise(&self, bits: u32) -> bool {
        self.widths[position_of(bits)].rounds_otherwise
    }

    /// Whether the entry points ask nothing of floats of any width.
    pub fn is_empty(&self) -> bool {
        let asks_nothing = |width: &Width| width.restrictions.is_empty() && !width.rounds_otherwise;
        self.widths.iter().all(asks_nothing)
    }
}

impl Shader {
    /// The width of the floats that an instruction gives, or else of the first that it takes.
    pub fn float_width(&self, inst: impl Into<Inst>) -> Option<u32> {
        let inst = inst.into();
        let mut types =
            std::iter::once(self.ty(inst)).chain(self.srcs(inst).map(|src| self.ty(src)));
        types.find(|ty| ty.is_float()).map(|ty| ty.bits())
    }
}
