//! Lowering derefs of memory to offsets and addresses.
//!
//! A shader reaches memory by variables, members and elements. Hardware reaches it by a descriptor
//! and a byte offset, or by an address, and moves at most a vector at a time. [`lower_explicit_io`]
//! goes from the one to the other. The other passes are for the memory that only OpenGL has.

mod accesses;
mod address;
mod allocate;
mod copies;
mod emit;
mod explicit;
mod layout;
mod pointers;
mod transfer;
mod uniforms;
mod zero;

use ir_builder::{Pass, PassError};
use ir_core::Mode;

pub use explicit::{EXPLICIT_MODES, lower_explicit_io};
pub use uniforms::{
    lower_atomic_counters, lower_counters_to_ssbo, lower_uniform_io, lower_uniforms_to_ubo,
};

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "lower_explicit_io",
        "Turns derefs into offsets and addresses (modes=ubo|ssbo|...; all by default)",
        |shader, args| {
            let modes = args.optional("modes")?.unwrap_or(EXPLICIT_MODES);
            lower_explicit_io(shader, modes)
        },
    ),
    Pass::new(
        "lower_uniform_io",
        "Reads loose uniforms with `load_uniform`",
        |shader, _| lower_uniform_io(shader),
    ),
    Pass::new(
        "lower_uniforms_to_ubo",
        "Reads loose uniforms from a uniform buffer (binding=N, set=N)",
        |shader, args| {
            let set = args.optional("set")?.unwrap_or(0);
            lower_uniforms_to_ubo(shader, set, args.required("binding")?)
        },
    ),
    Pass::new(
        "lower_atomic_counters",
        "Reaches atomic counters by binding and offset",
        |shader, _| lower_atomic_counters(shader),
    ),
    Pass::new(
        "lower_counters_to_ssbo",
        "Keeps atomic counters in storage buffers (first_binding=N, set=N)",
        |shader, args| {
            let set = args.optional("set")?.unwrap_or(0);
            lower_counters_to_ssbo(shader, set, args.required("first_binding")?)
        },
    ),
];

/// Whether each invocation has memory of `mode` to itself. Such memory becomes scratch.
fn is_per_invocation(mode: Mode) -> bool {
    matches!(mode, Mode::Function | Mode::Private)
}

/// A pointer to a loose uniform or a counter cannot be packed into a number, so it cannot be passed.
fn not_inlined() -> PassError {
    let needs = "loose uniforms and atomic counters that no function is passed";
    PassError::not_ready("lower_explicit_io", needs, "inline_all")
}
