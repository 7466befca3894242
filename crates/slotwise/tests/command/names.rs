//! The control characters in a name are shown, and never sent as they are.

use crate::{Finished, Scratch, json};

/// Clears the screen in two ways, forges a line, rings, and turns the text round.
const HOSTILE: &str = "\u{1b}[2J\u{9b}2J\r\nforged\u{7}\u{7f}\u{202e}é";
const SHOWN: &str = r"\u001b[2J\u009b2J\u000d\u000aforged\u0007\u007f\u202eé";

/// A folder with a pipeline in which each variable has that name.
fn hostile_scratch() -> Scratch {
    let scratch = Scratch::new();
    for (file, stage, operation) in [
        ("v.sir", "vertex", "fabs"),
        ("w.sir", "vertex", "fneg"),
        ("f.sir", "fragment", "fsin"),
    ] {
        let text = format!(
            "shader {stage}
            var input @in {HOSTILE:?}: f32 [location=0]
            var output @out {HOSTILE:?}: f32 [location=0]
            fn @main() {{
              %in: f32 = load @in
              %out: f32 = {operation} %in
              store @out, %out
            }}"
        );
        scratch.write(file, text);
    }
    scratch
}

/// All that a run prints, with colour forced so that nothing is filtered on the way.
fn shown(scratch: &Scratch, arguments: &str) -> String {
    let result = Finished::of(scratch.command(arguments).env("CLICOLOR_FORCE", "1"));
    let text = String::from_utf8(result.stdout).unwrap() + &result.stderr;
    let is_raw = text.contains("\u{1b}[2J")
        || text.contains("\nforged")
        || text.contains(['\u{9b}', '\r', '\u{7}', '\u{7f}', '\u{202e}']);
    assert!(!is_raw, "{arguments:?}: {text:?}");
    text
}

#[test]
fn names_from_a_shader_are_escaped() {
    let scratch = hostile_scratch();
    scratch.write("mute.sir", "shader vertex\nfn @main() {\n}");
    for arguments in [
        "link v.sir f.sir -o out",
        "run v.sir --show-inputs",
        "diff v.sir --against w.sir",
    ] {
        let text = shown(&scratch, arguments);
        assert!(text.contains(SHOWN), "{arguments}: {text}");
    }
    for target in slotwise::Target::NAMES {
        assert!(shown(&scratch, &format!("compile -t {target} v.sir f.sir")).contains(SHOWN));
    }
    for arguments in [
        "link --check mute.sir f.sir",
        "print v.sir",
        "opt v.sir -o a.spv --print-after all",
    ] {
        assert!(shown(&scratch, arguments).contains("forged"), "{arguments}");
    }
}

#[test]
fn json_still_holds_the_true_name() {
    let scratch = hostile_scratch();
    let report = json(shown(&scratch, "link v.sir f.sir -o out --json"));
    assert_eq!(report["interfaces"][0]["varyings"][0]["name"], HOSTILE);
}

#[test]
#[cfg(unix)]
fn names_of_files_are_escaped() {
    let scratch = Scratch::new();
    scratch.write(format!("in/{HOSTILE}.spv"), "");
    for arguments in [
        "opt in -o out",
        &format!("print {HOSTILE}"),
        &format!("print a {HOSTILE}"),
        &format!("print --{HOSTILE}"),
    ] {
        let text = shown(&scratch, arguments);
        assert!(text.contains(SHOWN), "{arguments:?}: {text}");
    }
}
