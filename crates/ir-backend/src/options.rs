//! The choices that are the same on every target.

use ir_passes::opt::OptOptions;

/// How to compile, on any target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Makes no optimisation that could alter the bits of a float.
    pub exact: bool,
    /// Does not link: each stage works with any neighbour that the API would match it with.
    pub separate: bool,
    /// Lets a stage start to read a uniform buffer or push constant that only its neighbour read.
    /// The pipeline layout must then show it to both.
    pub move_uniforms: bool,
}

impl Options {
    /// These options, with [`Options::exact`] set.
    #[must_use]
    pub fn with_exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// These options, with [`Options::separate`] set.
    #[must_use]
    pub fn with_separate(self, separate: bool) -> Self {
        Self { separate, ..self }
    }

    /// These options, with [`Options::move_uniforms`] set.
    #[must_use]
    pub fn with_move_uniforms(self, move_uniforms: bool) -> Self {
        Self {
            move_uniforms,
            ..self
        }
    }

    /// What to give the optimiser between lowerings.
    pub fn optimizer(&self) -> OptOptions {
        OptOptions::for_target().with_exact(self.exact)
    }
}
