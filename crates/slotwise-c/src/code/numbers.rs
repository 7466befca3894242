//! The numbers of the generated enums.
//!
//! Rust's own discriminants change between releases, and C's must not. So `cargo xtask docs` gives
//! each new name the next free number, in `numbers.txt`, and the library goes from a value to its
//! name and from there to that number. No feature changes the list.

use std::ffi::{CStr, c_char};

use slotwise::ir_core::Scalar;
use slotwise::ir_core::intrinsic::{Index, IndexKind, Vocabulary};

/// What a name gets if `numbers.txt` is stale.
const UNKNOWN: u32 = 0;

/// One enum of the header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Family {
    /// The backend that declares it, or `shared`.
    owner: &'static str,
    name: &'static str,
}

struct Row {
    family: Family,
    /// In lower case.
    name: &'static CStr,
    number: u32,
}

/// `numbers.txt`, in order of family and name.
static ROWS: &[Row] = include!(concat!(env!("OUT_DIR"), "/numbers.rs"));

impl Family {
    pub(super) const OP: Self = Self::shared("Op");
    pub(super) const SRC: Self = Self::shared("SrcName");
    pub(super) const INDEX: Self = Self::shared("IndexName");

    const fn shared(name: &'static str) -> Self {
        Self {
            owner: "shared",
            name,
        }
    }

    fn of(vocabulary: Vocabulary) -> Self {
        let crate_name = vocabulary.module.split("::").next();
        let backend = crate_name.and_then(|name| name.strip_prefix("backend_"));
        Self {
            owner: backend.unwrap_or("shared"),
            name: vocabulary.name,
        }
    }

    pub(super) fn number(self, name: &str) -> u32 {
        let found = ROWS.binary_search_by(|row| {
            let wanted = name.bytes().map(|letter| letter.to_ascii_lowercase());
            let by_name = || row.name.to_bytes().iter().copied().cmp(wanted);
            row.family.cmp(&self).then_with(by_name)
        });
        found.map_or(UNKNOWN, |position| ROWS[position].number)
    }

    fn name_of(self, number: u32) -> *const c_char {
        let found = ROWS
            .iter()
            .find(|row| row.number == number && row.family == self);
        found.map_or(std::ptr::null(), |row| row.name.as_ptr())
    }
}

/// C's number for a symbol or a set of flags.
pub(crate) fn of<T: Index>(value: T) -> u32 {
    let mut word = [0];
    value.encode(&mut word);
    of_word(T::KIND, word[0])
}

/// C's number for the first word of an index.
pub(super) fn of_word(kind: IndexKind, word: u32) -> u32 {
    match kind {
        IndexKind::Number | IndexKind::Registered(_) | IndexKind::Other => word,
        IndexKind::Symbol(vocabulary) => {
            let found = vocabulary.words.iter().find(|&&(_, known)| known == word);
            Family::of(vocabulary).number(found.expect("a symbol has a name").0)
        }
        IndexKind::Flags(vocabulary) => {
            let present = vocabulary.words.iter().filter(|&(_, bit)| word & bit != 0);
            present.fold(0, |flags, (name, _)| {
                flags | Family::of(vocabulary).number(name)
            })
        }
    }
}

/// The name that text IR has for a `SlotwiseOp`, or null if there is none.
///
/// The string is static. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_op_name(op: u32) -> *const c_char {
    Family::OP.name_of(op)
}

/// The name of a `SlotwiseSrcName`, or null if there is none.
///
/// The string is static. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_src_name(src: u32) -> *const c_char {
    Family::SRC.name_of(src)
}

/// The name of a `SlotwiseIndexName`, or null if there is none.
///
/// The string is static. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_index_name(index: u32) -> *const c_char {
    Family::INDEX.name_of(index)
}

/// The name of a `SlotwiseScalar`, such as "f32", or null if there is none.
///
/// The string is static. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_scalar_name(scalar: u32) -> *const c_char {
    let IndexKind::Symbol(scalars) = Scalar::KIND else {
        unreachable!("scalars are symbols")
    };
    Family::of(scalars).name_of(scalar)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Programs have these numbers built in, so no regeneration may change them.
    #[test]
    fn names_keep_the_numbers_of_the_first_release() {
        assert_eq!(Family::OP.number("const"), 1);
        assert_eq!(of(Scalar::F32), 11);
        assert_eq!(of(slotwise::ir_core::Flags::UNIFORM), 1 << 19);
        assert_eq!(Family::OP.number("no_such_operation"), UNKNOWN);
    }

    #[test]
    fn every_row_is_found_by_its_name() {
        for row in ROWS {
            assert_eq!(row.family.number(row.name.to_str().unwrap()), row.number);
        }
    }
}
