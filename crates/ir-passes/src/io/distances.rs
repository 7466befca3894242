//! Clip and cull distances in shared slots, as most hardware keeps them.

use ir_builder::{PassError, Progress, Rewrite, require_io_form, try_rewrite_each};
use ir_core::{IoForm, Location, Shader};

use super::lanes::scalarize;
use super::{Direction, Interface, fold_io_offsets};

/// Moves distances to [`Location::ClipCull`], where the cull distances follow the clip distances.
///
/// The number of clip distances on each side is the declared one, unless `clip_inputs` gives that
/// of the stage before: a consumer may declare fewer than its producer writes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn pack_clip_cull(
    shader: &mut Shader,
    clip_inputs: Option<u32>,
) -> Result<Progress, PassError> {
    require_io_form(shader, "pack_clip_cull", IoForm::Semantic)?;
    let interface = Interface::of(shader)?;
    let [inputs, outputs] =
        [Direction::Input, Direction::Output].map(|side| interface.distance_counts(side).0);
    let folded = fold_io_offsets(shader)?;
    let packed = try_rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Ok(Rewrite::Keep);
        };
        let clips = if access.kind.is_output() {
            outputs
        } else {
            clip_inputs.unwrap_or(inputs)
        };
        let (slot, shift) = match access.io.location {
            Location::Clip(slot) => (u32::from(slot), 0),
            Location::Cull(slot) => (u32::from(slot), clips),
            _ => return Ok(Rewrite::Keep),
        };
        if access.io.slots > 1 {
            return Err(PassError::not_ready(
                "pack_clip_cull",
                "direct accesses",
                "lower_indirect_io",
            ));
        }
        PassError::check_limit(
            "distances",
            u64::from(slot) * 4 + u64::from(shift),
            u16::MAX,
        )?;
        Ok(scalarize(b, access, |io| {
            let at = shift + slot * 4 + u32::from(io.component);
            (io.location, io.component) = (Location::ClipCull((at / 4) as u16), (at % 4) as u8);
        }))
    })?;
    Ok(folded | packed)
}
