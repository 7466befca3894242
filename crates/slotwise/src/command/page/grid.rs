//! Grids, with a row for each slot and a column for each component.

use std::collections::{BTreeMap, HashMap};

use html_escape::encode_double_quoted_attribute as escape;
use slotwise::ir_backend::{Grid, IoRow};
use slotwise::ir_core::{Location, SlotComponents};
use slotwise::linker::{Fate, InterfaceReport, VaryingReport};

/// The hue of the first name, in degrees: a blue.
const FIRST_HUE: usize = 210;
/// The step to each next hue. By the golden angle, hues stay distinct for the longest.
const HUE_STEP: usize = 137;

/// What one component holds. Equal neighbours are drawn as one.
#[derive(Clone, PartialEq)]
struct Cell {
    name: String,
    /// What a pointer that rests on it shows.
    tooltip: String,
    /// Whether it is struck out, since linking removed it.
    is_gone: bool,
}

/// The x, y, z and w of a slot.
type Cells = [Option<Cell>; 4];

struct Row {
    label: String,
    cells: Cells,
}

/// Draws grids. A name has the same colour in all of them.
#[derive(Debug, Default)]
pub(super) struct Painter {
    hues: HashMap<String, usize>,
}

impl Painter {
    pub(super) fn before_linking(&mut self, interface: &InterfaceReport) -> String {
        let mut slots = ApiSlots::default();
        for varying in &interface.varyings {
            if let Some(before) = varying.before {
                slots.add(varying, before);
            }
        }
        let caption = format!(
            "Before: {} slots, {} components",
            interface.slots.before, interface.components.before
        );
        self.table("grid", &caption, slots.into_rows())
    }

    pub(super) fn after_linking(&mut self, interface: &InterfaceReport) -> String {
        let mut slots = ApiSlots::default();
        for varying in &interface.varyings {
            if let Some(after) = own_place_after(varying) {
                slots.add(varying, after);
            }
        }
        let caption = format!(
            "After: {} slots, {} components",
            interface.slots.after, interface.components.after
        );
        self.table("grid", &caption, slots.into_rows())
    }

    pub(super) fn hardware(&mut self, grid: &Grid<'_>) -> String {
        let rows = grid.rows.iter().map(|row| Row {
            label: row.label.clone(),
            cells: row.cells.each_ref().map(|held| hardware_cell(held)),
        });
        let caption = format!("{} {}s: {}", grid.stage, grid.direction, grid.space);
        self.table("grid hardware", &caption, rows)
    }

    fn table(&mut self, class: &str, caption: &str, rows: impl Iterator<Item = Row>) -> String {
        let caption = escape(caption);
        let mut html = format!("<table class=\"{class}\"><caption>{caption}</caption>\n");
        html += "<thead><tr><th><th>x<th>y<th>z<th>w<tbody>\n";
        for Row { label, cells } in rows {
            html += &format!("<tr><th>{}", escape(&label));
            for equal in cells.chunk_by(|left, right| left.is_some() && left == right) {
                match &equal[0] {
                    Some(cell) => html += &self.cell(cell, equal.len()),
                    None => html += "<td>",
                }
            }
            html += "\n";
        }
        html + "</table>\n"
    }

    fn cell(&mut self, cell: &Cell, columns: usize) -> String {
        let hue = self.hue_of(&cell.name);
        let name = escape(&cell.name);
        let tooltip = escape(&cell.tooltip);
        let class = if cell.is_gone { " class=\"gone\"" } else { "" };
        format!(
            "<td colspan=\"{columns}\" style=\"--hue:{hue}\" title=\"{name}: {tooltip}\"{class}>{name}"
        )
    }

    fn hue_of(&mut self, name: &str) -> usize {
        let next_hue = (FIRST_HUE + self.hues.len() * HUE_STEP) % 360;
        *self.hues.entry(name.to_owned()).or_insert(next_hue)
    }
}

/// Where a varying is drawn after linking. A duplicate has its twin's place, and is not drawn again.
fn own_place_after(varying: &VaryingReport) -> Option<SlotComponents> {
    varying.after.filter(|_| varying.fate != Fate::Duplicate)
}

/// The slots of an interface as the API numbers them.
#[derive(Default)]
struct ApiSlots(BTreeMap<Location, Cells>);

impl ApiSlots {
    fn add(&mut self, varying: &VaryingReport, place: SlotComponents) {
        let cells = self.0.entry(place.location()).or_default();
        for &component in place.components() {
            cells[usize::from(component)] = Some(Cell {
                name: varying.name.clone(),
                tooltip: varying.why.to_owned(),
                is_gone: own_place_after(varying).is_none(),
            });
        }
    }

    fn into_rows(self) -> impl Iterator<Item = Row> {
        self.0.into_iter().map(|(location, cells)| Row {
            label: location.to_string(),
            cells,
        })
    }
}

/// The cell for a dword of the hardware, into which several values may be packed.
fn hardware_cell(held: &[&IoRow]) -> Option<Cell> {
    if held.is_empty() {
        return None;
    }
    let names: Vec<_> = held.iter().map(|row| display_name(row)).collect();
    let tooltips: Vec<_> = held.iter().map(|row| describe(row)).collect();
    Some(Cell {
        name: names.join(" + "),
        tooltip: tooltips.join(" + "),
        is_gone: false,
    })
}

fn display_name(row: &IoRow) -> String {
    if row.name.is_empty() {
        row.slot.to_string()
    } else {
        row.name.clone()
    }
}

fn describe(row: &IoRow) -> String {
    let place = format!("{} in {}, at {}", row.scalar, row.slot, row.address);
    match &row.interpolation {
        Some(interpolation) => format!("{place}, {interpolation}"),
        None => place,
    }
}
