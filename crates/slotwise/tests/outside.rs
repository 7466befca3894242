//! The command's source, built as part of this crate and not of the library.
//!
//! Here it can reach only the library's public API, so the compiler checks that it needs no more.
//! It also runs in this process, where its use of the heap can be measured.

#[expect(dead_code, unreachable_pub, reason = "its entry points are not called")]
#[path = "../src/command/mod.rs"]
mod command;

use std::fs;
use std::path::Path;

use clap::Parser;

const STAGES: [&str; 2] = ["lit.vert.spv", "lit.frag.spv"];
const PIPELINES_IN_A_FOLDER: usize = 10;

/// The most heap in use, in bytes.
#[derive(Debug)]
struct Peaks {
    opt: u64,
    link: u64,
}

fn peak_heap(arguments: &[&str], output: &str) -> u64 {
    let whole_line = [&["slotwise"], arguments, &["-j", "1", "-o", output]].concat();
    let command = command::Slotwise::parse_from(whole_line);
    allocation_counter::measure(|| command.run().unwrap()).bytes_max
}

/// Runs batches of `count` pipelines, each in a folder of its own.
fn peaks_for(count: usize) -> Peaks {
    let scratch = tempfile::tempdir().unwrap();
    let path = |name: &str| scratch.path().join(name).display().to_string();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");

    let mut list = String::new();
    for index in 0..count {
        let folder = format!("in/{}/{index}", index / PIPELINES_IN_A_FOLDER);
        fs::create_dir_all(path(&folder)).unwrap();
        for stage in STAGES {
            let name = format!("{folder}/{stage}");
            fs::copy(examples.join(stage), path(&name)).unwrap();
            list += &format!("{name} ");
        }
        list += "\n";
    }
    fs::write(path("list"), &list).unwrap();

    // A list is held whole, as bytes and as text.
    let list_bytes = 2 * list.len() as u64;
    Peaks {
        opt: peak_heap(&["opt", &path("in")], &path("out")),
        link: peak_heap(&["link", "--batch", &path("list")], &path("out")) - list_bytes,
    }
}

#[test]
fn a_batch_holds_only_a_few_bytes_for_each_file() {
    /// What the manual allows for comparing the paths. Holding a module would take thousands.
    const BYTES_FOR_A_FILE: u64 = 100;
    const FEW: usize = 20;
    const MANY: usize = 100;

    // The first run fills tables that last.
    peaks_for(1);
    let few = peaks_for(FEW);
    let many = peaks_for(MANY);
    // Each stage has an input and an output.
    let extra_files = (MANY - FEW) * STAGES.len() * 2;
    let allowed = extra_files as u64 * BYTES_FOR_A_FILE;
    assert!(many.opt < few.opt + allowed, "{few:?} and then {many:?}");
    assert!(many.link < few.link + allowed, "{few:?} and then {many:?}");
}
