//! Finding intrinsics by name, as the stored forms need.

use hashbrown::HashMap;

use super::IntrinsicSet;
use crate::intrinsics::SHARED_SETS;

#[derive(Default)]
pub(crate) struct Catalogue(HashMap<&'static str, (&'static IntrinsicSet, usize)>);

impl Catalogue {
    /// The shared intrinsics, and those of `sets`.
    pub(crate) fn new(sets: &[&'static IntrinsicSet]) -> Self {
        let members = |&set: &&'static IntrinsicSet| {
            (0..).zip(set.intrinsics()).map(move |(at, info)| (info.name(), (set, at)))
        };
        Self(SHARED_SETS.iter().chain(sets).flat_map(members).collect())
    }

    /// An intrinsic's set, and its position there.
    pub(crate) fn find(&self, name: &str) -> Option<(&'static IntrinsicSet, usize)> {
        self.0.get(name).copied()
    }
}
