//! Gives the shared library its soname, and turns `numbers.txt` into a sorted table.

use std::path::PathBuf;
use std::{env, fs};

const NUMBERS: &str = "numbers.txt";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let is_elf = env::var("CARGO_CFG_TARGET_FAMILY")? == "unix"
        && env::var("CARGO_CFG_TARGET_VENDOR")? != "apple";
    if is_elf {
        let major = env::var("CARGO_PKG_VERSION_MAJOR")?;
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libslotwise.so.{major}");
    }

    println!("cargo::rerun-if-changed={NUMBERS}");
    let text = fs::read_to_string(NUMBERS)?;
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let mut rows: Vec<Vec<&str>> = lines
        .map(|line| line.split_whitespace().collect())
        .collect();
    rows.sort();

    let mut table = String::from("&[\n");
    for row in rows {
        let [owner, family, name, number] = row[..] else {
            return Err(format!("{NUMBERS} has the damaged line {row:?}").into());
        };
        table += &format!("Row {{ family: Family {{ owner: {owner:?}, name: {family:?} }}, ");
        table += &format!("name: c{name:?}, number: {number} }},\n");
    }
    table += "]\n";
    fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("numbers.rs"),
        table,
    )?;
    Ok(())
}
