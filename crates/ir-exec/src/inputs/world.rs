//! Everything outside the shaders, for one seed.
//!
//! Inputs are made when they are first read, in the type that they are read as, and then kept. The
//! original pipeline runs first, so its types decide, and the rewritten one finds the same bytes
//! however it reaches them.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use indexmap::IndexSet;
use ir_core::intrinsics::BufferKind;
use ir_core::{Location, Scalar};

use super::seed::{Role, Seed};
use crate::{Binding, Ram, Word};

/// A run of bytes.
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
    /// Texels, at the addresses that `texel_address` gives.
    Image(Binding),
    /// An input of the first stage: a slot of 16 bytes for each vertex.
    Input(Location),
    Payload,
    Shared,
    /// Shared variables, which lie apart from the shared memory that is reached by offset.
    SharedVariables,
    Scratch,
}

/// A scalar's size in memory, where a `bool` takes 32 bits.
pub(crate) fn stored_bits(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool {
        32
    } else {
        scalar.bits()
    }
}

/// Set in every descriptor's number, to tell it from a number that a driver chose.
pub(crate) const DESCRIPTOR_BIT: u32 = 1 << 31;
/// The low bits of a descriptor's number are its element, so that adding to it steps an array.
pub(crate) const MAX_ELEMENTS: u32 = 1 << 16;

pub(crate) struct World {
    pub(crate) seed: Seed,
    contents: Ram<Space>,
    /// Each input that was given or made, in order.
    pub(crate) log: Vec<(Space, u64, Scalar)>,
    bindings: IndexSet<(u32, u32)>,
    /// The sizes of buffers, by set and binding.
    pub(crate) sizes: HashMap<(u32, u32), u32>,
    /// The sizes of the buffers that were given whole. No other has an end that an access can pass.
    pub(crate) ends: HashMap<Space, u64>,
    /// The specialisation constants that do not have their defaults, by id.
    pub(crate) specs: BTreeMap<u32, u64>,
    /// The depth and `1 / w` of each corner of the primitives that the first run drew.
    pub(crate) corners: HashMap<(u32, u32), [[f32; 2]; 3]>,
    /// Whether a 64-bit integer is likely to be an address.
    pub(crate) has_addresses: bool,
    /// Whether the original fragment shader runs for each sample, once that is known.
    pub(crate) sample_shading: Option<bool>,
}

impl World {
    pub(crate) fn new(seed: Seed) -> Self {
        Self {
            seed,
            contents: Ram::new(),
            log: Vec::new(),
            bindings: IndexSet::new(),
            sizes: HashMap::new(),
            ends: HashMap::new(),
            specs: BTreeMap::new(),
            corners: HashMap::new(),
            has_addresses: false,
            sample_shading: None,
        }
    }

    /// What memory held before the run.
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

    pub(crate) fn give(&mut self, space: Space, address: u64, scalar: Scalar, word: Word) {
        self.contents
            .write(space, address, stored_bits(scalar), word);
        self.log.push((space, address, scalar));
    }

    pub(crate) fn give_bytes(&mut self, space: Space, bytes: &[u8]) {
        for (address, &byte) in (0..).zip(bytes) {
            self.contents
                .write(space, address, 8, Word::new(byte.into()));
        }
    }

    pub(crate) fn descriptor(&mut self, binding: Binding) -> u32 {
        let index = self.bindings.insert_full((binding.set, binding.binding)).0 as u32;
        DESCRIPTOR_BIT | index.wrapping_mul(MAX_ELEMENTS) | (binding.element % MAX_ELEMENTS)
    }

    pub(crate) fn binding(&self, descriptor: u32) -> Option<Binding> {
        let index = descriptor.checked_sub(DESCRIPTOR_BIT)? / MAX_ELEMENTS;
        let &(set, binding) = self.bindings.get_index(index as usize)?;
        Some(Binding {
            set,
            binding,
            element: descriptor % MAX_ELEMENTS,
        })
    }

    pub(crate) fn buffer_size(&self, space: Space) -> u32 {
        const UNDECLARED: u32 = 1024;
        let declared = match space {
            Space::Buffer(at) => self.sizes.get(&(at.set, at.binding)).copied(),
            _ => None,
        };
        self.ends
            .get(&space)
            .map(|&end| end as u32)
            .or(declared)
            .unwrap_or(UNDECLARED)
    }
}
