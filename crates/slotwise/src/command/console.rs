//! Results go to standard output and diagnostics to standard error, in colour on a terminal only.
//!
//! All text is [escaped](super::escape) here, on its way out.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use super::escape;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// The exit status for bad usage, which is also clap's.
const USAGE_STATUS: u8 = 2;

/// How many characters of a line are shown on each side of an error in it.
const EXCERPT_REACH: usize = 80;

/// An error in how the command was called.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

/// A failure that has been explained already, so that only the exit status is left to give.
#[derive(Debug, thiserror::Error)]
#[error("failed")]
pub(crate) struct AlreadyReported;

/// An error whose line breaks are meant. Whoever makes one must have escaped those in names.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct MultiLine(pub(crate) String);

/// A place in a text file. As an error's context, it names the place and has its line shown.
#[derive(Debug, thiserror::Error)]
#[error("{}:{line}:{column}", .file.display())]
pub(crate) struct TextPlace {
    pub(crate) file: PathBuf,
    /// From 1.
    pub(crate) line: usize,
    /// In characters, from 1.
    pub(crate) column: usize,
    pub(crate) line_text: String,
}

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

/// Writes an error and its causes on one line. An error in text IR or in a manifest also shows the place.
pub(crate) fn error(error: &anyhow::Error) {
    let mut causes = Vec::new();
    let mut place = match error.downcast_ref::<TextPlace>() {
        Some(place) => excerpt(place.line, place.column, &place.line_text),
        None => String::new(),
    };
    for cause in error.chain() {
        let text = cause.to_string();
        let escaped = if cause.is::<MultiLine>() {
            escape::lines(&text)
        } else {
            escape::line(&text)
        };
        causes.push(escaped.into_owned());
        if let Some(slotwise::Error::Text(error)) = cause.downcast_ref() {
            place = excerpt(error.line(), error.column(), error.line_text());
        }
    }
    let message = causes.join(": ");
    write_diagnostic(format_args!("{ERROR}error{ERROR:#}: {message}{place}"));
}

/// Two more lines for an error in a text file: the text around it, and a mark under it.
fn excerpt(line: usize, column: usize, line_text: &str) -> String {
    if line_text.trim().is_empty() {
        return String::new();
    }
    let column = column.saturating_sub(1);
    let skipped = column.saturating_sub(EXCERPT_REACH);
    let shown = line_text.chars().skip(skipped);
    let shown: String = shown.take(2 * EXCERPT_REACH).collect();
    // An escape is longer than its character, and would move the text off the mark.
    let shown = shown.replace(escape::is_unsafe, " ");

    let text_line = format!("{line:>6} | {}", shown.trim_end());
    let indent = " ".repeat(column - skipped);
    let mark_line = format!("{:6} | {indent}{ERROR}^{ERROR:#}", "");
    format!("\n{text_line}\n{mark_line}")
}

/// Reports a mistake in the flags that set options, and exits.
pub(crate) fn exit_for_flags(mistake: slotwise::FlagError) -> ! {
    error(&mistake.into());
    std::process::exit(USAGE_STATUS.into())
}

/// Reports arguments that cannot be parsed, or shows the help that was asked for, and exits.
pub(crate) fn exit_for_arguments(mut error: clap::Error) -> ! {
    // clap would suggest whichever flag is spelt most like it.
    if error.kind() == ErrorKind::UnknownArgument
        && let Some(ContextValue::String(name)) = error.get(ContextKind::InvalidArg)
        && let Some(refusal) = slotwise::FlagError::for_unsupported(name)
    {
        exit_for_flags(refusal);
    }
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
        Err(failure) if failure.is::<AlreadyReported>() => ExitCode::FAILURE,
        Err(failure) => {
            error(&failure);
            if failure.is::<Usage>() {
                ExitCode::from(USAGE_STATUS)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}
