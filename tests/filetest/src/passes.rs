//! File tests that run named passes on one shader.

use std::process::ExitCode;

use ir_builder::{Pass, PassCall};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::{Mode, Shader};
use ir_exec::{Pipeline, Verdict};

use crate::{Comparisons, Failed, TestFile, checked_text, require_same_text, run_files};

/// The executor's steps for one run. Test shaders are small, so more means an endless loop.
const STEP_LIMIT: u64 = 100_000;

/// The passes and intrinsics that the file tests of one crate can use.
///
/// Besides [the common directives](crate), a test has `; run: a, b(key=value)`, which names the
/// passes. With `; unchanged` they must leave the shader as it is, and report no progress.
///
/// After each pass the shader must be valid, survive both stored forms, and behave as it did at
/// first. Shared memory that is reached by offset serves as a test's input and output.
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
        run_files(folder, move |file| self.test(file))
    }

    /// Runs one test.
    pub fn test(self, file: TestFile<'_>) -> Result<(), Failed> {
        let calls = PassCall::parse_list(file.value("run")?.unwrap_or_default(), self.passes)?;
        let original = match ir_core::text::parse(file.text(), self.sets) {
            Ok(shader) => shader,
            Err(error) => return file.unless_expected_error::<()>(Err(error)).map(drop),
        };
        let must_not_change = file.has_flag("unchanged");
        let mut comparisons = Comparisons::new(file)?;
        let mut shader = original.clone();
        let mut text = checked_text(&shader, self.sets, "parsing")?;
        for call in &calls {
            let name = call.name();
            let progress = match call.run(&mut shader) {
                Ok(progress) => progress,
                Err(error) => return file.unless_expected_error::<()>(Err(error)).map(drop),
            };
            let new_text = checked_text(&shader, self.sets, name)?;
            if !progress.changed() {
                let complaint = format!("`{name}` changed the shader and reported no progress");
                require_same_text(&text, &new_text, &complaint)?;
                continue;
            }
            if must_not_change {
                require_same_text(&text, &new_text, &format!("`{name}` changed the shader"))?;
                return Err(format!("`{name}` reported progress, and changed nothing").into());
            }
            text = new_text;
            comparisons.record(name, compare_execution(&original, &shader), &text)?;
        }
        if let Some(expected) = file.value("error")? {
            return Err(format!("it should fail with: {expected}").into());
        }
        comparisons.finish()?;
        if must_not_change && !file.has_checks()? {
            return Ok(());
        }
        file.match_checks(&text)
    }
}

fn compare_execution(before: &Shader, after: &Shader) -> Verdict {
    let mut options = ir_exec::Options::default();
    options.step_limit = STEP_LIMIT;
    // Lowering a shared variable adds accesses by offset, which would look like new outputs.
    options.open_shared_memory = before
        .variables()
        .all(|variable| before[variable].mode() != Mode::Shared);
    ir_exec::compare(&Pipeline::of(before), &Pipeline::of(after), &options)
}
