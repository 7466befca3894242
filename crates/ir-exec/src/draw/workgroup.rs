//! Compute, task and mesh shaders.

use ir_core::{BuiltIn, ExecModeKind as Kind, Scalar, Stage};

use super::vertex::Primitive;
use super::{Draw, Site};
use crate::inputs::world::Space;
use crate::machine::group::{Feed, Group};
use crate::model::outputs::{Fact, Slot};
use crate::program::Program;
use crate::state::device::Writes;
use crate::{Outputs, Ram, Source, Stop};

/// More invocations than any API allows in a workgroup.
const MAX_INVOCATIONS: u32 = 1 << 12;
/// How many of the mesh workgroups that a task launches are run, and how many primitives of each get
/// fragments.
const MESHES_PER_TASK: usize = 3;
const DRAWN_PER_MESH: u32 = 2;

impl Draw<'_, '_> {
    /// The workgroups to dispatch: those asked for, or as few as show that there are several.
    pub(super) fn workgroups(&self, program: &Program<'_>) -> [u32; 3] {
        let mut count = [1; 3];
        if invocations(program).is_ok_and(|size| size <= 64) {
            count[(self.device.world.seed.0 % 4).saturating_sub(1) as usize] = 2;
        }
        self.options.inputs.workgroups().unwrap_or(count)
    }

    fn workgroup(
        &mut self,
        program: &Program<'_>,
        workgroup: [u32; 3],
        workgroups: [u32; 3],
    ) -> Result<Group, Stop> {
        self.device.shared = Ram::new();
        self.device.uniformity.workgroups_started += 1;
        self.execute(
            program,
            Group {
                size: invocations(program)?,
                workgroup,
                workgroups,
                ..Group::default()
            },
        )
    }

    pub(super) fn compute(&mut self, program: &Program<'_>) -> Result<(), Stop> {
        let count = self.workgroups(program);
        for mut id in grid(count) {
            if self.device.reversed {
                id = [0, 1, 2].map(|axis| count[axis] - 1 - id[axis]);
            }
            self.workgroup(program, id, count)?;
        }
        Ok(())
    }

    pub(super) fn tasks(&mut self, program: &Program<'_>) -> Result<(), Stop> {
        let count = self.workgroups(program);
        for (task, id) in (0..).zip(grid(count)) {
            self.device.payload = Some(Writes::default());
            let launch = self.workgroup(program, id, count)?.launch;
            let mut outputs = Outputs::default();
            (0..).zip(launch).for_each(|(axis, count)| {
                outputs.note(Fact::Meshes(axis), Scalar::U32, count.into())
            });
            self.observe(Stage::Task, Site::Task(task), &outputs);
            if let Some(mesh) = self.stage(Stage::Mesh) {
                self.meshes(mesh, task * MESHES_PER_TASK as u32, launch)?;
                continue;
            }
            // With no mesh shader to read it, the payload is an output.
            let payload = self.device.payload.take().unwrap_or_default();
            for (&(space, offset), &scalar) in &payload.places {
                let word = payload.over(space, offset, scalar, Default::default);
                self.device.writes.add(
                    Space::Payload,
                    u64::from(task) << 32 | offset,
                    scalar,
                    word,
                );
            }
        }
        Ok(())
    }

    /// Runs some of `count` mesh workgroups, numbered from `first`, and their fragments.
    pub(super) fn meshes(
        &mut self,
        program: &Program<'_>,
        first: u32,
        count: [u32; 3],
    ) -> Result<(), Stop> {
        let most = if self.stage(Stage::Task).is_some() {
            MESHES_PER_TASK
        } else {
            usize::MAX
        };
        let corners = match () {
            () if program.has_mode(Kind::OUTPUT_POINTS) => 1,
            () if program.has_mode(Kind::OUTPUT_LINES) => 2,
            () => 3,
        };
        for (mesh, id) in (first..).zip(grid(count).take(most)) {
            let mut group = self.workgroup(program, id, count)?;
            let [vertex_count, primitive_count] = group.mesh_size;
            let limit = |kind| {
                program
                    .entry
                    .mode_number(kind)
                    .unwrap_or(256)
                    .min(MAX_INVOCATIONS)
            };
            if vertex_count > limit(Kind::OUTPUT_VERTICES)
                || primitive_count > limit(Kind::OUTPUT_PRIMITIVES)
            {
                return Err(Stop::undefined("its mesh is larger than it declares"));
            }
            let mut counts = Outputs::default();
            counts.note(Fact::Vertices, Scalar::U32, vertex_count.into());
            if group.lacks_vertex_count {
                counts.ignore_fact(Fact::Vertices);
            }
            counts.note(Fact::Primitives, Scalar::U32, primitive_count.into());
            self.observe(Stage::Mesh, Site::Mesh(mesh), &counts);
            let mut vertices = Vec::new();
            for vertex in 0..vertex_count {
                let outputs =
                    self.collect(Source::Vertex(vertex), group.vertices.remove(&vertex))?;
                self.observe(Stage::Mesh, Site::MeshVertex { mesh, vertex }, &outputs);
                vertices.push(outputs);
            }
            let start = self.device.world.seed.below(mesh, primitive_count);
            let mut drawn = Vec::new();
            for primitive in 0..primitive_count {
                let whole = self.collect(
                    Source::Primitive(primitive),
                    group.primitives.remove(&primitive),
                )?;
                self.observe(Stage::Mesh, Site::MeshPrimitive { mesh, primitive }, &whole);
                let index = |corner| {
                    let slot = Slot::builtin(BuiltIn::PRIMITIVE_TRIANGLE_INDICES, corner);
                    whole
                        .load(slot.into(), Scalar::U32)
                        .u32()
                        .filter(|&index| index < vertex_count)
                };
                if (primitive + primitive_count - start) % primitive_count < DRAWN_PER_MESH
                    && let Some(indices) = (0..corners).map(index).collect::<Option<Vec<_>>>()
                {
                    let vertices = indices
                        .iter()
                        .map(|&index| vertices[index as usize].clone())
                        .collect();
                    drawn.push(Primitive {
                        number: primitive,
                        vertices: indices,
                        feed: Some(Feed { vertices, whole }),
                    });
                }
            }
            if let Some(fragment) = self.stage(Stage::Fragment) {
                drawn
                    .into_iter()
                    .try_for_each(|primitive| self.fragments(fragment, mesh, primitive))?;
            }
        }
        Ok(())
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

fn grid(count: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let [width, height, depth] = if count.contains(&0) { [0; 3] } else { count };
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
