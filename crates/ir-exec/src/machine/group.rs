//! Invocations that run together: what they are given, and what they leave.

use std::collections::BTreeMap;

use super::raster::Raster;
use crate::{Outputs, Stop};

/// How many vertex streams a geometry shader can have.
pub(crate) const STREAMS: usize = 4;

/// A workgroup, a patch's invocations, some vertices, or the quads of one primitive.
#[derive(Default)]
pub(crate) struct Group {
    // What the invocations are given.
    /// How many there are.
    pub(crate) size: u32,
    /// How many of those, at the end, only a model has asked for.
    pub(crate) spare: u32,
    /// What each invocation works on, where the group can have several patches or primitives.
    pub(crate) members: Vec<Member>,
    /// The number of the first invocation's vertex; for a geometry shader, its invocation id.
    pub(crate) first: u32,
    /// The number of the patch or primitive that they work on.
    pub(crate) primitive: u32,
    pub(crate) workgroup_id: [u32; 3],
    /// How many workgroups the dispatch has.
    pub(crate) workgroup_count: [u32; 3],
    pub(crate) patch_vertices: u32,
    pub(crate) tess_coords: Vec<[f32; 3]>,
    pub(crate) raster: Raster,
    /// The fragment invocations that start as helpers.
    pub(crate) helpers: u64,
    /// What the stage before wrote. Without one, inputs are made from the seed.
    pub(crate) inputs: Option<StageInputs>,
    /// The numbers of the primitive's vertices.
    pub(crate) input_vertices: Vec<u32>,

    // What they leave.
    /// The outputs of each invocation, or of each vertex of a patch or a mesh.
    pub(crate) vertices: BTreeMap<u32, Outputs>,
    /// The outputs of each primitive of a mesh.
    pub(crate) primitives: BTreeMap<u32, Outputs>,
    pub(crate) patch: Outputs,
    /// How many vertices earlier geometry invocations emitted.
    pub(crate) emitted_before: u32,
    pub(crate) emitted: Vec<Emitted>,
    /// The streams whose strip is under way.
    pub(crate) open_strips: [bool; STREAMS],
    pub(crate) mesh_size: MeshSize,
    /// Whether the hardware is not told the mesh's number of vertices.
    pub(crate) lacks_vertex_count: bool,
    /// How many mesh workgroups a task launches.
    pub(crate) launch: [u32; 3],
    /// The fragments that were discarded or demoted.
    pub(crate) discarded: Vec<u32>,
    /// The invocations whose behaviour was undefined.
    pub(crate) lost: Vec<u32>,
    pub(crate) why_lost: Option<Stop>,
}

/// One invocation of a vertex, control or geometry shader.
pub(crate) struct Member {
    pub(crate) primitive: u32,
    /// Its vertex's number, or its invocation id.
    pub(crate) id: u32,
    pub(crate) input_vertices: Vec<u32>,
}

impl Group {
    /// How many vertices have been emitted to `stream`.
    pub(crate) fn emitted_count(&self, stream: u32) -> u32 {
        let in_stream = self.emitted.iter().filter(|vertex| vertex.stream == stream);
        in_stream.count() as u32
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct MeshSize {
    pub(crate) vertices: u32,
    pub(crate) primitives: u32,
}

/// The outputs of the stage before, for one patch or primitive.
#[derive(Clone, Default)]
pub(crate) struct StageInputs {
    pub(crate) vertices: Vec<Outputs>,
    /// What belongs to the whole patch or primitive.
    pub(crate) whole: Outputs,
}

/// A vertex that a geometry shader has emitted.
pub(crate) struct Emitted {
    pub(crate) stream: u32,
    pub(crate) starts_strip: bool,
    pub(crate) outputs: Outputs,
}
