//! Changes to the words and lines of text IR.

use fastrand::Rng;
use ir_core::{Attr, Scalar};

use super::vocabulary::{LINES, QUALIFIERS, like, tokens};
use super::{number, rearrange};

/// One change to a stage. It gives no bytes if the change that it chose does not apply.
pub(super) fn change(stage: &[u8], rng: &mut Rng) -> Vec<u8> {
    let text = String::from_utf8_lossy(stage);
    let changed = match rng.u8(..10) {
        0..6 => change_word(&text, rng),
        6 | 7 => borrow_line(&text, rng),
        _ => {
            let mut lines: Vec<_> = text.split_inclusive('\n').collect();
            rearrange(&mut lines, rng);
            Some(lines.concat())
        }
    };
    changed.unwrap_or_default().into_bytes()
}

/// Whether a word names a value, a global, a struct or a label.
fn is_symbol(word: &str) -> bool {
    word.starts_with(['%', '@', '$', '^'])
}

/// The character that says which of those a symbol names.
fn sigil(symbol: &str) -> &str {
    &symbol[..1]
}

/// The `f32` of `f32x4`.
fn scalar_part(word: &str) -> &str {
    word.split_once('x').map_or(word, |(scalar, _)| scalar)
}

fn is_type(word: &str) -> bool {
    word.starts_with('$') || scalar_part(word).parse::<Scalar>().is_ok()
}

/// A symbol among `tokens` with the same sigil as `symbol`.
fn other_symbol<'t>(symbol: &str, tokens: &[&'t str], rng: &mut Rng) -> Option<&'t str> {
    let alike: Vec<_> = tokens
        .iter()
        .filter(|token| token.starts_with(sigil(symbol)))
        .collect();
    rng.choice(alike).copied()
}

fn change_word(text: &str, rng: &mut Rng) -> Option<String> {
    let mut tokens = tokens(text);
    // The `]` that ends a list of attributes counts too, as the place to add one.
    let is_word = |&at: &usize| tokens[at] == "]" || tokens[at].contains(char::is_alphanumeric);
    let at = rng.choice((0..tokens.len()).filter(is_word).collect::<Vec<_>>())?;
    let old = tokens[at];
    let new = replacement(&tokens, at, rng)?;

    // A type or a mode can seldom change in one place alone, so those often change everywhere.
    let is_local = old == "]" || (is_symbol(old) && !is_type(old));
    let ways = if is_local { 1 } else { 3 };
    match rng.u8(..ways) {
        0 => tokens[at] = &new,
        1 if is_type(old) && !is_symbol(old) => {
            return Some(text.replace(scalar_part(old), rng.choice(Scalar::ALL)?.name()));
        }
        _ => {
            for token in tokens.iter_mut().filter(|token| **token == old) {
                *token = &new;
            }
        }
    }
    Some(tokens.concat())
}

/// Something that might stand in the place of `tokens[at]`.
fn replacement(tokens: &[&str], at: usize, rng: &mut Rng) -> Option<String> {
    /// A definition starts with the tokens `%name`, `:`, a space, and the type.
    const TYPE_AFTER_NAME: usize = 3;

    let old = tokens[at];
    let choice = rng.u8(..8);
    if old == "]" {
        return Some(if rng.bool() {
            format!(", {}]", rng.choice(QUALIFIERS)?)
        } else {
            format!(", {}={}]", rng.choice(Attr::ALL)?, number(0, rng))
        });
    }
    Some(match choice {
        0 | 1 if is_type(old) => match rng.u8(..4) {
            0 => format!("array<{old}>"),
            1 => format!(
                "array<{old}, {}, stride={}>",
                number(2, rng),
                number(16, rng)
            ),
            _ => format!("array<{old}, {}>", number(2, rng)),
        },
        0 => rng.choice(tokens)?.to_string(),
        1 if old.starts_with('%') => number(0, rng).to_string(),
        2 if old.starts_with('%') => {
            let definition = tokens.iter().position(|&token| token == old)?;
            let kind = rng.choice(["undef", "null"])?;
            format!("{kind}({})", tokens.get(definition + TYPE_AFTER_NAME)?)
        }
        1 | 2 if old.parse::<u32>().is_ok() => {
            other_symbol(rng.choice(["%", "@"])?, &tokens[..at], rng)?.to_owned()
        }
        _ if is_symbol(old) => other_symbol(old, &tokens[..at], rng)?.to_owned(),
        _ => like(old, rng)?,
    })
}

/// Adds a line of another shader, with the symbols of this one.
fn borrow_line(text: &str, rng: &mut Rng) -> Option<String> {
    let borrowed = rng.choice(LINES.iter())?;
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let is_declaration = ["var", "spec", "const", "entry"]
        .iter()
        .any(|keyword| borrowed.starts_with(keyword));
    let has_result = borrowed.starts_with('%');
    let at = if is_declaration {
        lines.iter().position(|line| line.starts_with("fn"))?
    } else {
        rng.choice(1..lines.len())?
    };

    // The symbol that the line defines gets a new name, and the others become earlier ones of ours.
    let text_before = lines[..at].concat();
    let known = tokens(&text_before);
    let new_name = format!("n{}", rng.u16(..));
    let mut next_symbol_is_defined = is_declaration || has_result;
    let mut line = String::new();
    for token in tokens(borrowed) {
        if !is_symbol(token) {
            line += token;
        } else if next_symbol_is_defined {
            line += &format!("{}{new_name}", sigil(token));
            next_symbol_is_defined = false;
        } else {
            line += other_symbol(token, &known, rng)?;
        }
    }
    line.push('\n');
    lines.insert(at, &line);
    if borrowed.ends_with('{') {
        lines.insert(lines.len().min(at + rng.usize(1..5)), "}\n");
    }

    // Give the result a use, since dead code would be gone before most passes saw it.
    let result = format!("%{new_name}");
    let text_after = lines.split_off(at + 1).concat();
    let mut after = tokens(&text_after);
    let is_use = |&at: &usize| after[at].starts_with('%') && after.get(at + 1) != Some(&":");
    let uses: Vec<_> = (1..after.len()).filter(is_use).collect();
    if let Some(used) = rng.choice(uses)
        && has_result
    {
        after[used] = &result;
    }
    Some(lines.concat() + &after.concat())
}
