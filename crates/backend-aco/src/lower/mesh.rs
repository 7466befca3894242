//! Task and mesh shaders.
//!
//! The API lets any invocation write any part of a mesh, but in the hardware thread n exports vertex
//! n and primitive n. So the mesh waits in LDS until the shader ends:
//!
//! ```text
//! set_mesh_outputs %vertices, %primitives  ->  thread 0 stores both counts in LDS
//! store_per_vertex_output %value, %v       ->  store_shared %value, (the record of vertex %v)
//! return                                   ->  barrier
//!                                              thread 0 allocates room for the exports
//!                                              thread n loads and exports vertex n, then primitive n
//! ```

use ir_backend::lowering::lower_launches;
use ir_backend::slot::{CULL_PRIMITIVE, INDICES, LAYER, VIEWPORT};
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{SetMeshOutputs, WriteMask};
use ir_core::{IoKind, Scalar, Shader, Type, Value};
use ir_passes::function::lower_returns;

use super::build::{add_scaled, at_end, for_range, pack_fields};
use super::exports::{allocate, export, export_parameters, export_vertex, shading_rate};
use super::outputs::{Outputs, Written, written};
use super::{Arguments, lds};
use crate::hardware::{DWORD_BYTES, primitive, target};
use crate::intrinsics::{ExportAsThreadAmd, ExportFlags, LaunchMeshesAmd};
use crate::layout::{Argument, MeshArray, MeshLayout, RasterLayout};

/// Turns `emit_mesh_tasks` into `launch_meshes_amd`.
pub(super) fn lower_task(shader: &mut Shader) {
    lower_launches(shader, |b, grid| {
        let sizes = grid.map(|size| b.bitcast(size, Type::U32));
        let count = b.vector(&sizes);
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
    let written = written(shader, 0);
    let entry = &shader.entry_points[0];
    let main = entry.function;
    let invocations = shader.workgroup_size(entry).into_iter().flatten().product();
    // The exports at the end use values from the start, which early returns must not enclose.
    lower_returns(shader);
    lds::order_with_outputs(shader);

    let mut b = Builder::at_start(shader, main);
    let mesh = Mesh {
        layout,
        written,
        invocations,
        thread: args.load(&mut b, Argument::Thread),
    };
    mesh.clear(&mut b);
    mesh.move_outputs_to_lds(shader)?;
    at_end(shader, |b| mesh.export(b, raster));
    Ok(())
}

/// The mesh that a workgroup builds in LDS.
struct Mesh<'a> {
    layout: &'a MeshLayout,
    written: Written,
    /// The size of the workgroup, as the shader declares it.
    invocations: u32,
    /// The invocation's number in the workgroup.
    thread: Value,
}

impl Mesh<'_> {
    /// Until the shader says otherwise, the mesh is empty and nothing is culled.
    fn clear(&self, b: &mut Builder<'_>) {
        let primitives = &self.layout.primitives;
        let zero = b.imm_u32(0);
        let end = b.imm_u32(primitives.length);
        self.set_counts(b, zero, zero);
        if let Some(cull_offset) = primitives.slots.offset(CULL_PRIMITIVE, 0) {
            for_range(b, self.thread..end, self.invocations, |b, primitive| {
                let record = record(b, primitives, primitive);
                lds::store(b, zero, WriteMask::ALL, record, cull_offset);
            });
            // Another invocation may be the one that sets this flag.
            lds::barrier(b);
        }
    }

    /// Stores the first invocation's counts, which are the ones that hold.
    fn set_counts(&self, b: &mut Builder<'_>, vertices: Value, primitives: Value) {
        let is_first = b.ieq_imm(self.thread, 0);
        let lds_start = b.imm_u32(0);
        let counts = [vertices, primitives].map(|count| b.convert(count, Scalar::U32));
        let counts = b.vector(&counts);
        b.if_then(is_first, |b| {
            lds::store(
                b,
                counts,
                WriteMask::ALL,
                lds_start,
                self.layout.counts_offset,
            )
        });
    }

    fn move_outputs_to_lds(&self, shader: &mut Shader) -> Result<(), PassError> {
        // The layout gives a slot to the vertices or to the primitives, never to both.
        let mut shared_slot = None;
        rewrite_each(shader, |b, inst| {
            if let Some(counts) = b.intrinsic::<SetMeshOutputs>(inst) {
                self.set_counts(b, counts.vertices, counts.primitives);
                return Rewrite::Remove;
            }
            let Some(access) = b.io_access(inst) else {
                return Rewrite::Keep;
            };
            let (array, index) = match access.kind {
                IoKind::PerVertexOutput(vertex) => (&self.layout.vertices, vertex),
                IoKind::PerPrimitiveOutput(primitive) => (&self.layout.primitives, primitive),
                _ => return Rewrite::Keep,
            };
            if array.slots.rank(access.io.location).is_none() {
                shared_slot.get_or_insert(access.io.location);
            }
            let record = record(b, array, index);
            lds::lower_access(b, access, record, &array.slots)
        });
        if let Some(slot) = shared_slot {
            let construct = format!("per-vertex and per-primitive outputs that share `{slot}`");
            return Err(PassError::unsupported(
                construct,
                "give them different locations",
            ));
        }
        Ok(())
    }

    fn export(&self, b: &mut Builder<'_>, raster: &RasterLayout) {
        let layout = self.layout;
        lds::barrier(b);
        let lds_start = b.imm_u32(0);
        let vertices = lds::load(b, Type::U32, lds_start, layout.counts_offset);
        let primitives = lds::load(b, Type::U32, lds_start, layout.counts_offset + DWORD_BYTES);
        allocate(b, self.thread, vertices, primitives);
        self.for_each_record(b, &layout.vertices, vertices, |b, outputs| {
            export_vertex(b, raster, outputs)
        });
        self.for_each_record(b, &layout.primitives, primitives, |b, outputs| {
            export_primitive(b, raster, outputs)
        });
    }

    /// Runs `export` on each of the first `count` records, on the thread that has its number.
    fn for_each_record(
        &self,
        b: &mut Builder<'_>,
        array: &MeshArray,
        count: Value,
        export: impl Fn(&mut Builder<'_>, &Outputs),
    ) {
        let export_record = |b: &mut Builder<'_>, index| {
            let record = record(b, array, index);
            let outputs = Outputs::load(b, record, &array.slots, &self.written);
            export(b, &outputs);
        };
        if self.layout.threads == self.invocations {
            let has_record = b.ult(self.thread, count);
            b.if_then(has_record, |b| export_record(b, self.thread));
        } else {
            // There are more records than invocations, so the driver launches extra threads.
            for_range(b, self.thread..count, self.invocations, |b, thread| {
                b.effect(ExportAsThreadAmd { thread });
                export_record(b, thread);
            });
        }
    }
}

/// The address in LDS of one vertex or primitive.
fn record(b: &mut Builder<'_>, array: &MeshArray, index: Value) -> Value {
    let first = b.imm_u32(array.offset);
    add_scaled(b, first, index, array.slots.stride())
}

fn export_primitive(b: &mut Builder<'_>, raster: &RasterLayout, outputs: &Outputs) {
    let mut first_fields = Vec::new();
    // Only the slot that suits the output topology is written.
    for slot in INDICES {
        for (corner, index) in (0..primitive::MAX_CORNERS).zip(outputs.slot(slot)) {
            first_fields.push((index, primitive::corner(corner)));
        }
    }
    first_fields.push((outputs.scalar(CULL_PRIMITIVE), primitive::CULLED));
    let second_fields = [
        (outputs.scalar(LAYER), primitive::LAYER),
        (outputs.scalar(VIEWPORT), primitive::VIEWPORT),
        (shading_rate(b, outputs), primitive::RATE),
    ];
    let needs_second = second_fields.iter().any(|(value, _)| value.is_some());
    let second = needs_second.then(|| pack_fields(b, &second_fields));
    let first = Some(pack_fields(b, &first_fields));
    export(
        b,
        target::PRIMITIVE,
        [first, second, None, None],
        ExportFlags::DONE,
    );

    let start = raster.vertex_parameters;
    export_parameters(
        b,
        raster,
        outputs,
        start..start + raster.primitive_parameters,
    );
}
