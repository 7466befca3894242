//! A report as text.

use std::fmt::{self, Display, Formatter};

use super::{Change, InterfaceReport, Report};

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
        } = self;
        writeln!(
            f,
            "{producer} to {consumer}: slots {slots}, components {components}"
        )?;
        let rows = varyings.iter().map(|row| {
            let name = Some(row.name.as_str()).filter(|name| !name.is_empty());
            [
                name,
                row.before.as_deref(),
                row.after.as_deref(),
                Some(row.why),
            ]
            .map(|text| text.unwrap_or("-"))
        });
        let heading = (!varyings.is_empty()).then_some(["varying", "before", "after", "result"]);
        let rows: Vec<_> = heading.into_iter().chain(rows).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let [first, second, third] = [0, 1, 2].map(|column| width(column).unwrap_or(0));
        rows.iter().try_for_each(|[name, before, after, why]| {
            writeln!(
                f,
                "  {name:first$}  {before:second$}  {after:third$}  {why}"
            )
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.interfaces
            .iter()
            .try_for_each(|interface| writeln!(f, "{interface}"))?;
        writeln!(f, "IR instructions: {}", self.instructions())?;
        self.stages
            .iter()
            .try_for_each(|it| writeln!(f, "  {:<12}  {}", it.stage, it.instructions))
    }
}
