//! The steps' notes on each scalar, and how they become the rows of a report.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use ir_passes::io::{Interface as Declared, Leaf};

use super::{Fate, Pin, VaryingReport};
use crate::check::is_generic;
use crate::interface::Cell;

/// What has happened between two stages, by the cells that the source gave.
#[derive(Default)]
pub(crate) struct Ledger {
    fates: BTreeMap<Cell, Fate>,
    twins: BTreeMap<Cell, Cell>,
    places: BTreeMap<Cell, Cell>,
}

impl Ledger {
    /// The ledger of an interface that is left as `outputs` declare it.
    pub(crate) fn untouched(outputs: &[Leaf], pin: Pin) -> Self {
        let mut ledger = Self::default();
        for cell in generic(outputs)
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

    /// Where a scalar that is still stored now lies.
    pub(crate) fn place(&self, cell: Cell) -> Option<Cell> {
        self.places.get(&cell).copied()
    }

    /// A row for each run of components that share a name and a fate.
    pub(crate) fn rows(&self, producer: &Declared, consumer: &Declared) -> Vec<VaryingReport> {
        let mut names: BTreeMap<Cell, &str> = self.fates.keys().map(|&cell| (cell, "")).collect();
        for leaf in generic(&consumer.inputs).chain(generic(&producer.outputs)) {
            for cell in leaf.pieces.iter().flat_map(Cell::all_of) {
                let name = names.entry(cell).or_default();
                if !leaf.name.is_empty() {
                    *name = &leaf.name;
                }
            }
        }
        let scalars = names.into_iter().map(|(cell, name)| {
            let fate = self.fates.get(&cell).copied().unwrap_or(Fate::Unread);
            let mut same = std::iter::successors(Some(cell), |cell| self.twins.get(cell).copied());
            (name, fate, cell, same.find_map(|cell| self.place(cell)))
        });
        let scalars: Vec<_> = scalars
            .filter(|it| it.1 != Fate::Added || it.3.is_some())
            .collect();
        let key = |it: &(_, Fate, Cell, Option<Cell>)| {
            (
                it.0,
                it.1,
                it.2.location(),
                it.3.map(|cell| cell.location()),
            )
        };
        let row = |run: &[(&str, Fate, Cell, Option<Cell>)]| {
            let (name, fate, ..) = run[0];
            VaryingReport {
                name: name.into(),
                before: spell(run.iter().map(|it| it.2)).filter(|_| fate != Fate::Added),
                after: spell(run.iter().filter_map(|it| it.3)),
                fate,
                why: fate.why(),
            }
        };
        scalars.chunk_by(|a, b| key(a) == key(b)).map(row).collect()
    }
}

/// The slots and the components that a stage's own outputs take.
pub(crate) fn footprint(declared: &Declared) -> (usize, usize) {
    let pieces = || generic(&declared.outputs).flat_map(|leaf| &leaf.pieces);
    let slots: BTreeSet<_> = pieces().map(|piece| piece.io.location).collect();
    (
        slots.len(),
        pieces().map(|piece| piece.components().len()).sum(),
    )
}

fn generic(leaves: &[Leaf]) -> impl Iterator<Item = &Leaf> {
    leaves.iter().filter(|leaf| is_generic(leaf))
}

/// Cells of one slot, as `generic3.xy`.
fn spell(cells: impl Iterator<Item = Cell> + Clone) -> Option<String> {
    let location = cells.clone().next()?.location();
    let mut text = String::with_capacity(16);
    write!(text, "{location}.").ok()?;
    text.extend(cells.map(|cell| char::from(b"xyzw"[cell.component() as usize])));
    Some(text)
}
