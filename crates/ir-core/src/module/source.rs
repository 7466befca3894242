//! Names and source locations. Neither changes what a pass does.

use crate::{DebugPlace, Shader};

/// An interned string. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(u32);

impl Name {
    /// The empty string.
    pub const NONE: Self = Self(0);
}

/// An interned [`SourcePos`] with its [`DebugPlace`], or none.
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
        self.intern_debug_loc(Some(position), DebugPlace::default())
    }

    /// The handle of a position and the scope around it, of which either may be unknown.
    pub fn intern_debug_loc(&mut self, position: Option<SourcePos>, place: DebugPlace) -> Loc {
        if position.is_none() && place == DebugPlace::default() {
            return Loc::NONE;
        }
        Loc(self.positions.insert_full((position, place)).0 as u32 + 1)
    }

    /// The position behind a handle.
    pub fn position(&self, loc: Loc) -> Option<SourcePos> {
        self.positions[loc.0.checked_sub(1)? as usize].0
    }

    /// The scope behind a handle.
    pub fn debug_place(&self, loc: Loc) -> DebugPlace {
        let index = loc.0.checked_sub(1);
        index.map_or_else(DebugPlace::default, |index| {
            self.positions[index as usize].1
        })
    }
}
