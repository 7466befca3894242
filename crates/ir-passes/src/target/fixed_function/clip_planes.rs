//! OpenGL's user clip planes, for hardware that clips only by distances that the shader writes.
//!
//! Adreno is one: its driver hands the vertex shader the planes as constants.

use ir_builder::{PassError, Progress, require_io_form};
use ir_core::intrinsics::LoadUserClipPlane;
use ir_core::{BuiltIn, IoForm, IoSemantics, Location, Shader};

use super::{as_vec4, stores_floats};
use crate::io::{GatheredOutput, gather_outputs};

const POSITION: Location = Location::BuiltIn(BuiltIn::POSITION);
const DISTANCES_IN_SLOT: u32 = 4;

/// Writes clip distance n as the position's distance from plane n, for each bit of `planes`. Lower
/// distances that are off become 0. A shader that writes its own distances is left alone.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_clip_planes(shader: &mut Shader, planes: u8) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_clip_planes", IoForm::Semantic)?;
    let is_clip_slot = |location| matches!(location, Location::Clip(_) | Location::ClipCull(_));
    if planes == 0 || stores_floats(shader, is_clip_slot) {
        return Ok(Progress::Unchanged);
    }
    if shader.stage().is_some_and(|stage| stage.shares_outputs()) {
        let construct = "user clip planes in this stage";
        let advice = "apply them to a vertex, tessellation evaluation or geometry shader";
        return Err(PassError::unsupported(construct, advice));
    }
    if !stores_floats(shader, |location| location == POSITION) {
        return Ok(Progress::Unchanged);
    }
    let last_plane = planes.ilog2();
    let is_position = |io: IoSemantics| io.location == POSITION;
    gather_outputs(shader, is_position, |b, outputs| {
        // An emit to another stream has no position.
        let Some(first) = outputs.first() else {
            return Ok(());
        };
        for output in outputs {
            output.store(b);
        }
        let position = as_vec4(b, outputs);
        for plane in 0..=last_plane {
            let mut value = b.imm_f32(0.0);
            if planes & (1 << plane) != 0 {
                let equation = b.emit(b.ty(position), LoadUserClipPlane { plane });
                value = b.dot(position, equation);
            }
            let slot = Location::Clip((plane / DISTANCES_IN_SLOT) as u16);
            let mut io = IoSemantics::new(slot, (plane % DISTANCES_IN_SLOT) as u8);
            io.stream = first.io.stream;
            GatheredOutput { io, value }.store(b);
        }
        Ok(())
    })
}
