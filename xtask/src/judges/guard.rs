//! Running a tool that may hang or crash.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

/// Far more than any tool needs for the largest shader, even on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The message for a tool that was stopped.
pub(crate) const TIMED_OUT: &str = "the tool was stopped at its time limit";

/// How much of an error is worth showing in a list.
const MESSAGE_CHARS: usize = 300;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Success,
    Failure,
    Crash,
    Timeout,
}

/// A process that has ended.
#[derive(Clone, Debug)]
pub struct Finished {
    pub(crate) ending: Ending,
    /// Its standard output and standard error, together.
    pub text: String,
}

/// Runs a command to its end, or stops it at a time limit.
///
/// # Panics
/// If the command cannot be started. That says nothing about a shader, so it must not become a verdict.
pub fn run_guarded(command: &mut Command) -> Finished {
    run_within(command, TIME_LIMIT)
        .unwrap_or_else(|error| panic!("{}: {error}", command.get_program().display()))
}

fn run_within(command: &mut Command, limit: Duration) -> std::io::Result<Finished> {
    // A file, since a pipe that nobody reads would fill up and block the tool.
    let mut log = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    let mut child = command.env("NO_COLOR", "1").spawn()?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        return Ok(Finished {
            ending: Ending::Timeout,
            text: TIMED_OUT.to_owned(),
        });
    };
    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    let ending = match status.code() {
        Some(0) => Ending::Success,
        Some(_) => Ending::Failure,
        None => {
            text += &format!("\ncrashed with {status}");
            Ending::Crash
        }
    };
    Ok(Finished {
        ending,
        text: text.trim_start().to_owned(),
    })
}

impl Finished {
    /// Nothing if the tool succeeded, and otherwise its first error.
    pub fn into_result(self) -> Result<(), String> {
        if self.ending == Ending::Success {
            Ok(())
        } else {
            Err(self.first_error())
        }
    }

    /// The first error, on one line. What follows is joined to it, since naga gives the cause there.
    pub(crate) fn first_error(&self) -> String {
        let lines: Vec<&str> = self.text.lines().collect();
        let first = lines
            .iter()
            .position(|line| line.to_lowercase().contains("error"));
        let words = lines[first.unwrap_or(0)..]
            .iter()
            .flat_map(|line| line.split_whitespace());
        // naga draws lines around the source that it quotes.
        let words: Vec<&str> = words.filter(|word| word.is_ascii()).collect();
        words.join(" ").chars().take(MESSAGE_CHARS).collect()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Finished {
        run_within(Command::new("sh").args(["-c", script]), limit).unwrap()
    }

    #[test]
    fn a_tool_that_hangs_is_stopped() {
        let finished = shell("exec sleep 1000", Duration::from_millis(10));
        assert_eq!(finished.into_result(), Err(TIMED_OUT.to_owned()));
    }

    #[test]
    fn a_crash_is_told_from_a_refusal() {
        assert_eq!(shell("kill -KILL $$", TIME_LIMIT).ending, Ending::Crash);
        let refusal = shell("echo a.frag; echo 'ERROR: no x' >&2; exit 2", TIME_LIMIT);
        assert_eq!(refusal.ending, Ending::Failure);
        assert_eq!(refusal.first_error(), "ERROR: no x");
    }
}
