//! Trees of files and lists of pipelines.

use crate::{Scratch, root};

const EXAMPLES: [&str; 3] = ["blur.comp.spv", "lit.frag.spv", "lit.vert.spv"];

#[test]
fn a_batch_goes_on_past_bad_files_and_names_them_in_order() {
    let scratch = Scratch::new();
    scratch.write("examples/a/bad.spv", "");
    scratch.write("examples/z/bad.spv", "");
    scratch.write("examples/z/good.spv", scratch.read("examples/lit.vert.spv"));
    let result = scratch.run("opt examples -o out");
    let [first, second, summary] = result.stderr_lines();
    assert!(first.starts_with("error: examples/a/bad.spv: "), "{first}");
    assert!(
        second.starts_with("error: examples/z/bad.spv: "),
        "{second}"
    );
    assert!(summary.starts_with("6 files, 2 failed, "), "{summary}");
    assert!(summary.contains(" -> "), "{summary}");
    assert_eq!(result.status, Some(1));
    assert_eq!(
        scratch.names("out"),
        [&EXAMPLES[..], &["z/good.spv"]].concat()
    );
}

#[test]
fn an_output_folder_inside_the_input_is_not_read() {
    let scratch = Scratch::new();
    for _ in 0..2 {
        scratch.ok("opt examples -o examples/small");
        assert_eq!(scratch.names("examples/small"), EXAMPLES);
    }
}

#[test]
fn a_tree_can_be_optimised_in_place() {
    let scratch = Scratch::new();
    scratch.ok("opt examples -o apart");
    scratch.ok("opt examples -o examples");
    assert_eq!(
        scratch.read("examples/lit.vert.spv"),
        scratch.read("apart/lit.vert.spv")
    );
}

#[test]
fn a_folder_without_modules_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("sources/a.vert", "");
    scratch.refuses("opt sources -o out", 1, &["sources: ", "no .spv file"]);
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let scratch = Scratch::new();
    scratch.copy(&root().join("tests/judges/cases"), "cases");
    let list = "--json --batch cases/pipelines.txt";
    for job in [
        "opt cases".to_owned(),
        format!("link {list}"),
        format!("compile -t nak {list}"),
    ] {
        let printed_and_written = |threads| {
            let subcommand = job.split(' ').next().unwrap();
            let out = format!("{subcommand}-{threads}");
            let printed = scratch.ok(&format!("{job} -j {threads} -o {out}"));
            (printed, scratch.tree(&out))
        };
        let (printed, written) = printed_and_written(1);
        assert!(written.len() > 30, "{job}");
        assert!((printed, written) == printed_and_written(5), "{job}");
    }
}

#[test]
fn a_list_from_windows_gives_the_same_files() {
    let scratch = Scratch::new();
    scratch.write(
        "lists/two words/lit.vert.spv",
        scratch.read("examples/lit.vert.spv"),
    );
    let text = "\u{feff}# ours\r\n\t../examples/lit.frag.spv\t\"two words/lit.vert.spv\" # lit\r\n\
        ../examples/blur.comp.spv\r\n\r\n";
    scratch.write("lists/list.txt", text);
    scratch.ok("link --batch lists/list.txt -o untidy");
    scratch.ok("link --batch examples/pipelines.txt -o tidy");
    assert_eq!(
        scratch.names("tidy"),
        ["2/lit.frag.spv", "2/lit.vert.spv", "3/blur.comp.spv"]
    );
    assert!(scratch.tree("untidy") == scratch.tree("tidy"));
}

#[test]
fn a_bad_line_is_named_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write(
        "examples/list.txt",
        "lit.vert.spv gone.spv\n\"open\nblur.comp.spv\n",
    );
    let result = scratch.run("link --batch examples/list.txt -o out");
    let [first, second, summary] = result.stderr_lines();
    assert!(
        first.starts_with("error: examples/list.txt:1: examples/gone.spv: "),
        "{first}"
    );
    assert_eq!(
        second,
        "error: examples/list.txt: line 2: a quote is never closed"
    );
    assert!(summary.starts_with("3 pipelines, 2 failed"), "{summary}");
    assert_eq!(result.status, Some(1));
    assert_eq!(scratch.names("out"), ["3/blur.comp.spv"]);
}
