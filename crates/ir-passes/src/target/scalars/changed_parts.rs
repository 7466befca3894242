//! Carrying only the changed parts of a long array or struct out of a branch.
//!
//! Splitting into scalars gives a label a parameter for every part of an aggregate. With a thousand
//! ifs that each change one of a thousand elements, that would be a million. So where every jump to a
//! construct's end passes the same outer aggregate with a few inserts on top, the end takes just the
//! inserted parts, and the inserts are repeated after it:
//!
//! ```text
//! %b = if %c { insert %a, %x, 7 }          %p = if %c { %x }
//!      else { %a }                   =>         else { extract %a, 7 }
//!                                          %b = insert %a, %p, 7
//! ```
//!
//! The outer aggregate is defined before the construct, so it is in scope after it too, and it has
//! the right value in every part that no jump changes.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use ir_builder::{Builder, PassError, Progress};
use ir_core::{Flags, Inst, Label, Op, Shader, Table, Value, Values};

use super::long::{is_long, is_long_insert};
use crate::analysis::inserts::Inserts;
use crate::growth::Growth;

/// Narrows the results of constructs. `insts` is all of the shader's, in program order.
pub(super) fn carry_changed_parts(
    shader: &mut Shader,
    insts: &[Inst],
    growth: Growth,
) -> Result<Progress, PassError> {
    let mut walk = Walk::default();
    let mut progress = Progress::Unchanged;
    for (position, &inst) in insts.iter().enumerate() {
        walk.positions[inst] = position;
        match shader.op(inst) {
            Op::Insert(_) if is_long_insert(shader, inst) => {
                walk.inserts.record(shader, inst.value());
            }
            Op::Jump(target) => walk.jumps.entry(target).or_default().push(inst),
            _ => {}
        }
        let Some(label) = shader.op(inst).label() else {
            continue;
        };
        for &param in shader.params(label) {
            walk.positions[param.inst()] = position;
        }
        if let Op::End(end) = shader.op(inst) {
            progress |= walk.narrow_results(shader, end, growth)?;
        }
    }
    Ok(progress)
}

#[derive(Default)]
struct Walk {
    inserts: Inserts,
    /// Where each instruction stands in program order. Module-level values are at 0.
    positions: Table<Inst, usize>,
    /// The jumps so far, by their targets.
    jumps: HashMap<Label, Vec<Inst>>,
}

/// How a result of a construct differs from an aggregate from before it.
struct Changes {
    outer: Value,
    /// The parts that any jump has changed.
    indices: BTreeSet<u32>,
}

impl Walk {
    fn narrow_results(
        &mut self,
        shader: &mut Shader,
        end: Label,
        growth: Growth,
    ) -> Result<Progress, PassError> {
        let jumps = self.jumps.remove(&end).unwrap_or_default();
        let results = Values::from(shader.params(end));
        let mut is_replaced = vec![false; results.len()];
        for (position, &result) in results.iter().enumerate() {
            if !is_long(shader, shader.ty(result)) {
                continue;
            }
            let Some(changes) = self.changes(shader, end, &jumps, position) else {
                continue;
            };
            for &jump in &jumps {
                let argument = shader.src(jump, position);
                for &index in &changes.indices {
                    let mut b = Builder::at(shader, jump);
                    let part = self.inserts.part(&mut b, argument, index);
                    shader.push_src(jump, part);
                }
                growth.check(shader)?;
            }
            let whole = self.insert_new_results(shader, end, result, &changes);
            shader.replace(result, whole);
            is_replaced[position] = true;
        }
        if !is_replaced.contains(&true) {
            return Ok(Progress::Unchanged);
        }
        let is_kept = |position: usize| is_replaced.get(position) != Some(&true);
        shader.retain_params(end, is_kept);
        for jump in jumps {
            shader.retain_srcs(jump, is_kept);
        }
        Ok(Progress::Changed)
    }

    /// `None` unless every jump's argument at `position` is one outer aggregate with inserts on top.
    fn changes(
        &self,
        shader: &Shader,
        end: Label,
        jumps: &[Inst],
        position: usize,
    ) -> Option<Changes> {
        let construct_start = self.positions[shader.marker(shader.head(end))];
        let mut outer = None;
        let mut indices = BTreeSet::new();
        let mut seen = HashSet::new();
        for &jump in jumps {
            let mut value = shader.src(jump, position);
            // Arguments may share a part of their chains, which need be followed only once.
            while seen.insert(value) {
                if self.positions[value.inst()] < construct_start {
                    // No value is seen twice, so a second one from outside is another aggregate.
                    if outer.replace(value).is_some() {
                        return None;
                    }
                } else if let Op::Insert(index) = shader.op(value) {
                    indices.insert(index);
                    value = shader.src(value, 0);
                } else {
                    return None;
                }
            }
        }
        Some(Changes {
            outer: outer?,
            indices,
        })
    }

    /// Gives `end` a result for each changed part, and builds from those what replaces `old`.
    fn insert_new_results(
        &mut self,
        shader: &mut Shader,
        end: Label,
        old: Value,
        changes: &Changes,
    ) -> Value {
        let ty = shader.ty(old);
        let flags = shader.flags(old) & Flags::INHERITED;
        let marker = shader.marker(end);
        let next = shader.after(marker);
        let mut whole = changes.outer;
        for &index in &changes.indices {
            let part_type = shader
                .part_type(ty, index)
                .expect("an insert has this index");
            let part = shader.add_param(end, part_type);
            shader.set_flags(part, flags);
            whole = shader
                .insert(next, Op::Insert(index), ty, &[whole, part])
                .value();
            self.inserts.record(shader, whole);
            self.positions[part.inst()] = self.positions[marker];
            self.positions[whole.inst()] = self.positions[marker];
        }
        whole
    }
}
