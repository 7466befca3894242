//! `print`, and the three forms of input.

use pretty_assertions::assert_eq;

use crate::{Scratch, utf16};

#[test]
fn the_three_forms_print_alike() {
    let scratch = Scratch::new();
    let text = scratch.ok("print examples/lit.vert.spv");
    scratch.ok("print examples/lit.vert.spv -o lit.sirb");
    scratch.ok("print examples/lit.vert.spv -o lit.txt");
    assert_eq!(scratch.read("lit.txt"), text.as_bytes());
    scratch.write("lit.sir", &text);
    scratch.write(
        "windows.sir",
        format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t")),
    );
    scratch.write("wide.sir", utf16(&text, u16::to_le_bytes));
    for file in ["lit.sirb", "lit.sir", "windows.sir", "wide.sir"] {
        assert_eq!(scratch.ok(&format!("print {file}")), text, "{file}");
    }
}

#[test]
fn passes_run_by_the_names_that_are_listed() {
    let scratch = Scratch::new();
    let listed = scratch.ok("print --list-passes");
    assert!(listed.contains("\nlower_io_semantics "), "{listed}");
    let plain = scratch.ok("print examples/lit.vert.spv");
    assert!(!plain.contains("store_output"), "{plain}");
    let lowered = scratch.ok("print examples/lit.vert.spv --passes optimize,lower_io_semantics");
    assert!(lowered.contains("store_output"), "{lowered}");
}

#[test]
fn a_mistake_in_text_is_pointed_at() {
    let scratch = Scratch::new();
    scratch.write(
        "bad.sir",
        "shader compute\nfn @main() {\n  %a: u32 = iadd %nowhere, 1\n}\n",
    );
    let result = scratch.run("print bad.sir");
    let [message, line, mark] = result.stderr_lines();
    assert!(
        message.starts_with("error: bad.sir: line 3, column 18: "),
        "{message}"
    );
    assert_eq!(line.find("%nowhere"), mark.find('^'));
}

/// Three entry points, two of which share a name.
pub(crate) const SEVERAL: &str = "
entry vertex \"main\" @vertex()
entry fragment \"main\" @fragment()
entry fragment \"other\" @other()
fn @vertex() {
}
fn @fragment() {
}
fn @other() {
}
";

#[test]
fn an_entry_point_is_picked_by_name_and_stage() {
    let scratch = Scratch::new();
    scratch.write("all.sir", format!("slotwise-ir 1{SEVERAL}"));
    let entries = |file| scratch.ok(&format!("print {file}")).matches("fn @").count();
    assert_eq!(
        ["all.sir", "all.sir:other", "all.sir:main@vertex"].map(entries),
        [3, 1, 1]
    );
    scratch.refuses(
        "print all.sir:main",
        1,
        &["all.sir:main: ", "main@vertex, main@fragment, other"],
    );
}
