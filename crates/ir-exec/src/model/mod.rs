//! How a backend gives meaning to its own intrinsics.

pub(crate) mod invocation;
pub(crate) mod outputs;

use ir_core::Stage;
use ir_core::intrinsics::BufferKind;

use crate::{Binding, Invocation, Outputs, Stop};

/// A model of one GPU's I/O, made from the layout that its backend published.
///
/// The executor runs the code and decides what is drawn. It never moves a varying for a pipeline
/// that has a model: producers store into the model's own address spaces (see [`Ram`](crate::Ram)),
/// and consumers load from them, so two stages that disagree on an address give a wrong answer.
///
/// Each run starts from a fresh clone of the model, and draws in this order:
///
/// 1. The vertex shader, on all vertices. With `n` vertices to a primitive or patch, primitive `p`
///    has the vertices numbered `p * n` to `p * n + n - 1`.
/// 2. The control shader, a patch at a time; invocation `i` is lane `i`.
/// 3. The evaluation shader, a patch at a time. Its vertices are numbered from 0 through the draw.
/// 4. The geometry shader, one invocation at a time. Emitted vertices are numbered likewise.
/// 5. The fragment shader, a primitive at a time.
///
/// A mesh workgroup's fragments run straight after it, and its vertices and primitives have the
/// numbers that the shader gives them. Shared memory lasts through steps 1 to 4, as merged stages
/// need, and is new for each compute, task or mesh workgroup.
pub trait Model {
    /// Executes the current instruction for one invocation. Every intrinsic that is not a deref
    /// access is offered here first; answer [`Handled::No`] to give it its shared meaning. The answer
    /// must be the same for all invocations.
    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop>;

    /// Tells fixed-function hardware what the shaders left for it, by the published layout.
    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop>;

    /// An invocation is about to start: the place to fill registers, or to clear its outputs.
    fn begin(&mut self, _invocation: &mut dyn Invocation) -> Result<(), Stop> {
        Ok(())
    }

    /// An invocation has ended.
    fn end(&mut self, _invocation: &mut dyn Invocation) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether the geometry invocation that has just ended starts over, as on hardware that runs a
    /// thread for each vertex. What it has emitted stays, and its strips stay open.
    fn runs_again(&mut self) -> bool {
        false
    }

    /// The descriptor that `load_ubo`, `load_ssbo` and the like reach with this index, if the
    /// backend numbered it. Results of `vulkan_resource_index` need no answer.
    fn buffer(&self, _stage: Stage, _kind: BufferKind, _index: u32) -> Option<Binding> {
        None
    }
}

/// Whether a model has executed an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handled {
    /// It has, and has set any result.
    Yes,
    /// It is not the model's.
    No,
}

/// Whose outputs fixed-function hardware is asking for. A model must answer for each, so this list is
/// closed: a new question would be a new method of [`Model`], with a default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A vertex of the last stage before rasterisation, by number: position, point size, `Clip` and
    /// `Cull` distances, layer, viewport, shading rate, and transform feedback.
    Vertex(u32),
    /// A patch, once its control shader has run: the tessellation levels.
    Patch(u32),
    /// A primitive of the mesh that has just run: its indices (under any of the three built-ins),
    /// and its layer, viewport, shading rate and cull flag.
    Primitive(u32),
    /// The fragment invocation that has just ended in this lane: colours, depth, stencil and mask.
    Fragment(u32),
}
