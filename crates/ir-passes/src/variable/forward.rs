//! Locals that are indexed dynamically, but only hold a copy of something.
//!
//! Such a local cannot become a value, and each invocation would fill it before reading it. So its
//! loads are sent to the original:
//!
//! ```text
//! %copy = local
//! store %copy, (load @weights)      =>      %w = load (element @weights, %i)
//! %w = load (element %copy, %i)
//! ```
//!
//! - If the local only ever holds a constant, the original is a new private variable, a *table*. A
//!   load before the store read an undefined value, so it may as well read the table.
//! - If it holds what a load found in a uniform buffer, the original is that buffer, which does not
//!   change. The store must dominate every load, so that the pointer into the buffer is in scope.
//! - The same goes for a storage buffer, if nothing may write device memory before the last load.
//! - If it holds the stage's input vertices, [`patches`](super::patches) reads those.
//!
//! A local that is filled a part at a time is handed to [`gather`](super::gather), so that a later
//! run finds it with one store.

use hashbrown::HashMap;
use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Access, Load, Store};
use ir_core::{AluOp, Flags, Inst, Mode, Modes, Op, Qualifiers, Shader, Traits, Type, Value};

use super::gather::gather_stores;
use super::patches::read_from_inputs;
use super::survey::{Local, Survey, Use, UseKind};
use crate::analysis::handles::Handles;
use crate::analysis::writes::changed_by;
use crate::debug::Declarations;

/// How many instructions after the copy of a storage buffer are searched for a write.
const MAX_SEARCHED_FOR_WRITES: usize = 4096;

/// Forwards what it can. The survey is out of date afterwards, if there is progress.
pub(super) fn forward_copies(shader: &mut Shader, survey: &Survey) -> Progress {
    let is_candidate = |local: &Local| local.dynamic && !local.escapes;
    if !survey.locals.iter().any(is_candidate) {
        return Progress::Unchanged;
    }
    let all_uses = survey.uses.iter().copied();
    let mut uses: Vec<Use> = all_uses
        .filter(|usage| is_candidate(&survey.locals[usage.local]))
        .collect();
    // The sort is stable, so each local's uses stay in program order.
    uses.sort_by_key(|usage| usage.local);

    let mut progress = Progress::Unchanged;
    let mut tables = HashMap::new();
    let declarations = Declarations::find(shader);
    for uses in uses.chunk_by(|left, right| left.local == right.local) {
        progress |= forward_local(shader, survey, uses, &mut tables, declarations.as_deref());
    }
    progress
}

/// Forwards the local that has these `uses`. `tables` has the table for each constant so far.
fn forward_local(
    shader: &mut Shader,
    survey: &Survey,
    uses: &[Use],
    tables: &mut HashMap<Value, Value>,
    declarations: Option<&Declarations>,
) -> Progress {
    let local = &survey.locals[uses[0].local];
    let initializer = local.initializer(shader);
    let first_store = uses.iter().find(|usage| usage.kind == UseKind::Store);
    let sole_contents = match (initializer, first_store) {
        (Some(value), None) => Some(value),
        (None, Some(usage)) if local.stores == 1 && !local.partly_written => {
            let store: Store = shader
                .intrinsic(usage.inst)
                .expect("the survey found a store");
            Some(store.value)
        }
        _ => None,
    };

    match (sole_contents, first_store) {
        (Some(value), _) if shader.is_global(value) && shader.op(value) != Op::Undef => {
            let table = *tables
                .entry(value)
                .or_insert_with(|| add_table(shader, local, value));
            if let Some(declarations) = declarations {
                let definition = first_store.map_or(local.pointer.inst(), |store| store.inst);
                declarations.assign(shader, local.pointer, definition, value);
            }
            redirect_loads(shader, uses, table, &[]);
            Progress::Changed
        }
        (Some(value), Some(store)) => {
            let follows_store =
                |load: &Use| survey.regions.dominates(shader, store.point, load.point);
            if !loads(uses).all(follows_store) {
                return Progress::Unchanged;
            }
            match read_from_buffer(shader, uses, value) {
                Progress::Unchanged => read_from_inputs(shader, uses, value),
                changed => changed,
            }
        }
        _ if initializer.is_none() => gather_stores(shader, local, uses),
        _ => Progress::Unchanged,
    }
}

fn loads(uses: &[Use]) -> impl Iterator<Item = &Use> {
    uses.iter().filter(|usage| usage.kind == UseKind::Load)
}

/// Adds a private variable that holds `contents` in place of `local`, and returns its address.
fn add_table(shader: &mut Shader, local: &Local, contents: Value) -> Value {
    let Op::Local(name) = shader.op(local.pointer) else {
        unreachable!("the survey lists only locals")
    };
    let may_alias = shader.flags(local.pointer).contains(Flags::ALIASED_POINTER);
    let table = shader.add_variable(name, Mode::Private, shader.ty(contents));
    shader[table].initializer = Some(contents);
    shader[table].attrs.qualifiers = Qualifiers::ALIASED_POINTER.when(may_alias);
    shader[table].pointer()
}

/// Redirects the loads of a local that holds `contents`, if that came from a buffer.
fn read_from_buffer(shader: &mut Shader, uses: &[Use], contents: Value) -> Progress {
    // The contents may be a part of what was loaded, and may have changed layout on the way.
    let mut loaded = contents;
    let mut path = Vec::new();
    loop {
        match shader.op(loaded) {
            Op::Extract(index) => path.push(index),
            Op::Alu(AluOp::CopyLogical) => {}
            _ => break,
        }
        loaded = shader.src(loaded, 0);
    }
    path.reverse();
    let Some(Load {
        pointer, access, ..
    }) = shader.intrinsic(loaded)
    else {
        return Progress::Unchanged;
    };

    // Vulkan allows no copy of images or samplers at all.
    if shader.mode(pointer) == Some(Mode::Uniform)
        && Handles::default().are_in(shader, shader.ty(loaded))
    {
        redirect_loads(shader, uses, pointer, &path);
        return Progress::Changed;
    }

    // Indexing descriptors dynamically can need more of the device than the copy did, and
    // a push constant takes only indices that are dynamically uniform.
    let is_descriptor_array = shader
        .as_variable(pointer)
        .is_some_and(|variable| shader.as_array(shader[variable].ty()).is_some());
    let can_index = !is_descriptor_array && !shader.flags(loaded).contains(Flags::NON_UNIFORM);
    // A struct or an array has another type in the buffer, where it has a layout.
    let can_redirect = |load: &Use| {
        shader.ty(load.inst).is_numeric() && !picks_column(shader, shader.src(load.inst, 0))
    };
    if !can_index || !loads(uses).all(can_redirect) {
        return Progress::Unchanged;
    }
    match shader.mode(pointer) {
        Some(Mode::Ubo) if shader.effects(loaded).has(Traits::CAN_REORDER) => {}
        Some(Mode::Ssbo) if is_unchanged_for_loads(shader, loaded.inst(), access, uses) => {
            for load in loads(uses) {
                let plain = Load::plain(shader.src(load.inst, 0));
                shader.set_intrinsic(load.inst, Load { access, ..plain });
            }
        }
        _ => return Progress::Unchanged,
    }
    redirect_loads(shader, uses, pointer, &path);
    Progress::Changed
}

/// Whether the storage buffer that `copy` loads from still holds the same at each load in `uses`.
///
/// `copy` dominates those loads. So all that can run in between lies after it, and before the last
/// load or the end of a loop that starts after `copy` and holds that load. Another invocation's write
/// would be a race, unless a barrier or an atomic lies in between, and those count as writes.
fn is_unchanged_for_loads(shader: &Shader, copy: Inst, access: Access, uses: &[Use]) -> bool {
    // A member inside what is copied may be declared so, which the load does not show.
    let shared = Access::VOLATILE | Access::COHERENT | Access::NON_PRIVATE;
    if access.is_ordered() || access.intersects(shared) || shader.declares_access(shared) {
        return false;
    }
    if access.contains(Access::READ_ONLY | Access::RESTRICT) {
        return true;
    }
    let Some(last_load) = loads(uses).last() else {
        return true;
    };
    let mut is_past_loads = false;
    // The end of the outermost loop that has started since `copy`, while the walk is in it.
    let mut loop_end = None;
    let following = std::iter::successors(Some(copy), |&inst| shader.next(inst));
    for inst in following.take(MAX_SEARCHED_FOR_WRITES) {
        match shader.op(inst) {
            Op::Loop(head) if loop_end.is_none() => loop_end = Some(shader.end(head)),
            Op::End(end) if loop_end == Some(end) => loop_end = None,
            _ if changed_by(shader, inst).intersects(Modes::DEVICE) => return false,
            _ => {}
        }
        is_past_loads |= inst == last_load.inst;
        if is_past_loads && loop_end.is_none() {
            return true;
        }
    }
    false
}

/// Whether `pointer` picks a column at run time. naga cannot do that in a row-major matrix.
fn picks_column(shader: &Shader, pointer: Value) -> bool {
    shader.deref_path(pointer).steps.iter().any(|&step| {
        let whole = shader.pointee(shader.src(step, 0));
        whole.is_some_and(Type::is_matrix) && shader.step_index(step).is_none()
    })
}

/// Makes the loads of a local read from the part of `original` at `path`, and removes the local.
fn redirect_loads(shader: &mut Shader, uses: &[Use], original: Value, path: &[u32]) {
    for load in loads(uses) {
        let mut b = Builder::replacing(shader, load.inst);
        let mut pointer = original;
        for &index in path {
            pointer = b.part(pointer, index);
        }
        for &step in &b.deref_path(b.src(load.inst, 0)).steps {
            pointer = if let Op::Member(index) = b.op(step) {
                b.part(pointer, index)
            } else {
                let index = b.src(step, 1);
                b.element(pointer, index)
            };
            let flags = b.flags(pointer) | (b.flags(step) & Flags::NON_UNIFORM);
            b.set_flags(pointer, flags);
        }
        b.set_src(load.inst, 0, pointer);
    }
    for usage in uses {
        if usage.kind != UseKind::Load {
            shader.remove(usage.inst);
        }
    }
}
