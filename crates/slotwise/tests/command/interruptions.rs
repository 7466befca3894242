//! A signal or a full disk leaves every file whole, and nothing else behind.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::Scratch;

const FILES: usize = 400;

/// Many copies of one module in the folder `many`, to optimise in place.
struct Copies {
    scratch: Scratch,
    /// The module before `opt`, and after it.
    old: Vec<u8>,
    new: Vec<u8>,
}

impl Copies {
    fn new() -> Self {
        let scratch = Scratch::new();
        // A module with next to nothing in it, so that a batch spends its time on writing.
        let tiny = "shader compute\nfn @unused() {\n}\nfn @main() {\n call @unused\n}";
        scratch.write("tiny.sir", tiny);
        scratch.ok("print tiny.sir -o tiny.spv");
        let old = scratch.read("tiny.spv");
        let new = scratch.ok_bytes("opt tiny.spv -o -");
        assert_ne!(old, new);
        for number in 0..FILES {
            scratch.write(format!("many/{number:03}.spv"), &old);
        }
        Self { scratch, old, new }
    }

    /// Runs `command`, and sends it the signal once it has replaced a few files.
    fn interrupt(&self, mut command: Command, signal: Signal) -> ExitStatus {
        let mut child = command.spawn().unwrap();
        while self.scratch.read("many/005.spv") != self.new {
            if let Some(status) = child.try_wait().unwrap() {
                return status;
            }
            std::thread::yield_now();
        }
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        child.wait().unwrap()
    }

    /// Checks that each file is whole and that there is no other, and counts those that are old.
    fn count_old(&self) -> usize {
        let files = self.scratch.tree("many");
        assert_eq!(files.len(), FILES, "a temporary file was left");
        for (name, bytes) in &files {
            assert!(*bytes == self.old || *bytes == self.new, "{name}");
        }
        files.values().filter(|&bytes| *bytes == self.old).count()
    }
}

#[test]
fn an_interrupted_batch_leaves_each_file_old_or_new() {
    let mut cut_short = 0;
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        for threads in [1, 4] {
            let copies = Copies::new();
            let arguments = format!("opt many -o many -j {threads}");
            let status = copies.interrupt(copies.scratch.command(&arguments), signal);
            if copies.count_old() > 0 {
                assert_eq!(status.signal(), Some(signal as i32));
                cut_short += 1;
            }
        }
    }
    assert!(cut_short > 0, "every batch ended before its signal");
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    let copies = Copies::new();
    let line = "trap '' HUP; exec slotwise opt many -o many -j 2";
    let status = copies.interrupt(copies.scratch.shell(line), Signal::SIGHUP);
    assert!(status.success());
    assert_eq!(copies.count_old(), 0);
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_input_whole() {
    for job in [
        "opt examples/lit.frag.spv -o examples/lit.frag.spv",
        "opt examples -o examples -j 2",
        "link examples/lit.vert.spv examples/lit.frag.spv -o examples",
        "opt examples/lit.frag.spv -o examples/new.spv",
    ] {
        let scratch = Scratch::new();
        let before = scratch.tree("examples");
        let result = scratch.run_shell(&format!("ulimit -f 1; slotwise {job}"));
        assert_eq!(result.status, Some(1), "{result:?}");
        assert!(result.stderr.contains(".spv: cannot write"), "{result:?}");
        assert!(
            scratch.tree("examples") == before,
            "{job}: {:?}",
            scratch.names("examples")
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    for job in [
        "print examples/lit.frag.spv",
        "opt examples/lit.frag.spv -o -",
        "link --batch examples/pipelines.txt -o out --json -j 2",
        "compile -t nak examples/lit.vert.spv",
        "run examples/blur.comp.spv",
        "completions bash",
        "--help",
    ] {
        let result = scratch.run_with_closed_pipe(job);
        assert_eq!(result.status, Some(0), "{job}: {result:?}");
        // Only a batch's line of totals may be there.
        for line in result.stderr.lines() {
            assert!(line.starts_with("2 pipelines, 0 failed"), "{job}: {line}");
        }
    }
}
