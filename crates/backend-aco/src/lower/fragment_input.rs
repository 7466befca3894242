//! Fragment inputs.
//!
//! The hardware hands over each vertex's parameters and two barycentric weights, and the shader
//! interpolates with an instruction that handles one dword. Inputs are known by their number in
//! [`FragmentLayout::inputs`]:
//!
//! ```text
//! %uv: f32x2 = load_interpolated_input %weights, io=generic3
//!     ->  %u = load_interpolated_input_amd %weights, base=0, component=0
//!         %v = load_interpolated_input_amd %weights, base=0, component=1
//! ```

use ir_backend::slot::LAYER;
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::{AluOp, IoAccess, IoKind, Shader, Type, Value, Values};

use crate::hardware::ancillary;
use crate::intrinsics::{LoadFlatInputAmd, LoadInputVertexAmd, LoadInterpolatedInputAmd};
use crate::layout::{ArgumentKind, FragmentLayout};

pub(super) fn lower(shader: &mut Shader, layout: &FragmentLayout) {
    rewrite_each(shader, |b, inst| {
        let value = b
            .io_access(inst)
            .and_then(|access| load_input(b, layout, access));
        value.map_or(Rewrite::Keep, Rewrite::Value)
    });
}

fn load_input(b: &mut Builder<'_>, layout: &FragmentLayout, access: IoAccess) -> Option<Value> {
    // The layer takes no input, since it comes in a register.
    if access.io.location == LAYER {
        return Some(ArgumentKind::Ancillary.load_field(b, ancillary::LAYER));
    }
    let input = layout.input(access.io.location)?;
    let first = u32::from(access.io.component);
    let components = first..first + b.current_type().components();
    let dwords: Values = components
        .map(|component| load_dword(b, access.kind, input, component))
        .collect();
    Some(b.vector(&dwords))
}

/// One component of the input whose number is `base`.
fn load_dword(b: &mut Builder<'_>, kind: IoKind, base: u32, component: u32) -> Value {
    let ty = b.current_type().with_components(1);
    match kind {
        IoKind::Interpolated(barycentric) => {
            let load = LoadInterpolatedInputAmd {
                barycentric,
                base,
                component,
            };
            b.emit(Type::F32, load)
        }
        // The intrinsic takes a constant vertex, so load all three and pick one.
        IoKind::InputVertex(index) => {
            let corners = [0, 1, 2].map(|vertex| {
                let load = LoadInputVertexAmd {
                    base,
                    component,
                    vertex,
                };
                b.emit(ty, load)
            });
            let corners = b.vector(&corners);
            b.alu(AluOp::ExtractDynamic, &[corners, index])
        }
        _ => b.emit(ty, LoadFlatInputAmd { base, component }),
    }
}
