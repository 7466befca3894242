//! Splitting local structs and arrays.
//!
//! A local that is only ever written whole is left alone: it does as well as one value.

use ir_builder::{Builder, Progress, fold};
use ir_core::{Flags, Inst, Mode, Op, Qualifiers, Shader, Type, Value, Values};

use super::MAX_LEAVES;
use super::globals::local_flags;
use super::survey::{Local, Survey, UseKind};
use crate::analysis::parts::leaf_count_is_within;

/// Replaces each local that is worth splitting by a local for each of its parts. Each use of a
/// whole becomes one for each part, and those come out of `budget`.
pub(super) fn split_one_level(
    shader: &mut Shader,
    survey: &Survey,
    budget: &mut usize,
) -> Progress {
    let mut parts: Vec<Option<Values>> = Vec::new();
    for (position, local) in survey.locals.iter().enumerate() {
        if worth_splitting(shader, local)
            && let Some(count) = shader
                .pointee(local.pointer)
                .and_then(|ty| shader.part_count(ty))
            && let Some(left) = budget.checked_sub(count as usize * local.whole_uses as usize)
            && let Some(declared) = declare_parts(shader, local.pointer)
        {
            *budget = left;
            parts.resize(survey.locals.len(), None);
            parts[position] = Some(declared);
        }
    }
    if parts.is_empty() {
        return Progress::Unchanged;
    }
    for it in &survey.uses {
        let Some(parts) = &parts[it.local] else {
            continue;
        };
        let whole = survey.locals[it.local].pointer;
        match it.kind {
            UseKind::Declaration => shader.remove(it.inst),
            _ if shader.src(it.inst, 0) != whole => {}
            UseKind::Step => {
                let index = shader.step_index(it.inst.value()).expect("a constant step");
                shader.replace(it.inst.value(), parts[index as usize]);
            }
            UseKind::Load => load_parts(shader, it.inst, parts),
            UseKind::Store => store_parts(shader, it.inst, parts),
        }
    }
    Progress::Changed
}

fn worth_splitting(shader: &Shader, local: &Local) -> bool {
    // One whole store with dynamic reads is a copy, which is better forwarded than taken apart.
    let worth = local.partly_written || (local.dynamic && local.stores > 2);
    worth
        && !local.escapes
        && !local.dynamic_at_top
        && shader
            .pointee(local.pointer)
            .is_some_and(|ty| is_splittable(shader, ty))
}

/// Whether `ty` is a struct or an array within the budget.
pub(super) fn is_splittable(shader: &Shader, ty: Type) -> bool {
    !ty.is_numeric()
        && shader.part_count(ty).is_some()
        && leaf_count_is_within(shader, ty, MAX_LEAVES)
}

/// Declares a local for each part of `whole`, unless its initialiser cannot be taken apart.
fn declare_parts(shader: &mut Shader, whole: Value) -> Option<Values> {
    let (Op::Local(name), ty) = (shader.op(whole), shader.pointee(whole)?) else {
        return None;
    };
    let types: Vec<_> = (0..shader.part_count(ty)?)
        .map(|at| shader.part_type(ty, at))
        .collect::<Option<_>>()?;
    let initializers = match shader.srcs(whole).next() {
        Some(value) => (0..)
            .zip(&types)
            .map(|(at, &part)| fold(shader, Op::Extract(at), part, &[value]))
            .collect::<Option<Values>>()?,
        None => Values::new(),
    };
    let mut b = Builder::at(shader, whole.inst());
    let parts = types.iter().enumerate().map(|(at, &part)| {
        let qualifiers = b
            .as_struct(ty)
            .map_or(Qualifiers::NONE, |decl| decl.members[at].attrs.qualifiers);
        let mut flags = b.flags(whole) | local_flags(qualifiers);
        let holds_address = b
            .as_pointer(b.without_arrays(part))
            .is_some_and(|it| it.mode == Mode::Global);
        flags |=
            Flags::ALIASED_POINTER.when(holds_address && !flags.contains(Flags::RESTRICT_POINTER));
        b.use_flags(flags);
        let local = b.local(name, part);
        b.set_srcs(local.inst(), initializers.get(at..=at).unwrap_or_default());
        local
    });
    Some(parts.collect())
}

fn load_parts(shader: &mut Shader, load: Inst, parts: &[Value]) {
    let mut b = Builder::replacing(shader, load);
    let values: Values = parts.iter().map(|&part| b.load(part)).collect();
    b.set_op(load, Op::Construct);
    b.set_srcs(load, &values);
}

fn store_parts(shader: &mut Shader, store: Inst, parts: &[Value]) {
    let mut b = Builder::replacing(shader, store);
    let whole = b.src(store, 1);
    for (at, &part) in (0..).zip(parts) {
        let value = b.extract(whole, at);
        b.store(part, value);
    }
    b.remove(store);
}
