//! `IoSemantics`: everything that says which input or output an access means.

use std::fmt;
use std::str::FromStr;

use crate::intrinsic::Index;
use crate::validate::require;
use crate::{Location, Type, UnknownWord};

crate::flags! {
    /// What else is true of an input or output.
    pub struct IoFlags {
        /// The colour is the second source of dual-source blending.
        DUAL_SOURCE = 0,
        /// The load reads the colour that is already in the framebuffer.
        FB_FETCH = 1,
        /// Sixteen bits of precision will do.
        MEDIUM_PRECISION = 2,
        /// There is a value for each view.
        PER_VIEW = 3,
        /// There is a value for each primitive of a mesh.
        PER_PRIMITIVE = 4,
        /// The 16-bit value lies in the upper half of each component.
        HIGH_16_BITS = 5,
        /// This is the z and w of a 64-bit vector, whose x and y are in the slot before.
        HIGH_HALF = 6,
        /// It must be computed alike in every pipeline.
        INVARIANT = 7,
        /// The next stage does not read it.
        NO_VARYING = 8,
        /// Fixed-function hardware does not read it, although it is a built-in.
        NO_SYSTEM_VALUE = 9,
        /// Nothing can see the sign of a zero in it.
        NO_SIGNED_ZERO = 10,
    }
}

/// Where transform feedback captures an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Xfb {
    /// The buffer.
    pub buffer: u8,
    /// The byte offset of the value's first component in a vertex's record. The others follow it.
    pub offset: u16,
    /// The bytes in each record.
    pub stride: u16,
}

/// Which input or output an access means. There is no base, range or component index beside it.
///
/// The text form is the location, the first component unless it is x, and whatever else is not the
/// default: `generic3.y|slots2|stream1|xfb0_16_48|invariant`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct IoSemantics {
    /// The slot that an offset of 0 means.
    pub location: Location,
    /// The first 32-bit component, 0 to 3.
    pub component: u8,
    /// How many slots the offset can reach: 1 unless it is indirect.
    pub slots: u16,
    /// The geometry stream, 0 to 3.
    pub stream: u8,
    /// What else is true of it.
    pub flags: IoFlags,
    /// Where transform feedback captures it. A captured access is never indirect.
    pub xfb: Option<Xfb>,
}

impl IoSemantics {
    /// One slot, from `component` on.
    pub const fn new(location: Location, component: u8) -> Self {
        Self {
            location,
            component,
            slots: 1,
            stream: 0,
            flags: IoFlags::NONE,
            xfb: None,
        }
    }

    /// The slots that an access can reach, from its location on.
    #[inline]
    pub fn locations(self) -> impl Iterator<Item = Location> + Clone {
        (0..self.slots).filter_map(move |slots| self.location.offset_by(slots.into()))
    }

    /// How many of a slot's components each component of a value of this type takes.
    pub fn width(ty: Type) -> u32 {
        if ty.bits() == 64 { 2 } else { 1 }
    }

    /// Checks that a value of this type fits the slot, and that every slot in reach exists.
    pub fn check(self, ty: Type) -> Result<(), &'static str> {
        let first = u32::from(self.component);
        let width = Self::width(ty);
        let end = first + width * ty.components();
        require(first % width == 0 && end <= 4, "it does not fit its slot")?;

        let last_slot = self
            .slots
            .checked_sub(1)
            .and_then(|slots| self.location.offset_by(slots.into()));
        require(
            last_slot.is_some(),
            "its slot count does not suit its location",
        )?;
        require(
            self.xfb.is_none() || self.slots == 1,
            "a captured access cannot be indirect",
        )
    }
}

impl fmt::Display for IoSemantics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.location,
            ["", ".y", ".z", ".w"][usize::from(self.component & 3)]
        )?;
        if self.slots != 1 {
            write!(f, "|slots{}", self.slots)?;
        }
        if self.stream != 0 {
            write!(f, "|stream{}", self.stream)?;
        }
        if let Some(Xfb {
            buffer,
            offset,
            stride,
        }) = self.xfb
        {
            write!(f, "|xfb{buffer}_{offset}_{stride}")?;
        }
        if self.flags.is_empty() {
            Ok(())
        } else {
            write!(f, "|{}", self.flags)
        }
    }
}

impl FromStr for IoSemantics {
    type Err = UnknownWord;

    fn from_str(text: &str) -> Result<Self, UnknownWord> {
        let mut words = text.split('|');
        let first = words.next().unwrap_or_default();
        let (location, letter) = first.split_once('.').unwrap_or((first, "x"));
        let component = ["x", "y", "z", "w"].iter().position(|&name| name == letter);
        let component = component.ok_or_else(|| UnknownWord::new(letter, "a component"))?;
        let mut io = Self::new(location.parse()?, component as u8);
        for word in words {
            if let Some(Ok(slots)) = word.strip_prefix("slots").map(str::parse) {
                io.slots = slots;
            } else if let Some(Ok(stream @ 0..4)) = word.strip_prefix("stream").map(str::parse) {
                io.stream = stream;
            } else if let Some(xfb) = word.strip_prefix("xfb").and_then(parse_xfb) {
                io.xfb = Some(xfb);
            } else {
                io.flags |= word.parse()?;
            }
        }
        Ok(io)
    }
}

fn parse_xfb(text: &str) -> Option<Xfb> {
    let (buffer, rest) = text.split_once('_')?;
    let (offset, stride) = rest.split_once('_')?;
    Some(Xfb {
        buffer: buffer.parse().ok()?,
        offset: offset.parse().ok()?,
        stride: stride.parse().ok()?,
    })
}

/// | word | holds, from its low bits up |
/// |---|---|
/// | 0 | the location |
/// | 1 | 16 bits of slot count, and the flags |
/// | 2 | a byte each for the component, the stream, whether it is captured, and the buffer |
/// | 3 | 16 bits each for the offset and the stride of the capture |
impl Index for IoSemantics {
    const WORDS: usize = 4;
    const OPTIONAL: bool = false;

    fn encode(self, words: &mut [u32]) {
        self.location.encode(words);
        words[1] = self.flags.bits() << 16 | u32::from(self.slots);
        let buffer = self.xfb.map_or(0, |xfb| xfb.buffer);
        words[2] = u32::from_le_bytes([
            self.component,
            self.stream,
            self.xfb.is_some().into(),
            buffer,
        ]);
        words[3] = self
            .xfb
            .map_or(0, |xfb| u32::from(xfb.stride) << 16 | u32::from(xfb.offset));
    }

    fn decode(words: &[u32]) -> Self {
        let [component, stream, captured, buffer] = words[2].to_le_bytes();
        let xfb = Xfb {
            buffer,
            offset: words[3] as u16,
            stride: (words[3] >> 16) as u16,
        };
        Self {
            location: Location::decode(words),
            component,
            slots: words[1] as u16,
            stream,
            flags: IoFlags::from_bits(words[1] >> 16),
            xfb: (captured != 0).then_some(xfb),
        }
    }
}
