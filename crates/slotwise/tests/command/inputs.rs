//! Text as other systems save it, and files that are too large.

use crate::{Scratch, utf16};

/// The ways that an editor may save clean text.
fn as_saved(clean: &str, comment: char) -> [Vec<u8>; 5] {
    let untidy = clean
        .replace(' ', " \t")
        .replace('\n', &format!(" {comment} a \"note\n\n\t"));
    [
        untidy.replace('\n', "\r\n").into_bytes(),
        untidy.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        utf16(clean, u16::to_le_bytes),
        untidy.into_bytes(),
    ]
}

#[test]
fn text_ir_gives_the_same_module_however_it_is_saved() {
    let scratch = Scratch::new();
    let clean = scratch.ok("print examples/lit.frag.spv");
    for saved in as_saved(&clean, ';') {
        scratch.write("saved.sir", saved);
        assert_eq!(scratch.ok("print saved.sir"), clean);
    }
    scratch.write("latin.sir", [clean.as_bytes(), b"; caf\xe9\n"].concat());
    scratch.refuses("print latin.sir", 1, &["latin.sir: ", "save it as UTF-8"]);
}

#[test]
fn a_list_gives_the_same_pipeline_however_it_is_saved() {
    let scratch = Scratch::new();
    scratch.ok("link examples/lit.vert.spv examples/lit.frag.spv -o clean");
    scratch.write(
        "my shaders/lit.vert.spv",
        scratch.read("examples/lit.vert.spv"),
    );
    let quoted = b"\"my shaders/lit.vert.spv\" 'examples/lit.frag.spv'".to_vec();
    let lists = as_saved("examples/lit.vert.spv examples/lit.frag.spv\n", '#');
    for (number, saved) in lists.into_iter().chain([quoted]).enumerate() {
        scratch.write("list.txt", saved);
        scratch.ok(&format!("link --batch list.txt -o {number}"));
        assert_eq!(scratch.tree(&format!("{number}/1")), scratch.tree("clean"));
    }
}

#[test]
#[cfg(unix)]
fn a_vast_file_and_an_endless_stream_are_refused() {
    let scratch = Scratch::new();
    // It is sparse, and far too large to be read.
    std::fs::File::create(scratch.path("vast.spv"))
        .unwrap()
        .set_len(1 << 38)
        .unwrap();
    for file in ["vast.spv", "/dev/zero"] {
        scratch.refuses(
            &format!("print {file}"),
            1,
            &[file, "limit of 268435456 bytes"],
        );
    }
}

#[test]
fn json_gives_the_same_result_however_it_is_saved() {
    let scratch = Scratch::new();
    for (arguments, clean) in [
        (
            "compile -t nak --print-key --key-file a.json",
            "{\n\"sm\": 86\n}\n",
        ),
        (
            "run examples/lit.vert.spv --inputs a.json",
            "{\n\"primitives\": 1\n}\n",
        ),
    ] {
        scratch.write("a.json", clean);
        let expected = scratch.ok(arguments);
        let windows = clean.replace('\n', "\r\n");
        for saved in [
            format!("\u{feff}{windows}").into_bytes(),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
        ] {
            scratch.write("a.json", saved);
            assert_eq!(scratch.ok(arguments), expected);
        }
        let unmarked = &utf16(&windows, u16::to_le_bytes)[size_of::<u16>()..];
        scratch.write("a.json", unmarked);
        scratch.refuses(arguments, 1, &["a.json: ", "byte-order mark"]);
        scratch.write("a.json", format!("// ours\n{clean}"));
        scratch.refuses(
            arguments,
            1,
            &["a.json: ", "not valid JSON", "line 1", "`// ours`"],
        );
    }
}

#[test]
fn a_value_means_the_same_however_it_is_typed() {
    let scratch = Scratch::new();
    let blur = "opt examples/blur.comp.spv -o -";
    for (command, clean, typed) in [
        (
            "opt examples/lit.frag.spv -o -",
            "--spec 0=false --spec 1=8",
            "--spec 0=OFF --spec 1=8.0f",
        ),
        (blur, "--spec RADIUS=3", "--spec RADIUS=0X3u"),
        (
            blur,
            "--set-spec-const-default-value 0:8",
            "--set-spec-const-default-value 00:010",
        ),
        (
            "compile --print-key",
            "-t nak --key sm=86 --key task_shader=true",
            "-t NAK --key sm=0x56 --key task_shader=True",
        ),
        (
            "compile --print-key -t nak",
            "--key tess_domain=quads",
            "--key tess_domain=Quads",
        ),
        ("run examples/lit.vert.spv", "--seed 16", "--seed 0x10"),
    ] {
        let expected = scratch.ok_bytes(&format!("{command} {clean}"));
        let found = scratch.ok_bytes(&format!("{command} {typed}"));
        assert!(found == expected, "{typed}");
    }
    scratch.refuses(
        "opt examples/lit.frag.spv -o - --spec 1=1e39",
        1,
        &["1e39", "out of range"],
    );
    scratch.refuses(
        &format!("{blur} --spec RADIUS=010"),
        1,
        &["010", "leading zero"],
    );
}
