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
    assert!(second.starts_with("error: examples/z/bad.spv: "), "{second}");
    assert!(summary.starts_with("6 files, 2 failed, ") && summary.contains(" -> "), "{summary}");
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
    assert_eq!(desk.read("examples/lit.vert.spv"), desk.read("apart/lit.vert.spv"));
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
    for job in ["opt cases"] {
        let [one, many] = [1, 5].map(|threads| {
            let out = format!("{}-{threads}", &job[..3]);
            (desk.ok(&format!("{job} -j {threads} -o {out}")), desk.tree(&out))
        });
        assert!(one.1.len() > 30 && one == many, "{job}");
    }
}
