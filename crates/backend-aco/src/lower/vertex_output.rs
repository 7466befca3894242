//! The outputs of a vertex or evaluation shader, whose route depends on the stage after it.
//!
//! A control or geometry shader runs in the same workgroup, and finds them in LDS. Otherwise they
//! are exported. In a primitive shader, a thread may have a vertex, a primitive, both or neither:
//!
//! ```text
//! if wave == 0:            sendmsg_amd (the workgroup's vertices and primitives)
//! if it has a primitive:   export_amd (its corners), target=20
//! if it has a vertex:      the shader, and then its exports
//! ```

use ir_backend::lowering::gather_all;
use ir_backend::slot::PRIMITIVE_ID;
use ir_builder::{Builder, PassError};
use ir_core::{BuiltIn, Shader, Type, Value};

use super::build::{add_scaled, pack_fields};
use super::exports::{export_packed_primitive, export_primitive_parameters, export_vertex};
use super::outputs::Outputs;
use super::{feedback, planned, waves};
use crate::NextStage;
use crate::hardware::{Bits, packed, primitive};
use crate::layout::ArgumentKind::{Corners, GroupInfo, PrimitiveId, VertexThread};
use crate::layout::{HardwareStage, Layout, RasterLayout, StageLayout, TessellationLayout};

pub(super) fn lower(
    shader: &mut Shader,
    layout: &Layout,
    stage: &StageLayout,
    next: NextStage,
) -> Result<(), PassError> {
    gather_all(shader, |b, gathered| {
        let outputs = Outputs::gathered(b, gathered);
        match next {
            NextStage::TessControl => {
                let slots = &planned(&layout.tessellation).inputs;
                let start = b.imm_u32(TessellationLayout::RESERVED_BYTES);
                let thread = VertexThread.load(b);
                let record = add_scaled(b, start, thread, slots.stride());
                outputs.store(b, record, slots);
            }
            NextStage::Geometry => {
                let slots = &planned(&layout.geometry).inputs;
                let thread = waves::thread(b, stage);
                let record = b.imul_imm(thread, slots.stride());
                outputs.store(b, record, slots);
            }
            _ => finish_vertex(b, planned(&layout.raster), stage, outputs),
        }
    })?;
    // In a legacy vertex shader, the hardware masks the lanes that have no vertex.
    if stage.hardware_stage != HardwareStage::LegacyVertex {
        waves::guard(shader, |b| {
            if !stage.is_first_half() {
                pass_primitives_on(b, planned(&layout.raster));
            }
            waves::has_vertex(b)
        });
    }
    Ok(())
}

fn finish_vertex(
    b: &mut Builder<'_>,
    raster: &RasterLayout,
    stage: &StageLayout,
    mut outputs: Outputs,
) {
    if raster.implicit_primitive_id && raster.primitive_parameters == 0 {
        outputs.set(
            PRIMITIVE_ID,
            0,
            b.system_value(Type::U32, BuiltIn::PRIMITIVE_ID),
        );
    }
    feedback::capture(b, raster, &outputs, 0, stage.subgroup_size);
    export_vertex(b, raster, &outputs);
}

/// Exports the primitives, which the hardware has assembled already.
fn pass_primitives_on(b: &mut Builder<'_>, raster: &RasterLayout) {
    let vertices = GroupInfo.load_field(b, packed::GROUP_VERTICES);
    let primitives = GroupInfo.load_field(b, packed::GROUP_PRIMITIVES);
    waves::allocate_exports(b, vertices, primitives);

    let has_primitive = waves::has_primitive(b);
    b.if_then(has_primitive, |b| {
        if raster.passthrough {
            let packed = Corners.load(b);
            export_packed_primitive(b, packed);
            return;
        }
        // The hardware ignores the corners that a line or a point lacks.
        let corners =
            [0, 1, 2].map(|corner| (Some(corner_thread(b, corner)), primitive::corner(corner)));
        let packed = pack_fields(b, &corners);
        export_packed_primitive(b, packed);
        let mut outputs = Outputs::default();
        outputs.set(PRIMITIVE_ID, 0, PrimitiveId.load(b));
        export_primitive_parameters(b, raster, &outputs);
    });
}

/// The thread that has one corner of this thread's input primitive.
pub(super) fn corner_thread(b: &mut Builder<'_>, corner: u32) -> Value {
    let pair = Corners.at(corner / 2).load(b);
    Bits::half(corner % 2).extract(b, pair)
}
