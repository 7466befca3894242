//! The plain shapes that the writer keeps to, whatever the passes did.
//!
//! Valid SPIR-V is not enough. SPIRV-Cross and naga refuse or miscompile some valid code that front
//! ends never write, and `spirv-val` misses some rules that drivers rely on.
//!
//! | module | shape |
//! |---|---|
//! | [`signedness`] | An integer operand has the signedness that its instruction expects. |
//! | [`descriptors`] | An image or a sampler is loaded in the block that uses it. |
//! | [`non_uniform`] | `NonUniform` is on the operand that an access takes, and on what leads there. |
//! | [`phis`] | A loop's phi comes after the phis whose next values read it. |
//! | [`constants`] | No constant stands where a compiler would reject it, even in dead code. |
//! | [`workgroup_size`] | Code reads the workgroup size through its built-in. |
//!
//! The shapes of jumps are in `control`: a jump never leaves a switch and its loop at once, a
//! conditional branch has a merge block unless it is a loop's own test, and a continue part is
//! reached only by plain branches and by that test.

mod constants;
mod descriptors;
mod non_uniform;
mod phis;
mod signedness;
mod workgroup_size;

pub(super) use descriptors::is_made_in_each_block;
pub(super) use non_uniform::NonUniform;
pub(super) use phis::{Phi, PhiOrder};
pub(super) use signedness::{Signs, signed, unsigned};
pub(super) use workgroup_size::read_workgroup_size_by_built_in;
