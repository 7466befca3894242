//! Bad input gets one line that names the file and the cause, and changes nothing.

use crate::Scratch;

#[test]
fn a_bad_module_leaves_the_output_as_it_was() {
    let scratch = Scratch::new();
    scratch.write("out/old.spv", "as it was");
    scratch.write("cut.spv", &scratch.read("examples/lit.frag.spv")[..1000]);
    scratch.write(
        "picture.spv",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10\0\0\0\x10",
    );
    scratch.write("source.spv", scratch.read("examples/lit.frag"));
    scratch.write("empty.spv", "");
    scratch.write("listing.spv", "; SPIR-V\nOpCapability Shader\n");
    scratch.write(
        "pointer.spv",
        "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    );
    scratch.write("cut.sirb", b"SWIR\x01\0\0\0\xff\xff\xff\xff\x0f");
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
        scratch.refuses(
            &format!("opt {file} -o out/old.spv"),
            1,
            &[&format!("{file}: "), cause],
        );
        let compile = format!("compile -t nak examples/lit.vert.spv {file} -o out");
        scratch.refuses(&compile, 1, &[&format!("{file}: "), cause]);
        scratch.refuses(&format!("print {file}"), 1, &[&format!("{file}: "), cause]);
    }
    assert_eq!(scratch.names("out"), ["old.spv"]);
    assert_eq!(scratch.read("out/old.spv"), b"as it was");
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let scratch = Scratch::new();
    let arguments = "opt examples/lit.frag.spv -o examples/lit.vert/out.spv";
    scratch.refuses(arguments, 1, &["examples/lit.vert/out.spv: cannot write"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    Scratch::new().refuses(
        "opt examples/lit.frag.spv -o /dev/full",
        1,
        &["/dev/full", "os error 28"],
    );
}

#[test]
fn a_wrong_constant_is_named() {
    let scratch = Scratch::new();
    scratch.refuses(
        "opt examples/lit.frag.spv --spec 9=1 -o a.spv",
        1,
        &["lit.frag.spv", "9"],
    );
    scratch.refuses(
        "opt examples/lit.frag.spv --spec SPECULAR=0.5 -o a.spv",
        1,
        &["SPECULAR", "0.5"],
    );
    assert!(!scratch.path("a.spv").exists());
}

#[test]
fn bad_usage_exits_with_2() {
    let scratch = Scratch::new();
    scratch.refuses(
        "print examples/lit.frag.spv --passes polish",
        2,
        &["polish", "--list-passes"],
    );
    scratch.refuses("opt examples -o -", 2, &["examples is a folder"]);
    for arguments in [
        "opt examples/lit.frag.spv",
        "opt a --polish -o b",
        "opt a --spec 1 -o b",
    ] {
        assert_eq!(scratch.run(arguments).status, Some(2), "{arguments}");
    }
}

#[test]
fn stages_that_make_no_pipeline_are_both_named() {
    let scratch = Scratch::new();
    scratch.write("again.spv", scratch.read("examples/lit.vert.spv"));
    for command in ["link", "compile -t nak"] {
        let twice =
            format!("{command} examples/lit.vert.spv examples/lit.frag.spv again.spv -o out");
        scratch.refuses(
            &twice,
            1,
            &["examples/lit.vert.spv and again.spv: both are vertex shaders"],
        );
        let mixed = format!("{command} examples/blur.comp.spv again.spv -o out");
        scratch.refuses(
            &mixed,
            1,
            &["again.spv and examples/blur.comp.spv", "vertex", "compute"],
        );
    }
    assert!(!scratch.path("out").exists());
}

#[test]
fn no_file_of_a_pipeline_is_replaced_unless_all_can_be() {
    let scratch = Scratch::new();
    scratch.write("out/lit.vert.spv", "as it was");
    scratch.write("out/lit.frag.spv/in the way", "");
    scratch.refuses(
        "link examples/lit.vert.spv examples/lit.frag.spv -o out",
        1,
        &["out/lit.frag.spv"],
    );
    assert_eq!(
        scratch.names("out"),
        ["lit.frag.spv/in the way", "lit.vert.spv"]
    );
    assert_eq!(scratch.read("out/lit.vert.spv"), b"as it was");
}

#[test]
fn two_stages_of_one_name_do_not_overwrite_each_other() {
    let scratch = Scratch::new();
    scratch.write("a/main.spv", scratch.read("examples/lit.vert.spv"));
    scratch.write("b/main.spv", scratch.read("examples/lit.frag.spv"));
    scratch.refuses(
        "link a/main.spv b/main.spv -o out",
        1,
        &["out/main.spv", "rename one"],
    );
    assert!(!scratch.path("out").exists());
}

#[test]
fn each_input_that_has_no_output_gets_a_line() {
    let scratch = Scratch::new();
    scratch.write("a.sir", "shader vertex\nfn @main() {\n}");
    scratch.write(
        "b.sir",
        "shader fragment
         var input @first \"two\\nlines\": f32 [location=0]
         var input @second: f32 [location=1]
         var output @out: f32 [location=0]
         fn @main() {
           %a: f32 = load @first
           %b: f32 = load @second
           %sum: f32 = fadd %a, %b
           store @out, %sum
         }",
    );
    for command in ["link", "compile -t nak"] {
        let finished = scratch.run(&format!("{command} a.sir b.sir -o out"));
        let [first, second] = finished.stderr_lines();
        assert!(first.contains("location 0: b.sir reads `two"), "{first}");
        assert!(second.starts_with("location 1: b.sir reads"), "{second}");
    }
}
