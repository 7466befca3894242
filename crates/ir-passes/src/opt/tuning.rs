//! What is cheap on each family of GPUs. `docs/tuning.md` has the measurements.

ir_core::symbols! {
    /// A family of GPUs to shorten the machine code for. The result still runs on any GPU.
    pub enum Tuning {
        /// NVIDIA's GPUs.
        Nvidia = "nvidia",
        /// AMD's GPUs.
        Amd = "amd",
        /// Intel's GPUs.
        Intel = "intel",
        /// Qualcomm's Adreno GPUs.
        Adreno = "adreno",
        /// Apple's GPUs.
        Apple = "apple",
    }
}

/// Who computes an expression that reads only uniforms and constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UniformWork {
    /// Every invocation, so it costs as much as any other.
    EachInvocation,
    /// A preamble that runs once for a draw, so it is free.
    OncePerDraw,
    /// It is not known, so a rewrite has to suit both.
    Unknown,
}

/// When a varying vector may be split over two slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Splitting {
    /// The GPU pays for components and not for slots, so a split only adds instructions.
    Never,
    /// Where one more access saves a whole slot, and no texture coordinate is split.
    WhereCheap,
    /// The GPU pays for a whole slot however little of it is used.
    ToSaveSlots,
}

/// The facts about a GPU that the optimiser and the packer decide by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CostModel {
    /// What uniform expressions cost.
    pub uniform_work: UniformWork,
    /// Code leaves a loop, and a scale is deferred in one, only while at most this many scalars are
    /// live in it. More would cost registers, and with them the threads that hide latency.
    pub max_live_scalars: u32,
    /// The operations that hoisting must save for each scalar that it keeps live, where every
    /// iteration runs them. Such code fills the waits of a GPU that does not hide them itself.
    pub min_hoisted_work: u32,
    /// Whether sums and products in loops are regrouped. Some drivers unroll long loops by their
    /// size, and one operation less can turn a short shader into a very long one.
    pub regroups_in_loops: bool,
    /// Whether it pays to trade vector operations for a longer chain of scalar ones. Adreno pads
    /// the wait for each step with instructions that do nothing.
    pub defers_scales: bool,
    /// When the packer splits a vector over the spare components of two slots.
    pub splitting: Splitting,
    /// Whether reading a flat varying costs less than interpolating one.
    pub is_flat_cheaper: bool,
}

impl CostModel {
    /// The model of a family, or with none, one that suits all five.
    pub const fn of(tuning: Option<Tuning>) -> Self {
        use {Splitting::*, UniformWork::*};
        let (uniform_work, max_live_scalars, min_hoisted_work, splitting) = match tuning {
            Some(Tuning::Nvidia) => (EachInvocation, 32, 2, Never),
            Some(Tuning::Amd) => (EachInvocation, 32, 2, ToSaveSlots),
            Some(Tuning::Intel) => (EachInvocation, 32, 2, ToSaveSlots),
            Some(Tuning::Adreno) => (OncePerDraw, 12, 6, Never),
            Some(Tuning::Apple) => (OncePerDraw, 32, 2, Never),
            None => (Unknown, 16, 6, WhereCheap),
        };
        Self {
            uniform_work,
            max_live_scalars,
            min_hoisted_work,
            regroups_in_loops: matches!(
                tuning,
                Some(Tuning::Nvidia | Tuning::Intel | Tuning::Apple)
            ),
            defers_scales: !matches!(tuning, None | Some(Tuning::Adreno)),
            splitting,
            // Apple's GPUs interpolate a vector in one instruction, and read flat ones by scalars.
            is_flat_cheaper: !matches!(tuning, Some(Tuning::Apple)),
        }
    }
}
