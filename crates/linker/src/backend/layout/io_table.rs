//! The table of where each input and output ended up.

use std::fmt;

use ir_core::{Location, Scalar, Stage};
use ir_passes::io::Direction;
use serde::Serialize;

use crate::backend::author::Place;
use crate::backend::support::as_text;

/// Neighbouring components of one slot that belong to one input or output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct IoRow {
    /// The stage that reads or writes it.
    #[serde(serialize_with = "as_text")]
    pub stage: Stage,
    /// Which side of that stage.
    #[serde(serialize_with = "as_text")]
    pub direction: Direction,
    /// The name in the source, which may be empty.
    pub name: String,
    /// The location that the source declared, unless the linker made the varying.
    pub api_location: Option<String>,
    /// Its slot after linking.
    #[serde(serialize_with = "as_text")]
    pub slot: Location,
    /// Whether it is the second source of dual-source blending.
    pub dual_source: bool,
    /// Its first 32-bit component in that slot.
    pub component: u8,
    /// How many 32-bit components it takes.
    pub components: u8,
    /// The type of each scalar, before any widening.
    #[serde(serialize_with = "as_text")]
    pub scalar: Scalar,
    /// Where the hardware has its first component, in words for people.
    pub address: String,
    /// For a fragment input, how it is interpolated.
    pub interpolation: Option<String>,
    /// Where it has each component.
    #[serde(skip)]
    pub(in crate::backend) places: Vec<Place>,
}

/// The inputs and outputs that a pipeline's code uses. It displays with aligned columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct IoTable(pub(in crate::backend) Vec<IoRow>);

impl IoTable {
    /// The rows, by stage, side and slot.
    pub fn rows(&self) -> &[IoRow] {
        &self.0
    }
}

impl fmt::Display for IoTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = [
            "stage",
            "",
            "name",
            "API location",
            "slot",
            "address",
            "interpolation",
        ];
        let cells = |row: &IoRow| {
            let letters = "xyzw"
                .chars()
                .skip(row.component.into())
                .take(row.components.into());
            [
                row.stage.to_string(),
                if row.direction == Direction::Input {
                    "in"
                } else {
                    "out"
                }
                .to_owned(),
                if row.name.is_empty() { "-" } else { &row.name }.to_owned(),
                row.api_location.clone().unwrap_or_else(|| "-".into()),
                format!("{}.{}", row.slot, letters.collect::<String>()),
                row.address.clone(),
                row.interpolation.clone().unwrap_or_default(),
            ]
        };
        let lines: Vec<_> = [heading.map(String::from)]
            .into_iter()
            .chain(self.0.iter().map(cells))
            .collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let widths: Vec<_> = (0..heading.len()).filter_map(width).collect();
        for line in lines.iter().filter(|_| !self.0.is_empty()) {
            let padded = line
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| format!("{cell:width$}  "));
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
