//! Text as other systems save it, and files that are too large.

use crate::Desk;

/// The ways that an editor may save clean text.
fn as_saved(clean: &str, comment: char) -> [Vec<u8>; 5] {
    let untidy = clean
        .replace(' ', " \t")
        .replace('\n', &format!(" {comment} a \"note\n\n\t"));
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let [crlf, cr] = ["\r\n", "\r"].map(|end| untidy.replace('\n', end).into_bytes());
    [
        crlf,
        cr,
        format!("\u{feff}{clean}").into_bytes(),
        utf16,
        untidy.into_bytes(),
    ]
}

#[test]
fn text_ir_gives_the_same_module_however_it_is_saved() {
    let desk = Desk::new();
    let clean = desk.ok("print examples/lit.frag.spv");
    for saved in as_saved(&clean, ';') {
        desk.write("saved.sir", saved);
        assert_eq!(desk.ok("print saved.sir"), clean);
    }
    desk.write("latin.sir", [clean.as_bytes(), b"; caf\xe9\n"].concat());
    desk.refuses("print latin.sir", 1, &["latin.sir: ", "save it as UTF-8"]);
}

#[test]
fn a_list_gives_the_same_pipeline_however_it_is_saved() {
    let desk = Desk::new();
    desk.ok("link examples/lit.vert.spv examples/lit.frag.spv -o clean");
    desk.write(
        "my shaders/lit.vert.spv",
        desk.read("examples/lit.vert.spv"),
    );
    let quoted = b"\"my shaders/lit.vert.spv\" 'examples/lit.frag.spv'".to_vec();
    let lists = as_saved("examples/lit.vert.spv examples/lit.frag.spv\n", '#');
    for (number, saved) in lists.into_iter().chain([quoted]).enumerate() {
        desk.write("list.txt", saved);
        desk.ok(&format!("link --batch list.txt -o {number}"));
        assert_eq!(desk.tree(&format!("{number}/1")), desk.tree("clean"));
    }
}

#[test]
#[cfg(unix)]
fn a_vast_file_and_an_endless_stream_are_refused() {
    let desk = Desk::new();
    // It is sparse, and far too large to be read.
    std::fs::File::create(desk.path("vast.spv"))
        .unwrap()
        .set_len(1 << 38)
        .unwrap();
    for file in ["vast.spv", "/dev/zero"] {
        desk.refuses(
            &format!("print {file}"),
            1,
            &[file, "limit of 268435456 bytes"],
        );
    }
}

#[test]
fn json_gives_the_same_result_however_it_is_saved() {
    let desk = Desk::new();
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
        desk.write("a.json", clean);
        let expected = desk.ok(arguments);
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let wide =
            |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for saved in [
            marked.clone().into_bytes(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
        ] {
            desk.write("a.json", saved);
            assert_eq!(desk.ok(arguments), expected);
        }
        desk.write("a.json", &wide(u16::to_le_bytes)[2..]);
        desk.refuses(arguments, 1, &["a.json: ", "byte-order mark"]);
        desk.write("a.json", format!("// ours\n{clean}"));
        desk.refuses(
            arguments,
            1,
            &["a.json: ", "not valid JSON", "line 1", "`// ours`"],
        );
    }
}

#[test]
fn a_value_means_the_same_however_it_is_typed() {
    let desk = Desk::new();
    let result = |arguments: &str| {
        let ran = desk.run(arguments);
        assert_eq!(ran.status, Some(0), "{arguments}: {}", ran.stderr);
        ran.stdout
    };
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
        assert!(
            result(&format!("{command} {clean}")) == result(&format!("{command} {typed}")),
            "{typed}"
        );
    }
    desk.refuses(
        "opt examples/lit.frag.spv -o - --spec 1=1e39",
        1,
        &["1e39", "out of range"],
    );
    desk.refuses(
        &format!("{blur} --spec RADIUS=010"),
        1,
        &["010", "leading zero"],
    );
}
