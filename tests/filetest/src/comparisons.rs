//! Holds the executor's verdicts to what a test says of them.

use ir_exec::Verdict;

use crate::{Failed, TestFile};

/// The comparisons of one test.
///
/// Each verdict must be `same`, unless the test says `; changes behaviour` or `; not checked: why`.
/// A test that says either must also need it, so that an excuse does not outlive its cause.
#[derive(Debug)]
#[must_use = "call `finish`"]
pub struct Comparisons<'t> {
    expects_difference: bool,
    /// Words of the reason that the executor is expected to give for not comparing.
    expected_reason: Option<&'t str>,
    saw_difference: bool,
    saw_reason: bool,
}

impl<'t> Comparisons<'t> {
    /// Reads what `file` expects.
    pub fn new(file: TestFile<'t>) -> Result<Self, Failed> {
        Ok(Self {
            expects_difference: file.has_flag("changes behaviour"),
            expected_reason: file.value("not checked")?,
            saw_difference: false,
            saw_reason: false,
        })
    }

    /// Takes the verdict on the result of `step`, which prints as `result`.
    pub fn record(&mut self, step: &str, verdict: Verdict, result: &str) -> Result<(), Failed> {
        let complaint = match verdict {
            Verdict::Same { .. } => return Ok(()),
            Verdict::Differs(_) if self.expects_difference => {
                self.saw_difference = true;
                return Ok(());
            }
            Verdict::NotChecked(reason) if self.expects_reason(&reason) => {
                self.saw_reason = true;
                return Ok(());
            }
            Verdict::Differs(difference) => format!(
                "`{step}` changed behaviour: {difference}\n\
                 If that is meant, say `; changes behaviour`."
            ),
            Verdict::NotChecked(reason) => format!(
                "the result of `{step}` was not compared: {reason}\n\
                 Give the shader an output that the executor can see. If there can be none, \
                 say `; not checked: ` and quote this reason."
            ),
        };
        Err(format!("{complaint}\n{result}").into())
    }

    /// Fails if the test has an excuse that no comparison needed.
    pub fn finish(self) -> Result<(), Failed> {
        if self.expects_difference && !self.saw_difference {
            return Err("it says `; changes behaviour`, but no comparison found a change".into());
        }
        if self.expected_reason.is_some() && !self.saw_reason {
            return Err("it says `; not checked:`, but no comparison was left out".into());
        }
        Ok(())
    }

    fn expects_reason(&self, reason: &str) -> bool {
        self.expected_reason
            .is_some_and(|expected| reason.contains(expected))
    }
}
