//! No output replaces a file that it should not, however the paths are spelt.

use std::fs;
use std::os::unix::fs::symlink;

use crate::{Desk, LIT, Ran};

/// Runs what must be refused, and checks that no file changed.
#[track_caller]
fn changes_nothing(desk: &Desk, arguments: &str, words: &[&str]) {
    let before = desk.tree(".");
    desk.refuses(arguments, 1, words);
    assert!(desk.tree(".") == before, "{arguments}");
}

#[test]
fn lowered_code_never_replaces_its_input() {
    let desk = Desk::new();
    desk.ok("print examples/lit.vert.spv -o ir/lit.vert.sir");
    symlink("ir", desk.path("alias")).unwrap();
    fs::create_dir(desk.path("farm")).unwrap();
    symlink("../ir/lit.vert.sir", desk.path("farm/lit.vert.sir")).unwrap();
    let absolute = desk.path("ir").display().to_string();
    for folder in [
        "ir",
        "./ir/",
        "alias",
        "farm",
        "examples/../ir",
        "new/../ir",
        &absolute,
    ] {
        let arguments = format!("compile -t nak ir/lit.vert.sir -o {folder}");
        changes_nothing(&desk, &arguments, &["lit.vert.sir", "also reads"]);
    }
    changes_nothing(
        &desk,
        "compile -t nak farm/lit.vert.sir -o ir",
        &["also reads"],
    );
}

#[test]
fn a_hard_link_to_an_input_gets_the_output_and_the_input_stays() {
    let desk = Desk::new();
    desk.ok("print examples/lit.vert.spv -o lit.vert.sir");
    let original = desk.read("lit.vert.sir");
    fs::create_dir(desk.path("out")).unwrap();
    fs::hard_link(desk.path("lit.vert.sir"), desk.path("out/lit.vert.sir")).unwrap();
    desk.ok("compile -t nak lit.vert.sir -o out");
    assert!(desk.read("lit.vert.sir") == original && desk.read("out/lit.vert.sir") != original);
}

#[test]
fn a_key_file_and_redirected_streams_are_safe() {
    let desk = Desk::new();
    desk.write("out/layout.json", "{}");
    let arguments = format!("compile -t nak {LIT} --key-file out/layout.json -o out");
    changes_nothing(&desk, &arguments, &["out/layout.json", "also reads"]);

    desk.ok("print examples/lit.vert.spv -o stdin.sir");
    let before = desk.tree(".");
    for line in [
        "slotwise compile -t nak - -o . < stdin.sir".to_owned(),
        format!("slotwise compile -t nak {LIT} -o out --json >> out/layout.json"),
    ] {
        let ran = Ran::of(&mut desk.shell(&line), &[]);
        assert!(
            ran.status == Some(1) && desk.tree(".") == before,
            "{line}: {ran:?}"
        );
    }
}

#[test]
fn a_stage_replaces_only_its_own_source() {
    let desk = Desk::new();
    fs::create_dir(desk.path("out")).unwrap();
    symlink("../examples/lit.frag.spv", desk.path("out/lit.vert.spv")).unwrap();
    changes_nothing(
        &desk,
        &format!("link {LIT} -o out"),
        &["out/lit.vert.spv", "lit.frag.spv"],
    );

    desk.ok(&format!("link {LIT} -o apart"));
    desk.ok(&format!("link {LIT} -o examples"));
    assert_eq!(
        desk.read("examples/lit.vert.spv"),
        desk.read("apart/lit.vert.spv")
    );
}

#[test]
fn the_page_replaces_only_a_page() {
    let desk = Desk::new();
    desk.write("shader.html", desk.read("examples/blur.comp.spv"));
    for command in ["link", "compile -t nak"] {
        for file in [
            "examples/blur.comp.spv",
            "examples/lit.vert.spv",
            "examples/lit.vert",
            "shader.html",
        ] {
            let arguments = format!("{command} --report {file} {LIT} -o out");
            changes_nothing(&desk, &arguments, &[file, "not a page"]);
        }
    }
    for page in ["./out/lit.vert.spv", "out/new/../lit.frag.spv"] {
        changes_nothing(
            &desk,
            &format!("link {LIT} -o out --report {page}"),
            &["two outputs"],
        );
    }
    let layout = format!("compile -t nak {LIT} -o out --report out/layout.json");
    changes_nothing(&desk, &layout, &["two outputs"]);

    desk.write("old.html", "<p>anything");
    desk.write("empty", "");
    for page in ["old.html", "empty", "empty", "/dev/null"] {
        desk.ok(&format!("link {LIT} -o out --report {page}"));
    }
    assert!(desk.read("old.html") == desk.read("empty") && desk.read("empty").len() > 1000);
}

#[test]
fn no_line_of_a_batch_replaces_what_another_reads() {
    let desk = Desk::new();
    let original = desk.read("examples/blur.comp.spv");
    desk.write("out/1/blur.comp.spv", &original);
    desk.write("list.txt", "examples/blur.comp.spv\nout/1/blur.comp.spv\n");
    let ran = desk.run("link --batch list.txt -o out");
    assert!(
        ran.stderr
            .starts_with("error: list.txt:1: out/1/blur.comp.spv: "),
        "{ran:?}"
    );
    assert!(ran.status == Some(1) && desk.path("out/2/blur.comp.spv").exists());
    assert_eq!(desk.read("out/1/blur.comp.spv"), original);

    let list = "../../examples/blur.comp.spv\n";
    desk.write("out/1/layout.json", list);
    assert_eq!(
        desk.run("compile -t nak --batch out/1/layout.json -o out")
            .status,
        Some(1)
    );
    assert_eq!(desk.read("out/1/layout.json"), list.as_bytes());
}

#[test]
fn a_tree_written_into_its_parent_keeps_its_inputs() {
    let desk = Desk::new();
    let vertex = desk.read("examples/lit.vert.spv");
    desk.write("top/in/a.spv", &vertex);
    desk.write("top/in/in/a.spv", desk.read("examples/lit.frag.spv"));
    // Enough files that the first are written before the walk comes to `z`.
    for number in 0..20 {
        desk.write(format!("top/in/in/z/{number}.spv"), &vertex);
    }
    desk.write("top/in/z/notes.txt", "");
    let ran = desk.run("opt top/in -o top -j 1");
    assert!(
        ran.status == Some(1) && ran.stderr.contains("22 files, 1 failed"),
        "{ran:?}"
    );
    assert!(desk.read("top/in/a.spv") == vertex && !desk.path("top/z").exists());
}

#[test]
fn two_files_of_a_tree_do_not_share_an_output() {
    let desk = Desk::new();
    fs::create_dir(desk.path("out")).unwrap();
    symlink("lit.vert.spv", desk.path("out/lit.frag.spv")).unwrap();
    let ran = desk.run("opt examples -o out");
    assert!(
        ran.status == Some(1) && ran.stderr.contains("3 files, 2 failed"),
        "{ran:?}"
    );
    assert_eq!(desk.names("out"), ["blur.comp.spv"]);
}

#[test]
fn a_file_with_two_names_is_optimised_in_place_once() {
    let desk = Desk::new();
    desk.write("in/a.spv", desk.read("examples/lit.frag.spv"));
    for number in 0..20 {
        symlink("a.spv", desk.path(format!("in/alias{number}.spv"))).unwrap();
    }
    desk.ok("opt in/a.spv --spec SPECULAR=false -o once.spv");
    // A second turn would find the constant gone.
    desk.ok("opt in --spec SPECULAR=false -o in -j 1");
    assert!(
        desk.read("in/a.spv") == desk.read("once.spv") && desk.path("in/alias0.spv").is_symlink()
    );
}

#[test]
fn links_to_what_is_not_yet_made_stay_links() {
    let desk = Desk::new();
    symlink("store/a.spv", desk.path("file.spv")).unwrap();
    symlink("store/linked", desk.path("folder")).unwrap();
    symlink("loop.spv", desk.path("loop.spv")).unwrap();
    desk.ok("opt examples/lit.vert.spv -o file.spv");
    desk.ok(&format!("link {LIT} -o folder"));
    desk.refuses(
        "opt examples/lit.vert.spv -o loop.spv",
        1,
        &["loop.spv: cannot write"],
    );
    assert_eq!(
        desk.names("store"),
        ["a.spv", "linked/lit.frag.spv", "linked/lit.vert.spv"]
    );
    assert!(
        ["file.spv", "folder", "loop.spv"]
            .iter()
            .all(|name| desk.path(name).is_symlink())
    );
}

#[test]
fn a_closing_slash_makes_a_folder() {
    let desk = Desk::new();
    desk.ok("opt examples/lit.vert.spv -o new/");
    desk.ok("print examples/lit.vert.spv -o new/text/.");
    assert_eq!(desk.names("new"), ["lit.vert.spv", "text/lit.vert.sir"]);
}

#[test]
fn a_stream_that_is_named_by_a_path_is_written_in_its_turn() {
    let desk = Desk::new();
    let text = desk.ok("print examples/lit.vert.spv");
    symlink("/dev/stdout", desk.path("alias")).unwrap();
    for (path, redirection) in [
        ("/dev/stdout", "> log"),
        ("/dev/fd/1", "> log"),
        ("alias", "> log"),
        ("/dev/stderr", "> log 2>&1"),
        ("/dev/fd/3", ">> log 3>&1"),
    ] {
        desk.write("log", "");
        let print = format!("slotwise print examples/lit.vert.spv -o {path}");
        Ran::of(
            &mut desk.shell(&format!(
                "{{ echo first; {print}; echo last; }} {redirection}"
            )),
            &[],
        );
        assert!(
            desk.read("log") == format!("first\n{text}last\n").as_bytes(),
            "{path}"
        );
    }
}
