//! Bad input gets one line that names the file and the cause, and changes nothing.

use crate::Desk;

#[test]
fn a_bad_module_leaves_the_output_as_it_was() {
    let desk = Desk::new();
    desk.write("out/old.spv", "as it was");
    desk.write("cut.spv", &desk.read("examples/lit.frag.spv")[..1000]);
    desk.write("picture.spv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10\0\0\0\x10");
    desk.write("source.spv", desk.read("examples/lit.frag"));
    desk.write("empty.spv", "");
    for (file, cause) in [
        ("cut.spv", "truncated"),
        ("picture.spv", "not a SPIR-V module"),
        ("source.spv", "GLSL"),
        ("empty.spv", "empty"),
        ("missing.spv", "os error 2"),
    ] {
        desk.refuses(&format!("opt {file} -o out/old.spv"), 1, &[&format!("{file}: "), cause]);
        desk.refuses(&format!("print {file}"), 1, &[&format!("{file}: "), cause]);
    }
    assert_eq!(desk.tree("out"), [("old.spv".to_owned(), b"as it was".to_vec())]);
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let desk = Desk::new();
    let arguments = "opt examples/lit.frag.spv -o examples/lit.vert/out.spv";
    desk.refuses(arguments, 1, &["examples/lit.vert/out.spv: cannot write"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    Desk::new().refuses("opt examples/lit.frag.spv -o /dev/full", 1, &["/dev/full", "os error 28"]);
}

#[test]
fn a_wrong_constant_is_named() {
    let desk = Desk::new();
    desk.refuses("opt examples/lit.frag.spv --spec 9=1 -o a.spv", 1, &["lit.frag.spv", "9"]);
    desk.refuses("opt examples/lit.frag.spv --spec SPECULAR=0.5 -o a.spv", 1, &["SPECULAR", "0.5"]);
    assert!(!desk.path("a.spv").exists());
}

#[test]
fn bad_usage_exits_with_2() {
    let desk = Desk::new();
    desk.refuses("print examples/lit.frag.spv --passes polish", 2, &["polish", "--list-passes"]);
    desk.refuses("opt examples -o -", 2, &["examples is a folder"]);
    for arguments in ["opt examples/lit.frag.spv", "opt a --polish -o b", "opt a --spec 1 -o b"] {
        assert_eq!(desk.run(arguments).status, Some(2), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = crate::Ran::of(desk.command("print examples/lit.frag.spv").stdout(writer), &[]);
    assert_eq!((ran.status, &*ran.stderr), (Some(0), ""));
}
