//! The runner of file tests: text IR, with directives in its comments.
//!
//! [`Suite`] runs named passes on one shader, and `backend::run` compiles a pipeline for a GPU. A
//! crate that tests something else, as the linker does, makes its own runner from [`run_files`],
//! [`TestFile`], [`Comparisons`] and [`checked_text`].
//!
//! Every runner understands these directives. `docs/writing-a-pass.md` has examples.
//!
//! | directive | the test passes if |
//! |---|---|
//! | `; check:`, `; nextln:`, `; sameln:`, `; not:` | the printed result matches, by the rules of the `filecheck` crate. `$V` matches any value. |
//! | `; error: text` | the work fails, with this text in its message |
//! | `; not checked: text` | the executor cannot compare before and after, and has this text in its reason |
//! | `; changes behaviour` | the executor finds a difference |
//!
//! Without the last two, the executor must find that the result behaves as the original does.

#[cfg(feature = "backend")]
pub mod backend;
mod comparisons;
mod file;
mod forms;
mod passes;

use std::process::ExitCode;

pub use comparisons::Comparisons;
pub use file::TestFile;
pub use forms::checked_text;
pub use libtest_mimic::Failed;
use libtest_mimic::{Arguments, Trial};
pub use passes::Suite;
use walkdir::WalkDir;

/// Runs `test` on each `.sir` file under `folder`. This is the `main` of a test target that has
/// `harness = false`.
///
/// # Panics
///
/// If the folder cannot be read, or holds no test.
pub fn run_files(
    folder: &str,
    test: impl Fn(TestFile<'_>) -> Result<(), Failed> + Copy + Send + 'static,
) -> ExitCode {
    let mut trials = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.expect("the folder of tests is readable").into_path();
        if path.extension().is_none_or(|extension| extension != "sir") {
            continue;
        }
        let name = path.strip_prefix(folder).expect("the walk starts there");
        trials.push(Trial::test(name.display().to_string(), move || {
            let text = std::fs::read_to_string(&path)?;
            test(TestFile::new(&text))
        }));
    }
    assert!(!trials.is_empty(), "there is no .sir file in {folder}");
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Fails with `complaint` and the lines that differ, unless the two texts are the same.
pub fn require_same_text(expected: &str, actual: &str, complaint: &str) -> Result<(), Failed> {
    if expected == actual {
        return Ok(());
    }
    let difference = pretty_assertions::StrComparison::new(expected, actual);
    Err(format!("{complaint}\n{difference}").into())
}
