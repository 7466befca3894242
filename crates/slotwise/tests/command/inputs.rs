//! Text as other systems save it, and files that are too large.

use crate::Desk;

/// The ways that an editor may save clean text.
fn as_saved(clean: &str, comment: char) -> [Vec<u8>; 5] {
    let untidy = clean.replace(' ', " \t").replace('\n', &format!(" {comment} a \"note\n\n\t"));
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [crlf, cr] = ["\r\n", "\r"].map(|end| untidy.replace('\n', end).into_bytes());
    [crlf, cr, format!("\u{feff}{clean}").into_bytes(), utf16, untidy.into_bytes()]
}

#[test]
fn text_ir_gives_the_same_module_however_it_is_saved() {
    let desk = Desk::new();
    let clean = desk.ok("print examples/lit.frag.spv");
    for saved in as_saved(&clean, ';') {
        desk.write("saved.sir", saved);
        assert_eq!(desk.ok("print saved.sir"), clean);
    }
}

#[test]
fn a_list_gives_the_same_pipeline_however_it_is_saved() {
    let desk = Desk::new();
    desk.ok("link examples/lit.vert.spv examples/lit.frag.spv -o clean");
    desk.write("my shaders/lit.vert.spv", desk.read("examples/lit.vert.spv"));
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
    std::fs::File::create(desk.path("vast.spv")).unwrap().set_len(1 << 38).unwrap();
    for file in ["vast.spv", "/dev/zero"] {
        desk.refuses(&format!("print {file}"), 1, &[file, "limit of 268435456 bytes"]);
    }
}
