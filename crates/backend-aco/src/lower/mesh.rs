//! Mesh shaders.
//!
//! The API lets any invocation write any part of a mesh, but in the hardware thread n exports vertex
//! n and primitive n. So the mesh waits in LDS, or in the scratch ring, until the shader ends. The
//! workgroup has a thread for each vertex and primitive, which may be more than it has invocations:
//!
//! ```text
//! clear the counts and the cull flags
//! if thread < invocations:
//!     set_mesh_outputs %vertices, %primitives  ->  thread 0 stores both counts in LDS
//!     store_per_vertex_output %value, %v       ->  store_shared %value, (the record of vertex %v)
//! barrier
//! if wave == 0:  sendmsg_amd (both counts)
//! thread n loads and exports primitive n, then vertex n
//! ```

use ir_backend::lowering::fit_system_value;
use ir_backend::slot::{CULL_PRIMITIVE, INDICES, VIEWPORT};
use ir_builder::{Builder, PassError, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{
    Barrier, LoadSystemValue, Ordering, ReadFirst, Scope, SetMeshOutputs, WriteMask,
};
use ir_core::{BuiltIn, IoAccess, IoKind, Name, Scalar, Shader, Type, Value};

use super::build::{add_scaled, at_end, pack_fields};
use super::exports::{export, export_primitive_parameters, export_vertex, layer, shading_rate};
use super::outputs::{Outputs, Written, written};
use super::rings::BufferAddress;
use super::{lds, waves};
use crate::hardware::descriptor::Ring;
use crate::hardware::{SLOT_BYTES, limits, packed, primitive, target};
use crate::intrinsics::ExportFlags;
use crate::layout::ArgumentKind::{GroupInfo, NumWorkgroups, VertexId};
use crate::layout::{MeshArray, MeshLayout, MeshWord, RasterLayout, StageLayout};

pub(super) fn lower(
    shader: &mut Shader,
    layout: &MeshLayout,
    raster: &RasterLayout,
    stage: &StageLayout,
) -> Result<(), PassError> {
    let mesh = Mesh {
        layout,
        stage,
        written: written(shader, 0),
        invocations: stage
            .resources
            .workgroup_size
            .into_iter()
            .flatten()
            .product(),
    };
    lds::order_with_outputs(shader);
    let has_idle_waves = mesh.waves(layout.threads) > mesh.waves(mesh.invocations);
    let echoes_barriers = has_idle_waves && mesh.count_barriers(shader);
    mesh.move_outputs_to_memory(shader)?;

    let reads_id = shader.all_insts().any(|inst| {
        shader
            .intrinsic(inst)
            .is_some_and(|LoadSystemValue { which }| which == BuiltIn::WORKGROUP_ID)
    });
    let mut workgroup_index = None;
    waves::guard(shader, |b| {
        workgroup_index = mesh.start(b, reads_id, echoes_barriers);
        let thread = waves::thread(b, stage);
        // Even a workgroup with no more threads than invocations may end in a part of a wave.
        b.ult_imm(thread, mesh.invocations)
    });
    if let Some(index) = workgroup_index {
        lower_workgroup_id(shader, index);
    }
    at_end(shader, |b| {
        if echoes_barriers {
            mesh.echo_barriers(b);
        }
        mesh.export(b, raster);
    });
    Ok(())
}

/// The mesh that a workgroup builds.
struct Mesh<'a> {
    layout: &'a MeshLayout,
    stage: &'a StageLayout,
    written: Written,
    /// The size of the workgroup, as the shader declares it.
    invocations: u32,
}

impl Mesh<'_> {
    fn waves(&self, threads: u32) -> u32 {
        threads.div_ceil(self.stage.subgroup_size)
    }

    fn load_word(&self, b: &mut Builder<'_>, word: MeshWord) -> Value {
        let address = b.imm_u32(self.layout.offset_of(word));
        lds::load(b, Type::U32, address, 0)
    }

    /// Makes the first thread store its values of `words`.
    fn store_words(&self, b: &mut Builder<'_>, words: &[(MeshWord, Value)]) {
        let thread = waves::thread(b, self.stage);
        let is_first = b.ieq_imm(thread, 0);
        b.if_then(is_first, |b| {
            for &(word, value) in words {
                let address = b.imm_u32(self.layout.offset_of(word));
                lds::store(b, value, WriteMask::ALL, address, 0);
            }
        });
    }

    /// Until the shader says otherwise, the mesh is empty and nothing is culled. Returns the
    /// workgroup's index if that is wanted, which the hardware gives only to the first thread.
    fn start(
        &self,
        b: &mut Builder<'_>,
        wants_index: bool,
        echoes_barriers: bool,
    ) -> Option<Value> {
        let zero = b.imm_u32(0);
        let index = VertexId.load(b);
        let shares_index = wants_index && self.waves(self.invocations) > 1;
        let mut words = vec![(MeshWord::Vertices, zero), (MeshWord::Primitives, zero)];
        words.extend(shares_index.then_some((MeshWord::WorkgroupIndex, index)));
        words.extend(echoes_barriers.then_some((MeshWord::Barriers, zero)));
        self.store_words(b, &words);

        let primitives = &self.layout.primitives;
        let cull_offset = primitives.slots.offset(CULL_PRIMITIVE, 0);
        if let Some(bytes) = cull_offset {
            let thread = waves::thread(b, self.stage);
            let has_primitive = b.ult_imm(thread, primitives.length);
            b.if_then(has_primitive, |b| {
                Record::of(b, primitives, thread).store(b, zero, WriteMask::ALL, bytes)
            });
        }
        if shares_index || echoes_barriers || cull_offset.is_some() {
            barrier(b);
        }
        wants_index.then(|| {
            let value = if shares_index {
                self.load_word(b, MeshWord::WorkgroupIndex)
            } else {
                index
            };
            b.emit(Type::U32, ReadFirst { value })
        })
    }

    /// A barrier waits for every wave, and so also for those that have no invocation. If the
    /// invocations are one wave, they need wait only for each other. Otherwise this makes them
    /// count their barriers, for [`Self::echo_barriers`], and says whether there are any.
    fn count_barriers(&self, shader: &mut Shader) -> bool {
        let waits_for_all = |barrier: Barrier| barrier.execution == Scope::Workgroup;
        if !shader
            .all_insts()
            .any(|inst| shader.intrinsic(inst).is_some_and(waits_for_all))
        {
            return false;
        }
        if self.waves(self.invocations) == 1 {
            rewrite(shader, |b, barrier: Barrier| {
                if !waits_for_all(barrier) {
                    return Rewrite::Keep;
                }
                b.effect(Barrier {
                    execution: Scope::Subgroup,
                    ..barrier
                });
                Rewrite::Remove
            });
            return false;
        }
        let main = shader.entry_points[0].function;
        let mut b = Builder::at_start(shader, main);
        let count = b.local(Name::NONE, Type::U32);
        // The barrier that is added at the end counts too.
        let one = b.imm_u32(1);
        b.store(count, one);
        rewrite(shader, |b, barrier: Barrier| {
            if waits_for_all(barrier) {
                let earlier = b.load(count);
                let more = b.iadd_imm(earlier, 1);
                b.store(count, more);
            }
            Rewrite::Keep
        });
        at_end(shader, |b| {
            let total = b.load(count);
            self.store_words(b, &[(MeshWord::Barriers, total)]);
            barrier(b);
        });
        true
    }

    /// Makes the waves without invocations pass as many barriers as the others. The total appears in
    /// LDS before the last one, and differs from every earlier count, so it may be seen early.
    fn echo_barriers(&self, b: &mut Builder<'_>) {
        let wave = waves::wave(b, self.stage);
        let first_idle = b.imm_u32(self.waves(self.invocations));
        let is_idle = b.uge(wave, first_idle);
        b.if_then(is_idle, |b| {
            let zero = b.imm_u32(0);
            b.repeat(&[zero], &[], |b, carried, labels| {
                barrier(b);
                let passed = b.iadd_imm(carried[0], 1);
                let total = self.load_word(b, MeshWord::Barriers);
                let is_done = b.ieq(passed, total);
                b.jump_if(is_done, labels.exit, &[]);
                [passed].into()
            });
        });
    }

    /// Stores the first invocation's counts, which are the ones that hold. The hardware needs both
    /// to be 0 if either is.
    fn set_counts(&self, b: &mut Builder<'_>, counts: SetMeshOutputs) {
        let zero = b.imm_u32(0);
        let counts =
            [counts.vertices, counts.primitives].map(|count| b.convert(count, Scalar::U32));
        let least = b.umin(counts[0], counts[1]);
        let is_empty = b.ieq_imm(least, 0);
        let [vertices, primitives] = counts.map(|count| b.select(is_empty, zero, count));
        self.store_words(
            b,
            &[
                (MeshWord::Vertices, vertices),
                (MeshWord::Primitives, primitives),
            ],
        );
    }

    fn move_outputs_to_memory(&self, shader: &mut Shader) -> Result<(), PassError> {
        // The layout gives a slot to the vertices or to the primitives, never to both.
        let mut shared_slot = None;
        rewrite_each(shader, |b, inst| {
            if let Some(counts) = b.intrinsic::<SetMeshOutputs>(inst) {
                self.set_counts(b, counts);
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
            let Some(bytes) = array.slots.offset(access.io.location, access.io.component) else {
                shared_slot.get_or_insert(access.io.location);
                return Rewrite::Keep;
            };
            Record::of(b, array, index).lower_access(b, access, bytes)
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
        barrier(b);
        let vertices = self.load_word(b, MeshWord::Vertices);
        let primitives = self.load_word(b, MeshWord::Primitives);
        waves::allocate_exports(b, vertices, primitives);
        self.with_own_record(b, &self.layout.primitives, primitives, |b, outputs| {
            export_primitive(b, raster, outputs)
        });
        self.with_own_record(b, &self.layout.vertices, vertices, |b, outputs| {
            export_vertex(b, raster, outputs)
        });
    }

    /// Runs `export` on the record that has this thread's number, if that is below `count`.
    fn with_own_record(
        &self,
        b: &mut Builder<'_>,
        array: &MeshArray,
        count: Value,
        export: impl FnOnce(&mut Builder<'_>, &Outputs),
    ) {
        let thread = waves::thread(b, self.stage);
        let has_record = b.ult(thread, count);
        b.if_then(has_record, |b| {
            let record = Record::of(b, array, thread);
            let outputs = Outputs::load(&array.slots, &self.written, |bytes| {
                record.load(b, Type::U32, bytes)
            });
            export(b, &outputs);
        });
    }
}

/// Waits for the whole workgroup, and makes its stores to LDS and to the scratch ring visible.
fn barrier(b: &mut Builder<'_>) {
    b.effect(Barrier {
        execution: Scope::Workgroup,
        memory: Scope::Workgroup,
        order: Ordering::ACQUIRE_RELEASE | Ordering::SHARED | Ordering::OUTPUT,
    });
}

/// The hardware numbers the workgroups of a dispatch with x fastest.
fn lower_workgroup_id(shader: &mut Shader, index: Value) {
    rewrite(shader, |b, LoadSystemValue { which }| {
        if which != BuiltIn::WORKGROUP_ID {
            return Rewrite::Keep;
        }
        let mut rest = index;
        let [x, y] = [0, 1].map(|axis| {
            let size = NumWorkgroups.at(axis).load(b);
            let rows = b.udiv(rest, size);
            let skipped = b.imul(rows, size);
            b.isub(std::mem::replace(&mut rest, rows), skipped)
        });
        let id = b.vector(&[x, y, rest]);
        fit_system_value(b, id)
    });
}

/// The place of one vertex or primitive.
#[derive(Clone, Copy)]
struct Record {
    is_in_ring: bool,
    address: Value,
}

impl Record {
    fn of(b: &mut Builder<'_>, array: &MeshArray, index: Value) -> Self {
        let first = b.imm_u32(array.offset);
        Self {
            is_in_ring: array.is_in_ring,
            address: add_scaled(b, first, index, array.slots.stride()),
        }
    }

    fn in_ring(self, b: &mut Builder<'_>) -> BufferAddress {
        let workgroup = GroupInfo.load_field(b, packed::GROUP_NUMBER);
        let start = b.imul_imm(workgroup, limits::MESH_SCRATCH_BYTES);
        BufferAddress::in_ring(b, Ring::MeshScratch, start, self.address)
    }

    fn load(self, b: &mut Builder<'_>, ty: Type, bytes: u32) -> Value {
        if self.is_in_ring {
            self.in_ring(b).plus(bytes).load_in_order(b, ty)
        } else {
            lds::load(b, ty, self.address, bytes)
        }
    }

    fn store(self, b: &mut Builder<'_>, value: Value, mask: WriteMask, bytes: u32) {
        if self.is_in_ring {
            self.in_ring(b).plus(bytes).store(b, value, mask);
        } else {
            lds::store(b, value, mask, self.address, bytes);
        }
    }

    /// Replaces the current access, whose first slot starts `bytes` into the record.
    fn lower_access(self, b: &mut Builder<'_>, access: IoAccess, bytes: u32) -> Rewrite {
        let address = add_scaled(b, self.address, access.offset, SLOT_BYTES);
        let indexed = Self { address, ..self };
        let Some(value) = access.value else {
            return Rewrite::Value(indexed.load(b, b.current_type(), bytes));
        };
        indexed.store(b, value, access.mask, bytes);
        Rewrite::Remove
    }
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
        (layer(b, raster, outputs), primitive::LAYER),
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
    export_primitive_parameters(b, raster, outputs);
}
