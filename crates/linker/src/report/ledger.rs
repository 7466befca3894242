//! The steps' notes on each scalar, and how they become the rows of a report.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::{SlotComponents, Stage};
use ir_passes::io::{Interface as Declared, Leaf};

use super::{Change, Fate, InterfaceReport, Pin, VaryingReport};
use crate::declarations::varyings;
use crate::interface::Cell;

/// What has happened between two stages, by the cells that the source gave.
#[derive(Default)]
pub(crate) struct Ledger {
    fates: BTreeMap<Cell, Fate>,
    /// For each duplicate, the varying that is read in its place.
    twins: BTreeMap<Cell, Cell>,
    /// For each scalar that is still stored, where it now lies.
    places: BTreeMap<Cell, Cell>,
}

impl Ledger {
    /// The ledger of an interface that is left as `outputs` declare it.
    pub(crate) fn untouched(outputs: &[Leaf], pin: Pin) -> Self {
        let mut ledger = Self::default();
        for cell in varyings(outputs)
            .flat_map(|leaf| &leaf.pieces)
            .flat_map(Cell::all_of)
        {
            ledger.note_place(cell, cell, Fate::Pinned(pin));
        }
        ledger
    }

    /// Records a fate. The first one stands, since all that is replaced ends up unread.
    pub(crate) fn note(&mut self, cell: Cell, fate: Fate) {
        self.fates.entry(cell).or_insert(fate);
    }

    pub(crate) fn note_duplicate(&mut self, cell: Cell, of: Cell) {
        self.note(cell, Fate::Duplicate);
        self.twins.insert(cell, of);
    }

    /// Records where a scalar that is still stored ends up.
    pub(crate) fn note_place(&mut self, cell: Cell, place: Cell, fate: Fate) {
        let noted = self.fates.entry(cell).or_insert(fate);
        if *noted != Fate::Added {
            *noted = fate;
        }
        self.places.insert(cell, place);
    }

    /// Adds what was done for all the consumers of a shared producer to what was done for this one.
    pub(crate) fn add_shared(&mut self, shared: &Self) {
        for (&cell, &fate) in &shared.fates {
            match shared.place(cell) {
                Some(place) => self.note_place(cell, place, fate),
                None => self.note(cell, fate),
            }
        }
    }

    /// Where a scalar that is still stored now lies.
    pub(crate) fn place(&self, cell: Cell) -> Option<Cell> {
        self.places.get(&cell).copied()
    }

    /// The report on the interface between two stages. `old_producer` and `old_consumer` are what the
    /// source declared, and `new_producer` has the outputs that are left.
    pub(crate) fn report(
        &self,
        [producer, consumer]: [Stage; 2],
        old_producer: &Declared,
        old_consumer: &Declared,
        new_producer: &Declared,
    ) -> InterfaceReport {
        let change = |count: fn(&Declared) -> usize| Change {
            before: count(old_producer),
            after: count(new_producer),
        };
        InterfaceReport {
            producer,
            consumer,
            slots: change(output_slots),
            components: change(output_components),
            varyings: self.rows(old_producer, old_consumer),
            sources: self.sources(),
        }
    }

    /// For each scalar of the source that is still passed, its place now and its place then.
    fn sources(&self) -> BTreeMap<Cell, Cell> {
        self.places
            .iter()
            .filter(|(cell, _)| self.fates[cell] != Fate::Added)
            .map(|(&source, &place)| (place, source))
            .collect()
    }

    /// A row for each run of components that share a declaration, a slot and a fate.
    fn rows(&self, producer: &Declared, consumer: &Declared) -> Vec<VaryingReport> {
        let mut scalars = Vec::new();
        for (cell, leaf) in self.declarations(producer, consumer) {
            let fate = self.fates.get(&cell).copied().unwrap_or(Fate::Unread);
            let place = self.place_or_twins(cell);
            // What was added and then removed again was never seen by anyone.
            if fate != Fate::Added || place.is_some() {
                scalars.push(Scalar {
                    leaf,
                    fate,
                    cell,
                    place,
                });
            }
        }
        scalars.chunk_by(Scalar::shares_row).map(row).collect()
    }

    /// Every cell that is declared or noted, with the declaration to report it under: the producer's,
    /// unless only the consumer has one, or has a name to show.
    fn declarations<'d>(
        &self,
        producer: &'d Declared,
        consumer: &'d Declared,
    ) -> BTreeMap<Cell, Option<&'d Leaf>> {
        let mut all: BTreeMap<_, _> = self.fates.keys().map(|&cell| (cell, None)).collect();
        for leaf in varyings(&consumer.inputs).chain(varyings(&producer.outputs)) {
            for cell in leaf.pieces.iter().flat_map(Cell::all_of) {
                let chosen: &mut Option<&Leaf> = all.entry(cell).or_default();
                if !leaf.name.is_empty() || chosen.is_none_or(|other| other.name.is_empty()) {
                    *chosen = Some(leaf);
                }
            }
        }
        all
    }

    /// Where the value of `cell` is passed: in its own place, or in that of the one it duplicates.
    fn place_or_twins(&self, cell: Cell) -> Option<Cell> {
        std::iter::successors(Some(cell), |cell| self.twins.get(cell).copied())
            .find_map(|cell| self.place(cell))
    }
}

/// What the report says of one scalar.
struct Scalar<'d> {
    leaf: Option<&'d Leaf>,
    fate: Fate,
    /// Where the source had it.
    cell: Cell,
    /// Where it is passed now.
    place: Option<Cell>,
}

impl Scalar<'_> {
    fn shares_row(&self, other: &Self) -> bool {
        self.leaf.map(std::ptr::from_ref) == other.leaf.map(std::ptr::from_ref)
            && self.fate == other.fate
            && self.cell.location() == other.cell.location()
            && self.place.map(Cell::location) == other.place.map(Cell::location)
    }
}

fn row(run: &[Scalar<'_>]) -> VaryingReport {
    let Scalar { leaf, fate, .. } = run[0];
    let before = in_one_slot(run.iter().map(|scalar| scalar.cell));
    VaryingReport {
        name: leaf.map_or_else(String::new, |leaf| leaf.name.clone()),
        before: before.filter(|_| fate != Fate::Added),
        after: in_one_slot(run.iter().filter_map(|scalar| scalar.place)),
        fate,
        why: fate.why(),
    }
}

/// The slots that a stage's own outputs take.
pub(crate) fn output_slots(declared: &Declared) -> usize {
    let pieces = varyings(&declared.outputs).flat_map(|leaf| &leaf.pieces);
    let slots: BTreeSet<_> = pieces.map(|piece| piece.io.location).collect();
    slots.len()
}

/// The 32-bit components that a stage's own outputs take.
fn output_components(declared: &Declared) -> usize {
    let pieces = varyings(&declared.outputs).flat_map(|leaf| &leaf.pieces);
    pieces.map(|piece| piece.components().len()).sum()
}

/// `cells`, which share a slot, unless there are none.
fn in_one_slot(cells: impl Iterator<Item = Cell> + Clone) -> Option<SlotComponents> {
    let location = cells.clone().next()?.location();
    Some(SlotComponents::new(location, cells.map(Cell::component)))
}
