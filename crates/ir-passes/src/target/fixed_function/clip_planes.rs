//! OpenGL's user clip planes.

use ir_builder::{PassError, Progress, require_io_form};
use ir_core::intrinsics::LoadUserClipPlane;
use ir_core::{BuiltIn, IoForm, IoSemantics, Location, Shader};

use super::super::{GatheredOutput, gather_outputs};
use super::{vec4, writes};

const POSITION: Location = Location::BuiltIn(BuiltIn::POSITION);

/// Writes clip distance n as the position's distance from plane n, for each bit of `planes`. Lower
/// distances that are off become 0. A shader that writes its own distances is left alone.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_clip_planes(shader: &mut Shader, planes: u8) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_clip_planes", IoForm::Semantic)?;
    let clips = writes(shader, |at| {
        matches!(at, Location::Clip(_) | Location::ClipCull(_))
    });
    let Some(last) = planes.checked_ilog2().filter(|_| !clips) else {
        return Ok(Progress::Unchanged);
    };
    if shader.stage().is_some_and(|stage| stage.shares_outputs()) {
        let advice = "apply them to a vertex, tessellation evaluation or geometry shader";
        return Err(PassError::unsupported(
            "user clip planes in this stage",
            advice,
        ));
    }
    if !writes(shader, |at| at == POSITION) {
        return Ok(Progress::Unchanged);
    }
    gather_outputs(
        shader,
        |io| io.location == POSITION,
        |b, outputs| {
            let Some(first) = outputs.first() else {
                return Ok(());
            };
            outputs.iter().for_each(|output| output.store(b));
            let position = vec4(b, outputs);
            for plane in 0..=last {
                let mut value = b.imm_f32(0.0);
                if planes >> plane & 1 == 1 {
                    let equation = b.emit(b.ty(position), LoadUserClipPlane { plane });
                    value = b.dot(position, equation);
                }
                let mut io = IoSemantics::new(Location::Clip(plane as u16 / 4), plane as u8 % 4);
                io.stream = first.io.stream;
                GatheredOutput { io, value }.store(b);
            }
            Ok(())
        },
    )
}
