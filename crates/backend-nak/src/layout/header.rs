//! The attribute masks of the shader program header.

use std::ops::Range;

use ir_builder::PassError;
use ir_core::Stage;
use ir_passes::io::Direction;
use serde::Serialize;

use crate::hardware::address::{GENERIC, GENERIC_END, POSITION_W};
use crate::intrinsics::IpaMode;

/// Attributes that have a bit each, and the first of those bits.
struct Group {
    addresses: Range<u32>,
    input: u32,
    output: u32,
    fragment: u32,
    /// A fragment shader has two bits for each, which say how it is interpolated.
    has_modes: bool,
}

const fn group(
    addresses: Range<u32>,
    [input, output, fragment]: [u32; 3],
    has_modes: bool,
) -> Group {
    Group {
        addresses,
        input,
        output,
        fragment,
        has_modes,
    }
}

const GROUPS: [Group; 4] = [
    group(0..GENERIC, [160, 400, 160], false),
    group(GENERIC..GENERIC_END, [192, 432, 192], true),
    group(0x2c0..0x300, [336, 576, 464], false),
    group(0x3a0..0x3c0, [392, 632, 560], true),
];
const MODES: [IpaMode; 3] = [
    IpaMode::Constant,
    IpaMode::Perspective,
    IpaMode::ScreenLinear,
];
const FRAGMENT_OUTPUTS: u32 = 576;
const PER_VERTEX_INPUTS: u32 = 672;

/// The bits of the 32-dword shader program header that say which attributes a stage uses. The
/// driver adds the rest, such as the stage and its registers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Header {
    #[serde(skip)]
    is_fragment: bool,
    words: [u32; 32],
}

impl Header {
    pub(crate) fn new(stage: Stage) -> Self {
        let mut header = Self {
            is_fragment: stage == Stage::Fragment,
            words: [0; 32],
        };
        // The hardware needs w whether or not the code does.
        if header.is_fragment {
            header.set(Direction::Input, POSITION_W);
        }
        header
    }

    /// The dwords.
    pub fn words(&self) -> &[u32; 32] {
        &self.words
    }

    /// Up to 128 bits, counted through the dwords.
    fn bits(&self, first: u32, count: u32) -> u128 {
        let bit = |at: u32| u128::from(self.words[at as usize / 32] >> (at % 32) & 1);
        (0..count).map(|at| bit(first + at) << at).sum()
    }

    fn or(&mut self, first: u32, value: u32) {
        self.words[first as usize / 32] |= value << (first % 32);
    }

    /// The first bit of an attribute's field, and the field's width.
    fn field(&self, direction: Direction, address: u32) -> Option<(u32, u32)> {
        let group = GROUPS
            .iter()
            .find(|group| group.addresses.contains(&address))?;
        let dword = (address - group.addresses.start) / 4;
        match (self.is_fragment, direction) {
            (true, Direction::Input) => {
                let width = 1 + u32::from(group.has_modes);
                Some((group.fragment + width * dword, width))
            }
            (true, _) => None,
            (false, Direction::Input) => Some((group.input + dword, 1)),
            (false, _) => Some((group.output + dword, 1)),
        }
    }

    pub(crate) fn set(&mut self, direction: Direction, address: u32) {
        if let Some((bit, _)) = self.field(direction, address) {
            self.or(bit, 1);
        }
    }

    pub(crate) fn set_mode(&mut self, address: u32, mode: IpaMode) -> Result<(), PassError> {
        match self.field(Direction::Input, address) {
            Some((bit, 2)) if self.mode(address).is_none_or(|known| known == mode) => {
                self.or(
                    bit,
                    (1..)
                        .zip(MODES)
                        .find(|it| it.1 == mode)
                        .map_or(0, |it| it.0),
                );
            }
            Some((_, 2)) => {
                let construct =
                    format!("interpolating the attribute at {address:#05x} in two ways");
                return Err(PassError::unsupported(construct, "pass it as two varyings"));
            }
            _ => self.set(Direction::Input, address),
        }
        Ok(())
    }

    pub(crate) fn set_per_vertex(&mut self, address: u32) {
        if (GENERIC..GENERIC_END).contains(&address) {
            self.or(PER_VERTEX_INPUTS + (address - GENERIC) / 4, 1);
        }
    }

    pub(crate) fn set_fragment_output(&mut self, address: u32) {
        self.or(FRAGMENT_OUTPUTS + address / 4, 1);
    }

    /// Whether the stage reads, or writes, the attribute at `address`. One that has no bit counts.
    pub fn uses(&self, direction: Direction, address: u32) -> bool {
        self.field(direction, address)
            .is_none_or(|(bit, width)| self.bits(bit, width) != 0)
    }

    /// How a fragment shader interpolates a varying or a barycentric weight, if it does.
    pub fn mode(&self, address: u32) -> Option<IpaMode> {
        let (bit, _) = self
            .field(Direction::Input, address)
            .filter(|&(_, width)| width == 2)?;
        MODES
            .get((self.bits(bit, 2) as usize).checked_sub(1)?)
            .copied()
    }

    /// A bit for each dword below the varyings.
    pub fn system_mask(&self, direction: Direction) -> u32 {
        self.field(direction, 0)
            .map_or(0, |(bit, _)| self.bits(bit, 32) as u32)
    }

    /// A bit for each dword of the 32 attributes or varyings.
    pub fn generic_mask(&self, direction: Direction) -> u128 {
        let is_set =
            |address| self.field(direction, address).is_some() && self.uses(direction, address);
        (0..128)
            .filter(|dword| is_set(GENERIC + 4 * dword))
            .map(|dword| 1 << dword)
            .sum()
    }

    /// For a fragment shader, two bits for each dword of the varyings: 0 unused, 1 constant,
    /// 2 perspective, 3 screen-linear.
    pub fn interpolation_words(&self) -> &[u32] {
        if self.is_fragment {
            &self.words[GROUPS[1].fragment as usize / 32..][..8]
        } else {
            &[]
        }
    }

    /// For a fragment shader, a bit for each dword of the varyings that `ldtram_nv` reads.
    pub fn per_vertex_mask(&self) -> u128 {
        self.bits(PER_VERTEX_INPUTS, 128)
    }

    /// For a fragment shader, four bits for each colour.
    pub fn color_mask(&self) -> u32 {
        (0..32)
            .filter(|dword| self.writes(4 * dword))
            .map(|dword| 1 << dword)
            .sum()
    }

    /// Whether a fragment shader writes the output at `address`.
    pub(crate) fn writes(&self, address: u32) -> bool {
        self.is_fragment && self.bits(FRAGMENT_OUTPUTS + address / 4, 1) == 1
    }
}
