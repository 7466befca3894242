//! The commands that the manual shows, and the CMake example.

use std::fs;

use crate::{Desk, root};

fn shell(desk: &Desk, line: &str) -> Result<(), String> {
    let output = desk.shell(line).output().unwrap();
    let failure = || format!("{line}\n{}", String::from_utf8_lossy(&output.stderr));
    output.status.success().then_some(()).ok_or_else(failure)
}

/// The lines of a page's `sh` blocks that run slotwise.
fn commands(page: &str) -> Vec<String> {
    let page = page.replace("\\\n", "");
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks
        .flat_map(str::lines)
        .map(|line| line.replace("cargo run --release -- ", "slotwise "));
    lines.filter(|line| line.starts_with("slotwise ")).collect()
}

#[test]
fn every_command_in_the_manual_works() {
    let pages =
        walkdir::WalkDir::new(root().join("docs")).into_iter().map(|it| it.unwrap().into_path());
    let pages = pages.filter(|path| path.extension().is_some_and(|end| end == "md"));
    let (mut count, mut failures) = (0, Vec::new());
    for page in pages.chain([root().join("README.md")]) {
        // A page's later commands may read what its earlier ones wrote.
        let desk = Desk::new();
        for line in commands(&fs::read_to_string(&page).unwrap()) {
            count += 1;
            failures.extend(
                shell(&desk, &line).err().map(|error| format!("{}: {error}", page.display())),
            );
        }
    }
    assert!(count > 10 && failures.is_empty(), "{count} commands\n{}", failures.join("\n"));
}

#[test]
fn every_example_in_the_help_parses() {
    let desk = Desk::new();
    desk.ok("opt examples -o optimised");
    for subcommand in ["opt", "link", "compile", "print", "run", "diff", "completions"] {
        let help = desk.ok(&format!("{subcommand} --help"));
        let examples: Vec<_> =
            help.lines().filter(|line| line.starts_with("  slotwise ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let arguments = example.split(['<', '>', '|', '#']).next().unwrap().trim();
            let ran = desk.run(&arguments["slotwise ".len()..]);
            assert_ne!(ran.status, Some(2), "{example}: {}", ran.stderr);
        }
    }
}

#[test]
fn the_cmake_example_builds() {
    if !crate::is_installed("cmake") {
        return;
    }
    let desk = Desk::new();
    shell(&desk, "cmake -S examples/cmake -B build && cmake --build build").unwrap();
    assert_eq!(desk.names("build/lit"), ["lit.frag.spv", "lit.vert.spv"]);
    assert!(desk.read("build/blur.comp.spv").len() < desk.read("examples/blur.comp.spv").len());
}
