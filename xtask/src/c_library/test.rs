//! `cargo xtask c test`: uses the C library as its users do, from an unpacked archive.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use super::comparison;
use super::install::{SONAME, exported_symbols};
use super::tree::{ArchiveFlag, Tree};
use crate::workspace::{self, root};

const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-pedantic", "-Werror"];

/// Test the C library in an archive: its header, symbols and packages, examples/c, and that it gives
/// what the command and examples/selector do
#[derive(Debug, clap::Args)]
pub(crate) struct Test {
    #[command(flatten)]
    archive: ArchiveFlag,
    /// Compare on this list, and on every .spv file under its folder, in place of the judges' cases
    #[arg(long, value_name = "LIST")]
    pipelines: Option<PathBuf>,
    /// The Cargo profile to build examples/selector with
    #[arg(long, default_value = "dev")]
    profile: String,
}

/// A claim, and how it is checked. That may say what it has counted.
type Check<'a> = (&'a str, &'a dyn Fn() -> Result<String>);

impl Test {
    pub(super) fn run(&self) -> Result<()> {
        let tree = Tree::unpack(&self.archive)?;
        let cases = || root().join("tests/judges/cases/pipelines.txt");
        let list = std::path::absolute(self.pipelines.clone().unwrap_or_else(cases))?;
        let build = tree.build_examples(&["-DSLOTWISE_STRICT=ON"], "all")?;

        let checks: [Check<'_>; 7] = [
            ("the headers compile cleanly", &|| headers(&tree)),
            ("the libraries export just the header's functions", &|| {
                symbols(&tree)
            }),
            ("pkg-config links both libraries", &|| pkg_config(&tree)),
            ("Meson finds and links it", &|| meson(&tree)),
            ("the tests of examples/c pass", &|| ctest(&tree)),
            ("it gives the same bytes as the command", &|| {
                comparison::with_command(&tree, &build, &list)
            }),
            ("the C selector prints what the Rust one does", &|| {
                comparison::with_selector(&self.profile, &build, &list)
            }),
        ];
        let mut failures = 0;
        for (claim, check) in checks {
            match check() {
                Ok(details) => println!("ok     {claim}: {details}"),
                Err(error) => {
                    println!("FAILED {claim}: {error:#}");
                    failures += 1;
                }
            }
        }
        ensure!(
            failures == 0,
            "the C library fails {failures} of its checks"
        );
        Ok(())
    }
}

fn headers(tree: &Tree) -> Result<String> {
    let ways = [
        (
            "cc",
            "slotwise.h",
            &["-xc", "-std=c99", "-Wstrict-prototypes"][..],
        ),
        ("c++", "slotwise.h", &["-xc++", "-std=c++17"]),
        (
            "c++",
            "slotwise.hpp",
            &["-xc++", "-std=c++17", "-fno-exceptions", "-fno-rtti"],
        ),
        ("c++", "slotwise.hpp", &["-xc++", "-std=c++20"]),
    ];
    for (compiler, header, flags) in ways {
        let mut compile = Command::new(compiler);
        compile.arg("-fsyntax-only").args(WARNINGS).args(flags);
        workspace::run(compile.arg(tree.prefix.join("include").join(header)))?;
    }
    Ok("as C99, C++17 and C++20".to_owned())
}

fn symbols(tree: &Tree) -> Result<String> {
    let header = fs::read_to_string(tree.prefix.join("include/slotwise.h"))?;
    let is_separator = |letter: char| !(letter.is_alphanumeric() || letter == '_');
    let words = header.split_inclusive(is_separator);
    let called = words.filter_map(|word| word.strip_suffix('('));
    let mut declared: Vec<_> = called
        .filter(|name| name.starts_with("slotwise_"))
        .collect();
    declared.sort_unstable();

    for library in ["libslotwise.so", "libslotwise.a"] {
        let exported = exported_symbols(&tree.lib(library))?;
        ensure!(exported == declared, "{library} exports {exported:?}");
    }
    let dynamic = workspace::run(
        Command::new("readelf")
            .arg("-d")
            .arg(tree.lib("libslotwise.so")),
    )?;
    ensure!(
        dynamic.contains(&format!("[{SONAME}]")),
        "the soname is not {SONAME}:\n{dynamic}"
    );
    Ok(format!(
        "{} of them, under the soname {SONAME}",
        declared.len()
    ))
}

fn pkg_config(tree: &Tree) -> Result<String> {
    for is_static in [false, true] {
        let mut query = Command::new("pkg-config");
        query.env("PKG_CONFIG_PATH", tree.lib("pkgconfig"));
        query
            .args(["--cflags", "--libs", "slotwise"])
            .args(is_static.then_some("--static"));
        let mut flags = workspace::run(&mut query)?;
        if is_static {
            flags = flags.replace("-lslotwise", "-l:libslotwise.a");
        }

        let program = tree.scratch("pkg-config-link");
        let mut compile = Command::new("cc");
        compile
            .current_dir(tree.examples())
            .args(["link.c", "common.c"]);
        workspace::run(
            compile
                .args(flags.split_whitespace())
                .arg("-o")
                .arg(&program),
        )?;

        let mut link = Command::new(program);
        link.current_dir(tree.prefix.join("examples"));
        if !is_static {
            link.env("LD_LIBRARY_PATH", tree.lib(""));
        }
        workspace::run(link.args(["lit.vert.spv", "lit.frag.spv"]))?;
    }
    Ok("shared and static".to_owned())
}

fn meson(tree: &Tree) -> Result<String> {
    let build = tree.scratch("meson");
    let mut setup = Command::new("meson");
    setup
        .arg("setup")
        .arg("--pkg-config-path")
        .arg(tree.lib("pkgconfig"));
    workspace::run(setup.arg(&build).arg(tree.examples()))?;
    workspace::run(
        Command::new("meson")
            .args(["test", "--print-errorlogs", "-C"])
            .arg(&build),
    )?;
    Ok("shared and static".to_owned())
}

fn ctest(tree: &Tree) -> Result<String> {
    let mut ctest = tree
        .judges
        .on_lavapipe(tree.judges.tool("ctest").get_program());
    ctest.args([
        "--output-on-failure",
        "--no-tests=error",
        "--parallel",
        "2",
        "--test-dir",
    ]);
    let log = workspace::run(ctest.arg(tree.scratch("cmake")))?;
    let summary = log.lines().find(|line| line.contains("tests passed"));
    Ok(summary.unwrap_or(&log).to_owned())
}
