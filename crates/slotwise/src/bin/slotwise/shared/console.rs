//! Results go to standard output and diagnostics to standard error, in colour on a terminal only.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// An error in how the command was called, which exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

/// A failure that has been explained already, so that only the exit status is left to give.
#[derive(Debug, thiserror::Error)]
#[error("failed")]
pub(crate) struct Reported;

/// Whoever read standard output has stopped, as `head` does.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
struct ClosedPipe;

/// Writes a result, adding no newline.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes.as_ref()).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => anyhow::Error::new(error).context("standard output"),
    })
}

/// Writes a diagnostic and a newline, in one piece.
pub(crate) fn note(text: impl Display) {
    // There is nowhere to report a failure to write here.
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn warning(text: impl Display) {
    note(format_args!("{WARNING}warning{WARNING:#}: {text}"));
}

/// Writes an error and its causes on one line. An error in text IR also shows the place.
pub(crate) fn error(error: &anyhow::Error) {
    let place = error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(slotwise::Error::Text(error)) => Some(excerpt(error)),
        _ => None,
    });
    note(format_args!("{ERROR}error{ERROR:#}: {error:#}{}", place.unwrap_or_default()));
}

/// The part of the line around an error, over a mark.
fn excerpt(error: &ir_core::text::ParseError) -> String {
    const REACH: usize = 80;
    if error.line_text().trim().is_empty() {
        return String::new();
    }
    let column = error.column().saturating_sub(1);
    let skipped = column.saturating_sub(REACH);
    let visible = error.line_text().chars().map(|c| if c.is_control() { ' ' } else { c });
    let text: String = visible.skip(skipped).take(2 * REACH).collect();
    let (line, indent) = (error.line(), column - skipped);
    format!("\n{line:>6} | {}\n{:6} | {:indent$}{ERROR}^{ERROR:#}", text.trim_end(), "", "")
}

/// Reports how the command ended: 0 for success, 1 for bad input or a failed check, 2 for bad usage.
pub(crate) fn finish(result: anyhow::Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if failure.is::<ClosedPipe>() => ExitCode::SUCCESS,
        Err(failure) if failure.is::<Reported>() => ExitCode::FAILURE,
        Err(failure) => {
            error(&failure);
            ExitCode::from(if failure.is::<Usage>() { 2 } else { 1 })
        }
    }
}
