//! What only a person at a terminal sees: colour, the progress bar and completions.

use std::io::Read;

use nix::pty::{Winsize, openpty};

use crate::Desk;

const ESCAPE: char = '\x1b';

/// What a run writes to standard error when that is a terminal.
fn on_terminal(desk: &Desk, arguments: &str, variables: &[(&str, &str)]) -> String {
    let size = Winsize {
        ws_row: 24,
        ws_col: 80,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    let terminal = openpty(&size, None).unwrap();
    let mut command = desk.command(arguments);
    command
        .env_clear()
        .env("TERM", "xterm")
        .envs(variables.iter().copied());
    let mut child = command.stderr(terminal.slave).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // On Linux, a terminal whose other end has closed gives an error instead of an end.
    let _ = std::fs::File::from(terminal.master).read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[test]
fn there_is_colour_on_a_terminal_only() {
    let desk = Desk::new();
    for arguments in ["print missing.spv", "opt --polish"] {
        assert!(
            on_terminal(&desk, arguments, &[]).contains("\x1b[31m"),
            "{arguments}"
        );
        assert!(!on_terminal(&desk, arguments, &[("NO_COLOR", "1")]).contains(ESCAPE));
        assert!(!desk.run(arguments).stderr.contains(ESCAPE));
    }
}

#[test]
fn a_batch_has_a_progress_bar_on_a_terminal_only() {
    let desk = Desk::new();
    let shown = on_terminal(&desk, "opt examples -o out", &[]);
    let (bar, last) = shown.rsplit_once("\x1b[2K").expect("the bar is wiped");
    assert!(
        bar.contains("/3, ") && last.starts_with("3 files, 0 failed, "),
        "{shown:?}"
    );
    let plain = desk.run("opt examples -o out").stderr;
    assert!(
        plain.starts_with("3 files, 0 failed, ") && plain.lines().count() == 1,
        "{plain}"
    );
}

#[test]
fn a_binary_module_is_not_shown_on_a_terminal() {
    let desk = Desk::new();
    let shown = on_terminal(&desk, "opt examples/lit.vert.spv -o /dev/stderr", &[]);
    assert!(
        shown.contains("not shown on a terminal") && !shown.contains('\0'),
        "{shown:?}"
    );
    let shown = on_terminal(&desk, "print examples/lit.vert.spv -o /dev/stderr", &[]);
    assert!(shown.starts_with("slotwise-ir"), "{shown:?}");
}

#[test]
fn bash_completes_subcommands_flags_and_targets() {
    if !crate::is_installed("bash") {
        return;
    }
    let desk = Desk::new();
    desk.write("slotwise.bash", desk.ok("completions bash"));
    for (typed, offered) in [
        ("li", "link"),
        ("opt --strip-d", "--strip-debug"),
        ("compile --target n", "nak"),
    ] {
        let script = format!(
            "bash -c '. ./slotwise.bash; COMP_WORDS=(slotwise {typed}); n=$((${{#COMP_WORDS[@]}} - 1)); \
             COMP_CWORD=$n; _slotwise slotwise ${{COMP_WORDS[n]}} ${{COMP_WORDS[n - 1]}}; echo $COMPREPLY'"
        );
        let ran = crate::Ran::of(&mut desk.shell(&script), &[]);
        assert_eq!(
            String::from_utf8_lossy(&ran.stdout).trim(),
            offered,
            "{}",
            ran.stderr
        );
    }
}
