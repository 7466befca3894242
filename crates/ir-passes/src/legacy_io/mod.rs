//! I/O by driver location, for a driver that has not moved to semantic I/O yet.
//!
//! A *driver location* is a number that one shader gives to a slot that it uses, counting from 0. It
//! says nothing about the next stage, so linking and the shared I/O passes run before the conversion.
//!
//! ```
//! use ir_passes::io::{Direction, lower_io_semantics};
//! use ir_passes::legacy_io::{legacy_io_to_semantic, semantic_io_to_legacy, vec4_size};
//!
//! let text = "shader vertex\n var output @fog: f32 [location=7]\n fn @main() {\n store @fog, 1.0\n }";
//! let mut shader = ir_core::text::parse(text, &[])?;
//! lower_io_semantics(&mut shader)?;
//! let semantic = shader.to_string();
//!
//! let table = semantic_io_to_legacy(&mut shader, &vec4_size)?;
//! assert_eq!(table.slots(Direction::Output)[0].driver_location, 0);
//!
//! legacy_io_to_semantic(&mut shader)?;
//! assert_eq!(shader.to_string(), semantic);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod convert;
mod intrinsics;
mod locations;

use ir_builder::{Pass, Progress};

pub use convert::{legacy_io_to_semantic, semantic_io_to_legacy};
pub use intrinsics::{LEGACY_IO, LegacyOp, LoadInputLegacy, LoadOutputLegacy, StoreOutputLegacy};
pub use locations::{DriverLocations, DriverSlot, TypeSize, scalar_size, vec4_size};

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "semantic_io_to_legacy",
        "Gives inputs and outputs driver locations, in vec4 slots or (scalar) components",
        |shader, args| {
            let counts_components = args.optional("scalar")?.unwrap_or(false);
            let size = if counts_components {
                scalar_size
            } else {
                vec4_size
            };
            semantic_io_to_legacy(shader, &size)?;
            Ok(Progress::Changed)
        },
    ),
    Pass::new(
        "legacy_io_to_semantic",
        "Drops driver locations",
        |shader, _| legacy_io_to_semantic(shader),
    ),
];
