//! Trees of files and lists of pipelines.

use crate::{Desk, root};

const EXAMPLES: [&str; 3] = ["blur.comp.spv", "lit.frag.spv", "lit.vert.spv"];

#[test]
fn a_batch_goes_on_past_bad_files_and_names_them_in_order() {
    let desk = Desk::new();
    desk.write("examples/a/bad.spv", "");
    desk.write("examples/z/bad.spv", "");
    desk.write("examples/z/good.spv", desk.read("examples/lit.vert.spv"));
    let ran = desk.run("opt examples -o out");
    let [first, second, summary] = ran.stderr.lines().collect::<Vec<_>>()[..] else {
        panic!("{ran:?}")
    };
    assert!(first.starts_with("error: examples/a/bad.spv: "), "{first}");
    assert!(
        second.starts_with("error: examples/z/bad.spv: "),
        "{second}"
    );
    assert!(
        summary.starts_with("6 files, 2 failed, ") && summary.contains(" -> "),
        "{summary}"
    );
    assert_eq!(ran.status, Some(1));
    assert_eq!(desk.names("out"), [&EXAMPLES[..], &["z/good.spv"]].concat());
}

#[test]
fn an_output_folder_inside_the_input_is_not_read() {
    let desk = Desk::new();
    for _ in 0..2 {
        desk.ok("opt examples -o examples/small");
        assert_eq!(desk.names("examples/small"), EXAMPLES);
    }
}

#[test]
fn a_tree_can_be_optimised_in_place() {
    let desk = Desk::new();
    desk.ok("opt examples -o apart");
    desk.ok("opt examples -o examples");
    assert_eq!(
        desk.read("examples/lit.vert.spv"),
        desk.read("apart/lit.vert.spv")
    );
}

#[test]
fn a_folder_without_modules_is_an_error() {
    let desk = Desk::new();
    desk.write("sources/a.vert", "");
    desk.refuses("opt sources -o out", 1, &["sources: ", "no .spv file"]);
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let desk = Desk::new();
    desk.copy(&root().join("tests/judges/cases"), "cases");
    let list = "--json --batch cases/pipelines.txt";
    for job in [
        "opt cases".to_owned(),
        format!("link {list}"),
        format!("compile -t nak {list}"),
    ] {
        let [one, many] = [1, 5].map(|threads| {
            let out = format!("{}-{threads}", &job[..3]);
            (
                desk.ok(&format!("{job} -j {threads} -o {out}")),
                desk.tree(&out),
            )
        });
        assert!(one.1.len() > 30 && one == many, "{job}");
    }
}

#[test]
fn a_list_from_windows_gives_the_same_files() {
    let desk = Desk::new();
    desk.write(
        "lists/two words/lit.vert.spv",
        desk.read("examples/lit.vert.spv"),
    );
    let text = "\u{feff}# ours\r\n\t../examples/lit.frag.spv\t\"two words/lit.vert.spv\" # lit\r\n\
        ../examples/blur.comp.spv\r\n\r\n";
    desk.write("lists/list.txt", text);
    desk.ok("link --batch lists/list.txt -o untidy");
    desk.ok("link --batch examples/pipelines.txt -o tidy");
    assert_eq!(
        desk.names("tidy"),
        ["2/lit.frag.spv", "2/lit.vert.spv", "3/blur.comp.spv"]
    );
    assert!(desk.tree("untidy") == desk.tree("tidy"));
}

#[test]
fn a_bad_line_is_named_and_writes_nothing() {
    let desk = Desk::new();
    desk.write(
        "examples/list.txt",
        "lit.vert.spv gone.spv\n\"open\nblur.comp.spv\n",
    );
    let ran = desk.run("link --batch examples/list.txt -o out");
    let [first, second, summary] = ran.stderr.lines().collect::<Vec<_>>()[..] else {
        panic!("{ran:?}")
    };
    assert!(
        first.starts_with("error: examples/list.txt:1: examples/gone.spv: "),
        "{first}"
    );
    assert_eq!(
        second,
        "error: examples/list.txt: line 2: a quote is never closed"
    );
    assert!(summary.starts_with("3 pipelines, 2 failed"), "{summary}");
    assert_eq!(
        (ran.status, desk.names("out")),
        (Some(1), vec!["3/blur.comp.spv".to_owned()])
    );
}
