//! A bound on lowering that cannot be left undone, and that a few instructions can make vast.

use ir_builder::PassError;
use ir_core::Shader;

/// What one pass may add to any shader, and then for each instruction that it has.
const ALLOWANCE: u64 = 1 << 20;
const FOR_EACH: u64 = 64;
/// The sources that one pass may add. One instruction can have thousands.
const SOURCES: u64 = 1 << 25;

/// The most that a pass may leave.
#[derive(Clone, Copy)]
pub(crate) struct Growth {
    insts: u64,
    srcs: u64,
}

impl Growth {
    pub(crate) fn from(shader: &Shader) -> Self {
        let insts = ALLOWANCE + FOR_EACH * shader.inst_bound() as u64;
        Self {
            insts,
            srcs: SOURCES + shader.src_bound() as u64,
        }
    }

    #[inline]
    pub(crate) fn check(self, shader: &Shader) -> Result<(), PassError> {
        let what = "or more instructions once its arrays and structs are split";
        PassError::check_limit(what, shader.inst_bound() as u64, self.insts)?;
        let what = "or more operands once its arrays and structs are split";
        PassError::check_limit(what, shader.src_bound() as u64, self.srcs)
    }
}
