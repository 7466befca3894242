//! A compiled pipeline as bytes, for a driver's cache.
//!
//! The bytes are [`MAGIC`], a checksum of the rest, and a [`Stored`]. Its two halves are JSON and
//! binary IR, which both hold names and not enum values, so a later release can still read them.

use std::ffi::c_void;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use slotwise::ir_core::{IoForm, binary};
use twox_hash::XxHash64;

use super::compiled::{Description, SlotwiseCompiled};
use crate::boundary::{create, required, slice};
use crate::bytes::SlotwiseBytes;
use crate::engine::verify::Notes;
use crate::error::{Result, SlotwiseError, SlotwiseStatus};

/// Its last byte is the version of this form.
const MAGIC: &[u8; 8] = b"SWCOMP\0\x01";

#[derive(Serialize, Deserialize)]
struct Stored {
    description: String,
    shaders: Vec<Vec<u8>>,
}

fn checksum(payload: &[u8]) -> [u8; 8] {
    XxHash64::oneshot(0, payload).to_le_bytes()
}

fn store(compiled: &SlotwiseCompiled) -> Vec<u8> {
    let stored = Stored {
        description: serde_json::to_string(&compiled.description).expect("it is plain data"),
        shaders: compiled
            .codes
            .iter()
            .map(|code| binary::write(&code.shader))
            .collect(),
    };
    let payload = postcard::to_allocvec(&stored).expect("a vector takes any record");
    [MAGIC, &checksum(&payload), &payload[..]].concat()
}

fn load(bytes: &[u8]) -> Result<SlotwiseCompiled> {
    let Some(rest) = bytes.strip_prefix(MAGIC) else {
        return Err(unreadable(
            "it is not from `slotwise_compiled_store` of this release or an earlier one",
        ));
    };
    let payload = match rest.split_first_chunk() {
        Some((sum, payload)) if *sum == checksum(payload) => payload,
        _ => return Err(unreadable("it is damaged or cut short")),
    };
    let stored: Stored = postcard::from_bytes(payload).map_err(unreadable)?;
    let description: Description = serde_json::from_str(&stored.description).map_err(unreadable)?;
    if description.roles.len() != stored.shaders.len() {
        return Err(unreadable("its code and its layout disagree"));
    }

    let sets = slotwise::intrinsic_sets();
    let mut shaders = Vec::new();
    for bytes in &stored.shaders {
        let shader = binary::read(bytes, &sets).map_err(unreadable)?;
        if shader.io_form != IoForm::Driver || shader.stage().is_none() {
            return Err(unreadable("its code is not lowered"));
        }
        shaders.push(shader);
    }
    Ok(SlotwiseCompiled::new(
        description,
        shaders,
        Notes::default(),
    ))
}

pub(super) fn unreadable(why: impl Display) -> SlotwiseError {
    let message = format!("the stored pipeline cannot be read: {why}; compile it again");
    SlotwiseError::new(SlotwiseStatus::BadInput, message)
}

/// The code and the layout as bytes, for a cache. They are the same on every machine.
///
/// You destroy `*bytes`. Threads may share `compiled`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_compiled_store(
    compiled: Option<&SlotwiseCompiled>,
    bytes: Option<&mut *mut SlotwiseBytes>,
) -> SlotwiseStatus {
    create(bytes, None, || {
        Ok(SlotwiseBytes::new(store(required(compiled, "compiled")?)))
    })
}

/// Reads what `slotwise_compiled_store` wrote. A checksum finds damage. The ids of values and types
/// may differ from those before.
///
/// `data` is not kept. You destroy `*compiled`. Any thread may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_compiled_load(
    data: *const c_void,
    size: usize,
    compiled: Option<&mut *mut SlotwiseCompiled>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    // SAFETY: The header asks for `size` bytes.
    create(compiled, error, || {
        load(unsafe { slice(data.cast(), size, "data") }?)
    })
}
