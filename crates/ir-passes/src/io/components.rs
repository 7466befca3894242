//! Semantic accesses, a component at a time.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{IoAccess, IoForm, IoSemantics, Scalar, Shader, Type, Value, Values};

/// Splits each load and store of a vector into one for each component.
///
/// Adreno interpolates one component with each instruction. On any hardware, a component that
/// nothing uses can then be removed on its own.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_io_to_scalar(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_io_to_scalar", IoForm::Semantic)?;
    Ok(rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) if access.ty(b, inst).is_vector() => scalarize(b, access, |_| {}),
        _ => Rewrite::Keep,
    }))
}

/// The components of its type `ty` that `access` touches: all for a load, and the mask's for a store.
pub(super) fn touched_components(access: IoAccess, ty: Type) -> impl Iterator<Item = u32> {
    (0..ty.components()).filter(move |&index| access.mask.contains(index))
}

/// A bit for each 32-bit component that `access` touches, counted from its own first.
pub(super) fn touched_words(access: IoAccess, ty: Type) -> u32 {
    let width = IoSemantics::width(ty);
    let one_component = (1 << width) - 1;
    touched_components(access, ty).fold(0, |mask, index| mask | one_component << (index * width))
}

/// The semantics of component `index` of an access of type `ty`.
pub(super) fn component_semantics(mut io: IoSemantics, ty: Type, index: u32) -> IoSemantics {
    io.component += (index * IoSemantics::width(ty)) as u8;
    if let Some(xfb) = &mut io.xfb {
        xfb.offset = xfb.offset.saturating_add((index * ty.bits() / 8) as u16);
    }
    io
}

/// Replaces the current access by scalar ones, whose semantics `adjust` may change.
pub(crate) fn scalarize(
    b: &mut Builder<'_>,
    access: IoAccess,
    adjust: impl Fn(&mut IoSemantics),
) -> Rewrite {
    let ty = access.ty(b, b.current());
    let result_type = b.current_type().with_components(1);
    let mut results = Values::new();
    for index in touched_components(access, ty) {
        let mut scalar = access;
        scalar.io = component_semantics(access.io, ty, index);
        scalar.mask = WriteMask::ALL;
        scalar.value = access.value.map(|value| b.extract(value, index));
        adjust(&mut scalar.io);
        results.push(b.emit_io(result_type, scalar));
    }
    if access.is_store() {
        Rewrite::Remove
    } else {
        Rewrite::Value(b.vector(&results))
    }
}

/// The components that `pick` takes from a vector.
///
/// With only a storage capability for a narrow type, a module may load, store and convert its
/// vectors, but not take them apart. Such a vector is taken apart in 32 bits, which loses nothing.
pub(super) fn pick_components(
    b: &mut Builder<'_>,
    vector: Value,
    pick: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let ty = b.ty(vector);
    if b.origin.can_compute(ty) {
        return pick(b, vector);
    }
    let narrow = ty.scalar().expect("a vector has a scalar type");
    let wide = if narrow.is_float() {
        Scalar::F32
    } else {
        Scalar::U32
    };
    let widened = b.convert(vector, wide);
    let picked = pick(b, widened);
    b.convert(picked, narrow)
}
