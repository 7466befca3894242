//! The C library's header, and the list that keeps the numbers of its enums stable.
//!
//! cbindgen writes the functions and structs. The enums of operations, sources and indices follow
//! them, and come from the declarations of the intrinsics.

mod enums;
mod numbers;

use std::fs;
use std::path::Path;

use anyhow::{Error, Result};

use self::numbers::Numbers;
use super::{DeclaredSet, GeneratedFile};
use crate::workspace::root;

const CRATE: &str = "crates/slotwise-c";

pub(super) fn files(sets: &[DeclaredSet]) -> Result<[GeneratedFile; 2]> {
    let numbers_path = Path::new(CRATE).join("numbers.txt");
    let mut numbers = Numbers::parse(&fs::read_to_string(root().join(&numbers_path))?)?;
    let enums = enums::text(sets, &mut numbers)?;
    Ok([
        GeneratedFile {
            path: Path::new(CRATE).join("include/slotwise.h"),
            text: header(&enums)?,
        },
        GeneratedFile {
            path: numbers_path,
            text: numbers.to_string(),
        },
    ])
}

fn header(enums: &str) -> Result<String> {
    let folder = root().join(CRATE);
    let mut config =
        cbindgen::Config::from_file(folder.join("cbindgen.toml")).map_err(Error::msg)?;
    config
        .after_includes
        .get_or_insert_default()
        .push_str(&version_macros());
    config.trailer = Some(format!("{enums}#endif /* SLOTWISE_H */"));

    let builder = cbindgen::Builder::new().with_config(config);
    let mut bytes = Vec::new();
    builder
        .with_src(folder.join("src/lib.rs"))
        .generate()?
        .write(&mut bytes);
    Ok(String::from_utf8(bytes)?)
}

fn version_macros() -> String {
    let parts = [
        ("MAJOR", env!("CARGO_PKG_VERSION_MAJOR")),
        ("MINOR", env!("CARGO_PKG_VERSION_MINOR")),
        ("PATCH", env!("CARGO_PKG_VERSION_PATCH")),
    ];
    let lines = parts.map(|(part, number)| format!("\n#define SLOTWISE_VERSION_{part} {number}"));
    format!("\n{}", lines.concat())
}
