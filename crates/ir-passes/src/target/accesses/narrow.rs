//! Drops the unused components at either end of a load.
//!
//! ```text
//! %v: f32x4 = load_ubo %b, 16, align=16     =>    %z: f32 = load_ubo %b, 24, align=8
//! %z: f32 = extract %v, 2
//! ```

use ir_builder::{Progress, Rewrite, rewrite_each};
use ir_core::Shader;
use ir_core::intrinsics::{Access, Align};

use super::explicit::ExplicitAccess;
use super::known_alignment;
use crate::analysis::components::used_components;

/// Narrows each explicit load to the run of components from the first that is used to the last.
#[tracing::instrument(level = "debug", skip_all)]
pub fn narrow_accesses(shader: &mut Shader) -> Progress {
    let used = used_components(shader);
    rewrite_each(shader, |b, inst| {
        let ty = b.ty(inst);
        let mask = used[inst.value()] & ((1 << ty.components()) - 1);
        if !ty.is_vector() || mask == 0 {
            return Rewrite::Keep;
        }
        let first = mask.trailing_zeros();
        let count = mask.ilog2() + 1 - first;
        let Some(load) = ExplicitAccess::of(b, inst).filter(|_| count < ty.components()) else {
            return Rewrite::Keep;
        };
        if b.access(inst).is_some_and(Access::is_volatile) {
            return Rewrite::Keep;
        }

        let skipped_bytes = first * ty.bits() / 8;
        let offset = b.iadd_imm(load.offset, skipped_bytes);
        let align = Align::bytes(known_alignment(load.align, ty)).offset_by(skipped_bytes);
        let narrow =
            ExplicitAccess::emit_like(b, inst, ty.with_components(count), None, offset, align);
        let mut components = vec![b.undef(ty.with_components(1)); ty.components() as usize];
        components[first as usize..][..count as usize].copy_from_slice(&b.components(narrow));
        Rewrite::Value(b.vector(&components))
    })
}
