//! Bad input gets one line that names the file and the cause, and changes nothing.

use crate::Desk;

#[test]
fn a_bad_module_leaves_the_output_as_it_was() {
    let desk = Desk::new();
    desk.write("out/old.spv", "as it was");
    desk.write("cut.spv", &desk.read("examples/lit.frag.spv")[..1000]);
    desk.write(
        "picture.spv",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10\0\0\0\x10",
    );
    desk.write("source.spv", desk.read("examples/lit.frag"));
    desk.write("empty.spv", "");
    desk.write("listing.spv", "; SPIR-V\nOpCapability Shader\n");
    desk.write(
        "pointer.spv",
        "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    );
    desk.write("cut.sirb", b"SWIR\x01\0\0\0\xff\xff\xff\xff\x0f");
    for (file, cause) in [
        ("listing.spv", "assembly"),
        ("pointer.spv", "Git LFS"),
        ("cut.sirb", "byte 13: it is truncated"),
        ("cut.spv", "truncated"),
        ("picture.spv", "not a SPIR-V module"),
        ("source.spv", "GLSL"),
        ("empty.spv", "empty"),
        ("missing.spv", "os error 2"),
    ] {
        desk.refuses(
            &format!("opt {file} -o out/old.spv"),
            1,
            &[&format!("{file}: "), cause],
        );
        let compile = format!("compile -t nak examples/lit.vert.spv {file} -o out");
        desk.refuses(&compile, 1, &[&format!("{file}: "), cause]);
        desk.refuses(&format!("print {file}"), 1, &[&format!("{file}: "), cause]);
    }
    assert_eq!(
        desk.tree("out"),
        [("old.spv".to_owned(), b"as it was".to_vec())]
    );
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
    Desk::new().refuses(
        "opt examples/lit.frag.spv -o /dev/full",
        1,
        &["/dev/full", "os error 28"],
    );
}

#[test]
fn a_wrong_constant_is_named() {
    let desk = Desk::new();
    desk.refuses(
        "opt examples/lit.frag.spv --spec 9=1 -o a.spv",
        1,
        &["lit.frag.spv", "9"],
    );
    desk.refuses(
        "opt examples/lit.frag.spv --spec SPECULAR=0.5 -o a.spv",
        1,
        &["SPECULAR", "0.5"],
    );
    assert!(!desk.path("a.spv").exists());
}

#[test]
fn bad_usage_exits_with_2() {
    let desk = Desk::new();
    desk.refuses(
        "print examples/lit.frag.spv --passes polish",
        2,
        &["polish", "--list-passes"],
    );
    desk.refuses("opt examples -o -", 2, &["examples is a folder"]);
    for arguments in [
        "opt examples/lit.frag.spv",
        "opt a --polish -o b",
        "opt a --spec 1 -o b",
    ] {
        assert_eq!(desk.run(arguments).status, Some(2), "{arguments}");
    }
}

#[test]
fn stages_that_make_no_pipeline_are_both_named() {
    let desk = Desk::new();
    desk.write("again.spv", desk.read("examples/lit.vert.spv"));
    for command in ["link", "compile -t nak"] {
        let twice =
            format!("{command} examples/lit.vert.spv examples/lit.frag.spv again.spv -o out");
        desk.refuses(
            &twice,
            1,
            &["examples/lit.vert.spv and again.spv: both are vertex shaders"],
        );
        let mixed = format!("{command} examples/blur.comp.spv again.spv -o out");
        desk.refuses(
            &mixed,
            1,
            &["again.spv and examples/blur.comp.spv", "vertex", "compute"],
        );
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn no_file_of_a_pipeline_is_replaced_unless_all_can_be() {
    let desk = Desk::new();
    desk.write("out/lit.vert.spv", "as it was");
    desk.write("out/lit.frag.spv/in the way", "");
    desk.refuses(
        "link examples/lit.vert.spv examples/lit.frag.spv -o out",
        1,
        &["out/lit.frag.spv"],
    );
    assert_eq!(
        desk.names("out"),
        ["lit.frag.spv/in the way", "lit.vert.spv"]
    );
    assert_eq!(desk.read("out/lit.vert.spv"), b"as it was");
}

#[test]
fn two_stages_of_one_name_do_not_overwrite_each_other() {
    let desk = Desk::new();
    desk.write("a/main.spv", desk.read("examples/lit.vert.spv"));
    desk.write("b/main.spv", desk.read("examples/lit.frag.spv"));
    desk.refuses(
        "link a/main.spv b/main.spv -o out",
        1,
        &["out/main.spv", "rename one"],
    );
    assert!(!desk.path("out").exists());
}
