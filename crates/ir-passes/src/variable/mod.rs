//! Passes on variables: making them local, splitting them, and turning them into values.
//!
//! A front end keeps nearly every value in a variable, where the optimiser cannot see it. Two passes
//! get them out. [`globals_to_locals`] turns private variables into locals. [`variables_to_ssa`]
//! then works on locals, in four steps:
//!
//! 1. `survey` finds how each local is used.
//! 2. `split` gives each part of a struct or an array a local of its own, where that helps.
//! 3. `ssa` replaces the locals that have only constant indices by values.
//! 4. `forward` removes those of the rest that only hold a copy of something.

mod copies;
mod forward;
mod gather;
mod globals;
mod indirect;
mod patches;
mod privates;
mod qualifiers;
mod split;
mod ssa;
mod survey;
mod tables;

use ir_builder::{Pass, Progress};
use ir_core::{Modes, Shader, Value, Values};

use self::survey::Survey;
use crate::analysis::parts::known_index;

pub use copies::lower_copies;
pub use globals::{globals_to_locals, remove_dead_variables, remove_unused_resources};
pub use indirect::lower_indirect_derefs;
pub use qualifiers::spread_qualifiers;
pub use tables::large_constants_to_data;

/// Splits local structs and arrays into a variable for each part, where single parts are written or
/// where only some parts are indexed dynamically. Variables of more than 1,024 leaves stay whole.
#[tracing::instrument(level = "debug", skip_all)]
pub fn split_variables(shader: &mut Shader) -> Progress {
    split::survey_and_split(shader, &mut Survey::default())
}

/// Turns locals into values, after [`split_variables`].
///
/// A local stays in memory if:
///
/// - its address escapes, or it is volatile;
/// - branches choose the image or the pointer that it holds;
/// - an array or a matrix in it is indexed dynamically. If such a local only holds a copy of a
///   constant, a buffer or the input vertices, that is read instead.
#[tracing::instrument(level = "debug", skip_all)]
pub fn variables_to_ssa(shader: &mut Shader) -> Progress {
    Promoter::default().run(shader).progress
}

/// [`variables_to_ssa`], also for the locals in which branches choose an image or a pointer. SPIR-V
/// allows neither the local nor the parameter, but can sometimes do without the parameter.
pub(crate) fn promote_chosen_handles(shader: &mut Shader) -> Progress {
    let mut promoter = Promoter {
        chooses_handles: true,
        ..Promoter::default()
    };
    promoter.run(shader).progress
}

/// [`variables_to_ssa`], with buffers that it keeps from one run to the next.
#[derive(Default)]
pub(crate) struct Promoter {
    survey: Survey,
    /// See [`promote_chosen_handles`].
    chooses_handles: bool,
}

impl Promoter {
    pub(crate) fn run(&mut self, shader: &mut Shader) -> Promoted {
        let survey = &mut self.survey;
        let mut progress = split::survey_and_split(shader, survey);
        progress |= ssa::promote(shader, survey, self.chooses_handles);
        let forwarded = forward::forward_copies(shader, survey);
        let mut promoted = Promoted {
            progress: progress | forwarded,
            saw_blocks: survey.has_blocks,
            dynamic_steps: survey.dynamic_steps.clone(),
            other_locals_left: Values::new(),
        };
        promoted
            .dynamic_steps
            .retain(|&step| !shader.is_removed(step));
        for local in &survey.locals {
            // Once it is simplified, a local's only contents may turn out to be a copy.
            let may_be_copy = local.stores == 1 || forwarded.changed();
            if (!local.dynamic || may_be_copy) && !shader.is_removed(local.pointer) {
                promoted.other_locals_left.push(local.pointer);
            }
        }
        promoted
    }
}

/// What one run of [`variables_to_ssa`] did.
pub(crate) struct Promoted {
    pub(crate) progress: Progress,
    /// Whether the shader has any block. The pass looks at every instruction anyway, and saves the
    /// schedule a walk.
    pub(crate) saw_blocks: bool,
    /// The derefs whose indices kept a local in memory.
    dynamic_steps: Vec<Value>,
    /// The locals in memory that a later run may free, even if no index becomes constant.
    other_locals_left: Values,
}

impl Promoted {
    /// Whether `shader` has changed since, so that another run may free a local from memory.
    pub(crate) fn may_free_more(&self, shader: &Shader) -> bool {
        let is_no_obstacle = |&step: &Value| {
            let step = shader.resolve(step);
            shader.is_removed(step) || known_index(shader, step).is_some()
        };
        let is_left = |&local: &Value| !shader.is_removed(local);
        self.dynamic_steps.iter().any(is_no_obstacle) || self.other_locals_left.iter().any(is_left)
    }
}

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "globals_to_locals",
        "Makes private variables local to their entry point",
        |shader, _| Ok(globals_to_locals(shader)),
    ),
    Pass::new(
        "lower_copies",
        "Turns each copy into a load and a store",
        |shader, _| Ok(lower_copies(shader)),
    ),
    Pass::new(
        "split_variables",
        "Splits local structs and arrays",
        |shader, _| Ok(split_variables(shader)),
    ),
    Pass::new(
        "variables_to_ssa",
        "Turns locals into values",
        |shader, _| Ok(variables_to_ssa(shader)),
    ),
    Pass::new(
        "spread_qualifiers",
        "Marks each access to volatile or coherent memory",
        |shader, _| Ok(spread_qualifiers(shader)),
    ),
    Pass::new(
        "lower_indirect_derefs",
        "Turns dynamic indexing of `modes` into ifs, up to `max_cases` for an access",
        |shader, args| {
            let modes = args.required("modes")?;
            let max_cases = args.optional("max_cases")?.unwrap_or(split::MAX_LEAVES);
            Ok(lower_indirect_derefs(shader, modes, max_cases))
        },
    ),
    Pass::new(
        "large_constants_to_data",
        "Moves constant tables of at least `min_bytes` to constant data",
        |shader, args| {
            let min_bytes = args.optional("min_bytes")?.unwrap_or(0);
            Ok(large_constants_to_data(shader, min_bytes))
        },
    ),
    Pass::new(
        "remove_unused_resources",
        "Removes unused descriptors and constants",
        |shader, _| Ok(remove_unused_resources(shader)),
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
