//! Text or data that the caller owns.

use std::ffi::c_char;

/// Text or data that a function has made for you.
#[derive(Debug)]
pub struct SlotwiseBytes {
    /// The contents, and then a zero.
    terminated: Vec<u8>,
}

impl SlotwiseBytes {
    pub(crate) fn new(contents: impl Into<Vec<u8>>) -> Self {
        let mut terminated = contents.into();
        terminated.push(0);
        Self { terminated }
    }
}

/// The contents, or null if `bytes` is. A zero follows them, so text is a C string.
///
/// `bytes` owns them. Threads may share `bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_bytes_data(bytes: Option<&SlotwiseBytes>) -> *const c_char {
    bytes.map_or(std::ptr::null(), |bytes| bytes.terminated.as_ptr().cast())
}

/// The size of the contents, without the zero after them. It is 0 if `bytes` is null.
///
/// Threads may share `bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_bytes_size(bytes: Option<&SlotwiseBytes>) -> usize {
    bytes.map_or(0, |bytes| bytes.terminated.len() - 1)
}

/// Frees `bytes`, which may be null. No other thread may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_bytes_destroy(bytes: Option<Box<SlotwiseBytes>>) {
    drop(bytes);
}
