//! Large values that only pass from memory to memory.
//!
//! Loading one whole would take an instruction and a register for each of its scalars, and storing
//! it as many again. As a copy, it becomes a loop.
//!
//! ```text
//! %all = load %a             =>    %x = load (element %a, 3)
//! %x = extract %all, 3             copy_deref %b, %a
//! store %b, %all
//! ```
//!
//! A part is loaded where the whole was, so it sees the same memory. A copy stands where the store
//! was, so it reads the original only if nothing can have written memory in between. Otherwise it
//! reads a *snapshot*: a local that is filled where the load was.

use ir_builder::Builder;
use ir_core::intrinsics::{Access, Align, CopyDeref, Load, Store};
use ir_core::{Inst, Modes, Name, Op, Shader, Table, Type, Value};

use super::is_per_invocation;
use crate::analysis::parts::leaf_count_is_within;

/// An aggregate with more leaves than this is large.
const MAX_SMALL_LEAVES: u32 = 128;

pub(super) fn is_large(shader: &Shader, ty: Type) -> bool {
    !ty.is_numeric() && !leaf_count_is_within(shader, ty, MAX_SMALL_LEAVES)
}

/// A large load that is about to go.
#[derive(Clone, Copy)]
struct LargeLoad {
    /// How many writes and control instructions come before it. Two instructions with the same
    /// epoch see the same memory.
    epoch: u32,
    /// The snapshot, once a store needs one.
    snapshot: Option<Value>,
}

/// Replaces each large load from `modes` that is only taken apart or stored to `modes`, by loads of
/// those parts and by copies.
pub(super) fn large_loads_to_copies(shader: &mut Shader, modes: Modes) {
    // A snapshot is a local, so locals must be among what is lowered.
    if !modes.contains(Modes::FUNCTION) {
        return;
    }
    if !shader
        .all_insts()
        .any(|inst| is_large_load(shader, modes, inst))
    {
        return;
    }
    let insts: Vec<_> = shader.all_insts().collect();
    let is_needed_whole = values_needed_whole(shader, modes, &insts);

    let mut large_loads = Table::<Value, Option<LargeLoad>>::new();
    let mut to_remove = Vec::new();
    let mut epoch = 0;
    for inst in insts {
        let op = shader.op(inst);
        let may_change_memory = op.is_control() || !shader.effects(inst).writes.is_empty();
        // The load of a part may be large itself, and then goes in its turn.
        let mut candidate = inst;
        let mut candidate_epoch = epoch;
        if let Op::Extract(index) = op
            && let Some(whole) = large_loads[shader.src(inst, 0)]
        {
            candidate = extract_to_load(shader, inst, index);
            candidate_epoch = whole.epoch;
        } else if let Some(store) = shader.intrinsic::<Store>(inst)
            && let Some(stored) = &mut large_loads[store.value]
        {
            store_to_copy(shader, inst, store, stored, epoch);
        }
        if !is_needed_whole[inst.value()] && is_large_load(shader, modes, candidate) {
            large_loads[candidate.value()] = Some(LargeLoad {
                epoch: candidate_epoch,
                snapshot: None,
            });
            to_remove.push(candidate);
        }
        epoch += u32::from(may_change_memory);
    }
    for load in to_remove {
        shader.remove(load);
    }
}

/// Whether an access is to lowered memory, and says nothing that a copy or a part would lose.
fn is_plain(shader: &Shader, modes: Modes, pointer: Value, access: Access, align: Align) -> bool {
    let mode = shader.mode(pointer);
    let is_lowered = mode.is_some_and(|mode| modes.contains(mode.set()));
    is_lowered && !access.is_volatile() && align == Align::NATURAL
}

fn is_large_load(shader: &Shader, modes: Modes, inst: Inst) -> bool {
    shader.intrinsic::<Load>(inst).is_some_and(|load| {
        is_large(shader, shader.ty(inst))
            && is_plain(shader, modes, load.pointer, load.access, load.align)
    })
}

/// The values that something other than an extract or a plain store uses.
fn values_needed_whole(shader: &Shader, modes: Modes, insts: &[Inst]) -> Table<Value, bool> {
    let mut is_needed = Table::new();
    for &inst in insts {
        let is_plain_store = shader
            .intrinsic::<Store>(inst)
            .is_some_and(|store| is_plain(shader, modes, store.pointer, store.access, store.align));
        if !is_plain_store && !matches!(shader.op(inst), Op::Extract(_)) {
            for src in shader.srcs(inst) {
                is_needed[src] = true;
            }
        }
    }
    is_needed
}

/// Replaces an extract from a large load by a load of that part, and returns the new load.
fn extract_to_load(shader: &mut Shader, extract: Inst, index: u32) -> Inst {
    let whole = shader.src(extract, 0);
    let mut load: Load = shader.intrinsic(whole).expect("the source is a large load");
    let mut b = Builder::replacing(shader, whole.inst());
    load.pointer = b.part(load.pointer, index);
    load.access |= b.declared_access(load.pointer);
    let part = b.emit(b.ty(extract), load);
    shader.replace(extract.value(), part);
    part.inst()
}

fn store_to_copy(
    shader: &mut Shader,
    inst: Inst,
    store: Store,
    stored: &mut LargeLoad,
    epoch: u32,
) {
    let load: Load = shader
        .intrinsic(store.value)
        .expect("the value is a large load");
    let mut copy = CopyDeref {
        target: store.pointer,
        source: load.pointer,
        access: store.access,
        source_access: load.access,
    };
    // Two buffers may overlap in part, which the sides of a copy must not.
    let is_in_scratch = |pointer| shader.mode(pointer).is_some_and(is_per_invocation);
    let may_overlap = !is_in_scratch(load.pointer) && !is_in_scratch(store.pointer);
    if stored.epoch != epoch || may_overlap {
        copy.source = *stored.snapshot.get_or_insert_with(|| {
            let mut b = Builder::replacing(shader, store.value.inst());
            let snapshot = b.local(Name::NONE, b.ty(store.value));
            b.effect(CopyDeref {
                target: snapshot,
                access: Access::NONE,
                ..copy
            });
            snapshot
        });
        copy.source_access = Access::NONE;
    }
    shader.set_intrinsic(inst, copy);
}
