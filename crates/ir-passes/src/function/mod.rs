//! Passes on whole functions: entry points, initialisers, returns, inlining and dead functions.

mod entry;
mod initializers;
mod inline;
mod returns;

use ir_builder::Pass;
use ir_core::Modes;

use crate::growth::Budget;
pub use entry::{remove_dead_functions, select_entry_point};
pub use initializers::lower_constant_initializers;
pub(crate) use inline::inline_within;
pub use inline::{inline, inline_all};
pub use returns::lower_returns;

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "select_entry_point",
        "Keeps only the entry point `name`, and what it uses",
        |shader, args| {
            let name: String = args.required("name")?;
            select_entry_point(shader, entry::position_of(shader, &name)?)
        },
    ),
    Pass::new(
        "lower_constant_initializers",
        "Turns the initialisers of variables in `modes` into stores",
        |shader, args| {
            let modes = args.optional("modes")?.unwrap_or(Modes::ALL);
            Ok(lower_constant_initializers(shader, modes))
        },
    ),
    Pass::new(
        "lower_returns",
        "Leaves each function one return, at its end",
        |shader, _| Ok(lower_returns(shader)),
    ),
    Pass::new(
        "inline",
        "Inlines calls, adding at most `budget` instructions",
        |shader, args| {
            let mut budget = match args.optional("budget")? {
                Some(instructions) => Budget::new(instructions),
                None => Budget::for_shader(shader),
            };
            Ok(inline_within(shader, &mut budget))
        },
    ),
    Pass::new(
        "inline_all",
        "Inlines every call, whatever the hints say",
        |shader, _| inline_all(shader),
    ),
    Pass::new(
        "remove_dead_functions",
        "Removes what no entry point reaches",
        |shader, _| Ok(remove_dead_functions(shader)),
    ),
];
