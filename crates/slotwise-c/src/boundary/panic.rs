//! Turns a panic into an error, and keeps it quiet.
//!
//! Rust prints a panic from a hook, before anything can catch it, and has only one hook. So the
//! first call installs one, which is the only thing that the library ever sets outside a handle.
//! It never changes again, and it passes each panic that is not from a call of ours to the hook
//! before it. The installed libraries have a private copy of Rust's runtime, so a host that has Rust
//! in it does not see the hook at all.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::error::{Result, SlotwiseError, SlotwiseStatus};

thread_local! {
    /// Whether this thread is in [`catch`].
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    /// What the hook has seen, on its way to [`catch`]. It has a destructor, which keeps a library
    /// from being unloaded, so only a panic touches it.
    static REPORT: Cell<String> = const { Cell::new(String::new()) };
}

pub(super) fn catch(work: impl FnOnce() -> Result<()>) -> Result<()> {
    install_hook();
    IS_CATCHING.set(true);
    // Work changes a handle only by assigning a finished value, so a panic leaves none half changed.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    outcome.unwrap_or_else(|_| Err(internal_error()))
}

fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if IS_CATCHING.get() {
                REPORT.set(info.to_string().replace('\n', " "));
            } else {
                previous(info);
            }
        }));
    });
}

fn internal_error() -> SlotwiseError {
    let report = REPORT.take();
    let message = format!("this is a bug in slotwise; please report it, with the shader: {report}");
    SlotwiseError::new(SlotwiseStatus::Internal, message)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_panic_becomes_an_error_that_says_where_and_why() {
        let error = catch(|| panic!("a planted fault")).unwrap_err();
        let message = error.message.to_str().unwrap();
        assert_eq!(error.status, SlotwiseStatus::Internal);
        assert!(
            message.contains("a planted fault") && message.contains(file!()),
            "{message}"
        );

        assert!(panic::catch_unwind(|| panic!("the host's own fault")).is_err());
    }

    #[test]
    fn only_the_panics_of_the_host_are_printed() {
        let mut other_test = Command::new(std::env::current_exe().unwrap());
        other_test.args(["a_panic_becomes_an_error", "--nocapture"]);
        let printed = String::from_utf8(other_test.output().unwrap().stderr).unwrap();
        assert!(printed.contains("the host's own fault"), "{printed}");
        assert!(!printed.contains("a planted fault"), "{printed}");
    }
}
