//! Matching a JSON value with a shader's type, scalar by scalar.
//!
//! An error is the end of a sentence that starts with the input's name.

use ir_core::{Scalar, Type};
use serde_json::{Map, Value as Json};

use crate::Word;
use crate::program::types::{MatrixLayout, Types, UNSIZED};

/// The scalars that a JSON value gives.
#[derive(Default)]
pub(super) struct Flattened {
    pub(super) scalars: Vec<GivenScalar>,
    /// The address at which the run-time array ends, if one was given.
    pub(super) end: Option<u64>,
}

pub(super) struct GivenScalar {
    /// Where it lies, if the variable is in memory.
    pub(super) address: u64,
    /// How many scalars of the type come before it.
    pub(super) cell: u32,
    pub(super) scalar: Scalar,
    pub(super) word: Word,
}

/// A part of a variable.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    matrix: MatrixLayout,
    address: u64,
    cell: u32,
}

impl Flattened {
    /// The scalars of `json`, as a value of type `ty` at `address`.
    pub(super) fn new(
        types: &Types<'_>,
        ty: Type,
        address: u64,
        json: &Json,
    ) -> Result<Self, String> {
        let whole = Part {
            ty,
            matrix: MatrixLayout::default(),
            address,
            cell: 0,
        };
        let mut flattened = Self::default();
        flattened.add(types, whole, json)?;
        Ok(flattened)
    }

    fn add(&mut self, types: &Types<'_>, part: Part, json: &Json) -> Result<(), String> {
        if let Some(element) = types.shader.element_type(part.ty) {
            return self.add_elements(types, part, element, list(json)?);
        }
        if types.shader.as_struct(part.ty).is_some() {
            let Some(members) = json.as_object() else {
                return Err(format!("has `{json}` where an object of members belongs"));
            };
            return self.add_members(types, part, members);
        }
        // A pointer or a handle is given as a 64-bit number.
        let scalar = part.ty.scalar().unwrap_or(Scalar::U64);
        self.scalars.push(GivenScalar {
            address: part.address,
            cell: part.cell,
            scalar,
            word: number(json, scalar)?,
        });
        Ok(())
    }

    /// Adds the first elements, columns or components of `whole`.
    fn add_elements(
        &mut self,
        types: &Types<'_>,
        whole: Part,
        element: Type,
        values: &[Json],
    ) -> Result<(), String> {
        let stride = u64::from(types.stride(whole.ty, whole.matrix));
        let length = types.size(whole.ty).parts;
        if values.len() > length as usize {
            return Err(format!("has {} values where {length} fit", values.len()));
        }
        if length == UNSIZED {
            self.end = Some(whole.address + stride * values.len() as u64);
        }
        for (index, json) in (0..).zip(values) {
            let part = Part {
                ty: element,
                matrix: whole.matrix,
                address: whole.address + stride * u64::from(index),
                cell: whole
                    .cell
                    .saturating_add(types.cells_before(whole.ty, index)),
            };
            self.add(types, part, json)?;
        }
        Ok(())
    }

    /// Adds members of the struct `whole`. Each key is a member's name or position.
    fn add_members(
        &mut self,
        types: &Types<'_>,
        whole: Part,
        values: &Map<String, Json>,
    ) -> Result<(), String> {
        for (key, json) in values {
            let found = (0..).zip(types.members(whole.ty)).find(|(index, member)| {
                types.shader.name(member.decl.name) == key || key.parse() == Ok(*index)
            });
            let (index, member) = found.ok_or_else(|| format!("has no member `{key}`"))?;
            let part = Part {
                ty: member.decl.ty,
                matrix: member.matrix,
                address: whole.address + u64::from(member.offset),
                cell: whole
                    .cell
                    .saturating_add(types.cells_before(whole.ty, index)),
            };
            self.add(types, part, json)?;
        }
        Ok(())
    }
}

pub(super) fn list(json: &Json) -> Result<&Vec<Json>, String> {
    json.as_array()
        .ok_or_else(|| format!("has `{json}` where a list belongs"))
}

/// The bits of the value of type `scalar` that `json` stands for.
pub(super) fn number(json: &Json, scalar: Scalar) -> Result<Word, String> {
    let word = if scalar == Scalar::Bool {
        json.as_bool().map(Word::from)
    } else if scalar.is_float() {
        float(json, scalar)?
    } else if scalar.is_signed() {
        let fits = |&number: &i64| scalar.sign_extend(number as u64) == number;
        let number = json.as_i64().filter(fits);
        number.map(|number| Word::new(number as u64 & scalar.mask()))
    } else {
        // Buffers hold a `bool` as an unsigned integer.
        let number = json.as_u64().or(json.as_bool().map(u64::from));
        number
            .filter(|&number| number <= scalar.mask())
            .map(Word::new)
    };
    word.ok_or_else(|| format!("has `{json}` where a value of type {scalar} belongs"))
}

/// The float that `json` stands for, if any. JSON has no infinity or NaN, so a string may spell one.
/// A number that is too large for `scalar` is an error.
fn float(json: &Json, scalar: Scalar) -> Result<Option<Word>, String> {
    let Some(value) = json.as_f64().or_else(|| json.as_str()?.parse().ok()) else {
        return Ok(None);
    };
    let word = Word::from_float(scalar, value);
    // `value` cannot tell whether an infinity was meant, since "1e999" parses as one too.
    let is_spelt_as_word = json
        .as_str()
        .is_some_and(|text| !text.contains(|c: char| c.is_ascii_digit()));
    if scalar.float_value(word.bits).is_infinite() && !is_spelt_as_word {
        return Err(format!(
            "has `{json}`, which is too large for type {scalar}"
        ));
    }
    Ok(Some(word))
}
