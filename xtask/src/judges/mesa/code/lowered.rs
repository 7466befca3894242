//! Reads lowered IR as `slotwise compile` writes it.
//!
//! This reads the text itself, and not through the library, so that it can judge any build of the
//! command, whatever intrinsics that has.

use std::collections::HashMap;

use ir_core::Stage;

use super::{Code, Lane, Operation};

/// The first words of the lines that open, part or leave a construct.
const CONTROL: [&str; 12] = [
    "if",
    "loop",
    "block",
    "switch",
    "case",
    "}",
    "yield",
    "break",
    "continue",
    "fallthrough",
    "return",
    "unreachable",
];

/// The lanes of each value that has been defined, by its name.
type Values<'t> = HashMap<&'t str, Vec<Lane>>;

impl<'t> Code<'t> {
    /// Reads a stage that has one entry point and one function.
    pub(crate) fn from_lowered(text: &'t str) -> Result<Self, String> {
        let entry = text.lines().find_map(|line| line.strip_prefix("entry "));
        let stage = entry.and_then(|entry| entry.split(' ').next()?.parse::<Stage>().ok());
        let mut code = Self {
            stage: stage.ok_or("the lowered IR has no entry point")?,
            operations: Vec::new(),
        };
        let mut values = Values::new();
        let body = text.lines().skip_while(|line| !line.starts_with("fn "));
        for line in body.filter(|line| line.starts_with(' ')) {
            code.read_lowered_line(line.trim(), &mut values)
                .ok_or_else(|| format!("cannot read the lowered IR `{}`", line.trim()))?;
        }
        Ok(code)
    }

    fn read_lowered_line(&mut self, line: &'t str, values: &mut Values<'t>) -> Option<()> {
        let (result, rest) = match line.split_once(" = ") {
            Some((result, rest)) if line.starts_with('%') => (Some(result), rest),
            _ => (None, line),
        };
        let rest = without_notes(rest);
        let (name, text) = rest.split_once(' ').unwrap_or((rest, ""));
        if CONTROL.contains(&name) {
            self.read_control(line, values);
            return Some(());
        }
        if name.starts_with("debug_") {
            return Some(());
        }
        let result = match result {
            Some(result) => Some(result.split_once(": ")?),
            None => None,
        };
        let components = result.map_or(0, |(_, ty)| components_of(ty));

        let mut sources = Vec::new();
        let mut optional_names = Vec::new();
        let mut optional = Vec::new();
        for item in split_operands(text) {
            match item.split_once('=') {
                None if item.starts_with('%') => sources.push(operand(item, values)?),
                None => sources.extend(operand(item, values)),
                Some((key, value)) => {
                    if let Some(lanes) = operand(value, values) {
                        optional_names.push(key);
                        optional.push(lanes);
                    }
                }
            }
        }
        sources.extend(optional);

        let lanes = match (name, &sources[..]) {
            ("construct", _) => sources.concat(),
            // Out of a struct or an array, it is an operation that counts as nothing.
            ("extract", [vector, index])
                if components == 1
                    && let [Lane::Constant(index)] = index[..]
                    && let Some(&lane) = vector.get(index as usize) =>
            {
                vec![lane]
            }
            ("bitcast", [source]) if source.len() == components as usize => source.clone(),
            _ => self.push(Operation {
                position: self.operations.len(),
                name,
                components,
                is_half: result.is_some_and(|(_, ty)| is_half(ty)),
                is_arithmetic: name.parse::<ir_core::AluOp>().is_ok(),
                sources,
                optional_names,
                text,
            }),
        };
        if let Some((symbol, _)) = result {
            values.insert(symbol, lanes);
        }
        Some(())
    }

    /// A line of control flow uses each value that it names, and defines each that it gives a type.
    fn read_control(&mut self, line: &'t str, values: &mut Values<'t>) {
        let mut words = line
            .split([' ', ',', '(', ')'])
            .filter(|word| !word.is_empty());
        let mut control = |sources, ty: Option<&str>| {
            self.push(Operation {
                position: self.operations.len(),
                name: "control",
                components: ty.map_or(0, components_of),
                is_half: ty.is_some_and(is_half),
                is_arithmetic: false,
                sources,
                optional_names: Vec::new(),
                text: "",
            })
        };
        while let Some(word) = words.next() {
            if let Some(symbol) = word.strip_suffix(':').filter(|word| word.starts_with('%')) {
                values.insert(symbol, control(Vec::new(), words.next()));
            } else if let Some(lanes) = values.get(word) {
                control(vec![lanes.clone()], None);
            }
        }
    }
}

/// A line without its flags and its place in the source.
fn without_notes(line: &str) -> &str {
    let ends = [" at \"", " [", " ;"]
        .into_iter()
        .filter_map(|note| line.find(note));
    line[..ends.min().unwrap_or(line.len())].trim()
}

/// 4 for `f32x4`, and 1 for whatever is no vector.
fn components_of(ty: &str) -> u32 {
    let count = ty.split_once('x').and_then(|(_, count)| count.parse().ok());
    count.unwrap_or(1)
}

fn is_half(ty: &str) -> bool {
    ty.get(1..3) == Some("16")
}

/// Splits at the commas that are outside brackets.
fn split_operands(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim)
}

/// The lanes of a value or a constant. Anything else, such as a word, gives `None`.
fn operand(text: &str, values: &Values<'_>) -> Option<Vec<Lane>> {
    if text.starts_with('%') {
        return values.get(text).cloned();
    }
    let Some((head, rest)) = text.split_once('(') else {
        return Some(vec![Lane::Constant(scalar_bits(text)?)]);
    };
    let inside = rest.strip_suffix(')')?;
    match head {
        "undef" => Some(vec![Lane::Undefined; components_of(inside) as usize]),
        "null" => Some(vec![Lane::Constant(0); components_of(inside) as usize]),
        // A vector, or the operands of an opaque instruction.
        _ => Some(
            split_operands(inside)
                .filter_map(|item| operand(item, values))
                .flatten()
                .collect(),
        ),
    }
}

/// The bits of `7`, `-1i32`, `0.5`, `0.5f16`, `f32#7fc00000` or `true`.
fn scalar_bits(text: &str) -> Option<u64> {
    if let Some((_, hex)) = text.split_once('#') {
        return u64::from_str_radix(hex, 16).ok();
    }
    if let Ok(flag) = text.parse::<bool>() {
        return Some(flag.into());
    }
    if let Some(digits) = text.strip_suffix("f16") {
        return Some(half::f16::from_f32(digits.parse().ok()?).to_bits().into());
    }
    if let Some(digits) = text.strip_suffix("f64") {
        return Some(digits.parse::<f64>().ok()?.to_bits());
    }
    let (digits, width) = text.split_once(['u', 'i']).unwrap_or((text, "32"));
    match (digits.parse::<i128>(), width.parse::<u32>()) {
        (Ok(value), Ok(width)) => Some(value as u64 & (u64::MAX >> (64 - width))),
        _ => Some(text.parse::<f32>().ok()?.to_bits().into()),
    }
}
