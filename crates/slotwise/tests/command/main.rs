//! The command, run as a user runs it.

mod batches;
mod compile;
mod errors;
mod execute;
mod inputs;
#[cfg(unix)]
mod interruptions;
mod link;
#[cfg(unix)]
mod manual;
mod names;
mod opt;
mod page;
mod partners;
#[cfg(unix)]
mod paths;
mod print;
mod requests;
#[cfg(unix)]
mod terminal;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// The example pipeline.
const LIT: &str = "examples/lit.vert.spv examples/lit.frag.spv";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
}

/// Whether a program is there. With `CI` set it must be; otherwise its test is skipped.
fn is_installed(program: &str) -> bool {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI is set, but {program} is not installed"
        );
        // Not `eprintln`, which the test harness would swallow.
        let _ = writeln!(std::io::stderr(), "skipped: {program} is not installed");
    }
    found
}

/// An empty folder but for a copy of the example shaders, in `examples`.
struct Desk(TempDir);

/// How a run ended.
#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.copy(&root().join("examples"), "examples");
        desk
    }

    /// Copies the files of a folder, and of the folders in it.
    fn copy(&self, from: &Path, to: &str) {
        let entries = walkdir::WalkDir::new(from).into_iter();
        for entry in entries
            .filter_entry(|entry| entry.file_name() != "target")
            .map(Result::unwrap)
        {
            if entry.file_type().is_file() {
                let name = Path::new(to).join(entry.path().strip_prefix(from).unwrap());
                self.write(name, fs::read(entry.path()).unwrap());
            }
        }
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Each file under a folder, by its path from there, with its contents.
    fn tree(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let entries = walkdir::WalkDir::new(self.path(folder))
            .sort_by_file_name()
            .into_iter();
        let files = entries
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file());
        let name = |path: &Path| {
            path.strip_prefix(self.path(folder))
                .unwrap()
                .display()
                .to_string()
        };
        files
            .map(|file| (name(file.path()), fs::read(file.path()).unwrap()))
            .collect()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        self.tree(folder)
            .into_iter()
            .map(|(name, _)| name)
            .collect()
    }

    /// `arguments` are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_slotwise"), arguments.split(' '))
    }

    /// A shell command with `slotwise` on its path.
    #[cfg(unix)]
    fn shell(&self, line: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_slotwise")).parent().unwrap();
        let mut shell = self.program("sh", ["-c", line]);
        shell.env(
            "PATH",
            format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()),
        );
        shell
    }

    fn program<'a>(&self, name: &str, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = Command::new(name);
        command
            .current_dir(&self.0)
            .args(arguments)
            .env_remove("CLICOLOR_FORCE");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments), &[])
    }

    /// Runs what must succeed, and gives its standard output.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, Some(0), "{arguments}: {}", ran.stderr);
        String::from_utf8(ran.stdout).unwrap()
    }

    /// Runs what must fail with one line that has each of `words`.
    #[track_caller]
    fn refuses(&self, arguments: &str, status: i32, words: &[&str]) {
        let ran = self.run(arguments);
        assert_eq!(
            (ran.status, ran.stderr.lines().count()),
            (Some(status), 1),
            "{arguments}: {ran:?}"
        );
        assert!(
            words.iter().all(|word| ran.stderr.contains(word)),
            "{arguments}: {}",
            ran.stderr
        );
        assert!(ran.stdout.is_empty(), "{arguments}: {ran:?}");
    }
}

impl Ran {
    fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Self {
            status: output.status.code(),
            stdout: output.stdout,
            stderr,
        }
    }
}
