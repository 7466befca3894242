//! How a backend says where an input or output is.

use std::borrow::Cow;
use std::fmt;

use ir_core::{Location, Stage};
use ir_passes::io::Direction;
use serde::{Deserialize, Serialize};

/// One dword of an input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Component {
    /// The stage that reads or writes it.
    pub stage: Stage,
    /// Which side of that stage.
    pub direction: Direction,
    /// Its slot after linking, with the distances packed.
    pub slot: Location,
    /// Which dword of that slot.
    pub component: u32,
    /// Whether it is the second source of dual-source blending.
    pub dual_source: bool,
}

/// One dword of the hardware. The addresses of one `space` are drawn as a grid, four to a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HardwareAddress {
    /// What the backend calls that part of the hardware, such as `registers`.
    pub space: Cow<'static, str>,
    /// The position in that space, in dwords.
    pub dword: u32,
    /// What is shown before the number, or instead of it.
    prefix: Cow<'static, str>,
    notation: Notation,
}

/// How an address is shown. Each is described at its constructor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Notation {
    Slot,
    Dword,
    Byte,
    Address,
    Named,
}

impl HardwareAddress {
    fn new(space: &'static str, prefix: &'static str, dword: u32, notation: Notation) -> Self {
        Self {
            space: space.into(),
            dword,
            prefix: prefix.into(),
            notation,
        }
    }

    /// A component of a slot, shown after `prefix` as in `slot 7.x`.
    pub fn slot(space: &'static str, prefix: &'static str, slot: u32, component: u32) -> Self {
        Self::new(space, prefix, 4 * slot + component, Notation::Slot)
    }

    /// A dword by its number, shown after `prefix` as in `dword 28`.
    pub fn dword(space: &'static str, prefix: &'static str, dword: u32) -> Self {
        Self::new(space, prefix, dword, Notation::Dword)
    }

    /// A dword by its byte offset, shown after `prefix` as in `byte 112`.
    pub fn byte(space: &'static str, prefix: &'static str, byte: u32) -> Self {
        Self::new(space, prefix, byte / 4, Notation::Byte)
    }

    /// A dword by its byte address, shown as in `0x070`.
    pub fn address(space: &'static str, byte: u32) -> Self {
        Self::new(space, "", byte / 4, Notation::Address)
    }

    /// A component of a row that has a name of its own. Rows are drawn in order of `rank`.
    pub fn named(space: &'static str, name: impl Into<String>, rank: u32, component: u32) -> Self {
        Self {
            space: space.into(),
            dword: 4 * rank + component,
            prefix: Cow::Owned(name.into()),
            notation: Notation::Named,
        }
    }

    /// What a grid calls the row of four dwords that holds this one.
    pub(crate) fn row_label(&self) -> String {
        if self.notation == Notation::Slot {
            return format!("{}{}", self.prefix, self.dword / 4);
        }
        let first_in_row = Self {
            dword: self.dword - self.dword % 4,
            ..self.clone()
        };
        first_in_row.to_string()
    }
}

impl fmt::Display for HardwareAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { prefix, dword, .. } = self;
        match self.notation {
            Notation::Slot => {
                let letter = ['x', 'y', 'z', 'w'][*dword as usize % 4];
                write!(f, "{prefix}{}.{letter}", dword / 4)
            }
            Notation::Dword => write!(f, "{prefix}{dword}"),
            Notation::Byte => write!(f, "{prefix}{}", 4 * dword),
            Notation::Address => write!(f, "{:#05x}", 4 * dword),
            Notation::Named => f.write_str(prefix),
        }
    }
}
