//! The table of where each input and output ended up.

use std::fmt;

use ir_core::{Location, Scalar, SlotComponents, Stage};
use ir_passes::io::Direction;
use serde::{Deserialize, Serialize};

use crate::HardwareAddress;
use crate::serialize::{as_optional_text, as_text};

/// Neighbouring components of one slot that belong to one input or output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IoRow {
    /// The stage that reads or writes it.
    #[serde(with = "as_text")]
    pub stage: Stage,
    /// Which side of that stage.
    #[serde(with = "as_text")]
    pub direction: Direction,
    /// The name in the source, which may be empty.
    pub name: String,
    /// The location that the source declared, unless the linker made the varying.
    #[serde(with = "as_optional_text")]
    pub api_location: Option<Location>,
    /// Its slot after linking.
    #[serde(with = "as_text")]
    pub slot: Location,
    /// Whether it is the second source of dual-source blending.
    pub dual_source: bool,
    /// Its first 32-bit component in that slot.
    pub component: u8,
    /// How many 32-bit components it takes.
    pub components: u8,
    /// The type of each scalar, before any widening.
    #[serde(with = "as_text")]
    pub scalar: Scalar,
    /// Where the hardware has its first component, in words for people.
    pub address: String,
    /// For a fragment input, how it is interpolated.
    pub interpolation: Option<String>,
    /// Where it has each component.
    pub addresses: Vec<HardwareAddress>,
}

impl IoRow {
    /// Its slot after linking, with its components.
    pub fn slot_components(&self) -> SlotComponents {
        SlotComponents::new(self.slot, self.component..self.component + self.components)
    }

    /// The text under each of [`HEADINGS`].
    fn cells(&self) -> Cells {
        let side = if self.direction == Direction::Input {
            "in"
        } else {
            "out"
        };
        let name = if self.name.is_empty() {
            ABSENT
        } else {
            &self.name
        };
        let api_location = match self.api_location {
            Some(location) => location.to_string(),
            None => ABSENT.to_owned(),
        };
        [
            self.stage.to_string(),
            side.to_owned(),
            name.to_owned(),
            api_location,
            self.slot_components().to_string(),
            self.address.clone(),
            self.interpolation.clone().unwrap_or_default(),
        ]
    }
}

const HEADINGS: [&str; 7] = [
    "stage",
    "",
    "name",
    "API location",
    "slot",
    "address",
    "interpolation",
];
/// What the table shows for a name or a location that does not exist.
const ABSENT: &str = "-";

type Cells = [String; HEADINGS.len()];

/// The inputs and outputs that a pipeline's code uses. It displays with aligned columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IoTable(Vec<IoRow>);

impl IoTable {
    pub(crate) fn new(rows: Vec<IoRow>) -> Self {
        Self(rows)
    }

    /// The rows, by stage, side and slot.
    pub fn rows(&self) -> &[IoRow] {
        &self.0
    }
}

impl fmt::Display for IoTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut lines = vec![HEADINGS.map(String::from)];
        lines.extend(self.0.iter().map(IoRow::cells));

        let mut widths = [0; HEADINGS.len()];
        for line in &lines {
            for (width, cell) in widths.iter_mut().zip(line) {
                *width = cell.chars().count().max(*width);
            }
        }
        for line in &lines {
            let padded: String = line
                .iter()
                .zip(widths)
                .map(|(cell, width)| format!("{cell:width$}  "))
                .collect();
            writeln!(f, "{}", padded.trim_end())?;
        }
        Ok(())
    }
}
