//! What the subcommands have in common.

pub(crate) mod arguments;
pub(crate) mod batch;
pub(crate) mod console;
pub(crate) mod escape;
pub(crate) mod execution;
pub(crate) mod input;
pub(crate) mod interrupt;
pub(crate) mod locate;
pub(crate) mod output;
pub(crate) mod page;
pub(crate) mod pipelines;
pub(crate) mod subcommands;
pub(crate) mod tuning;
pub(crate) mod verify;
pub(crate) mod watch;

use std::path::Path;

/// Whether a path is `-`, for standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}
