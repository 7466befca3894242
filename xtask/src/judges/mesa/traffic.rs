//! What a stage reads from and writes to the hardware's interfaces, a dword at a time.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::{self, Display};

use half::f16;

use super::code::{Code, Lane, Operation};

/// Two compilers may round a folded expression differently, by about this share.
const FOLDING_TOLERANCE: f32 = 1e-4;

/// The places that a stage reads and writes. A place is spelt the same way for both sides.
#[derive(Debug, Default)]
pub(super) struct Traffic {
    pub(super) reads: BTreeSet<String>,
    /// Each place, with what each store puts there.
    pub(super) writes: BTreeMap<String, BTreeSet<Stored>>,
}

/// What a store puts in its place. This tells when two outputs have changed places.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stored {
    Constant(u64),
    /// What was read from this place, unchanged.
    Copy(String),
    Computed,
}

/// Collects a stage's accesses while a target's rules go through its code.
pub(super) struct Recorder<'c> {
    pub(super) code: &'c Code<'c>,
    reads: Vec<(Lane, String)>,
    writes: Vec<(Lane, String)>,
    /// The positions of the stores, whose vectors count as used only where they are written.
    stores: HashSet<usize>,
}

impl<'c> Recorder<'c> {
    pub(super) fn new(code: &'c Code<'c>) -> Self {
        Self {
            code,
            reads: Vec::new(),
            writes: Vec::new(),
            stores: HashSet::new(),
        }
    }

    /// Notes that `lane` is loaded from `place`. It counts only if something uses the lane, since
    /// how wide a load is, is a free choice.
    pub(super) fn read(&mut self, lane: Lane, place: String) {
        self.reads.push((lane, place));
    }

    /// Notes that `store` puts `value` in `place`. An undefined value counts as not written.
    pub(super) fn write(&mut self, store: &Operation<'_>, value: Lane, place: String) {
        self.stores.insert(store.position);
        if value != Lane::Undefined {
            self.writes.push((value, place));
        }
    }

    pub(super) fn finish(self) -> Traffic {
        let mut used: HashSet<Lane> = self.writes.iter().map(|&(value, _)| value).collect();
        for operation in &self.code.operations {
            let is_store = self.stores.contains(&operation.position);
            let sources = operation.sources.iter();
            used.extend(
                sources
                    .filter(|lanes| !is_store || lanes.len() == 1)
                    .flatten(),
            );
        }

        // An indexed load may be from any of several places.
        let mut places: HashMap<Lane, Vec<&String>> = HashMap::new();
        let mut traffic = Traffic::default();
        for (lane, place) in &self.reads {
            places.entry(*lane).or_default().push(place);
            if used.contains(lane) {
                traffic.reads.insert(place.clone());
            }
        }
        for (value, place) in self.writes {
            let stored = match (value, places.get(&value).map(Vec::as_slice)) {
                (Lane::Constant(bits), _) => Stored::Constant(bits),
                (_, Some(&[source])) => Stored::Copy(source.clone()),
                _ => Stored::Computed,
            };
            traffic.writes.entry(place).or_default().insert(stored);
        }
        traffic
    }
}

impl Traffic {
    pub(super) fn is_empty(&self) -> bool {
        self.reads.is_empty() && self.writes.is_empty()
    }

    /// Takes the reads from another listing of the stage, which may have its inputs elsewhere.
    pub(super) fn replace_reads(&mut self, reads: BTreeSet<String>) {
        self.reads = reads;
        for values in self.writes.values_mut() {
            if values.iter().any(|value| matches!(value, Stored::Copy(_))) {
                *values = BTreeSet::from([Stored::Computed]);
            }
        }
    }

    /// A sentence for each way in which our traffic is not the driver's.
    pub(super) fn differences(ours: &Self, theirs: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        let mut list = |what: &str, places: Vec<&String>| {
            if !places.is_empty() {
                let places: Vec<&str> = places.into_iter().map(String::as_str).collect();
                differences.push(format!("{what} {}", places.join("; ")));
            }
        };
        list(
            "only slotwise reads",
            ours.reads.difference(&theirs.reads).collect(),
        );
        list(
            "only the driver reads",
            theirs.reads.difference(&ours.reads).collect(),
        );
        list("only slotwise writes", ours.written_beyond(theirs));
        list("only the driver writes", theirs.written_beyond(ours));

        for (place, our_values) in &ours.writes {
            if let Some(their_values) = theirs.writes.get(place)
                && conflict(our_values, their_values)
            {
                let spell = |values: &BTreeSet<Stored>| {
                    values
                        .iter()
                        .map(Stored::to_string)
                        .collect::<Vec<_>>()
                        .join(" or ")
                };
                differences.push(format!(
                    "{place} gets {} from slotwise, and {} from the driver",
                    spell(our_values),
                    spell(their_values)
                ));
            }
        }
        differences
    }

    fn written_beyond(&self, other: &Self) -> Vec<&String> {
        let places = self.writes.keys();
        places
            .filter(|&place| !other.writes.contains_key(place))
            .collect()
    }
}

/// Whether both sides plainly store something, and not the same. One side may well compute what the
/// other has found to be a constant or a copy, or keep a store that the other has found to be dead.
fn conflict(ours: &BTreeSet<Stored>, theirs: &BTreeSet<Stored>) -> bool {
    if ours.contains(&Stored::Computed) || theirs.contains(&Stored::Computed) {
        return false;
    }
    let is_within = |some: &BTreeSet<Stored>, others: &BTreeSet<Stored>| {
        some.iter()
            .all(|one| others.iter().any(|other| one.is_like(other)))
    };
    !is_within(ours, theirs) && !is_within(theirs, ours)
}

impl Stored {
    fn is_like(&self, other: &Self) -> bool {
        let (&Self::Constant(one), &Self::Constant(another)) = (self, other) else {
            return self == other;
        };
        let [one_float, other_float] = [one, another].map(|bits| f32::from_bits(bits as u32));
        // Small integers are subnormal as floats, and must be equal.
        let is_rounded = one_float.is_normal()
            && (one_float - other_float).abs() <= one_float.abs() * FOLDING_TOLERANCE;
        // A driver may narrow a `mediump` output.
        let is_narrowed = |wide: f32, narrow: u64| {
            wide.is_normal() && u64::from(f16::from_f32(wide).to_bits()) == narrow
        };
        one == another
            || is_rounded
            || (one_float == 0.0 && other_float == 0.0)
            || is_narrowed(one_float, another)
            || is_narrowed(other_float, one)
    }
}

impl Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(bits) => write!(f, "{bits:#x}"),
            Self::Copy(place) => write!(f, "a copy of {place}"),
            Self::Computed => f.write_str("a computed value"),
        }
    }
}
