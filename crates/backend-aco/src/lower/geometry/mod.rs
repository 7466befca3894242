//! Geometry shaders.
//!
//! The stage before runs in the same workgroup, and has left the input vertices in LDS. The outputs
//! take one of two routes: through LDS in a [`primitive`] shader, or through a ring to a second
//! shader in a [`legacy`] one.

pub(super) mod legacy;
mod primitive;

use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::{IoKind, Shader, Value};
use ir_passes::function::lower_returns;
use ir_passes::target::lower_geometry_counters;

use super::vertex_output::corner_thread;
use super::{lds, planned, waves};
use crate::Key;
use crate::hardware::DWORD_BYTES;
use crate::layout::{ArgumentKind, GeometryLayout, Layout, StageLayout};

pub(super) fn lower(
    shader: &mut Shader,
    layout: &Layout,
    stage: &StageLayout,
    key: &Key,
) -> Result<(), PassError> {
    let geometry = planned(&layout.geometry);
    lower_inputs(shader, geometry);
    lower_returns(shader);
    lower_geometry_counters(shader)?;
    if geometry.is_legacy {
        return legacy::lower(shader, geometry);
    }
    let lowering = primitive::Lowering {
        layout: geometry,
        raster: planned(&layout.raster),
        stage,
        provoking_vertex: key.provoking_vertex,
    };
    lowering.run(shader)
}

/// Waits for the input vertices, and runs the shader only on the lanes that have a primitive.
fn guard(shader: &mut Shader) {
    waves::guard(shader, |b| {
        lds::barrier(b);
        waves::has_primitive(b)
    });
}

fn lower_inputs(shader: &mut Shader, layout: &GeometryLayout) {
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let IoKind::PerVertexInput(vertex) = access.kind else {
            return Rewrite::Keep;
        };
        let record = input_record(b, layout, vertex);
        lds::lower_access(b, access, record, &layout.inputs)
    });
}

/// The address in LDS of one corner of the input primitive.
fn input_record(b: &mut Builder<'_>, layout: &GeometryLayout, vertex: Value) -> Value {
    // Registers cannot be indexed here, so `vertex` selects among them; that folds away if it is
    // constant.
    let mut thread = corner_thread(b, 0);
    for corner in 1..layout.input_corners {
        let other = corner_thread(b, corner);
        let is_wanted = b.ieq_imm(vertex, corner);
        thread = b.select(is_wanted, other, thread);
    }
    let stride = if layout.inputs.is_fixed() {
        let dwords = ArgumentKind::GeometryInputStride.load(b);
        b.imul_imm(dwords, DWORD_BYTES)
    } else {
        b.imm_u32(layout.input_stride)
    };
    b.imul(thread, stride)
}
