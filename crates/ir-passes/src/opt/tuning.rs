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

/// The facts about a GPU that the optimiser and the packer decide by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CostModel {
    /// What uniform expressions cost.
    pub uniform_work: UniformWork,
    /// Code leaves a loop only while at most this many scalars are live in it. More would cost
    /// registers, and with them the threads that hide latency.
    pub max_live_scalars: u32,
    /// Whether a varying slot costs the same however little of it is used. Only then does it pay
    /// to split a vector over the spare components of two slots.
    pub has_whole_slots: bool,
}

impl CostModel {
    /// The model of a family, or with none, one that suits all five.
    pub const fn of(tuning: Option<Tuning>) -> Self {
        use UniformWork::*;
        let (uniform_work, max_live_scalars, has_whole_slots) = match tuning {
            Some(Tuning::Nvidia) => (EachInvocation, 40, false),
            Some(Tuning::Amd) => (EachInvocation, 40, true),
            Some(Tuning::Intel) => (EachInvocation, 32, true),
            Some(Tuning::Adreno) => (OncePerDraw, 24, false),
            Some(Tuning::Apple) => (OncePerDraw, 32, false),
            None => (Unknown, 24, false),
        };
        Self {
            uniform_work,
            max_live_scalars,
            has_whole_slots,
        }
    }
}
