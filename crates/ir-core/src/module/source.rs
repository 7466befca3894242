//! Names and source locations. Neither changes what a pass does.

use crate::Shader;

/// An interned string. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

impl Name {
    /// The empty string.
    pub const NONE: Self = Self(0);
}

/// An interned [`SourcePos`], or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc(u32);

impl Loc {
    /// No known place.
    pub const NONE: Self = Self(0);
}

/// A place in the shader's source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourcePos {
    /// The file's name.
    pub file: Name,
    /// The line, as the front end counted it.
    pub line: u32,
    /// The column, or 0.
    pub column: u32,
}

impl Shader {
    /// The handle of a string.
    pub fn intern_name(&mut self, text: &str) -> Name {
        if text.is_empty() {
            return Name::NONE;
        }
        Name(self.names.insert(text) + 1)
    }

    /// The string behind a handle.
    #[inline]
    pub fn name(&self, name: Name) -> &str {
        name.0
            .checked_sub(1)
            .map_or("", |index| self.names.get(index))
    }

    /// The handle of a place in the source.
    pub fn intern_loc(&mut self, position: SourcePos) -> Loc {
        Loc(self.positions.insert_full(position).0 as u32 + 1)
    }

    /// The place behind a handle.
    pub fn position(&self, loc: Loc) -> Option<SourcePos> {
        loc.0
            .checked_sub(1)
            .map(|index| self.positions[index as usize])
    }
}
