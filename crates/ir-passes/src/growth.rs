//! Bounds on how much passes may grow a shader.
//!
//! A few instructions can stand for a vast amount of code: a call tree, a loop nest, a copy of a
//! huge array. Optional work, such as inlining, stops when its [`Budget`] is spent. A lowering
//! cannot be left undone, so it fails with an error when it passes its [`Growth`] limit.

use ir_builder::PassError;
use ir_core::Shader;

/// The deepest nesting that a pass may cause. SPIR-V allows 1,023, and its writer may add levels.
pub(crate) const MAX_NESTING: u32 = 500;

/// How many instructions inlining and unrolling may still add, between them.
pub(crate) struct Budget(u64);

impl Budget {
    /// What a shader may gain for each instruction that it has.
    const PER_INST: u64 = 4;
    /// What any shader may gain, however small it is.
    const MIN: u64 = 100_000;

    /// A budget of exactly `instructions`.
    pub(crate) fn new(instructions: u64) -> Self {
        Self(instructions)
    }

    /// The usual budget for a shader of this size.
    pub(crate) fn for_shader(shader: &Shader) -> Self {
        // The arena's size is free to read, but includes debug information, which must not change
        // any decision. So it serves only to spare small shaders the count.
        if Self::PER_INST * shader.inst_bound() as u64 <= Self::MIN {
            return Self(Self::MIN);
        }
        let size = shader.all_insts().count() as u64;
        Self((Self::PER_INST * size).max(Self::MIN))
    }

    /// Takes `instructions` out of the budget if that many are left, and returns whether it did.
    pub(crate) fn try_spend(&mut self, instructions: u64) -> bool {
        let affordable = instructions <= self.0;
        if affordable {
            self.0 -= instructions;
        }
        affordable
    }
}

/// The largest that one lowering may leave a shader.
#[derive(Clone, Copy)]
pub(crate) struct Growth {
    max_insts: u64,
    max_srcs: u64,
}

impl Growth {
    /// The instructions that any shader may reach.
    const BASE_INSTS: u64 = 1 << 20;
    /// How many more it may reach for each that it starts with.
    const PER_INST: u64 = 64;
    /// The sources that it may gain. They count apart, since one instruction can have thousands.
    const ADDED_SRCS: u64 = 1 << 25;

    /// The limit for a lowering that starts from `shader`.
    pub(crate) fn from(shader: &Shader) -> Self {
        Self {
            max_insts: Self::BASE_INSTS + Self::PER_INST * shader.inst_bound() as u64,
            max_srcs: Self::ADDED_SRCS + shader.src_bound() as u64,
        }
    }

    /// Fails if `shader` has grown past the limit.
    #[inline]
    pub(crate) fn check(self, shader: &Shader) -> Result<(), PassError> {
        PassError::check_limit(
            "or more instructions once its arrays and structs are split",
            shader.inst_bound() as u64,
            self.max_insts,
        )?;
        PassError::check_limit(
            "or more operands once its arrays and structs are split",
            shader.src_bound() as u64,
            self.max_srcs,
        )
    }
}
