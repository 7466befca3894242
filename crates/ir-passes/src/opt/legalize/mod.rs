//! Makes the raw output of an HLSL front end legal for Vulkan.
//!
//! HLSL can copy a texture into a struct, pass any variable by reference, and interpolate a copy of
//! an input. DXC and glslang translate that literally, and count on an optimiser to remove it. The
//! usual passes remove most. What is here finds the [`Flaw`]s that are left, and takes the steps that
//! the optimiser would not take for size or speed alone:
//!
//! | step | when |
//! |---|---|
//! | inline every call | first |
//! | [`casts`]: give a by-reference argument its own storage class back | first |
//! | [`origins`]: interpolate the input itself, and update the image itself | once the copy is a value |
//! | [`loops`]: unroll the loops that a flaw depends on | if that is not enough |
//! | make values of the locals in which branches choose a resource | last |
//!
//! The last step leaves the choice to the SPIR-V writer, which can make it between the elements of
//! one array.

mod casts;
mod flaws;
mod locations;
mod loops;
mod origins;

use ir_builder::{PassError, Progress};
use ir_core::Shader;

pub(super) use self::flaws::looks_raw;
use self::flaws::{Flaw, find_flaws};
use super::pipeline::Run;
use crate::function::inline_all;
use crate::growth::Budget;
use crate::io::Direction;
use crate::variable::{globals_to_locals, promote_chosen_handles};

/// The most steps. Each level of a loop nest may take one.
const MAX_STEPS: usize = 32;

/// Fails, naming the line, if `shader` still has something that only raw HLSL output may have.
///
/// OpenGL, and Vulkan with some features, take stored images, computed texel offsets and inputs that
/// share a location. Those count only if `for_any_vulkan` is set.
pub fn check_legal(shader: &Shader, for_any_vulkan: bool) -> Result<(), PassError> {
    if !for_any_vulkan && !looks_raw(shader) {
        return Ok(());
    }
    let flaws = find_flaws(shader, for_any_vulkan);
    let counted = flaws
        .iter()
        .filter(|flaw| for_any_vulkan || flaw.is_never_legal());
    // The first flaw that has a line is the most use to the reader.
    if let Some(flaw) = counted.min_by_key(|flaw| shader.position(shader.loc(flaw.inst)).is_none())
    {
        return Err(flaw.error(shader));
    }
    if for_any_vulkan {
        locations::check_side(shader, Direction::Input)?;
        locations::check_side(shader, Direction::Output)?;
    }
    Ok(())
}

/// The steps that must come before any optimisation, which trusts a pointer's storage class.
pub(super) fn prepare(run: &mut Run<'_>) {
    let has_calls = run.shader.functions().nth(1).is_some();
    if has_calls && !find_flaws(run.shader, true).is_empty() {
        // A shader that is too large for this keeps its flaws, and `check_legal` names one.
        run.pass("inline_all", |shader| {
            inline_all(shader).unwrap_or_default()
        });
    }
    run.pass("resolve_pointer_casts", casts::resolve_pointer_casts);
    run.pass("isolate_copies", origins::isolate_copies);
}

/// Takes steps while flaws are left, with `optimize` after each.
pub(super) fn finish(
    run: &mut Run<'_>,
    for_any_vulkan: bool,
    budget: &mut Budget,
    mut optimize: impl FnMut(&mut Run<'_>),
) {
    for _ in 0..MAX_STEPS {
        let flaws = find_flaws(run.shader, for_any_vulkan);
        if flaws.is_empty() || !step(run, &flaws, budget).changed() {
            break;
        }
        run.pass("globals_to_locals", globals_to_locals);
        optimize(run);
    }
    if for_any_vulkan {
        run.pass("remove_clashing_inputs", locations::remove_clashing_inputs);
    }
}

/// Takes the mildest step that changes anything.
fn step(run: &mut Run<'_>, flaws: &[Flaw], budget: &mut Budget) -> Progress {
    let mut progress = run.pass("point_at_originals", origins::point_at_originals);
    if !progress.changed() {
        progress = run.pass("unroll_for_flaws", |shader| {
            loops::unroll_for_flaws(shader, flaws, budget)
        });
    }
    if !progress.changed() {
        progress = run.pass("promote_chosen_handles", promote_chosen_handles);
    }
    progress
}
