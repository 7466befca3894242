//! What the steps need to know about one stage's code, a component at a time.

pub(crate) mod assemble;
pub(crate) mod convergence;
pub(crate) mod demand;
pub(crate) mod infinity;
pub(crate) mod segment;
pub(crate) mod term;
