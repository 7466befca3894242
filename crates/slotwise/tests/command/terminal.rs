//! What only a person at a terminal sees: colour, the progress bar and completions.

use std::io::Read;

use nix::pty::{Winsize, openpty};

use crate::Scratch;

const ESCAPE: char = '\x1b';

/// What a run writes to standard error when that is a terminal.
fn on_terminal(scratch: &Scratch, arguments: &str, variables: &[(&str, &str)]) -> String {
    let size = Winsize {
        ws_row: 24,
        ws_col: 80,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    let terminal = openpty(&size, None).unwrap();
    let mut command = scratch.command(arguments);
    command
        .env_clear()
        .env("TERM", "xterm")
        .envs(variables.iter().copied());
    let mut child = command.stderr(terminal.slave).spawn().unwrap();
    // It holds the terminal open, and reading would never end.
    drop(command);
    let mut shown = Vec::new();
    // On Linux, a terminal whose other end has closed gives an error instead of an end.
    let _ = std::fs::File::from(terminal.master).read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[test]
fn there_is_colour_on_a_terminal_only() {
    let scratch = Scratch::new();
    for arguments in ["print missing.spv", "opt --polish"] {
        assert!(
            on_terminal(&scratch, arguments, &[]).contains("\x1b[31m"),
            "{arguments}"
        );
        assert!(!on_terminal(&scratch, arguments, &[("NO_COLOR", "1")]).contains(ESCAPE));
        assert!(!scratch.run(arguments).stderr.contains(ESCAPE));
    }
}

#[test]
fn a_batch_has_a_progress_bar_on_a_terminal_only() {
    let scratch = Scratch::new();
    let shown = on_terminal(&scratch, "opt examples -o out", &[]);
    let (bar, last) = shown.rsplit_once("\x1b[2K").expect("the bar is wiped");
    assert!(bar.contains("/3, "), "{shown:?}");
    assert!(last.starts_with("3 files, 0 failed, "), "{shown:?}");
    let plain = scratch.run("opt examples -o out").stderr;
    assert!(plain.starts_with("3 files, 0 failed, "), "{plain}");
    assert!(plain.lines().count() == 1, "{plain}");
}

#[test]
fn a_binary_module_is_not_shown_on_a_terminal() {
    let scratch = Scratch::new();
    let shown = on_terminal(&scratch, "opt examples/lit.vert.spv -o /dev/stderr", &[]);
    assert!(shown.contains("not shown on a terminal"), "{shown:?}");
    assert!(!shown.contains('\0'), "{shown:?}");
    let shown = on_terminal(&scratch, "print examples/lit.vert.spv -o /dev/stderr", &[]);
    assert!(shown.starts_with("slotwise-ir"), "{shown:?}");
}

#[test]
fn bash_completes_subcommands_flags_and_targets() {
    if !crate::is_installed("bash") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("slotwise.bash", scratch.ok("completions bash"));
    for (typed, offered) in [
        ("li", "link"),
        ("opt --strip-d", "--strip-debug"),
        ("compile --target n", "nak"),
    ] {
        let script = format!(
            "bash -c '. ./slotwise.bash; COMP_WORDS=(slotwise {typed}); n=$((${{#COMP_WORDS[@]}} - 1)); \
             COMP_CWORD=$n; _slotwise slotwise ${{COMP_WORDS[n]}} ${{COMP_WORDS[n - 1]}}; echo $COMPREPLY'"
        );
        let result = scratch.run_shell(&script);
        assert_eq!(
            String::from_utf8_lossy(&result.stdout).trim(),
            offered,
            "{}",
            result.stderr
        );
    }
}
