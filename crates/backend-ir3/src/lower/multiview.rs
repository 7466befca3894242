//! Lowers multiview in a vertex shader (`tu_nir_lower_multiview.cc`).
//!
//! The hardware can run the shader once for each view. It can also run it once for all, and take a
//! position for each view. That is possible where nothing but the position depends on the view, so
//! what depends on it is copied for each, with the index as a constant:
//!
//! ```text
//! %m = load_ubo %buffer, %view × 64         %m0 = load_ubo %buffer, 0
//! store_output %m × %p, io=position    =>   %m1 = load_ubo %buffer, 64
//!                                           position 0 = %m0 × %p; position 1 = %m1 × %p
//! ```
//!
//! The copies stand where the original stood and have no effects, so each gives what the original
//! gives for its view.
//!
//! With several positions the hardware draws every view up to the last, whatever the mask, and parts
//! before the a650 always do. A view that is not in the mask gets a position of 0, which is clipped.

use std::collections::BTreeSet;

use ir_backend::slot;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{
    BuiltIn, Inst, IoAccess, Modes, Name, Op, Shader, Table, Traits, Type, Value, Values,
};

use crate::Key;
use crate::hardware::{VEC4_DWORDS, limits};

/// The most positions that work on parts before the a650. Later ones take one for every view.
const MOST_POSITIONS_BEFORE_A650: u32 = 10;

/// The views up to the last of `mask`.
pub(crate) fn view_count(mask: u32) -> u32 {
    u32::BITS - mask.leading_zeros()
}

/// For each view up to the last, a local for each component of its position.
pub(super) type ViewPositions = Vec<[Value; VEC4_DWORDS as usize]>;

/// Stores the position of each view in locals, if that is possible. Otherwise there are no locals,
/// and the shader is unchanged.
pub(super) fn split_position(shader: &mut Shader, key: &Key) -> ViewPositions {
    let views = view_count(key.view_mask);
    let most = if key.a650 {
        limits::VIEWS
    } else {
        MOST_POSITIONS_BEFORE_A650
    };
    if !(2..=most).contains(&views) || !has_room(shader, views) {
        return Vec::new();
    }
    let Some(varies) = values_that_vary(shader) else {
        return Vec::new();
    };

    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let zero = b.imm_f32(0.0);
    let mut zeroed_local = |_| {
        let local = b.local(Name::NONE, Type::F32);
        b.store(local, zero);
        local
    };
    let positions: ViewPositions = (0..views)
        .map(|_| std::array::from_fn(&mut zeroed_local))
        .collect();

    let drawn = (0..views).filter(|view| key.view_mask >> view & 1 == 1);
    let mut copies: Vec<_> = drawn
        .map(|view| (view, Table::<Value, Option<Value>>::new()))
        .collect();
    rewrite_each(shader, |b, inst| {
        if let Some(store) = position_access(b, inst) {
            let stored = store.value.expect("the position is not read back");
            for (view, copy) in &copies {
                store_components(
                    b,
                    &positions[*view as usize],
                    store,
                    copy[stored].unwrap_or(stored),
                );
            }
            return Rewrite::Remove;
        }
        if !varies[inst.value()] {
            return Rewrite::Keep;
        }
        b.use_flags(b.flags(inst));
        for (view, copy) in &mut copies {
            let srcs: Values = b.srcs(inst).map(|src| copy[src].unwrap_or(src)).collect();
            copy[inst.value()] = Some(match b.op(inst) {
                _ if is_view_index(b, inst) => b.imm_int(b.ty(inst), (*view).into()),
                op @ Op::Intrinsic(..) => b.push(op, b.ty(inst), &srcs).value(),
                op => b.compute(op, b.ty(inst), &srcs),
            });
        }
        Rewrite::Changed
    });
    positions
}

fn store_components(b: &mut Builder<'_>, locals: &[Value], store: IoAccess, stored: Value) {
    for component in
        (0..b.ty(stored).components()).filter(|&component| store.mask.contains(component))
    {
        let value = b.extract(stored, component);
        let value = b.bitcast(value, Type::F32);
        b.store(
            locals[usize::from(store.io.component) + component as usize],
            value,
        );
    }
}

fn position_access(shader: &Shader, inst: Inst) -> Option<IoAccess> {
    shader
        .io_access(inst)
        .filter(|access| access.io.location == slot::POSITION)
}

fn is_view_index(shader: &Shader, inst: Inst) -> bool {
    shader
        .intrinsic(inst)
        .is_some_and(|LoadSystemValue { which }| which == BuiltIn::VIEW_INDEX)
}

/// Whether there is a position, and the varying store has an entry for each view's.
fn has_room(shader: &Shader, views: u32) -> bool {
    let stores = shader.io_accesses().filter(|(_, access)| access.is_store());
    let slots: BTreeSet<_> = stores.map(|(_, store)| store.io.location).collect();
    slots.contains(&slot::POSITION) && slots.len() as u32 + views - 1 <= limits::VPC_ENTRIES
}

/// The values that depend on the view, unless it also decides a branch or anything but the position,
/// or the shader must run for each view because it writes memory.
fn values_that_vary(shader: &Shader) -> Option<Table<Value, bool>> {
    let mut varies = Table::<Value, bool>::with_bound(shader.inst_bound());
    for inst in shader.all_insts() {
        if let Some(access) = position_access(shader, inst) {
            if !access.is_store() || access.io.xfb.is_some() {
                return None;
            }
            continue;
        }
        let effects = shader.effects(inst);
        if effects
            .writes
            .intersects(Modes::SSBO | Modes::GLOBAL | Modes::IMAGE)
        {
            return None;
        }
        if is_view_index(shader, inst) || shader.srcs(inst).any(|src| varies[src]) {
            let can_be_copied =
                effects.has(Traits::CAN_ELIMINATE) && !effects.has(Traits::CONVERGENT);
            if shader.op(inst).is_control() || !can_be_copied {
                return None;
            }
            varies[inst.value()] = true;
        }
    }
    Some(varies)
}

/// For a shader that runs for each view: whether this view is in the mask, if the hardware may run
/// it for one that is not.
pub(super) fn is_view_drawn(b: &mut Builder<'_>, key: &Key) -> Option<Value> {
    let has_holes = key.view_mask.count_ones() < view_count(key.view_mask);
    if key.a650 || !has_holes {
        return None;
    }
    let view = b.system_value(Type::U32, BuiltIn::VIEW_INDEX);
    let mask = b.imm_u32(key.view_mask);
    let shifted = b.ushr(mask, view);
    let bit = b.iand_imm(shifted, 1);
    Some(b.ine_imm(bit, 0))
}
