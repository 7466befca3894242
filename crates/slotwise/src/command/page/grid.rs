//! Grids, with a row for each slot and a column for each component.

use std::collections::{BTreeMap, HashMap};

use html_escape::encode_double_quoted_attribute as escape;
use slotwise::ir_backend::{Grid, IoRow};
use slotwise::ir_core::{Location, SlotComponents};
use slotwise::linker::{Fate, InterfaceReport, VaryingReport};

/// Hues this far apart stay distinct for the longest.
const GOLDEN_ANGLE: usize = 137;

/// What one component holds. Equal neighbours are drawn as one.
#[derive(Clone, PartialEq)]
struct Cell {
    name: String,
    /// What a pointer that rests on it shows.
    note: String,
    is_gone: bool,
}

/// Draws grids. A name has the same colour in all of them.
#[derive(Debug, Default)]
pub(super) struct Painter {
    colors: HashMap<String, usize>,
}

impl Painter {
    pub(super) fn before_and_after(&mut self, interface: &InterfaceReport) -> String {
        let (slots, components) = (interface.slots, interface.components);
        let before = format!(
            "Before: {} slots, {} components",
            slots.before, components.before
        );
        let after = format!(
            "After: {} slots, {} components",
            slots.after, components.after
        );
        let all = &interface.varyings;
        // A duplicate's place afterwards is its twin's, which is drawn there already.
        let passed = |it: &VaryingReport| it.after.is_some() && it.fate != Fate::Duplicate;
        let old = api_rows(all, |it| Some((it.before?, !passed(it))));
        let new = api_rows(all, |it| Some((it.after.filter(|_| passed(it))?, false)));
        self.table("grid", &before, old) + &self.table("grid", &after, new)
    }

    pub(super) fn hardware(&mut self, grid: &Grid<'_>) -> String {
        let rows = grid
            .rows
            .iter()
            .map(|row| (row.label.clone(), row.cells.each_ref().map(|it| held(it))));
        let caption = format!("{} {}s: {}", grid.stage, grid.direction, grid.space);
        self.table("grid hardware", &caption, rows)
    }

    fn table(
        &mut self,
        class: &str,
        caption: &str,
        rows: impl Iterator<Item = (String, [Option<Cell>; 4])>,
    ) -> String {
        let mut html = format!(
            "<table class=\"{class}\"><caption>{}</caption>\n<thead><tr><th><th>x<th>y<th>z<th>w<tbody>\n",
            escape(caption)
        );
        for (label, row) in rows {
            html += &format!("<tr><th>{}", escape(&label));
            for run in row.chunk_by(|left, right| left.is_some() && left == right) {
                html += &run[0]
                    .as_ref()
                    .map_or("<td>".into(), |cell| self.cell(cell, run.len()));
            }
            html += "\n";
        }
        html + "</table>\n"
    }

    fn cell(&mut self, cell: &Cell, columns: usize) -> String {
        let next = self.colors.len();
        let hue =
            (210 + *self.colors.entry(cell.name.clone()).or_insert(next) * GOLDEN_ANGLE) % 360;
        let (name, note) = (escape(&cell.name), escape(&cell.note));
        let class = if cell.is_gone { " class=\"gone\"" } else { "" };
        format!(
            "<td colspan=\"{columns}\" style=\"--hue:{hue}\" title=\"{name}: {note}\"{class}>{name}"
        )
    }
}

/// `place` gives a varying's place, such as `generic3.xy`, and whether it is drawn as gone.
fn api_rows(
    varyings: &[VaryingReport],
    place: impl Fn(&VaryingReport) -> Option<(SlotComponents, bool)>,
) -> impl Iterator<Item = (String, [Option<Cell>; 4])> {
    let mut slots = BTreeMap::<Location, [Option<Cell>; 4]>::new();
    for varying in varyings {
        let Some((place, is_gone)) = place(varying) else {
            continue;
        };
        let row = slots.entry(place.location()).or_default();
        for &component in place.components() {
            row[usize::from(component)] = Some(Cell {
                name: varying.name.clone(),
                note: varying.why.to_string(),
                is_gone,
            });
        }
    }
    slots
        .into_iter()
        .map(|(location, row)| (location.to_string(), row))
}

/// The cell of a dword of the hardware.
fn held(rows: &[&IoRow]) -> Option<Cell> {
    let name = |row: &&IoRow| {
        if row.name.is_empty() {
            row.slot.to_string()
        } else {
            row.name.clone()
        }
    };
    let note = |row: &&IoRow| {
        let how = row
            .interpolation
            .as_ref()
            .map(|how| format!(", {how}"))
            .unwrap_or_default();
        format!("{} in {}, at {}{how}", row.scalar, row.slot, row.address)
    };
    let [name, note] = [&name as &dyn Fn(&&IoRow) -> String, &note]
        .map(|it| Vec::from_iter(rows.iter().map(it)).join(" + "));
    (!rows.is_empty()).then_some(Cell {
        name,
        note,
        is_gone: false,
    })
}
