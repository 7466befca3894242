//! Joins accesses to every part of a vector, matrix, array or struct into one access to the whole.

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
    let mut runs = Runs::default();
    let mut loads_elements = false;
    rewrite_each(shader, |b, inst| {
        if b.op(b.before(inst)).is_control() {
            runs.clear();
        }
        match b.op(inst) {
            Op::Element => loads_elements |= b.mode(inst.value()) == Some(Mode::Input),
            Op::Alu(_) | Op::Extract(_) | Op::Member(_) | Op::Shuffle(_) => return Rewrite::Keep,
            _ => {}
        }
        if let Some(whole) = whole_input(b, inst) {
            return Rewrite::Value(b.load(whole));
        }
        match b.intrinsic(inst) {
            Some(Store {
                pointer,
                mask: WriteMask::ALL,
                ..
            }) if b.mode(pointer) == Some(Mode::Output) => runs.add(b, stage, inst, pointer),
            _ => {
                let effects = b.effects(inst);
                if (effects.reads | effects.writes).contains(Modes::OUTPUT) {
                    runs.clear();
                }
                Rewrite::Keep
            }
        }
    });
    if loads_elements {
        join_element_loads(shader);
    }
}

/// Loads an input array or matrix once, where one straight run of code loads all its elements.
fn join_element_loads(shader: &mut Shader) {
    let (mut waiting, mut runs) = (IndexMap::<Value, Vec<(u32, Inst)>>::new(), Vec::new());
    for inst in shader.all_insts() {
        if shader.op(inst).is_control() && !waiting.is_empty() {
            runs.extend(waiting.drain(..));
        } else if let Some(Load {
            pointer,
            access: Access::NONE,
            ..
        }) = shader.intrinsic(inst)
            && shader.op(pointer) == Op::Element
            && shader.mode(pointer) == Some(Mode::Input)
            && let Some(index) = shader.step_index(pointer)
            && shader.is_global(shader.src(pointer, 0))
        {
            waiting
                .entry(shader.src(pointer, 0))
                .or_default()
                .push((index, inst));
        }
    }
    for (variable, loads) in runs {
        let indices: BTreeSet<u32> = loads.iter().map(|&(index, _)| index).collect();
        let count = shader
            .pointee(variable)
            .and_then(|ty| shader.part_count(ty));
        if count.is_some_and(|count| count > 1 && indices.into_iter().eq(0..count)) {
            let whole = Builder::at(shader, loads[0].1).load(variable);
            for (index, load) in loads {
                let part = Builder::replacing(shader, load).extract(whole, index);
                shader.replace(load.value(), part);
            }
        }
    }
}

fn is_same_deref(shader: &Shader, mut a: Value, mut b: Value) -> bool {
    while a != b {
        let Some(parents) = shader.deref_parent(a).zip(shader.deref_parent(b)) else {
            return false;
        };
        if shader.op(a) != shader.op(b) || !shader.srcs(a).skip(1).eq(shader.srcs(b).skip(1)) {
            return false;
        }
        (a, b) = parents;
    }
    true
}

/// Which part of `whole` a deref is.
fn part_of(shader: &Shader, pointer: Value, whole: Value) -> Option<u32> {
    shader
        .step_index(pointer)
        .filter(|_| is_same_deref(shader, shader.src(pointer, 0), whole))
}

fn is_block(shader: &Shader, pointer: Value) -> bool {
    let decl = shader
        .pointee(pointer)
        .and_then(|ty| shader.as_struct(shader.without_arrays(ty)));
    decl.is_some_and(|decl| decl.attrs.has(Qualifiers::BLOCK))
}

/// The input that `inst` puts together from loads of its parts.
fn whole_input(shader: &Shader, inst: Inst) -> Option<Value> {
    let loaded = |part| Some(shader.intrinsic::<Load>(part)?.pointer);
    let first = shader
        .srcs(inst)
        .next()
        .filter(|_| shader.op(inst) == Op::Construct)?;
    let whole = shader.deref_parent(loaded(first)?)?;
    let is_part =
        |(index, part)| loaded(part).and_then(|at| part_of(shader, at, whole)) == Some(index);
    let fits = shader.mode(whole) == Some(Mode::Input)
        && shader.pointee(whole) == Some(shader.ty(inst))
        && (0..).zip(shader.srcs(inst)).all(is_part);
    fits.then_some(whole)
}

/// For each output variable, the latest stores to it that nothing has been able to see yet.
#[derive(Default)]
struct Runs {
    stores: HashMap<Value, SmallVec<[Inst; 4]>>,
}

impl Runs {
    fn clear(&mut self) {
        self.stores.clear();
    }

    fn add(&mut self, b: &mut Builder<'_>, stage: Stage, store: Inst, pointer: Value) -> Rewrite {
        let run = self.stores.entry(b.deref_root(pointer)).or_default();
        run.push(store);
        let mut outcome = Rewrite::Keep;
        while let Some((whole, parts)) = completed(b, stage, run) {
            let value = b.construct(b.pointee(whole).expect("a deref"), &parts);
            let joined = b.store(whole, value);
            // The builder still stands at `store`, so the walk removes that one.
            let replaced = run
                .drain(run.len() - parts.len()..)
                .filter(|&old| old != store);
            replaced.for_each(|old| b.remove(old));
            run.push(joined);
            outcome = Rewrite::Remove;
        }
        outcome
    }
}

/// The deref whose every part the last stores of `run` write, and those parts in order.
fn completed(shader: &Shader, stage: Stage, run: &[Inst]) -> Option<(Value, Values)> {
    let store = |inst| shader.intrinsic::<Store>(inst).expect("a run holds stores");
    let last = store(*run.last()?);
    let whole = shader.deref_parent(last.pointer)?;
    let ty = shader.pointee(whole)?;
    let all_vertices = stage.shares_outputs() && shader.deref_parent(whole).is_none();
    if is_block(shader, whole) || (all_vertices && !ty.is_numeric()) {
        return None;
    }
    let count = shader.part_count(ty)? as usize;
    let stores = &run[run.len().checked_sub(count)?..];
    let mut parts = vec![None; count];
    for it in stores.iter().rev().map(|&inst| store(inst)) {
        let part = parts.get_mut(part_of(shader, it.pointer, whole)? as usize)?;
        part.replace(it.value).is_none().then_some(())?;
    }
    Some((whole, parts.into_iter().flatten().collect()))
}
