//! The commands that the manual shows, and the CMake example.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Scratch, root, single_spaced};

fn pages() -> Vec<PathBuf> {
    let mut pages = vec![root().join("README.md")];
    for entry in fs::read_dir(root().join("docs")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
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
    let mut count = 0;
    let mut failures = Vec::new();
    for page in pages() {
        // A page's later commands may read what its earlier ones wrote.
        let scratch = Scratch::new();
        for line in commands(&fs::read_to_string(&page).unwrap()) {
            count += 1;
            let result = scratch.run_shell(&line);
            if result.status != Some(0) {
                failures.push(format!("{}: {line}\n{}", page.display(), result.stderr));
            }
        }
    }
    assert!(count > 10, "only {count} commands were found");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_example_in_the_help_parses() {
    let scratch = Scratch::new();
    scratch.ok("opt examples -o optimised");
    for subcommand in [
        "opt",
        "link",
        "build",
        "compile",
        "print",
        "run",
        "diff",
        "completions",
    ] {
        let help = scratch.ok(&format!("{subcommand} --help"));
        let examples: Vec<_> = help
            .lines()
            .filter(|line| line.starts_with("  slotwise "))
            .collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let arguments = example.split(['<', '>', '|', '#']).next().unwrap().trim();
            let result = scratch.run(&arguments["slotwise ".len()..]);
            assert_ne!(result.status, Some(2), "{example}: {}", result.stderr);
        }
    }
}

#[test]
fn the_cmake_example_builds() {
    if !crate::is_installed("cmake") {
        return;
    }
    let scratch = Scratch::new();
    let result = scratch.run_shell("cmake -S examples/cmake -B build && cmake --build build");
    assert_eq!(result.status, Some(0), "{}", result.stderr);
    assert_eq!(scratch.names("build/lit"), ["lit.frag.spv", "lit.vert.spv"]);
    assert!(
        scratch.read("build/blur.comp.spv").len() < scratch.read("examples/blur.comp.spv").len()
    );
}

#[test]
fn the_output_that_the_manual_shows_is_what_comes() {
    for name in ["README.md", "docs/linking.md"] {
        let page = read(name);
        let printed = Scratch::new().ok(&commands(&page)[0]["slotwise ".len()..]);
        let printed_lines: Vec<_> = printed.lines().map(single_spaced).collect();
        for line in blocks(&page, "text")[0].lines() {
            let is_printed = printed_lines.contains(&single_spaced(line));
            assert!(is_printed || line == "...", "{name}: {line}\n{printed}");
        }
    }
}

#[test]
fn the_readme_shows_the_library_as_its_tested_front_page_does() {
    let readme = read("README.md");
    let front_page = read("crates/slotwise/src/lib.rs");
    for line in blocks(&readme, "rust")[0].lines() {
        assert!(front_page.contains(line), "{line}");
    }
}

#[test]
fn the_ir_and_the_inputs_in_the_manual_can_be_read() {
    let scratch = Scratch::new();
    for name in ["docs/ir.md", "docs/writing-a-pass.md"] {
        scratch.write("sample.sir", blocks(&read(name), "text")[0]);
        scratch.ok("print sample.sir");
    }
    scratch.write("inputs.json", blocks(&read("docs/executor.md"), "json")[0]);
    scratch.ok("run examples/lit.vert.spv examples/lit.frag.spv --inputs inputs.json");
}

/// The flags that the manual's `shown` stands for, with values for their placeholders.
/// `--loop-{peeling,unroll}` is two.
fn expand_flag(shown: &str) -> Vec<String> {
    let filled = shown
        .replace("[=N]", "")
        .replace("=N", "=8")
        .replace("ENV", "vulkan1.3")
        .replace(" \"ID:VALUE ...\"", "=0:true");
    let Some((stem, endings)) = filled.trim_end_matches('}').split_once('{') else {
        return vec![filled];
    };
    let endings = endings.split(',');
    endings.map(|ending| format!("{stem}{ending}")).collect()
}

#[test]
fn every_flag_in_the_table_for_spirv_opt_is_taken() {
    let page = read("docs/spirv-opt.md");
    let tables = page.split("| flag | here |\n|---|---|\n").skip(1);
    let mut flags = Vec::new();
    for first_cell in tables.flat_map(|table| table.lines().map_while(|row| row.split('|').nth(1)))
    {
        let in_backticks = first_cell.split('`').skip(1).step_by(2);
        flags.extend(in_backticks.flat_map(expand_flag));
    }
    assert!(flags.len() > 50, "{flags:?}");
    let flags = flags.join(" ");
    let scratch = Scratch::new();
    scratch.write("FILE", "-O");
    scratch.ok(&format!("opt examples/lit.frag.spv -o out.spv {flags}"));
}

/// Whether a page has a heading that `#anchor` leads to.
fn has_anchor(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap();
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings.any(|heading| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        title.replace(['`', ',', '/', '\''], "").replace(' ', "-") == anchor
    })
}

/// The targets of a page's links, less those on the web.
fn local_links(text: &str) -> impl Iterator<Item = &str> {
    let after_labels = text.split("](").skip(1);
    let links = after_labels.filter_map(|rest| rest.split(')').next());
    links.filter(|link| !link.contains("://"))
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for page in pages() {
        for link in local_links(&fs::read_to_string(&page).unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let is_found = target.exists() && (anchor.is_empty() || has_anchor(&target, anchor));
            assert!(is_found, "{}: {link}", page.display());
        }
    }
}
