//! Checks on what C hands over. Each takes the argument's name, for the message.

use std::ffi::{CStr, c_char};

use crate::error::{Result, SlotwiseError};

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| null(name))
}

pub(super) fn null(name: &str) -> SlotwiseError {
    SlotwiseError::bad_argument(format_args!("`{name}` is null"))
}

/// The item that C has asked for by its position.
pub(crate) fn item<T>(items: &[T], index: usize) -> Result<&T> {
    let out_of_range = || format!("the index {index} is not below {}", items.len());
    items
        .get(index)
        .ok_or_else(|| SlotwiseError::bad_argument(out_of_range()))
}

/// An array. It may be null if it is empty.
///
/// # Safety
/// Unless it is null, `first` points at `count` items, which stay as they are for `'a`.
pub(crate) unsafe fn slice<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if first.is_null() {
        return Err(null(name));
    }
    if !first.is_aligned() || std::alloc::Layout::array::<T>(count).is_err() {
        let message = format!("`{name}` is misaligned, or its count of {count} is a mistake");
        return Err(SlotwiseError::bad_argument(message));
    }
    // SAFETY: It is aligned, not null and not too long, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// A C string.
///
/// # Safety
/// Unless it is null, `string` ends in a zero, and stays as it is for `'a`.
pub(crate) unsafe fn text<'a>(string: *const c_char, name: &str) -> Result<&'a str> {
    if string.is_null() {
        return Err(null(name));
    }
    // SAFETY: It is not null, and the caller vouches for the rest.
    let string = unsafe { CStr::from_ptr(string) };
    let not_text = |_| SlotwiseError::bad_argument(format_args!("`{name}` is not UTF-8"));
    string.to_str().map_err(not_text)
}
