//! The reference executor.

#[expect(dead_code, reason = "the interpreter reads these")]
mod model;
mod state;
mod stop;

pub use model::invocation::{Binding, Invocation, Memory, Place, SAMPLE_POSITIONS, interpolate};
pub use model::outputs::Outputs;
pub use model::{Handled, Model, Source};
pub use state::ram::Ram;
pub use state::word::Word;
pub use stop::Stop;
