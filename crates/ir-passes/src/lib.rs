//! The shared analyses, optimisation and lowering of the slotwise shader IR.

pub mod algebra;
pub mod analysis;
pub mod function;
pub mod io;
#[cfg(feature = "legacy_io")]
pub mod legacy_io;
pub mod memory;
pub mod opt;
pub mod target;
pub mod variable;

use ir_builder::Pass;

/// Every pass of this crate that can be run by name, in groups.
pub static PASSES: &[&[Pass]] = &[
    function::PASSES,
    variable::PASSES,
    opt::PASSES,
    algebra::PASSES,
    io::PASSES,
    #[cfg(feature = "legacy_io")]
    legacy_io::PASSES,
    memory::PASSES,
    target::PASSES,
];
