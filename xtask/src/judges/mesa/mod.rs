//! Mesa's real shader compilers as judges, with no GPU.
//!
//! [`Drivers`] runs one of five drivers on a pipeline, and gives its statistics and listings.
//! [`Drivers::compile_apart`] collects each stage's final NIR, and [`compare`] holds a backend's
//! lowered code against that. `tests/judges/README.md` says what is compared, and what is not.
//!
//! ```no_run
//! use judges::mesa::{Detail, Driver, Drivers, Grouping};
//!
//! let drivers = Drivers::find("target/debug/vkjudge".as_ref()).expect("they are installed");
//! let stages = &judges::own_pipelines()[0].stages;
//! let compiled = drivers.compile(Driver::Agx, stages, Grouping::Pipeline, Detail::Statistics)?;
//! for executable in &compiled.executables {
//!     println!("{}: {:?}", executable.name, executable.instructions());
//! }
//! # Ok::<(), String>(())
//! ```

mod apart;
mod code;
mod comparison;
mod drivers;
mod targets;
mod traffic;

pub use apart::{Apart, ApartStage};
pub use comparison::{Agreement, Lowered, OperationCounts, StageComparison, compare};
pub use drivers::{Compiled, Detail, Driver, Drivers, Executable, Grouping};
