//! A fragment shader's depth and colour exports.
//!
//! The colour units take each attachment in the format that the driver programmed for it, so the
//! shader converts and packs the channels itself. With `colors.0=fp16`:
//!
//! ```text
//! store_output (r, g, b, a), io=color0
//!     ->  export_amd (pack_amd r, g; pack_amd b, a), target=0, flags=compressed|done|valid_mask
//! ```
//!
//! If the formats are dynamic, the shader leaves its outputs in registers, and an epilog does that.

use ir_backend::lowering::gather_all;
use ir_backend::slot::{DEPTH, SAMPLE_MASK, STENCIL};
use ir_builder::{Builder, PassError};
use ir_core::{Location, Shader, Type};

use super::arguments::store_argument;
use super::exports::export;
use super::outputs::{Dwords, Outputs};
use crate::ColorFormat;
use crate::hardware::{COMPRESSED_STENCIL, SLOT_DWORDS, target};
use crate::intrinsics::{ExportFlags, PackAmd};
use crate::layout::{Argument, ArgumentKind, FragmentLayout};

/// An export that is not emitted yet, since its flags depend on whether it is the last.
struct PendingExport {
    target: u32,
    format: ColorFormat,
    dwords: Dwords,
}

pub(super) fn lower(shader: &mut Shader, layout: &FragmentLayout) -> Result<(), PassError> {
    gather_all(shader, |b, gathered| {
        let outputs = Outputs::gathered(b, gathered);
        if !layout.has_epilog {
            export_all(b, layout, &outputs);
            return;
        }
        for (slot, component, argument) in epilog_arguments(layout) {
            if let Some(value) = outputs.slot(slot)[usize::from(component)] {
                store_argument(b, argument, value);
            }
        }
    })
}

/// Builds the colour epilog.
pub(crate) fn color_epilog(b: &mut Builder<'_>, layout: &FragmentLayout) {
    let mut outputs = Outputs::default();
    for (slot, component, argument) in epilog_arguments(layout) {
        outputs.set(slot, component, argument.load(b));
    }
    export_all(b, layout, &outputs);
}

/// Each component that is written, and the register that the epilog finds it in.
fn epilog_arguments(layout: &FragmentLayout) -> Vec<(Location, u8, Argument)> {
    let mut arguments = Vec::new();
    for (index, slot) in (0..).zip([DEPTH, STENCIL, SAMPLE_MASK]) {
        if layout.depth_dword(slot).is_some() {
            arguments.push((slot, 0, ArgumentKind::Output.at(index)));
        }
    }
    for (attachment, written) in (0..).zip(layout.color_components) {
        for component in (0..SLOT_DWORDS as u8).filter(|component| written >> component & 1 == 1) {
            let index = SLOT_DWORDS * (1 + u32::from(attachment)) + u32::from(component);
            arguments.push((
                Location::Color(attachment),
                component,
                ArgumentKind::Output.at(index),
            ));
        }
    }
    arguments
}

fn export_all(b: &mut Builder<'_>, layout: &FragmentLayout, outputs: &Outputs) {
    let exports = pending_exports(b, layout, outputs);
    for (index, pending) in exports.iter().enumerate() {
        let mut flags = ExportFlags::COMPRESSED.when(pending.format.is_compressed());
        if index + 1 == exports.len() {
            flags |= ExportFlags::DONE | ExportFlags::VALID_MASK;
        }
        export(b, pending.target, pending.dwords, flags);
    }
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
    // Only an export can tell the hardware which fragments are left. An interlock and
    // dual-source blending need one too (`ac_nir_lower_ps_late.c`).
    if exports.is_empty()
        && (layout.state.discards || layout.has_interlock || layout.state.dual_source)
    {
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
    let Some(packing) = format.packing() else {
        for (dword, &component) in dwords.iter_mut().zip(format.components()) {
            *dword = written[usize::from(component)];
        }
        return dwords;
    };
    let zero = b.imm_u32(0);
    for (dword, pair) in dwords.iter_mut().zip(written.chunks(2)) {
        if pair.iter().any(Option::is_some) {
            let pack = PackAmd {
                low: pair[0].unwrap_or(zero),
                high: pair[1].unwrap_or(zero),
                packing,
            };
            *dword = Some(b.emit(Type::U32, pack));
        }
    }
    dwords
}
