//! `print`, and the three forms of input.

use pretty_assertions::assert_eq;

use crate::Desk;

#[test]
fn the_three_forms_print_alike() {
    let desk = Desk::new();
    let text = desk.ok("print examples/lit.vert.spv");
    desk.ok("print examples/lit.vert.spv -o lit.sirb");
    desk.ok("print examples/lit.vert.spv -o lit.txt");
    assert_eq!(desk.read("lit.txt"), text.as_bytes());
    desk.write("lit.sir", &text);
    desk.write(
        "windows.sir",
        format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t")),
    );
    let wide = format!("\u{feff}{text}");
    desk.write(
        "wide.sir",
        wide.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    for file in ["lit.sirb", "lit.sir", "windows.sir", "wide.sir"] {
        assert_eq!(desk.ok(&format!("print {file}")), text, "{file}");
    }
}

#[test]
fn passes_run_by_the_names_that_are_listed() {
    let desk = Desk::new();
    assert!(
        desk.ok("print --list-passes")
            .lines()
            .any(|line| line.starts_with("lower_io_semantics "))
    );
    assert!(
        !desk
            .ok("print examples/lit.vert.spv")
            .contains("store_output")
    );
    let lowered = desk.ok("print examples/lit.vert.spv --passes optimize,lower_io_semantics");
    assert!(lowered.contains("store_output"), "{lowered}");
}

#[test]
fn a_mistake_in_text_is_pointed_at() {
    let desk = Desk::new();
    desk.write(
        "bad.sir",
        "shader compute\nfn @main() {\n  %a: u32 = iadd %nowhere, 1\n}\n",
    );
    let ran = desk.run("print bad.sir");
    let [message, line, mark] = ran.stderr.lines().collect::<Vec<_>>()[..] else {
        panic!("{ran:?}")
    };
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
    let desk = Desk::new();
    desk.write("all.sir", format!("slotwise-ir 1{SEVERAL}"));
    let entries = |file| desk.ok(&format!("print {file}")).matches("fn @").count();
    assert_eq!(
        ["all.sir", "all.sir:other", "all.sir:main@vertex"].map(entries),
        [3, 1, 1]
    );
    desk.refuses(
        "print all.sir:main",
        1,
        &["all.sir:main: ", "main@vertex, main@fragment, other"],
    );
}
