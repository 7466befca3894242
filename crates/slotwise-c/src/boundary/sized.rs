//! Structs that start with their own size, so that a later release can add fields.
//!
//! The caller may have been built with an older header or a newer one. Fields that only we know are
//! read as zero and not written. Fields that only the caller knows must be zero, and are set to zero.

use std::mem::MaybeUninit;

use super::pointers::{null, slice};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};

/// No release will have a larger struct, so a larger size was never set.
const MAX_SIZE: usize = 1024;

/// A struct that can grow.
///
/// # Safety
/// It is `repr(C)`, and its first field is `struct_size: usize`. If it is ever [`read`], any bytes
/// are a valid value of it.
pub(crate) unsafe trait Growing: Copy {
    /// Its size in the first release that had it. Give that here before you add a field.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// The size that the caller has stated.
///
/// # Safety
/// Unless it is null, `place` points at a `struct_size`.
unsafe fn stated_size<T: Growing>(place: *const T, name: &str) -> Result<usize> {
    if place.is_null() {
        return Err(null(name));
    }
    // SAFETY: It is not null, and the caller vouches for the rest.
    let size = unsafe { place.cast::<usize>().read_unaligned() };
    if !(T::FIRST_SIZE..=MAX_SIZE).contains(&size) {
        return Err(SlotwiseError::bad_argument(format_args!(
            "the `struct_size` of `{name}` is {size}, not {}; start from SLOTWISE_INIT",
            size_of::<T>()
        )));
    }
    Ok(size)
}

/// A copy of the caller's struct.
///
/// # Safety
/// Unless it is null, `place` points at as many bytes as its `struct_size` says.
pub(crate) unsafe fn read<T: Growing>(place: *const T, name: &str) -> Result<T> {
    // SAFETY: The caller vouches for the struct, and so for its first field.
    let size = unsafe { stated_size(place, name) }?;
    let known = size.min(size_of::<T>());
    // SAFETY: These are the rest of the struct's `size` bytes.
    let unknown = unsafe { slice(place.cast::<u8>().add(known), size - known, name) }?;
    if unknown.iter().any(|&byte| byte != 0) {
        let message = format!("`{name}` sets a field that needs a newer slotwise library");
        return Err(SlotwiseError::new(SlotwiseStatus::Unsupported, message));
    }
    let mut copy = MaybeUninit::<T>::zeroed();
    // SAFETY: Both sides have `known` bytes, and by `Growing` any bytes are a `T`.
    unsafe {
        let bytes = copy.as_mut_ptr().cast::<u8>();
        bytes.copy_from_nonoverlapping(place.cast(), known);
        Ok(copy.assume_init())
    }
}

/// A copy of the caller's array, whose stride is the size of its first struct.
///
/// # Safety
/// Unless it is null, `first` points at `count` structs of that size.
pub(crate) unsafe fn read_array<T: Growing>(
    first: *const T,
    count: usize,
    name: &str,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    if count == 0 {
        return Ok(items);
    }
    // SAFETY: The caller vouches for the first struct.
    let stride = unsafe { stated_size(first, name) }?;
    for index in 0..count {
        // SAFETY: The caller vouches for `count` structs of `stride` bytes.
        let place = unsafe { first.byte_add(index * stride) };
        // SAFETY: It is one of those.
        if unsafe { stated_size(place, name) }? != stride {
            let message = format!("the items of `{name}` differ in `struct_size`");
            return Err(SlotwiseError::bad_argument(message));
        }
        // SAFETY: It has the `stride` bytes that it says.
        items.push(unsafe { read(place, name) }?);
    }
    Ok(items)
}

/// The caller's struct, which is to be filled.
pub(crate) struct Output<T>(*mut T);

impl<T: Growing> Output<T> {
    /// # Safety
    /// Unless it is null, `place` points at as many writable bytes as its `struct_size` says.
    pub(crate) unsafe fn new(place: *mut T) -> Self {
        Self(place)
    }

    /// Writes every field but `struct_size`, which stays the caller's.
    pub(super) fn write(self, value: T) -> Result<()> {
        // SAFETY: `new` has the caller's word for the struct.
        let size = unsafe { stated_size(self.0, "the result") }?;
        let known = size.min(size_of::<T>());
        let start = size_of::<usize>();
        let from = (&raw const value).cast::<u8>();
        let to = self.0.cast::<u8>();
        // SAFETY: `from` has `known` bytes, and `to` has `size`.
        unsafe {
            to.add(start)
                .copy_from_nonoverlapping(from.add(start), known - start);
            to.add(known).write_bytes(0, size - known);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORD: usize = size_of::<usize>();

    /// A struct that has gained its last field.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Grown([usize; 3]);

    // SAFETY: It is only words.
    unsafe impl Growing for Grown {
        const FIRST_SIZE: usize = 2 * WORD;
    }

    fn read_words(words: &[usize], count: usize) -> Result<Vec<Grown>, SlotwiseStatus> {
        // SAFETY: Each test states no more bytes than it has.
        unsafe { read_array(words.as_ptr().cast(), count, "words") }.map_err(|error| error.status)
    }

    #[test]
    fn the_structs_of_an_older_or_newer_header_are_read() {
        let older = read_words(&[2 * WORD, 1, 2 * WORD, 2], 2);
        assert_eq!(
            older,
            Ok(vec![Grown([2 * WORD, 1, 0]), Grown([2 * WORD, 2, 0])])
        );
        assert_eq!(
            read_words(&[4 * WORD, 1, 2, 0], 1),
            Ok(vec![Grown([4 * WORD, 1, 2])])
        );
        assert_eq!(
            read_words(&[4 * WORD, 1, 2, 3], 1),
            Err(SlotwiseStatus::Unsupported)
        );
        assert_eq!(read_words(&[WORD], 1), Err(SlotwiseStatus::BadArgument));
    }

    #[test]
    fn only_the_bytes_that_the_caller_has_are_written() {
        for (size, expected) in [(2 * WORD, [1, 9, 9]), (4 * WORD, [1, 2, 0])] {
            let mut words = [size, 9, 9, 9];
            // SAFETY: It states no more bytes than it has.
            let output = unsafe { Output::new(words.as_mut_ptr().cast()) };
            output.write(Grown([0, 1, 2])).unwrap();
            assert_eq!(words[0], size);
            assert_eq!(words[1..], expected);
        }
    }
}
