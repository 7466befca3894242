//! `Location`: one slot of four 32-bit components, as the API names it.

use std::fmt;
use std::str::FromStr;

use crate::intrinsic::Index;
use crate::{BuiltIn, UnknownWord};

/// A vec4 slot, as the API names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Location {
    /// A built-in that fits one slot. The tessellation levels have a component each.
    BuiltIn(BuiltIn),
    /// Clip distances 4n to 4n + 3.
    Clip(u16),
    /// Cull distances 4n to 4n + 3.
    Cull(u16),
    /// Distances 4n to 4n + 3, once the cull distances have been packed after the clip distances.
    ClipCull(u16),
    /// The varying at location n.
    Generic(u16),
    /// The patch varying at location n.
    Patch(u16),
    /// The vertex attribute at location n.
    Attribute(u16),
    /// The colour output at location n.
    Color(u16),
}

/// A kind of location that has numbers. Its discriminant is part of the encoding.
#[derive(Clone, Copy)]
enum Series {
    Clip,
    Cull,
    ClipCull,
    Generic,
    Patch,
    Attribute,
    Color,
}

impl Series {
    /// In order of discriminant.
    const ALL: [Self; 7] = [
        Self::Clip,
        Self::Cull,
        Self::ClipCull,
        Self::Generic,
        Self::Patch,
        Self::Attribute,
        Self::Color,
    ];

    fn prefix(self) -> &'static str {
        match self {
            Self::Clip => "clip",
            Self::Cull => "cull",
            Self::ClipCull => "clip_cull",
            Self::Generic => "generic",
            Self::Patch => "patch",
            Self::Attribute => "attribute",
            Self::Color => "color",
        }
    }

    #[inline]
    fn location(self, number: u16) -> Location {
        match self {
            Self::Clip => Location::Clip(number),
            Self::Cull => Location::Cull(number),
            Self::ClipCull => Location::ClipCull(number),
            Self::Generic => Location::Generic(number),
            Self::Patch => Location::Patch(number),
            Self::Attribute => Location::Attribute(number),
            Self::Color => Location::Color(number),
        }
    }
}

/// A location, with all the numbered kinds in one case.
enum Form {
    BuiltIn(BuiltIn),
    Numbered(Series, u16),
}

impl Location {
    #[inline]
    fn form(self) -> Form {
        match self {
            Self::BuiltIn(builtin) => Form::BuiltIn(builtin),
            Self::Clip(number) => Form::Numbered(Series::Clip, number),
            Self::Cull(number) => Form::Numbered(Series::Cull, number),
            Self::ClipCull(number) => Form::Numbered(Series::ClipCull, number),
            Self::Generic(number) => Form::Numbered(Series::Generic, number),
            Self::Patch(number) => Form::Numbered(Series::Patch, number),
            Self::Attribute(number) => Form::Numbered(Series::Attribute, number),
            Self::Color(number) => Form::Numbered(Series::Color, number),
        }
    }

    /// The n of any location but a built-in.
    pub fn number(self) -> Option<u16> {
        match self.form() {
            Form::BuiltIn(_) => None,
            Form::Numbered(_, number) => Some(number),
        }
    }

    /// The location `slots` further on, if there is one.
    #[inline]
    pub fn offset_by(self, slots: u32) -> Option<Self> {
        if slots == 0 {
            return Some(self);
        }
        let Form::Numbered(series, number) = self.form() else {
            return None;
        };
        let slots = u16::try_from(slots).ok()?;
        Some(series.location(number.checked_add(slots)?))
    }

    /// Whether it holds a varying of the application's own: a generic or a patch one. Only these
    /// may be moved by linking.
    #[inline]
    pub fn is_varying(self) -> bool {
        matches!(self, Self::Generic(_) | Self::Patch(_))
    }

    /// Whether it belongs to a whole patch: a patch varying, or the tessellation levels.
    #[inline]
    pub fn is_per_patch(self) -> bool {
        matches!(
            self,
            Self::Patch(_) | Self::BuiltIn(BuiltIn::TESS_LEVEL_OUTER | BuiltIn::TESS_LEVEL_INNER)
        )
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form() {
            Form::BuiltIn(builtin) => builtin.fmt(f),
            Form::Numbered(series, number) => f.pad(&format!("{}{number}", series.prefix())),
        }
    }
}

impl FromStr for Location {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        for series in Series::ALL {
            if let Some(Ok(number)) = word.strip_prefix(series.prefix()).map(str::parse) {
                return Ok(series.location(number));
            }
        }
        match word.parse::<BuiltIn>() {
            Ok(builtin) if builtin.number() < NUMBERED_BIT => Ok(Self::BuiltIn(builtin)),
            _ => Err(UnknownWord::new(
                word,
                "a built-in or a location such as `generic3`",
            )),
        }
    }
}

/// A location is encoded as a built-in's number, or as this bit, a series and a 16-bit number.
const NUMBERED_BIT: u32 = 1 << 31;
const SERIES_SHIFT: u32 = 16;
const SERIES_MASK: u32 = 0b111;

impl Index for Location {
    const OPTIONAL: bool = false;

    #[inline]
    fn encode(self, words: &mut [u32]) {
        words[0] = match self.form() {
            Form::BuiltIn(builtin) => builtin.number() & !NUMBERED_BIT,
            Form::Numbered(series, number) => {
                NUMBERED_BIT | (series as u32) << SERIES_SHIFT | u32::from(number)
            }
        };
    }

    #[inline]
    fn decode(words: &[u32]) -> Self {
        let word = words[0];
        if word & NUMBERED_BIT == 0 {
            return Self::BuiltIn(BuiltIn::from_number(word));
        }
        // Decoding takes any bits, so the one spare value stands for the last series.
        let position = (word >> SERIES_SHIFT & SERIES_MASK) as usize;
        let series = Series::ALL[position.min(Series::ALL.len() - 1)];
        series.location(word as u16)
    }
}
