//! A driver for an imaginary GPU, written twice: on [`legacy`] I/O, and [`migrated`] to semantic I/O.
//!
//! The GPU has a vertex and a fragment stage. A vertex is a row of 32-bit words, four for each slot
//! that the vertex shader writes, and the fragment shader reads them by address.
//!
//! ```
//! use ir_core::{Location, text::parse};
//!
//! let mut vertex = parse("shader vertex\n var output @fog: f32 [location=7]\n fn @main() {\n store @fog, 1.0\n }", &[])?;
//! let mut fragment = parse("shader fragment\n fn @main() {\n }", &[])?;
//! let layout = example_driver::migrated::compile(&mut vertex, &mut fragment)?;
//! assert_eq!(layout.slots, [Location::Generic(7)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod intrinsics;
pub mod legacy;
pub mod migrated;
mod model;

use ir_builder::{Builder, PassError, Rewrite, require_stage};
use ir_core::{IoFlags, Location, Shader, Stage, Value};
use ir_passes::{function, io, opt, target};

use intrinsics::{LoadAttributeDemo, LoadVaryingDemo, StoreColorDemo, StoreVaryingDemo};
pub use model::Gpu;

/// The manual's page on passes needs the crates that a driver has, so it is tested here.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/writing-a-pass.md")]
struct WritingAPass;

/// What the driver programs into the GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// What each group of four words in a vertex holds.
    pub slots: Vec<Location>,
}

/// What both versions do first: leaves only direct, scalar, 32-bit semantic accesses.
fn prepare(shader: &mut Shader, stage: Stage) -> Result<(), PassError> {
    if require_stage(shader, "compile")? != stage {
        return Err(PassError::unsupported(
            "this pipeline",
            "give a vertex and a fragment shader",
        ));
    }
    function::inline_all(shader)?;
    io::lower_io_semantics(shader)?;
    io::lower_io_to_temporaries(shader)?;
    target::lower_indirect_io(shader, |_| true)?;
    io::lower_io_to_scalar(shader)?;
    opt::tidy(shader);
    for (inst, access) in shader.io_accesses() {
        let is_word = access.ty(shader, inst).bits() == 32;
        let is_plain = access.kind.index().is_none() && access.io.xfb.is_none();
        let is_color = matches!(access.io.location, Location::Color(_))
            && !access.io.flags.contains(IoFlags::DUAL_SOURCE);
        let is_other_fragment_output = stage == Stage::Fragment && access.is_store() && !is_color;
        if !is_word || !is_plain || is_other_fragment_output {
            let advice = "this GPU has only 32-bit attributes, varyings and colours";
            return Err(PassError::unsupported(format!("`{}`", access.io), advice));
        }
    }
    Ok(())
}

/// The word of an attribute or a colour, which the GPU numbers as the API does.
fn api_word(location: Location, component: u32) -> u32 {
    let number = location
        .number()
        .expect("attributes and colours are numbered");
    u32::from(number) * 4 + component
}

fn load_attribute(b: &mut Builder<'_>, word: u32) -> Rewrite {
    Rewrite::Value(b.emit(b.current_type(), LoadAttributeDemo { word }))
}

fn store_varying(b: &mut Builder<'_>, word: u32, value: Value) -> Rewrite {
    b.effect(StoreVaryingDemo { value, word });
    Rewrite::Remove
}

/// An input that the vertex shader does not write has no word, and is undefined.
fn load_varying(b: &mut Builder<'_>, word: Option<u32>, barycentric: Option<Value>) -> Rewrite {
    let ty = b.current_type();
    Rewrite::Value(match word {
        Some(word) => b.emit(ty, LoadVaryingDemo { barycentric, word }),
        None => b.undef(ty),
    })
}

fn store_color(b: &mut Builder<'_>, word: u32, value: Value) -> Rewrite {
    b.effect(StoreColorDemo { value, word });
    Rewrite::Remove
}
