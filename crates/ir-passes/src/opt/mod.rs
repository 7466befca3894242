//! The optimiser. `docs/optimiser.md` describes its passes, their order and their budgets.
//!
//! ```
//! use ir_passes::opt::{OptOptions, optimize};
//!
//! let text = "
//!     fn @twice(x: u32): u32 {
//!       %x: u32 = load_param
//!       %sum: u32 = iadd %x, %x
//!       return %sum
//!     }
//!     fn @answer(): u32 {
//!       %it: u32 = call @twice, 21
//!       return %it
//!     }";
//! let mut shader = ir_core::text::parse(text, &[])?;
//! optimize(&mut shader, &OptOptions::default(), &mut ());
//! assert!(shader.to_string().contains("return 42"));
//! # Ok::<(), ir_core::text::ParseError>(())
//! ```

mod dead;
mod exits;
mod narrow;
mod options;
mod pipeline;
mod simplify;
mod unroll;

use ir_builder::{Observer, Pass, PassArgs, PassError, Progress};
use ir_core::Shader;

use self::simplify::Simplifier;
use crate::growth::Budget;
pub use exits::nest_early_exits;
pub use narrow::narrow_loads;
pub use options::{OptOptions, Unroll};
pub use pipeline::Optimizer;

/// Runs every optimisation, on I/O in any form. The interface and the entry points stay as they are.
///
/// To optimise many shaders, keep an [`Optimizer`].
pub fn optimize(
    shader: &mut Shader,
    options: &OptOptions,
    observer: &mut dyn Observer,
) -> Progress {
    Optimizer::new().optimize(shader, options, observer)
}

/// The cheap rounds of [`optimize`], for use after a lowering: no inlining and no unrolling.
pub fn clean_up(
    shader: &mut Shader,
    options: &OptOptions,
    observer: &mut dyn Observer,
) -> Progress {
    Optimizer::new().clean_up(shader, options, observer)
}

/// Cleans up code that a target has lowered, and makes no new arithmetic, construct or jump: locals
/// to values, folding, value numbering, forwarding and dead code.
#[tracing::instrument(level = "debug", skip_all)]
pub fn tidy(shader: &mut Shader) -> Progress {
    clean_up(
        shader,
        &OptOptions {
            restructure: false,
            ..OptOptions::default()
        },
        &mut (),
    )
}

/// One forward walk: folding, algebra, value numbering, hoisting, load and store forwarding, branch
/// pruning, redundant parameters and ifs to selects.
#[tracing::instrument(level = "debug", skip_all)]
pub fn simplify(shader: &mut Shader, options: &OptOptions) -> Progress {
    Simplifier::default().run(shader, options)
}

/// Removes the instructions, parameters, stores and constructs that nothing observable needs.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_dead_code(shader: &mut Shader) -> Progress {
    dead::DeadCode::default().run(shader)
}

/// Unrolls the innermost loops that `policy` picks, up to 4,096 instructions each. It leaves blocks
/// and constant branches for [`simplify`].
#[tracing::instrument(level = "debug", skip_all)]
pub fn unroll_loops(shader: &mut Shader, policy: Unroll) -> Progress {
    unroll::unroll_within(shader, policy, &mut Budget::for_shader(shader))
}

fn options(args: &mut PassArgs<'_>) -> Result<OptOptions, PassError> {
    let default = OptOptions::default();
    Ok(OptOptions {
        exact: args.optional("exact")?.unwrap_or(default.exact),
        remove_unused_resources: args
            .optional("remove_unused_resources")?
            .unwrap_or_default(),
        unroll: args.optional("unroll")?.unwrap_or(default.unroll),
        flatten_limit: args
            .optional("flatten_limit")?
            .unwrap_or(default.flatten_limit),
        ..default
    })
}

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "optimize",
        "Runs every optimisation; takes `exact`, `unroll`, `flatten_limit`, `remove_unused_resources`",
        |shader, args| Ok(optimize(shader, &options(args)?, &mut ())),
    ),
    Pass::new(
        "clean_up",
        "Optimises without inlining or unrolling; as `optimize`",
        |s, args| Ok(clean_up(s, &options(args)?, &mut ())),
    ),
    Pass::new(
        "tidy",
        "Cleans up lowered code, and adds no operation",
        |s, _| Ok(tidy(s)),
    ),
    Pass::new(
        "simplify",
        "Folds, numbers values, forwards memory and prunes branches; takes `exact`, `flatten_limit`",
        |shader, args| Ok(simplify(shader, &options(args)?)),
    ),
    Pass::new(
        "nest_early_exits",
        "Turns exits from blocks into nested ifs",
        |s, _| Ok(nest_early_exits(s)),
    ),
    Pass::new(
        "unroll_loops",
        "Unrolls loops; `unroll` is `smaller` or `faster`",
        |s, args| {
            Ok(unroll_loops(
                s,
                args.optional("unroll")?.unwrap_or(Unroll::Smaller),
            ))
        },
    ),
    Pass::new(
        "narrow_loads",
        "Loads only the parts that are used",
        |s, _| Ok(narrow_loads(s)),
    ),
    Pass::new("remove_dead_code", "Removes what nothing needs", |s, _| {
        Ok(remove_dead_code(s))
    }),
];
