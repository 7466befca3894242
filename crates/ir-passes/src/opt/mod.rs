//! The optimiser. `docs/optimiser.md` describes its passes, their order and their budgets.
//!
//! There are three ways in. Each does less than the one before, and so is safe later in a compile.
//!
//! | function | call it | it inlines and unrolls | it may make new arithmetic and control flow |
//! |---|---|---|---|
//! | [`optimize`] | on a shader that has just been read | yes | yes |
//! | [`clean_up`] | between lowerings | no | yes |
//! | [`tidy`] | once what the GPU lacks has been lowered | no | no |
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
//!       %result: u32 = call @twice, 21
//!       return %result
//!     }";
//! let mut shader = ir_core::text::parse(text, &[])?;
//! optimize(&mut shader, &OptOptions::default(), &mut ());
//! assert!(shader.to_string().contains("return 42"));
//! # Ok::<(), ir_core::text::ParseError>(())
//! ```

mod arithmetic;
mod dead;
mod exits;
mod legalize;
mod loops;
mod narrow;
mod options;
mod pipeline;
mod simplify;
mod tuning;
mod unroll;

use ir_builder::{Observer, Pass, PassArgs, PassError, Progress};
use ir_core::Shader;

use self::dead::DeadCode;
use self::simplify::Simplifier;
use crate::growth::Budget;

pub use exits::nest_early_exits;
pub use legalize::check_legal;
pub use narrow::narrow_loads;
pub use options::{OptOptions, Unroll};
pub use pipeline::Optimizer;
pub use tuning::{CostModel, Splitting, Tuning, UniformWork};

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

/// [`optimize`] without inlining, unrolling or removing module-level variables: for use between
/// lowerings.
///
/// It applies the algebraic rules and turns ifs into selects, so it may bring back an operation
/// that was lowered because the GPU lacks it. After such a lowering, use [`tidy`].
pub fn clean_up(
    shader: &mut Shader,
    options: &OptOptions,
    observer: &mut dyn Observer,
) -> Progress {
    Optimizer::new().clean_up(shader, options, observer)
}

/// The part of [`clean_up`] that cannot undo a lowering: for use once what the GPU lacks is gone.
///
/// It turns locals into values, folds constants, merges equal instructions, forwards loads and
/// removes dead code. It applies no algebraic rule, and makes no select and no new control flow.
#[tracing::instrument(level = "debug", skip_all)]
pub fn tidy(shader: &mut Shader) -> Progress {
    let options = OptOptions {
        restructure: false,
        ..OptOptions::default()
    };
    clean_up(shader, &options, &mut ())
}

/// One forward walk: folding, algebra, value numbering, hoisting, load and store forwarding, branch
/// pruning, redundant parameters and ifs to selects.
#[tracing::instrument(level = "debug", skip_all)]
pub fn simplify(shader: &mut Shader, options: &OptOptions) -> Progress {
    Simplifier::default().run(shader, options).progress
}

/// Removes the instructions, parameters, stores and constructs that nothing observable needs.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_dead_code(shader: &mut Shader) -> Progress {
    DeadCode::default().run(shader).progress
}

/// Unrolls the innermost loops that `policy` picks, up to 4,096 instructions each. It leaves blocks
/// and constant branches for [`simplify()`].
#[tracing::instrument(level = "debug", skip_all)]
pub fn unroll_loops(shader: &mut Shader, policy: Unroll) -> Progress {
    unroll::unroll_within(shader, policy, &mut Budget::for_shader(shader))
}

/// The options of a pass that is run by name.
fn parse_options(args: &mut PassArgs<'_>) -> Result<OptOptions, PassError> {
    let mut options = OptOptions::default();
    if let Some(exact) = args.optional("exact")? {
        options.exact = exact;
    }
    if let Some(remove) = args.optional("remove_unused_resources")? {
        options.remove_unused_resources = remove;
    }
    if let Some(legalize) = args.optional("legalize_hlsl")? {
        options.legalize_hlsl = legalize;
    }
    if let Some(unroll) = args.optional("unroll")? {
        options.unroll = unroll;
    }
    if let Some(limit) = args.optional("flatten_limit")? {
        options.flatten_limit = limit;
    }
    options.tuning = args.optional("tune")?;
    Ok(options)
}

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "optimize",
        "Runs every optimisation; takes `exact`, `tune`, `unroll`, `flatten_limit`, `legalize_hlsl`, `remove_unused_resources`",
        |shader, args| Ok(optimize(shader, &parse_options(args)?, &mut ())),
    ),
    Pass::new(
        "clean_up",
        "Optimises without inlining or unrolling; as `optimize`",
        |shader, args| Ok(clean_up(shader, &parse_options(args)?, &mut ())),
    ),
    Pass::new(
        "tidy",
        "Cleans up lowered code, and adds no operation",
        |shader, _| Ok(tidy(shader)),
    ),
    Pass::new(
        "simplify",
        "Folds, numbers values, forwards memory and prunes branches; takes `exact`, `flatten_limit`",
        |shader, args| Ok(simplify(shader, &parse_options(args)?)),
    ),
    Pass::new(
        "nest_early_exits",
        "Turns exits from blocks into nested ifs",
        |shader, _| Ok(nest_early_exits(shader)),
    ),
    Pass::new(
        "unroll_loops",
        "Unrolls loops; `unroll` is `smaller` or `faster`",
        |shader, args| {
            let policy = args.optional("unroll")?.unwrap_or(Unroll::Smaller);
            Ok(unroll_loops(shader, policy))
        },
    ),
    Pass::new(
        "unswitch_loops",
        "Tests an invariant condition before a loop, if one version collapses",
        |shader, _| {
            let mut invariants = loops::Invariants::of(shader);
            Ok(loops::unswitch_loops(
                shader,
                &mut invariants,
                &mut Budget::for_shader(shader),
            ))
        },
    ),
    Pass::new(
        "hoist_invariants",
        "Moves invariant code out of loops; takes `tune`",
        |shader, args| {
            let invariants = loops::Invariants::of(shader);
            Ok(loops::hoist_invariants(
                shader,
                invariants,
                parse_options(args)?.costs(),
            ))
        },
    ),
    Pass::new(
        "regroup_matrices",
        "Multiplies chains of matrices in the cheapest order; takes `exact`, `tune`",
        |shader, args| Ok(arithmetic::regroup_matrices(shader, &parse_options(args)?)),
    ),
    Pass::new(
        "order_uniform_products",
        "Loads each uniform matrix just before the product that needs it",
        |shader, _| Ok(arithmetic::order_uniform_products(shader)),
    ),
    Pass::new(
        "regroup_terms",
        "Combines the scalars and uniforms of a sum or product first; takes `exact`, `tune`",
        |shader, args| Ok(arithmetic::regroup_terms(shader, &parse_options(args)?).progress),
    ),
    Pass::new(
        "defer_scales",
        "Scales a dot product in place of its vector; takes `exact`, `tune`",
        |shader, args| Ok(arithmetic::defer_scales(shader, &parse_options(args)?)),
    ),
    Pass::new(
        "expand_reflections",
        "Spells out a reflection whose dot product is there already; takes `exact`",
        |shader, args| {
            Ok(arithmetic::expand_reflections(
                shader,
                &parse_options(args)?,
            ))
        },
    ),
    Pass::new(
        "narrow_loads",
        "Loads only the parts that are used",
        |shader, _| Ok(narrow_loads(shader)),
    ),
    Pass::new(
        "remove_dead_code",
        "Removes what nothing needs",
        |shader, _| Ok(remove_dead_code(shader)),
    ),
];
