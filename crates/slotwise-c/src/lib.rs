//! The C library. `include/slotwise.h` is generated from the public items here, so their comments
//! speak to a C programmer. `cbindgen.toml` has the rules that hold for every function.
//!
//! | folder | holds |
//! |---|---|
//! | `boundary` | what lies between C and Rust: panics, pointers, sized structs, the float mode |
//! | `input` | options, modules, and the shaders that a job is given |
//! | `engine` | optimising, linking and verifying SPIR-V |
//! | `driver` | keys, compiled pipelines and their layouts |
//! | `code` | the walk over lowered code |
//!
//! A handle is a `Box`, and a pointer to one thing is an `Option` of a reference, which has the same
//! ABI. So only strings, arrays and sized structs need `unsafe`.

#![allow(unsafe_code, reason = "C hands over raw pointers")]
#![allow(
    clippy::missing_safety_doc,
    reason = "the header states one contract for every function"
)]

mod boundary;
pub mod bytes;
pub mod code;
pub mod driver;
pub mod engine;
pub mod error;
pub mod input;

use std::ffi::c_char;

/// Stands for no value, block, type or stage.
pub const SLOTWISE_NONE: u32 = u32::MAX;

/// The library's version, such as "0.1.0". The string is static, and any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

// The header promises that any thread can use any handle.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<bytes::SlotwiseBytes>();
    is_shareable::<driver::compiled::SlotwiseCompiled>();
    is_shareable::<driver::key::SlotwiseKey>();
    is_shareable::<engine::output::SlotwiseOutput>();
    is_shareable::<error::SlotwiseError>();
    is_shareable::<input::module::SlotwiseModule>();
    is_shareable::<input::options::SlotwiseOptions>();
};
