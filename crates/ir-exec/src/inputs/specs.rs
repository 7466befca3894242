//! Seeded values for specialisation constants.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use ir_core::{Attr, Length, Scalar, Shader, Table, Type, TypeKind, Value};

use super::seed::{Role, Seed};
use crate::pipeline::Entry;

/// The ids of the specialisation constants that a module declares, used or not.
pub(crate) struct SpecIds(HashSet<u32>);

impl SpecIds {
    pub(crate) fn of(shader: &Shader) -> Self {
        Self(ids(shader).map(|(id, _)| id).collect())
    }
}

/// Values for the constants of `chain` that size nothing, and that the other pipeline has not baked
/// in. `open` has that pipeline's constants, stage by stage.
pub(super) fn vary(seed: Seed, chain: &[Entry<'_>], open: &[SpecIds]) -> BTreeMap<u32, u64> {
    let mut values = BTreeMap::new();
    let mut fixed = HashSet::new();
    for (position, &(shader, entry)) in chain
        .iter()
        .enumerate()
        .filter(|(_, it)| it.0.specs().next().is_some())
    {
        let sizes = sizing_values(shader, entry.values().collect());
        for (id, value) in ids(shader) {
            let is_open = open.get(position).is_some_and(|open| open.0.contains(&id));
            if sizes[value] || !is_open {
                fixed.insert(id);
            }
            let bits = match shader.ty(value).scalar().unwrap_or(Scalar::U32) {
                scalar if scalar.is_int() => seed.below(("spec", id), 6).into(),
                scalar => seed.value(("spec", id), scalar, Role::Plain).bits,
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

/// The module-level values that `roots` or the length of any array depends on.
fn sizing_values(shader: &Shader, mut roots: Vec<Value>) -> Table<Value, bool> {
    let insts = shader.globals().map(Value::inst).chain(shader.all_insts());
    let (mut types, mut seen): (Vec<Type>, Table<Type, bool>) =
        (insts.map(|inst| shader.ty(inst)).collect(), Table::new());
    while let Some(ty) = types.pop() {
        match shader.kind(ty) {
            _ if std::mem::replace(&mut seen[ty], true) => {}
            TypeKind::Pointer(pointer) => types.push(pointer.pointee),
            TypeKind::Struct(handle) => {
                types.extend(shader[handle].members.iter().map(|member| member.ty))
            }
            TypeKind::Array(array) => {
                types.push(array.element);
                if let Length::Spec(length) = array.length {
                    roots.push(length);
                }
            }
            _ => {}
        }
    }
    let mut sizes = Table::new();
    while let Some(value) = roots.pop().map(|value| shader.resolve(value)) {
        if !std::mem::replace(&mut sizes[value], true) {
            roots.extend(shader.srcs(value));
        }
    }
    sizes
}
