//! The I/O table from the hardware's side, for drawing.

use std::collections::BTreeMap;

use ir_core::Stage;
use ir_passes::io::Direction;

use super::io_table::{IoRow, IoTable};

/// What one side of a stage keeps in one part of the hardware.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid<'t> {
    /// The stage.
    pub stage: Stage,
    /// Which side of it.
    pub direction: Direction,
    /// What the backend calls that part, such as `registers`.
    pub space: &'static str,
    /// The rows that hold anything, in the hardware's order.
    pub rows: Vec<GridRow<'t>>,
}

/// Four dwords of a [`Grid`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GridRow<'t> {
    /// Their slot or address, in the backend's own terms.
    pub label: String,
    /// What each holds. Hardware may pack several values into one.
    pub cells: [Vec<&'t IoRow>; 4],
}

impl IoTable {
    /// The rows as they lie in the hardware, by stage and side.
    pub fn grids(&self) -> Vec<Grid<'_>> {
        let mut spaces = BTreeMap::<_, BTreeMap<_, [Vec<&IoRow>; 4]>>::new();
        for row in self.rows() {
            for place in &row.places {
                let slots = spaces
                    .entry((row.stage, row.direction, place.space))
                    .or_default();
                let cells = slots
                    .entry((place.dword / 4, place.row_label()))
                    .or_default();
                let cell = &mut cells[place.dword as usize % 4];
                cell.extend((cell.last() != Some(&row)).then_some(row));
            }
        }
        let grids = spaces
            .into_iter()
            .map(|((stage, direction, space), slots)| {
                let rows = slots
                    .into_iter()
                    .map(|((_, label), cells)| GridRow { label, cells });
                Grid {
                    stage,
                    direction,
                    space,
                    rows: rows.collect(),
                }
            });
        grids.collect()
    }
}
