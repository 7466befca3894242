//! The specialisation constants that can be varied without changing a layout.

use crate::number::Number;
use crate::spv::shader::Shader;
use crate::spv::types::Type;
use spirv::{Decoration, Op};
use std::collections::{BTreeMap, HashSet};

pub(crate) struct SpecConstant {
    pub(crate) id: u32,
    default: Value,
}

#[derive(Clone, Copy)]
enum Value {
    Bool(bool),
    Integer(u32),
    Float(f32),
}

impl SpecConstant {
    /// Its bits in a variant of the pipeline other than the first, which keeps every default.
    pub(crate) fn bits(&self, variant: u32) -> u32 {
        match self.default {
            Value::Bool(value) => u32::from(value != (variant == 1 || self.id.is_multiple_of(2))),
            // A small integer usually picks a mode. A larger one is a count, and only safe to lower.
            Value::Integer(0) => variant,
            Value::Integer(1) => (variant - 1) * 2,
            Value::Integer(value) => value.saturating_sub(variant).max(1),
            Value::Float(value) => (value * 0.75 + 0.125 * variant as f32).to_bits(),
        }
    }
}

pub(crate) fn reflect(shaders: &[Shader]) -> Vec<SpecConstant> {
    let mut defaults = BTreeMap::new();
    let mut pinned = HashSet::new();
    for shader in shaders {
        for inst in shader.module.insts() {
            let default = match (inst.op, &*shader.decls.ty(inst.arg(0))) {
                (Op::SpecConstantTrue, _) => Value::Bool(true),
                (Op::SpecConstantFalse, _) => Value::Bool(false),
                (Op::SpecConstant, Type::Vector { number, .. }) => match number {
                    Number::Float(4) => Value::Float(f32::from_bits(inst.arg(2))),
                    Number::Sint(4) | Number::Uint(4) => Value::Integer(inst.arg(2)),
                    _ => continue,
                },
                _ => continue,
            };
            let Some(id) = shader.decls.decoration(inst.arg(1), Decoration::SpecId) else {
                continue;
            };
            defaults.insert(id, default);
            if shader.usage.sizing.contains(&inst.arg(1)) {
                pinned.insert(id);
            }
        }
    }
    defaults
        .into_iter()
        .filter(|(id, _)| !pinned.contains(id))
        .map(|(id, default)| SpecConstant { id, default })
        .collect()
}
