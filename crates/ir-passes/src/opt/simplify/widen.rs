//! Loading a whole vector in place of one component, from memory that never changes.
//!
//! Value numbering then merges the loads of the vector's components into one:
//!
//! ```text
//! %x = load (element @color, 0)            %color = load @color
//! %y = load (element @color, 1)     =>     %x = extract %color, 0
//!                                          %y = extract %color, 1
//! ```
//!
//! That reads more than the source did. In a uniform buffer the rest of the vector may not be
//! bound, so there it has to be known to be: see [`extents`](super::extents).

use ir_builder::Builder;
use ir_core::intrinsics::{Align, Load};
use ir_core::{Effects, Flags, Inst, Mode, Modes, Op};

use super::Walk;
use crate::analysis::parts::known_index;

impl Walk<'_> {
    /// Widens the pure instruction `inst`, if it is such a load. Returns whether it did.
    #[inline]
    pub(super) fn widen_load(&mut self, inst: Inst) -> bool {
        let shader = &*self.shader;
        let ty = shader.ty(inst);
        if ty.is_scalar()
            && self.options.restructure
            && let Some(load) = shader.intrinsic::<Load>(inst)
            && let Some(pointer) = shader.deref_parent(load.pointer)
            && let Some(vector) = shader.pointee(pointer)
            && vector.is_vector()
            && let Some(component) = known_index(shader, load.pointer)
            && shader.origin.can_compute(ty)
            && !shader.flags(load.pointer).contains(Flags::NON_UNIFORM)
            && load.align == Align::NATURAL
        {
            let state = &*self.state;
            let is_last_component = component + 1 == vector.components();
            let is_bound = shader.mode(pointer) != Some(Mode::Ubo)
                || is_last_component
                || state.extents.covers(shader, &state.scopes, pointer);
            if is_bound {
                let mut b = Builder::replacing(self.shader, inst);
                let whole = b.emit(vector, Load { pointer, ..load });
                self.shader.set_op(inst, Op::Extract(component));
                self.shader.set_srcs(inst, &[whole]);
                self.mark_changed(inst);
                self.changed = true;
                return true;
            }
        }
        false
    }

    /// If the pure instruction `inst` loads from a uniform buffer, notes that so much is bound.
    #[inline]
    pub(super) fn note_uniform_load(&mut self, inst: Inst, effects: Effects) {
        if effects.reads == Modes::UBO
            && let Some(Load { pointer, .. }) = self.shader.intrinsic(inst)
        {
            let state = &mut *self.state;
            state.extents.note_read(self.shader, &state.scopes, pointer);
        }
    }
}
