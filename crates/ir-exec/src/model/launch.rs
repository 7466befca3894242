//! The state of a draw, and the groups of threads that it starts.

use std::sync::Arc;

use ir_core::{Shader, Stage};

/// What the application has set for the draw or dispatch. [`Options`](crate::Options) says what
/// it may be, and the seed chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawState {
    /// A bit for each view of a multiview pass, or 0. A run draws one of them, which is the system
    /// value `view_index`.
    pub view_mask: u32,
    /// Whether the pipeline's state turns on sample shading. Inputs that are declared at the
    /// pixel's centre must then be interpolated at the sample.
    pub forces_sample_shading: bool,
    /// Whether flat inputs come from the last vertex of a primitive.
    pub provokes_last: bool,
    /// The first workgroup of a compute dispatch. The system value `workgroup_id` includes it.
    pub base_workgroup: [u32; 3],
}

impl DrawState {
    /// Which of a fragment's three [input vertices](crate::Invocation::input_vertices) is the
    /// provoking one.
    pub fn provoking_corner(self) -> usize {
        if self.provokes_last { 2 } else { 0 }
    }
}

/// What one group of threads is started for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// The stage.
    pub stage: Stage,
    /// How many invocations the API has here. They are the group's first threads.
    pub invocations: u32,
    /// In a vertex or evaluation shader, the number of the first thread's vertex.
    pub first_vertex: u32,
    /// How many primitives or patches the invocations belong to.
    pub primitives: u32,
    /// The number of the first of those.
    pub first_primitive: u32,
}

/// Code that runs beside a stage's own: a vertex prolog, a colour epilog, or the shader that copies
/// a geometry shader's vertices out of a ring.
#[derive(Clone, Debug)]
pub struct Part {
    /// The code, with one entry point.
    pub shader: Arc<Shader>,
    /// How many new threads run it, numbered from 0. Without a number the group's own do, and a
    /// fragment that was discarded is a helper.
    pub threads: Option<u32>,
}

/// When a [`Part`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// Before the stage's own code.
    Before,
    /// After it, and before the model is asked for outputs.
    After,
}
