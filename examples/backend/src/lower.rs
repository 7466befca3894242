//! From semantic I/O to Toy's intrinsics.
//!
//! By now each access is of one 32-bit scalar, with no dynamic offset. So it becomes one intrinsic,
//! and only its address has to be worked out. If varyings start at slot 1:
//!
//! ```text
//! store_output %fog, 0, io=generic1.w    ->    store_vertex_toy %fog, word=11
//! ```

use ir_backend::ir_builder::{Builder, PassError, Progress, Rewrite, try_rewrite_each};
use ir_backend::ir_core::{IoAccess, IoFlags, IoForm, IoKind, IoSemantics, Location, Shader};

use crate::Layout;
use crate::intrinsics::{LoadAttributeToy, LoadVaryingToy, StoreColorToy, StoreVertexToy};
use crate::layout::{RECORD_SLOTS, WORDS_IN_A_SLOT};

/// Replaces every semantic load and store, and leaves the shader's I/O in driver form.
pub(crate) fn lower_io(shader: &mut Shader, layout: &Layout) -> Result<Progress, PassError> {
    try_rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) => lower_access(b, access, layout),
        None => Ok(Rewrite::Keep),
    })?;
    shader.io_form = IoForm::Driver;
    Ok(Progress::Changed)
}

fn lower_access(
    b: &mut Builder<'_>,
    access: IoAccess,
    layout: &Layout,
) -> Result<Rewrite, PassError> {
    let word = address(access.io, layout)?;
    if let Some(value) = access.value {
        match access.io.location {
            Location::Color(_) => b.effect(StoreColorToy { value, word }),
            _ => b.effect(StoreVertexToy { value, word }),
        };
        return Ok(Rewrite::Remove);
    }

    let ty = b.current_type();
    if let Location::Attribute(_) = access.io.location {
        return Ok(Rewrite::Value(b.emit(ty, LoadAttributeToy { word })));
    }
    let barycentric = match access.kind {
        IoKind::Interpolated(weights) => Some(weights),
        IoKind::Input => None,
        _ => {
            return Err(unsupported(
                access.io,
                "reads only flat and interpolated inputs",
            ));
        }
    };
    let load = LoadVaryingToy { barycentric, word };
    Ok(Rewrite::Value(b.emit(ty, load)))
}

/// The word that an access reaches. What Toy lacks must be an error here: to drop it would give a
/// shader that compiles and draws the wrong thing.
fn address(io: IoSemantics, layout: &Layout) -> Result<u32, PassError> {
    if io.xfb.is_some() {
        return Err(unsupported(io, "has no transform feedback"));
    }
    if io.flags.contains(IoFlags::DUAL_SOURCE) {
        return Err(unsupported(io, "has no dual-source blending"));
    }
    let Some(slot) = layout.slot_of(io.location) else {
        return Err(unsupported(io, "has no built-in I/O but the position"));
    };
    if let Location::Generic(_) = io.location {
        PassError::check_limit("slots in a vertex's record", slot + 1, RECORD_SLOTS)?;
    }
    Ok(slot * WORDS_IN_A_SLOT + u32::from(io.component))
}

fn unsupported(io: IoSemantics, why: &str) -> PassError {
    let advice = format!("Toy {why}, so do without it");
    PassError::unsupported(format!("`{io}`"), advice)
}
