//! Finding intrinsics by name, as the stored forms need.

use super::IntrinsicSet;
use crate::intrinsics::SHARED_SETS;

/// The shared intrinsics, and those of some more sets.
// No index is built, so that intrinsics which a shader does not use cost it nothing.
#[derive(Default)]
pub(crate) struct Catalogue<'s>(&'s [&'static IntrinsicSet]);

impl<'s> Catalogue<'s> {
    pub(crate) fn new(sets: &'s [&'static IntrinsicSet]) -> Self {
        Self(sets)
    }

    /// An intrinsic's set, and its position there.
    pub(crate) fn find(&self, name: &str) -> Option<(&'static IntrinsicSet, usize)> {
        SHARED_SETS.iter().chain(self.0).find_map(|&set| {
            let position = set
                .intrinsics()
                .iter()
                .position(|info| info.name() == name)?;
            Some((set, position))
        })
    }
}
