//! The command, run as a user runs it.

mod batches;
mod build;
mod compile;
mod errors;
mod execute;
mod inputs;
#[cfg(unix)]
mod interruptions;
mod layouts;
mod link;
#[cfg(unix)]
mod manual;
mod names;
mod opt;
mod page;
mod partners;
#[cfg(unix)]
mod paths;
mod print;
#[cfg(unix)]
mod projects;
mod requests;
mod scratch;
#[cfg(unix)]
mod terminal;
mod transforms;

use std::io::Write;
use std::path::Path;
use std::process::Command;

use scratch::{Finished, Scratch};

/// The example pipeline.
const LIT: &str = "examples/lit.vert.spv examples/lit.frag.spv";

/// The root of the repository.
fn root() -> &'static Path {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.nth(2).unwrap()
}

/// Whether a program is there. With `CI` set it must be; otherwise its test is skipped.
fn is_installed(program: &str) -> bool {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI is set, but {program} is not installed"
        );
        // Not `eprintln`, which the test harness would swallow.
        let _ = writeln!(std::io::stderr(), "skipped: {program} is not installed");
    }
    found
}

fn json(text: impl AsRef<[u8]>) -> serde_json::Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

fn single_spaced(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a file of any form spells out `name`.
fn holds_name(file: &[u8], name: &str) -> bool {
    let mut windows = file.windows(name.len());
    windows.any(|window| window == name.as_bytes())
}

/// `text` in UTF-16, with a byte-order mark.
fn utf16(text: &str, byte_order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(byte_order).collect()
}

/// A SPIR-V module in the other byte order.
fn byte_swapped(module: &[u8]) -> Vec<u8> {
    let words = module.chunks(size_of::<u32>());
    words.flat_map(|word| word.iter().rev()).copied().collect()
}

/// A SPIR-V module with one more instruction before its last, whose opcode is 65520.
fn with_unknown_opcode(module: &[u8]) -> Vec<u8> {
    const ONE_WORD_INSTRUCTION: u32 = (1 << 16) | 65520;
    let (start, last_word) = module.split_at(module.len() - size_of::<u32>());
    [start, &ONE_WORD_INSTRUCTION.to_le_bytes(), last_word].concat()
}
