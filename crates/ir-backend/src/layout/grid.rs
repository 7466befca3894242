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
    pub space: &'t str,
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

/// Which grid a dword belongs to. The order of the fields is the order of the grids.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GridKey<'t> {
    stage: Stage,
    direction: Direction,
    space: &'t str,
}

/// Which row of its grid. Named rows may share a number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowKey {
    number: u32,
    label: String,
}

type Cells<'t> = [Vec<&'t IoRow>; 4];

impl IoTable {
    /// The rows as they lie in the hardware, by stage and side.
    pub fn grids(&self) -> Vec<Grid<'_>> {
        let mut grids: BTreeMap<GridKey<'_>, BTreeMap<RowKey, Cells<'_>>> = BTreeMap::new();
        for row in self.rows() {
            for address in &row.addresses {
                let grid_key = GridKey {
                    stage: row.stage,
                    direction: row.direction,
                    space: &address.space,
                };
                let row_key = RowKey {
                    number: address.dword / 4,
                    label: address.row_label(),
                };
                let cells = grids
                    .entry(grid_key)
                    .or_default()
                    .entry(row_key)
                    .or_default();
                let cell = &mut cells[address.dword as usize % 4];
                // Several components of one row may be packed into one dword.
                if cell.last() != Some(&row) {
                    cell.push(row);
                }
            }
        }

        let to_row = |(key, cells): (RowKey, _)| GridRow {
            label: key.label,
            cells,
        };
        grids
            .into_iter()
            .map(|(key, rows)| Grid {
                stage: key.stage,
                direction: key.direction,
                space: key.space,
                rows: rows.into_iter().map(to_row).collect(),
            })
            .collect()
    }
}
