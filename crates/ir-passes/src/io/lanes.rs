//! Semantic accesses, a component at a time.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_io_form, rewrite_each};
use ir_core::intrinsics::WriteMask;
use ir_core::{Inst, IoAccess, IoForm, IoSemantics, Scalar, Shader, Type, Value, Values};

/// Splits each load and store of a vector into one for each component.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_io_to_scalar(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_io_to_scalar", IoForm::Semantic)?;
    Ok(rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) if moved_type(b, inst, access).is_vector() => scalarize(b, access, |_| {}),
        _ => Rewrite::Keep,
    }))
}

/// The type that `access`, which is `inst`, loads or stores.
pub(super) fn moved_type(shader: &Shader, inst: Inst, access: IoAccess) -> Type {
    shader.ty(access.value.unwrap_or(inst.value()))
}

/// The semantics of component `index` of an access of type `ty`.
pub(super) fn lane(mut io: IoSemantics, ty: Type, index: u32) -> IoSemantics {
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
    let (ty, mut parts) = (moved_type(b, b.current(), access), Values::new());
    let result = b.current_type().with_components(1);
    for index in (0..ty.components()).filter(|&index| access.mask.contains(index)) {
        let mut scalar = access;
        (scalar.io, scalar.mask) = (lane(access.io, ty, index), WriteMask::ALL);
        scalar.value = access.value.map(|value| b.extract(value, index));
        adjust(&mut scalar.io);
        parts.push(b.emit_io(result, scalar));
    }
    if access.value.is_some() {
        Rewrite::Remove
    } else {
        Rewrite::Value(b.vector(&parts))
    }
}

/// The components that `take` picks from a vector. One that the module may only load, store and
/// convert is taken apart in 32 bits, which loses nothing.
pub(super) fn pick(
    b: &mut Builder<'_>,
    vector: Value,
    take: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    let ty = b.ty(vector);
    let Some(narrow) = ty.scalar().filter(|_| !b.origin.can_compute(ty)) else {
        return take(b, vector);
    };
    let wide = if narrow.is_float() {
        Scalar::F32
    } else {
        Scalar::U32
    };
    let widened = b.convert(vector, wide);
    let picked = take(b, widened);
    b.convert(picked, narrow)
}
