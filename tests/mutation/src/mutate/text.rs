//! Changes to the words and lines of text IR.

use fastrand::Rng;
use ir_core::{Attr, Scalar};

use super::vocabulary::{LINES, QUALIFIERS, like, tokens};
use super::{number, rearrange};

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

fn is_symbol(word: &str) -> bool {
    word.starts_with(['%', '@', '$', '^'])
}

/// A symbol among `tokens` with the same sigil as `symbol`.
fn other_symbol<'t>(symbol: &str, tokens: &[&'t str], rng: &mut Rng) -> Option<&'t str> {
    let alike: Vec<_> = tokens
        .iter()
        .filter(|it| it.starts_with(&symbol[..1]))
        .collect();
    rng.choice(alike).copied()
}

fn change_word(text: &str, rng: &mut Rng) -> Option<String> {
    let mut tokens = tokens(text);
    let is_word = |&at: &usize| tokens[at] == "]" || tokens[at].contains(char::is_alphanumeric);
    let at = rng.choice((0..tokens.len()).filter(is_word).collect::<Vec<_>>())?;
    let old = tokens[at];
    let is_type = old.starts_with('$') || old.split('x').next()?.parse::<Scalar>().is_ok();
    let new = match rng.u8(..8) {
        _ if old == "]" && rng.bool() => format!(", {}]", rng.choice(QUALIFIERS)?),
        _ if old == "]" => format!(", {}={}]", rng.choice(Attr::ALL)?, number(0, rng)),
        0 | 1 if is_type => match rng.u8(..4) {
            0 => format!("array<{old}>"),
            1 => format!(
                "array<{old}, {}, stride={}>",
                number(2, rng),
                number(16, rng)
            ),
            _ => format!("array<{old}, {}>", number(2, rng)),
        },
        0 => rng.choice(&tokens)?.to_string(),
        1 if old.starts_with('%') => number(0, rng).to_string(),
        2 if old.starts_with('%') => {
            let defined = tokens.iter().position(|&it| it == old)?;
            format!(
                "{}({})",
                rng.choice(["undef", "null"])?,
                tokens.get(defined + 3)?
            )
        }
        1 | 2 if old.parse::<u32>().is_ok() => {
            other_symbol(rng.choice(["%", "@"])?, &tokens[..at], rng)?.to_owned()
        }
        _ if is_symbol(old) => other_symbol(old, &tokens[..at], rng)?.to_owned(),
        _ => like(old, rng)?,
    };
    // A type or a mode seldom can change in one place alone.
    match rng.u8(..if old == "]" || (is_symbol(old) && !is_type) {
        1
    } else {
        3
    }) {
        0 => tokens[at] = &new,
        1 if is_type && !is_symbol(old) => {
            return Some(text.replace(old.split('x').next()?, rng.choice(Scalar::ALL)?.name()));
        }
        _ => tokens
            .iter_mut()
            .filter(|it| **it == old)
            .for_each(|it| *it = &new),
    }
    Some(tokens.concat())
}

/// Adds a line of another shader, with the symbols of this one.
fn borrow_line(text: &str, rng: &mut Rng) -> Option<String> {
    let borrowed = rng.choice(LINES.iter())?;
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let is_declaration = ["var", "spec", "const", "entry"]
        .iter()
        .any(|it| borrowed.starts_with(it));
    let at = if is_declaration {
        lines.iter().position(|line| line.starts_with("fn"))?
    } else {
        rng.choice(1..lines.len())?
    };
    let before = lines[..at].concat();
    let (known, fresh) = (tokens(&before), format!("n{}", rng.u16(..)));
    let mut is_result = is_declaration || borrowed.starts_with('%');
    let renamed = tokens(borrowed).into_iter().map(|token| match token {
        _ if !is_symbol(token) => Some(token.to_owned()),
        _ if std::mem::take(&mut is_result) => Some(format!("{}{fresh}", &token[..1])),
        _ => other_symbol(token, &known, rng).map(str::to_owned),
    });
    let line = renamed.collect::<Option<String>>()? + "\n";
    lines.insert(at, &line);
    if borrowed.ends_with('{') {
        lines.insert(lines.len().min(at + rng.usize(1..5)), "}\n");
    }
    // Dead code would be gone before most passes saw it.
    let (result, after) = (format!("%{fresh}"), lines.split_off(at + 1).concat());
    let mut after = tokens(&after);
    let uses = (1..after.len())
        .filter(|&at| after[at].starts_with('%') && after.get(at + 1) != Some(&":"));
    if let Some(used) = rng
        .choice(uses.collect::<Vec<_>>())
        .filter(|_| borrowed.starts_with('%'))
    {
        after[used] = &result;
    }
    Some(lines.concat() + &after.concat())
}
