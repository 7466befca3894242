//! A temporary folder to run the command in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use walkdir::WalkDir;

const SLOTWISE: &str = env!("CARGO_BIN_EXE_slotwise");

/// A folder that starts with only a copy of `examples`. Every name that a method takes is relative
/// to it, and commands run in it.
pub(crate) struct Scratch(TempDir);

/// The contents of some files, by their paths.
pub(crate) type Tree = std::collections::BTreeMap<String, Vec<u8>>;

impl Scratch {
    pub(crate) fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.copy(&crate::root().join("examples"), "examples");
        scratch
    }

    /// Copies in the files under a folder from elsewhere.
    pub(crate) fn copy(&self, from: &Path, to: &str) {
        for (name, bytes) in read_tree(from) {
            self.write(Path::new(to).join(name), bytes);
        }
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub(crate) fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The files under a folder.
    pub(crate) fn tree(&self, folder: &str) -> Tree {
        read_tree(&self.path(folder))
    }

    /// The paths of the files under a folder, in order.
    pub(crate) fn names(&self, folder: &str) -> Vec<String> {
        self.tree(folder).into_keys().collect()
    }

    /// `slotwise`, with `arguments` split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        self.program(SLOTWISE, arguments.split(' '))
    }

    /// A shell command, with `slotwise` on its path.
    #[cfg(unix)]
    pub(crate) fn shell(&self, line: &str) -> Command {
        let folder = Path::new(SLOTWISE).parent().unwrap().display();
        let others = std::env::var("PATH").unwrap();
        let mut shell = self.program("sh", ["-c", line]);
        shell.env("PATH", format!("{folder}:{others}"));
        shell
    }

    fn program<'a>(&self, name: &str, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = Command::new(name);
        command
            .current_dir(&self.0)
            .args(arguments)
            .env_remove("CLICOLOR_FORCE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    #[cfg(unix)]
    pub(crate) fn run_shell(&self, line: &str) -> Finished {
        Finished::of(&mut self.shell(line))
    }

    /// Runs with a standard output that nobody reads, as after `| head`.
    pub(crate) fn run_with_closed_pipe(&self, arguments: &str) -> Finished {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Finished::of(self.command(arguments).stdout(writer))
    }

    /// Runs what must succeed, and gives its standard output.
    #[track_caller]
    pub(crate) fn ok_bytes(&self, arguments: &str) -> Vec<u8> {
        let result = self.run(arguments);
        assert_eq!(result.status, Some(0), "{arguments}: {}", result.stderr);
        result.stdout
    }

    /// Runs what must succeed, and gives its standard output as text.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> String {
        String::from_utf8(self.ok_bytes(arguments)).unwrap()
    }

    /// Runs what must fail with `status`, and print only a line of error that has each of `phrases`.
    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &str, status: i32, phrases: &[&str]) {
        let result = self.run(arguments);
        assert_eq!(result.status, Some(status), "{arguments}: {result:?}");
        assert!(result.stdout.is_empty(), "{arguments}: {result:?}");
        let [message] = result.stderr_lines();
        for phrase in phrases {
            assert!(message.contains(phrase), "{arguments}: {message}");
        }
    }
}

/// Symbolic links and Cargo's `target` folders are left out.
fn read_tree(folder: &Path) -> Tree {
    let walk = WalkDir::new(folder).into_iter();
    let mut tree = Tree::new();
    for entry in walk.filter_entry(|entry| entry.file_name() != "target") {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder).unwrap();
            tree.insert(name.display().to_string(), fs::read(entry.path()).unwrap());
        }
    }
    tree
}

/// How a run ended.
#[derive(Debug)]
pub(crate) struct Finished {
    /// There is none if a signal ended it.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Finished {
    pub(crate) fn of(command: &mut Command) -> Self {
        Self::with_input(command, &[])
    }

    pub(crate) fn with_input(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The lines of standard error, of which there must be `N`.
    #[track_caller]
    pub(crate) fn stderr_lines<const N: usize>(&self) -> [&str; N] {
        let lines: Vec<_> = self.stderr.lines().collect();
        match lines.try_into() {
            Ok(lines) => lines,
            Err(_) => panic!("expected {N} lines of diagnostics: {self:?}"),
        }
    }
}
