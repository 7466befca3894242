//! The attribute masks of the shader program header.
//!
//! The header comes before a graphics shader's code. It has a bit for each attribute that the stage
//! reads and for each that it writes. The positions of the bits are those of `nak/sph.rs`, counted
//! from the lowest bit of the first dword.

use std::ops::Range;

use ir_builder::PassError;
use ir_core::Stage;
use ir_passes::io::Direction;
use serde::{Deserialize, Serialize};

use crate::hardware::{DWORD_BYTES, address};
use crate::intrinsics::IpaMode;

const HEADER_DWORDS: usize = 32;

/// Attributes whose fields lie together, in order of address.
struct AttributeGroup {
    addresses: Range<u32>,
    /// The first bit for the inputs of any stage but the fragment shader.
    inputs: u32,
    /// The same for outputs.
    outputs: u32,
    /// The first bit for a fragment shader's inputs.
    fragment_inputs: u32,
    /// The bits that each of those has: 1, or [`MODE_BITS`] if they say how it is interpolated.
    fragment_width: u32,
}

/// From the start of the space to the position.
const SYSTEM: AttributeGroup = AttributeGroup {
    addresses: 0..address::GENERIC,
    inputs: 160,
    outputs: 400,
    fragment_inputs: 160,
    fragment_width: 1,
};
const GENERIC: AttributeGroup = AttributeGroup {
    addresses: address::GENERIC..address::GENERIC_END,
    inputs: 192,
    outputs: 432,
    fragment_inputs: 192,
    fragment_width: MODE_BITS,
};
const DISTANCES_TO_VERTEX_ID: AttributeGroup = AttributeGroup {
    addresses: address::DISTANCES..address::VERTEX_ID + DWORD_BYTES,
    inputs: 336,
    outputs: 576,
    fragment_inputs: 464,
    fragment_width: 1,
};
const VIEWPORT_MASK_AND_WEIGHTS: AttributeGroup = AttributeGroup {
    addresses: address::VIEWPORT_MASK..address::WEIGHTS_END,
    inputs: 392,
    outputs: 632,
    fragment_inputs: 560,
    fragment_width: MODE_BITS,
};
const GROUPS: [AttributeGroup; 4] = [
    SYSTEM,
    GENERIC,
    DISTANCES_TO_VERTEX_ID,
    VIEWPORT_MASK_AND_WEIGHTS,
];

/// The first bit for a fragment's outputs, which have one for each dword.
const FRAGMENT_OUTPUTS: u32 = 576;
/// The first bit for the varyings that a fragment shader reads with `ldtram_nv`.
const PER_VERTEX_INPUTS: u32 = 672;

const MODE_BITS: u32 = 2;
/// What the field of a fragment's input holds for each mode. 0 means that it is unused.
fn mode_code(mode: IpaMode) -> u32 {
    match mode {
        IpaMode::Constant => 1,
        IpaMode::Perspective => 2,
        IpaMode::ScreenLinear => 3,
    }
}

impl AttributeGroup {
    fn dwords(&self) -> u32 {
        (self.addresses.end - self.addresses.start) / DWORD_BYTES
    }

    /// The position of `address` in the group, if it is inside.
    fn index_of(&self, address: u32) -> Option<u32> {
        self.addresses
            .contains(&address)
            .then(|| (address - self.addresses.start) / DWORD_BYTES)
    }
}

/// The bits of the header that stand for one attribute.
#[derive(Clone, Copy)]
struct Field {
    first_bit: u32,
    width: u32,
}

/// The bits of the 32-dword shader program header that say which attributes a stage uses. The
/// driver adds the rest, such as the stage and its registers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    is_fragment: bool,
    words: [u32; HEADER_DWORDS],
}

impl Header {
    pub(crate) fn new(stage: Stage) -> Self {
        let mut header = Self {
            is_fragment: stage == Stage::Fragment,
            words: [0; HEADER_DWORDS],
        };
        // A fragment shader traps unless w is enabled, even if it never reads it (`nak/from_nir.rs`).
        if header.is_fragment {
            header.enable(Direction::Input, address::POSITION_W);
        }
        // The hardware rejects an evaluation shader's header without the tessellation coordinate,
        // which lies among that stage's outputs (`nak/from_nir.rs`).
        if stage == Stage::TessEval {
            header.enable(Direction::Output, address::TESS_COORD);
            header.enable(Direction::Output, address::TESS_COORD + DWORD_BYTES);
        }
        header
    }

    /// The dwords.
    pub fn words(&self) -> &[u32; HEADER_DWORDS] {
        &self.words
    }

    /// Up to 128 bits, which may span dwords.
    fn bits(&self, first_bit: u32, count: u32) -> u128 {
        let mut bits = 0;
        for position in 0..count {
            let bit = first_bit + position;
            let word = self.words[(bit / u32::BITS) as usize];
            bits |= u128::from(word >> (bit % u32::BITS) & 1) << position;
        }
        bits
    }

    /// Sets the bits of `value`, which lie in one dword.
    fn set_bits(&mut self, first_bit: u32, value: u32) {
        let shift = first_bit % u32::BITS;
        debug_assert!(value.leading_zeros() >= shift);
        self.words[(first_bit / u32::BITS) as usize] |= value << shift;
    }

    /// An attribute's field, if it has one. A fragment's outputs are no attributes.
    fn field(&self, direction: Direction, address: u32) -> Option<Field> {
        let (group, index) = GROUPS
            .iter()
            .find_map(|group| Some((group, group.index_of(address)?)))?;
        let field = |group_start, width| Field {
            first_bit: group_start + width * index,
            width,
        };
        match (self.is_fragment, direction) {
            (true, Direction::Input) => Some(field(group.fragment_inputs, group.fragment_width)),
            (true, _) => None,
            (false, Direction::Input) => Some(field(group.inputs, 1)),
            (false, _) => Some(field(group.outputs, 1)),
        }
    }

    /// The field of a fragment's input, if it holds a mode.
    fn mode_field(&self, address: u32) -> Option<Field> {
        self.field(Direction::Input, address)
            .filter(|field| field.width == MODE_BITS)
    }

    pub(crate) fn enable(&mut self, direction: Direction, address: u32) {
        if let Some(field) = self.field(direction, address) {
            self.set_bits(field.first_bit, 1);
        }
    }

    /// Enables a fragment's input. It can have only one mode.
    pub(crate) fn enable_interpolated(
        &mut self,
        address: u32,
        mode: IpaMode,
    ) -> Result<(), PassError> {
        let Some(field) = self.mode_field(address) else {
            self.enable(Direction::Input, address);
            return Ok(());
        };
        if self.mode(address).is_some_and(|known| known != mode) {
            return Err(PassError::unsupported(
                format!("interpolating the attribute at {address:#05x} in two ways"),
                "pass it as two varyings",
            ));
        }
        self.set_bits(field.first_bit, mode_code(mode));
        Ok(())
    }

    pub(crate) fn enable_per_vertex(&mut self, address: u32) {
        if let Some(index) = GENERIC.index_of(address) {
            self.set_bits(PER_VERTEX_INPUTS + index, 1);
        }
    }

    pub(crate) fn enable_fragment_output(&mut self, address: u32) {
        self.set_bits(FRAGMENT_OUTPUTS + address / DWORD_BYTES, 1);
    }

    /// Whether the stage may read, or write, the attribute at `address`. An attribute that has no
    /// bit in the header, such as the front face, is always enabled.
    pub fn uses(&self, direction: Direction, address: u32) -> bool {
        self.field(direction, address)
            .is_none_or(|field| self.bits(field.first_bit, field.width) != 0)
    }

    /// How a fragment shader interpolates a varying or a barycentric weight, if it does.
    pub fn mode(&self, address: u32) -> Option<IpaMode> {
        let field = self.mode_field(address)?;
        let code = self.bits(field.first_bit, field.width) as u32;
        [
            IpaMode::Constant,
            IpaMode::Perspective,
            IpaMode::ScreenLinear,
        ]
        .into_iter()
        .find(|&mode| mode_code(mode) == code)
    }

    /// A bit for each enabled attribute of a group.
    fn mask(&self, direction: Direction, group: &AttributeGroup) -> u128 {
        let mut mask = 0;
        for index in 0..group.dwords() {
            let address = group.addresses.start + DWORD_BYTES * index;
            if let Some(field) = self.field(direction, address)
                && self.bits(field.first_bit, field.width) != 0
            {
                mask |= 1 << index;
            }
        }
        mask
    }

    /// A bit for each dword below the varyings.
    pub fn system_mask(&self, direction: Direction) -> u32 {
        self.mask(direction, &SYSTEM) as u32
    }

    /// A bit for each dword of the 32 attributes or varyings.
    pub fn generic_mask(&self, direction: Direction) -> u128 {
        self.mask(direction, &GENERIC)
    }

    /// For a fragment shader, two bits for each dword of the varyings: 0 unused, 1 constant,
    /// 2 perspective, 3 screen-linear.
    pub fn interpolation_words(&self) -> &[u32] {
        if !self.is_fragment {
            return &[];
        }
        let first = GENERIC.fragment_inputs / u32::BITS;
        let count = GENERIC.dwords() * MODE_BITS / u32::BITS;
        &self.words[first as usize..][..count as usize]
    }

    /// For a fragment shader, a bit for each dword of the varyings that `ldtram_nv` reads.
    pub fn per_vertex_mask(&self) -> u128 {
        self.bits(PER_VERTEX_INPUTS, GENERIC.dwords())
    }

    /// For a fragment shader, four bits for each colour.
    pub fn color_mask(&self) -> u32 {
        if !self.is_fragment {
            return 0;
        }
        let color_dwords = address::SAMPLE_MASK_OUT / DWORD_BYTES;
        self.bits(FRAGMENT_OUTPUTS, color_dwords) as u32
    }

    /// Whether a fragment shader writes the output at `address`.
    #[cfg(feature = "model")]
    pub(crate) fn writes_fragment_output(&self, address: u32) -> bool {
        self.is_fragment && self.bits(FRAGMENT_OUTPUTS + address / DWORD_BYTES, 1) == 1
    }
}
