//! A fragment shader's depth and colour exports.
//!
//! The colour units take each attachment in the format that the driver programmed for it, so the
//! shader converts and packs the channels itself. With `colors.0=fp16`:
//!
//! ```text
//! store_output (r, g, b, a), io=color0
//!     ->  export_amd (half r | half g << 16, half b | half a << 16), target=0,
//!                    flags=compressed|done|valid_mask
//! ```

use ir_backend::lowering::gather_all;
use ir_backend::slot::{DEPTH, SAMPLE_MASK, STENCIL};
use ir_builder::{Builder, PassError};
use ir_core::{AluOp, Location, Scalar, Shader, Type, Value};

use super::build::pack_fields;
use super::exports::export;
use super::outputs::{Dwords, Outputs};
use crate::ColorFormat;
use crate::hardware::{Bits, COMPRESSED_STENCIL, target};
use crate::intrinsics::ExportFlags;
use crate::layout::FragmentLayout;

/// An export that is not emitted yet, since its flags depend on whether it is the last.
struct PendingExport {
    target: u32,
    format: ColorFormat,
    dwords: Dwords,
}

pub(super) fn lower(shader: &mut Shader, layout: &FragmentLayout) -> Result<(), PassError> {
    gather_all(shader, |b, gathered| {
        let outputs = Outputs::gathered(b, gathered);
        let exports = pending_exports(b, layout, &outputs);
        for (index, pending) in exports.iter().enumerate() {
            let mut flags = ExportFlags::COMPRESSED.when(pending.format.is_compressed());
            if index + 1 == exports.len() {
                flags |= ExportFlags::DONE | ExportFlags::VALID_MASK;
            }
            export(b, pending.target, pending.dwords, flags);
        }
    })
}

fn pending_exports(
    b: &mut Builder<'_>,
    layout: &FragmentLayout,
    outputs: &Outputs,
) -> Vec<PendingExport> {
    let mut exports = Vec::new();
    if layout.depth_format != ColorFormat::None {
        exports.push(PendingExport {
            target: target::DEPTH,
            format: layout.depth_format,
            dwords: depth_dwords(b, layout, outputs),
        });
    }
    for (attachment, &format) in layout.colors.iter().enumerate() {
        if let Some(target) = layout.color_target(attachment) {
            let written = outputs.slot(Location::Color(attachment as u16));
            let dwords = color_dwords(b, format, written);
            exports.push(PendingExport {
                target,
                format,
                dwords,
            });
        }
    }
    // Only an export can tell the hardware which fragments are left.
    if exports.is_empty() && layout.state.discards {
        exports.push(PendingExport {
            target: target::NULL,
            format: ColorFormat::None,
            dwords: Dwords::default(),
        });
    }
    exports
}

fn depth_dwords(b: &mut Builder<'_>, layout: &FragmentLayout, outputs: &Outputs) -> Dwords {
    let stencil = outputs.scalar(STENCIL);
    let sample_mask = outputs.scalar(SAMPLE_MASK);
    if layout.depth_format.is_compressed() {
        let stencil = stencil.map(|stencil| b.ishl_imm(stencil, COMPRESSED_STENCIL.first));
        [stencil, sample_mask, None, None]
    } else {
        [outputs.scalar(DEPTH), stencil, sample_mask, None]
    }
}

fn color_dwords(b: &mut Builder<'_>, format: ColorFormat, written: Dwords) -> Dwords {
    let mut dwords = Dwords::default();
    if !format.is_compressed() {
        for (dword, &component) in dwords.iter_mut().zip(format.components()) {
            *dword = written[usize::from(component)];
        }
        return dwords;
    }
    for (dword, pair) in dwords.iter_mut().zip(written.chunks(2)) {
        let low = pair[0].map(|channel| narrow(b, format, channel));
        let high = pair[1].map(|channel| narrow(b, format, channel));
        if low.is_some() || high.is_some() {
            *dword = Some(pack_fields(
                b,
                &[(low, Bits::half(0)), (high, Bits::half(1))],
            ));
        }
    }
    dwords
}

/// A channel of a compressed format as 16 bits, in the low half of a dword.
fn narrow(b: &mut Builder<'_>, format: ColorFormat, channel: Value) -> Value {
    let float = b.bitcast(channel, Type::F32);
    let pack_normalized = |b: &mut Builder<'_>, op| {
        let zero = b.imm_f32(0.0);
        let pair = b.vector(&[float, zero]);
        b.alu(op, &[pair])
    };
    match format {
        ColorFormat::Fp16 => {
            let half = b.alu_as(AluOp::F2FRtz, Scalar::F16.into(), &[float]);
            let bits = b.bitcast(half, Scalar::U16.into());
            b.convert(bits, Scalar::U32)
        }
        ColorFormat::Uint16 => {
            let max = b.imm_u32(u16::MAX.into());
            b.umin(channel, max)
        }
        ColorFormat::Sint16 => {
            let min = b.imm_int(Type::U32, i16::MIN.into());
            let max = b.imm_int(Type::U32, i16::MAX.into());
            b.alu(AluOp::SClamp, &[channel, min, max])
        }
        ColorFormat::Snorm16 => pack_normalized(b, AluOp::PackSnorm2x16),
        ColorFormat::Unorm16 => pack_normalized(b, AluOp::PackUnorm2x16),
        _ => unreachable!("{format:?} is not compressed"),
    }
}
