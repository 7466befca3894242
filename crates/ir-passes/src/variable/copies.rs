//! Copies as loads and stores.

use ir_builder::{Builder, Progress, Rewrite, rewrite};
use ir_core::intrinsics::{CopyDeref, Load, Store};
use ir_core::{Inst, Shader};

/// Turns each `copy` into a load and a store of the whole value.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_copies(shader: &mut Shader) -> Progress {
    rewrite(shader, |b, copy: CopyDeref| {
        load_and_store(b, copy);
        Rewrite::Remove
    })
}

/// Adds the load and the store that do what `copy` does, and returns the load.
pub(super) fn load_and_store(b: &mut Builder<'_>, copy: CopyDeref) -> Inst {
    let ty = b.pointee(copy.source).expect("a copy reads a deref");
    let load = Load {
        access: copy.source_access,
        ..Load::plain(copy.source)
    };
    let value = b.emit(ty, load);
    b.effect(Store {
        access: copy.access,
        ..Store::plain(copy.target, value)
    });
    value.inst()
}
