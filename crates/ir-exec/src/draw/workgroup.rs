//! Compute, task and mesh shaders.

use ir_core::{BuiltIn, ExecModeKind, Scalar, Stage};

use super::vertex::{Primitive, TRIANGLE_CORNERS};
use super::{Draw, Site};
use crate::inputs::world::Space;
use crate::machine::group::{Group, MeshSize, StageInputs};
use crate::model::outputs::{Fact, Slot};
use crate::program::Program;
use crate::state::device::Writes;
use crate::state::word::from_halves;
use crate::{Outputs, Ram, Source, Stop, Word};

/// More invocations than any API allows in a workgroup.
const MAX_INVOCATIONS: u32 = 1 << 12;
/// By default, workgroups of up to this size are dispatched twice, and larger ones once.
const SMALL_WORKGROUP: u32 = 64;
/// How many of the mesh workgroups that a task launches are run.
const MESHES_PER_TASK: u32 = 3;
/// How many primitives of each mesh get fragments.
const DRAWN_PER_MESH: u32 = 2;
/// The most vertices or primitives of a mesh whose shader declares no limit.
const DEFAULT_MESH_LIMIT: u32 = 256;

impl Draw<'_, '_> {
    /// The workgroups to dispatch: those asked for, or as few as show that there are several.
    pub(super) fn workgroup_count(&mut self, program: &Program<'_>) -> [u32; 3] {
        let mut count = [1; 3];
        if invocations(program).is_ok_and(|size| size <= SMALL_WORKGROUP) {
            // The seeds take the axes in this order. Most shaders use only x.
            const AXES: [usize; 4] = [0, 0, 1, 2];
            count[AXES[(self.device.world.seed.0 % 4) as usize]] = 2;
        }
        // Later runs keep the first one's count, since lowering may change a workgroup's size.
        let count = self.options.inputs.workgroups().unwrap_or(count);
        *self.device.world.workgroup_count.get_or_insert(count)
    }

    fn run_workgroup(
        &mut self,
        program: &Program<'_>,
        workgroup_id: [u32; 3],
        workgroup_count: [u32; 3],
    ) -> Result<Group, Stop> {
        self.device.shared = Ram::new();
        self.device.uniformity.workgroups_started += 1;
        let group = Group {
            size: invocations(program)?,
            workgroup_id,
            workgroup_count,
            ..Group::default()
        };
        self.execute(program, group)
    }

    pub(super) fn compute(&mut self, program: &Program<'_>) -> Result<(), Stop> {
        let count = self.workgroup_count(program);
        for mut id in grid(count) {
            if self.device.reversed {
                id = [0, 1, 2].map(|axis| count[axis] - 1 - id[axis]);
            }
            let base = self.device.world.state.base_workgroup;
            let id = [0, 1, 2].map(|axis| base[axis].wrapping_add(id[axis]));
            self.run_workgroup(program, id, count)?;
        }
        Ok(())
    }

    /// Runs each task workgroup, and then the meshes that it launches.
    pub(super) fn tasks(&mut self, program: &Program<'_>) -> Result<(), Stop> {
        let count = self.workgroup_count(program);
        for (task, id) in (0..).zip(grid(count)) {
            self.device.payload = Some(Writes::default());
            let launch = self.run_workgroup(program, id, count)?.launch;
            let mut outputs = Outputs::default();
            for (axis, meshes) in (0..).zip(launch) {
                outputs.set_fact(Fact::Meshes(axis), Scalar::U32, meshes.into());
            }
            self.observe(Stage::Task, Site::Task(task), &outputs);
            match self.stage(Stage::Mesh) {
                Some(mesh) => self.meshes(mesh, task * MESHES_PER_TASK, launch)?,
                None => self.observe_payload(task),
            }
        }
        Ok(())
    }

    /// With no mesh shader to read it, the payload is an output. The upper half of its addresses
    /// then says whose it is.
    fn observe_payload(&mut self, task: u32) {
        let payload = self
            .device
            .payload
            .take()
            .expect("each task starts with a payload");
        for (&(space, offset), &scalar) in &payload.scalar_types {
            let word = payload.read_over(space, offset, scalar, || Word::UNDEFINED);
            let address = from_halves(task, 0) | offset;
            self.device
                .writes
                .add(Space::Payload, address, scalar, word);
        }
    }

    /// Runs some of `count` mesh workgroups, numbered from `first`, and their fragments.
    pub(super) fn meshes(
        &mut self,
        program: &Program<'_>,
        first: u32,
        count: [u32; 3],
    ) -> Result<(), Stop> {
        let most = match self.stage(Stage::Task) {
            Some(_) => MESHES_PER_TASK as usize,
            None => usize::MAX,
        };
        for (mesh, id) in (first..).zip(grid(count).take(most)) {
            let mut group = self.run_workgroup(program, id, count)?;
            // A mesh without vertices or without primitives draws nothing, and hardware may need
            // both counts to say so.
            let size = group.mesh_size;
            if self.device.world.has_model && (size.vertices == 0 || size.primitives == 0) {
                group.mesh_size = MeshSize::default();
            }
            self.observe_mesh_size(program, mesh, &group)?;
            let drawn = self.observe_mesh(program, mesh, group)?;
            if let Some(fragment) = self.stage(Stage::Fragment) {
                for primitive in drawn {
                    self.fragments(fragment, mesh, primitive)?;
                }
            }
        }
        Ok(())
    }

    fn observe_mesh_size(
        &mut self,
        program: &Program<'_>,
        mesh: u32,
        group: &Group,
    ) -> Result<(), Stop> {
        let MeshSize {
            vertices,
            primitives,
        } = group.mesh_size;
        let limit = |kind| {
            let declared = program.entry.mode_number(kind);
            declared.unwrap_or(DEFAULT_MESH_LIMIT).min(MAX_INVOCATIONS)
        };
        if vertices > limit(ExecModeKind::OUTPUT_VERTICES)
            || primitives > limit(ExecModeKind::OUTPUT_PRIMITIVES)
        {
            return Err(Stop::undefined("its mesh is larger than it declares"));
        }
        let mut counts = Outputs::default();
        counts.set_fact(Fact::Vertices, Scalar::U32, vertices.into());
        counts.set_fact(Fact::Primitives, Scalar::U32, primitives.into());
        if group.lacks_vertex_count {
            counts.ignore_fact(Fact::Vertices);
        }
        self.observe(Stage::Mesh, Site::Mesh(mesh), &counts);
        Ok(())
    }

    /// Records a mesh's vertices and primitives, and returns the primitives that get fragments.
    fn observe_mesh(
        &mut self,
        program: &Program<'_>,
        mesh: u32,
        mut group: Group,
    ) -> Result<Vec<Primitive>, Stop> {
        let size = group.mesh_size;
        let mut vertices = Vec::new();
        for vertex in 0..size.vertices {
            let outputs = self.collect(Source::Vertex(vertex), group.vertices.remove(&vertex))?;
            self.observe(Stage::Mesh, Site::MeshVertex { mesh, vertex }, &outputs);
            vertices.push(outputs);
        }
        // Each seed starts at another primitive, so that over the seeds all are drawn.
        let start = self.device.world.seed.below(mesh, size.primitives);
        let mut drawn = Vec::new();
        for primitive in 0..size.primitives {
            let stored = group.primitives.remove(&primitive);
            let whole = self.collect(Source::Primitive(primitive), stored)?;
            self.observe(Stage::Mesh, Site::MeshPrimitive { mesh, primitive }, &whole);
            let after_start = (primitive + size.primitives - start) % size.primitives;
            if after_start < DRAWN_PER_MESH
                && let Some(indices) =
                    vertex_indices(&whole, output_corners(program), size.vertices)
            {
                let vertices = indices
                    .iter()
                    .map(|&index| vertices[index as usize].clone())
                    .collect();
                drawn.push(Primitive {
                    number: primitive,
                    vertices: indices,
                    inputs: Some(StageInputs { vertices, whole }),
                });
            }
        }
        Ok(drawn)
    }
}

/// The vertices of a mesh's primitive, if all are defined and below `vertex_count`.
fn vertex_indices(primitive: &Outputs, corners: u32, vertex_count: u32) -> Option<Vec<u32>> {
    let index_of = |corner| {
        let slot = Slot::builtin(BuiltIn::PRIMITIVE_TRIANGLE_INDICES, corner);
        let index = primitive.load(slot.into(), Scalar::U32).u32()?;
        (index < vertex_count).then_some(index)
    };
    (0..corners).map(index_of).collect()
}

fn output_corners(mesh: &Program<'_>) -> u32 {
    if mesh.has_mode(ExecModeKind::OUTPUT_POINTS) {
        1
    } else if mesh.has_mode(ExecModeKind::OUTPUT_LINES) {
        2
    } else {
        TRIANGLE_CORNERS
    }
}

fn invocations(program: &Program<'_>) -> Result<u32, Stop> {
    let size = program
        .workgroup_size()
        .into_iter()
        .try_fold(1, u32::checked_mul);
    size.filter(|&size| size <= MAX_INVOCATIONS)
        .ok_or_else(|| Stop::unsupported("its workgroup is too large to execute"))
}

/// The ids of the workgroups of a dispatch, x fastest.
fn grid(count: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    // Nested `flat_map`s compile to a test of unset bytes, which Valgrind reports to users of C.
    let first = (!count.contains(&0)).then_some([0; 3]);
    std::iter::successors(first, move |&previous| {
        let axis = (0..3).find(|&axis| previous[axis] + 1 < count[axis])?;
        let mut id = previous;
        id[..axis].fill(0);
        id[axis] += 1;
        Some(id)
    })
}
