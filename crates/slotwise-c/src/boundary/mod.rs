//! What lies between C and Rust. Each function of the library that does any work does it in [`guard`].

mod float_mode;
mod panic;
mod pointers;
mod sized;
mod strings;

use std::ptr;

pub(crate) use self::pointers::{item, required, slice, text};
pub(crate) use self::sized::{Growing, Output, read, read_array};
pub(crate) use self::strings::{StringList, c_string, optional_pointer};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};

/// Does `work`, and reports how it ended: as a status, and in `error` if C has given a place for one.
pub(crate) fn guard(
    error: Option<&mut *mut SlotwiseError>,
    work: impl FnOnce() -> Result<()>,
) -> SlotwiseStatus {
    let failure = float_mode::with_default(|| panic::catch(work)).err();
    let status = failure
        .as_ref()
        .map_or(SlotwiseStatus::Ok, |failure| failure.status);
    if let Some(error) = error {
        *error = failure.map_or(ptr::null_mut(), into_handle);
    }
    status
}

/// [`guard`] for work that makes a handle. `handle` is null unless it succeeds.
pub(crate) fn create<T>(
    handle: Option<&mut *mut T>,
    error: Option<&mut *mut SlotwiseError>,
    work: impl FnOnce() -> Result<T>,
) -> SlotwiseStatus {
    guard(error, || {
        let no_place = || SlotwiseError::bad_argument("the place for the result is null");
        let handle = handle.ok_or_else(no_place)?;
        *handle = ptr::null_mut();
        *handle = into_handle(work()?);
        Ok(())
    })
}

/// [`guard`] for work that fills a sized struct.
pub(crate) fn describe<T: Growing>(
    output: Output<T>,
    work: impl FnOnce() -> Result<T>,
) -> SlotwiseStatus {
    guard(None, || output.write(work()?))
}

fn into_handle<T>(object: T) -> *mut T {
    Box::into_raw(Box::new(object))
}
