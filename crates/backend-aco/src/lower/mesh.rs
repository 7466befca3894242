//! Task and mesh shaders.
//!
//! Any invocation may write any part of a mesh, but thread n must export vertex n and primitive n.
//! So the mesh waits in LDS until the shader ends.

use ir_backend::lowering::lower_launches;
use ir_backend::slot::{CULL_PRIMITIVE, INDICES, LAYER, VIEWPORT};
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{SetMeshOutputs, WriteMask};
use ir_core::{IoKind, Scalar, Shader, Type, Value};
use ir_passes::function::lower_returns;

use super::exports::{allocate, export, export_parameters, export_vertex, for_range, shading_rate};
use super::outputs::{Outputs, written};
use super::{
    Arguments, access_lds, at_end, element, lds_barrier, load_lds, order_lds_with_outputs, pack,
    store_lds,
};
use crate::hardware::{primitive, target};
use crate::intrinsics::{ExportAsThreadAmd, ExportFlags, LaunchMeshesAmd};
use crate::layout::{Argument, MeshArray, MeshLayout, RasterLayout};

pub(super) fn lower_task(shader: &mut Shader) {
    lower_launches(shader, |b, grid| {
        let count = grid.map(|axis| b.bitcast(axis, Type::U32));
        let count = b.vector(&count);
        b.effect(LaunchMeshesAmd { count });
    });
    lower_returns(shader);
}

pub(super) fn lower(
    shader: &mut Shader,
    args: &mut Arguments,
    layout: &MeshLayout,
    raster: &RasterLayout,
) -> Result<(), PassError> {
    let (written, entry) = (written(shader, 0), &shader.entry_points[0]);
    let (main, invocations) = (
        entry.function,
        shader.workgroup_size(entry).into_iter().flatten().product(),
    );
    // The exports at the end use values from the start, which early returns must not enclose.
    lower_returns(shader);
    order_lds_with_outputs(shader);
    let mut b = Builder::at_start(shader, main);
    let (thread, zero) = (args.load(&mut b, Argument::Thread), b.imm_u32(0));
    clear(&mut b, layout, thread, invocations);
    let mut unplaced = None;
    rewrite_each(shader, |b, inst| {
        if let Some(SetMeshOutputs {
            vertices,
            primitives,
        }) = b.intrinsic(inst)
        {
            set_counts(b, layout, thread, [vertices, primitives]);
            return Rewrite::Remove;
        }
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let (array, index) = match access.kind {
            IoKind::PerVertexOutput(vertex) => (&layout.vertices, vertex),
            IoKind::PerPrimitiveOutput(primitive) => (&layout.primitives, primitive),
            _ => return Rewrite::Keep,
        };
        let (record, place) = (
            record(b, array, index),
            array.slots.offset(access.io.location, access.io.component),
        );
        unplaced = unplaced.or(place.is_none().then_some(access.io.location));
        access_lds(b, access, record, place)
    });
    if let Some(slot) = unplaced {
        let construct = format!("per-vertex and per-primitive outputs that share `{slot}`");
        return Err(PassError::unsupported(
            construct,
            "give them different locations",
        ));
    }
    at_end(shader, |b| {
        lds_barrier(b);
        let counts = [0, 4].map(|at| load_lds(b, Type::U32, zero, layout.counts_offset + at));
        allocate(b, thread, counts[0], counts[1]);
        let export_all = |b: &mut Builder<'_>,
                          array: &MeshArray,
                          count,
                          export: &dyn Fn(&mut Builder<'_>, &Outputs)| {
            let export_one = |b: &mut Builder<'_>, thread| {
                let record = record(b, array, thread);
                let outputs = Outputs::load(b, record, &array.slots, &written);
                export(b, &outputs);
            };
            if layout.threads == invocations {
                let exists = b.ult(thread, count);
                return b.if_then(exists, |b| export_one(b, thread));
            }
            for_range(b, [thread, count], invocations, |b, thread| {
                b.effect(ExportAsThreadAmd { thread });
                export_one(b, thread);
            });
        };
        export_all(b, &layout.vertices, counts[0], &|b, it| {
            export_vertex(b, raster, it)
        });
        export_all(b, &layout.primitives, counts[1], &|b, it| {
            export_primitive(b, raster, it)
        });
    });
    Ok(())
}

fn record(b: &mut Builder<'_>, array: &MeshArray, index: Value) -> Value {
    let first = b.imm_u32(array.offset);
    element(b, first, index, array.slots.stride())
}

/// The first invocation's counts are the ones that hold.
fn set_counts(b: &mut Builder<'_>, layout: &MeshLayout, thread: Value, counts: [Value; 2]) {
    let (is_first, zero) = (b.ieq_imm(thread, 0), b.imm_u32(0));
    let counts = counts.map(|count| b.convert(count, Scalar::U32));
    let counts = b.vector(&counts);
    b.if_then(is_first, |b| {
        store_lds(b, counts, WriteMask::ALL, zero, layout.counts_offset)
    });
}

/// Until the shader says otherwise, the mesh is empty and nothing is culled.
fn clear(b: &mut Builder<'_>, layout: &MeshLayout, thread: Value, invocations: u32) {
    let (zero, end) = (b.imm_u32(0), b.imm_u32(layout.primitives.length));
    set_counts(b, layout, thread, [zero, zero]);
    if let Some(bytes) = layout.primitives.slots.offset(CULL_PRIMITIVE, 0) {
        for_range(b, [thread, end], invocations, |b, primitive| {
            let record = record(b, &layout.primitives, primitive);
            store_lds(b, zero, WriteMask::ALL, record, bytes);
        });
        lds_barrier(b);
    }
}

fn export_primitive(b: &mut Builder<'_>, raster: &RasterLayout, outputs: &Outputs) {
    let indices = INDICES
        .into_iter()
        .flat_map(|slot| outputs.slot(slot).into_iter().zip(0..3));
    let mut fields: Vec<_> = indices
        .map(|(index, corner)| (index, primitive::corner(corner)))
        .collect();
    fields.push((outputs.scalar(CULL_PRIMITIVE), primitive::CULLED));
    let others = [
        (outputs.scalar(LAYER), primitive::LAYER),
        (outputs.scalar(VIEWPORT), primitive::VIEWPORT),
        (shading_rate(b, outputs), primitive::RATE),
    ];
    let second = others
        .iter()
        .any(|it| it.0.is_some())
        .then(|| pack(b, &others));
    let dwords = [Some(pack(b, &fields)), second, None, None];
    export(b, target::PRIMITIVE, dwords, ExportFlags::DONE);
    let first = raster.vertex_parameters;
    export_parameters(
        b,
        raster,
        outputs,
        first..first + raster.primitive_parameters,
    );
}
