//! A target, with the pipeline state that its code depends on.

use std::ffi::c_char;

use super::targets::{AnyKey, TARGETS};
use crate::boundary::{create, guard, required, text};
use crate::bytes::SlotwiseBytes;
use crate::error::{SlotwiseError, SlotwiseStatus};

/// A target, and the pipeline state that its code depends on. Each backend's page lists the fields.
pub struct SlotwiseKey {
    pub(super) key: Box<dyn AnyKey>,
}

/// The name of the target at `index` among those of this build, or null past the last.
///
/// The string is static. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_target_name(index: usize) -> *const c_char {
    TARGETS
        .get(index)
        .map_or(std::ptr::null(), |target| target.name.as_ptr())
}

/// Makes the default key of a target: "nak", "brw", "ir3" or "aco". One that this build lacks is
/// SLOTWISE_STATUS_UNSUPPORTED.
///
/// You destroy `*key`. Any thread may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_key_create(
    target: *const c_char,
    key: Option<&mut *mut SlotwiseKey>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(key, error, || {
        // SAFETY: The header asks for a C string.
        let wanted = unsafe { text(target, "target") }?.trim();
        let names: Vec<_> = TARGETS
            .iter()
            .map(|target| target.name.to_string_lossy())
            .collect();
        let Some(position) = names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(wanted))
        else {
            let names = names.join(", ");
            let message = format!("`{wanted}` is not among the targets of this build: [{names}]");
            return Err(SlotwiseError::new(SlotwiseStatus::Unsupported, message));
        };
        let key = (TARGETS[position].default_key)();
        Ok(SlotwiseKey { key })
    })
}

/// Copies a key.
///
/// You destroy `*copy`. Threads may share `key`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_key_clone(
    key: Option<&SlotwiseKey>,
    copy: Option<&mut *mut SlotwiseKey>,
) -> SlotwiseStatus {
    create(copy, None, || {
        let key = required(key, "key")?.key.duplicate();
        Ok(SlotwiseKey { key })
    })
}

/// Sets one field from "FIELD=VALUE", as --key does: "provoking_vertex=last", or
/// "robustness.images=true". After a failure `key` is unchanged.
///
/// The string is not kept. No other thread may be using `key`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_key_set(
    key: Option<&mut SlotwiseKey>,
    setting: *const c_char,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        // SAFETY: The header asks for a C string.
        let setting = unsafe { text(setting, "setting") }?;
        required(key, "key")?.key.set(setting)
    })
}

/// Sets a field that is a number, or a boolean from 0 or 1. After a failure `key` is unchanged.
///
/// The string is not kept. No other thread may be using `key`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_key_set_number(
    key: Option<&mut SlotwiseKey>,
    field: *const c_char,
    value: u64,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        // SAFETY: The header asks for a C string.
        let field = unsafe { text(field, "field") }?;
        required(key, "key")?.key.set(&format!("{field}={value}"))
    })
}

/// Sets every field from a JSON object, as --key-file does. Those that it leaves out get their
/// defaults. After a failure `key` is unchanged.
///
/// The string is not kept. No other thread may be using `key`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_key_set_json(
    key: Option<&mut SlotwiseKey>,
    json: *const c_char,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    guard(error, || {
        // SAFETY: The header asks for a C string.
        let json = unsafe { text(json, "json") }?;
        let json = slotwise::decode_text(json.as_bytes()).map_err(SlotwiseError::bad_option)?;
        required(key, "key")?.key.read_json(&json)
    })
}

/// The key as JSON, with every field. Equal keys give equal text, so a cache can hash it.
///
/// You destroy `*json`. Threads may share `key`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_key_json(
    key: Option<&SlotwiseKey>,
    json: Option<&mut *mut SlotwiseBytes>,
) -> SlotwiseStatus {
    create(json, None, || {
        Ok(SlotwiseBytes::new(required(key, "key")?.key.to_json()))
    })
}

/// Frees `key`, which may be null. No other thread may be using it.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_key_destroy(key: Option<Box<SlotwiseKey>>) {
    drop(key);
}
