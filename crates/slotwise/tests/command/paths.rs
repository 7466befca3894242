//! No output replaces a file that it should not, however the paths are spelt.

use std::fs;
use std::os::unix::fs::symlink;

use crate::{LIT, Scratch};

/// Runs what must be refused, and checks that no file changed.
#[track_caller]
fn changes_nothing(scratch: &Scratch, arguments: &str, words: &[&str]) {
    let before = scratch.tree(".");
    scratch.refuses(arguments, 1, words);
    assert!(scratch.tree(".") == before, "{arguments}");
}

#[test]
fn lowered_code_never_replaces_its_input() {
    let scratch = Scratch::new();
    scratch.ok("print examples/lit.vert.spv -o ir/lit.vert.sir");
    symlink("ir", scratch.path("alias")).unwrap();
    fs::create_dir(scratch.path("farm")).unwrap();
    symlink("../ir/lit.vert.sir", scratch.path("farm/lit.vert.sir")).unwrap();
    let absolute = scratch.path("ir").display().to_string();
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
        changes_nothing(&scratch, &arguments, &["lit.vert.sir", "also reads"]);
    }
    changes_nothing(
        &scratch,
        "compile -t nak farm/lit.vert.sir -o ir",
        &["also reads"],
    );
}

#[test]
fn a_hard_link_to_an_input_gets_the_output_and_the_input_stays() {
    let scratch = Scratch::new();
    scratch.ok("print examples/lit.vert.spv -o lit.vert.sir");
    let original = scratch.read("lit.vert.sir");
    fs::create_dir(scratch.path("out")).unwrap();
    fs::hard_link(
        scratch.path("lit.vert.sir"),
        scratch.path("out/lit.vert.sir"),
    )
    .unwrap();
    scratch.ok("compile -t nak lit.vert.sir -o out");
    assert!(scratch.read("lit.vert.sir") == original);
    assert!(scratch.read("out/lit.vert.sir") != original);
}

#[test]
fn a_key_file_and_redirected_streams_are_safe() {
    let scratch = Scratch::new();
    scratch.write("out/layout.json", "{}");
    let arguments = format!("compile -t nak {LIT} --key-file out/layout.json -o out");
    changes_nothing(&scratch, &arguments, &["out/layout.json", "also reads"]);

    scratch.ok("print examples/lit.vert.spv -o stdin.sir");
    let before = scratch.tree(".");
    for line in [
        "slotwise compile -t nak - -o . < stdin.sir".to_owned(),
        format!("slotwise compile -t nak {LIT} -o out --json >> out/layout.json"),
    ] {
        let result = scratch.run_shell(&line);
        assert_eq!(result.status, Some(1), "{line}: {result:?}");
        assert!(scratch.tree(".") == before, "{line}: {result:?}");
    }
}

#[test]
fn a_stage_replaces_only_its_own_source() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("out")).unwrap();
    symlink("../examples/lit.frag.spv", scratch.path("out/lit.vert.spv")).unwrap();
    changes_nothing(
        &scratch,
        &format!("link {LIT} -o out"),
        &["out/lit.vert.spv", "lit.frag.spv"],
    );

    scratch.ok(&format!("link {LIT} -o apart"));
    scratch.ok(&format!("link {LIT} -o examples"));
    assert_eq!(
        scratch.read("examples/lit.vert.spv"),
        scratch.read("apart/lit.vert.spv")
    );
}

#[test]
fn the_page_replaces_only_a_page() {
    let scratch = Scratch::new();
    scratch.write("shader.html", scratch.read("examples/blur.comp.spv"));
    for command in ["link", "compile -t nak"] {
        for file in [
            "examples/blur.comp.spv",
            "examples/lit.vert.spv",
            "examples/lit.vert",
            "shader.html",
        ] {
            let arguments = format!("{command} --report {file} {LIT} -o out");
            changes_nothing(&scratch, &arguments, &[file, "not a page"]);
        }
    }
    for page in ["./out/lit.vert.spv", "out/new/../lit.frag.spv"] {
        changes_nothing(
            &scratch,
            &format!("link {LIT} -o out --report {page}"),
            &["two outputs"],
        );
    }
    let layout = format!("compile -t nak {LIT} -o out --report out/layout.json");
    changes_nothing(&scratch, &layout, &["two outputs"]);

    scratch.write("old.html", "<p>anything");
    scratch.write("empty", "");
    for page in ["old.html", "empty", "empty", "/dev/null"] {
        scratch.ok(&format!("link {LIT} -o out --report {page}"));
    }
    assert!(scratch.read("old.html") == scratch.read("empty"));
    assert!(scratch.read("empty").len() > 1000);
}

#[test]
fn no_line_of_a_batch_replaces_what_another_reads() {
    let scratch = Scratch::new();
    let original = scratch.read("examples/blur.comp.spv");
    scratch.write("out/1/blur.comp.spv", &original);
    scratch.write("list.txt", "examples/blur.comp.spv\nout/1/blur.comp.spv\n");
    let result = scratch.run("link --batch list.txt -o out");
    assert!(
        result
            .stderr
            .starts_with("error: list.txt:1: out/1/blur.comp.spv: "),
        "{result:?}"
    );
    assert_eq!(result.status, Some(1));
    assert!(scratch.path("out/2/blur.comp.spv").exists());
    assert_eq!(scratch.read("out/1/blur.comp.spv"), original);

    let list = "../../examples/blur.comp.spv\n";
    scratch.write("out/1/layout.json", list);
    assert_eq!(
        scratch
            .run("compile -t nak --batch out/1/layout.json -o out")
            .status,
        Some(1)
    );
    assert_eq!(scratch.read("out/1/layout.json"), list.as_bytes());
}

#[test]
fn a_tree_written_into_its_parent_keeps_its_inputs() {
    let scratch = Scratch::new();
    let vertex = scratch.read("examples/lit.vert.spv");
    scratch.write("top/in/a.spv", &vertex);
    scratch.write("top/in/in/a.spv", scratch.read("examples/lit.frag.spv"));
    // Enough files that the first are written before the walk comes to `z`.
    for number in 0..20 {
        scratch.write(format!("top/in/in/z/{number}.spv"), &vertex);
    }
    scratch.write("top/in/z/notes.txt", "");
    let result = scratch.run("opt top/in -o top -j 1");
    assert_eq!(result.status, Some(1), "{result:?}");
    assert!(result.stderr.contains("22 files, 1 failed"), "{result:?}");
    assert!(scratch.read("top/in/a.spv") == vertex);
    assert!(!scratch.path("top/z").exists());
}

#[test]
fn two_files_of_a_tree_do_not_share_an_output() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("out")).unwrap();
    symlink("lit.vert.spv", scratch.path("out/lit.frag.spv")).unwrap();
    let result = scratch.run("opt examples -o out");
    assert_eq!(result.status, Some(1), "{result:?}");
    assert!(result.stderr.contains("3 files, 2 failed"), "{result:?}");
    assert_eq!(scratch.names("out"), ["blur.comp.spv"]);
}

#[test]
fn a_file_with_two_names_is_optimised_in_place_once() {
    let scratch = Scratch::new();
    scratch.write("in/a.spv", scratch.read("examples/lit.frag.spv"));
    for number in 0..20 {
        symlink("a.spv", scratch.path(format!("in/alias{number}.spv"))).unwrap();
    }
    scratch.ok("opt in/a.spv --spec SPECULAR=false -o once.spv");
    // A second turn would find the constant gone.
    scratch.ok("opt in --spec SPECULAR=false -o in -j 1");
    assert!(scratch.read("in/a.spv") == scratch.read("once.spv"));
    assert!(scratch.path("in/alias0.spv").is_symlink());
}

#[test]
fn links_to_what_is_not_yet_made_stay_links() {
    let scratch = Scratch::new();
    symlink("store/a.spv", scratch.path("file.spv")).unwrap();
    symlink("store/linked", scratch.path("folder")).unwrap();
    symlink("loop.spv", scratch.path("loop.spv")).unwrap();
    scratch.ok("opt examples/lit.vert.spv -o file.spv");
    scratch.ok(&format!("link {LIT} -o folder"));
    scratch.refuses(
        "opt examples/lit.vert.spv -o loop.spv",
        1,
        &["loop.spv: cannot write"],
    );
    assert_eq!(
        scratch.names("store"),
        ["a.spv", "linked/lit.frag.spv", "linked/lit.vert.spv"]
    );
    for link in ["file.spv", "folder", "loop.spv"] {
        assert!(scratch.path(link).is_symlink(), "{link}");
    }
}

#[test]
fn a_closing_slash_makes_a_folder() {
    let scratch = Scratch::new();
    scratch.ok("opt examples/lit.vert.spv -o new/");
    scratch.ok("print examples/lit.vert.spv -o new/text/.");
    assert_eq!(scratch.names("new"), ["lit.vert.spv", "text/lit.vert.sir"]);
}

#[test]
fn a_stream_that_is_named_by_a_path_is_written_in_its_turn() {
    let scratch = Scratch::new();
    let text = scratch.ok("print examples/lit.vert.spv");
    symlink("/dev/stdout", scratch.path("alias")).unwrap();
    for (path, redirection) in [
        ("/dev/stdout", "> log"),
        ("/dev/fd/1", "> log"),
        ("alias", "> log"),
        ("/dev/stderr", "> log 2>&1"),
        ("/dev/fd/3", ">> log 3>&1"),
    ] {
        scratch.write("log", "");
        let print = format!("slotwise print examples/lit.vert.spv -o {path}");
        scratch.run_shell(&format!(
            "{{ echo first; {print}; echo last; }} {redirection}"
        ));
        assert!(
            scratch.read("log") == format!("first\n{text}last\n").as_bytes(),
            "{path}"
        );
    }
}
