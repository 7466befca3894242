//! The passes that can be run by name.

use ir_builder::Pass;
use linker::backend::author::compile_alone;

use crate::Aco;

pub(crate) const PASSES: &[Pass] = &[Pass::new(
    "lower_for_aco",
    "Compiles one stage on its own for AMD GPUs; takes the fields of the key",
    compile_alone::<Aco>,
)];
