//! Everything outside the shaders, for one seed.
//!
//! Inputs are made when they are first read, in the type that they are read as, and then kept. The
//! original pipeline runs first, so its types decide, and the rewritten one finds the same bytes
//! however it reaches them.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use indexmap::IndexSet;
use ir_core::intrinsics::BufferKind;
use ir_core::{Location, Scalar, Stage};

use super::descriptors::{Descriptors, UNDECLARED_BYTES};
use super::seed::{Role, Seed};
use crate::{Binding, DrawState, Options, Ram, Word};

/// An address space. Seeded inputs hash it, so reordering the variants changes what each seed gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Space {
    Buffer(Binding),
    /// A buffer that is known only by the number that a driver gave it.
    Numbered(BufferKind, u32),
    PushConstants,
    Global,
    /// A loose uniform, by its location.
    Uniform(u32),
    /// What `load_uniform` reads.
    UniformStorage,
    /// The atomic counters of a binding.
    Counters(u32),
    /// Texels, at the addresses that `texel_addresses` gives.
    Image(Binding),
    /// An input of the first stage, at the addresses that [`input_address`] gives.
    Input(Location),
    /// What a task shader hands to its mesh shaders.
    Payload,
    Shared,
    /// Shared variables, which lie apart from the shared memory that is reached by offset.
    SharedVariables,
    Scratch,
    /// See [`Memory::Driver`](crate::Memory::Driver).
    Driver(u8),
    ConstantData,
}

/// A scalar in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryScalar {
    pub(crate) space: Space,
    pub(crate) address: u64,
    pub(crate) scalar: Scalar,
}

/// The bytes that a vertex has in a [`Space::Input`]: four 32-bit components.
pub(crate) const INPUT_BYTES: u64 = 16;
/// The inputs of patch or primitive `n` are kept as those of vertex `PER_PRIMITIVE_BASE + n`.
pub(crate) const PER_PRIMITIVE_BASE: u32 = 1 << 20;

/// Where a component of a vertex lies in its [`Space::Input`].
pub(crate) fn input_address(vertex: u32, component: u32) -> u64 {
    INPUT_BYTES * u64::from(vertex) + 4 * u64::from(component)
}

/// The set in the [`Binding`] of an OpenGL sampler or image that is declared without a binding.
pub(crate) const NO_SET: u32 = u32::MAX;

/// A scalar's size in memory, where a `bool` takes 32 bits.
pub(crate) fn stored_bits(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool {
        32
    } else {
        scalar.bits()
    }
}

// In a register, a descriptor is a 32-bit number: this bit, then the binding's position in
// `World::bindings`, then the element. Adding to the number therefore steps through an array.

/// Tells a descriptor's number from a number that a driver chose.
pub(crate) const DESCRIPTOR_BIT: u32 = 1 << 31;
/// The most descriptors in one binding.
pub(crate) const MAX_ELEMENTS: u32 = 1 << 16;

/// What fragments need to know of a primitive's vertex.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corner {
    pub(crate) depth: f32,
    pub(crate) inverse_w: f32,
}

/// Tells a primitive from all others of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PrimitiveKey {
    /// The mesh workgroup that made it, or 0 without a mesh shader.
    pub(crate) mesh: u32,
    pub(crate) primitive: u32,
}

/// The inputs that all runs on one seed share.
pub(crate) struct World {
    pub(crate) seed: Seed,
    contents: Ram<Space>,
    /// Each input that was given or made, in order.
    pub(crate) log: Vec<MemoryScalar>,
    /// The first descriptor of each binding that has a number.
    bindings: IndexSet<Binding>,
    pub(crate) descriptors: Descriptors,
    pub(crate) state: DrawState,
    /// The sizes of the buffers that were given whole. Of the others, only robust ones have an end
    /// that an access can pass.
    pub(crate) ends: HashMap<Space, u64>,
    /// The specialisation constants that do not have their defaults, by id.
    pub(crate) specs: BTreeMap<u32, u64>,
    /// The corners of the primitives that the first run drew.
    pub(crate) corners: HashMap<PrimitiveKey, [Corner; 3]>,
    /// Whether a 64-bit integer is likely to be an address.
    pub(crate) has_addresses: bool,
    /// Whether the original fragment shader runs for each sample, once that is known.
    pub(crate) sample_shading: Option<bool>,
    /// The workgroups that the first run dispatched.
    pub(crate) workgroup_count: Option<[u32; 3]>,
    /// Whether a pipeline that runs here is a backend's output.
    pub(crate) has_model: bool,
    /// Whether any stage declares transform feedback.
    pub(crate) has_feedback: bool,
    /// Whether a geometry shader's results are whole primitives, since a model sees only those.
    pub(crate) compares_primitives: bool,
    /// Whether a model's fragments are at most two pixels each way.
    pub(crate) lacks_four_pixel_rates: bool,
    /// The stages whose source can tell which invocations share a subgroup.
    pub(crate) sees_subgroup: Vec<Stage>,
}

impl World {
    pub(crate) fn new(seed: Seed, options: &Options, is_comparison: bool) -> Self {
        let or_seeded = |given: Option<bool>, what: &str| given.unwrap_or(seed.below(what, 2) == 1);
        let has_base = options.dispatch_base && seed.0 % 2 == 1;
        let base = |axis: &str| if has_base { 1 + seed.below(axis, 2) } else { 0 };
        let state = DrawState {
            view_mask: options.view_mask,
            forces_sample_shading: or_seeded(options.forces_sample_shading, "sample shading"),
            provokes_last: or_seeded(options.provokes_last, "provoking vertex"),
            base_workgroup: ["base x", "base y", "base z"].map(base),
        };
        Self {
            seed,
            contents: Ram::new(),
            log: Vec::new(),
            bindings: IndexSet::new(),
            descriptors: Descriptors::new(seed, options, is_comparison),
            state,
            ends: HashMap::new(),
            specs: BTreeMap::new(),
            corners: HashMap::new(),
            has_addresses: false,
            sample_shading: None,
            workgroup_count: None,
            has_model: false,
            has_feedback: false,
            compares_primitives: false,
            lacks_four_pixel_rates: false,
            sees_subgroup: Vec::new(),
        }
    }

    /// What memory held before the run. Bits that nothing has asked for yet are made now.
    pub(crate) fn initial(
        &mut self,
        space: Space,
        address: u64,
        scalar: Scalar,
        role: Role,
    ) -> Word {
        let bits = stored_bits(scalar);
        let (found, missing) = self.contents.read_written(space, address, bits);
        if missing == 0 {
            return found;
        }
        let is_address = self.has_addresses && scalar == Scalar::U64;
        let role = if is_address { Role::Address } else { role };
        let made = self.seed.value((space, address), scalar, role);
        let word = Word::new(found.bits | made.bits & missing);
        self.give(space, address, scalar, word);
        word
    }

    /// What memory held before the run, if anything has asked.
    pub(crate) fn known(&self, space: Space, address: u64, scalar: Scalar) -> Word {
        self.contents.read(space, address, stored_bits(scalar))
    }

    /// Sets an input, and logs it for reports.
    pub(crate) fn give(&mut self, space: Space, address: u64, scalar: Scalar, word: Word) {
        self.contents
            .write(space, address, stored_bits(scalar), word);
        self.log.push(MemoryScalar {
            space,
            address,
            scalar,
        });
    }

    /// Sets the start of a space. The bytes have no type, so they are not logged.
    pub(crate) fn give_bytes(&mut self, space: Space, bytes: &[u8]) {
        for (address, &byte) in (0..).zip(bytes) {
            self.contents
                .write(space, address, 8, Word::new(byte.into()));
        }
    }

    /// The number that stands for `binding` in a register.
    pub(crate) fn descriptor(&mut self, binding: Binding) -> u32 {
        let (index, _) = self.bindings.insert_full(binding.first());
        DESCRIPTOR_BIT
            | (index as u32).wrapping_mul(MAX_ELEMENTS)
            | (binding.element % MAX_ELEMENTS)
    }

    /// The inverse of [`World::descriptor`].
    pub(crate) fn binding(&self, descriptor: u32) -> Option<Binding> {
        let index = descriptor.checked_sub(DESCRIPTOR_BIT)? / MAX_ELEMENTS;
        let &first = self.bindings.get_index(index as usize)?;
        Some(Binding {
            element: descriptor % MAX_ELEMENTS,
            ..first
        })
    }

    /// The size in bytes that a shader is told.
    pub(crate) fn buffer_size(&self, space: Space) -> u32 {
        match (self.ends.get(&space), space) {
            (Some(&end), _) => end as u32,
            (None, Space::Buffer(binding)) => self.descriptors.buffer_size(binding),
            (None, _) => UNDECLARED_BYTES,
        }
    }

    /// Whether a load past the end of `space` gives 0.
    #[inline]
    pub(crate) fn is_robust(&self, space: Space) -> bool {
        self.descriptors.has_robust_buffers()
            && matches!(space, Space::Buffer(binding) if self.descriptors.is_robust_buffer(binding))
    }

    /// The size of `space`, if an access can pass it.
    #[inline]
    pub(crate) fn end(&self, space: Space) -> Option<u64> {
        match self.is_robust(space) {
            true => Some(self.buffer_size(space).into()),
            false => self.ends.get(&space).copied(),
        }
    }
}
