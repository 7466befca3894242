//! Arrays and structs with so many parts that they must not be rebuilt at every insert.

use ir_builder::{Builder, PassError};
use ir_core::{Inst, Op, Shader, Table, Type, Value, Values};

use super::MAX_PARTS;
use crate::analysis::inserts::Inserts;
use crate::growth::Growth;

/// An aggregate with more parts than this is long.
pub(super) const MAX_SHORT_PARTS: u32 = 32;

/// Whether work that is repeated for each part of a `ty`, at each use, could take quadratic time.
pub(super) fn is_long(shader: &Shader, ty: Type) -> bool {
    !ty.is_numeric()
        && shader
            .part_count(ty)
            .is_some_and(|count| count > MAX_SHORT_PARTS)
}

pub(super) fn is_long_insert(shader: &Shader, inst: Inst) -> bool {
    matches!(shader.op(inst), Op::Insert(_)) && is_long(shader, shader.ty(inst))
}

/// Turns each of `inserts` that an instruction needs whole into a construct, and drops the others.
pub(super) fn replace_long_inserts(
    shader: &mut Shader,
    inserts: &Inserts,
    growth: Growth,
) -> Result<(), PassError> {
    let mut is_needed = Table::<Value, bool>::with_bound(shader.inst_bound());
    let insts: Vec<_> = shader.all_insts().collect();
    // Backwards, so that every user of a value is seen before the value.
    for inst in insts.into_iter().rev() {
        let value = inst.value();
        let ty = shader.ty(inst);
        if inserts.contains(value) {
            if !is_needed[value] {
                // Its only users are constructs that are dead themselves.
                let undef = shader.undef(ty);
                shader.replace(value, undef);
                continue;
            }
            let count = shader.part_count(ty).expect("a long aggregate has parts");
            PassError::check_limit("parts in one value", count, MAX_PARTS)?;
            let mut b = Builder::replacing(shader, inst);
            let parts: Values = (0..count)
                .map(|index| inserts.part(&mut b, value, index))
                .collect();
            shader.set_op(inst, Op::Construct);
            shader.set_srcs(inst, &parts);
            growth.check(shader)?;
        }
        let is_dead_construct = shader.op(inst) == Op::Construct && !is_needed[value];
        if !is_dead_construct {
            for src in shader.srcs(inst) {
                is_needed[src] = true;
            }
        }
    }
    Ok(())
}
