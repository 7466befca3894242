//! A report as text.

use std::fmt::{self, Display, Formatter};

use ir_core::SlotComponents;

use super::{Change, InterfaceReport, Report, VaryingReport};

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.before, self.after)
    }
}

impl Display for InterfaceReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            producer,
            consumer,
            slots,
            components,
            varyings,
            ..
        } = self;
        writeln!(
            f,
            "{producer} to {consumer}: slots {slots}, components {components}"
        )?;
        if varyings.is_empty() {
            return Ok(());
        }
        let mut rows = vec![["varying", "before", "after", "result"].map(String::from)];
        rows.extend(varyings.iter().map(cells));

        let width = |column: usize| {
            let lengths = rows.iter().map(|row| row[column].chars().count());
            lengths.max().expect("the heading is a row")
        };
        let [name_width, before_width, after_width] = [0, 1, 2].map(width);
        for [name, before, after, why] in &rows {
            writeln!(
                f,
                "  {name:name_width$}  {before:before_width$}  {after:after_width$}  {why}"
            )?;
        }
        Ok(())
    }
}

/// What the table shows for a name or a place that does not exist.
const ABSENT: &str = "-";

fn cells(varying: &VaryingReport) -> [String; 4] {
    let name = if varying.name.is_empty() {
        ABSENT
    } else {
        &varying.name
    };
    let place =
        |slot: Option<SlotComponents>| slot.map_or(ABSENT.to_owned(), |slot| slot.to_string());
    [
        name.to_owned(),
        place(varying.before),
        place(varying.after),
        varying.why.to_owned(),
    ]
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for interface in &self.interfaces {
            writeln!(f, "{interface}")?;
        }
        writeln!(f, "IR instructions: {}", self.instructions())?;
        for stage in &self.stages {
            writeln!(f, "  {:<12}  {}", stage.stage, stage.instructions)?;
        }
        Ok(())
    }
}
