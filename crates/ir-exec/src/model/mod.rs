//! How a backend gives meaning to its own intrinsics.

pub(crate) mod image;
pub(crate) mod invocation;
pub(crate) mod launch;
pub(crate) mod outputs;
pub(crate) mod relay;

use ir_core::Stage;
use ir_core::intrinsics::BufferKind;

use crate::{Binding, Invocation, Outputs, Part, Stop, When, Word, Work};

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
/// [`Model::batch`] and [`Model::threads`] change how steps 1 to 4 are cut into groups of threads.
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

    /// What the driver has put at `offset`, a multiple of four, in [`Memory::Driver`](crate::Memory::Driver).
    /// It is asked whenever a shared intrinsic reads bits there that nothing has written.
    fn driver_dword(
        &mut self,
        _invocation: &mut dyn Invocation,
        _memory: u8,
        _offset: u32,
    ) -> Word {
        Word::UNDEFINED
    }

    /// A group is about to start, in any stage. The answer is how many threads the hardware runs for
    /// it; those past `work.invocations` are [spare](Invocation::is_spare). Only a workgroup may have
    /// fewer, and fragments never have more.
    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        Ok(work.invocations)
    }

    /// The most primitives or patches of a vertex or control shader, or invocations of a geometry
    /// shader, that run in one group. Their invocations follow each other. Without an answer, or if
    /// the stage's source uses subgroups, the groups are those listed above. So they are for a
    /// geometry shader unless the model [assembles primitives](Model::assembles_primitives).
    fn batch(&self, _stage: Stage) -> Option<u32> {
        None
    }

    /// The next part to run in the group that is starting or ending. This is asked until there is
    /// none. A part's invocations begin, execute intrinsics and end like any others.
    fn next_part(&mut self, _stage: Stage, _when: When) -> Option<Part> {
        None
    }

    /// All threads of the group have ended, and so have its parts.
    fn end_group(&mut self, _stage: Stage) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether the geometry shader's code makes whole primitives itself, and emits no vertices. The
    /// draw's primitives are then compared in their order, and not what each invocation emits.
    fn assembles_primitives(&self) -> bool {
        false
    }

    /// Whether a fragment can be four pixels wide or high. If not, no run gets such a shading rate.
    fn has_four_pixel_rates(&self) -> bool {
        true
    }

    /// The primitives that the geometry group which has just ended leaves to the rasteriser, in order.
    ///
    /// Each is one to three vertices, in Vulkan's order for the provoking vertex. The model numbers
    /// the vertices as it likes, but uniquely in the draw, and is next asked for their outputs.
    fn primitives(&mut self) -> Result<Vec<Vec<u32>>, Stop> {
        Ok(Vec::new())
    }

    /// The stages of this model were compiled apart from those of `earlier`, which have just run. It
    /// takes the hardware's memories from there, and does what a driver does when it binds both
    /// layouts. See [`Pipeline::of_parts`](crate::Pipeline::of_parts).
    fn take_over(&mut self, _earlier: &Self) -> Result<(), Stop>
    where
        Self: Sized,
    {
        Err(Stop::unsupported(
            "the model cannot join stages that were compiled apart",
        ))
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
