//! The text of one test: its directives and its stages.

use std::fmt::Display;

use filecheck::{CheckerBuilder, NO_VARIABLES};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::{ResourceLayout, Shader};

use crate::Failed;

/// Defines `$V`, which matches the name of any value.
const ANY_VALUE: &str = r"regex: V=%\w+";

/// The text of one test.
#[derive(Clone, Copy, Debug)]
pub struct TestFile<'t> {
    text: &'t str,
}

impl<'t> TestFile<'t> {
    /// The test that has this text.
    pub fn new(text: &'t str) -> Self {
        Self { text }
    }

    /// The whole text.
    pub fn text(self) -> &'t str {
        self.text
    }

    /// Whether a line holds only the comment `; name`.
    pub fn has_flag(self, name: &str) -> bool {
        self.comments().any(|comment| comment == name)
    }

    /// The value of each `; name: value`.
    pub fn values(self, name: &str) -> impl Iterator<Item = &'t str> {
        self.comments()
            .filter_map(move |comment| comment.strip_prefix(name)?.strip_prefix(':'))
            .map(str::trim)
    }

    /// The value of `; name: value`. The directive may be absent, but not empty or repeated.
    pub fn value(self, name: &str) -> Result<Option<&'t str>, Failed> {
        let values: Vec<_> = self.values(name).collect();
        match values[..] {
            [] => Ok(None),
            [""] => Err(format!("nothing follows `; {name}:`").into()),
            [value] => Ok(Some(value)),
            _ => Err(format!("`; {name}:` is there more than once").into()),
        }
    }

    /// The names in `; options: a, b`.
    pub fn options(self) -> impl Iterator<Item = &'t str> {
        self.values("options")
            .flat_map(|list| list.split(','))
            .map(str::trim)
    }

    /// The resource layout in `; layout: JSON`. The JSON may go on over several such lines.
    pub fn resource_layout(self) -> Result<Option<ResourceLayout>, Failed> {
        let lines: Vec<_> = self.values("layout").collect();
        if lines.is_empty() {
            return Ok(None);
        }
        let layout = serde_json::from_str(&lines.join("\n"));
        Ok(Some(
            layout.map_err(|error| format!("`; layout:`: {error}"))?,
        ))
    }

    /// Parses a pipeline, in which each line that starts with `shader` starts a stage.
    pub fn stages(self, sets: &[&'static IntrinsicSet]) -> Result<Vec<Shader>, Failed> {
        let mut texts: Vec<String> = Vec::new();
        for (number, line) in self.text.lines().enumerate() {
            let code = line.trim();
            if code.starts_with("shader ") {
                // Blank lines stand in for all that came before, so that errors name the file's lines.
                texts.push("\n".repeat(number));
            }
            if let Some(text) = texts.last_mut() {
                text.push_str(line);
                text.push('\n');
            } else if !code.is_empty() && !code.starts_with(';') {
                return Err(format!("`{code}` comes before the first `shader` line").into());
            }
        }
        if texts.is_empty() {
            return Err("there is no `shader` line".into());
        }
        let mut stages = Vec::new();
        for text in &texts {
            let stage = ir_core::text::parse(text, sets)?;
            stage.validate()?;
            stages.push(stage);
        }
        Ok(stages)
    }

    /// Holds `outcome` to the test's `; error:` directive. `None` means that the error came as the
    /// test expects, so the test has passed.
    pub fn unless_expected_error<T>(
        self,
        outcome: Result<T, impl Display>,
    ) -> Result<Option<T>, Failed> {
        let Some(expected) = self.value("error")? else {
            return Ok(Some(outcome?));
        };
        let Err(error) = outcome else {
            return Err(format!("it should fail with: {expected}").into());
        };
        if !error.to_string().contains(expected) {
            return Err(format!("it should fail with: {expected}\nit fails with: {error}").into());
        }
        let has_other_claims = self.has_checks()?
            || self.has_flag("unchanged")
            || self.has_flag("changes behaviour")
            || self.value("not checked")?.is_some();
        if has_other_claims {
            return Err("it expects an error, so its other directives check nothing".into());
        }
        Ok(None)
    }

    /// Whether there is a `check:` line, or another of `filecheck`'s directives.
    pub fn has_checks(self) -> Result<bool, Failed> {
        let checker = CheckerBuilder::new().text(self.text)?.finish();
        Ok(!checker.is_empty())
    }

    /// Matches `filecheck`'s directives, of which there must be some, against `result`.
    pub fn match_checks(self, result: &str) -> Result<(), Failed> {
        if !self.has_checks()? {
            return Err(format!("it checks nothing; the result is:\n{result}").into());
        }
        let checker = CheckerBuilder::new()
            .text(ANY_VALUE)?
            .text(self.text)?
            .finish();
        let (matches, explanation) = checker.explain(result, NO_VARIABLES)?;
        if matches {
            Ok(())
        } else {
            Err(explanation.into())
        }
    }

    /// The text of each comment that has a line to itself.
    fn comments(self) -> impl Iterator<Item = &'t str> {
        self.text
            .lines()
            .filter_map(|line| line.trim().strip_prefix(';'))
            .map(str::trim)
    }
}
