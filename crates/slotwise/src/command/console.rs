//! Results go to standard output and diagnostics to standard error, in colour on a terminal only.
//!
//! All text is [escaped](super::escape) here, on its way out.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use clap::error::{ContextKind, ContextValue};

use super::escape;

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

/// An error whose text has several lines, in which each name is on one line already.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Lines(pub(crate) String);

/// Writes a result, adding no newline.
pub(crate) fn print(text: impl AsRef<str>) -> anyhow::Result<()> {
    print_bytes(escape::lines(text.as_ref()).as_bytes()).context("standard output")
}

/// Writes to standard output with no escaping.
///
/// If the reader has stopped, as `head` does, the rest is dropped and the run goes on: its files
/// are still wanted, and its exit status must still tell of any failure.
pub(crate) fn print_bytes(bytes: &[u8]) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// Writes a diagnostic and a newline.
pub(crate) fn note(text: impl Display) {
    write_diagnostic(escape::lines(&text.to_string()));
}

/// Writes text that is escaped but for its own colours, and a newline, in one piece.
fn write_diagnostic(text: impl Display) {
    // There is nowhere to report a failure to write here.
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn warning(text: impl Display) {
    let text = text.to_string();
    write_diagnostic(format_args!(
        "{WARNING}warning{WARNING:#}: {}",
        escape::line(&text)
    ));
}

/// Writes an error and its causes on one line. An error in text IR also shows the place.
pub(crate) fn error(error: &anyhow::Error) {
    let causes = error.chain().map(|cause| {
        let escape = if cause.is::<Lines>() {
            escape::lines
        } else {
            escape::line
        };
        escape(&cause.to_string()).into_owned()
    });
    let message = causes.collect::<Vec<_>>().join(": ");
    let place = error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(slotwise::Error::Text(error)) => Some(excerpt(error)),
        _ => None,
    });
    write_diagnostic(format_args!(
        "{ERROR}error{ERROR:#}: {message}{}",
        place.unwrap_or_default()
    ));
}

/// The part of the line around an error, over a mark.
fn excerpt(error: &ir_core::text::ParseError) -> String {
    const REACH: usize = 80;
    if error.line_text().trim().is_empty() {
        return String::new();
    }
    let column = error.column().saturating_sub(1);
    let skipped = column.saturating_sub(REACH);
    let visible = error
        .line_text()
        .chars()
        .map(|c| if escape::is_unsafe(c) { ' ' } else { c });
    let text: String = visible.skip(skipped).take(2 * REACH).collect();
    let (line, indent) = (error.line(), column - skipped);
    format!(
        "\n{line:>6} | {}\n{:6} | {:indent$}{ERROR}^{ERROR:#}",
        text.trim_end(),
        "",
        ""
    )
}

/// Reports arguments that cannot be parsed, or shows the help that was asked for, and exits.
pub(crate) fn exit_for_arguments(mut error: clap::Error) -> ! {
    // The message quotes the argument, which may be a file's name that a shell filled in.
    for kind in [
        ContextKind::InvalidArg,
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
    ] {
        if let Some(ContextValue::String(quoted)) = error.get(kind)
            && let Cow::Owned(escaped) = escape::line(quoted)
        {
            error.insert(kind, ContextValue::String(escaped));
            // A tip would quote it again.
            error.remove(ContextKind::Suggested);
        }
    }
    error.exit()
}

/// Reports how the command ended: 0 for success, 1 for bad input or a failed check, 2 for bad usage.
pub(crate) fn finish(result: anyhow::Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if failure.is::<Reported>() => ExitCode::FAILURE,
        Err(failure) => {
            error(&failure);
            ExitCode::from(if failure.is::<Usage>() { 2 } else { 1 })
        }
    }
}
