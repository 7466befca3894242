//! The flags that several subcommands share, and how the values of flags are read.

mod execution;
mod layout;
mod options;
mod verify;
mod watch;

use clap::{Arg, ArgAction};
use slotwise::ir_core::Scalar;
use slotwise::ir_passes::algebra::{Dialect, LiteralError, parse_literal};

pub(super) use self::execution::ExecutionFlags;
pub(super) use self::layout::{LayoutFlags, layout_text, read_layout};
pub(super) use self::options::{ForCompile, ForLink, ForOpt, OptionFlags, respelled};
pub(super) use self::verify::VerifyFlags;
pub(super) use self::watch::{TraceFlag, WatchFlags};

/// For `mut_args`: lets a switch be given twice, as happens when a build system joins lists of flags.
///
/// A flag with one value stays an error the second time, since one of the values would be dropped.
pub(super) fn allow_repeated_switch(argument: Arg) -> Arg {
    if matches!(argument.get_action(), ArgAction::SetTrue) {
        let id = argument.get_id().clone();
        argument.overrides_with(id)
    } else {
        argument
    }
}

/// Reads a flag's number as `--spec` reads a value.
fn number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let wide = parse_literal(text, Scalar::U64, Dialect::Common);
    let narrow = wide.and_then(|wide| T::try_from(wide).or(Err(LiteralError::OutOfRange)));
    narrow.map_err(|error| error.to_string())
}

/// Makes a reader of numbers from 1 to `max`.
pub(super) fn count_up_to(max: u32) -> impl Fn(&str) -> Result<u32, String> + Clone {
    move |text| match number(text)? {
        count if (1..=max).contains(&count) => Ok(count),
        _ => Err(format!("it must be from 1 to {max}")),
    }
}
