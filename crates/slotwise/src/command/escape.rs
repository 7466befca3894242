//! Keeps the control characters in names from acting on a terminal.
//!
//! Names come from shaders and from the file system, and may hold anything. Such a character is
//! shown as `\u001b`, which inside a JSON string still stands for the same character.

use std::borrow::Cow;
use std::fmt::Write;

use ir_exec::Verdict;

/// Control characters, and those that break a line or reverse the direction of the text.
pub(super) fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            write!(escaped, "\\u{:04x}", u32::from(character)).expect("a string takes any text");
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Escapes what must stay one line.
pub(crate) fn line(text: &str) -> Cow<'_, str> {
    escape(text, is_unsafe)
}

/// Escapes all but line feeds.
pub(crate) fn lines(text: &str) -> Cow<'_, str> {
    escape(text, |character| character != '\n' && is_unsafe(character))
}

/// Escapes those of `names` in a table that hold a line feed, which [`lines`] would take for the
/// end of a row.
pub(crate) fn table<'n>(text: String, names: impl IntoIterator<Item = &'n str>) -> String {
    let mut broken: Vec<_> = names
        .into_iter()
        .filter(|name| name.contains('\n'))
        .collect();
    // One name may be part of another.
    broken.sort_by_key(|name| std::cmp::Reverse(name.len()));
    broken
        .into_iter()
        .fold(text, |text, name| text.replace(name, &line(name)))
}

/// A verdict whose names each stay on one line when it is displayed.
pub(crate) fn verdict(mut verdict: Verdict) -> Verdict {
    let flatten = |text: &mut String| *text = line(text).into_owned();
    match &mut verdict {
        Verdict::Same { .. } => {}
        Verdict::NotChecked(why) => flatten(why),
        Verdict::Differs(difference) => {
            flatten(&mut difference.summary);
            for input in &mut difference.inputs {
                flatten(&mut input.place);
                flatten(&mut input.name);
            }
        }
    }
    verdict
}
