//! Seeded values for specialisation constants.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use ir_core::{Attr, Length, Scalar, Shader, Table, Type, TypeKind, Value};

use super::seed::{Role, Seed};
use crate::pipeline::Entry;

/// A seeded integer constant is below this. Most choose among a few cases, or count iterations.
const INT_BOUND: u32 = 6;

/// The ids of the specialisation constants that a module declares, used or not.
pub(crate) struct SpecIds(HashSet<u32>);

impl SpecIds {
    pub(crate) fn of(shader: &Shader) -> Self {
        Self(ids(shader).map(|(id, _)| id).collect())
    }
}

/// Seeded values for the specialisation constants of `entries`, by id.
///
/// Two kinds keep their defaults: those that give the size of an array or a workgroup, and those
/// that the other pipeline no longer has, since it has baked them in. `other` has that pipeline's
/// constants, stage by stage.
pub(super) fn vary(seed: Seed, entries: &[Entry<'_>], other: &[SpecIds]) -> BTreeMap<u32, u64> {
    let mut values = BTreeMap::new();
    let mut fixed = HashSet::new();
    for (
        position,
        &Entry {
            shader,
            entry_point,
        },
    ) in entries.iter().enumerate()
    {
        if shader.specs().next().is_none() {
            continue;
        }
        let is_size = sizing_values(shader, entry_point.values().collect());
        for (id, value) in ids(shader) {
            let is_in_other = other.get(position).is_some_and(|ids| ids.0.contains(&id));
            if is_size[value] || !is_in_other {
                fixed.insert(id);
            }
            let scalar = shader.ty(value).scalar().unwrap_or(Scalar::U32);
            let bits = if scalar.is_int() {
                seed.below(("spec", id), INT_BOUND).into()
            } else {
                seed.value(("spec", id), scalar, Role::Plain).bits
            };
            values.insert(id, bits);
        }
    }
    values.retain(|id, _| !fixed.contains(id));
    values
}

fn ids(shader: &Shader) -> impl Iterator<Item = (u32, Value)> {
    shader
        .specs()
        .filter_map(|spec| Some((shader[spec].attrs.get(Attr::SpecId)?, shader[spec].value())))
}

/// Marks the module-level values that `pending`, or the length of any array, depends on.
fn sizing_values(shader: &Shader, mut pending: Vec<Value>) -> Table<Value, bool> {
    pending.extend(array_lengths(shader));
    let mut is_size: Table<Value, bool> = Table::new();
    while let Some(value) = pending.pop() {
        let value = shader.resolve(value);
        if !is_size[value] {
            is_size[value] = true;
            pending.extend(shader.srcs(value));
        }
    }
    is_size
}

/// The values that give the lengths of the arrays in `shader`.
fn array_lengths(shader: &Shader) -> Vec<Value> {
    let insts = shader.globals().map(Value::inst).chain(shader.all_insts());
    let mut pending: Vec<Type> = insts.map(|inst| shader.ty(inst)).collect();
    let mut seen: Table<Type, bool> = Table::new();
    let mut lengths = Vec::new();
    while let Some(ty) = pending.pop() {
        if seen[ty] {
            continue;
        }
        seen[ty] = true;
        match shader.kind(ty) {
            TypeKind::Pointer(pointer) => pending.push(pointer.pointee),
            TypeKind::Struct(handle) => {
                pending.extend(shader[handle].members.iter().map(|member| member.ty));
            }
            TypeKind::Array(array) => {
                pending.push(array.element);
                if let Length::Spec(length) = array.length {
                    lengths.push(length);
                }
            }
            _ => {}
        }
    }
    lengths
}
