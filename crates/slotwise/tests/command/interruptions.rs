//! A signal or a full disk leaves every file whole, and nothing else behind.

use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::Desk;

const FILES: usize = 400;

/// A desk with many copies of one module in `many`, and the module before and after `opt`.
fn many() -> (Desk, [Vec<u8>; 2]) {
    let desk = Desk::new();
    // A module with next to nothing in it, so that a batch spends its time on writing.
    desk.write(
        "tiny.sir",
        "shader compute\nfn @unused() {\n}\nfn @main() {\n call @unused\n}",
    );
    desk.ok("print tiny.sir -o tiny.spv");
    let (before, after) = (desk.read("tiny.spv"), desk.run("opt tiny.spv -o -").stdout);
    assert_ne!(before, after);
    (0..FILES).for_each(|number| desk.write(format!("many/{number:03}.spv"), &before));
    (desk, [before, after])
}

/// Sends the signal once a file has been replaced.
fn interrupt(desk: &Desk, child: &mut Child, after: &[u8], signal: Signal) {
    while desk.read("many/005.spv") != after && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let _ = kill(Pid::from_raw(child.id() as i32), signal);
}

#[test]
fn an_interrupted_batch_leaves_each_file_old_or_new() {
    let mut cut_short = 0;
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        for threads in [1, 4] {
            let (desk, [before, after]) = many();
            let mut child = desk
                .command(&format!("opt many -o many -j {threads}"))
                .spawn()
                .unwrap();
            interrupt(&desk, &mut child, &after, signal);
            let status = child.wait().unwrap();
            let files = desk.tree("many");
            assert_eq!(files.len(), FILES, "{signal} left a temporary file");
            assert!(
                files
                    .iter()
                    .all(|(_, bytes)| *bytes == before || *bytes == after)
            );
            if files.iter().any(|(_, bytes)| *bytes == before) {
                assert_eq!(status.signal(), Some(signal as i32));
                cut_short += 1;
            }
        }
    }
    assert!(cut_short > 0, "every batch ended before its signal");
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    let (desk, [_, after]) = many();
    let mut child = desk
        .shell("trap '' HUP; exec slotwise opt many -o many -j 2")
        .spawn()
        .unwrap();
    interrupt(&desk, &mut child, &after, Signal::SIGHUP);
    assert!(child.wait().unwrap().success());
    assert!(desk.tree("many").iter().all(|(_, bytes)| *bytes == after));
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_input_whole() {
    for job in [
        "opt examples/lit.frag.spv -o examples/lit.frag.spv",
        "opt examples -o examples -j 2",
        "link examples/lit.vert.spv examples/lit.frag.spv -o examples",
        "opt examples/lit.frag.spv -o examples/new.spv",
    ] {
        let desk = Desk::new();
        let before = desk.tree("examples");
        let ran = crate::Ran::of(
            &mut desk.shell(&format!("ulimit -f 1; slotwise {job}")),
            &[],
        );
        assert!(
            ran.status == Some(1) && ran.stderr.contains(".spv: cannot write"),
            "{ran:?}"
        );
        assert!(
            desk.tree("examples") == before,
            "{job}: {:?}",
            desk.names("examples")
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    for job in [
        "print examples/lit.frag.spv",
        "opt examples/lit.frag.spv -o -",
        "link --batch examples/pipelines.txt -o out --json -j 2",
        "compile -t nak examples/lit.vert.spv",
        "run examples/blur.comp.spv",
        "completions bash",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = crate::Ran::of(desk.command(job).stdout(writer), &[]);
        let is_quiet = ran
            .stderr
            .lines()
            .all(|line| line.starts_with("2 pipelines, 0 failed"));
        assert!(ran.status == Some(0) && is_quiet, "{job}: {ran:?}");
    }
}
