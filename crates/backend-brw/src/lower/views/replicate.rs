//! A vertex shader that writes a position for each of two views, so that it runs once for both.
//!
//! That works if nothing else depends on the view. The instructions that lead from the view index to
//! the position are copied for each view, with its number as a constant:
//!
//! ```text
//! %p = fadd %a, (u2f view_index)      %p0 = fadd %a, 0.0;  store_output %p0, io=position
//! store_output %p, io=position    ->  %p1 = fadd %a, 1.0;  store_output %p1, io=(the next slot)
//! ```
//!
//! Each copy stands where its original did, under the same branches. That is sound because no branch,
//! jump or write to memory takes a value that depends on the view: such a shader is instanced instead.

use ir_backend::slot::POSITION;
use ir_builder::{Rewrite, rewrite_each};
use ir_core::intrinsics::LoadSystemValue;
use ir_core::{BuiltIn, Inst, IoAccess, Op, Shader, Table, Traits, Type, Value, Values};
use ir_passes::opt;

use crate::layout::Multiview;
use crate::layout::map::SECOND_POSITION;

/// ANV replicates for this many views, and finds instancing no slower for more.
pub(super) const VIEWS: u32 = 2;

fn is_view_index(shader: &Shader, inst: Inst) -> bool {
    shader.intrinsic(inst)
        == Some(LoadSystemValue {
            which: BuiltIn::VIEW_INDEX,
        })
}

fn position_access(shader: &Shader, inst: Inst) -> Option<IoAccess> {
    shader
        .io_access(inst)
        .filter(|access| access.io.location == POSITION)
}

pub(super) fn only_position_depends_on_view(shader: &Shader) -> bool {
    let mut depends = Table::<Value, bool>::with_bound(shader.inst_bound());
    for inst in shader.all_insts() {
        if let Some(access) = position_access(shader, inst) {
            // Reading it back, or capturing it, would need to know which view is meant.
            if !access.is_store() || access.io.xfb.is_some() {
                return false;
            }
        } else if is_view_index(shader, inst) || shader.srcs(inst).any(|src| depends[src]) {
            let can_copy = match shader.op(inst) {
                Op::Alu(_) | Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => {
                    true
                }
                Op::Intrinsic(..) => shader.effects(inst).has(Traits::CAN_ELIMINATE),
                _ => false,
            };
            if !can_copy {
                return false;
            }
            depends[inst.value()] = true;
        }
    }
    true
}

pub(super) fn lower(shader: &mut Shader, multiview: Multiview) {
    // For each view, the copy of each value that depends on it.
    let mut copies = [(); VIEWS as usize]
        .map(|()| Table::<Value, Option<Value>>::with_bound(shader.inst_bound()));
    rewrite_each(shader, |b, inst| {
        let store = position_access(b, inst);
        let slots = [POSITION, SECOND_POSITION];
        for ((view, copies), slot) in multiview.views().zip(&mut copies).zip(slots) {
            let copy_of = |value: Value| copies[value];
            if let Some(mut store) = store {
                store.value = store.value.map(|value| copy_of(value).unwrap_or(value));
                store.io.location = slot;
                b.emit_io(Type::VOID, store);
            } else if is_view_index(b, inst) {
                copies[inst.value()] = Some(b.imm_int(b.ty(inst), view.into()));
            } else if b.srcs(inst).any(|src| copy_of(src).is_some()) {
                let srcs: Values = b
                    .srcs(inst)
                    .map(|src| copy_of(src).unwrap_or(src))
                    .collect();
                copies[inst.value()] = Some(b.compute(b.op(inst), b.ty(inst), &srcs));
            }
        }
        if store.is_some() {
            Rewrite::Remove
        } else {
            Rewrite::Keep
        }
    });
    // The originals are unused now.
    opt::remove_dead_code(shader);
}
