//! The control characters in a name are shown, and never sent as they are.

use crate::{Desk, Ran};

/// Clears the screen in two ways, forges a line, rings, and turns the text round.
const HOSTILE: &str = "\u{1b}[2J\u{9b}2J\r\nforged\u{7}\u{7f}\u{202e}é";
const SHOWN: &str = r"\u001b[2J\u009b2J\u000d\u000aforged\u0007\u007f\u202eé";

/// A desk with a pipeline in which each variable has that name.
fn hostile_desk() -> Desk {
    let desk = Desk::new();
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
        desk.write(file, text);
    }
    desk
}

/// All that a run prints, with colour forced so that nothing is filtered on the way.
fn shown(desk: &Desk, arguments: &str) -> String {
    let ran = Ran::of(desk.command(arguments).env("CLICOLOR_FORCE", "1"), &[]);
    let text = String::from_utf8(ran.stdout).unwrap() + &ran.stderr;
    let is_raw = text.contains("\u{1b}[2J")
        || text.contains("\nforged")
        || text.contains(['\u{9b}', '\r', '\u{7}', '\u{7f}', '\u{202e}']);
    assert!(!is_raw, "{arguments:?}: {text:?}");
    text
}

#[test]
fn names_from_a_shader_are_escaped() {
    let desk = hostile_desk();
    desk.write("mute.sir", "shader vertex\nfn @main() {\n}");
    for arguments in [
        "link v.sir f.sir -o out",
        "run v.sir --show-inputs",
        "diff v.sir --against w.sir",
    ] {
        let text = shown(&desk, arguments);
        assert!(text.contains(SHOWN), "{arguments}: {text}");
    }
    for target in slotwise::Target::NAMES {
        assert!(shown(&desk, &format!("compile -t {target} v.sir f.sir")).contains(SHOWN));
    }
    for arguments in [
        "link --check mute.sir f.sir",
        "print v.sir",
        "opt v.sir -o a.spv --print-after all",
    ] {
        assert!(shown(&desk, arguments).contains("forged"), "{arguments}");
    }
}

#[test]
fn json_still_holds_the_true_name() {
    let desk = hostile_desk();
    let report = shown(&desk, "link v.sir f.sir -o out --json");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["interfaces"][0]["varyings"][0]["name"], HOSTILE);
}

#[test]
#[cfg(unix)]
fn names_of_files_are_escaped() {
    let desk = Desk::new();
    desk.write(format!("in/{HOSTILE}.spv"), "");
    for arguments in [
        "opt in -o out",
        &format!("print {HOSTILE}"),
        &format!("print a {HOSTILE}"),
        &format!("print --{HOSTILE}"),
    ] {
        let text = shown(&desk, arguments);
        assert!(text.contains(SHOWN), "{arguments:?}: {text}");
    }
}
