//! The commands that the manual shows, and the CMake example.

use std::fs;
use std::path::PathBuf;

use crate::{Desk, root};

fn shell(desk: &Desk, line: &str) -> Result<(), String> {
    let output = desk.shell(line).output().unwrap();
    let failure = || format!("{line}\n{}", String::from_utf8_lossy(&output.stderr));
    output.status.success().then_some(()).ok_or_else(failure)
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.chain([root().join("README.md")])
}

fn read(name: &str) -> String {
    fs::read_to_string(root().join(name)).unwrap()
}

/// The contents of a page's blocks in one language.
fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// The lines of a page's `sh` blocks that run slotwise.
fn commands(page: &str) -> Vec<String> {
    let page = page.replace("\\\n", "");
    let lines = blocks(&page, "sh")
        .into_iter()
        .flat_map(str::lines)
        .map(|line| line.replace("cargo run --release -- ", "slotwise "));
    lines.filter(|line| line.starts_with("slotwise ")).collect()
}

#[test]
fn every_command_in_the_manual_works() {
    let (mut count, mut failures) = (0, Vec::new());
    for page in pages() {
        // A page's later commands may read what its earlier ones wrote.
        let desk = Desk::new();
        for line in commands(&fs::read_to_string(&page).unwrap()) {
            count += 1;
            failures.extend(
                shell(&desk, &line)
                    .err()
                    .map(|error| format!("{}: {error}", page.display())),
            );
        }
    }
    assert!(
        count > 10 && failures.is_empty(),
        "{count} commands\n{}",
        failures.join("\n")
    );
}

#[test]
fn every_example_in_the_help_parses() {
    let desk = Desk::new();
    desk.ok("opt examples -o optimised");
    for subcommand in [
        "opt",
        "link",
        "compile",
        "print",
        "run",
        "diff",
        "completions",
    ] {
        let help = desk.ok(&format!("{subcommand} --help"));
        let examples: Vec<_> = help
            .lines()
            .filter(|line| line.starts_with("  slotwise "))
            .collect();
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
    shell(
        &desk,
        "cmake -S examples/cmake -B build && cmake --build build",
    )
    .unwrap();
    assert_eq!(desk.names("build/lit"), ["lit.frag.spv", "lit.vert.spv"]);
    assert!(desk.read("build/blur.comp.spv").len() < desk.read("examples/blur.comp.spv").len());
}

#[test]
fn the_output_that_the_manual_shows_is_what_comes() {
    for name in ["README.md", "docs/linking.md"] {
        let (page, desk) = (read(name), Desk::new());
        let printed = desk.ok(&commands(&page)[0]["slotwise ".len()..]);
        let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        for line in blocks(&page, "text")[0]
            .lines()
            .filter(|line| *line != "...")
        {
            assert!(
                printed.lines().any(|it| words(it) == words(line)),
                "{name}: {line}\n{printed}"
            );
        }
    }
}

#[test]
fn the_readme_shows_the_library_as_its_tested_front_page_does() {
    let (readme, front) = (read("README.md"), read("crates/slotwise/src/lib.rs"));
    blocks(&readme, "rust")[0]
        .lines()
        .for_each(|line| assert!(front.contains(line), "{line}"));
}

#[test]
fn the_ir_and_the_inputs_in_the_manual_can_be_read() {
    let desk = Desk::new();
    for name in ["docs/ir.md", "docs/writing-a-pass.md"] {
        desk.write("sample.sir", blocks(&read(name), "text")[0]);
        desk.ok("print sample.sir");
    }
    desk.write("inputs.json", blocks(&read("docs/executor.md"), "json")[0]);
    desk.ok("run examples/lit.vert.spv examples/lit.frag.spv --inputs inputs.json");
}

#[test]
fn every_flag_in_the_table_for_spirv_opt_is_taken() {
    let page = read("docs/command.md");
    let rows = page
        .lines()
        .skip_while(|line| *line != "| flag | here |")
        .skip(2);
    let cells = rows.map_while(|row| row.split('|').nth(1));
    let mut flags = Vec::new();
    for shown in cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)) {
        let shown = shown
            .replace("[=N]", "")
            .replace("=N", "=8")
            .replace("ENV", "vulkan1.3");
        let shown = shown.replace(" \"ID:VALUE ...\"", "=0:true");
        let (stem, endings) = shown
            .trim_end_matches('}')
            .split_once('{')
            .unwrap_or((&shown, ""));
        flags.extend(endings.split(',').map(|ending| format!("{stem}{ending}")));
    }
    assert!(flags.len() > 50, "{flags:?}");
    Desk::new().ok(&format!(
        "opt examples/lit.frag.spv -o out.spv {}",
        flags.join(" ")
    ));
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let links = page
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.parent().unwrap().join(file)
            };
            let is_heading = |line: &str| {
                let title = line.trim_start_matches('#').trim().to_lowercase();
                line.starts_with('#')
                    && title.replace(['`', ',', '/'], "").replace(' ', "-") == anchor
            };
            let found = || fs::read_to_string(&target).unwrap().lines().any(is_heading);
            assert!(
                target.exists() && (anchor.is_empty() || found()),
                "{}: {link}",
                path.display()
            );
        }
    }
}
