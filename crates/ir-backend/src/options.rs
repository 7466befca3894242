//! The choices that are the same on every target.

use ir_core::ResourceLayout;
use ir_passes::opt::OptOptions;

/// How to compile, on any target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// Makes no optimisation that could alter the bits of a float.
    pub exact: bool,
    /// Does not link: each stage works with any neighbour that the API would match it with.
    pub separate: bool,
    /// Derives a resource layout that shows every uniform buffer and push constant to all stages,
    /// so that a stage may start to read what only its neighbour read.
    pub move_uniforms: bool,
    /// The pipeline's resource layout. Without one, it is derived from the shaders; stages that are
    /// compiled apart then each get their own.
    pub resources: Option<ResourceLayout>,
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

    /// These options, with [`Options::resources`] set.
    #[must_use]
    pub fn with_resources(self, resources: ResourceLayout) -> Self {
        Self {
            resources: Some(resources),
            ..self
        }
    }

    /// What to give the optimiser between lowerings.
    pub fn optimizer(&self) -> OptOptions {
        OptOptions::for_target().with_exact(self.exact)
    }
}
