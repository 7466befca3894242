//! An interface as a grid: a row for each slot, and a column for each component.

use std::collections::BTreeMap;

use html_escape::encode_double_quoted_attribute;
use linker::{Fate, InterfaceReport, VaryingReport};

/// Hues this far apart stay distinct for the longest.
const GOLDEN_ANGLE: usize = 137;

/// A slot, such as `generic10`, in a form that sorts after `generic9`.
type Slot<'r> = (&'r str, u32);

pub(super) fn before_and_after(interface: &InterfaceReport) -> String {
    let (slots, components) = (interface.slots, interface.components);
    let before = format!("Before: {} slots, {} components", slots.before, components.before);
    let after = format!("After: {} slots, {} components", slots.after, components.after);
    let varyings = &interface.varyings;
    // A duplicate's place afterwards is its twin's, which is drawn there already.
    let passed = |varying: &VaryingReport| varying.fate != Fate::Duplicate;
    grid(&before, varyings, |it| Some((it.before.as_deref()?, it.after.is_none() || !passed(it))))
        + &grid(&after, varyings, |it| Some((it.after.as_deref().filter(|_| passed(it))?, false)))
}

/// `place` gives a varying's place, such as `generic3.xy`, and whether it is drawn as gone.
fn grid(
    caption: &str,
    varyings: &[VaryingReport],
    place: impl Fn(&VaryingReport) -> Option<(&str, bool)>,
) -> String {
    let mut slots = BTreeMap::<Slot<'_>, [Option<(&VaryingReport, bool)>; 4]>::new();
    for varying in varyings {
        let Some((place, gone)) = place(varying) else { continue };
        let (slot, letters) = place.split_once('.').unwrap_or((place, "xyzw"));
        let (kind, number) =
            slot.split_at(slot.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let row = slots.entry((kind, number.parse().unwrap_or(0))).or_default();
        for component in letters.chars().filter_map(|letter| "xyzw".find(letter)) {
            row[component] = Some((varying, gone));
        }
    }

    let mut html = format!(
        "<table class=\"grid\"><caption>{caption}</caption>\n<thead><tr><th><th>x<th>y<th>z<th>w<tbody>\n"
    );
    for ((kind, number), row) in slots {
        html += &format!("<tr><th>{kind}{number}");
        for run in row.chunk_by(|left, right| left.is_some() && left == right) {
            let Some((varying, gone)) = run[0] else {
                html += "<td>";
                continue;
            };
            // The pieces of one variable share a colour.
            let first = varyings.iter().position(|it| it.name == varying.name).unwrap_or(0);
            let name = encode_double_quoted_attribute(&varying.name);
            html += &format!(
                "<td colspan=\"{}\" style=\"--hue:{}\" title=\"{name}: {}\"{}>{name}",
                run.len(),
                (210 + first * GOLDEN_ANGLE) % 360,
                varying.why,
                if gone { " class=\"gone\"" } else { "" },
            );
        }
        html += "\n";
    }
    html + "</table>\n"
}
