//! Strings that are lent to C.

use std::ffi::{CString, c_char};
use std::fmt::Display;

/// Text as a C string. A zero inside it, as a name from text IR may have, is written `\0`.
pub(crate) fn c_string(text: impl Display) -> CString {
    CString::new(text.to_string().replace('\0', "\\0")).expect("no zero is left")
}

pub(crate) fn optional_pointer(string: Option<&CString>) -> *const c_char {
    string.map_or(std::ptr::null(), |string| string.as_ptr())
}

/// An array of C strings.
#[derive(Debug)]
pub(crate) struct StringList {
    pointers: Vec<*const c_char>,
    /// What they point at.
    _strings: Vec<CString>,
}

// SAFETY: The pointers lead only to strings that the list owns, and never changes.
unsafe impl Send for StringList {}
// SAFETY: As for `Send`.
unsafe impl Sync for StringList {}

impl StringList {
    pub(crate) fn new(texts: impl IntoIterator<Item: Display>) -> Self {
        let strings: Vec<CString> = texts.into_iter().map(c_string).collect();
        Self {
            pointers: strings.iter().map(|string| string.as_ptr()).collect(),
            _strings: strings,
        }
    }

    pub(crate) fn as_ptr(&self) -> *const *const c_char {
        self.pointers.as_ptr()
    }

    pub(crate) fn len(&self) -> usize {
        self.pointers.len()
    }
}
