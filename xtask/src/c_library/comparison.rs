//! Compares C programs on the library with the command, and with the selector that is written in Rust.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use slotwise::Target;

use super::tree::Tree;
use crate::workspace;

const OPT_FLAGS: [&[&str]; 3] = [
    &[],
    &[
        "-O",
        "--exact",
        "--strip-debug",
        "--freeze-spec-const",
        "--remove-unused",
    ],
    &[
        "-O0",
        "--strip-nonsemantic",
        "--trim-capabilities",
        "--canonicalize-ids",
    ],
];
const LINK_FLAGS: [&[&str]; 3] = [
    &[],
    &["--move-uniforms", "--strip-debug", "--freeze-spec-const"],
    &["--shared", "--keep-locations", "--tune=amd"],
];

/// One call of the library: each input, and where the command puts its result under `-o`.
type Job = Vec<(PathBuf, PathBuf)>;

pub(super) fn with_command(tree: &Tree, build: &Path, list: &Path) -> Result<String> {
    let folder = list.parent().context("a list is in a folder")?;
    let mut modules = Vec::new();
    for file in workspace::files(folder, "spv")? {
        let output = file.strip_prefix(folder)?.to_owned();
        modules.push(vec![(file, output)]);
    }
    let mut pipelines = Vec::new();
    for line in workspace::pipelines(list)? {
        let output = |stage: &Path| {
            Path::new(&line.number.to_string()).join(stage.file_name().unwrap_or_default())
        };
        pipelines.push(
            line.stages
                .iter()
                .map(|stage| (stage.clone(), output(stage)))
                .collect(),
        );
    }

    let mut compared = 0;
    for flags in OPT_FLAGS {
        compared += compare(tree, build, "opt", flags, folder, &modules)?;
    }
    for flags in LINK_FLAGS {
        compared += compare(tree, build, "link", flags, list, &pipelines)?;
    }
    Ok(format!(
        "{compared} files, from {} modules and {} pipelines under {} sets of flags each",
        modules.len(),
        pipelines.len(),
        OPT_FLAGS.len()
    ))
}

/// Has the command and `tests/batch.c` do the same jobs, and says how many files they agree on.
/// A job may fail, if it does for both.
fn compare(
    tree: &Tree,
    build: &Path,
    subcommand: &str,
    flags: &[&str],
    input: &Path,
    jobs: &[Job],
) -> Result<usize> {
    let scratch = tempfile::tempdir()?;
    let from_command = scratch.path().join("command");
    let mut command = Command::new(tree.prefix.join("slotwise"));
    command
        .arg(subcommand)
        .args(flags)
        .arg("-o")
        .arg(&from_command);
    let command_log = command
        .args(input.is_file().then_some("--batch"))
        .arg(input)
        .output()?
        .stderr;

    let from_library = scratch.path().join("library");
    let mut lines = String::new();
    for job in jobs {
        for (input, output) in job {
            let output = from_library.join(output);
            fs::create_dir_all(output.parent().expect("a file is in a folder"))?;
            lines += &format!("{}\t{}\t", input.display(), output.display());
        }
        lines += "\n";
    }
    let jobs_file = scratch.path().join("jobs");
    fs::write(&jobs_file, lines)?;
    workspace::run(
        Command::new(build.join("batch"))
            .arg(subcommand)
            .arg(jobs_file)
            .args(flags),
    )?;

    let log = || String::from_utf8_lossy(&command_log).into_owned();
    let expected = contents(&from_command).with_context(log)?;
    let found = contents(&from_library)?;
    for file in expected.keys().chain(found.keys()) {
        ensure!(
            expected.get(file) == found.get(file),
            "`{subcommand}` with {flags:?} differs at {}",
            file.display()
        );
    }
    Ok(expected.len())
}

/// The modules under a folder. There must be some.
fn contents(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let files = workspace::files(folder, "spv")?.into_iter();
    files
        .map(|file| Ok((file.strip_prefix(folder)?.to_owned(), fs::read(&file)?)))
        .collect()
}

pub(super) fn with_selector(profile: &str, build: &Path, list: &Path) -> Result<String> {
    let arguments = ["--package", "slotwise-example-selector", "--all-features"];
    let built = workspace::build_files(&arguments, profile)?;
    let in_rust = workspace::file_named(&built, "selector")?;

    let mut lines = 0;
    for target in Target::NAMES {
        let assembly = |program: &Path, flags: &[&str]| -> Result<String> {
            let mut selector = Command::new(program);
            // It fails if the target refuses any pipeline, and prints the others.
            let output = selector
                .args(["--target", target])
                .args(flags)
                .arg("--batch")
                .arg(list)
                .output()?;
            let log = String::from_utf8_lossy(&output.stderr);
            ensure!(
                !output.stdout.is_empty(),
                "{} printed nothing:\n{log}",
                program.display()
            );
            Ok(String::from_utf8(output.stdout)?)
        };
        let expected = assembly(in_rust, &[])?;
        let found = assembly(&build.join("selector"), &[])?;
        require_equal(&expected, &found).context(*target)?;

        let reloaded = assembly(&build.join("selector"), &["--reload"])?;
        require_equal(&without_ids(&expected), &without_ids(&reloaded))
            .with_context(|| format!("{target}, stored and loaded"))?;
        lines += expected.lines().count();
    }
    Ok(format!(
        "{lines} lines for {} targets, also after storing and loading",
        Target::NAMES.len()
    ))
}

/// Assembly without the number in each `@1`. That is a value's id, which storing may change.
fn without_ids(assembly: &str) -> String {
    let pieces = assembly.split('@');
    let trimmed: Vec<_> = pieces
        .map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()))
        .collect();
    trimmed.join("@")
}

fn require_equal(expected: &str, found: &str) -> Result<()> {
    let mut pairs = expected.lines().zip(found.lines()).zip(1..);
    if let Some(((expected, found), number)) =
        pairs.find(|((expected, found), _)| expected != found)
    {
        bail!("line {number} is `{found}`, and not `{expected}`");
    }
    ensure!(expected == found, "one ends before the other");
    Ok(())
}
