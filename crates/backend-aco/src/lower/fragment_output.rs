//! Depth and colour exports.

use ir_backend::slot::{DEPTH, SAMPLE_MASK, STENCIL};
use ir_builder::{Builder, PassError};
use ir_core::{AluOp, Location, Scalar, Shader, Type, Value};
use ir_passes::target::gather_outputs;

use super::exports::export;
use super::outputs::{Dwords, Outputs};
use super::pack;
use crate::ColorFormat;
use crate::hardware::{Bits, target};
use crate::intrinsics::ExportFlags;
use crate::layout::FragmentLayout;

pub(super) fn lower(shader: &mut Shader, layout: &FragmentLayout) -> Result<(), PassError> {
    gather_outputs(
        shader,
        |_| true,
        |b, gathered| {
            let (outputs, mut exports) = (Outputs::gathered(b, gathered), Vec::new());
            if layout.depth_format != ColorFormat::None {
                exports.push((
                    target::DEPTH,
                    layout.depth_format,
                    depth(b, layout, &outputs),
                ));
            }
            for (attachment, &format) in layout.colors.iter().enumerate() {
                let written = outputs.slot(Location::Color(attachment as u16));
                exports.extend(
                    layout
                        .color_target(attachment)
                        .map(|target| (target, format, color(b, format, written))),
                );
            }
            // Only an export can tell the hardware which fragments are left.
            if exports.is_empty() && layout.state.discards {
                exports.push((target::NULL, ColorFormat::None, Dwords::default()));
            }
            for (at, &(target, format, dwords)) in exports.iter().enumerate() {
                let last =
                    (ExportFlags::DONE | ExportFlags::VALID_MASK).when(at + 1 == exports.len());
                export(
                    b,
                    target,
                    dwords,
                    last | ExportFlags::COMPRESSED.when(format.is_compressed()),
                );
            }
            Ok(())
        },
    )
    .map(drop)
}

fn depth(b: &mut Builder<'_>, layout: &FragmentLayout, outputs: &Outputs) -> Dwords {
    let [depth, stencil, mask] = [DEPTH, STENCIL, SAMPLE_MASK].map(|slot| outputs.scalar(slot));
    match layout.depth_format.is_compressed() {
        true => [stencil.map(|it| b.ishl_imm(it, 16)), mask, None, None],
        false => [depth, stencil, mask, None],
    }
}

fn color(b: &mut Builder<'_>, format: ColorFormat, written: Dwords) -> Dwords {
    let mut dwords = Dwords::default();
    if !format.is_compressed() {
        dwords
            .iter_mut()
            .zip(format.components())
            .for_each(|(to, &from)| *to = written[usize::from(from)]);
        return dwords;
    }
    for (dword, pair) in dwords.iter_mut().zip(written.chunks(2)) {
        let halves = [0, 1].map(|at| {
            (
                pair[at].map(|it| narrow(b, format, it)),
                Bits::new(16 * at as u32, 16),
            )
        });
        *dword = pair.iter().any(Option::is_some).then(|| pack(b, &halves));
    }
    dwords
}

/// A channel's 16 bits, in the low half of a dword.
fn narrow(b: &mut Builder<'_>, format: ColorFormat, dword: Value) -> Value {
    let float = b.bitcast(dword, Type::F32);
    match format {
        ColorFormat::Fp16 => {
            let half = b.alu_as(AluOp::F2FRtz, Scalar::F16.into(), &[float]);
            let bits = b.bitcast(half, Scalar::U16.into());
            b.convert(bits, Scalar::U32)
        }
        ColorFormat::Uint16 => {
            let most = b.imm_u32(u16::MAX.into());
            b.umin(dword, most)
        }
        ColorFormat::Sint16 => {
            let [least, most] = [i16::MIN, i16::MAX].map(|it| b.imm_int(Type::U32, it.into()));
            b.alu(AluOp::SClamp, &[dword, least, most])
        }
        _ => {
            let op = if format == ColorFormat::Snorm16 {
                AluOp::PackSnorm2x16
            } else {
                AluOp::PackUnorm2x16
            };
            let zero = b.imm_f32(0.0);
            let pair = b.vector(&[float, zero]);
            b.alu(op, &[pair])
        }
    }
}
