//! Passes on variables: making them local, splitting them, and turning them into values.

mod copies;
mod forward;
mod globals;
mod indirect;
mod qualifiers;
mod reaching;
mod split;
mod ssa;
mod survey;
mod tables;

use ir_builder::{Pass, Progress};
use ir_core::{Modes, Shader};

pub use copies::lower_copies;
pub use globals::{globals_to_locals, remove_dead_variables, remove_unused_resources};
pub use indirect::lower_indirect_derefs;
pub use qualifiers::spread_qualifiers;
pub(crate) use survey::Survey;
pub use tables::large_constants_to_data;

/// The most scalars, vectors and matrices in a variable that is split.
const MAX_LEAVES: u32 = 1024;
/// Splitting may add this many uses of locals, or as many as there are if that is more.
const MIN_SPLIT_BUDGET: usize = 100_000;
/// How many levels of a nested variable are split in one go.
const MAX_SPLIT_LEVELS: usize = 8;

/// Splits local structs and arrays into a variable for each part, where single parts are written or
/// where only some parts are indexed dynamically. Variables of more than 1,024 leaves stay whole.
#[tracing::instrument(level = "debug", skip_all)]
pub fn split_variables(shader: &mut Shader) -> Progress {
    survey_and_split(shader, &mut Survey::default())
}

/// Turns locals into values, after [`split_variables`]. A local stays in memory if its address
/// escapes, if it is volatile, if branches choose the image or the deref that it holds,
/// or if an array or a matrix in it is indexed dynamically. One
/// of the last kind that only holds a copy of a constant or a uniform is read from there instead.
#[tracing::instrument(level = "debug", skip_all)]
pub fn variables_to_ssa(shader: &mut Shader) -> Progress {
    promote_locals(shader, &mut Survey::default())
}

/// [`variables_to_ssa`], with buffers that the caller keeps.
pub(crate) fn promote_locals(shader: &mut Shader, survey: &mut Survey) -> Progress {
    survey_and_split(shader, survey)
        | ssa::promote(shader, survey)
        | forward::forward_copies(shader, survey)
}

/// Leaves `survey` up to date.
fn survey_and_split(shader: &mut Shader, survey: &mut Survey) -> Progress {
    let mut progress = survey.take(shader);
    let mut budget = survey.uses.len().max(MIN_SPLIT_BUDGET);
    for _ in 0..MAX_SPLIT_LEVELS {
        if !split::split_one_level(shader, survey, &mut budget).changed() {
            break;
        }
        survey.take(shader);
        progress = Progress::Changed;
    }
    progress
}

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "globals_to_locals",
        "Makes private variables local to their entry point",
        |s, _| Ok(globals_to_locals(s)),
    ),
    Pass::new(
        "lower_copies",
        "Turns each copy into a load and a store",
        |s, _| Ok(lower_copies(s)),
    ),
    Pass::new(
        "split_variables",
        "Splits local structs and arrays",
        |s, _| Ok(split_variables(s)),
    ),
    Pass::new("variables_to_ssa", "Turns locals into values", |s, _| {
        Ok(variables_to_ssa(s))
    }),
    Pass::new(
        "spread_qualifiers",
        "Marks each access to volatile or coherent memory",
        |s, _| Ok(spread_qualifiers(s)),
    ),
    Pass::new(
        "lower_indirect_derefs",
        "Turns dynamic indexing of `modes` into ifs, up to `max_cases` for an access",
        |shader, args| {
            let (modes, max_cases) = (args.required("modes")?, args.optional("max_cases")?);
            Ok(lower_indirect_derefs(
                shader,
                modes,
                max_cases.unwrap_or(MAX_LEAVES),
            ))
        },
    ),
    Pass::new(
        "large_constants_to_data",
        "Moves constant tables of at least `min_bytes` to constant data",
        |shader, args| {
            Ok(large_constants_to_data(
                shader,
                args.optional("min_bytes")?.unwrap_or(0),
            ))
        },
    ),
    Pass::new(
        "remove_unused_resources",
        "Removes unused descriptors and constants",
        |s, _| Ok(remove_unused_resources(s)),
    ),
    Pass::new(
        "remove_dead_variables",
        "Removes unused variables in `modes`",
        |shader, args| {
            let modes = args
                .optional("modes")?
                .unwrap_or(Modes::PRIVATE | Modes::SHARED);
            Ok(remove_dead_variables(shader, modes))
        },
    ),
];
