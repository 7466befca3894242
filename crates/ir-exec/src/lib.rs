//! The reference executor: it runs shaders and pipelines without a GPU, and compares them.
//!
//! [`run`] gives a [`Pipeline`]'s outputs by name, and [`compare`] says whether two behave alike.
//! Inputs come from the shaders' own types and a seed, unless [`Inputs`] gives them. A [`Verifier`]
//! also names the pass that made a difference. A backend implements [`Model`], so that its lowered
//! pipelines run too.
//!
//! ```
//! use ir_exec::{Options, Pipeline, Verdict, compare};
//!
//! let doubling = |how: &str| {
//!     let text = format!("
//!         shader compute
//!         fn @main() {{
//!           %x: u32 = load_ssbo 0, 0
//!           %y: u32 = {how}
//!           store_ssbo %y, 0, 4
//!         }}");
//!     ir_core::text::parse(&text, &[])
//! };
//! let product = doubling("imul %x, 2")?;
//! let against = |other| compare(&Pipeline::of(&product), &Pipeline::of(other), &Options::default());
//! let (right, wrong) = (doubling("ishl %x, 1")?, doubling("ishl %x, 2")?);
//! assert!(matches!(against(&right), Verdict::Same { .. }));
//! assert!(matches!(against(&wrong), Verdict::Differs(_)));
//! # Ok::<(), ir_core::text::ParseError>(())
//! ```

// The modules, from the outside in:
//
// - `compare` runs two pipelines seed after seed, and `report` puts names to what a run did.
// - `draw` is the fixed-function work between the stages of one run.
// - `machine` interprets the instructions of one stage, which `program` has laid out in registers.
// - `inputs` is what a run reads, and `state` what it changes.
// - `model` is the interface that backends implement.

mod compare;
mod draw;
mod inputs;
mod machine;
mod model;
mod pipeline;
mod program;
mod report;
mod state;
mod stop;

pub use compare::compare;
pub use compare::verdict::{Difference, Verdict};
pub use compare::verifier::Verifier;
pub use inputs::{Inputs, InputsError};
pub use model::image::{Image, Lod, Lookup, Texel};
pub use model::invocation::{
    AtomicUpdate, Binding, Invocation, Memory, Place, SAMPLE_POSITIONS, interpolate,
};
pub use model::launch::{DrawState, Part, When, Work};
pub use model::outputs::Outputs;
pub use model::{Handled, Model, Source};
pub use pipeline::{Options, Pipeline};
pub use report::{NamedValue, Results, run};
pub use state::addresses::driver_address;
pub use state::ram::Ram;
pub use state::word::Word;
pub use stop::Stop;
