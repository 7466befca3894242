//! `cargo xtask c install`: the headers, the libraries, and the files that build systems find them by.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::{self, root};

pub(crate) const PACKAGE: &str = "slotwise-c";
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(super) const SONAME: &str = concat!("libslotwise.so.", env!("CARGO_PKG_VERSION_MAJOR"));

/// Whether this system has ELF files and GNU binutils, which installing needs.
pub(crate) const IS_SUPPORTED: bool = cfg!(target_os = "linux");

/// Build the C library, and install it under a prefix. The files hold no absolute path
#[derive(Debug, clap::Args)]
pub(crate) struct Install {
    /// The folder that gets include/ and lib/
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
    /// The folder for the libraries, under the prefix
    #[arg(long, value_name = "DIR", default_value = "lib")]
    libdir: PathBuf,
    /// Have only these of nak, brw, ir3, aco and verify; an empty list has none
    #[arg(long, value_name = "LIST")]
    features: Option<String>,
    /// The Cargo profile to build with
    #[arg(long, default_value = "dist")]
    profile: String,
}

impl Install {
    pub(super) fn run(&self) -> Result<()> {
        ensure!(
            IS_SUPPORTED,
            "this installs only on Linux; elsewhere, take the libraries that \
             `cargo build --profile dist -p {PACKAGE}` makes, and crates/{PACKAGE}/include"
        );
        let is_plain = |part| matches!(part, Component::Normal(_));
        ensure!(
            self.libdir.components().all(is_plain),
            "--libdir must be a folder under the prefix, such as lib64"
        );
        let mut arguments = vec!["--package", PACKAGE];
        if let Some(features) = &self.features {
            arguments.extend(["--no-default-features", "--features", features]);
        }
        let built = workspace::build_files(&arguments, &self.profile)?;
        install(&built, &self.prefix, &self.libdir)
    }
}

/// Installs the libraries that are among the files that Cargo has `built`.
pub(crate) fn install(built: &[PathBuf], prefix: &Path, libdir: &Path) -> Result<()> {
    let source = root().join("crates").join(PACKAGE);
    let include = prefix.join("include");
    let lib = prefix.join(libdir);
    for folder in [
        &include,
        &lib.join("pkgconfig"),
        &lib.join("cmake/slotwise"),
    ] {
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }

    for header in ["slotwise.h", "slotwise.hpp"] {
        fs::copy(source.join("include").join(header), include.join(header))?;
    }
    let shared = workspace::file_named(built, "libslotwise.so")?;
    install_shared(shared, &lib)?;
    install_static(
        workspace::file_named(built, "libslotwise.a")?,
        &exported_symbols(shared)?,
        &lib,
    )?;

    let to_prefix: PathBuf = libdir.components().map(|_| "..").collect();
    for file in [
        "pkgconfig/slotwise.pc",
        "cmake/slotwise/slotwise-config.cmake",
        "cmake/slotwise/slotwise-config-version.cmake",
    ] {
        let destination = lib.join(file);
        let template = source
            .join("package")
            .join(destination.file_name().expect("it is a file"));
        let text = fs::read_to_string(template.with_added_extension("in"))?
            .replace("@VERSION@", VERSION)
            .replace("@MAJOR@", env!("CARGO_PKG_VERSION_MAJOR"))
            .replace("@POINTER_BYTES@", &size_of::<usize>().to_string())
            .replace("@LIB_TO_PREFIX@", &to_prefix.to_string_lossy());
        fs::write(destination, text)?;
    }
    Ok(())
}

fn install_shared(built: &Path, lib: &Path) -> Result<()> {
    let file = format!("libslotwise.so.{VERSION}");
    // `install` makes a new file. Writing over the old one would crash the programs that are using it.
    workspace::run(Command::new("install").arg(built).arg(lib.join(&file)))?;
    for (link, target) in [(SONAME, file.as_str()), ("libslotwise.so", SONAME)] {
        workspace::run(Command::new("ln").args(["-sf", target]).arg(lib.join(link)))?;
    }
    Ok(())
}

/// Cargo's archive shows every symbol of Rust's runtime, and they would clash with those of any other
/// Rust in the same program, such as Mesa's. So this links it into one object, keeps only what
/// `exported` needs, and makes every other symbol local.
fn install_static(built: &Path, exported: &[String], lib: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("slotwise.o");

    let mut ld = Command::new("ld");
    // A group that stayed one could be dropped for another library's, with our local symbols in it.
    ld.args([
        "--relocatable",
        "--gc-sections",
        "--force-group-allocation",
        "--strip-debug",
    ]);
    ld.args(
        exported
            .iter()
            .map(|symbol| format!("--undefined={symbol}")),
    );
    workspace::run(ld.arg(built).arg("-o").arg(&object))?;

    let mut objcopy = Command::new("objcopy");
    objcopy.args([
        "--remove-section=.llvmbc",
        "--remove-section=.llvmcmd",
        "--strip-unneeded",
    ]);
    objcopy.args(
        exported
            .iter()
            .map(|symbol| format!("--keep-global-symbol={symbol}")),
    );
    workspace::run(objcopy.arg(&object))?;

    let archive = scratch.path().join("libslotwise.a");
    workspace::run(Command::new("ar").arg("rcsD").arg(&archive).arg(&object))?;
    fs::copy(archive, lib.join("libslotwise.a"))?;
    Ok(())
}

/// What a program can link to in a shared or a static library, in order.
pub(super) fn exported_symbols(library: &Path) -> Result<Vec<String>> {
    let is_static = library
        .extension()
        .is_some_and(|extension| extension == "a");
    let mut nm = Command::new("nm");
    nm.arg(if is_static {
        "--extern-only"
    } else {
        "--dynamic"
    });
    let listing = workspace::run(nm.args(["--defined-only", "--format=posix"]).arg(library))?;
    // An archive's listing also has a line for each member, which ends in a colon.
    let symbol_lines = listing.lines().filter(|line| !line.ends_with(':'));
    let mut symbols: Vec<_> = symbol_lines
        .filter_map(|line| line.split(' ').next())
        .map(str::to_owned)
        .collect();
    symbols.sort();
    Ok(symbols)
}
