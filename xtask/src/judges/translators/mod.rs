//! SPIRV-Cross and naga as judges: translate, compile back, compare.
//!
//! Both tools have limits and bugs, so no fixed standard applies. Each [`Road`] is taken twice, by
//! the original and by slotwise's output, and the output must get as far as the original did.

mod compile;
mod hlsl;
mod outcome;
mod road;
mod tally;
mod trip;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

pub use self::outcome::Outcome;
pub use self::road::Road;
pub use self::tally::{Counts, Regression, Tally, table};
use self::trip::Trip;
use crate::cache::{Cache, Key};
use crate::{Judges, run};

/// How many trips share one start of the compiler, which takes as long as some 50 small shaders do.
const TRIPS_PER_BATCH: usize = 64;

/// A shader or a pipeline, and what slotwise made of it.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// What a report calls it.
    pub name: String,
    /// The SPIR-V file of each stage.
    pub original: Vec<PathBuf>,
    /// slotwise's output for each stage.
    pub output: Vec<PathBuf>,
}

/// Says whether the second list of stages behaves as the first, with [`Outcome::of_verdict`].
pub type Compare<'a> = &'a (dyn Fn(&[PathBuf], &[PathBuf]) -> Outcome + Sync);

/// `spirv-cross`, `naga` and `glslc` from the `PATH`, with the other judges.
#[derive(Clone, Debug)]
pub struct Translators {
    judges: Judges,
    /// What the tools say about their versions.
    versions: String,
}

impl Translators {
    /// The translators, or `None` after a message that their tests are skipped.
    ///
    /// # Panics
    /// If they are missing and `CI` is set.
    pub fn find(judges: &Judges) -> Option<Self> {
        Self::installed(judges)
            .inspect_err(|why| crate::skip(why))
            .ok()
    }

    /// The translators, or which of them is missing.
    pub fn installed(judges: &Judges) -> Result<Self, String> {
        let questions = [
            (Command::new("spirv-cross"), "--revision"),
            (Command::new("naga"), "--version"),
            (Command::new("glslc"), "--version"),
            (judges.tool("glslang"), "--version"),
        ];
        let mut versions = String::new();
        for (mut tool, flag) in questions {
            versions += &run(tool.arg(flag)).map_err(|error| {
                format!("a translator is missing ({error}); see tests/judges/README.md")
            })?;
        }
        Ok(Self {
            judges: judges.clone(),
            versions,
        })
    }

    /// Takes each original and each output down a road, on all cores.
    pub fn judge(
        &self,
        road: Road,
        rewrites: &[Rewrite],
        compare: Compare<'_>,
        cache: &Cache,
    ) -> Tally {
        let trips: Vec<[(Key, Trip<'_>); 2]> = rewrites
            .par_iter()
            .map(|rewrite| Trip::both(rewrite).map(|trip| (self.key(road, trip), trip)))
            .collect();

        let cached = |&(key, _): &(Key, Trip<'_>)| Some((key, cache.get(key)?));
        let mut outcomes: HashMap<Key, Outcome> =
            trips.iter().flatten().filter_map(cached).collect();
        let from_cache: HashSet<Key> = outcomes.keys().copied().collect();
        let missing = trips
            .iter()
            .flatten()
            .filter(|(key, _)| !from_cache.contains(key));
        outcomes.extend(self.travel_all(road, missing.copied().collect(), compare, cache));

        // An outcome in the cache may be an older executor's, and two executors can disagree about
        // the same thing. So before a comparison is held against an output, both are made afresh.
        let suspects = trips.iter().filter(|[(before, _), (after, _)]| {
            outcomes[before] == Outcome::Passed
                && matches!(
                    outcomes[after],
                    Outcome::Differs(_) | Outcome::NotChecked(_)
                )
        });
        let stale = suspects
            .flatten()
            .filter(|(key, _)| from_cache.contains(key));
        outcomes.extend(self.travel_all(road, stale.copied().collect(), compare, cache));

        let mut tally = Tally::new(road);
        for (rewrite, [(before, _), (after, _)]) in rewrites.iter().zip(&trips) {
            tally.add(rewrite, &outcomes[before], &outcomes[after]);
        }
        tally
    }

    /// Takes one rewrite down a road again, and leaves every file in `folder`, which must exist.
    /// The original's names start with `0`, and the output's with `1`.
    pub fn keep(&self, road: Road, rewrite: &Rewrite, compare: Compare<'_>, folder: &Path) {
        self.travel(road, &Trip::both(rewrite), compare, folder);
    }

    /// Makes trips in batches on all cores, and keeps their outcomes.
    fn travel_all(
        &self,
        road: Road,
        mut trips: Vec<(Key, Trip<'_>)>,
        compare: Compare<'_>,
        cache: &Cache,
    ) -> Vec<(Key, Outcome)> {
        // Equal files have equal keys, so they travel once.
        trips.sort_by_key(|(key, _)| *key);
        trips.dedup_by_key(|(key, _)| *key);

        let share = trips.len().div_ceil(rayon::current_num_threads());
        let batches = trips
            .par_chunks(share.clamp(1, TRIPS_PER_BATCH))
            .with_max_len(1);
        let outcomes = batches.flat_map_iter(|batch| {
            let (keys, trips): (Vec<Key>, Vec<Trip<'_>>) = batch.iter().copied().unzip();
            let folder = tempfile::tempdir().expect("a temporary folder can be made");
            let outcomes = self.travel(road, &trips, compare, folder.path());
            keys.into_iter().zip(outcomes).inspect(|(key, outcome)| {
                // Running out of time may say more about the machine than about the shader.
                if !outcome.timed_out() {
                    cache.put(*key, outcome);
                }
            })
        });
        outcomes.collect()
    }

    fn key(&self, road: Road, trip: Trip<'_>) -> Key {
        let question = format!("{} {road} {}", road.revision(), self.versions);
        Key::new(&question, trip.reference.iter().chain(trip.stages))
    }
}
