//! Cross-stage checks and optimisation, on semantic I/O. `docs/linking.md` has the steps, and when
//! each is allowed.
//!
//! ```
//! use ir_core::{Location, SlotComponents};
//! use linker::{Fate, LinkOptions, link};
//!
//! let vertex = "
//!     shader vertex
//!     var input @shade: f32 [location=0]
//!     var output @gain: f32 [location=0]
//!     var output @light: f32 [location=1]
//!     fn @main() {
//!       %shade: f32 = load @shade
//!       store @gain, 0.5
//!       store @light, %shade
//!     }";
//! let fragment = "
//!     shader fragment
//!     var input @gain: f32 [location=0]
//!     var input @light: f32 [location=1]
//!     var output @color: f32 [location=0]
//!     fn @main() {
//!       %gain: f32 = load @gain
//!       %light: f32 = load @light
//!       %color: f32 = fpow %light, %gain
//!       store @color, %color
//!     }";
//! let mut stages = [ir_core::text::parse(vertex, &[])?, ir_core::text::parse(fragment, &[])?];
//! let report = link(&mut stages, &LinkOptions::default(), &mut ())?;
//! let [gain, light] = &report.interfaces[0].varyings[..] else { panic!("two varyings") };
//! assert_eq!(gain.fate, Fate::Constant);
//! assert_eq!(light.after, Some(SlotComponents::new(Location::Generic(0), [0])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `pipeline` runs the `steps` on each `pair` of neighbouring stages: a producer and its consumer. A step
// looks at the pair through an `interface`, asks `analysis` about one stage's code, and copies code
// between the two with `motion`. `report` keeps what became of each varying. `shared` does
// the same for a producer with several fragment shaders, or none.

mod analysis;
mod check;
mod declarations;
mod error;
mod interface;
mod link;
mod motion;
mod options;
mod pair;
mod pipeline;
mod position;
mod report;
mod resources;
mod runner;
mod shape;
mod shared;
mod steps;

pub use check::{check, check_shared};
pub use error::{Declaration, LinkError, Mismatch};
pub use options::{LinkOptions, PackingRules};
pub use pipeline::{link, link_shared, link_to_variables};
pub use report::{Change, Fate, InterfaceReport, Pin, Report, StageReport, VaryingReport};
pub use resources::{check_resources, resource_layout};
