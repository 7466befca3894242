//! The runner of file tests: text IR, with directives in its comments.
//!
//! - `; run: a, b(key=value)` names the passes to run.
//! - `; check:`, `; nextln:`, `; sameln:`, `; not:` and `; regex:` are matched against the printed
//!   result, by the rules of the `filecheck` crate. `$V` matches a value.
//! - `; unchanged` says that the passes must leave the shader as it is, and report no progress.
//! - `; error: text` says that parsing or a pass must fail with a message that holds the text.
//! - `; changes behaviour` says that the passes are meant to change what the shader does, or how its
//!   resources are bound.
//!
//! After each pass the shader must validate, and survive printing and parsing. Where the executor can
//! run it, it must also behave as it did. Shared memory that is reached by offset serves as a test's
//! input and output.

use std::process::ExitCode;

use ir_builder::{Pass, PassCall, Progress};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::{Mode, Shader};
use ir_exec::{Pipeline, Verdict};
pub use libtest_mimic::Failed;
use libtest_mimic::{Arguments, Trial};

/// What the tests of one crate can use.
#[derive(Clone, Copy)]
pub struct Suite {
    /// The passes that `run:` can name.
    pub passes: &'static [&'static [Pass]],
    /// The intrinsic sets, besides the shared ones.
    pub sets: &'static [&'static IntrinsicSet],
}

impl Suite {
    /// Runs each `.sir` file under `folder` as a test. This is the `main` of a test target that has
    /// `harness = false`.
    pub fn run(self, folder: &str) -> ExitCode {
        run_files(folder, move |text| self.file(text))
    }

    fn file(self, text: &str) -> Result<(), Failed> {
        let directive = |name| directive(text, name);
        let calls = PassCall::parse_list(directive("run:").unwrap_or_default(), self.passes)?;
        let (before, after, progress) = match (self.apply(text, &calls)?, directive("error:")) {
            (Err(error), Some(expected)) if error.contains(expected) => return Ok(()),
            (Err(error), _) => return Err(error.into()),
            (Ok(_), Some(expected)) => {
                return Err(format!("it should fail with: {expected}").into());
            }
            (Ok(outcome), None) => outcome,
        };
        if directive("unchanged") == Some("") {
            pretty_assertions::assert_eq!(before, after);
            return if progress.changed() {
                Err("a pass reported progress".into())
            } else {
                Ok(())
            };
        }
        match_checks(text, &after)
    }

    /// The text before and after, or the message of an error that the test may be expecting.
    fn apply(
        self,
        text: &str,
        calls: &[PassCall<'_>],
    ) -> Result<Result<(String, String, Progress), String>, Failed> {
        let mut shader = match ir_core::text::parse(text, self.sets) {
            Ok(shader) => shader,
            Err(error) => return Ok(Err(error.to_string())),
        };
        let before = self.checked_text(&shader, "parsing")?;
        let (mut after, mut progress) = (before.clone(), Progress::Unchanged);
        let original = directive(text, "changes behaviour")
            .is_none()
            .then(|| shader.clone());
        for call in calls {
            let made = match call.run(&mut shader) {
                Ok(made) => made,
                Err(error) => return Ok(Err(error.to_string())),
            };
            let text = self.checked_text(&shader, call.name())?;
            if text != after && !made.changed() {
                return Err(format!(
                    "`{}` changed the shader and reported no progress",
                    call.name()
                )
                .into());
            }
            if let Some(original) = original.as_ref().filter(|_| made.changed())
                && let Verdict::Differs(difference) = compare_execution(original, &shader)
            {
                let name = call.name();
                let hint = "if that is meant, say `; changes behaviour`";
                return Err(
                    format!("`{name}` changed behaviour ({hint}): {difference}\n{text}").into(),
                );
            }
            (after, progress) = (text, progress | made);
        }
        Ok(Ok((before, after, progress)))
    }

    fn checked_text(self, shader: &Shader, step: &str) -> Result<String, Failed> {
        let text = shader.to_string();
        let blame = |error: &dyn std::error::Error| format!("after {step}: {error}\n{text}");
        shader.validate().map_err(|error| blame(&error))?;
        let reread = ir_core::text::parse(&text, self.sets).map_err(|error| blame(&error))?;
        pretty_assertions::assert_eq!(
            text,
            reread.to_string(),
            "the text form does not round-trip after {step}"
        );
        Ok(text)
    }
}

fn compare_execution(before: &Shader, after: &Shader) -> Verdict {
    let mut options = ir_exec::Options::default();
    options.step_limit = 100_000;
    // Lowering a shared variable adds accesses by offset, which would look like new outputs.
    options.open_shared_memory = before
        .variables()
        .all(|it| before[it].mode() != Mode::Shared);
    ir_exec::compare(&Pipeline::of(before), &Pipeline::of(after), &options)
}

/// Runs `test` on the text of each `.sir` file under `folder`, as the `main` of a test target.
pub fn run_files(
    folder: &str,
    test: impl Fn(&str) -> Result<(), Failed> + Copy + Send + 'static,
) -> ExitCode {
    let files = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let paths = files.map(|entry| entry.expect("the folder of tests is readable").into_path());
    let trials = paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "sir"))
        .map(|path| {
            let name = path
                .strip_prefix(folder)
                .unwrap_or(&path)
                .display()
                .to_string();
            Trial::test(name, move || test(&std::fs::read_to_string(&path)?))
        });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// What follows `name` in the first comment of `text` that starts with it.
pub fn directive<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let mut comments = text
        .lines()
        .filter_map(|line| Some(line.trim().strip_prefix(';')?.trim()));
    comments
        .find_map(|comment| comment.strip_prefix(name))
        .map(str::trim)
}

/// Matches the `check:` directives of `text`, of which there must be some, against `result`.
pub fn match_checks(text: &str, result: &str) -> Result<(), Failed> {
    if filecheck::CheckerBuilder::new()
        .text(text)?
        .finish()
        .is_empty()
    {
        return Err(format!("it checks nothing; the result is:\n{result}").into());
    }
    let checker = filecheck::CheckerBuilder::new()
        .text(&format!("regex: V=%\\w+\n{text}"))?
        .finish();
    match checker.explain(result, filecheck::NO_VARIABLES)? {
        (true, _) => Ok(()),
        (false, explanation) => Err(explanation.into()),
    }
}
