//! What a hardware model can see and do.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Inst, Scalar, Shader, Stage, Type, Value};

use crate::{Stop, Word};

/// One descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding within the set.
    pub binding: u32,
    /// The element of the binding's array.
    pub element: u32,
}

impl Binding {
    /// The first descriptor of a binding.
    pub const fn new(set: u32, binding: u32) -> Self {
        Self {
            set,
            binding,
            element: 0,
        }
    }

    /// The first descriptor of the array that this one is in.
    pub(crate) const fn first(self) -> Self {
        Self::new(self.set, self.binding)
    }
}

/// Memory that the API defines, addressed in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Memory {
    /// A uniform or storage buffer.
    Buffer(Binding),
    /// The push constants.
    PushConstants,
    /// Memory reached by address.
    Global,
    /// The workgroup's shared memory.
    Shared,
    /// The task payload.
    TaskPayload,
    /// The invocation's scratch memory.
    Scratch,
}

/// Where in a pixel an input is interpolated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// At the centre, the centroid or the sample being shaded. While the shader runs for each sample,
    /// the last two are the same.
    Standard(Sampling),
    /// At one of the [`SAMPLE_POSITIONS`].
    Sample(u32),
    /// This far from the centre, clamped to -0.5 to 0.4375.
    Offset([f32; 2]),
}

/// Where a pixel's samples lie, from its corner: Vulkan's standard pattern for four.
pub const SAMPLE_POSITIONS: [[f32; 2]; 4] = [
    [0.375, 0.125],
    [0.875, 0.375],
    [0.125, 0.625],
    [0.625, 0.875],
];

/// Keeps other crates from implementing [`Invocation`], so that it can gain methods.
pub(crate) mod sealed {
    pub trait Sealed {}
}

/// One running invocation, as a [`Model`](crate::Model) sees it. Only the executor implements this.
pub trait Invocation: sealed::Sealed {
    /// The shader that is running.
    fn shader(&self) -> &Shader;

    /// The instruction to execute. In `begin` and `end` it is the entry point's first marker.
    fn inst(&self) -> Inst;

    /// The stage that is running.
    fn stage(&self) -> Stage;

    /// This invocation's number in its subgroup.
    fn lane(&self) -> u32;

    /// In a vertex or evaluation shader, the number of the vertex that it makes; in a control or
    /// geometry shader, the invocation id; in a workgroup, the local index; otherwise the lane.
    fn index(&self) -> u32;

    /// The number of the patch or primitive that it works on. For a fragment of a mesh, that is the
    /// primitive's number in the mesh.
    fn primitive(&self) -> u32;

    /// The numbers of that primitive's vertices, as the stage before made them. A fragment always has
    /// three, the provoking one first; those of a line or a point repeat. An evaluation shader has
    /// none: its inputs belong to the patch.
    fn input_vertices(&self) -> &[u32];

    /// The scalars of a source.
    fn src(&self, value: Value) -> &[Word];

    /// The scalars of a source in another lane, if that lane is active.
    fn src_in(&self, lane: u32, value: Value) -> Option<&[Word]>;

    /// Sets one scalar of the result, cut to the result's width. Those not set are undefined.
    fn set_result(&mut self, component: u32, word: Word);

    /// One component of a system value, with the meaning that the API gives it.
    fn system_value(&mut self, which: BuiltIn, component: u32) -> Word;

    /// One 32-bit component of this vertex's attribute at `location`. A 16-bit value is in the low
    /// half, and a 64-bit one takes two components.
    fn attribute(&mut self, location: u32, component: u32) -> Word;

    /// Reads a scalar.
    fn read(&mut self, memory: Memory, address: u64, scalar: Scalar) -> Word;

    /// Writes a scalar. A helper invocation's writes to buffers are dropped.
    fn write(
        &mut self,
        memory: Memory,
        address: u64,
        scalar: Scalar,
        word: Word,
    ) -> Result<(), Stop>;

    /// The size of a buffer in bytes.
    fn buffer_size(&mut self, binding: Binding) -> u32;

    /// The number that `vulkan_resource_index` gives for a descriptor, which is also the value of an
    /// image or a sampler that is loaded from it. A combined one has the image in the low 32 bits,
    /// and the sampler in the high ones.
    fn descriptor(&mut self, binding: Binding) -> u32;

    /// The descriptor that has this number.
    fn binding(&self, descriptor: u32) -> Option<Binding>;

    /// For a fragment, the weights of the second and third vertex: what `load_barycentric` gives, and
    /// [`interpolate`] takes.
    fn barycentric(&self, mode: Interpolation, place: Place) -> [f32; 2];

    /// For a fragment, `1 / w` of each vertex. Interpolated linearly, it is the `w` of `frag_coord`.
    fn inverse_w(&self) -> [f32; 3];

    /// Emits a geometry shader's vertex, and returns its number. The model must keep that vertex's
    /// outputs under the number: it is asked for them once the invocation has ended.
    fn emit_vertex(&mut self, stream: u32) -> u32;

    /// Ends a geometry shader's strip.
    fn end_primitive(&mut self, stream: u32);

    /// Says how large the mesh is.
    fn set_mesh_outputs(&mut self, vertices: u32, primitives: u32);

    /// [`Invocation::set_mesh_outputs`], on hardware that is not told the number of vertices: all that
    /// the shader declares exist, and their number is not compared.
    fn set_mesh_primitives(&mut self, primitives: u32);

    /// Says how many mesh workgroups a task workgroup launches.
    fn launch_meshes(&mut self, count: [u32; 3]);

    /// Drops the fragment; the invocation runs on as a helper.
    fn demote(&mut self);

    /// The type of the instruction's result.
    fn result_type(&self) -> Type {
        self.shader().ty(self.inst())
    }

    /// A scalar source that must be defined, such as an address.
    fn u32(&self, value: Value) -> Result<u32, Stop> {
        let word = self.src(value).first().and_then(|word| word.u32());
        word.ok_or_else(|| Stop::undefined("an address or index is undefined"))
    }
}

/// The float of type `scalar` between three vertices' values, by the weights of the last two. Three
/// equal values give that value exactly.
pub fn interpolate(scalar: Scalar, values: [Word; 3], weights: [f32; 2]) -> Word {
    let values = values.map(|word| word.field(0, scalar.bits()));
    if values[0] == values[1] && values[0] == values[2] {
        return values[0];
    }
    let [Some(a), Some(b), Some(c)] = values.map(|word| word.float(scalar)) else {
        return Word::UNDEFINED;
    };
    let [u, v] = weights.map(f64::from);
    Word::from_float(scalar, a + u * (b - a) + v * (c - a))
}
