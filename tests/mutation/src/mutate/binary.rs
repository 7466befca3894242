//! Changes to the records of binary IR.

use fastrand::Rng;
use serde_json::Value;

use super::vocabulary::like;
use super::{number, rearrange};
use crate::Form;

// A link to the file in `ir-core`, so that this package holds all that it needs.
#[path = "schema.rs"]
mod schema;

/// The magic and the version.
const HEADER_BYTES: usize = 8;

/// One change to a stage. It gives no bytes if the change that it chose does not apply.
pub(super) fn change(stage: &[u8], rng: &mut Rng) -> Vec<u8> {
    let changed = if rng.u8(..8) == 0 {
        change_as_text(stage, rng)
    } else {
        change_record(stage, rng)
    };
    changed.unwrap_or_default()
}

/// Reaches what needs several records to change together.
fn change_as_text(stage: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let text = super::text::change(Form::Binary.read(stage).ok()?.to_string().as_bytes(), rng);
    Form::Binary.write_all(&[Form::Text.read(&text).ok()?])
}

fn change_record(stage: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let (header, records) = stage.split_at_checked(HEADER_BYTES)?;
    let mut module: schema::Module = postcard::from_bytes(records).ok()?;
    match rng.u8(..12) {
        0 | 1 => {
            let word = rng.choice(&mut module.strings)?;
            *word = like(word, rng)?;
        }
        2 => change_field(&mut module.header, rng)?,
        3 => change_item(&mut module.operations, rng)?,
        4..7 => change_item(&mut module.declarations, rng)?,
        7 => change_item(&mut module.structs, rng)?,
        8 if rng.bool() => change_item(&mut module.entry_points, rng)?,
        8 => change_item(&mut module.functions, rng)?,
        _ => change_item(&mut rng.choice(&mut module.functions)?.steps, rng)?,
    }
    postcard::to_extend(&module, header.to_vec()).ok()
}

trait Record: serde::Serialize + serde::de::DeserializeOwned {}

impl<T: serde::Serialize + serde::de::DeserializeOwned> Record for T {}

/// Removes, swaps, repeats or changes one of `records`.
fn change_item(records: &mut Vec<impl Record>, rng: &mut Rng) -> Option<()> {
    let at = rng.choice(0..records.len())?;
    let other = rng.usize(..records.len());
    // The records are not `Clone`.
    let copy = || serde_json::from_value(serde_json::to_value(&records[other]).ok()?).ok();
    match rng.u8(..12) {
        0 => drop(records.remove(at)),
        1 => records.swap(at, other),
        2 => records[at] = copy()?,
        3 => records.insert(at, copy()?),
        _ => change_field(&mut records[at], rng)?,
    }
    Some(())
}

/// Changes one field. It sees the record as a JSON tree, and so reaches every field without naming it.
fn change_field(record: &mut impl Record, rng: &mut Rng) -> Option<()> {
    let mut tree = serde_json::to_value(&*record).ok()?;
    change_node(&mut tree, rng)?;
    *record = serde_json::from_value(tree).ok()?;
    Some(())
}

fn change_node(node: &mut Value, rng: &mut Rng) -> Option<()> {
    match node {
        Value::Object(fields) => change_node(rng.choice(fields.values_mut())?, rng)?,
        Value::Array(items) if items.is_empty() => items.push(number(0, rng).into()),
        Value::Array(items) => match rng.u8(..4) {
            0 => rearrange(items, rng),
            _ => change_node(rng.choice(items)?, rng)?,
        },
        Value::Bool(truth) => *truth = !*truth,
        Value::Null | Value::Number(_) | Value::String(_) => {
            let old = node.as_u64().unwrap_or(0) as u32;
            *node = match rng.u8(..16) {
                0 => Value::Null,
                _ => number(old, rng).into(),
            };
        }
    }
    Some(())
}
