//! Splitting local structs and arrays into a local for each part.
//!
//! ```text
//! %light = local { color, range }            %color = local
//! store (member %light, 1), %r       =>      %range = local
//! %all = load %light                         store %range, %r
//!                                            %all = construct (load %color), (load %range)
//! ```
//!
//! Each part can then become a value by itself, even if another has to stay in memory. That is sound
//! if the address does not escape and each index at the top level is a constant, since every use is
//! then known to be of one part or of all. A local that is only ever written whole is left alone: it
//! does as well as one value.

use ir_builder::{Builder, Progress, fold};
use ir_core::{Flags, Inst, Mode, Op, Shader, Type, Value, Values};

use super::globals::local_flags;
use super::survey::{Local, Survey, UseKind};
use crate::analysis::parts::leaf_count_is_within;
use crate::debug::Declarations;

/// The most scalars, vectors and matrices in a variable that is split.
pub(super) const MAX_LEAVES: u32 = 1024;
/// Splitting may add this many uses of locals, or as many as there are if that is more.
const MIN_BUDGET: usize = 100_000;
/// How many levels of a nested variable are split in one run.
const MAX_LEVELS: usize = 8;

/// Splits what is worth splitting, and leaves `survey` up to date.
pub(super) fn survey_and_split(shader: &mut Shader, survey: &mut Survey) -> Progress {
    let mut progress = survey.refresh(shader);
    let mut budget = survey.uses.len().max(MIN_BUDGET);
    for _ in 0..MAX_LEVELS {
        if !split_one_level(shader, survey, &mut budget).changed() {
            break;
        }
        survey.refresh(shader);
        progress = Progress::Changed;
    }
    progress
}

/// Replaces each local that is worth splitting by a local for each of its parts. The uses that this
/// adds come out of `budget`.
fn split_one_level(shader: &mut Shader, survey: &Survey, budget: &mut usize) -> Progress {
    // For each local, its parts. This stays empty until one is split, which is rare.
    let mut parts_of: Vec<Option<Values>> = Vec::new();
    for (position, local) in survey.locals.iter().enumerate() {
        if !is_worth_splitting(shader, local) {
            continue;
        }
        let part_count = shader
            .part_count(local.ty(shader))
            .expect("a splittable type has parts");
        // Each part gets a declaration, and its share of each access to the whole.
        let new_uses = part_count as usize * (1 + local.whole_accesses as usize);
        if new_uses <= *budget
            && let Some(parts) = declare_parts(shader, local, part_count)
        {
            *budget -= new_uses;
            parts_of.resize(survey.locals.len(), None);
            parts_of[position] = Some(parts);
        }
    }
    if parts_of.is_empty() {
        return Progress::Unchanged;
    }
    if let Some(declarations) = Declarations::find(shader) {
        for (local, parts) in survey.locals.iter().zip(&parts_of) {
            declarations.split(shader, local.pointer, parts.as_deref().unwrap_or_default());
        }
    }

    for usage in &survey.uses {
        let Some(parts) = &parts_of[usage.local] else {
            continue;
        };
        let inst = usage.inst;
        match usage.kind {
            UseKind::Declaration => shader.remove(inst),
            // A use further down a path follows from the replacement of the path's first step.
            _ if shader.src(inst, 0) != survey.locals[usage.local].pointer => {}
            UseKind::Step => {
                let index = shader.step_index(inst.value());
                let index = index.expect("a local with a dynamic first step is not split");
                shader.replace(inst.value(), parts[index as usize]);
            }
            UseKind::Load => load_parts(shader, inst, parts),
            UseKind::Store => store_parts(shader, inst, parts),
        }
    }
    Progress::Changed
}

fn is_worth_splitting(shader: &Shader, local: &Local) -> bool {
    // One whole store with dynamic reads is a copy, which is better forwarded than taken apart.
    let helps = local.partly_written || (local.dynamic && local.stores > 1);
    helps && !local.escapes && !local.dynamic_at_top && is_splittable(shader, local.ty(shader))
}

/// Whether `ty` is a struct or an array with at most [`MAX_LEAVES`] leaves.
pub(super) fn is_splittable(shader: &Shader, ty: Type) -> bool {
    !ty.is_numeric()
        && shader.part_count(ty).is_some()
        && leaf_count_is_within(shader, ty, MAX_LEAVES)
}

/// Declares a local for each part of `whole`, unless its initialiser cannot be taken apart.
fn declare_parts(shader: &mut Shader, whole: &Local, part_count: u32) -> Option<Values> {
    let Op::Local(name) = shader.op(whole.pointer) else {
        unreachable!("the survey lists only locals")
    };
    let ty = whole.ty(shader);
    let type_of = |shader: &Shader, index| shader.part_type(ty, index).expect("a part in range");

    let mut initializers = Values::new();
    if let Some(value) = whole.initializer(shader) {
        for index in 0..part_count {
            let part_type = type_of(shader, index);
            initializers.push(fold(shader, Op::Extract(index), part_type, &[value])?);
        }
    }

    let mut b = Builder::at(shader, whole.pointer.inst());
    let mut parts = Values::new();
    for index in 0..part_count {
        let part_type = type_of(&b, index);
        b.use_flags(part_flags(&b, whole, index, part_type));
        let part = b.local(name, part_type);
        let initializer = initializers.get(index as usize).copied();
        b.set_srcs(part.inst(), initializer.as_slice());
        parts.push(part);
    }
    Some(parts)
}

/// The flags of the local for part `index` of `whole`.
fn part_flags(shader: &Shader, whole: &Local, index: u32, part_type: Type) -> Flags {
    let mut flags = shader.flags(whole.pointer);
    if let Some(decl) = shader.as_struct(whole.ty(shader)) {
        flags |= local_flags(decl.members[index as usize].attrs.qualifiers);
    }
    // SPIR-V wants a variable that holds a buffer address to say whether that may alias. A member
    // of a struct need not have said.
    let pointer = shader.as_pointer(shader.without_arrays(part_type));
    let holds_address = pointer.is_some_and(|pointer| pointer.mode == Mode::Global);
    if holds_address && !flags.contains(Flags::RESTRICT_POINTER) {
        flags |= Flags::ALIASED_POINTER;
    }
    flags
}

/// Turns a load of the whole into a construct from a load of each part.
fn load_parts(shader: &mut Shader, load: Inst, parts: &[Value]) {
    let mut b = Builder::replacing(shader, load);
    let values: Values = parts.iter().map(|&part| b.load(part)).collect();
    b.set_op(load, Op::Construct);
    b.set_srcs(load, &values);
}

/// Turns a store of the whole into a store to each part.
fn store_parts(shader: &mut Shader, store: Inst, parts: &[Value]) {
    let mut b = Builder::replacing(shader, store);
    let whole = b.src(store, 1);
    let previous = b.before(store);
    for (index, &part) in (0..).zip(parts) {
        let value = b.extract(whole, index);
        b.store(part, value);
    }
    let first_part = b.after(previous);
    b.move_debug_records(store, first_part);
    b.remove(store);
}
