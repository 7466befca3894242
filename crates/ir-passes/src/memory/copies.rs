//! Large values that only pass from memory to memory.
//!
//! Loading one whole would take an instruction and a register for each of its scalars, and storing
//! it as many again. As a copy, it becomes a loop.

use ir_builder::Builder;
use ir_core::intrinsics::{Access, Align, CopyDeref, Load, Store};
use ir_core::{Inst, Mode, Modes, Name, Op, Shader, Table, Type, Value};

use crate::analysis::parts::leaf_count_is_within;

/// An aggregate with more leaves than this is large.
const MOST_LEAVES: u32 = 128;

pub(super) fn is_large(shader: &Shader, ty: Type) -> bool {
    !ty.is_numeric() && !leaf_count_is_within(shader, ty, MOST_LEAVES)
}

/// A large load that is about to go.
#[derive(Clone, Copy)]
struct Held {
    /// How many writes and control instructions come before it.
    epoch: u32,
    /// A local with what it loaded, once a store needs one.
    snapshot: Option<Value>,
}

/// Replaces each large load from `modes` that is only taken apart or stored to `modes`, by loads of
/// those parts and by copies.
pub(super) fn loads_to_copies(shader: &mut Shader, modes: Modes) {
    let is_plain = |shader: &Shader, pointer, access: Access, align| {
        let is_lowered = shader
            .mode(pointer)
            .is_some_and(|mode| modes.contains(mode.set()));
        is_lowered && !access.is_volatile() && align == Align::NATURAL
    };
    let is_large_load = |shader: &Shader, inst| {
        shader.intrinsic(inst).is_some_and(|it: Load| {
            is_large(shader, shader.ty(inst)) && is_plain(shader, it.pointer, it.access, it.align)
        })
    };
    if !modes.contains(Modes::FUNCTION) || !shader.all_insts().any(|it| is_large_load(shader, it)) {
        return;
    }
    let insts: Vec<_> = shader.all_insts().collect();
    let mut is_needed: Table<Value, bool> = Table::new();
    for &inst in &insts {
        let is_store = |it: Store| is_plain(shader, it.pointer, it.access, it.align);
        if !matches!(shader.op(inst), Op::Extract(_))
            && !shader.intrinsic(inst).is_some_and(is_store)
        {
            shader.srcs(inst).for_each(|src| is_needed[src] = true);
        }
    }

    let (mut held, mut loads, mut epoch) = (Table::<Value, Option<Held>>::new(), Vec::new(), 0);
    for inst in insts {
        let (op, mut loaded) = (shader.op(inst), (inst, epoch));
        let changes_memory = op.is_control() || !shader.effects(inst).writes.is_empty();
        if let Op::Extract(index) = op
            && let Some(whole) = held[shader.src(inst, 0)]
        {
            loaded = (load_part(shader, inst, index), whole.epoch);
        } else if let Some(store) = shader.intrinsic::<Store>(inst)
            && let Some(whole) = &mut held[store.value]
        {
            copy(shader, inst, store, whole, epoch);
        }
        if !is_needed[inst.value()] && is_large_load(shader, loaded.0) {
            held[loaded.0.value()] = Some(Held {
                epoch: loaded.1,
                snapshot: None,
            });
            loads.push(loaded.0);
        }
        epoch += u32::from(changes_memory);
    }
    loads.into_iter().for_each(|load| shader.remove(load));
}

/// Reads the part where the whole was read, since memory may change in between.
fn load_part(shader: &mut Shader, extract: Inst, index: u32) -> Inst {
    let whole = shader.src(extract, 0);
    let load: Load = shader.intrinsic(whole).expect("only loads are held");
    let mut b = Builder::replacing(shader, whole.inst());
    let pointer = b.part(load.pointer, index);
    let access = load.access | b.declared_access(pointer);
    let part = b.emit(
        b.ty(extract),
        Load {
            pointer,
            access,
            ..load
        },
    );
    shader.replace(extract.value(), part);
    part.inst()
}

fn copy(shader: &mut Shader, inst: Inst, store: Store, whole: &mut Held, epoch: u32) {
    let load: Load = shader.intrinsic(store.value).expect("only loads are held");
    let mut copy = CopyDeref {
        target: store.pointer,
        source: load.pointer,
        access: store.access,
        source_access: load.access,
    };
    // Two buffers may overlap in part, which a copy must not.
    let is_own = |pointer| matches!(shader.mode(pointer), Some(Mode::Function | Mode::Private));
    if whole.epoch != epoch || !(is_own(load.pointer) || is_own(store.pointer)) {
        copy.source = *whole.snapshot.get_or_insert_with(|| {
            let mut b = Builder::replacing(shader, store.value.inst());
            let target = b.local(Name::NONE, b.ty(store.value));
            b.effect(CopyDeref {
                target,
                access: Access::NONE,
                ..copy
            });
            target
        });
        copy.source_access = Access::NONE;
    }
    shader.set_intrinsic(inst, copy);
}
