//! Keeps the control characters in names from acting on a terminal.
//!
//! Names come from shaders and from the file system, and may hold anything. Such a character is
//! shown as `\u001b`, which inside a JSON string still stands for the same character.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::RangeInclusive;

use slotwise::ir_exec::Verdict;

/// Unicode's separators of lines and paragraphs, and then its embeddings and overrides of direction.
const SEPARATORS_AND_OVERRIDES: RangeInclusive<char> = '\u{2028}'..='\u{202e}';
/// Unicode's isolates, which also change the direction of text.
const ISOLATES: RangeInclusive<char> = '\u{2066}'..='\u{2069}';

/// Control characters, and those that break a line or reverse the direction of the text.
pub(super) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || SEPARATORS_AND_OVERRIDES.contains(&character)
        || ISOLATES.contains(&character)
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
    // Long texts are nearly always plain. Counting, unlike searching, takes many bytes at a time.
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n');
    if text.bytes().filter(is_plain).count() == text.len() {
        return text.into();
    }
    escape(text, |character| character != '\n' && is_unsafe(character))
}

/// Escapes the line feeds in `names`, wherever a table shows them. [`lines`] would take one for
/// the end of a row.
pub(crate) fn table<'n>(mut text: String, names: impl IntoIterator<Item = &'n str>) -> String {
    let names = names.into_iter();
    let mut with_line_feeds: Vec<_> = names.filter(|name| name.contains('\n')).collect();
    // The longest go first, since one name may be part of another.
    with_line_feeds.sort_by_key(|name| std::cmp::Reverse(name.len()));
    for name in with_line_feeds {
        text = text.replace(name, &line(name));
    }
    text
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
