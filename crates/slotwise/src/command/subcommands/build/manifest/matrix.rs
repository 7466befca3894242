//! An entry's constants, and the permutations of their values.

use std::collections::HashSet;
use std::fmt::{self, Display};

use anyhow::Result;
use toml::{Spanned, Value};

use super::syntax::{EntryTable, Named, Text};
use super::text::{ManifestText, Place};

/// The most permutations of one entry, before any is excluded.
const MAX_PERMUTATIONS: usize = 1 << 16;

/// A specialisation constant, with the one value or the several that an entry gives it.
pub(crate) struct Constant {
    /// Its name or its id.
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) values: Vec<ConstantValue>,
}

pub(crate) struct ConstantValue {
    /// As `--spec` would take it, and as a file's name shows it.
    pub(crate) text: String,
    pub(crate) json: serde_json::Value,
    pub(crate) place: Place,
}

/// All of an entry's constants, and the combinations of their values that are built.
pub(crate) struct Matrix {
    pub(crate) constants: Vec<Constant>,
    /// For each permutation, the position of each constant's value. The last changes fastest.
    choices: Vec<Vec<usize>>,
}

/// One value for each constant of a [`Matrix`]. It displays as `A=1, B=true`.
#[derive(Clone, Copy)]
pub(crate) struct Permutation<'m> {
    constants: &'m [Constant],
    choice: &'m [usize],
}

impl Matrix {
    pub(super) fn read(text: &ManifestText, table: &EntryTable) -> Result<Self> {
        let mut constants: Vec<Constant> = Vec::new();
        for (name, value) in table.constants.in_order() {
            constants.push(Constant::read(text, name, std::slice::from_ref(value))?);
        }
        let mut count = 1usize;
        for (name, values) in table.matrix.in_order() {
            let constant = Constant::read(text, name, values.get_ref())?;
            if constants.iter().any(|other| other.name == constant.name) {
                return text.refuse(name, format!("`{name}` is in `constants` too; keep one"));
            }
            count = count.saturating_mul(constant.values.len());
            if count > MAX_PERMUTATIONS {
                let limit = format!("the matrix has more than {MAX_PERMUTATIONS} permutations");
                return text.refuse(name, format!("{limit}; split it among several entries"));
            }
            constants.push(constant);
        }

        let mut choices = all_choices(&constants, count);
        for exclusion in &table.exclude {
            let pattern = read_pattern(text, &constants, exclusion.get_ref())?;
            choices.retain(|choice| {
                !pattern
                    .iter()
                    .all(|&(constant, value)| choice[constant] == value)
            });
            if choices.is_empty() {
                return text.refuse(exclusion, "this excludes every permutation that is left");
            }
        }
        Ok(Self { constants, choices })
    }

    pub(crate) fn permutations(&self) -> impl ExactSizeIterator<Item = Permutation<'_>> {
        let constants = &self.constants;
        self.choices
            .iter()
            .map(move |choice| Permutation { constants, choice })
    }
}

impl Constant {
    fn read(text: &ManifestText, name: &Text, written: &[Spanned<Value>]) -> Result<Self> {
        if written.is_empty() {
            return text.refuse(
                name,
                format!("`{name}` has no values; give it one at least"),
            );
        }
        let mut values = Vec::with_capacity(written.len());
        let mut seen = HashSet::new();
        for value in written {
            let value = ConstantValue::read(text, value)?;
            if !seen.insert(value.text.clone()) {
                return text.refuse(value.place, format!("`{}` is listed twice", value.text));
            }
            values.push(value);
        }
        Ok(Self {
            name: name.get_ref().trim().to_owned(),
            place: name.into(),
            values,
        })
    }
}

impl ConstantValue {
    fn read(text: &ManifestText, written: &Spanned<Value>) -> Result<Self> {
        let spelling = match written.get_ref() {
            Value::Boolean(truth) => truth.to_string(),
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::String(literal) => literal.trim().to_owned(),
            Value::Array(_) => {
                return text.refuse(
                    written,
                    "this is one value; a list of them goes in `matrix`",
                );
            }
            _ => return text.refuse(written, "a constant is a truth value, a number or a string"),
        };
        let json = match serde_json::to_value(written.get_ref())? {
            // JSON has no infinity.
            serde_json::Value::Null => spelling.as_str().into(),
            json => json,
        };
        Ok(Self {
            text: spelling,
            json,
            place: written.into(),
        })
    }
}

/// Counts up to `count`, with a digit for each constant.
fn all_choices(constants: &[Constant], count: usize) -> Vec<Vec<usize>> {
    let digits_of = |mut number: usize| {
        let mut choice = vec![0; constants.len()];
        for (digit, constant) in choice.iter_mut().zip(constants).rev() {
            *digit = number % constant.values.len();
            number /= constant.values.len();
        }
        choice
    };
    (0..count).map(digits_of).collect()
}

/// One table of `exclude`, as the positions of constants and of their values.
fn read_pattern(
    text: &ManifestText,
    constants: &[Constant],
    table: &Named<Spanned<Value>>,
) -> Result<Vec<(usize, usize)>> {
    let mut pattern = Vec::new();
    for (name, value) in table.in_order() {
        let is_named = |constant: &Constant| constant.name == name.get_ref().trim();
        let Some(constant) = constants.iter().position(is_named) else {
            return text.refuse(name, format!("`{name}` is not in this entry's `matrix`"));
        };
        let wanted = ConstantValue::read(text, value)?.text;
        let mut values = constants[constant].values.iter();
        let Some(position) = values.position(|value| value.text == wanted) else {
            return text.refuse(value, format!("`{name}` is never `{wanted}` in the matrix"));
        };
        pattern.push((constant, position));
    }
    Ok(pattern)
}

impl<'m> Permutation<'m> {
    /// Each constant, with its value here.
    pub(crate) fn values(self) -> impl Iterator<Item = (&'m Constant, &'m ConstantValue)> {
        let pairs = self.constants.iter().zip(self.choice);
        pairs.map(|(constant, &value)| (constant, &constant.values[value]))
    }

    /// The value of the constant at `position`.
    pub(crate) fn value(self, position: usize) -> &'m ConstantValue {
        &self.constants[position].values[self.choice[position]]
    }
}

impl Display for Permutation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = self
            .values()
            .map(|(constant, value)| format!("{}={}", constant.name, value.text));
        f.write_str(&pairs.collect::<Vec<_>>().join(", "))
    }
}
