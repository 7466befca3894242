//! The shared analyses, optimisation and lowering of the slotwise shader IR.
//!
//! A driver optimises ([`opt`]), lowers inputs and outputs ([`io`]) and other memory ([`memory`]), and
//! then what its GPU lacks ([`target`]).
//!
//! ```
//! use ir_passes::opt::{OptOptions, optimize};
//!
//! let text = "
//!     shader vertex
//!     var output @fog: f32 [location=3]
//!     fn @main() {
//!       %half: f32 = fmul 0.25, 2.0
//!       store @fog, %half
//!     }";
//! let mut shader = ir_core::text::parse(text, &[])?;
//! optimize(&mut shader, &OptOptions::default(), &mut ());
//! ir_passes::io::lower_io_semantics(&mut shader)?;
//! assert!(shader.to_string().contains("store_output 0.5, 0, io=generic3"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Layers
//!
//! A module uses only those in the rows above its own.
//!
//! | modules | what they hold |
//! |---|---|
//! | [`analysis`], `edit`, `growth`, `inlined` | questions about a shader, small shared edits, and limits on its size |
//! | [`algebra`], [`function`], [`variable`] | passes on arithmetic, on whole functions, and on variables |
//! | [`opt`] | the optimiser: its own passes, and the order in which it runs those above |
//! | [`engine`] | changes that engines ask for by name, such as 16-bit arithmetic or clamped indices |
//! | [`io`], [`memory`] | lowering of inputs and outputs, and of other memory |
//! | [`target`] | lowering of what a GPU lacks |
//! | `legacy_io` | conversion from I/O that has driver locations, behind the feature of that name |

pub mod algebra;
pub mod analysis;
pub mod debug;
mod edit;
pub mod engine;
pub mod function;
mod growth;
mod inlined;
pub mod io;
#[cfg(feature = "legacy_io")]
pub mod legacy_io;
pub mod memory;
pub mod opt;
pub mod target;
pub mod variable;

use ir_builder::Pass;

/// Every pass of this crate that can be run by name, in groups.
pub static PASSES: &[&[Pass]] = &[
    function::PASSES,
    variable::PASSES,
    opt::PASSES,
    algebra::PASSES,
    engine::PASSES,
    io::PASSES,
    #[cfg(feature = "legacy_io")]
    legacy_io::PASSES,
    memory::PASSES,
    target::PASSES,
];
