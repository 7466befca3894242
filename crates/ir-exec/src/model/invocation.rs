//! What a hardware model can see and do.

use ir_core::intrinsics::{AtomicOp, Axis, Detail, Interpolation, Sampling};
use ir_core::{BuiltIn, Inst, Scalar, Shader, Stage, Type, Value};

use crate::{DrawState, Image, Lod, Lookup, Stop, Texel, Word};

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

/// Memory that the executor keeps, addressed in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Memory {
    /// A uniform or storage buffer.
    Buffer(Binding),
    /// The push constants.
    PushConstants,
    /// Memory reached by address. That includes all which [`Invocation::address`] has placed.
    Global,
    /// The workgroup's shared memory.
    Shared,
    /// The task payload.
    TaskPayload,
    /// The invocation's scratch memory.
    Scratch,
    /// The running shader's constant data.
    ConstantData,
    /// One of 256 memories of 4 GiB that a model may use as it likes, for descriptor sets or rings.
    /// Each lies at its [`driver_address`](crate::driver_address), lasts for the run, and is not
    /// compared. It starts undefined, or as [`Model::driver_dword`](crate::Model::driver_dword) says.
    Driver(u8),
}

/// What an atomic does to one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtomicUpdate {
    /// The operation.
    pub op: AtomicOp,
    /// The scalar's type.
    pub scalar: Scalar,
    /// Its operand, if it takes one.
    pub data: Word,
    /// What compare-and-swap expects.
    pub compare: Word,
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
    /// three, in the primitive's order; the last of a line or a point repeats. An evaluation shader has
    /// none: its inputs belong to the patch.
    fn input_vertices(&self) -> &[u32];

    /// The scalars of a source.
    fn src(&self, value: Value) -> &[Word];

    /// The scalars of a source in another lane, if that lane is active.
    fn src_in(&self, lane: u32, value: Value) -> Option<&[Word]>;

    /// One scalar of a source as it lies in a lane's registers, whether or not that lane is active.
    /// It is undefined if the lane has never computed it, or does not exist.
    fn register(&self, lane: u32, value: Value, component: u32) -> Word;

    /// One component of a derivative, from the registers of the quad's lanes, active or not.
    fn derivative(&self, value: Value, component: u32, axis: Axis, detail: Detail) -> Word;

    /// A bit for each lane that executes this instruction.
    fn active_lanes(&self) -> u128;

    /// Whether this is a fragment's helper, from the start or by demotion.
    fn is_helper(&self) -> bool;

    /// This thread's number in its group.
    fn thread(&self) -> u32;

    /// Whether this thread has no invocation; see [`Model::threads`](crate::Model::threads). Its
    /// attributes and ids are undefined, its writes are real, and undefined behaviour is a fault.
    fn is_spare(&self) -> bool;

    /// What the application has set.
    fn draw_state(&self) -> DrawState;

    /// Whether the fragment shader runs for each sample: it is forced to, or its source asks.
    fn shades_samples(&self) -> bool;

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

    /// Does an atomic, and returns what memory held.
    fn atomic(&mut self, memory: Memory, address: u64, update: AtomicUpdate) -> Result<Word, Stop>;

    /// The global address of a memory's first byte. It has at most 47 bits, and is a multiple of 64.
    /// That of a dynamic buffer includes its offset, and that of a null descriptor is 0.
    fn address(&mut self, memory: Memory) -> u64;

    /// The memory that a global address is in, and the offset there.
    fn memory_at(&self, address: u64) -> (Memory, u64);

    /// The dynamic offset that a buffer is bound with, if it is dynamic. A descriptor that leaves it
    /// out holds the buffer's [address](Invocation::address) less this.
    fn dynamic_offset(&self, binding: Binding) -> u32;

    /// The size of a buffer in bytes: the range of its descriptor.
    fn buffer_size(&mut self, binding: Binding) -> u32;

    /// Whether the buffer really ends at its size, as a robust or null one does. Past that,
    /// [`Memory::Buffer`] reads 0 and drops writes, while an access by address reads nothing defined
    /// and must not write. Any other buffer goes on, and a model must not check its range.
    fn is_bounded(&self, binding: Binding) -> bool;

    /// Whether a buffer's or an image's descriptor is null.
    fn is_null(&self, binding: Binding) -> bool;

    /// The image in a descriptor, as each type that the original declares for its binding: usually
    /// one, and none if it holds no image.
    fn images(&self, binding: Binding) -> Vec<Image>;

    /// Filters a texture. The result's components are of type `scalar`.
    fn sample(&self, image: &Image, lookup: &Lookup, lod: Lod, scalar: Scalar) -> [Word; 4];

    /// One `channel`, or the comparison, of each of four texels. `offsets` gives each its own.
    fn gather(
        &self,
        image: &Image,
        lookup: &Lookup,
        channel: u32,
        offsets: Option<[[i32; 2]; 4]>,
        scalar: Scalar,
    ) -> [Word; 4];

    /// The mip level that a sample would read, and its level of detail before clamping, given the
    /// coordinates of each lane of the quad. Both are multiples of 1/256, or NaN if undefined.
    fn query_lod(&self, image: &Image, quad: [[f64; 3]; 4]) -> [f64; 2];

    /// Reads a texel of a texture, a texel buffer, an input attachment or a storage image. Outside
    /// a robust image it is 0.
    fn read_texel(&mut self, image: &Image, texel: Texel, scalar: Scalar) -> [Word; 4];

    /// Writes a texel of a storage image, unless it is outside a robust one.
    fn write_texel(
        &mut self,
        image: &Image,
        texel: Texel,
        scalar: Scalar,
        words: &[Word],
    ) -> Result<(), Stop>;

    /// Does an atomic on a texel's first channel, and returns what that held.
    fn texel_atomic(
        &mut self,
        image: &Image,
        texel: Texel,
        update: AtomicUpdate,
    ) -> Result<Word, Stop>;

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

    /// The lanes of this one's quad.
    fn quad(&self) -> [u32; 4] {
        [0, 1, 2, 3].map(|within| self.lane() / 4 * 4 + within)
    }

    /// [`Invocation::register`] as a float, which is a NaN if it is undefined. An integer source is
    /// taken as the bits of a float.
    fn float(&self, lane: u32, value: Value, component: u32) -> f64 {
        let scalar = match self.shader().ty(value).bits() {
            16 => Scalar::F16,
            64 => Scalar::F64,
            _ => Scalar::F32,
        };
        let word = self.register(lane, value, component);
        word.float(scalar).unwrap_or(f64::NAN)
    }

    /// Stops with a fault if another active lane has other defined bits in `value`, as hardware needs
    /// of an operand in a scalar register. A comparison excuses that on a seed where the original
    /// breaks Vulkan's rules for uniform indices.
    fn require_uniform(&self, value: Value) -> Result<(), Stop> {
        let first = self.active_lanes().trailing_zeros();
        let reference = self.src_in(first, value).unwrap_or_default();
        let differs = |(own, other): (&Word, &Word)| {
            (own.bits ^ other.bits) & !(own.undefined | other.undefined) != 0
        };
        if self.src(value).iter().zip(reference).any(differs) {
            let name = self.shader().op_name(self.inst());
            return Err(Stop::fault(format!(
                "`{name}` needs a uniform operand, and gets one that differs between lanes"
            )));
        }
        Ok(())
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
    if u.is_nan() || v.is_nan() {
        return Word::UNDEFINED;
    }
    Word::from_float(scalar, a + u * (b - a) + v * (c - a))
}
