//! Joins accesses to every part of a vector, matrix, array or struct into one access to the whole.
//!
//! Lowering split these by slot. Without this pass, SPIR-V would come out larger than it went in.
//!
//! ```text
//! store (element @m, 0), %a    =>    store @m, (construct %a, %b)
//! store (element @m, 1), %b
//! ```
//!
//! Inputs never change, so any loads of them can be joined. Stores are joined at the last one, and
//! only within a straight run of code in which nothing else touches outputs.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use indexmap::IndexMap;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{Access, Load, Store, WriteMask};
use ir_core::{Inst, Mode, Modes, Op, Qualifiers, Shader, Stage, Value, Values};
use smallvec::SmallVec;

pub(super) fn coalesce(shader: &mut Shader, stage: Stage) {
    // Without arithmetic on a type, a module may not hold composites of it either.
    if !shader.origin.storage_only.is_empty() {
        return;
    }
    let mut pending = PendingStores::default();
    let mut indexes_input = false;
    rewrite_each(shader, |b, inst| {
        // The rewrite does not visit the markers that start regions.
        if b.op(b.before(inst)).is_control() {
            pending.clear();
        }
        match b.op(inst) {
            Op::Element => indexes_input |= b.mode(inst.value()) == Some(Mode::Input),
            // The commonest instructions, which can neither be joined nor see an output.
            Op::Alu(_) | Op::Extract(_) | Op::Member(_) | Op::Shuffle(_) => return Rewrite::Keep,
            _ => {}
        }
        if let Some(whole) = reassembled_input(b, inst) {
            return Rewrite::Value(b.load(whole));
        }
        if let Some(store) = b.intrinsic::<Store>(inst)
            && store.mask == WriteMask::ALL
            && b.mode(store.pointer) == Some(Mode::Output)
        {
            return pending.add(b, stage, inst, store.pointer);
        }
        let effects = b.effects(inst);
        if (effects.reads | effects.writes).contains(Modes::OUTPUT) {
            pending.clear();
        }
        Rewrite::Keep
    });
    if indexes_input {
        join_element_loads(shader);
    }
}

/// A load of one element of an input variable.
struct ElementLoad {
    inst: Inst,
    variable: Value,
    index: u32,
}

impl ElementLoad {
    fn of(shader: &Shader, inst: Inst) -> Option<Self> {
        let load = shader.intrinsic::<Load>(inst)?;
        let is_of_input_element = shader.op(load.pointer) == Op::Element
            && shader.mode(load.pointer) == Some(Mode::Input);
        if !is_of_input_element || load.access != Access::NONE {
            return None;
        }
        let index = shader.step_index(load.pointer)?;
        let variable = shader.src(load.pointer, 0);
        shader.is_global(variable).then_some(Self {
            inst,
            variable,
            index,
        })
    }
}

/// Loads an input array or matrix once, where one straight run of code loads all its elements.
fn join_element_loads(shader: &mut Shader) {
    let mut in_this_run = IndexMap::<Value, Vec<ElementLoad>>::new();
    let mut groups = Vec::new();
    for inst in shader.all_insts() {
        if shader.op(inst).is_control() && !in_this_run.is_empty() {
            groups.extend(in_this_run.drain(..));
        } else if let Some(load) = ElementLoad::of(shader, inst) {
            in_this_run.entry(load.variable).or_default().push(load);
        }
    }
    for (variable, loads) in groups {
        let ty = shader.pointee(variable).expect("a variable is a pointer");
        let Some(count @ 2..) = shader.part_count(ty) else {
            continue;
        };
        let indices: BTreeSet<u32> = loads.iter().map(|load| load.index).collect();
        if !indices.into_iter().eq(0..count) {
            continue;
        }
        let whole = Builder::at(shader, loads[0].inst).load(variable);
        for load in loads {
            let element = Builder::replacing(shader, load.inst).extract(whole, load.index);
            shader.replace(load.inst.value(), element);
        }
    }
}

/// Whether two derefs take the same steps from the same variable.
fn is_same_deref(shader: &Shader, mut first: Value, mut second: Value) -> bool {
    while first != second {
        let Some(parents) = shader.deref_parent(first).zip(shader.deref_parent(second)) else {
            return false;
        };
        let has_same_index = shader.srcs(first).skip(1).eq(shader.srcs(second).skip(1));
        if shader.op(first) != shader.op(second) || !has_same_index {
            return false;
        }
        (first, second) = parents;
    }
    true
}

/// Which part of the deref `whole` the deref `pointer` is.
fn index_within(shader: &Shader, pointer: Value, whole: Value) -> Option<u32> {
    let index = shader.step_index(pointer)?;
    is_same_deref(shader, shader.src(pointer, 0), whole).then_some(index)
}

/// The deref of the input that `inst` puts together from loads of its parts.
fn reassembled_input(shader: &Shader, inst: Inst) -> Option<Value> {
    if shader.op(inst) != Op::Construct {
        return None;
    }
    let loaded_from = |part| Some(shader.intrinsic::<Load>(part)?.pointer);
    let first_part = shader.srcs(inst).next()?;
    let whole = shader.deref_parent(loaded_from(first_part)?)?;
    if shader.mode(whole) != Some(Mode::Input) || shader.pointee(whole) != Some(shader.ty(inst)) {
        return None;
    }
    for (index, part) in (0..).zip(shader.srcs(inst)) {
        if index_within(shader, loaded_from(part)?, whole)? != index {
            return None;
        }
    }
    Some(whole)
}

/// For each output variable, the latest stores to it that nothing has been able to see yet.
#[derive(Default)]
struct PendingStores {
    by_variable: HashMap<Value, SmallVec<[Inst; 4]>>,
}

impl PendingStores {
    fn clear(&mut self) {
        self.by_variable.clear();
    }

    /// Adds the current instruction, `store`. If that completes a composite, one store replaces those
    /// of its parts, and that may complete the composite around it.
    fn add(&mut self, b: &mut Builder<'_>, stage: Stage, store: Inst, pointer: Value) -> Rewrite {
        let stores = self.by_variable.entry(b.deref_root(pointer)).or_default();
        stores.push(store);
        let mut rewrite = Rewrite::Keep;
        while let Some((whole, parts)) = completed_composite(b, stage, stores) {
            let ty = b.pointee(whole).expect("a deref is a pointer");
            let value = b.construct(ty, &parts);
            let joined = b.store(whole, value);
            for replaced in stores.drain(stores.len() - parts.len()..) {
                // The builder still stands at `store`, so the rewrite removes that one.
                if replaced != store {
                    b.remove(replaced);
                }
            }
            stores.push(joined);
            rewrite = Rewrite::Remove;
        }
        rewrite
    }
}

/// The deref whose every part the last of `stores` write, once each, and those parts in order.
fn completed_composite(shader: &Shader, stage: Stage, stores: &[Inst]) -> Option<(Value, Values)> {
    let as_store = |inst| {
        shader
            .intrinsic::<Store>(inst)
            .expect("only stores are pending")
    };
    let whole = shader.deref_parent(as_store(*stores.last()?).pointer)?;
    let ty = shader.pointee(whole)?;
    // A block is stored by its members, and an array of shared vertices by its elements.
    let is_block = shader
        .as_struct(shader.without_arrays(ty))
        .is_some_and(|decl| decl.attrs.has(Qualifiers::BLOCK));
    let is_variable = shader.deref_parent(whole).is_none();
    let may_be_all_vertices = stage.shares_outputs() && is_variable && !ty.is_numeric();
    if is_block || may_be_all_vertices {
        return None;
    }
    let count = shader.part_count(ty)? as usize;
    let first = stores.len().checked_sub(count)?;
    let mut parts = vec![None; count];
    for &inst in stores[first..].iter().rev() {
        let store = as_store(inst);
        let index = index_within(shader, store.pointer, whole)?;
        let part = parts.get_mut(index as usize)?;
        if part.is_some() {
            return None;
        }
        *part = Some(store.value);
    }
    Some((whole, parts.into_iter().flatten().collect()))
}
