//! Lowers a fragment shader's inputs and outputs.
//!
//! Each input is read a dword at a time, as [`interpolation`] describes.
//!
//! Outputs are no memory: the hardware takes them from registers when the shader ends. So they wait
//! in locals, and each dword gets one `fs_out_nv` at the end, however often the shader wrote it.
//!
//! ```text
//! store_output %xy, 0, io=color1    =>    ...
//! ...                                     fs_out_nv %x, base=0x10
//!                                         fs_out_nv %y, base=0x14
//!                                         copy_fs_outputs_nv
//! ```

use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::{IoAccess, IoKind, Shader, Value};
use ir_passes::io::Direction;
use ir_passes::opt::remove_dead_code;
use ir_passes::target::gather_outputs;

use super::{Context, interpolation};
use crate::intrinsics::{CopyFsOutputsNv, FsOutNv};

pub(super) fn lower(shader: &mut Shader, context: &Context<'_>) -> Result<(), PassError> {
    lower_outputs(shader, context)?;
    try_rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) => load_input(b, context, access).map(Rewrite::Value),
        None => Ok(Rewrite::Keep),
    })?;
    // `ipa_nv` takes no weights, so each `load_barycentric` is unused now.
    remove_dead_code(shader);
    Ok(())
}

fn lower_outputs(shader: &mut Shader, context: &Context<'_>) -> Result<(), PassError> {
    let addresses = context.addresses(Direction::Output);
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            for output in outputs {
                b.effect(FsOutNv {
                    data: output.value,
                    base: addresses.of(output.io)?,
                });
            }
            b.effect(CopyFsOutputsNv {});
            Ok(())
        },
    )?;
    Ok(())
}

fn load_input(
    b: &mut Builder<'_>,
    context: &Context<'_>,
    access: IoAccess,
) -> Result<Value, PassError> {
    let ty = b.current_type();
    let address = context.addresses(Direction::Input).of(access.io)?;
    Ok(match access.kind {
        IoKind::Interpolated(weights) => {
            let (mode, point) = interpolation::decode_weights(b, context, weights)?;
            interpolation::interpolate(b, ty, address, mode, point)
        }
        IoKind::InputVertex(vertex) => interpolation::load_of_vertex(b, ty, address, vertex),
        _ => interpolation::load_flat(b, ty, address),
    })
}
