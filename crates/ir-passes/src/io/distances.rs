//! Clip and cull distances in shared slots.
//!
//! The API has two arrays of distances. NVIDIA, Adreno, Intel and AMD have one of eight, and state
//! that says which of those clip and which cull.

use ir_builder::{PassError, Progress, Rewrite, require_io_form, try_rewrite_each};
use ir_core::{IoForm, Location, Shader};

use super::components::scalarize;
use super::sizes::SLOT_COMPONENTS;
use super::{Direction, Interface, fold_io_offsets};

const PASS: &str = "pack_clip_cull";

/// Moves distances to [`Location::ClipCull`], where the cull distances follow the clip distances.
///
/// The number of clip distances on each side is the declared one, unless `clip_inputs` gives that
/// of the stage before: a consumer may declare fewer than its producer writes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn pack_clip_cull(
    shader: &mut Shader,
    clip_inputs: Option<u32>,
) -> Result<Progress, PassError> {
    require_io_form(shader, PASS, IoForm::Semantic)?;
    let interface = Interface::of(shader)?;
    let (declared_clip_inputs, _) = interface.distance_counts(Direction::Input);
    let (clip_outputs, _) = interface.distance_counts(Direction::Output);
    let clip_inputs = clip_inputs.unwrap_or(declared_clip_inputs);
    let folded = fold_io_offsets(shader)?;
    let packed = try_rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Ok(Rewrite::Keep);
        };
        let (slot, distances_before) = match access.io.location {
            Location::Clip(slot) => (slot, 0),
            Location::Cull(slot) if access.kind.is_output() => (slot, clip_outputs),
            Location::Cull(slot) => (slot, clip_inputs),
            _ => return Ok(Rewrite::Keep),
        };
        if access.io.slots > 1 {
            return Err(PassError::not_ready(
                PASS,
                "direct accesses",
                "lower_indirect_io",
            ));
        }
        let slot_start = u64::from(distances_before) + u64::from(u32::from(slot) * SLOT_COMPONENTS);
        PassError::check_limit("distances", slot_start, u16::MAX)?;
        // The components of a vector may now lie in two slots.
        Ok(scalarize(b, access, |io| {
            let distance = slot_start as u32 + u32::from(io.component);
            io.location = Location::ClipCull((distance / SLOT_COMPONENTS) as u16);
            io.component = (distance % SLOT_COMPONENTS) as u8;
        }))
    })?;
    Ok(folded | packed)
}
